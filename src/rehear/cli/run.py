from pathlib import Path
from typing import Any

import click

from rehear.cli.common import PATH, examples, notice, open_store, store_option
from rehear.cli.import_ import tell
from rehear.cli.paying import model_from, paying_options, spending_from


@click.command(
    "run",
    epilog=examples(
        "run evals/insurance --model openai/gpt-4.1-mini --repeats 3",
        "run evals/science --agent my_agent:answer --ceiling",
    ),
)
@click.argument("suite", type=PATH)
@click.option("--model", metavar="M", help="The agent under test: any litellm model.")
@click.option("--agent", metavar="MODULE:FUNCTION", help="Or a Python function of the messages and the tools.")
@click.option("--customer-model", metavar="M", help="Plays customers that have no script. Default: the agent's model.")
@click.option("--repeats", type=click.IntRange(min=1), help="Times to play each case, unless the case asks for more.")
@click.option("--ceiling", is_flag=True, help="Tell the agent what the rubric rewards, and store a diagnostic run.")
@click.option("--run", "name", metavar="NAME", help="Name the run. Default: from the suite and what is tested.")
@paying_options
@store_option
def command(
    suite: Path,
    model: str | None,
    agent: str | None,
    customer_model: str | None,
    repeats: int | None,
    ceiling: bool,
    name: str | None,
    **terms: Any,
) -> None:
    """Play a suite's cases against an agent, and store the trials. Running it again resumes.

    Checks by code are graded at once, and the suite's policy.yaml is stored with the run.
    """
    from rehear.workspace.operations.running import RunRequest, play_suite

    if bool(model) == bool(agent):
        raise click.UsageError("Give one of --model and --agent.")
    store = open_store(create=True)
    sitting = RunRequest(
        suite, model_from(model, terms), agent, model_from(customer_model, terms), repeats, ceiling, name
    )
    with spending_from(terms, script_needs_yes=False) as spending:
        imported = play_suite(store, sitting, spending)
    tell(store, imported)
    notice("Next: `rehear judge --model M` grades the other checks, and `rehear review` opens them.")
