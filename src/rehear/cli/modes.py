"""`rehear modes`: count a run's failure modes, rename their tags, and have a model propose some."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rehear.cli.common import (
    PATH,
    examples,
    explain_option,
    is_interactive,
    json_option,
    markdown_option,
    notice,
    open_store,
    print_json,
    print_result_page,
    reviewer_option,
    run_option,
    say,
    store_option,
)
from rehear.cli.cost_options import CostOptions, cost_options
from rehear.model.text import count, first_few

if TYPE_CHECKING:
    from rehear.workspace.state.open_store import OpenStore


@click.command("modes", epilog=examples("modes", "modes --rename quit gave-up", "modes --propose --model openai/gpt-5"))
@run_option
@json_option
@markdown_option
@explain_option
@click.option("--rename", nargs=2, metavar="OLD NEW", help="Rename a tag in every run. If NEW is in use, merge them.")
@click.option("--restore", metavar="OLD", help="Take back the renaming or merging of a tag.")
@click.option("--propose", is_flag=True, help="Have --model sort the untagged fails into modes, for you to accept.")
@click.option("--model", metavar="MODEL", help="The model that proposes.")
@click.option("--accept", type=PATH, metavar="FILE", help="Accept the modes that --propose --json printed.")
@click.option("--withdraw", metavar="TAG", help="Take an accepted mode off the items that the model gave it.")
@reviewer_option
@cost_options
@store_option
def command(
    run: str | None,
    as_json: bool,
    markdown: bool,
    explain: bool,
    rename: tuple[str, str] | None,
    restore: str | None,
    propose: bool,
    model: str | None,
    accept: Path | None,
    withdraw: str | None,
    reviewer: str | None,
    costs: CostOptions,
) -> None:
    """Count the #tags in people's notes by case, against the previous run. Without --run, it takes the newest."""
    from rehear.documents.modes_json import modes_json
    from rehear.documents.proposals_file import read_proposals
    from rehear.workspace.operations import tagging
    from rehear.workspace.operations.choosing_runs import chosen_runs
    from rehear.workspace.operations.deciding import reviewer_name
    from rehear.workspace.operations.last_time import runs_by_date
    from rehear.workspace.operations.report_pages import failure_modes

    if sum(map(bool, (rename, restore, propose, accept, withdraw))) > 1:
        raise click.UsageError("Give only one of --rename, --restore, --propose, --accept and --withdraw.")
    if propose != bool(model):
        raise click.UsageError("--propose and --model go together.")
    store = open_store()
    chosen = chosen_runs(store, run)
    name = [name for name in runs_by_date(store) if name in chosen][-1]
    if rename:
        say(tagging.rename_tag(store, *rename, reviewer_name(reviewer)))
    elif restore:
        say(tagging.restore_tag(store, restore, reviewer_name(reviewer)))
    elif withdraw:
        tagging.withdraw_mode(store, withdraw, reviewer_name(reviewer))
        say(f"Withdrew what a model suggested as {withdraw}.")
    elif accept:
        proposals = read_proposals(accept)
        tagging.accept_modes(store, proposals, reviewer_name(reviewer))
        say(f"Accepted {count(len(proposals), 'mode')}, marked as model-suggested.")
    elif model:
        _propose(store, name, model, costs, reviewer, as_json=as_json)
    elif as_json:
        print_json({"run": name, **modes_json(tagging.modes_in(store, name))})
    else:
        print_result_page(failure_modes(store, name), markdown=markdown, explain=explain)


def _propose(store: OpenStore, run: str, name: str, costs: CostOptions, reviewer: str | None, *, as_json: bool) -> None:
    from rehear.documents.proposals_file import proposals_json
    from rehear.workspace.operations.deciding import reviewer_name
    from rehear.workspace.operations.proposing_modes import propose_modes
    from rehear.workspace.operations.tagging import accept_modes

    model = costs.model(name)
    assert model is not None
    with costs.spending() as terms:
        proposals = propose_modes(store, run, model, terms)
    if as_json:
        print_json(proposals_json(proposals))
        return
    for proposal in proposals:
        cases = f"{count(len(proposal.cases), 'case')}: {first_few(proposal.cases)}"
        say(f"#{proposal.tag}: {proposal.description} ({cases})")
        if is_interactive() and click.confirm("Accept it?", err=True):
            accept_modes(store, [proposal], reviewer_name(reviewer))
    if not proposals:
        notice(f"{name} found no mode.")
    elif not is_interactive():
        notice("Nothing was accepted. Save the output of --json, keep what you agree with, and give that to --accept.")
