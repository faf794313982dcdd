"""`rehear exclude`: rule a case or one of its checks a broken test, undo that, or list such rulings."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from rehear.cli.common import examples, notice, open_store, print_page, reviewer_option, say, store_option

if TYPE_CHECKING:
    from rehear.workspace.state.open_store import OpenStore


@click.command(
    "exclude",
    epilog=examples(
        'exclude task-7 --reason "The reference books the wrong flight."',
        'exclude task-9 --check tone --reason "The user asks for rudeness."',
        "exclude task-7 --undo",
    ),
)
@click.argument("case", required=False)
@click.option("--check", metavar="NAME", help="Only this check. The case is then scored on its others.")
@click.option("--reason", metavar="TEXT", help="What is wrong with the test. Every report shows it.")
@click.option("--undo", is_flag=True, help="Count it again.")
@click.option("--run", metavar="NAME", help="The run whose test is meant. Default: the last that has the case.")
@reviewer_option
@store_option
def command(
    case: str | None, check: str | None, reason: str | None, undo: bool, run: str | None, reviewer: str | None
) -> None:
    """Take a broken test out of the score, in every run that has it, until its reference or question changes.

    With no CASE, this lists the exclusions.
    """
    from rehear.workspace.operations import excluding
    from rehear.workspace.operations.deciding import reviewer_name

    if case is None and (check is not None or reason is not None):
        raise click.UsageError("Name the CASE.")
    if check == "":
        raise click.UsageError("--check is empty. Leave it out to mean the whole case.")
    if case is not None and reason is None and not undo:
        raise click.UsageError("Say what is wrong with the test, with --reason.")
    store = open_store()
    if case is None:
        _list(store, run)
        if undo:
            notice("Nothing was undone. To undo one, name its CASE.")
        return
    check = check or ""
    name = excluding.run_meant(store, run, case, check, undoing=undo)
    restarts = excluding.audit_restarts(store)
    if undo:
        excluding.include(store, name, case, check, reviewer_name(reviewer), reason or "")
        say(excluding.undone_sentence(store, name, case, check))
    else:
        entry = excluding.exclude(store, name, case, check, reason or "", reviewer_name(reviewer))
        say(excluding.excluded_sentence(store, entry))
    if excluding.audit_restarts(store) != restarts:
        notice("The audit starts again in a new order, and the result says so. Your decisions still count.")


def _list(store: OpenStore, run: str | None) -> None:
    from dataclasses import replace

    from rehear.present.exclusions import exclusions_section
    from rehear.scoring.reports.exclusions import notes_on_lapsed
    from rehear.workspace.operations.choosing_runs import chosen_runs

    page = []
    for judged_run in map(store.judged_run, chosen_runs(store, run)):
        lapsed = list(notes_on_lapsed(judged_run))
        if judged_run.exclusions or lapsed:
            page.append(replace(exclusions_section(judged_run.exclusions), title=judged_run.run.name, sentences=lapsed))
    if page:
        print_page(page)
    else:
        say("Nothing is excluded.")
