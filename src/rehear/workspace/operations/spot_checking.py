"""Keeping a vendor's claims, checking them, and fitting a review to a budget."""

from pathlib import Path
from typing import NamedTuple

from rehear.model.claims import EXCLUDED_NOTE, UNCHECKED_NOTE, WARNING_NOTE, Claim
from rehear.model.errors import InputError
from rehear.model.ledger import ClaimSet, Draw, now
from rehear.model.text import first_few, suggestion
from rehear.review.bitsets import BitSet, slots_of, without
from rehear.scoring.judges import primary_judges, sides_by_judge
from rehear.scoring.planning import first_draw
from rehear.scoring.reports.claims.account import Account, named_slots
from rehear.scoring.reports.claims.checking import findings
from rehear.scoring.reports.claims.failures import left_out
from rehear.scoring.reports.claims.verdicts import vendors_verdict, verdict_as_told
from rehear.scoring.reports.exclusions import without_exclusions
from rehear.scoring.reports.questions import SpotCheck, buyers_questions, reach_of
from rehear.scoring.reports.result import RunResult, result_of
from rehear.workspace.operations import reporting
from rehear.workspace.operations.related_runs import series
from rehear.workspace.state.open_store import OpenStore


class BudgetShares(NamedTuple):
    """How many judgements of each kind a budget pays for."""

    contested: int
    """Fails that the vendor says the judge got wrong."""
    fails: int
    passes: int


# Claims


def store_claims(store: OpenStore, path: Path, runs: list[str]) -> list[str]:
    """Keep a file's claims in place of earlier ones about the same runs, and return those runs."""
    claims_by_run = _read_claims_by_run(store, path, runs)
    claim_sets = []
    for run, claims in claims_by_run.items():
        live = store.ledger.claim_sets(run)
        is_unchanged = len(live) == 1 and live[0].claims == tuple(claims)
        if not is_unchanged:
            replaces = tuple(old.id for old in live)
            claim_sets.append(ClaimSet(time=now(), run=run, claims=tuple(claims), replaces=replaces))
    store.append(claim_sets)
    return list(claims_by_run)


def _read_claims_by_run(store: OpenStore, path: Path, runs: list[str]) -> dict[str, list[Claim]]:
    """Return a file's claims by run. A claim may leave its run out only if `runs` holds just one."""
    # Imported here, so that opening a review does not load the readers of tables.
    from rehear.documents.claims_file import read_claims

    claims_by_run: dict[str, list[Claim]] = {}
    for claim in read_claims(path):
        if not claim.run and len(runs) > 1:
            raise InputError(path, f"say which run the claims are about, with `run`: {first_few(runs)}")
        run = store.find(claim.run) or claim.run or runs[0]
        if run not in store.runs:
            raise InputError(path, f"there is no run {run!r}{suggestion(run, store.runs)}")
        claims_by_run.setdefault(run, []).append(Claim(**claim.model_dump(exclude={"run"})))
    return claims_by_run


def claims_on(store: OpenStore, run: str) -> list[Claim]:
    """Return the claims that were stored about a run, and then those that came in its source."""
    # Merged stores may hold rival sets of claims. The first one counts.
    claim_sets = store.ledger.claim_sets(run)
    stored_claims = claim_sets[0].claims if claim_sets else ()
    return [*stored_claims, *store.run(run).run.claims]


def has_spot_check(store: OpenStore, run: str) -> bool:
    """Return whether a run has a spot-check to show: claims, totals in its source, or a budget."""
    return bool(claims_on(store, run) or store.run(run).run.figures) or _has_budget(store, run)


def spot_check(store: OpenStore, result: RunResult) -> SpotCheck:
    """Hold the claims about a run against its result, and answer a buyer's questions."""
    run = result.run
    state = store.state(run)
    past = reporting.history(store, run)
    account, baseline = _accounts(store, run)
    if result.without_exclusions:
        result = result_of(account.reviewed, baseline.reviewed if baseline else None, {}, {})
    runs_spoken_of = past if any(claim.kind == "last_failed" for claim in account.claims) else []
    past_as_told = {other.run: verdict_as_told(*_accounts(store, other.run)) for other in runs_spoken_of}
    told = {other.run: vendors_verdict(*_accounts(store, other.run)) for other in past if not other.settled}
    # The questions go by the run with its exclusions, so the claims are looked up in that.
    dismissed = state.judged_run.fails & Account(state, account.claims).as_told.passes
    judged_run = account.reviewed.judged_run
    unmentioned_fails = left_out(account)
    return SpotCheck(
        run=run,
        findings=findings(account, baseline, result, past, past_as_told),
        left_out=judged_run.case_names(judged_run.cases_with(unmentioned_fails)),
        reach=reach_of(state),
        answers=list(buyers_questions(state, past, _fails_ever_given(store, run), dismissed, told)),
        slots=unmentioned_fails,
        notes=[note for note in judged_run.run.notes if note.startswith((WARNING_NOTE, EXCLUDED_NOTE, UNCHECKED_NOTE))],
    )


def _accounts(store: OpenStore, run: str) -> tuple[Account, Account | None]:
    """Return the vendor's account of a run, and of its baseline if it has one."""
    # A run's maker speaks of all its tests, whichever have been excluded here.
    account = Account(without_exclusions(store.state(run)), claims_on(store, run))
    baseline = store.baseline(run)
    return account, Account(without_exclusions(baseline), claims_on(store, baseline.name)) if baseline else None


def _fails_ever_given(store: OpenStore, run: str) -> int:
    """Return how many fails this run's judges have given in all the runs of its series."""
    judges = primary_judges(store.judged_run(run))
    total = 0
    for other_run in series(store, run):
        sides = sides_by_judge(store.judged_run(other_run))
        for judge in judges:
            fails = sides.get((judge, False), 0)
            total += fails.bit_count()
    return total


# Budgets


def plan_spot_check(store: OpenStore, runs: list[str], claims: Path | None, budget: str | None) -> list[str]:
    """Store claims and draw for a budget, as far as either is given, and return the runs that are to be checked.

    A budget is a number of judgements, or `all`.
    """
    if claims:
        runs = store_claims(store, claims, runs)
    if budget:
        _fit_budget(store, runs, None if budget == "all" else int(budget))
    elif claims and not any(_has_budget(store, run) for run in runs):
        # The draws must still take out the fails that the new claims contest.
        _fit_budget(store, runs, None)
    return runs


def divide(budget: int, contested: int, fails: int, passes: int) -> BudgetShares:
    """Divide a budget among so many contested fails, other fails and passes.

    Contested fails get up to half. Of the rest, the other fails get their share, and a third at least.
    What one kind is too few to use goes to the others.
    """
    unused_by_others = budget - fails - passes
    on_contested = min(contested, max(budget // 2, unused_by_others))
    rest = budget - on_contested
    proportional_share = rest * fails // max(fails + passes, 1)
    unused_by_passes = rest - passes
    on_fails = min(fails, max(rest // 3, proportional_share, unused_by_passes))
    return BudgetShares(contested=on_contested, fails=on_fails, passes=min(passes, rest - on_fails))


def _has_budget(store: OpenStore, run: str) -> bool:
    return store.draw(run).fails is not None


def _fit_budget(store: OpenStore, runs: list[str], budget: int | None) -> None:
    """Draw for each run its part of a budget. None lifts the budget: every fail is queued again."""
    with store.ledger_file.writing():
        store.refresh()
        draws = []
        for position, run in enumerate(runs):
            run_budget = None if budget is None else _even_part(budget, len(runs), position)
            draw = _draw_for_budget(store, run, run_budget)
            live = store.ledger.draws(run)
            if len(live) == 1 and _asks_for_the_same(live[0], draw):
                continue
            # A size chosen after looking is not fixed in advance.
            has_looked = bool(live and store.decisions_by_slot(run))
            population = "" if has_looked else draw.population
            draws.append(draw.changed(time=now(), replaces=tuple(old.id for old in live), population=population))
        store.ledger_file.append(draws)
    store.refresh()


def _even_part(total: int, parts: int, position: int) -> int:
    """Return one of the even parts of a total. The first few take what is left over."""
    size, left_over = divmod(total, parts)
    return size + 1 if position < left_over else size


def _draw_for_budget(store: OpenStore, run: str, budget: int | None) -> Draw:
    """Return a draw with the run's present salt, which takes out the contested fails and keeps to any budget."""
    judged_run = store.judged_run(run)
    current = store.draw(run)
    contested = _contested_fails(store, run)
    places = [judged_run.place(slot) for slot in slots_of(contested)]
    contested_names = tuple((place.case, place.repeat, place.check) for place in places)
    if budget is None:
        return first_draw(
            judged_run, current.salt, current.seed_by_hand, contested=contested_names, redrawn=current.redrawn
        )
    not_sampled = contested | judged_run.trusted
    shares = divide(
        budget,
        contested=contested.bit_count(),
        fails=without(judged_run.fails, not_sampled).bit_count(),
        passes=without(judged_run.passes, not_sampled).bit_count(),
    )
    # Groups that are reviewed in full, and suspects, would come on top of the budget.
    return first_draw(
        judged_run,
        current.salt,
        current.seed_by_hand,
        contested=contested_names,
        contested_size=shares.contested,
        fails=shares.fails,
        passes=str(shares.passes),
        certain=(),
        suspects="no",
        redrawn=current.redrawn,
    )


def _contested_fails(store: OpenStore, run: str) -> BitSet:
    """Return the judge's fails that the vendor dismisses."""
    judged_run = store.judged_run(run)
    dismissed = 0
    for claim in claims_on(store, run):
        if claim.kind == "dismissed":
            dismissed |= named_slots(judged_run, claim)
    return dismissed & judged_run.fails


def _asks_for_the_same(current: Draw, new: Draw) -> bool:
    """Return whether a new draw is needless. The number of passes counts only under a budget, which sets it."""
    has_budget = new.fails is not None
    return (
        current.contested == new.contested
        and current.contested_size == new.contested_size
        and current.fails == new.fails
        and (current.passes == new.passes or not has_budget)
    )
