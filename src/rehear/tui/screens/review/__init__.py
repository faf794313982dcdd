"""The review screen."""

from rehear.tui.screens.review.screen import ReviewScreen

__all__ = ["ReviewScreen"]
