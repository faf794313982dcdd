from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rehear.cli.common import PATH, examples, notice, open_store, run_option, say, store_option
from rehear.cli.paying import model_from, paying_options, spending_from
from rehear.model.text import count

if TYPE_CHECKING:
    from rehear.workspace.operations.judging import JudgeOutcome
    from rehear.workspace.state.open_store import OpenStore


@click.command(
    "judge",
    epilog=examples(
        "judge --model openai/gpt-4.1-mini",
        "judge --model local --api-base http://127.0.0.1:8080/v1 --noise",
        "judge --model M --prompt mine.txt --reviewed",
        "judge --suite evals/science",
    ),
)
@click.option(
    "--model", metavar="M", help="The judge: any litellm model. Without it, only a suite's checks by code are graded."
)
@run_option
@click.option("--suite", type=PATH, help="Grade this suite's checks on trials that lack them.")
@click.option(
    "--prompt", type=PATH, metavar="FILE", help="Your own prompt. Its digest becomes part of the judge's name."
)
@click.option("--show-prompt", is_flag=True, help="Print the built-in prompt, and stop.")
@click.option(
    "--repeats", type=click.IntRange(min=1), default=1, help="Ask this many times; the majority or median counts."
)
@click.option("--noise", is_flag=True, help="Measure the judge's spread, without moving any verdict.")
@click.option(
    "--reviewed", is_flag=True, help="Only what people have decided, to see what this judge mends and breaks."
)
@click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Only the first N judgements of the random order."
)
@click.option(
    "--item",
    metavar="ID",
    callback=lambda _, __, value: _item(value),
    help="Only this item, as `rehear queue --json` names it.",
)
@click.option("--canaries", is_flag=True, help="Add an empty answer and another case's answer, which it must fail.")
@click.option("--split-claims", is_flag=True, help="Split each report into claims, and verify each.")
@click.option("--allow-self", is_flag=True, help="Let a model judge its own transcripts.")
@click.option("--retry-errors", is_flag=True, help="Pay again for replies that could not be used.")
@paying_options
@store_option
def command(model: str | None, run: str | None, suite: Path | None, show_prompt: bool, **given: Any) -> None:
    """Grade with a model through litellm. A new judge is a second opinion until the policy names it."""
    from dataclasses import fields

    from rehear.documents.suite_file import read_suite
    from rehear.judging.by_model import DEFAULT_PROMPT
    from rehear.workspace.operations.judging import JudgeOutcome, JudgeRequest, grade
    from rehear.workspace.operations.reporting import chosen_runs

    if show_prompt:
        click.echo(DEFAULT_PROMPT, nl=False)
        return
    if not model and not suite:
        raise click.UsageError("Give --model, or --suite for its checks by code alone.")
    store, outcome = open_store(), JudgeOutcome()
    runs, loaded = chosen_runs(store, run), read_suite(suite) if suite else None
    if loaded:
        runs = [
            name
            for name in runs
            if any(case.name in store.judged_run(name).case_numbers for case in loaded.suite.cases)
        ] or runs
    request = JudgeRequest(
        model_from(model, given), loaded, **{f.name: given[f.name] for f in fields(JudgeRequest) if f.name in given}
    )
    try:
        with spending_from(given) as spending:
            grade(store, runs, request, spending, outcome)
    finally:
        _tell(outcome, request.model.spent if request.model and request.model.price else None)
    for name, judge in outcome.judges.items():
        _report_card(store, name, judge)


def _item(value: str | None) -> str | None:
    if value is not None and (len(value) != 32 or value.strip("0123456789abcdef")):
        raise click.BadParameter("an item's id is 32 hexadecimal digits")
    return value


def _tell(outcome: JudgeOutcome, spent: float | None) -> None:
    tally = outcome.tally
    if tally["grades"] + tally["errors"] + tally["by code"] + tally["known"]:
        extra = f", {tally['by code']:,} by code" * bool(
            tally["by code"]
        ) + f"; {tally['known']:,} were there already" * bool(tally["known"])
        say(
            f"Stored {count(tally['grades'], 'grade')} and {count(tally['errors'], 'error')}{extra}. "
            f"Masked {count(tally['masked'], 'name')}." + ("" if spent is None else f" Spent ${spent:.4f}.")
        )
    for cause, times in outcome.errors.most_common(5):
        notice(f"  {times:,} × {cause}")


def _report_card(store: OpenStore, run: str, judge: str) -> None:
    from rehear.present import words
    from rehear.scoring.reports.judge_cards import judge_cards

    cards = [card for card in judge_cards(store.state(run)) if card.judge == judge]
    if not cards:
        notice(
            f"{run}: there was nothing for a model to grade. Checks by code are left alone, and --suite adds checks."
        )
    for card in cards:
        said = [f"{card.passes:,} pass, {card.fails:,} fail, {card.no_answer:,} no answer"]
        said += (
            []
            if card.primary_on
            else ["a second opinion", f"of the reviewed it mends {card.mends:,} and breaks {card.breaks:,}"]
        )
        said += [f"agreement with people {words.estimate(card.agreement)}"] * (card.agreement.estimate is not None)
        said += (f"mean deviation {words.decimal(noise.mean_sd)} on {noise.scale}" for noise in card.noise)
        said += (
            [f"it MISSED {count(len(card.canaries.missed), 'known answer')}"]
            if card.canaries and card.canaries.missed
            else []
        )
        say(f"{run}, {judge}: {'; '.join(said)}.")
