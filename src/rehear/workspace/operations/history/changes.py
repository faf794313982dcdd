"""Telling how a run differs from an earlier version of it, and what would have to be put back."""

from collections.abc import Callable, Collection, Iterator
from itertools import groupby

from rehear.model.base import Labels
from rehear.model.history import Change, ChangeKind
from rehear.model.identity import Evidence
from rehear.model.ledger import Decision
from rehear.model.past import PastTrial, PastTrials
from rehear.model.records import NO_JUDGE, Check
from rehear.model.scale import BINARY, Scale
from rehear.review.losses import Loss, Version, losses
from rehear.review.resolve import resolve
from rehear.workspace.operations.earlier_versions import version_of
from rehear.workspace.operations.history.lineage import Lineage, Relative
from rehear.workspace.state.open_store import OpenStore

_KINDS: tuple[ChangeKind, ...] = ("dropped", "replaced", "relabelled", "judge_changed")


class ChangeFinder:
    """Compares earlier versions with one run as it is now. What has been put right since is no change."""

    def __init__(
        self, store: OpenStore, lineage: Lineage, gated_labels: Collection[str], public: Callable[[Labels], Labels]
    ) -> None:
        """Only the `gated_labels` are published, as `public` gives them."""
        self._store = store
        self._lineage = lineage
        self._run = lineage.run
        self._gated_labels = gated_labels
        self._public = public
        self._judged_run = store.judged_run(lineage.run)
        self._scales = dict(
            zip((check.name for check in self._judged_run.index.checks), self._judged_run.scales, strict=True)
        )
        self.replayed: set[tuple[str, int]] = set()
        """The trials that had crashed, and were played again."""
        self.items: set[str] = set()
        """Those of every judgement that the versions hold."""

    def scale(self, check: Check) -> Scale:
        return self._scales.get(check.name) or check.scale or BINARY

    def changes(self, relative: Relative, review_began: str) -> Iterator[Change]:
        version = relative.version
        past = self._under_todays_names(version.lost)
        trials = {(trial.case, trial.repeat): self._with_decisions(trial, past.checks) for trial in past.trials}
        # Another run dates from its last decision, so it has no time unless it was reviewed.
        was_reviewed = version.run != self._run and not version.removed and bool(version.time)
        found = losses(Version.of(past), version_of(self._store.runs_file, self._store.run(self._run)))
        counted = [loss for loss in found if self._counts(loss, relative, trials[loss.was.case, loss.was.repeat])]
        self.replayed.update((loss.was.case, loss.was.repeat) for loss in counted if loss.kind == "replayed")
        for kind in _KINDS:
            own = [loss for loss in counted if loss.kind == kind]
            by_trial = groupby(own, key=lambda loss: (loss.was.case, loss.was.repeat))
            patches = tuple(self._patch(trials[place], list(its_own), past.checks) for place, its_own in by_trial)
            earlier = self._unmet_expectations(relative) if kind == "dropped" else PastTrials()
            parts = tuple(dict.fromkeys([*map(_part, own), *_expected_parts(earlier)]))
            if parts:
                yield Change(
                    kind=kind,
                    run=self._run,
                    parts=parts,
                    earlier=earlier.model_copy(update={"checks": past.checks, "trials": patches}),
                    during_review=was_reviewed or (bool(review_began) and version.time >= review_began),
                    is_complete=version.is_complete or not relative.is_same_run,
                )

    def _under_todays_names(self, past: PastTrials) -> PastTrials:
        """Return past trials in which each case that has only been renamed has its new name."""
        now_in = self._lineage.case_of_wording
        taken = {trial.case for trial in past.trials}
        gone = [trial for trial in past.trials if trial.case not in self._judged_run.case_numbers]
        # By the new name first, so that two cases that were worded alike do not become one.
        old_names = {now_in[trial.wording]: trial.case for trial in gone if trial.wording in now_in}
        new_names = {old: new for new, old in old_names.items() if new not in taken}
        trials = (trial.model_copy(update={"case": new_names.get(trial.case, trial.case)}) for trial in past.trials)
        return past.model_copy(update={"trials": tuple(trials)})

    def _counts(self, loss: Loss, relative: Relative, trial: PastTrial) -> bool:
        is_same_attempt = relative.version.reread or self._lineage.case_of_wording.get(trial.wording) == trial.case
        if loss.part == "transcript" and loss.now and is_same_attempt:
            # Only its hash has changed. That matters if it has shed a fail.
            scales = {check.name: self.scale(check) for check in relative.version.lost.checks}
            was_failed = not all(scales[name].passes(value) for name, value in trial.decided.items())
            values = [[grade.value for grade in one.grades if not grade.noise] for one in (loss.was, loss.now)]
            return was_failed or (relative.is_same_run and values[0] != values[1])
        if loss.part == "check":
            checks = relative.version.lost.checks
            judges = {judge for check, judge, _, _ in trial.grades if checks[check].name == loss.name}
            # A check that somebody named, and took back before anyone answered it, never counted.
            return judges != {NO_JUDGE} or loss.name in trial.decided
        if loss.part == "label" and loss.now:
            is_same_transcript = loss.was.evidence in (loss.now.evidence, *loss.now.earlier_evidence)
            # Other labels, such as a cost, differ whenever a case is played again.
            return loss.name in self._gated_labels or (relative.is_same_run and is_same_transcript)
        return relative.is_same_run or loss.part == "case"

    def _with_decisions(self, trial: PastTrial, checks: tuple[Check, ...]) -> PastTrial:
        decided = {}
        evidence = Evidence(trial.evidence, trial.earlier_evidence)
        for check in {checks[number] for number, *_ in trial.grades}:
            items = evidence.items(check)
            self.items.update(items.all)
            on_item = self._store.ledger.decisions_by_item
            decisions: list[Decision] = [made for item in items.all for made in on_item.get(item, ())]
            value = resolve(decisions, self.scale(check), self._judged_run.policy.review, items.oldest).value
            if value is not None:
                decided[check.name] = value
        return trial.model_copy(update={"decided": dict(sorted(decided.items()))})

    def _patch(self, trial: PastTrial, its_losses: list[Loss], checks: tuple[Check, ...]) -> PastTrial:
        """Return the part of a past trial that undoes some losses, placed where the run now has that trial."""
        labels = dict(self._public({name: trial.labels[name] for name in trial.labels if name in self._gated_labels}))
        first = its_losses[0]
        if first.now is None or first.part == "transcript":
            return trial.model_copy(update={"labels": labels, "wording": ""})
        names = {loss.name for loss in its_losses}
        is_about_labels = first.part == "label"
        # A loss with no name is of the source's rule for the whole trial.
        grades = [grade for grade in trial.grades if "" in names or checks[grade[0]].name in names]
        return trial.model_copy(
            update={
                "repeat": first.now.repeat,
                "evidence": first.now.evidence,
                "crashed": False,
                "wording": "",
                "labels": labels if is_about_labels else {},
                "grades": () if is_about_labels else tuple(grades),
                "known": first.now.known,
            }
        )

    def _unmet_expectations(self, relative: Relative) -> PastTrials:
        """Return what an earlier version said that it should hold and lacked, where the run no longer says so."""
        past, judged_run = relative.version.lost, self._judged_run
        if not relative.is_same_run:
            return PastTrials()
        held = judged_run.case_numbers.keys() | {trial.case for trial in past.trials}
        asked = {*judged_run.run.checks, *judged_run.check_order, *(check.name for check in past.checks)}
        return PastTrials(
            expected_cases=tuple(case for case in past.expected_cases if case not in held),
            expected_checks=tuple(check for check in past.expected_checks if check not in asked),
            expected_repeats=past.expected_repeats if (past.expected_repeats or 0) > judged_run.repeats else None,
        )


def _part(loss: Loss) -> tuple[str, str]:
    case, repeat = loss.was.case, loss.was.repeat
    if loss.part == "case":
        return "case", case
    if loss.part in ("repeat", "transcript"):
        return loss.part, f"{case} (repeat {repeat})"
    if loss.part == "grade":
        return "grade", f"{loss.name or 'the outcome'} of {case} (repeat {repeat})"
    return loss.part, f"{loss.name} of {case}"


def _expected_parts(earlier: PastTrials) -> Iterator[tuple[str, str]]:
    yield from (("expected case", case) for case in earlier.expected_cases)
    yield from (("expected check", check) for check in earlier.expected_checks)
    if earlier.expected_repeats:
        yield "requirement", f"{earlier.expected_repeats} repeats of each case"
