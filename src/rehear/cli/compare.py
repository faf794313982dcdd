"""`rehear compare`: what moved between two runs."""

import click

from rehear.cli.common import examples, json_option, markdown_option, open_store, print_json, print_page, store_option


@click.command("compare", epilog=examples("compare v6 v7", "compare v6 v7 --json"))
@click.argument("before")
@click.argument("after")
@json_option
@markdown_option
@store_option
def command(before: str, after: str, as_json: bool, markdown: bool) -> None:
    """Show what moved between two runs, by check and by case."""
    from rehear.documents.result_json import comparison_json
    from rehear.scoring.reports.compare import case_movements, compare
    from rehear.workspace.operations.report_pages import compared

    store = open_store()
    if as_json:
        after_state = store.state(after)
        before_state = store.state(before)
        print_json(comparison_json(compare(after_state, before_state), case_movements(after_state, before_state)))
    else:
        print_page(compared(store, before, after), markdown)
