"""Frozen records, their identity, and errors. No input or output."""
