"""The sentences of a result's disclosures. They stand on its page, so rewording one needs a new format."""

from collections.abc import Iterable, Mapping
from fractions import Fraction

from rehear.model.history import ChangeKind
from rehear.model.policy import Gate, Policy
from rehear.model.scale import decimal_text
from rehear.model.text import count, first_few, one_line
from rehear.scoring.reports.result import RunResult
from rehear.scoring.reports.undoing_effect import Effect

TOO_MUCH_TO_TELL = "More was changed than is on record, so the verdict could differ."
_LONGEST_NAME = 90
_WHAT_HAPPENED: dict[ChangeKind, tuple[str, str]] = {
    "dropped": ("Imported and later dropped", "With what was dropped put back"),
    "replaced": ("Imported and later replaced by another attempt", "With the earlier attempts"),
    "relabelled": ("Changed after the first import", "With the earlier labels"),
    "judge_changed": ("The judge's marks were changed", "With the earlier marks"),
}
"""For each kind of change: how its sentence begins, and how that of its effect does."""
_MEASURES = {
    "pass_share": "the share of cases that pass",
    "fails": "the number of failed checks",
    "mean": "the mean score",
    "drop": "the drop from the baseline",
}
_PARTS_OF_A_POLICY = {
    "baseline": "the run that it is compared with",
    "repeats": "how many repeats are required",
    "checks": "the scales or pass marks",
    "confidence": "whether a verdict must be settled",
    "cases": "the list of required cases",
    "subject": "the versions that it is for",
    "rules": "the rules that the cases test",
    "review": "the rules of the review",
}


def named(names: Iterable[str]) -> str:
    return first_few(one_line(name, _LONGEST_NAME) for name in names)


def change(kind: ChangeKind, parts: Iterable[tuple[str, str]], *, baseline: str, during_review: bool) -> str:
    """Say what changed. `baseline` names the run that it happened to, unless that is the published one."""
    by_noun: dict[str, dict[str, None]] = {}
    for noun, name in parts:
        by_noun.setdefault(noun, {})[name] = None
    listed = "; ".join(f"{count(len(names), noun)} ({named(names)})" for noun, names in by_noun.items())
    where = f" in {baseline}, the run that this one is compared with" if baseline else ""
    when = "after" if during_review else "before"
    return f"{_WHAT_HAPPENED[kind][0]}{where}, {when} reviewing began: {listed}."


def if_undone(kind: ChangeKind) -> str:
    return _WHAT_HAPPENED[kind][1]


def effect(condition: str, found: Effect, result: RunResult) -> str:
    """Say how the result would stand under a condition such as "With the earlier labels"."""
    cases = f"{found.passed:,} of {count(found.cases, 'case')}"
    if found.verdict is None:
        may_be_lower = " It could be lower still." if found.could_differ else ""
        return f"{condition}, {cases} would pass.{may_be_lower}"
    verdict = found.verdict.upper()
    if found.verdict != result.verdict:
        is_as_many = (found.passed, found.cases) == (result.cases.passed, result.cases.total)
        return f"{condition}, the verdict would be {verdict}{'' if is_as_many else f', and {cases} would pass'}."
    if found.groups:
        groups = named(f"{outcome.upper()} for {group}" for group, outcome in found.groups.items())
        return f"{condition}, the verdict would still be {verdict} overall, but {groups}."
    if found.could_differ:
        return f"{condition}, the verdict could differ: it would depend on judgements that no person has checked."
    return f"{condition}, the verdict would still be {verdict}."


def if_they_had_failed(matters: bool) -> str:
    if matters:
        return "Had the later ones been played afresh and failed, the result would be worse."
    return "The verdict does not depend on the later ones."


def policy_change(earlier: Policy, current: Policy) -> str:
    sentences = ["The policy, which sets what a result must meet, changed after reviewing began."]
    if gone := [_requirement(gate) for gate in earlier.gates if gate not in current.gates]:
        sentences.append(f"It had required {', and '.join(gone)}.")
    elif earlier.gates != current.gates:
        sentences.append("Requirements were added." if earlier.gates else "Until then it had no requirements.")
    if earlier.judge != current.judge:
        sentences.append(f"The judge that counts had been {earlier.judge or 'the first that graded'}.")
    if parts := [part for name, part in _PARTS_OF_A_POLICY.items() if getattr(earlier, name) != getattr(current, name)]:
        sentences.append(f"These changed{' too' if len(sentences) > 1 else ''}: {', '.join(parts)}.")
    return " ".join(sentences)


def _requirement(gate: Gate) -> str:
    def figure(limit: str | None) -> str:
        if limit is None:
            return "a limit that was not set"
        return f"{decimal_text(Fraction(limit) * 100)}%" if gate.measure == "pass_share" else limit

    limits = gate.limits if isinstance(gate.limits, dict) else {"": gate.limits}
    stated = " and ".join(f"{figure(limit)} for {group}" if group else figure(limit) for group, limit in limits.items())
    measure = _MEASURES.get(gate.measure, f"the judge's {gate.measure.replace('_', ' ')}")
    selection = "".join(f" where {key} is {' or '.join(values)}" for key, values in gate.where.items())
    return f"{measure}{selection} to be at {'least' if gate.wants_high else 'most'} {stated}"


def subject(tested: Mapping[str, str]) -> str:
    return named(f"{key} {value}" for key, value in tested.items()) or "nothing that was stated"
