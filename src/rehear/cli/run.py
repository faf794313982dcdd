"""`rehear run`: play a suite against an agent."""

from pathlib import Path

import click

from rehear.cli.common import PATH, encoding_option, examples, notice, open_store, store_option
from rehear.cli.cost_options import CostOptions, cost_options
from rehear.cli.import_ import print_imported


@click.command(
    "run",
    epilog=examples(
        "run evals/insurance --model openai/gpt-4.1-mini --repeats 3",
        "run evals/science --agent my_agent:answer --ceiling",
        "run skills/my-skill --model openai/gpt-4.1-mini --tools spec/tools.json",
    ),
)
@click.argument("suite", type=PATH)
@click.option("--model", metavar="M", help="The agent under test: any litellm model.")
@click.option("--agent", metavar="MODULE:FUNCTION", help="Or a Python function of the messages and the tools.")
@click.option("--customer-model", metavar="M", help="Plays customers that have no script. Default: the agent's model.")
@click.option("--tools", type=PATH, help="Defines a skill's tools. Default: its own tools.json or tools.md.")
@click.option("--no-tools", is_flag=True, help="Play a skill without them, even if its cases speak of tools.")
@click.option("--tools-model", metavar="M", help="Plays those tools. Default: the customers' model.")
@click.option("--test-data", type=PATH, multiple=True, help="A file or folder that a skill's set-ups draw on.")
@click.option("--max-turns", type=click.IntRange(min=1), help="The most turns that the agent may take in a trial.")
@click.option("--repeats", type=click.IntRange(min=1), help="Times to play each case, unless the case asks for more.")
@click.option("--ceiling", is_flag=True, help="Tell the agent what the rubric rewards, and store a diagnostic run.")
@click.option("--run", "name", metavar="NAME", help="Name the run. Default: from the suite and what is tested.")
@cost_options
@encoding_option
@store_option
def command(
    suite: Path,
    model: str | None,
    agent: str | None,
    customer_model: str | None,
    tools: Path | None,
    no_tools: bool,
    tools_model: str | None,
    test_data: tuple[Path, ...],
    max_turns: int | None,
    repeats: int | None,
    ceiling: bool,
    name: str | None,
    costs: CostOptions,
) -> None:
    """Play a suite's cases against an agent, and store the trials. Running it again resumes.

    Checks by code are graded at once, and the suite's policy.yaml is stored with the run.
    """
    from rehear.workspace.operations.running import RunRequest, play_suite

    if bool(model) == bool(agent):
        raise click.UsageError("Give one of --model and --agent.")
    if tools and no_tools:
        raise click.UsageError("Give only one of --tools and --no-tools.")
    store = open_store(create=True)
    request = RunRequest(
        suite=suite,
        model=costs.model(model),
        agent=agent,
        customer=costs.model(customer_model),
        repeats=repeats,
        ceiling=ceiling,
        name=name,
        tools=tools,
        no_tools=no_tools,
        tools_model=costs.model(tools_model),
        test_data=test_data,
        max_turns=max_turns,
    )
    with costs.spending(script_needs_yes=False) as spending:
        imported = play_suite(store, request, spending, warn=notice)
    print_imported(store, imported)
    notice("Next: `rehear judge --model M` grades the other checks, and `rehear review` opens them.")
