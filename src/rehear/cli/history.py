"""`rehear history`: each check across a series of runs."""

import click

from rehear.cli.common import (
    examples,
    explain_option,
    json_option,
    markdown_option,
    open_store,
    print_json,
    print_result_page,
    store_option,
)


@click.command("history", epilog=examples("history", "history --run v7 --json"))
@click.option("--run", metavar="NAME", help="Follow the runs that are like this one. Default: the longest series.")
@json_option
@markdown_option
@explain_option
@store_option
def command(run: str | None, as_json: bool, markdown: bool, explain: bool) -> None:
    """Plot each check across runs, and name the last run that failed."""
    from rehear.documents.result_json import history_json
    from rehear.present.leads.others import history_page
    from rehear.workspace.operations import reporting
    from rehear.workspace.operations.choosing_runs import chosen_runs
    from rehear.workspace.operations.related_runs import longest_series

    store = open_store()
    runs = chosen_runs(store, run)
    history = reporting.history(store, runs[0] if len(runs) == 1 else longest_series(store))
    if as_json:
        print_json(history_json(history))
    else:
        print_result_page(history_page(history), markdown=markdown, explain=explain)
