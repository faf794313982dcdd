"""`rehear check`: name a check for transcripts that have no grades, list such checks, or remove one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from rehear.cli.common import examples, open_store, reviewer_option, run_option, say, store_option

if TYPE_CHECKING:
    from rehear.workspace.state.open_store import OpenStore


@click.command(
    "check",
    epilog=examples('check "polite: The reply is polite."', 'check "tone 1-5: How warm is it?"', "check --remove tone"),
)
@click.argument("checks", nargs=-1, metavar="[NAME: QUESTION]...")
@click.option("--remove", metavar="NAME", help="Take a check off again. Its answers are kept.")
@click.option("--case", metavar="CASE", help="Add it to one trial of this case, whatever grades that has.")
@click.option("--repeat", type=click.IntRange(min=0), default=1, show_default=True, help="With --case, which trial.")
@run_option
@reviewer_option
@store_option
def command(
    checks: tuple[str, ...], remove: str | None, case: str | None, repeat: int, run: str | None, reviewer: str | None
) -> None:
    """Name a check for the transcripts that have no grades, or for one trial.

    Answer it with `rehear review` or `rehear decide`, and have a model grade it with `rehear judge`.
    With no argument, this lists the checks that people have named.
    """
    from rehear.workspace.operations import labelling
    from rehear.workspace.operations.choosing_runs import chosen_runs
    from rehear.workspace.operations.deciding import reviewer_name

    store = open_store()
    runs = chosen_runs(store, run)
    if remove:
        labelling.remove_check(store, runs, remove, reviewer_name(reviewer))
        say(f"Removed the check {remove}. Its answers are kept.")
    if case is not None:
        holding = [name for name in runs if case in store.judged_run(name).case_numbers] or runs[:1]
        if not checks or len(holding) > 1:
            raise click.UsageError("--case needs a check to add, and --run if several runs have the case.")
        for check in map(labelling.check_from, checks):
            added_one = labelling.add_check_to_trial(store, holding[0], case, repeat, check, reviewer_name(reviewer))
            say(f"{holding[0]}: {added_one.sentence}")
    elif checks:
        add_checks(store, runs, checks, reviewer)
    elif not remove:
        added = [(name, entry.check) for name in runs for entry in labelling.added_checks(store, name)]
        lines = sorted({f"{name}: {check.name}: {check.question}" for name, check in added})
        say("\n".join(lines) or 'Nobody has named a check. Add one with `rehear check "NAME: QUESTION"`.')


def add_checks(store: OpenStore, runs: list[str], texts: tuple[str, ...], reviewer: str | None) -> None:
    """Give checks to the ungraded transcripts of some runs, and say so."""
    from rehear.workspace.operations import labelling
    from rehear.workspace.operations.deciding import reviewer_name

    checks = [labelling.check_from(text) for text in texts]
    for run in labelling.runs_to_label(store, runs):
        for check in checks:
            say(f"{run}: {labelling.add_check(store, run, check, reviewer_name(reviewer)).sentence}")
