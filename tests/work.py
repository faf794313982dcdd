"""Counting the work that something takes. Unlike its time, that is the same on any machine."""

import gc
import sys
from pathlib import Path

import rehear

SOURCE = str(Path(rehear.__file__).parent)


def calls_in(action):
    """How many calls rehear's own code makes, to any function, while `action` runs."""
    calls = 0

    def note(frame, event, _):
        nonlocal calls
        caller = frame if event == "c_call" else frame.f_back if event == "call" else None
        if caller and caller.f_code.co_filename.startswith(SOURCE):
            calls += 1

    # Collecting another test's garbage would run its finalisers as if rehear had called them.
    gc.disable()
    sys.setprofile(note)
    try:
        action()
    finally:
        sys.setprofile(None)
        gc.enable()
    return calls
