import click

from rehear.cli.common import examples, json_option, notice, open_store, print_json, run_option, store_option
from rehear.model.text import one_line


@click.command("queue", epilog=examples("queue", "queue --json --run v7"))
@json_option
@run_option
@store_option
def command(as_json: bool, run: str | None) -> None:
    """List the undecided judgements, in review order."""
    from rehear.workspace.operations.reporting import queue

    entries = list(queue(open_store(), run))
    if as_json:
        print_json(entries)
    elif entries:
        click.echo(
            "\n".join(
                "\t".join(one_line(str(entry[key])) for key in ("run", "case", "repeat", "check", "why"))
                for entry in entries
            )
        )
    else:
        notice("The queue is empty. `rehear report` gives the result.")
