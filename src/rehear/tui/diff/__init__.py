"""The screen that sets two trials of a case side by side, opened where they part."""
