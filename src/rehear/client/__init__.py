"""Reaching a model through litellm, and spending carefully. Judging and the runner share it."""
