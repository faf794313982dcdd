"""Asking for audits, and recording the moment at which each one starts."""

import secrets
from collections.abc import Iterable
from contextlib import suppress

from rehear.model.errors import RehearError, StoreError
from rehear.model.ledger import Audit, AuditStart, Entry, now
from rehear.model.text import first_few
from rehear.review.answers import Answers
from rehear.review.audit import first_reading
from rehear.review.audit.auditor import Cost
from rehear.review.bitsets import slots_of, without
from rehear.scoring.gates.audits import Subject
from rehear.scoring.lead import paired_cases
from rehear.workspace.operations.commitments import changed_parts, commitment_of, refuse_while_waiting, seed_of
from rehear.workspace.state.audits import cost_of_starting
from rehear.workspace.state.open_store import OpenStore

_SALT_BYTES = 16


def settle_gates(store: OpenStore, runs: Iterable[str], *, again: bool = False) -> list[str]:
    """Ask for an audit of each run that has gates to settle, and return those runs. With `again`, start it anew."""
    auditable = auditable_runs(store, list(runs))
    for run in auditable:
        refuse_while_waiting(store, run)
        if again and _seed_in_force(store, run) is not None:
            raise RehearError(f"The buyer's seed orders the audit of {run}, so starting again would change nothing.")
    _request(store, auditable, against="", again=again)
    return auditable


def follow_seed(store: OpenStore, run: str) -> None:
    """Start a run's audit anew, if it has one, in the order of the seed that has just answered its commitment."""
    if (run, "") in store.ledger.audits():
        _request(store, [run], against="", again=True)


def auditable_runs(store: OpenStore, runs: list[str]) -> list[str]:
    """Return those of some runs that have gates to settle. Raise if there are none."""
    auditable = [run for run in runs if store.audit_subject(run).questions]
    # A baseline is read for the sake of the runs that are compared with it.
    auditable = [run for run in auditable if not store.policy(run).is_baseline(run)] or auditable
    if not auditable:
        if not any(store.policy(run).gates for run in runs):
            raise RehearError("There is nothing to settle without gates. Give a policy with `rehear policy FILE`.")
        raise RehearError(
            f"{first_few(runs)}: there is no gate that an audit could settle. A gate on the judge, or a drop between "
            "runs with uneven repeats, needs a larger sample, as from `rehear sample --size 100%`. `rehear report` "
            "says what any other gate lacks."
        )
    return auditable


def settle_comparison(store: OpenStore, before: str, after: str) -> None:
    """Ask for the reading that would settle which of two runs is better."""
    if before == after or not paired_cases(store.judged_run(after), store.judged_run(before)).members:
        raise RehearError(f"{before} and {after} have no cases to compare.")
    _request(store, [after], against=before, again=False)


def _request(store: OpenStore, runs: list[str], *, against: str, again: bool) -> None:
    with store.ledger_file.writing():
        store.refresh()
        wanted = [run for run in dict.fromkeys(runs) if again or (run, against) not in store.ledger.audits()]
        store.ledger_file.append([_new_request(store, run, against) for run in wanted])
    store.refresh()
    advance_audits(store)


def _new_request(store: OpenStore, run: str, against: str) -> Audit:
    subject = store.audit_subject(run, against)
    unexcluded = subject.digest_without_exclusions
    earlier = [old for old in store.ledger.about(Audit, run) if old.against == against]
    seed = None if against else _seed_in_force(store, run)
    given_up = {old.salt for old in earlier if (old.digest_without_exclusions or old.digest) == unexcluded}
    return Audit(
        time=now(),
        run=run,
        against=against,
        # Nobody may know the order before the start, unless a commitment leaves them nothing to choose.
        salt=seed or secrets.token_hex(_SALT_BYTES),
        digest=subject.digest,
        digest_without_exclusions="" if unexcluded == subject.digest else unexcluded,
        # The buyer's order is one chance, whatever was tried before it.
        restarts=0 if seed else len(given_up),
        replaces=tuple(old.id for old in earlier),
    )


def _seed_in_force(store: OpenStore, run: str) -> str | None:
    """Return the seed of a run's commitment, unless the run has changed since, and so needs an order of its own."""
    commitment = commitment_of(store, run)
    seed = seed_of(store, run)
    return seed if commitment and seed and not changed_parts(store, commitment) else None


def advance_audits(store: OpenStore) -> None:
    """Start each audit whose first reading is done, and begin again each whose run has changed.

    A store that cannot be written, or is read under another policy, is left as it is.
    """
    with suppress(StoreError):
        while store.policy_override is None and _due(store):
            with store.ledger_file.writing():
                # Another process may have done it before the lock was taken.
                store.refresh()
                store.ledger_file.append(_due(store))
            store.refresh()


def _due(store: OpenStore) -> list[Entry]:
    entries: list[Entry] = []
    for request in store.unchecked_audits():
        subject = store.audit_subject(request.run, request.against)
        if subject.digest != request.digest:
            entries.append(_new_request(store, request.run, request.against))
        elif not request.against and request.salt == seed_of(store, request.run):
            entries += _due_under_seed(store, request)
        elif store.ledger.start_of(request) is None:
            unread, _ = first_reading.left_to_read(subject.run, subject.counted, store.state_alone(request.run).answers)
            entries += [] if unread else [_start(store, request, subject)]
    if not entries:
        store.note_audits_checked()
    return entries


def _due_under_seed(store: OpenStore, request: Audit) -> list[Entry]:
    """Return the start of an audit whose order is known, or a new request if an answer in its start has changed."""
    start, due = store.ledger.start_of(request), seeded_start(store, request)
    if start is None:
        return [due] if due else []
    if due and (start.decided, start.suspects) == (due.decided, due.suspects):
        return []
    return [_new_request(store, request.run, "")]


def seeded_start(store: OpenStore, request: Audit) -> AuditStart | None:
    """Return the only start that an audit in the order of a buyer's seed can have. None until it can start.

    Whoever knows the order could steer it by what they decide first. So this start knows the whole of the first
    reading and nothing else, and waits for a dispute there to be settled.
    """
    subject = store.audit_subject(request.run)
    first, _ = first_reading.left_to_read(subject.run, subject.counted, Answers())
    answers = store.state_alone(request.run).answers
    if without(first, answers.decided):
        return None
    places = ((subject.run.place(slot), answers.resolution(slot).value or "") for slot in slots_of(first))
    decided = tuple((place.run, place.case, place.repeat, place.check, value) for place, value in places)
    return AuditStart(time=now(), audit=request.id, decided=decided, suspects=tuple(subject.suspect_cases()))


def _start(store: OpenStore, request: Audit, subject: Subject) -> AuditStart:
    decided = []
    for judged_run in subject.runs:
        for slot, value in sorted(store.state_alone(judged_run.run.name).answers.values.items()):
            place = judged_run.place(slot)
            decided.append((place.run, place.case, place.repeat, place.check, value))
    return AuditStart(time=now(), audit=request.id, decided=tuple(decided), suspects=tuple(subject.suspect_cases()))


def cost_of_settling(store: OpenStore, run: str, against: str = "") -> Cost:
    """Return how much reading would settle a run's gates, or its comparison with an earlier run."""
    audits = store.state(run).audits
    running = next((audit for audit in audits if (audit.run, audit.against) == (run, against)), None)
    if running and running.is_started:
        return running.cost
    subject = store.audit_subject(run, against)
    return cost_of_starting(subject, store.answers_in(subject), store.draw(run).salt)
