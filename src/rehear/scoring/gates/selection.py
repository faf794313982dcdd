"""Which part of a run a gate selects, and why a gate may be impossible to rule on."""

import difflib
from collections.abc import Collection

from rehear.model.policy import ANY, Gate
from rehear.model.text import suggestion
from rehear.review.judged_run import Conditions, JudgedRun, Scope
from rehear.review.run_cache import cached_per_run
from rehear.scoring.gates.measures import needs_baseline, reads_scores
from rehear.scoring.means import scored_slots

_NOT_LABELS = ("check", "case")
"""What a gate can select and group by, apart from labels."""
_ALIKE = 0.85
"""The similarity from which one label's name is taken for a mistyping of another's."""


def scope_of(judged_run: JudgedRun, gate: Gate) -> Scope:
    """What a gate selects. Where that holds scores, a measure of scores leaves the pass/fail checks out."""
    if reads_scores(gate):
        return _scores_selected(judged_run, tuple(gate.where.items()))
    return judged_run.select(gate.where)


@cached_per_run
def _scores_selected(judged_run: JudgedRun, conditions: Conditions) -> Scope:
    where = dict(conditions)
    scope = judged_run.select(where)
    if not scope.slots & scored_slots(judged_run):
        return scope
    scored = [name for name, _ in judged_run.by_scale.meeting(scope.slots)]
    # A check that no trial has might be a scored one, so its gaps must stay in the scope.
    never_graded = [gap.check for gap in scope.gaps if gap.check and gap.check not in judged_run.by_check]
    return judged_run.select({**where, "check": tuple(dict.fromkeys(scored + never_graded))})


def groups_of(judged_run: JudgedRun, gate: Gate) -> dict[str | None, Scope]:
    """A gate's scope split by its `per`. The key None holds what lacks that label, or without `per` everything."""
    scope = scope_of(judged_run, gate)
    return judged_run.groups(scope, gate.per) if gate.per else {None: scope}


def excluded_groups(judged_run: JudgedRun, gate: Gate) -> set[str | None]:
    """The cases or checks, of a gate that has a group for each, of which exclusions have left nothing.

    A label's group is never among them: a country that has no case left has not met its required score.
    """
    if not judged_run.exclusions or gate.per not in _NOT_LABELS:
        return set()
    return groups_of(judged_run.without_exclusions, gate).keys() - groups_of(judged_run, gate).keys()


def obstacle_to(judged_run: JudgedRun, gate: Gate, *, has_baseline: bool) -> str | None:
    """Why a gate cannot be ruled on at all, or None if it can."""
    if gate.per is not None and _is_unknown_label(judged_run, gate.per):
        return _no_such_label(judged_run, gate.per)
    for key, wanted in gate.where.items():
        if _is_unknown_label(judged_run, key):
            return _no_such_label(judged_run, key)
        known = _values_of(judged_run.without_exclusions, key)
        for value in wanted:
            if value != ANY and value not in known:
                return f"nothing in this run has {key} {value!r}{suggestion(value, known)}"
    if not scope_of(judged_run, gate).cases:
        is_excluded = bool(scope_of(judged_run.without_exclusions, gate).cases)
        return "all that the gate selects is excluded" if is_excluded else "the gate selects nothing"
    if needs_baseline(gate) and not has_baseline:
        name = judged_run.policy.baseline_of(judged_run.run.name)
        return f"the baseline {name!r} is not in the store" if name else "the policy names no baseline"
    return None


def _is_unknown_label(judged_run: JudgedRun, key: str) -> bool:
    return key not in _NOT_LABELS and key not in judged_run.label_values


def _no_such_label(judged_run: JudgedRun, label: str) -> str:
    return f"no case has the label {label!r}{suggestion(label, judged_run.label_values)}"


def _values_of(judged_run: JudgedRun, key: str) -> Collection[str]:
    """The values that a run has for a key of `where`."""
    if key == "check" and judged_run.by_check:
        return judged_run.by_check
    if key == "case" and judged_run.index.cases:
        return judged_run.index.cases
    return judged_run.label_values.get(key, ())


def mistyped_label(judged_run: JudgedRun, gate: Gate) -> str | None:
    """A warning if some case seems to have a mistyping of a label that the gate selects by, which hides it."""
    return _mistyped_label(judged_run, tuple(gate.where.items()))


@cached_per_run
def _mistyped_label(judged_run: JudgedRun, conditions: Conditions) -> str | None:
    for label, wanted in conditions:
        if label in _NOT_LABELS:
            continue
        warning = _mistyped_name(judged_run, label) or _mistyped_value(judged_run, label, wanted)
        if warning:
            return warning
    return None


def _mistyped_name(judged_run: JudgedRun, label: str) -> str | None:
    for other in judged_run.label_values.keys() - {label}:
        is_alike = difflib.SequenceMatcher(None, label.lower(), other.lower()).ratio() >= _ALIKE
        if is_alike and any(other in labels and label not in labels for labels in judged_run.index.labelsets):
            return f"some cases have the label {other!r} and not {label!r}; is it mistyped?"
    return None


def _mistyped_value(judged_run: JudgedRun, label: str, wanted: tuple[str, ...]) -> str | None:
    wanted_in_lower_case = {value.lower() for value in wanted}
    for value in sorted(judged_run.label_values[label].difference(wanted)):
        is_respelt = value.strip().lower() in wanted_in_lower_case
        may_mean_true = wanted == ("true",) and value != "false"
        if is_respelt or may_mean_true:
            return f"some cases have {label} {value!r}, which the gate does not select; is it mistyped?"
    return None
