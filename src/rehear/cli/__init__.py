"""Arguments and exit codes, a file for each command."""

from rehear.cli.group import main

__all__ = ["main"]
