"""`rehear review`: import what is new, and open the app."""

from __future__ import annotations

import gc
import os
import re
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rehear.cli import review_team
from rehear.cli.check import add_checks
from rehear.cli.common import (
    PATH_OR_URL,
    api_base_option,
    budget_option,
    claims_option,
    encoding_option,
    examples,
    is_interactive,
    map_option,
    notice,
    open_store,
    policy_option,
    print_page,
    progress_bar,
    reviewer_option,
    settle_option,
    store_option,
)
from rehear.cli.import_ import print_imported
from rehear.files.urls import Location
from rehear.model.errors import RehearError
from rehear.model.text import first_few

if TYPE_CHECKING:
    from rehear.workspace.operations.importer import Imported
    from rehear.workspace.session.session import Session
    from rehear.workspace.state.open_store import OpenStore

theme_option = click.option("--theme", type=click.Choice(["dark", "light"]), envvar="REHEAR_THEME", help="The colours.")


def _share(_: click.Context, __: click.Parameter, value: str | None) -> tuple[int, int] | None:
    """Read `--share 2/3`."""
    if value is None:
        return None
    match = re.fullmatch(r"([0-9]+)/([0-9]+)", value)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("write 2/3 for the second of three shares")
    return int(match[1]), int(match[2])


@click.command(
    "review",
    epilog=examples(
        "review logs/",
        "review --as second-reviewer --blind",
        "review --settle",
        "review --team postgresql://reviewer@db.example.org/reviews",
        "review vendor.jsonl --claims claims.yaml --budget 40",
    ),
)
@click.argument("paths", nargs=-1, type=PATH_OR_URL, metavar="[PATH]...")
@reviewer_option
@click.option("--run", metavar="NAME", help="Start on this run; with a PATH, give its run this name.")
@click.option("--blind", is_flag=True, help="Answer before you see the judge.")
@click.option("--mask-names", is_flag=True, help="Hide the names of models and vendors.")
@click.option("--team", "team_url", metavar="URL", help="Join a team's database, and keep in step with it.")
@click.option("--no-team", is_flag=True, help="Leave the team that this store has joined alone, for this sitting.")
@click.option("--share", metavar="N/M", callback=_share, help="Take the Nth of M shares of the queue.")
@click.option(
    "--check", "checks", metavar="'NAME: QUESTION'", multiple=True, help="Ask this of the transcripts with no grades."
)
@click.option("--since", metavar="RUN", help="Group the queue by what became of each case in this earlier run.")
@click.option("--filter", "query", metavar="QUERY", help="List what this filter matches, in place of the queue.")
@settle_option
@claims_option
@budget_option
@policy_option
@map_option
@click.option("--judge", metavar="MODEL", envvar="REHEAR_JUDGE", help="The model to ask for second opinions.")
@api_base_option
@encoding_option
@theme_option
@store_option
def command(
    paths: tuple[Location, ...],
    reviewer: str | None,
    run: str | None,
    blind: bool,
    mask_names: bool,
    team_url: str | None,
    no_team: bool,
    share: tuple[int, int] | None,
    checks: tuple[str, ...],
    since: str | None,
    query: str | None,
    settle: bool,
    claims: Path | None,
    budget: str | None,
    policy: Path | None,
    mapping: dict[str, str],
    judge: str | None,
    api_base: str | None,
    theme: str | None,
) -> None:
    """Import what is new, and open the first undecided judgement.

    c confirms; o, a reason and Enter overturns; u undoes; r shows results; ? helps; q quits.
    """
    if not paths and not team_url:
        _pause_garbage_collection()
    # Pydantic would look through every installed package for plugins, of which rehear uses none.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")

    from rehear.store.team.team_file import is_in_a_team
    from rehear.workspace.operations.choosing_runs import chosen_runs, reviewable
    from rehear.workspace.operations.committing import waiting_notices
    from rehear.workspace.operations.deciding import reviewer_name
    from rehear.workspace.operations.settling import settle_gates
    from rehear.workspace.session.second_opinion import SecondJudge
    from rehear.workspace.session.session import Session
    from rehear.workspace.session.visibility import ReviewMode

    if team_url and no_team:
        raise click.UsageError("Give --team or --no-team, and not both.")
    store = open_store(create=bool(paths or team_url))
    if not paths and not team_url:
        # A review reads most pages once, and filling a cache that is sized for an import takes time.
        store.runs_file.set_cache(megabytes=2)
    mode = ReviewMode(blind=blind, masked=mask_names)
    wanted = []
    notes = []
    if paths:
        imported = _import(store, list(paths), run, policy, mapping, theme)
        wanted = list(imported.runs)
        if all(mode.allows_import_notes(store.policy(name)) for name in wanted):
            notes = print_imported(store, imported)
    elif policy:
        _store_policy(store, policy)
    team = None
    if team_url or (is_in_a_team(store.folder) and not no_team):
        team, team_notes = review_team.join_team(store, team_url, reviewer_name(reviewer))
        notes = [*team_notes, *notes]
    if run and not paths:
        wanted = [store.name_of(run)]
    if checks:
        add_checks(store, wanted or chosen_runs(store, None), checks, reviewer)
        notes = []
    if since:
        since = store.run(since).run.name
        wanted = _later_runs(store, since, wanted)
    runs = reviewable(store, wanted)
    if claims or budget:
        from rehear.workspace.operations.spot_checking import plan_spot_check

        runs = plan_spot_check(store, runs, claims, budget)
    if store.draw(runs[0]).fails is not None and mode.allows_counts(store.policy(runs[0])):
        notes = [_what_the_budget_shows(store, runs[0])]
    notes = [*waiting_notices(store, runs), *notes, *_read_by_older_reader(store, runs)]
    require_terminal()
    if settle:
        audited = settle_gates(store, runs)
        runs.sort(key=lambda name: name not in audited)
    session = Session(
        store,
        reviewer_name(reviewer),
        runs=runs,
        blind=blind,
        masked=mask_names,
        share=share,
        second_judge=SecondJudge(judge, api_base) if judge else None,
        since=since,
        team=team,
    )
    if query:
        session.select_matches(query)
    notes = [note for note in notes if not note.startswith("No check yet")]
    # The greeting has room for three lines, so routine notes go last.
    notes.sort(key=lambda note: note.startswith(("Columns", "Skipped", "Each case")))
    open_app(session, theme, " ".join(dict.fromkeys(notes)))
    if team:
        review_team.say_goodbye(store, team)
    notice("Every decision is saved. `rehear review` carries on from here.")


def _pause_garbage_collection() -> None:
    """Collect nothing until the app starts. Modules and a store that are being loaded leave no garbage."""
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)


def _later_runs(store: OpenStore, since: str, wanted: list[str]) -> list[str]:
    """Return the runs to review against an earlier one: those that were asked for, or else the newest other."""
    from rehear.workspace.operations.last_time import runs_by_date

    others = [name for name in wanted or runs_by_date(store) if name != since]
    later = others if wanted else others[-1:]
    if not later:
        raise RehearError(f"--since needs another run to hold against {since}. Import one, or name it with --run.")
    cases = set(store.judged_run(since).index.cases)
    if all(cases.isdisjoint(store.judged_run(name).index.cases) for name in later):
        raise RehearError(f"{since} shares no case with {first_few(later)}.")
    return later


def _store_policy(store: OpenStore, policy: Path) -> None:
    from rehear.documents.policy_file import read_policy
    from rehear.workspace.operations.importing import store_policy_file

    store_policy_file(store, read_policy(policy), policy)


def _read_by_older_reader(store: OpenStore, runs: list[str]) -> list[str]:
    """Return a warning if a run lacks evidence that its source may hold. It names no run, as names may be masked."""
    from rehear.formats.improved_readers import NEWEST_VERSIONS

    origins = [store.run(name).origin for name in runs]
    if all(origin.reader >= NEWEST_VERSIONS.get(origin.format, 0) for origin in origins):
        return []
    return ["An older rehear stored this, and read less of it. Import the source again; your decisions are kept."]


def _what_the_budget_shows(store: OpenStore, run: str) -> str:
    from rehear.present.spot_check import what_a_sample_shows
    from rehear.scoring.reports.questions import reach_of

    return what_a_sample_shows(reach_of(store.state(run))) or "The budget covers everything."


def _import(
    store: OpenStore,
    paths: list[Location],
    run: str | None,
    policy: Path | None,
    mapping: dict[str, str],
    theme: str | None,
) -> Imported:
    """Import, asking the person wherever a table can be read in more than one way."""
    from rehear.formats.table.mapping import AmbiguousError, asking
    from rehear.tui.mapping_app import MappingApp
    from rehear.tui.settings import load_settings
    from rehear.workspace.operations.importing import import_paths

    while True:
        try:
            with progress_bar() as progress, asking() if is_interactive() else nullcontext():
                return import_paths(
                    store, paths, run=run, policy=policy, mapping=mapping, progress=progress, verify=False
                )
        except AmbiguousError as problem:
            if not is_interactive():
                raise
            settings = load_settings()
            chosen = MappingApp(problem, settings.keymap, theme or settings.theme).run_to_end()
            if not chosen:
                raise
            mapping = mapping | chosen


def require_terminal() -> None:
    if not is_interactive():
        raise RehearError(
            "Reviewing needs a terminal. In a script, use `rehear queue`, `rehear decide` and `rehear report`."
        )


def open_app(session: Session, theme: str | None, greeting: str = "") -> None:
    """Run the app, and leave a summary in the terminal."""
    from rehear.present.leads.ways import BY_COMMAND
    from rehear.tui.app import Rehear
    from rehear.tui.settings import load_settings

    settings = load_settings()
    # What is loaded by now stays, and looking it all over for garbage would stall a key press.
    gc.freeze()
    gc.enable()
    try:
        Rehear(session, settings.keymap, theme or settings.theme, greeting).run_to_end()
    finally:
        session.close()
    if session.was_removed:
        notice("The run that was open has been removed from the store. Its decisions are kept.")
        return
    print_page(session.closing_page(BY_COMMAND, brief=True))
