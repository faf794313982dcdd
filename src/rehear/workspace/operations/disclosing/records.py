"""Disclosures from a run's history whose effect on the verdict cannot be worked out from what is published."""

from collections.abc import Iterator

from rehear.model.disclosures import Disclosure
from rehear.model.history import History
from rehear.model.policy import Policy
from rehear.model.text import count
from rehear.publish import disclosure_words as words
from rehear.scoring.reports.result import RunResult
from rehear.workspace.operations.disclosing.standing import has_something_to_lose


def on_record(result: RunResult, history: History, policy: Policy) -> Iterator[Disclosure]:
    if history.lost_answers:
        yield _lost_answers(result, history)
    for earlier in history.policies:
        if earlier.verdict is not None:
            text = (
                f"{words.policy_change(earlier.policy, policy)} Compared with {earlier.policy.baseline}, as the "
                f"earlier policy asked, the verdict would be {earlier.verdict.upper()}."
            )
            yield Disclosure("policy_changed", text, earlier.verdict != result.verdict, earlier.verdict)
    for tested in history.earlier_subjects:
        text = f"These transcripts were earlier said to be of {words.subject(tested)}."
        yield Disclosure("subject_changed", text, warns=False)
    for name, subjects in history.other_runs.items():
        text = (
            f"The name {name} was used before, for {count(len(subjects), 'other run')}. "
            f"The last of them tested {words.subject(subjects[-1])}."
        )
        yield Disclosure("earlier_runs", text, warns=False)
    if history.replayed_crashes:
        text = f"Played again after a crash: {count(history.replayed_crashes, 'attempt')}."
        yield Disclosure("replayed", text, warns=False)
    if withdrawn := history.withdrawn_exclusions:
        text = f"Excluded as broken, and then put back: {count(len(withdrawn), 'test')} ({words.named(withdrawn)})."
        yield Disclosure("exclusion_withdrawn", text, warns=False)


def _lost_answers(result: RunResult, history: History) -> Disclosure:
    cases = dict.fromkeys(sorted(place.case for place, _ in history.lost_answers))
    fails = sum(not passes for _, passes in history.lost_answers)
    warns = bool(fails) and has_something_to_lose(result)
    effect = " With those fails put back, the verdict could differ." if warns else ""
    text = (
        f"Reviewed and later dropped or replaced: {count(len(history.lost_answers), 'judgement')} "
        f"in {count(len(cases), 'case')} ({words.named(cases)}). People had failed {fails:,} of them.{effect}"
    )
    return Disclosure("dropped", text, warns)
