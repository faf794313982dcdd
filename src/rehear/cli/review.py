from __future__ import annotations

import gc
import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rehear.cli.common import (
    PATH,
    api_base_option,
    budget_option,
    claims_option,
    examples,
    is_interactive,
    map_option,
    notice,
    open_store,
    policy_option,
    print_page,
    progress_bar,
    reviewer_option,
    store_option,
)
from rehear.cli.import_ import tell
from rehear.model.errors import RehearError

if TYPE_CHECKING:
    from rehear.workspace.operations.importing import Imported
    from rehear.workspace.session.session import Session
    from rehear.workspace.state.open_store import OpenStore

theme_option = click.option("--theme", type=click.Choice(["dark", "light"]), envvar="REHEAR_THEME", help="The colours.")


def _share(_: click.Context, __: click.Parameter, value: str | None) -> tuple[int, int] | None:
    found = re.fullmatch(r"([0-9]+)/([0-9]+)", value or "")
    if value is not None and not (found and 1 <= int(found[1]) <= int(found[2])):
        raise click.BadParameter("write 2/3 for the second of three shares")
    return (int(found[1]), int(found[2])) if found else None


@click.command(
    "review",
    epilog=examples(
        "review logs/",
        "review --as ana --blind",
        "review --share 2/3",
        "review vendor.jsonl --claims claims.yaml --budget 40",
    ),
)
@click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]...")
@reviewer_option
@click.option("--run", metavar="NAME", help="Start on this run; with a PATH, give its run this name.")
@click.option("--blind", is_flag=True, help="Answer before you see the judge.")
@click.option("--mask-names", is_flag=True, help="Hide the names of models and vendors.")
@click.option("--share", metavar="N/M", callback=_share, help="Take the Nth of M shares of the queue.")
@claims_option
@budget_option
@policy_option
@map_option
@click.option("--judge", metavar="MODEL", envvar="REHEAR_JUDGE", help="The model to ask for second opinions.")
@api_base_option
@theme_option
@store_option
def command(
    paths: tuple[Path, ...],
    reviewer: str | None,
    run: str | None,
    blind: bool,
    mask_names: bool,
    share: tuple[int, int] | None,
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
    from rehear.present.spot_check import what_a_sample_shows
    from rehear.scoring.reports.questions import reach_of
    from rehear.workspace.operations.deciding import reviewer_name
    from rehear.workspace.operations.reporting import reviewable
    from rehear.workspace.operations.spot_checking import plan_spot_check
    from rehear.workspace.session.session import Session

    store, notes = open_store(create=bool(paths)), []
    if paths:
        imported = _import(store, list(paths), run, policy, mapping, theme)
        if not (blind or mask_names or any(store.policy(name).review.blind for name in imported.runs)):
            notes = tell(store, imported)
    elif policy:
        from rehear.documents.policy_file import read_policy
        from rehear.workspace.operations.importing import set_policy

        set_policy(store, read_policy(policy))
    runs = reviewable(store, list(imported.runs) if paths else [run] if run else [])
    runs = plan_spot_check(store, runs, claims, budget)
    if store.draw(runs[0]).fails is not None and not blind:
        notes = [what_a_sample_shows(reach_of(store.state(runs[0]))) or "The budget covers everything."]
    require_terminal()
    session = Session(store, reviewer_name(reviewer), runs=runs, blind=blind, masked=mask_names, share=share)
    session.second_judge = (judge, api_base) if judge else None
    sit(session, theme, " ".join(sorted(notes, key=lambda note: note.startswith(("Columns", "Skipped", "Each case")))))
    notice("Every decision is saved. `rehear review` carries on from here.")


def _import(
    store: OpenStore,
    paths: list[Path],
    run: str | None,
    policy: Path | None,
    mapping: dict[str, str],
    theme: str | None,
) -> Imported:
    """Import, asking the person wherever a table can be read in more than one way."""
    from rehear.formats.table.guess import AmbiguousError
    from rehear.tui.mapping_app import MappingApp
    from rehear.tui.settings import load_settings
    from rehear.workspace.operations.importing import import_paths

    while True:
        try:
            with progress_bar() as progress:
                return import_paths(
                    store, paths, run=run, policy=policy, mapping=mapping, progress=progress, verify=False
                )
        except AmbiguousError as problem:
            usual_theme, keymap = load_settings()
            chosen = MappingApp(problem, keymap, theme or usual_theme).run_to_end() if is_interactive() else None
            if not chosen:
                raise
            mapping = mapping | chosen


def require_terminal() -> None:
    if not is_interactive():
        raise RehearError(
            "Reviewing needs a terminal. In a script, use `rehear queue`, `rehear decide` and `rehear report`."
        )


def sit(session: Session, theme: str | None, greeting: str = "") -> None:
    """Run the app, and leave a summary in the terminal."""
    from rehear.tui.app import Rehear
    from rehear.tui.review.small_pages import closing_page
    from rehear.tui.settings import load_settings

    usual_theme, keymap = load_settings()
    # What is loaded by now stays, and looking it all over for garbage would stall a key press.
    gc.freeze()
    try:
        Rehear(session, keymap, theme or usual_theme, greeting).run_to_end()
    finally:
        session.close()
    print_page(closing_page(session, brief=True))
