"""Sharing the pieces of a source between this process and some others, with the outcome of reading them in turn.

A worker only saves time. It is given pieces once it has started, and a piece that it fails on, for whatever reason,
is read again here. So every error is raised by this process, and in the source's order.

Workers are plain subprocesses, as `multiprocessing` would either fork a process that may have threads, or run the
user's script again. A worker ends when its input does, so it cannot outlive a parent that is killed.
"""

import gc
import importlib
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, Self

from rehear.files.limits import MEGABYTE
from rehear.files.text import named_encoding, reading_as

Work = Callable[[Any], Iterable[Any]]
"""Reads one piece."""

BYTES_A_WORKER = 4 * MEGABYTE
"""A smaller source is read in about the time that a worker takes to start."""
_MOST_WORKERS = 3
"""More would only wait for this process, which stores all that they read."""
_PIECES_AHEAD = 3
"""How many pieces a worker is given at once, so that it does not idle while this process is busy."""
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_LIKELY_READERS = {".eval": "rehear.formats.inspect_log", ".jsonl": "rehear.formats.run_file"}
"""By a file's suffix, the format that workers would help with."""
_READY = b"ready"
_LENGTH_BYTES = 8


def workers_for(size: int) -> int:
    """Return how many workers are worth starting for a source of this many bytes."""
    # In a frozen application, `sys.executable` is the application itself.
    if not sys.executable or getattr(sys, "frozen", False):
        return 0
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores - 1, size // BYTES_A_WORKER, _MOST_WORKERS)


class Workers:
    """Some worker processes, for one source at a time. Use it in `with` blocks: after each, none is left."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, count: int, modules: list[str]) -> None:
        """Start workers until there are so many. They load the modules while this process finds out the work."""
        # If the system has no process to spare, this one reads all.
        with suppress(OSError):
            while len(self._workers) < count:
                self._workers.append(_Worker())
                self._workers[-1].begin(modules)

    def start_early(self, file: Path) -> None:
        """Start those that a file is likely to need, for a process that has yet to load its own modules."""
        if reader := _LIKELY_READERS.get(file.suffix):
            # Reading the file will tell what is wrong with it.
            with suppress(OSError):
                self.start(workers_for(file.stat().st_size), ["rehear.workspace.operations.ready_trials", reader])

    def share(self, work: Work, pieces: Iterable[Any]) -> Iterator[Any]:
        """Yield what `work` gives for each piece, in order. The workers stop after the last."""
        for worker in self._workers:
            worker.teach(work)
        begun: deque[_Task] = deque()
        most_begun = 2 * _PIECES_AHEAD * len(self._workers)
        for piece in pieces:
            begun.append(_Task(work, piece, next((worker for worker in self._workers if worker.has_room()), None)))
            while begun and (begun[0].is_done() or len(begun) > most_begun):
                yield from begun.popleft().outcome()
        for task in begun:
            yield from task.outcome()
        self.stop()

    def stop(self) -> None:
        while self._workers:
            self._workers.pop().stop()


class _Task:
    """The reading of one piece: by a worker, or with none, here and at once."""

    def __init__(self, work: Work, piece: Any, worker: "_Worker | None") -> None:
        self._work = work
        self._piece = piece
        self._worker = worker
        self._results = None
        if worker:
            worker.give(piece)
        else:
            self._results = _attempt(work, piece)

    def is_done(self) -> bool:
        return self._worker is None or self._worker.has_answer()

    def outcome(self) -> Iterable[Any]:
        """Return what the piece gives. If reading it failed, this gives all that comes before the fault, and raises."""
        results = self._worker.next_answer() if self._worker else self._results
        return self._work(self._piece) if results is None else results


def _attempt(work: Work, piece: Any) -> list[Any] | None:
    """Return all that a piece gives, or None if that fails: an earlier piece may have a fault that comes first."""
    try:
        return list(work(piece))
    except Exception:  # noqa: BLE001
        return None


class _Worker:
    """Another process, which answers pieces in the order given. A thread serves each pipe, so that neither blocks."""

    def __init__(self) -> None:
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._answers: SimpleQueue[bytes] = SimpleQueue()
        self._is_ready = False
        self._given = 0
        self._answered = 0
        self._threads: list[Thread] = []
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pipesize=MEGABYTE,
        )

    def begin(self, modules: list[str]) -> None:
        self._requests.put(pickle.dumps(modules))
        for target, pipe in ((self._send_all, self._process.stdin), (self._receive_all, self._process.stdout)):
            thread = Thread(target=target, args=(pipe,), daemon=True)
            thread.start()
            self._threads.append(thread)

    def teach(self, work: Work) -> None:
        self._requests.put(pickle.dumps((work, named_encoding())))

    def has_room(self) -> bool:
        return self._is_ready and self._given - self._answered < _PIECES_AHEAD

    def give(self, piece: Any) -> None:
        self._given += 1
        self._requests.put(pickle.dumps(piece))

    def has_answer(self) -> bool:
        return not self._answers.empty()

    def next_answer(self) -> list[Any] | None:
        """Wait for the results of its oldest piece. None if it failed on that, or has died."""
        if answer := self._answers.get():
            results: list[Any] | None = pickle.loads(answer)
            return results
        # For its other pieces, which it will not answer either.
        self._answers.put(b"")
        return None

    def _send_all(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while request := self._requests.get():
                _send(pipe, request)

    def _receive_all(self, pipe: IO[bytes]) -> None:
        try:
            # Not so if it died, or if something printed as Python started.
            self._is_ready = pipe.read(len(_READY)) == _READY
            while self._is_ready and (answer := _receive(pipe)):
                self._answers.put(answer)
                self._answered += 1
        finally:
            self._is_ready = False
            self._answers.put(b"")
            pipe.close()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._requests.put(b"")
        for thread in self._threads:
            thread.join()


def serve() -> None:
    """Be a worker: take modules to load, the work and then pieces from standard input, and answer each piece."""
    requests, answers = sys.stdin.buffer, open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115
    sys.stdout = sys.stderr
    # A piece makes many small objects, and they are freed without the collector.
    gc.set_threshold(50_000)
    for module in pickle.loads(_receive(requests)):
        importlib.import_module(module)
    work, encoding = pickle.loads(_receive(requests))
    answers.write(_READY)
    answers.flush()
    while request := _receive(requests):
        with reading_as(encoding, quietly=True) as guessed_files:
            results = _attempt(work, pickle.loads(request))
        # Only the parent can tell the user that an encoding was guessed.
        _send(answers, pickle.dumps(None if guessed_files else results))


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    """Return the next message, or no bytes if the other end has gone."""
    length = int.from_bytes(pipe.read(_LENGTH_BYTES))
    message = pipe.read(length)
    return message if len(message) == length else b""
