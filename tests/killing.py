"""Killing a piece of work at a chosen step, in a child process."""

import functools
import itertools
import os
import resource
import shutil
import signal
import sqlite3
import sys
import time
import traceback
from pathlib import Path


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def before_statement(start, nth=1):
    """A trap that kills the process as the nth SQL statement that starts so is about to run."""

    def set_trap():
        matches = itertools.count(1)

        def watch(statement):
            if statement.strip().startswith(start) and next(matches) == nth:
                die()

        class Watched(sqlite3.Connection):
            def execute(self, sql, *parameters):
                # With a tiny cache, uncommitted pages reach the disk, as they do in a large write.
                if sql.startswith("pragma cache_size"):
                    sql = "pragma cache_size = 1"
                if sql.startswith("begin"):
                    super().execute("pragma cache_size = 1")
                    self.set_trace_callback(watch)
                return super().execute(sql, *parameters)

        sqlite3.connect = functools.partial(sqlite3.connect, factory=Watched)

    return set_trap


def before_file_event(event, nth=1):
    """A trap that kills the process just before the nth audit event of this name, such as `os.rename`."""

    def set_trap():
        matches = itertools.count(1)

        def watch(name, arguments):
            if name == event and next(matches) == nth:
                die()

        sys.addaudithook(watch)

    return set_trap


def when_a_file_reaches(size):
    """A trap that kills the process when it has written a file up to this size and tries to go on."""

    def set_trap():
        signal.signal(signal.SIGXFSZ, lambda number, frame: die())
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return set_trap


def before_step(nth):
    """A trap that kills the process just before the nth thing that it does to a file, a folder or a database."""

    def set_trap():
        steps = itertools.count(1)

        def step(*_):
            if next(steps) == nth:
                die()

        class Watched(sqlite3.Connection):
            def execute(self, *arguments):
                step()
                return super().execute(*arguments)

        sqlite3.connect = functools.partial(sqlite3.connect, factory=Watched)
        sys.addaudithook(lambda name, _: name.startswith(("open", "os.", "fcntl.", "ctypes.dlopen")) and step())

    return set_trap


def exit_code_of(work, set_trap=lambda: None):
    """Do `work` in a child process that closes nothing when it ends."""
    child = os.fork()
    if child == 0:
        try:
            set_trap()
            work()
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def killed_by_each(traps, work):
    """Kill `work` with each trap in turn, and yield for a look at what is left. Then put the folder back."""
    clean = shutil.copytree(".", f"../clean-{os.getpid()}-{time.time_ns()}")
    for trap in traps:
        assert exit_code_of(work, trap) == -signal.SIGKILL, "the work never reached the trap"
        yield trap
        for path in list(Path().iterdir()):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        shutil.copytree(clean, ".", dirs_exist_ok=True)
