"""Setting users' text out to be read, with nothing dropped."""
