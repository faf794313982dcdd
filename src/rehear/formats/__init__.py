"""Outside formats: a module each, its reader beside its writer."""

from rehear.formats import inspect_log, run_file
from rehear.formats.source import Format

FORMATS: list[Format] = [
    inspect_log.FORMAT,
    run_file.FORMAT,
]
"""Tried in this order, the most particular first."""
