"""Keeping a store in step with a team's database."""
