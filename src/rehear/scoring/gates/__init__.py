"""Deciding a policy's gates, and the verdict that they come to."""
