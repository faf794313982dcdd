"""Reaching a model through litellm, and spending carefully. Judging and the bench share it."""
