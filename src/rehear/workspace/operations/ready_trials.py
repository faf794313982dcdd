"""The work that an import does on each trial by itself, and so can leave to whichever process reads the trial."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from rehear.formats.pieces import PieceReader
from rehear.formats.source import Format, Source
from rehear.model.errors import InputError
from rehear.model.records import Run, Trial
from rehear.store.packed_trial import PackedTrial, packed, packs_alike_in_any_run
from rehear.workspace.operations.harness_watch import Failures, failures_of
from rehear.workspace.operations.workers import Work, Workers, workers_for

StoredNames = dict[str, str]
"""The stored name of each run that has been begun, by its name within the source."""


class ReadyTrial(NamedTuple):
    """A trial that only has to be inserted."""

    run: str
    """The run's name within its source."""
    packed: PackedTrial
    failures: Failures | None


Incoming = Run | Trial | ReadyTrial


def read_ready(
    source_format: Format, source: Source, stored_names: Callable[[], StoredNames | None], workers: Workers
) -> Iterator[Incoming]:
    """Return a source's records. If its format reads in pieces, workers help, and trials come ready where they can.

    `stored_names` is asked anew for each piece. It gives None if the trials are wanted as they are.
    """
    if not isinstance(source_format.read, PieceReader):
        # Some may have been started on a guess.
        workers.stop()
        return source_format.read(source)
    read = source_format.read.read
    workers.start(workers_for(source.size), modules=[__name__, read.__module__])

    def spread(read_piece: Work, pieces: Iterable[Any]) -> Iterator[Any]:
        named_pieces = ((piece, stored_names()) for piece in pieces)
        return workers.share(partial(_read_and_pack, read_piece), named_pieces)

    return read(source, spread)


def _read_and_pack(read_piece: Work, named_piece: tuple[Any, StoredNames | None]) -> Iterator[Any]:
    piece, names = named_piece
    for found in _all_at_once(read_piece(piece)):
        if type(found) is Trial and names is not None and (found.run in names or packs_alike_in_any_run(found)):
            yield ReadyTrial(found.run, packed(found, names.get(found.run, "")), failures_of(found))
        else:
            yield found


def _all_at_once(records: Iterable[Any]) -> Iterator[Any]:
    """Yield records once all are read, as reading and packing by turns evict each other from the processor's caches."""
    read = []
    try:
        for record in records:
            read.append(record)
    except InputError:
        # One of these may be at fault too, and comes first.
        yield from read
        raise
    yield from read
