"""The audits that the ledger asks for, each kept up to date with the runs that it is about."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

from rehear.model.ledger import Audit, AuditStart
from rehear.review.answers import Answers
from rehear.review.audit import first_reading
from rehear.review.audit.auditor import AuditStatus, Cost
from rehear.review.bitsets import slots_of
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.gates.audits import Decided, Subject


class LiveAudit:
    """One audit. Until it has a `start`, it queues the first reading, and settles only what is certain."""

    def __init__(self, request: Audit, start: AuditStart | None, subject: Subject, answers: list[Answers]) -> None:
        self.basis = request, start, subject
        self._request = request
        self._subject = subject
        self._is_started = start is not None and request.digest == subject.digest
        if start and self._is_started:
            decided = [_decided_at(start, judged_run) for judged_run in subject.runs]
            self._auditor = subject.auditor(subject.openings(decided, start.suspects), decided, request.salt)
        else:
            decided = [current.values for current in answers]
            self._auditor = subject.auditor(subject.openings(decided, ()), decided, salt=None)
        self._answers: list[Answers] = []
        self._status: AuditStatus | None = None

    def status(self, answers: list[Answers]) -> AuditStatus:
        """Return the audit under some answers, one for each of its runs. It is the same object while they are."""
        if self._status is None or answers != self._answers:
            self._auditor.catch_up(answers)
            self._answers = answers
            self._status = self._new_status(answers)
        return self._status

    def _new_status(self, answers: list[Answers]) -> AuditStatus:
        subject = self._subject
        status = AuditStatus(
            self._request.run, self._request.against, self._request.restarts, self._auditor.standings()
        )
        if self._is_started:
            queues, keys = self._auditor.queue(answers)
            names = (judged_run.run.name for judged_run in subject.runs)
            by_run = dict(zip(names, queues, strict=False))
            return replace(status, queues=by_run, keys=keys, salt=self._request.salt)
        unread, transcripts = first_reading.left_to_read(subject.run, subject.counted, answers[0])
        read = first_reading.doubtful(subject.run, subject.counted) & answers[0].decided
        queue = read | (unread if status.open else 0)
        return replace(status, queues={status.run: queue}, first_transcripts=transcripts, is_started=False)


def _decided_at(start: AuditStart, judged_run: JudgedRun) -> Decided:
    decided = {}
    for run, case, repeat, check, value in start.decided:
        slot = judged_run.find(case, repeat, check) if run == judged_run.run.name else None
        if slot is not None and judged_run.scale(slot).passes(value) is not None:
            decided[slot] = value
    return decided


def cost_of_starting(subject: Subject, answers: list[Answers], salt: str) -> Cost:
    """Return what an audit would take if it started now, supposing that the first reading confirmed the judge."""
    run = subject.run
    unread, transcripts = first_reading.left_to_read(run, subject.counted, answers[0])
    confirmed = {slot: run.value(slot) or run.scale(slot).nearest(passes=True) for slot in slots_of(unread)}
    decided: list[Decided] = [{**answers[0].values, **confirmed}, *(other.values for other in answers[1:])]

    def cost_with(known: list[Decided]) -> Cost:
        auditor = subject.auditor(subject.openings(known, subject.suspect_cases()), known, salt)
        return AuditStatus(run.run.name, "", 0, auditor.standings()).cost

    cost = cost_with(decided)
    at_most = cost_with([current.values for current in answers]).at_most if unread else cost.at_most
    return cost._replace(roughly=min(cost.roughly + transcripts, at_most), at_most=at_most)


class Audits:
    """Keeps each audit until one of its runs or entries changes."""

    def __init__(self, items_of: Callable[[JudgedRun], Mapping[int, str]]) -> None:
        self._live: dict[tuple[str, str], LiveAudit] = {}
        self._states: dict[str, tuple[RunState, RunState]] = {}
        """By run: its state without its audits, and the same state with them."""
        self._items_of = items_of
        self._subjects: dict[tuple[str, str, bool], tuple[JudgedRun, JudgedRun | None, Subject]] = {}

    def subject(self, run: JudgedRun, other: JudgedRun | None, is_comparison: bool) -> Subject:
        """Return what an audit is about. It is the same object for as long as its runs are."""
        key = run.run.name, other.run.name if other else "", is_comparison
        if key not in self._subjects or self._subjects[key][:2] != (run, other):
            self._subjects[key] = run, other, Subject(run, other, is_comparison, lru_cache(2)(self._items_of))
        return self._subjects[key][2]

    def status(self, request: Audit, start: AuditStart | None, subject: Subject, answers: list[Answers]) -> AuditStatus:
        live = self._live.get((request.run, request.against))
        if live is None or any(old is not new for old, new in zip(live.basis, (request, start, subject), strict=True)):
            live = self._live[request.run, request.against] = LiveAudit(request, start, subject, answers)
        return live.status(answers)

    def added_to(self, state: RunState, audits: tuple[AuditStatus, ...]) -> RunState:
        """Return a run's state with the audits in which it takes part."""
        if not audits:
            return state
        without_audits, with_audits = self._states.get(state.name, (None, state))
        if without_audits is not state or with_audits.audits != audits:
            with_audits = replace(state, audits=audits)
            self._states[state.name] = state, with_audits
        return with_audits
