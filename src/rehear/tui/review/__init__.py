"""The review screen and its panes."""
