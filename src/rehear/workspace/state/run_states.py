"""Each run's state with its slips and audits, kept until something that it depends on has changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from rehear.model.ledger import Audit
from rehear.review.audit.auditor import AuditStatus
from rehear.review.run_state import RunState
from rehear.workspace.state.audits import Audits
from rehear.workspace.state.run_policies import RunPolicies
from rehear.workspace.state.slips import Slips


class RunStates:
    """A decision changes the runs that hold its item, and those that are compared with them. The rest are not asked.

    The store says what has changed, with `start_over` or `note_decisions`, before it asks for anything.
    """

    def __init__(
        self, state_alone: Callable[[str], RunState], audits: Audits, status_of: Callable[[Audit], AuditStatus]
    ) -> None:
        self._state_alone = state_alone
        self._audits = audits
        self._status_of = status_of
        self._slips = Slips(state_alone)
        self._states: dict[str, RunState] = {}
        self._requests: list[Audit] = []
        self._runs_of_audit: list[set[str]] = []
        self._audits_of_run: dict[str, list[int]] = {}
        """Here and below, an audit is known by its place in `_requests`."""
        self._statuses: dict[int, AuditStatus] = {}
        self._unchecked: set[int] = set()

    def start_over(self, policies: RunPolicies, requests: list[Audit]) -> None:
        """Note that any run may have changed, and which audits count now."""
        self._states.clear()
        self._statuses.clear()
        self._slips.start_over(policies.baselines_of_gates)
        self._requests = requests
        self._unchecked = set(range(len(requests)))
        self._runs_of_audit = [
            {request.run, request.against or policies.baselines_of_gates.get(request.run, request.run)}
            for request in requests
        ]
        self._audits_of_run = defaultdict(list)
        for number, runs in enumerate(self._runs_of_audit):
            for run in runs:
                self._audits_of_run[run].append(number)

    def note_decisions(self, runs: Iterable[str]) -> None:
        """Note that some runs have had decisions, and that nothing else has happened."""
        for run in runs:
            affected = {run, *self._slips.note_change(run)}
            for number in self._audits_of_run.get(run, ()):
                affected |= self._runs_of_audit[number]
                self._statuses.pop(number, None)
                self._unchecked.add(number)
            for name in self._states.keys() & affected:
                del self._states[name]

    def state(self, run: str) -> RunState:
        if run not in self._states:
            with_slips = self._slips.added_to(self._state_alone(run))
            statuses = tuple(map(self._status, self._audits_of_run.get(run, ())))
            self._states[run] = self._audits.added_to(with_slips, statuses)
        return self._states[run]

    def _status(self, number: int) -> AuditStatus:
        if number not in self._statuses:
            self._statuses[number] = self._status_of(self._requests[number])
        return self._statuses[number]

    def unchecked_audits(self) -> list[Audit]:
        """Return the audits whose runs may have changed since `note_audits_checked`."""
        return [self._requests[number] for number in sorted(self._unchecked)]

    def note_audits_checked(self) -> None:
        self._unchecked.clear()
