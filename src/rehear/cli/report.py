"""`rehear report`: print each run's result, and turn its verdict into an exit code."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rehear.cli.common import (
    PATH,
    encoding_option,
    examples,
    json_option,
    markdown_option,
    notice,
    open_store,
    print_json,
    print_page,
    run_option,
    store_option,
    subject_option,
)

if TYPE_CHECKING:
    from rehear.scoring.reports.result import RunResult

_PASSED = 0
_FAILED = 1
_UNSETTLED = 3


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
@encoding_option
@store_option
def command(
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
    from rehear.workspace.operations import reporting
    from rehear.workspace.operations.importing import unclaimed

    if as_json and markdown:
        raise click.UsageError("Choose one of --json and --markdown.")
    store = open_store()
    store.policy_override = read_policy(policy).policy if policy else None
    checked_run = reporting.the_run(store, run, "--check") if check else None
    results = {name: reporting.result(store, name, subject) for name in reporting.chosen_runs(store, run)}
    if store.policy_override:
        for message in unclaimed(store.policy_override, results):
            notice(message)
    if as_json:
        print_json(report_json(list(results.values())))
    else:
        _print_results(list(results.values()), markdown)
    if checked_run:
        _exit_with_verdict(checked_run, results[checked_run])


def _print_results(results: list[RunResult], markdown: bool) -> None:
    """Print a page for each run and one that ranks them, with a blank line between pages."""
    from rehear.present.ranking import ranking_page
    from rehear.workspace.operations.report_pages import report_page

    pages = [report_page(result) for result in results]
    pages.append(ranking_page(results))
    for number, page in enumerate(page for page in pages if page):
        if number > 0:
            click.echo()
        print_page(page, markdown)


def _exit_with_verdict(run: str, result: RunResult) -> None:
    ctx = click.get_current_context()
    if why := _why_unsettled(result):
        notice(f"Not settled: the result of {run} {why}.")
        ctx.exit(_UNSETTLED)
    ctx.exit(_FAILED if result.verdict == "fail" else _PASSED)


def _why_unsettled(result: RunResult) -> str | None:
    """Return why a result is neither a final pass nor a final fail, or None if it is one."""
    if result.differs:
        return "is for other versions"
    if result.verdict is None:
        return "has no gates"
    if result.provisional:
        return "is provisional"
    if result.verdict not in ("pass", "fail"):
        return "is undetermined"
    return None
