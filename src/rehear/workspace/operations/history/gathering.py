"""Putting together the history of a run and of its baseline."""

from collections import Counter
from collections.abc import Iterator

from rehear.model.base import Labels
from rehear.model.history import Change, History
from rehear.model.ledger import Audit, AuditStart, Decision, Exclusion, Place
from rehear.model.policy import Gate
from rehear.model.records import Check, Run, Trial
from rehear.publish.privacy import public_run, public_trial, without_paths
from rehear.publish.withholding import WITHHELD, Withholder
from rehear.review.resolve import live_answers
from rehear.workspace.operations.history.changes import ChangeFinder
from rehear.workspace.operations.history.lineage import Lineage, lineage_of
from rehear.workspace.operations.history.policies import earlier_policies
from rehear.workspace.operations.watching import edited_since
from rehear.workspace.state.open_store import OpenStore


def history_of(store: OpenStore, runs: list[str], withholder: Withholder | None) -> History:
    """Return what the store knows of a run's past. `runs` are the run and, if it is published too, its baseline."""
    run = runs[0]
    lineages = {name: lineage_of(store, name) for name in runs}
    lineage = lineages[run]
    began = min((made.time for name in runs for made in _decisions_about(store, name, lineages[name])), default="")
    policies = earlier_policies(store, run, lineage.names, began)
    gates = [gate for policy in (store.policy(run), *(earlier.policy for earlier in policies)) for gate in policy.gates]
    public = _Public(withholder, _harmless_values(store, runs, gates))
    finders = {name: ChangeFinder(store, lineages[name], _gated_labels(gates), public.labels) for name in runs}
    changes: list[Change] = []
    for name, finder in finders.items():
        for relative in lineages[name].relatives:
            # Another baseline in the middle of a review moves the verdict, whatever it is said to have tested.
            is_swapped = name != run and relative.version.run == name and "" < began < relative.version.time
            changes += finder.changes(relative._replace(is_same_run=relative.is_same_run or is_swapped), began)
    subject = store.run(run).run.subject
    earlier_subjects = [
        {key: value for key, value in version.subject.items() if subject.get(key) != value}
        for version, is_same_run in lineage.relatives
        if is_same_run and version.run not in runs[1:]
    ]
    return History(
        review_began=began,
        changes=tuple(changes),
        replayed_crashes=len(finders[run].replayed),
        earlier_subjects=tuple(filter(None, map(public.subject, earlier_subjects))),
        other_runs={
            name: tuple(public.subject(version.subject) for version in its_own.other_runs)
            for name, its_own in lineages.items()
            if its_own.other_runs
        },
        lost_answers=tuple(_lost_answers(store, run, lineage, finders[run])),
        policies=tuple(policies),
        edited=tuple(map(without_paths, edited_since(store, run))),
        withdrawn_exclusions=_withdrawn_exclusions(store, run, lineage),
        other_draws=len({draw.salt for draw in store.ledger.draws() if draw.run in lineage.names}) - 1,
        earlier_audits=tuple(_earlier_audits(store, run, lineage)),
    )


class _Public:
    """Leaves out of an earlier version what publishing leaves out of the run itself."""

    def __init__(self, withholder: Withholder | None, harmless: set[str]) -> None:
        """Of the labels' values, a withholder can vouch only for the `harmless` ones."""
        self._withholder = withholder
        self._harmless = harmless
        self._stand_ins: dict[str, str] = {}

    def labels(self, labels: Labels) -> Labels:
        if self._withholder:
            labels = {name: tuple(map(self._vouched_for, values)) for name, values in labels.items()}
        trial = public_trial(Trial(run="", case="", labels=dict(labels)))
        return (self._withholder.trial(trial, "") if self._withholder else trial).labels

    def _vouched_for(self, value: str) -> str:
        if value in self._harmless:
            return value
        return self._stand_ins.setdefault(value, f"{WITHHELD} earlier {len(self._stand_ins) + 1}")

    def subject(self, subject: dict[str, str]) -> dict[str, str]:
        run = public_run(Run(name="", subject=subject))
        return (self._withholder.run(run) if self._withholder else run).subject


def _decisions_about(store: OpenStore, run: str, lineage: Lineage) -> list[Decision]:
    """Return the decisions that were made in reviewing a run, whether or not they still attach to it.

    Not so those that another run passed on through an identical transcript, which may be months older.
    """
    attached = {made.item for decisions in store.decisions_by_slot(run).values() for made in decisions}
    elsewhere = [made for made in store.ledger.decisions if made.place.run not in store.runs]
    made_under = Counter(made.place.run for made in elsewhere)
    attached_from = Counter(made.place.run for made in elsewhere if made.item in attached)
    # Another store may have had the run under another name.
    names = lineage.names | {name for name, count in attached_from.items() if 2 * count > made_under[name]}
    return [made for made in store.ledger.decisions if made.place.run in names and made.time > lineage.since]


def _harmless_values(store: OpenStore, runs: list[str], gates: list[Gate]) -> set[str]:
    """Return the labels' values that a published policy names, or that have been held against the transcripts."""
    named = {value for gate in gates for values in gate.where.values() for value in values}
    named.update(group for gate in gates if isinstance(gate.limits, dict) for group in gate.limits)
    present = (labels for run in runs for labels in store.judged_run(run).stored_index.labelsets)
    return {"true", "false", *named, *(value for labels in present for values in labels.values() for value in values)}


def _gated_labels(gates: list[Gate]) -> set[str]:
    return {"critical", *(label for gate in gates for label in (*gate.where, gate.per) if label)}


def _lost_answers(store: OpenStore, run: str, lineage: Lineage, finder: ChangeFinder) -> Iterator[tuple[Place, bool]]:
    """Yield the answers whose judgements went without a trace: under an earlier release, or with another runs file."""
    attached = {made.item for decisions in store.decisions_by_slot(run).values() for made in decisions}
    about_run = {made.item: made.place for made in _decisions_about(store, run, lineage)}
    for item in sorted(about_run.keys() - attached - finder.items):
        if answers := live_answers(store.ledger.decisions_by_item[item], store.policy(run).review):
            scale = finder.scale(Check(name=about_run[item].check, question=""))
            passes = all(scale.passes(answer.value) for answer in answers)
            yield about_run[item].model_copy(update={"run": run}), passes


def _withdrawn_exclusions(store: OpenStore, run: str, lineage: Lineage) -> tuple[str, ...]:
    standing = {entry.title for entry in store.judged_run(run).exclusions}
    undone = [entry for entry in store.ledger.every(Exclusion) if entry.removed and entry.time > lineage.since]
    return tuple(sorted({entry.title for entry in undone if entry.run in lineage.names} - standing))


def _earlier_audits(store: OpenStore, run: str, lineage: Lineage) -> Iterator[tuple[Audit, AuditStart]]:
    current = store.ledger.audits().get((run, ""))
    for request in sorted(store.ledger.every(Audit), key=lambda request: (request.time, request.id)):
        start = store.ledger.start_of(request)
        is_about_run = request.run in lineage.names and not request.against and request.time > lineage.since
        # A buyer's seed gives the same order however often the audit starts.
        if start and is_about_run and not (current and request.salt == current.salt):
            decided = tuple((run if name == request.run else name, *rest) for name, *rest in start.decided)
            yield request.changed(run=run, replaces=()), start.changed(decided=decided)
