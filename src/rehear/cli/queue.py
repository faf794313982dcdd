"""`rehear queue`: list the undecided judgements."""

import click

from rehear.cli.common import (
    examples,
    json_option,
    notice,
    open_store,
    print_json,
    run_option,
    skip_collection_at_exit,
    store_option,
)
from rehear.model.text import one_line

_COLUMNS = ("run", "case", "repeat", "check", "why")


@click.command("queue", epilog=examples("queue", "queue --json --run v7"))
@json_option
@run_option
@store_option
def command(as_json: bool, run: str | None) -> None:
    """List the undecided judgements, in review order."""
    from rehear.workspace.operations.choosing_runs import chosen_runs
    from rehear.workspace.operations.committing import waiting_notices
    from rehear.workspace.operations.reporting import queue

    skip_collection_at_exit()
    store = open_store()
    entries = list(queue(store, run))
    for message in waiting_notices(store, chosen_runs(store, run)):
        notice(message)
    if as_json:
        print_json(entries)
    elif entries:
        lines = ("\t".join(one_line(str(entry[column])) for column in _COLUMNS) for entry in entries)
        click.echo("\n".join(lines))
    else:
        notice("The queue is empty. `rehear report` gives the result.")
