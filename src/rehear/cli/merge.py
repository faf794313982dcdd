"""`rehear merge`: add other stores' exports to this ledger."""

from pathlib import Path

import click

from rehear.cli.common import PATH, examples, notice, open_store, say, store_option
from rehear.model.text import count


@click.command("merge", epilog=examples("merge reviews/*.jsonl"))
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
@store_option
def command(files: tuple[Path, ...]) -> None:
    """Add other stores' exports to this one, in any order and as often as you like."""
    from rehear.store.database import LostError
    from rehear.workspace.operations.merging import merge, start_lost_ledger

    try:
        store = open_store(create=True)
    except LostError as lost:
        message = start_lost_ledger(lost, list(files))
        store = open_store(create=True)
        notice(message)
    merged = merge(store, list(files))
    say(f"New entries: {merged.added:,}. Here already: {merged.known:,}.")
    if merged.waiting:
        notice(
            f"Kept {count(merged.waiting, 'decision')} about items that are not in this store; "
            "they count once those are imported."
        )
    for message in merged.notices:
        notice(message)
