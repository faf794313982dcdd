"""`rehear runs`: list, rename and remove runs."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rehear.cli.common import (
    examples,
    json_option,
    notice,
    open_store,
    print_json,
    print_page,
    reviewer_option,
    say,
    store_option,
)
from rehear.model.text import one_line

if TYPE_CHECKING:
    from rehear.present.page import Row, Span
    from rehear.workspace.operations.listing_runs import ListedRun

_COLUMNS = ("run", "date", "tested", "trials", "decided", "verdict")
_LONGEST_SUBJECT = 32


@click.group(
    "runs",
    invoke_without_command=True,
    subcommand_metavar="[rename|remove]",
    epilog=examples("runs", "runs rename results agent-v7", "runs remove agent-v5"),
)
@json_option
@reviewer_option
@store_option
@click.pass_context
def command(ctx: click.Context, as_json: bool, reviewer: str | None) -> None:
    """List, rename and remove runs."""
    if ctx.invoked_subcommand is None:
        _list(as_json, reviewer)
    elif as_json or reviewer:
        raise click.UsageError(f"--json and --as are for the list, not for {ctx.invoked_subcommand}.")


@command.command("rename", epilog=examples("runs rename results agent-v7"))
@click.argument("old")
@click.argument("new")
@store_option
def rename(old: str, new: str) -> None:
    """Give a run another name. Its review and its policy stay as they are."""
    from rehear.workspace.operations.managing_runs import rename_run

    renamed = rename_run(open_store(), old, new)
    is_same = renamed.old == renamed.new
    say(f"{renamed.new} keeps its name." if is_same else f"Renamed {renamed.old} to {renamed.new}.")
    for message in renamed.notices:
        notice(message)


@command.command("remove", epilog=examples("runs remove agent-v5"))
@click.argument("name")
@click.option("--force", is_flag=True, help="Remove it even if its source is gone or has changed.")
@store_option
def remove(name: str, force: bool) -> None:
    """Take a run's trials out of this store. Every decision is kept."""
    from rehear.workspace.operations.managing_runs import remove_run

    removed = remove_run(open_store(), name, force=force)
    say(f"Removed {removed.run}. Every decision is kept.")
    say(removed.way_back)
    for message in removed.notices:
        notice(message)


def _list(as_json: bool, reviewer: str | None) -> None:
    from rehear.present.page import Section
    from rehear.workspace.operations.deciding import reviewer_name
    from rehear.workspace.operations.listing_runs import list_runs
    from rehear.workspace.session.visibility import ReviewMode, Visibility
    from rehear.workspace.session.workload import Workload

    store = open_store()
    runs = list_runs(store, Visibility(store, Workload(store, reviewer_name(reviewer)), ReviewMode()))
    if as_json:
        print_json({"runs": [asdict(run) for run in runs]})
    elif runs:
        print_page([Section("", columns=_COLUMNS, rows=[_row(run) for run in runs])])
    else:
        say("The store has no runs. Import some with `rehear import PATH`; any decisions are kept.")
    if not any("names" in run.hidden for run in runs):
        for message in store.name_clashes():
            notice(message)


def _row(run: ListedRun) -> Row:
    from rehear.present.page import Row, Span

    tested = run.subject.get("model") or ", ".join(run.subject.values())
    cells = (
        Span(run.run, "strong"),
        (run.date or "")[: len("YYYY-MM-DD")],
        one_line(tested, _LONGEST_SUBJECT),
        f"{run.trials:,}",
        f"{run.queued - run.open:,}/{run.queued:,}",
        _verdict(run),
    )
    about = [
        "diagnostic" if run.role == "diagnostic" else "",
        f"was {', '.join(run.former_names)}" if run.former_names else "",
        f"from {_short(run.source)}" if run.source else "",
    ]
    return Row(cells, note=" · ".join(filter(None, about)))


def _verdict(run: ListedRun) -> Span:
    from rehear.present.page import Span
    from rehear.present.words import verdict_phrase

    if "verdict" in run.hidden:
        return Span("hidden until reviewed", "dim")
    if run.verdict is None:
        return Span("no gates", "dim")
    return verdict_phrase(run.verdict, settled=bool(run.settled), provisional=bool(run.provisional))


def _short(source: str) -> str:
    """Return a path from the current folder if it lies there. Any other, and a URL, stays as it is."""
    here, path = Path.cwd().resolve(), Path(source)
    return str(path.relative_to(here)) if here in path.parents else source
