"""The notes that say every assumption behind a result."""

from collections.abc import Iterable, Iterator

from rehear.model.preference import is_preference
from rehear.model.text import count, first_few, suggestion
from rehear.review.bitsets import BitSet, slots_of
from rehear.review.index import NO_CHECKS
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.review.ungraded import unchecked_trials
from rehear.scoring.judges import primary_judges, sides_by_judge
from rehear.scoring.reports.exclusions import notes_on_lapsed

_EXAMPLES = 3
"""How many cases a note names."""
_GAPS_READ = 99
"""How many gaps are looked through for those examples. A run may have a million."""


def notes_on(judged_run: JudgedRun) -> list[str]:
    """What had to be assumed in reading and counting a run, and what a reader might otherwise take for granted."""
    notes = [*notes_on_lapsed(judged_run), *judged_run.run.notes, *judged_run.assumptions]
    notes += _on_values_off_scale(judged_run)
    if judged_run.slots:
        notes += _on_judges(judged_run)
        notes += _on_policy_checks(judged_run.without_exclusions)
        notes += _on_limits_as_shares(judged_run)
        notes += _on_means_of_preferences(judged_run)
    unchecked = unchecked_trials(judged_run)
    if unchecked and not any(gap.why.endswith(NO_CHECKS) for gap in judged_run.index.gaps):
        notes.append(f"Not graded yet: {count(unchecked, 'trial')}. Grade them with `rehear judge`.")
    elif unchecked:
        notes.append(
            f"No check yet: {count(unchecked, 'trial')} came with no grades. "
            "Read and label with `rehear review`, or name a check with `rehear check`."
        )
    elif not judged_run.slots:
        notes.append(f"Nothing to review: {why_empty(judged_run)}.")
    if judged_run.repeats_from == "commonest" and judged_run.repeats > 1:
        notes.append(f"Each case is expected to have {judged_run.repeats} repeats, the commonest count in this run.")
    if judged_run.slots and judged_run.whole.gaps:
        notes.append(_on_incomplete_cases(judged_run))
    if judged_run.trusted:
        trusted = count(judged_run.trusted.bit_count(), "judgement")
        notes.append(f"{trusted} by code are taken as right, and left out of agreement.")
    return notes


def _on_values_off_scale(judged_run: JudgedRun) -> Iterator[str]:
    """Name the grades that lie off their scale, and where they are."""
    for (check, scale), slots in judged_run.off_scale.items():
        examples = []
        for slot in slots_of(slots)[:_EXAMPLES]:
            values = (grade.value for grade in judged_run.summary(slot).grades)
            value = next(value for value in values if value and scale.passes(value) is None)
            place = judged_run.place(slot)
            examples.append(f"{value} in case {place.case}" + (f", repeat {place.repeat}" if place.repeat != 1 else ""))
        if slots.bit_count() > _EXAMPLES:
            examples.append(f"and {slots.bit_count() - _EXAMPLES:,} more")
        yield f"{check}: values off the scale of {scale.choices} are no answer ({'; '.join(examples)})"


def _on_judges(judged_run: JudgedRun) -> list[str]:
    """Say which judge counts, where the policy did not get to choose."""
    chosen = judged_run.policy.judge
    judges = list(dict.fromkeys(judge for judge, _ in sides_by_judge(judged_run)))
    primaries = primary_judges(judged_run)
    if chosen and judges and chosen not in judges:
        hint = suggestion(chosen, judges)
        return [f"The policy's judge {chosen!r} graded nothing here{hint}; {first_few(primaries)} counts instead."]
    if not chosen and len(judges) > len(primaries):
        return [f"{first_few(primaries)} counts, having graded first; set `judge` in a policy to choose another."]
    return []


def _on_policy_checks(judged_run: JudgedRun) -> list[str]:
    lacking = [name for name in judged_run.policy.checks if name not in judged_run.by_check]
    if not lacking:
        return []
    hint = suggestion(lacking[0], judged_run.by_check)
    return [f"The policy names checks that this run lacks: {first_few(lacking)}{hint}."]


def _on_limits_as_shares(judged_run: JudgedRun) -> Iterator[str]:
    """Warn of a mean that need only reach `80%`, which is 0.8, where the scores go well above 1."""
    for gate in judged_run.policy.gates:
        limit = gate.limit(None) if gate.measure == "mean" else None
        if limit is None or not 0 < limit < 1:
            continue
        selected = judged_run.select(gate.where).slots
        scales = [scale for _, scale in judged_run.by_scale.meeting(selected)]
        if scales and all(scale.high > 1 for scale in scales):
            yield (
                f"A gate asks only for a mean of {gate.limits} on a scale of {scales[0].choices}. "
                "Its limit is a score, and not a share."
            )


def _on_means_of_preferences(judged_run: JudgedRun) -> list[str]:
    """Warn of a gate that could be taken for one on the win rate."""
    has_mean = any(gate.measure in ("mean", "drop") for gate in judged_run.policy.gates)
    if has_mean and any(map(is_preference, judged_run.scales)):
        return ["A gate's mean is not the win rate: it counts a tie as 1, like a win."]
    return []


def _on_incomplete_cases(judged_run: JudgedRun) -> str:
    first_reasons: dict[int, str] = {}
    for gap in judged_run.whole.gaps[:_GAPS_READ]:
        first_reasons.setdefault(gap.case, gap.why)
    examples = [f"{judged_run.index.cases[case]} ({why})" for case, why in first_reasons.items()]
    incomplete = count(judged_run.whole.incomplete.bit_count(), "case")
    return f"Incomplete, so not counted as passing: {incomplete}, such as {', '.join(examples[:_EXAMPLES])}."


def ceiling_notes(ceiling: RunState, judged_run: JudgedRun) -> list[str]:
    """What a ceiling arm, which was told what the rubric rewards, says of the checks that it shares with a run."""
    shared_cases = ceiling.judged_run.case_numbers.keys() & judged_run.case_numbers.keys()
    shared_checks = {name: slots for name, slots in ceiling.judged_run.by_check.items() if name in judged_run.by_check}
    if not shared_cases or not shared_checks:
        return []
    unmet = [name for name, slots in shared_checks.items() if _fails_half_or_more(ceiling, slots)]
    if unmet:
        return [
            f"The ceiling arm {ceiling.name} fails {first_few(unmet)} at least half the time too: suspect the rubric."
        ]
    return [f"The ceiling arm {ceiling.name} mostly passes, so the rubric can be met."]


def _fails_half_or_more(state: RunState, slots: BitSet) -> bool:
    fails = (slots & state.fails).bit_count()
    passes = (slots & state.passes).bit_count()
    return fails > 0 and fails >= passes


def namesakes(reviewers: Iterable[str]) -> list[str]:
    """A note for each set of names that are probably one person's, who counts as several independent reviewers."""
    alike: dict[str, list[str]] = {}
    for name in reviewers:
        letters_and_digits = "".join(filter(str.isalnum, name.casefold()))
        alike.setdefault(letters_and_digits, []).append(name)
    return [f"{' and '.join(names)} count as different reviewers." for names in alike.values() if len(names) > 1]


def why_empty(judged_run: JudgedRun) -> str:
    """Why a run has no judgements, as the end of a sentence."""
    trials = judged_run.index.counts["trials"]
    if judged_run.excluded:
        return "every judgement is excluded (`rehear exclude` lists the exclusions)"
    if not trials:
        return "the source holds no trials"
    if judged_run.index.counts["crashed"] == trials:
        return f"all {count(trials, 'trial')} crashed"
    return f"it has {count(trials, 'trial')} and no grades (`rehear judge` can add them)"
