"""`rehear judge`: grade stored trials with a model or by code."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rehear.cli.common import (
    PATH,
    encoding_option,
    examples,
    json_option,
    notice,
    open_store,
    print_json,
    run_option,
    say,
    store_option,
)
from rehear.cli.cost_options import CostOptions, cost_options
from rehear.model.errors import RehearError
from rehear.model.text import count, visible

if TYPE_CHECKING:
    from rehear.client.model import Model
    from rehear.model.suite import LoadedSuite
    from rehear.present.judge_comparison import Given
    from rehear.scoring.judge_comparison import JudgeTest
    from rehear.scoring.reports.judge_cards import JudgeCard
    from rehear.workspace.operations.judging import JudgeOutcome
    from rehear.workspace.state.open_store import OpenStore

_MOST_ERRORS_SHOWN = 5
_NEEDS_MODEL = "Give --model, or --suite for its checks by code alone."
_NOT_WITH_LEARN = ("suite", "noise", "reviewed", "item", "canaries", "split_claims", "compare")
_NOT_WITH_COMPARE = (*_NOT_WITH_LEARN[:-1], "model", "prompt", "limit", "retry_errors")


def _check_item(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(r"[0-9a-f]{32}", value):
        raise click.BadParameter("an item's id is 32 hexadecimal digits")
    return value


@click.command(
    "judge",
    epilog=examples(
        "judge --model openai/gpt-4.1-mini",
        "judge --model local --api-base http://127.0.0.1:8080/v1 --noise",
        "judge --model M --prompt mine.txt --reviewed",
        "judge --model M --learn",
        "judge --prompt M@1a2b3c4d --run next-week",
        "judge --suite evals/science",
    ),
)
@click.option(
    "--model", metavar="M", help="The judge: any litellm model. Without it, only a suite's checks by code are graded."
)
@run_option
@click.option("--suite", type=PATH, help="Grade this suite's checks on trials that lack them.")
@click.option(
    "--prompt",
    metavar="FILE|JUDGE",
    help="Your own prompt, or a stored judge's. Its digest becomes part of the judge's name.",
)
@click.option("--show-prompt", is_flag=True, help="Print the built-in prompt, and stop.")
@click.option("--prompt-of", metavar="JUDGE", help="Print a stored judge's prompt, and stop.")
@click.option(
    "--learn", is_flag=True, help="Make a judge from people's answers on dev cases, and try it on test cases."
)
@click.option(
    "--examples", "shown", type=click.IntRange(min=0), metavar="N", help="Answers in a learnt prompt. Default: 8."
)
@click.option(
    "--compare", metavar="JUDGE", help="Hold a judge's stored grades against the old judge's. Calls no model."
)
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
    callback=_check_item,
    help="Only this item, as `rehear queue --json` names it.",
)
@click.option("--canaries", is_flag=True, help="Add an empty answer and another case's answer, which it must fail.")
@click.option("--split-claims", is_flag=True, help="Split each report into claims, and verify each.")
@click.option("--allow-self", is_flag=True, help="Let a model judge its own transcripts.")
@click.option("--retry-errors", is_flag=True, help="Pay again for replies that could not be used.")
@json_option
@cost_options
@encoding_option
@store_option
def command(
    model: str | None,
    run: str | None,
    suite: Path | None,
    prompt: str | None,
    show_prompt: bool,
    prompt_of: str | None,
    learn: bool,
    shown: int | None,
    compare: str | None,
    repeats: int,
    noise: bool,
    reviewed: bool,
    limit: int | None,
    item: str | None,
    canaries: bool,
    split_claims: bool,
    allow_self: bool,
    retry_errors: bool,
    as_json: bool,
    costs: CostOptions,
) -> None:
    """Grade with a model through litellm. A new judge is a second opinion until the policy names it."""
    from rehear.documents.suite_file import read_suite
    from rehear.judging.by_model import DEFAULT_PROMPT
    from rehear.workspace.operations.choosing_runs import chosen_runs
    from rehear.workspace.operations.judging import JudgeOutcome, JudgeRequest, comparing, grade, learning, prompts

    if show_prompt or prompt_of:
        text = prompts.require_prompt_of(open_store(), prompt_of) if prompt_of else DEFAULT_PROMPT
        # A terminal must not obey what a transcript holds, but a file is to have the very text.
        click.echo(visible(text) if sys.stdout.isatty() else text, nl=False, color=True)
        return
    _check_options(click.get_current_context().params)
    store = open_store()
    runs = chosen_runs(store, run)
    given = _given(store, costs, limit)
    if compare:
        graded = comparing.runs_graded_by(store, runs, compare)
        compared = comparing.compare_with_old(store, dict.fromkeys(graded, compare))
        _print_test(compared, given, as_json, with_adoption=True)
        return
    prompt_text, its_model = prompts.named_prompt(store, prompt) if prompt else (DEFAULT_PROMPT, None)
    model = model or its_model
    if not model and not suite:
        raise click.UsageError(_NEEDS_MODEL)
    loaded_suite = read_suite(suite) if suite else None
    if loaded_suite:
        runs = _runs_with_cases_of(loaded_suite, store, runs) or runs
    request = JudgeRequest(
        model=costs.model(model),
        suite=loaded_suite,
        prompt=prompt_text,
        repeats=repeats,
        noise=noise,
        reviewed=reviewed,
        item=item,
        limit=limit,
        canaries=canaries,
        split_claims=split_claims,
        allow_self=allow_self,
        retry_errors=retry_errors,
    )
    if shown is not None:
        request = replace(request, examples=shown)
    outcome = JudgeOutcome()
    tell = notice if as_json else say
    work = learning.learn if learn else grade
    try:
        with costs.spending() as spending:
            work(store, runs, request, spending, outcome)
    finally:
        _print_outcome(outcome, request.model, tell)
    if outcome.every_call_failed:
        raise RehearError(f"No call gave a usable reply. Commonest cause: {outcome.errors.most_common(1)[0][0]}")
    if not outcome.judges:
        return
    is_tried = learn or (reviewed and not noise)
    tested = comparing.compare_with_old(store, outcome.judges) if is_tried or prompt else None
    if not learn:
        for name, judge in outcome.judges.items():
            _print_cards(store, name, judge, tell, has_seen_answers=bool(tested and tested.has_seen_answers))
    if tested and (is_tried or tested.has_seen_answers):
        _print_test(tested, given, as_json, with_adoption=learn)


def _check_options(given: dict[str, Any]) -> None:
    """Raise if the options do not go together."""
    for option, others in (("learn", _NOT_WITH_LEARN), ("compare", _NOT_WITH_COMPARE)):
        for other in others:
            if given[option] and given[other]:
                raise click.UsageError(f"--{option} does not go with --{other.replace('_', '-')}.")
    if given["shown"] is not None and not given["learn"]:
        raise click.UsageError("--examples goes with --learn.")
    is_tried = given["reviewed"] and not given["noise"] and (given["model"] or given["prompt"])
    if given["as_json"] and not (given["learn"] or given["compare"] or is_tried):
        raise click.UsageError("--json prints a comparison of judges, so it needs --learn, --compare or --reviewed.")
    if not any(given[option] for option in ("model", "suite", "prompt", "compare")):
        raise click.UsageError("--learn needs --model." if given["learn"] else _NEEDS_MODEL)


def _given(store: OpenStore, costs: CostOptions, limit: int | None) -> Given:
    from rehear.client.redaction import bare_address
    from rehear.present.judge_comparison import Given
    from rehear.workspace.state.open_store import default_folder

    return Given(
        store=None if store.folder.resolve() == default_folder().resolve() else str(store.folder),
        api_base=costs.api_base and bare_address(costs.api_base),
        is_limited=limit is not None,
    )


def _print_test(tested: JudgeTest, given: Given, as_json: bool, *, with_adoption: bool) -> None:
    from rehear.documents.judge_json import judge_test_json
    from rehear.present.judge_comparison import adoption_lines, comparison_lines, memory_warnings

    for warning in memory_warnings(tested):
        notice(warning)
    if as_json:
        print_json(judge_test_json(tested))
        return
    for line in comparison_lines(tested, given):
        say(line)
    if with_adoption and tested.learnt_from:
        say("\n".join(["", *adoption_lines(tested, given)]))


def _runs_with_cases_of(loaded_suite: LoadedSuite, store: OpenStore, runs: list[str]) -> list[str]:
    cases = {case.name for case in loaded_suite.suite.cases}
    return [name for name in runs if not cases.isdisjoint(store.judged_run(name).case_numbers)]


def _print_outcome(outcome: JudgeOutcome, model: Model | None, tell: Callable[[str], None]) -> None:
    """Print what was stored and spent, and the commonest errors."""
    if outcome.answered or outcome.unanswered or outcome.by_code or outcome.already_stored:
        by_code = f", {outcome.by_code:,} by code" if outcome.by_code else ""
        known = f"; {outcome.already_stored:,} were there already" if outcome.already_stored else ""
        spent = f" Spent ${model.spent:.4f}." if model and model.price else ""
        tell(
            f"Stored {count(outcome.answered, 'grade')} and {count(outcome.unanswered, 'error')}{by_code}{known}. "
            f"Masked {count(outcome.masked_names, 'name')}.{spent}"
        )
    for cause, times in outcome.errors.most_common(_MOST_ERRORS_SHOWN):
        notice(f"  {times:,} × {cause}")


def _print_cards(
    store: OpenStore, run: str, judge: str, tell: Callable[[str], None], *, has_seen_answers: bool
) -> None:
    from rehear.scoring.reports.judge_cards import judge_cards

    cards = [card for card in judge_cards(store.state(run)) if card.judge == judge]
    if not cards:
        notice(
            f"{run}: there was nothing for a model to grade. Checks by code are left alone; "
            "`rehear check` or --suite adds checks."
        )
    is_reviewed = bool(store.state(run).answers.decided)
    for card in cards:
        tell(f"{run}, {judge}: {_card_summary(card, has_seen_answers=has_seen_answers, is_reviewed=is_reviewed)}.")


def _card_summary(card: JudgeCard, *, has_seen_answers: bool, is_reviewed: bool) -> str:
    """Sum a card up. A judge that has seen people's answers is not rated on a mix that includes them."""
    from rehear.present import words

    findings = [f"{card.passes:,} pass, {card.fails:,} fail, {card.no_answer:,} no answer"]
    if not card.primary_on:
        findings.append("a second opinion")
    if is_reviewed and not card.primary_on and not has_seen_answers:
        findings.append(f"of the reviewed it mends {card.mends:,} and breaks {card.breaks:,}")
    if card.agreement.estimate is not None and not has_seen_answers:
        findings.append(f"agreement with people {words.estimate(card.agreement)}")
    for noise in card.noise:
        findings.append(f"mean deviation {words.decimal(noise.mean_sd)} on {noise.scale}")
    if card.canaries and card.canaries.missed:
        findings.append(f"it MISSED {count(len(card.canaries.missed), 'known answer')}")
    return "; ".join(findings)
