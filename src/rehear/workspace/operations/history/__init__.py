"""Gathering from a store the history that a published result carries."""

from rehear.workspace.operations.history.gathering import history_of

__all__ = ["history_of"]
