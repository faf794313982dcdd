"""Disclosures of things that were done to a run, each with the verdict that there would be without it."""

from collections.abc import Iterator
from typing import NamedTuple

from rehear.model.history import Change, ChangeKind, History
from rehear.model.ledger import Place
from rehear.model.text import count
from rehear.publish import disclosure_words as words
from rehear.review.resolve import agree
from rehear.scoring.reports.disputes import disputes_of
from rehear.scoring.reports.result import RunResult
from rehear.scoring.reports.reversals import least_favourable, reversals
from rehear.scoring.reports.undoing import ReviewedRun, Undoing


class Undoable(NamedTuple):
    """Something that was done, before its effect is known."""

    kind: str
    what: str
    condition: str
    """How the sentence on its effect begins. Empty if it only puts judgements in doubt."""
    undoing: Undoing
    can_warn: bool = True
    is_known_in_full: bool = True


def undoables(result: RunResult, history: History, runs: list[ReviewedRun]) -> Iterator[Undoable]:
    """`runs` are the published run, and its baseline if that is published too."""
    yield from _changes(result, history)
    yield from _policies(history, runs[0])
    yield from _exclusions(result)
    yield from _reversals(runs)
    yield from _own_disputes(runs)
    yield from _copied_repeats(runs[0])


def _changes(result: RunResult, history: History) -> Iterator[Undoable]:
    alike: dict[tuple[ChangeKind, str, bool], list[Change]] = {}
    for change in history.changes:
        alike.setdefault((change.kind, change.run, change.during_review), []).append(change)
    for (kind, run, during_review), changes in alike.items():
        parts = (part for change in changes for part in change.parts)
        yield Undoable(
            kind,
            words.change(kind, parts, baseline="" if run == result.run else run, during_review=during_review),
            words.if_undone(kind),
            Undoing(changes=tuple(changes)),
            # People mend a judge before they review its work, and then it is their review that counts.
            can_warn=during_review or kind != "judge_changed",
            is_known_in_full=all(change.is_complete for change in changes),
        )


def _policies(history: History, run: ReviewedRun) -> Iterator[Undoable]:
    current = run.state.judged_run.policy
    for earlier in history.policies:
        if earlier.verdict is not None:
            continue
        policy = earlier.policy
        if not policy.gates:
            # It gave no verdict. What it said of the judge and the scales may still matter to today's gates.
            policy = policy.model_copy(update={"gates": current.gates, "baseline": current.baseline})
        what = words.policy_change(earlier.policy, current)
        condition = "Under the earlier policy" if earlier.policy.gates else "With the rest of the policy as it was"
        yield Undoable("policy_changed", what, condition, Undoing(policy=policy))


def _exclusions(result: RunResult) -> Iterator[Undoable]:
    if tests := dict.fromkeys(entry.title for entry in (*result.exclusions, *result.baseline_exclusions)):
        what = f"Ruled broken and excluded from the score: {count(len(tests), 'test')} ({words.named(tests)})."
        yield Undoable("excluded", what, "With nothing excluded", Undoing(exclusions=True))


def _reversals(runs: list[ReviewedRun]) -> Iterator[Undoable]:
    found = [reversal for run in runs for reversal in reversals(run.state, run.decisions, favours_high=run is runs[0])]
    for is_slip in (False, True):
        if own := [reversal for reversal in found if reversal.is_slip == is_slip]:
            how = (
                "Undone at once, as after a slip of the finger" if is_slip else "Later reversed in the result's favour"
            )
            what = f"{how}: {count(len(own), 'answer')} by a reviewer ({_places([found.place for found in own])})."
            undoing = Undoing(values={reversal.place: reversal.answer.value or "" for reversal in own})
            yield Undoable("undone" if is_slip else "reversed", what, "With the first answers", undoing, not is_slip)


def _own_disputes(runs: list[ReviewedRun]) -> Iterator[Undoable]:
    values: dict[Place, str] = {}
    unsure: list[Place] = []
    settlers: set[str] = set()
    for run in runs:
        judged_run = run.state.judged_run
        for dispute in disputes_of(run.state, run.decisions):
            scale, parties = judged_run.scale(dispute.slot), dispute.settling_parties
            others = [answer for answer in dispute.sides if answer.reviewer not in parties]
            if not parties or not others:
                continue
            settlers.update(parties)
            overruled = [
                answer
                for answer in others
                if answer.value and not agree([answer.value, dispute.value or ""], scale, judged_run.policy.review)
            ]
            if overruled:
                values[dispute.place] = least_favourable(overruled, scale, run is runs[0]).value or ""
            elif any(answer.value is None for answer in others):
                unsure.append(dispute.place)
            else:
                # The party came round to the other side.
                values[dispute.place] = dispute.value or ""
    if places := [*values, *unsure]:
        what = (
            f"Settled by someone who had taken a side in it ({words.named(sorted(settlers))}): "
            f"{count(len(places), 'dispute')} between reviewers ({_places(places)})."
        )
        undoing = Undoing(values=values, doubted=frozenset(unsure))
        yield Undoable("own_dispute", what, "With the other side's answers", undoing)


def _copied_repeats(run: ReviewedRun) -> Iterator[Undoable]:
    judged_run = run.state.judged_run
    cases = [judged_run.index.cases[case] for case in judged_run.index.copied]
    if not cases:
        return
    seen: set[str] = set()
    copies: list[Place] = []
    for trial in run.trials():
        if trial.evidence in seen:
            copies += map(judged_run.place, judged_run.named(trial.case, trial.repeat))
        seen.add(trial.evidence)
    what = (
        f"In {count(len(cases), 'case')}, repeats are word for word the same ({words.named(cases)}). "
        "They were copied, or the agent gave the same answer every time."
    )
    yield Undoable("copied_repeats", what, "", Undoing(doubted=frozenset(copies)))


def _places(places: list[Place]) -> str:
    return words.named(f"{place.check} of {place.case} (repeat {place.repeat})" for place in places)
