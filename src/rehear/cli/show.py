"""`rehear show`: print all that the app can show about a case."""

import click

from rehear.cli.common import examples, open_store, reviewer_option, run_option, say, store_option


@click.command("show", epilog=examples("show us-bank-details", "show task-7 --run v7 --repeat 2 | less"))
@click.argument("case")
@run_option
@click.option("--repeat", type=int, metavar="N", help="Only this repeat.")
@reviewer_option
@click.option("--blind", is_flag=True, help="Hide the judge on the checks that you have not answered.")
@click.option("--mask-names", is_flag=True, help="Hide the names of models and vendors.")
@store_option
def command(
    case: str, run: str | None, repeat: int | None, reviewer: str | None, blind: bool, mask_names: bool
) -> None:
    """Print a case's trials in full: transcript, questions, grades, decisions, details and raw record."""
    from rehear.cli.trial_text import trial_text
    from rehear.workspace.operations.deciding import reviewer_name
    from rehear.workspace.session.showing import CaseReader
    from rehear.workspace.session.visibility import ReviewMode

    reader = CaseReader(open_store(), reviewer_name(reviewer), ReviewMode(blind=blind, masked=mask_names))
    for trial in reader.trials(case, run, repeat):
        say(trial_text(trial))
