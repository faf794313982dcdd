from pathlib import Path

import click

from rehear.cli.common import (
    PATH,
    examples,
    json_option,
    notice,
    open_store,
    print_json,
    print_page,
    run_option,
    store_option,
    subject_option,
)

markdown_option = click.option("--markdown", is_flag=True, help="Print Markdown.")
_FAILED, _UNSETTLED = 1, 3


@click.command(
    "report",
    epilog=examples("report", "report --json --run v7", "report --markdown --check --policy release.yaml"),
)
@run_option
@click.option("--policy", type=PATH, metavar="FILE", help="Use this policy for this report only.")
@json_option
@markdown_option
@click.option("--check", is_flag=True, help="Exit 0 on a final pass, 1 on a final fail, and 3 on anything else.")
@subject_option
@store_option
@click.pass_context
def command(
    ctx: click.Context,
    run: str | None,
    policy: Path | None,
    as_json: bool,
    markdown: bool,
    check: bool,
    subject: dict[str, str],
) -> None:
    """Show verdicts, corrected rates and the judge's agreement."""
    from rehear.documents.policy_file import read_policy
    from rehear.documents.result_json import report_json
    from rehear.present.change import ranking_page
    from rehear.workspace.operations import reporting
    from rehear.workspace.operations.importing import unclaimed
    from rehear.workspace.operations.report_pages import report_page

    if as_json and markdown:
        raise click.UsageError("Choose one of --json and --markdown.")
    store = open_store()
    store.override = read_policy(policy).policy if policy else None
    checked = reporting.the_run(store, run, "--check") if check else None
    results = {name: reporting.result(store, name, subject) for name in reporting.chosen_runs(store, run)}
    for message in unclaimed(store.override, results) if store.override else ():
        notice(message)
    if as_json:
        print_json(report_json(list(results.values())))
    else:
        for at, page in enumerate(
            filter(None, [*map(report_page, results.values()), ranking_page(list(results.values()))])
        ):
            click.echo("\n" * bool(at), nl=False)
            print_page(page, markdown)
    if checked:
        result = results[checked]
        if result.provisional or result.differs or result.verdict not in ("pass", "fail"):
            why = (
                "is for other versions"
                if result.differs
                else "has no gates"
                if result.verdict is None
                else "is provisional"
                if result.provisional
                else "is undetermined"
            )
            notice(f"Not settled: the result of {checked} {why}.")
            ctx.exit(_UNSETTLED)
        ctx.exit(_FAILED if result.verdict == "fail" else 0)
