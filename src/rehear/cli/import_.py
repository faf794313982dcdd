"""`rehear import`: read results into the store, and say what was found."""

from __future__ import annotations

import atexit
import gc
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rehear.cli.common import (
    PATH_OR_URL,
    encoding_option,
    examples,
    map_option,
    notice,
    open_store,
    policy_option,
    progress_bar,
    say,
    store_option,
)
from rehear.files.text import is_windows_1252_notice
from rehear.files.urls import Location
from rehear.model.text import count

if TYPE_CHECKING:
    from rehear.workspace.operations.importer import Imported
    from rehear.workspace.state.open_store import OpenStore


@click.command(
    "import",
    epilog=examples(
        "import logs/",
        "import s3://bucket/logs/",
        "import results.csv --run v7 --map verdict=ok",
        "import runs.jsonl --policy policy.yaml",
    ),
)
@click.argument("paths", nargs=-1, required=True, type=PATH_OR_URL, metavar="PATH...")
@click.option("--run", metavar="NAME", help="Name the run. A run of that name is replaced.")
@policy_option
@map_option
@encoding_option
@store_option
def command(paths: tuple[Location, ...], run: str | None, policy: Path | None, mapping: dict[str, str]) -> None:
    """Read result files or folders into the store, from a disk or an object store.

    The format is detected. Either everything is imported or nothing is, and decisions are always kept.
    """
    from rehear.workspace.operations.workers import Workers

    # Looking through every object for cycles as Python ends takes longer than a small import does.
    atexit.register(gc.freeze)
    with Workers() as workers:
        if isinstance(paths[0], Path):
            workers.start_early(paths[0])
        from rehear.workspace.operations.importing import import_paths

        store = open_store(create=True)
        with progress_bar() as progress:
            imported = import_paths(
                store, list(paths), run=run, policy=policy, mapping=mapping, progress=progress, workers=workers
            )
    print_imported(store, imported)


def print_imported(store: OpenStore, imported: Imported) -> list[str]:
    """Print what was imported, and return the notes on it."""
    from rehear.review.ungraded import ungraded
    from rehear.workspace.operations.import_notes import import_notes

    notes_by_run = {name: import_notes(store, name) for name in imported.runs if name not in imported.unchanged}
    every_note = [note for notes in notes_by_run.values() for note in notes]
    runs_with = Counter(note for notes in notes_by_run.values() for note in set(notes))
    # What holds for every run is said once, after them all.
    shared = [note for note, runs in runs_with.items() if runs == len(imported.runs) > 1]
    shared.sort(key=every_note.index)
    for name, change in imported.runs.items():
        judged_run = store.judged_run(name).without_exclusions
        with_no_judge = ungraded(judged_run).bit_count()
        sides = (
            f"{judged_run.passes.bit_count():,} pass, {judged_run.fails.bit_count():,} fail, "
            f"{judged_run.unanswered.bit_count() - with_no_judge:,} no answer"
        )
        if with_no_judge:
            sides += f", {with_no_judge:,} with no judge yet"
        trials = count(judged_run.index.counts["trials"], "trial")
        say(f"{name}: {change}; {trials}, {sides}")
        _print_notes([note for note in notes_by_run.get(name, ()) if note not in shared])
    _print_notes(shared, heading=f"In each of the {len(imported.runs):,} runs:")
    for message in imported.notices:
        notice(message)
    return every_note + imported.notices


def _print_notes(notes: list[str], heading: str = "") -> None:
    # The notice of an encoding was printed when the file was read.
    notes = [note for note in notes if not is_windows_1252_notice(note)]
    if notes and heading:
        notice(heading)
    for note in notes:
        notice(f"  {note}")
