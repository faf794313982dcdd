"""`rehear claims`: hold a vendor's claims against the rows and the review."""

from pathlib import Path

import click

from rehear.cli.common import (
    PATH,
    encoding_option,
    examples,
    explain_option,
    json_option,
    markdown_option,
    open_store,
    print_json,
    print_result_page,
    run_option,
    store_option,
)


@click.command("claims", epilog=examples("claims claims.yaml", "claims --run vendor --json"))
@click.argument("file", required=False, type=PATH)
@run_option
@json_option
@markdown_option
@explain_option
@encoding_option
@store_option
def command(file: Path | None, run: str | None, as_json: bool, markdown: bool, explain: bool) -> None:
    """Hold a vendor's claims against the rows and the review, and answer a buyer's questions.

    FILE is stored in place of earlier claims. The source's own totals are always checked.
    """
    from rehear.documents.result_json import claims_json
    from rehear.present.leads.claims import claims_page
    from rehear.present.leads.ways import BY_COMMAND
    from rehear.workspace.operations import reporting, spot_checking
    from rehear.workspace.operations.choosing_runs import chosen_runs

    store = open_store()
    runs = chosen_runs(store, run)
    if file:
        runs = spot_checking.store_claims(store, file, runs)
    else:
        runs = [name for name in runs if spot_checking.has_spot_check(store, name)] or runs
    spot_checks = [spot_checking.spot_check(store, reporting.result(store, name)) for name in runs]
    if as_json:
        print_json(claims_json(spot_checks))
    else:
        pages = (
            claims_page(check, BY_COMMAND, open_judgements=store.state(check.run).open.bit_count())
            for check in spot_checks
        )
        print_result_page([section for page in pages for section in page], markdown=markdown, explain=explain)
