"""The sentences of a result's disclosures. They stand on its page, so rewording one needs a new format."""

from collections.abc import Iterable, Mapping

from rehear.model.history import ChangeKind
from rehear.model.policy import Gate, Policy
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
_PARTS_OF_A_POLICY = {
    "judge": "which judge counts",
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
        return f"{condition}, the verdict would be {verdict}, and {cases} would pass."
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
    parts = [part for name, part in _PARTS_OF_A_POLICY.items() if getattr(earlier, name) != getattr(current, name)]
    if not earlier.gates and current.gates:
        parts.insert(0, "the requirements were set only then")
    elif earlier.gates != current.gates:
        gone = [_requirement(gate) for gate in earlier.gates if gate not in current.gates]
        parts.insert(0, f"the requirements, which had included {'; '.join(gone)}" if gone else "more requirements")
    if earlier.judge != current.judge:
        was = earlier.judge or "the first that graded"
        parts[parts.index(_PARTS_OF_A_POLICY["judge"])] += f", which had been {was}"
    return f"The policy, which sets what a result must meet, changed after reviewing began: {'; '.join(parts)}."


def _requirement(gate: Gate) -> str:
    limits = gate.limits if isinstance(gate.limits, dict) else {"": gate.limits}
    stated = ", ".join(f"{limit or 'unset'}{f' for {group}' if group else ''}" for group, limit in limits.items())
    measure = {"pass_share": "share of passing cases", "fails": "number of fails", "mean": "mean score"}
    selection = "".join(f" where {key} is {' or '.join(values)}" for key, values in gate.where.items())
    side = "least" if gate.wants_high else "most"
    return f"a {measure.get(gate.measure, gate.measure.replace('_', ' '))} of at {side} {stated}{selection}"


def subject(tested: Mapping[str, str]) -> str:
    return named(f"{key} {value}" for key, value in tested.items()) or "nothing that was stated"
