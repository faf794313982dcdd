"""Ruling a case, or one check of it, a broken test, and taking that back."""

from rehear.model.errors import RehearError
from rehear.model.ledger import Exclusion, now
from rehear.model.text import first_few, storable, suggestion
from rehear.review.bitsets import has
from rehear.review.judged_run import JudgedRun
from rehear.workspace.operations.choosing_runs import chosen_runs
from rehear.workspace.operations.settling import advance_audits
from rehear.workspace.state.exclusions import StoredTests
from rehear.workspace.state.open_store import OpenStore

_MOST_CASES_TO_SUGGEST_FROM = 5000


def exclusions_in(store: OpenStore, run: str) -> list[Exclusion]:
    """Return the exclusions that apply to a run, wherever they were made, by case and check."""
    return list(store.judged_run(run).exclusions)


def exclude(store: OpenStore, run: str, case: str, check: str, reason: str, reviewer: str) -> Exclusion:
    """Take a check of a case out of the score, or the whole case if `check` is empty, in every run with that test."""
    reason = storable(reason).strip()
    if not reason:
        raise RehearError("Give a reason: it is shown in every report and published result.")
    with store.ledger_file.writing():
        store.refresh()
        judged_run = store.judged_run(run)
        _require_test(judged_run.without_exclusions, case, check)
        if earlier := judged_run.exclusion_of(case, check):
            raise RehearError(f"{earlier.title} is excluded already, by {earlier.reviewer}: {earlier.reason}")
        test = StoredTests(store.runs_file, store.run(run).id, judged_run).fingerprint(case, check)
        entry = Exclusion(
            time=now(), run=judged_run.run.name, case=case, check=check, reviewer=reviewer, reason=reason, test=test
        )
        store.ledger_file.append([entry])
    _take_in(store)
    return entry


def include(store: OpenStore, run: str, case: str, check: str, reviewer: str, reason: str = "") -> None:
    """Undo the exclusion of a case or a check, in every run that it reached."""
    with store.ledger_file.writing():
        store.refresh()
        judged_run = store.judged_run(run)
        undone = _undoable(judged_run, case, check)
        if not undone:
            raise RehearError(_not_excluded(judged_run, case, check))
        if not _naming(judged_run.exclusions, case, check):
            _require_unused(store, run, undone)
        replaces = tuple(entry.id for entry in undone)
        removal = Exclusion(
            time=now(),
            run=judged_run.run.name,
            case=case,
            check=check,
            reviewer=reviewer,
            reason=storable(reason),
            removed=True,
            replaces=replaces,
        )
        store.ledger_file.append([removal])
    _take_in(store)


def run_meant(store: OpenStore, run: str | None, case: str, check: str, *, undoing: bool) -> str:
    """Return the run that the user named, or else the last that has the case, or has the exclusion to undo."""
    runs = chosen_runs(store, run)
    having = [name for name in runs if case in store.judged_run(name).case_numbers]
    if undoing:
        having = [name for name in having if _undoable(store.judged_run(name), case, check)] or having
    elif check:
        having = [name for name in having if check in _checks_of(store.judged_run(name), case)] or having
    return (having or runs)[-1]


def excluded_sentence(store: OpenStore, entry: Exclusion) -> str:
    """Say which runs a new exclusion has reached, and which have a case of that name that it has not."""
    having = [name for name in store.runs if entry.case in store.judged_run(name).case_numbers]
    reached = [name for name in having if entry in store.judged_run(name).exclusions]
    sentence = f"Excluded {entry.title} from {first_few(reached, 10)}, and from later runs until the test changes."
    if others := [name for name in having if not store.judged_run(name).is_excluded(entry.case, entry.check)]:
        sentence += f" It still counts in {first_few(others, 10)}, where the test differs."
    return sentence


def undone_sentence(store: OpenStore, run: str, case: str, check: str) -> str:
    """Say that a test counts again, and what of its case is still excluded."""
    what = f"The check {check} of {case}" if check else case
    left = dict.fromkeys(entry.title for entry in exclusions_in(store, run) if entry.case == case)
    return f"Undone, but still excluded: {first_few(left)}." if left else f"{what} counts again, with its decisions."


def audit_restarts(store: OpenStore) -> int:
    return sum(request.restarts for request in store.audit_requests())


def _require_unused(store: OpenStore, run: str, lapsed: list[Exclusion]) -> None:
    """Refuse to clear an exclusion that has lapsed in one run, while others still have the broken test."""
    if others := [name for name in store.runs if any(entry in lapsed for entry in store.judged_run(name).exclusions)]:
        raise RehearError(
            f"{lapsed[0].title} counts in {run} already, as its test has changed. It is still excluded in "
            f"{first_few(others)}. To count the broken test there too, add --run {others[-1]}."
        )


def _take_in(store: OpenStore) -> None:
    store.refresh()
    # At once, so that an audit's restart is on the record even if the next thing is an undo.
    advance_audits(store)


def _undoable(judged_run: JudgedRun, case: str, check: str) -> list[Exclusion]:
    lapsed = tuple(entry.exclusion for entry in judged_run.lapsed)
    return _naming(judged_run.exclusions, case, check) or _naming(lapsed, case, check)


def _naming(exclusions: tuple[Exclusion, ...], case: str, check: str) -> list[Exclusion]:
    return [entry for entry in exclusions if (entry.case, entry.check) == (case, check)]


def _not_excluded(judged_run: JudgedRun, case: str, check: str) -> str:
    what = f"The check {check!r} of {case!r}" if check else f"The case {case!r}"
    titles = [entry.title for entry in judged_run.exclusions if entry.case == case]
    titles = titles or [entry.title for entry in judged_run.exclusions]
    others = f" These have: {first_few(dict.fromkeys(titles))}." if titles else ""
    return f"{what} has no exclusion of its own in {judged_run.run.name}.{others}"


def _checks_of(judged_run: JudgedRun, case: str) -> list[str]:
    """Return the checks that a case has or should have, excluded or not."""
    number = judged_run.case_numbers[case]
    present = [judged_run.check(slot).name for slot in judged_run.case_slots(number)]
    lacking = [gap.check for gap in judged_run.without_exclusions.whole.gaps if gap.case == number and gap.check]
    return list(dict.fromkeys(present + lacking))


def _require_test(judged_run: JudgedRun, case: str, check: str) -> None:
    number = judged_run.case_numbers.get(case)
    if number is None:
        hint = suggestion(case, judged_run.index.cases[:_MOST_CASES_TO_SUGGEST_FROM])
        raise RehearError(f"{judged_run.run.name} has no case {case!r}{hint}.")
    if not has(judged_run.cases, judged_run.index.ends[number]):
        raise RehearError(f"{case} is a canary: it tests the judge, and is not scored.")
    checks = _checks_of(judged_run, case)
    if check and check not in checks:
        raise RehearError(
            f"{case} has no check {check!r}{suggestion(check, checks)}. It has {first_few(checks, 10) or 'none'}."
        )
