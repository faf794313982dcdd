"""`rehear report`: print each run's result, and turn its verdict into an exit code."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rehear.cli.common import (
    PATH,
    encoding_option,
    examples,
    explain_option,
    json_option,
    markdown_option,
    notice,
    open_store,
    print_json,
    print_result_page,
    run_option,
    skip_collection_at_exit,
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
    epilog=examples("report", "report --json --run v7", "report --check --settled --policy release.yaml"),
)
@run_option
@click.option("--policy", type=PATH, metavar="FILE", help="Use this policy for this report only.")
@json_option
@markdown_option
@explain_option
@click.option("--check", is_flag=True, help="Exit 0 on a pass and 1 on a fail once the review is done, and else 3.")
@click.option("--settled", is_flag=True, help="With --check, also exit 3 unless the verdict is settled.")
@click.option("--accept-provisional", is_flag=True, help="With --check, go by the verdict so far.")
@subject_option
@encoding_option
@store_option
def command(
    run: str | None,
    policy: Path | None,
    as_json: bool,
    markdown: bool,
    explain: bool,
    check: bool,
    settled: bool,
    accept_provisional: bool,
    subject: dict[str, str],
) -> None:
    """Show verdicts, corrected rates and the judge's agreement."""
    from rehear.documents.policy_file import read_policy
    from rehear.documents.result_json import report_json
    from rehear.workspace.operations import reporting
    from rehear.workspace.operations.choosing_runs import chosen_runs
    from rehear.workspace.operations.importing import unclaimed
    from rehear.workspace.operations.watching import with_edits

    if as_json and markdown:
        raise click.UsageError("Choose one of --json and --markdown.")
    if (settled or accept_provisional) and not check:
        raise click.UsageError("--settled and --accept-provisional change the exit code of --check, so add that.")
    skip_collection_at_exit()
    store = open_store()
    store.policy_override = read_policy(policy).policy if policy else None
    checked_run = reporting.the_run(store, run, "--check") if check else None
    as_stored = reporting.results(store, chosen_runs(store, run), subject)
    results = {result.run: result for result in with_edits(store, as_stored, subject)}
    if store.policy_override:
        for message in unclaimed(store.policy_override, results, store):
            notice(message)
    if as_json:
        print_json(report_json(list(results.values())))
    else:
        _print_results(list(results.values()), markdown=markdown, explain=explain)
    if checked_run:
        _exit_with_verdict(results[checked_run], needs_settled=settled, accepts_provisional=accept_provisional)


def _print_results(results: list[RunResult], *, markdown: bool, explain: bool) -> None:
    """Print a page for each run and one that ranks them, with a blank line between pages."""
    from rehear.present.ranking import ranking_page
    from rehear.workspace.operations.report_pages import report_page

    pages = [report_page(result) for result in results]
    pages.append(ranking_page(results))
    for number, page in enumerate(page for page in pages if page):
        if number > 0:
            click.echo()
        print_result_page(page, markdown=markdown, explain=explain)


def _exit_with_verdict(result: RunResult, *, needs_settled: bool, accepts_provisional: bool) -> None:
    ctx = click.get_current_context()
    why = _why_no_verdict(result, accepts_provisional)
    how = "`rehear review --settle` reads until it is."
    if why and result.settled and not result.differs:
        notice(f"{result.run} is settled, but its review is provisional. --accept-provisional goes by the verdict.")
    elif why:
        notice(f"Not settled: the result of {result.run} {why}.")
    elif not result.settled:
        holds = "so far" if result.provisional else "as reviewed"
        notice(f"Not settled: {result.run} {'passes' if result.verdict == 'pass' else 'fails'} only {holds}. {how}")
    if why or (needs_settled and not result.settled):
        ctx.exit(_UNSETTLED)
    ctx.exit(_FAILED if result.verdict == "fail" else _PASSED)


def _why_no_verdict(result: RunResult, accepts_provisional: bool) -> str | None:
    """Return why a result can be taken for neither a pass nor a fail, or None if it can."""
    if result.differs:
        return "is for other versions"
    if result.verdict is None:
        return "has no gates"
    if result.provisional and not accepts_provisional:
        return "is provisional"
    if result.verdict not in ("pass", "fail"):
        return "is undetermined"
    return None
