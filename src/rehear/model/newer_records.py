"""What a record can hold that earlier releases would refuse or count wrongly.

A store or an export takes a newer format only if it holds one of these. Older releases then ask their user to
upgrade, and go on reading all the others.
"""

from collections.abc import Iterable

from rehear.model.endings import CUT_OFF_JUDGE
from rehear.model.ledger import FIRST_FORMAT, AddedCanary, AddedGrade, Entry, PolicySnapshot
from rehear.model.preference import has_opponent
from rehear.model.records import NO_JUDGE, Rollup, Trial

_JUDGES_WITH_A_MEANING = frozenset((NO_JUDGE, CUT_OFF_JUDGE))


def trial_needs_release_3(trial: Trial) -> bool:
    """Return whether a trial holds a stated outcome, an opponent's answer, a blank, or the grade of a cut-off reply."""
    if trial.rollup and _states_an_outcome(trial.rollup):
        return True
    return has_opponent(trial) or any(grade.judge in _JUDGES_WITH_A_MEANING for grade in trial.grades)


def _states_an_outcome(rule: Rollup) -> bool:
    return rule.stated is not None or any(map(_states_an_outcome, rule.members))


def ledger_format_for(entries: Iterable[Entry]) -> int:
    """Return the oldest format of ledger and export that can hold some entries."""
    return max(map(_format_for, entries), default=1)


def _format_for(entry: Entry) -> int:
    return 2 if _is_older_kind_for_release_3(entry) else FIRST_FORMAT[entry.KIND]


def _is_older_kind_for_release_3(entry: Entry) -> bool:
    """Return whether an entry is a grade, a canary or a policy that needs release 3."""
    if isinstance(entry, PolicySnapshot):
        return any(gate.is_about_judge for gate in entry.policy.gates)
    if isinstance(entry, AddedGrade):
        return bool(entry.reply_format)
    if isinstance(entry, AddedCanary):
        return trial_needs_release_3(entry.trial)
    return False
