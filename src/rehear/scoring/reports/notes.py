"""Every assumption behind a result, said."""

from collections.abc import Iterable

from rehear.model.text import count, first_few, suggestion
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.judges import primary_judges, sides_by_judge


def notes_on(judged_run: JudgedRun) -> list[str]:
    policy, notes = judged_run.policy, [*judged_run.run.notes, *judged_run.assumptions]
    judges = list(dict.fromkeys(judge for judge, _ in sides_by_judge(judged_run)))
    counted = primary_judges(judged_run)
    if not judged_run.slots:
        notes.append(f"Nothing to review: {why_empty(judged_run)}.")
    elif policy.judge and policy.judge not in judges:
        hint = suggestion(policy.judge, judges)
        notes.append(
            f"The policy's judge {policy.judge!r} graded nothing here{hint}; {first_few(counted)} counts instead."
        )
    elif not policy.judge and len(judges) > len(counted):
        notes.append(f"{first_few(counted)} counts, having graded first; set `judge` in a policy to choose another.")
    if judged_run.slots and (strays := [name for name in policy.checks if name not in judged_run.by_check]):
        notes.append(
            f"The policy names checks that this run lacks: {first_few(strays)}"
            f"{suggestion(strays[0], judged_run.by_check)}."
        )
    if judged_run.repeats_from == "commonest" and judged_run.repeats > 1:
        notes.append(f"Each case is expected to have {judged_run.repeats} repeats, the commonest count in this run.")
    if judged_run.slots and (gaps := judged_run.whole.gaps):
        firsts = list({gap.case: gap for gap in gaps[:99][::-1]}.values())[::-1]
        examples = first_few((f"{judged_run.index.cases[gap.case]} ({gap.why})" for gap in firsts[:3]), 3)
        notes.append(
            f"Incomplete, so not counted as passing: {count(judged_run.whole.incomplete.bit_count(), 'case')}, "
            f"such as {examples}."
        )
    if judged_run.trusted:
        notes.append(
            f"{count(judged_run.trusted.bit_count(), 'judgement')} by code are taken as right, "
            "and left out of agreement."
        )
    return notes


def ceiling_notes(ceiling: RunState, judged_run: JudgedRun) -> list[str]:
    """What a ceiling arm, which was told what the rubric rewards, says of the checks that it shares with a run."""
    if not ceiling.judged_run.case_numbers.keys() & judged_run.case_numbers.keys():
        return []
    shared = {name: slots for name, slots in ceiling.judged_run.by_check.items() if name in judged_run.by_check}
    low = [
        name
        for name, slots in shared.items()
        if (slots & ceiling.fails).bit_count() >= max(1, (slots & ceiling.passes).bit_count())
    ]
    if low:
        return [
            f"The ceiling arm {ceiling.name} fails {first_few(low)} at least half the time too: suspect the rubric."
        ]
    return [f"The ceiling arm {ceiling.name} mostly passes, so the rubric can be met."] * bool(shared)


def namesakes(reviewers: Iterable[str]) -> list[str]:
    """Names that are probably one person's, who would otherwise count as two independent reviewers."""
    alike: dict[str, list[str]] = {}
    for name in reviewers:
        alike.setdefault("".join(filter(str.isalnum, name.casefold())), []).append(name)
    return [f"{' and '.join(names)} count as different reviewers." for names in alike.values() if len(names) > 1]


def why_empty(judged_run: JudgedRun) -> str:
    trials, crashed = judged_run.index.counts["trials"], judged_run.index.counts["crashed"]
    if not trials:
        return "the source holds no trials"
    return (
        f"all {count(trials, 'trial')} crashed"
        if crashed == trials
        else f"it has {count(trials, 'trial')} and no grades (`rehear judge` can add them)"
    )
