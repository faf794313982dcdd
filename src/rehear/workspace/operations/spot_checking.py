"""Keeping a vendor's claims, and fitting a review to a budget."""

from pathlib import Path
from typing import Any

from rehear.model.claims import Claim
from rehear.model.errors import InputError
from rehear.model.ledger import ClaimSet, now
from rehear.model.text import first_few, suggestion
from rehear.review.bitsets import slots_of, without
from rehear.scoring.judges import primary_judges, sides_by_judge
from rehear.scoring.planning import first_draw
from rehear.scoring.reports.claims import findings, left_out, named_slots
from rehear.scoring.reports.questions import SpotCheck, buyers_questions, reach_of
from rehear.scoring.reports.result import RunResult
from rehear.workspace.operations import reporting
from rehear.workspace.state.open_store import OpenStore


def store_claims(store: OpenStore, path: Path, runs: list[str]) -> list[str]:
    """Keep a file's claims in place of earlier ones about the same runs, and return those runs."""
    from rehear.documents.claims_file import read_claims

    by_run: dict[str, list[Claim]] = {}
    for claim in read_claims(path):
        if not claim.run and len(runs) > 1:
            raise InputError(path, f"say which run the claims are about, with `run`: {first_few(runs)}")
        if (run := claim.run or runs[0]) not in store.runs:
            raise InputError(path, f"there is no run {run!r}{suggestion(run, store.runs)}")
        by_run.setdefault(run, []).append(Claim(**claim.model_dump(exclude={"run"})))
    store.append(
        ClaimSet(time=now(), run=run, claims=tuple(claims), replaces=tuple(old.id for old in store.claim_sets(run)))
        for run, claims in by_run.items()
        if [old.claims for old in store.claim_sets(run)] != [tuple(claims)]
    )
    return list(by_run)


def plan_spot_check(store: OpenStore, runs: list[str], claims: Path | None, budget: str | None) -> list[str]:
    """Store claims and draw for a budget, as far as either is given. Returns the runs that are to be checked."""
    runs = store_claims(store, claims, runs) if claims else runs
    if budget or (claims and all(store.draw(run).fails is None for run in runs)):
        fit_budget(store, runs, None if budget in (None, "all") else int(budget or 0))
    return runs


def claims_on(store: OpenStore, run: str) -> list[Claim]:
    return [*(claim for kept in store.claim_sets(run)[:1] for claim in kept.claims), *store.run(run).run.claims]


def is_wanted(store: OpenStore, run: str) -> bool:
    return bool(claims_on(store, run) or store.run(run).run.figures) or store.draw(run).fails is not None


def spot_check(store: OpenStore, result: RunResult) -> SpotCheck:
    run = result.run
    state, claims, past = store.state(run), claims_on(store, run), reporting.history(store, run)
    omitted, judges = left_out(state, claims), primary_judges(state.judged_run)
    sides = (sides_by_judge(store.judged_run(name)) for name in reporting.series(store, run))
    ever_failed = sum(found.get((judge, False), 0).bit_count() for found in sides for judge in judges)
    return SpotCheck(
        run=run,
        findings=findings(state, result, claims, past),
        left_out=state.judged_run.case_names(state.judged_run.cases_with(omitted)),
        reach=reach_of(state),
        answers=list(buyers_questions(state, past, ever_failed)),
        slots=omitted,
    )


def divide(budget: int, contested: int, fails: int, passes: int) -> tuple[int, int, int]:
    """Up to half goes to contested fails. Of the rest, the other fails get their share, and a third at least."""
    on_contested = min(contested, max(budget // 2, budget - fails - passes))
    rest = budget - on_contested
    on_fails = min(fails, max(rest // 3, rest * fails // max(fails + passes, 1), rest - passes))
    return on_contested, on_fails, min(passes, rest - on_fails)


def fit_budget(store: OpenStore, runs: list[str], budget: int | None) -> None:
    """Draw for each run its part of a budget. None lifts the budget: every fail is queued again."""
    with store.ledger.writing():
        store.refresh()
        draws = []
        for at, run in enumerate(runs):
            judged_run, current, live = store.judged_run(run), store.draw(run), store.draws(run)
            contested = 0
            for claim in claims_on(store, run):
                contested |= named_slots(judged_run, claim) & judged_run.fails if claim.kind == "dismissed" else 0
            places = map(judged_run.place, slots_of(contested))
            choices: dict[str, Any] = {
                "contested": tuple((p.case, p.repeat, p.check) for p in places),
                "redrawn": current.redrawn,
            }
            if budget is not None:
                fails, passes = (
                    without(side, contested | judged_run.trusted).bit_count()
                    for side in (judged_run.fails, judged_run.passes)
                )
                sizes = divide(budget // len(runs) + (at < budget % len(runs)), contested.bit_count(), fails, passes)
                choices |= {
                    "contested_size": sizes[0],
                    "fails": sizes[1],
                    "passes": str(sizes[2]),
                    "certain": (),
                    "suspects": "no",
                }
            draw = first_draw(judged_run, current.salt, current.seed_by_hand, **choices)
            if (
                len(live) == 1
                and all(getattr(current, key) == getattr(draw, key) for key in ("contested", "contested_size", "fails"))
                and (budget is None or current.passes == draw.passes)
            ):
                continue
            # A size chosen after looking is not fixed in advance.
            looked = bool(live and store.decisions_by_slot(run))
            draws.append(
                draw.changed(
                    time=now(), replaces=tuple(old.id for old in live), population="" if looked else draw.population
                )
            )
        store.ledger.append(draws)
    store.refresh()
