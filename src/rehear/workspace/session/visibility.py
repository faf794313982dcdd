"""What a reviewer may see. No other module decides that: a session passes everything through here.

Three things can be hidden:

- **The judge**, in a blind review. Its value on a judgement is hidden until the reviewer has answered
  that judgement. A run's figures give the judge away too, so they are hidden until the reviewer's queue
  is done, in that run and in every run that it is compared with. This holds wherever they would
  appear, on another run's pages too.
- **Other people's answers**, in a blind review or where the policy wants independent answers, until
  the reviewer has given their own.
- **Names** of models, vendors, judges and runs, when they are masked.

A trial's details follow from these. A text that tells of several judgements, as a raw record does, is hidden
while any of them is.

Someone who is settling a dispute sees the judge and every answer.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum
from itertools import chain
from pathlib import Path
from typing import Any

from rehear.model.details import Detail
from rehear.model.errors import RehearError
from rehear.model.ledger import Decision, View
from rehear.model.policy import Policy
from rehear.model.records import Trial
from rehear.model.text import first_few
from rehear.present.page import Page, Section, Span
from rehear.present.run_names import telling_facts
from rehear.review.judged_run import JudgedRun
from rehear.review.resolve import Resolution, live_notes, not_undone
from rehear.review.run_state import RunState
from rehear.workspace.operations.last_time import said_last_time
from rehear.workspace.session.detail_mask import DetailMask
from rehear.workspace.session.masked_names import judge_numbers, mask_for
from rehear.workspace.session.name_mask import NameMask
from rehear.workspace.session.views import (
    CaseView,
    GridRow,
    JudgementView,
    OverturnEffect,
    QueueEntry,
    QueueStatus,
    Standing,
)
from rehear.workspace.session.workload import Workload
from rehear.workspace.state.open_store import OpenStore


class Revealing(Enum):
    """The things that would give a run's figures away, each with the words in which it is refused."""

    RESULTS = "Results would give away what is hidden. They open when you have answered your queue."
    WRITE_BACK = "The preview would give the judge away. It opens when you have answered your queue."
    FULL_LIST = "What is not queued is a pass, so the full list stays hidden in a blind review."
    FILTER = "In a blind review, filter by run, check, case or label: a status or text could give the judge away."
    SINCE = "Its groups would give the judge away, so a blind review cannot be grouped by an earlier run."
    SUSPECTS = "Suspects are all judge passes, so they cannot be added in the middle of a blind review."


@dataclass(frozen=True)
class ReviewMode:
    """What is hidden from a reviewer, by their own choice or by a policy."""

    blind: bool = False
    masked: bool = False

    def under(self, policy: Policy) -> "ReviewMode":
        """Return this mode with what a policy hides added to it."""
        return ReviewMode(self.blind or policy.review.blind, self.masked or policy.review.mask_names)

    def allows_counts(self, policy: Policy) -> bool:
        """Return whether a run's passes and fails may be counted out before its review begins."""
        return not self.under(policy).blind

    def allows_import_notes(self, policy: Policy) -> bool:
        """Return whether what an import says may be shown. It counts passes and fails, and names runs and judges."""
        return self.under(policy) == ReviewMode()


class Visibility:
    """Applies the rules above for one reviewer."""

    def __init__(self, store: OpenStore, workload: Workload, mode: ReviewMode) -> None:
        self._store = store
        self._workload = workload
        self._subtitles: dict[str, str] = {}
        self._subtitles_at = 0
        self._mode = mode
        self._masks: dict[tuple[JudgedRun, ...], NameMask] = {}
        self._masks_at = 0

    # The rules

    def is_blind(self, run: str) -> bool:
        """Return whether a run is reviewed blind. Its queue is then shuffled, as its groups would tell."""
        return self._mode.under(self._store.policy(run)).blind

    def is_masked(self, run: str) -> bool:
        return self._mode.under(self._store.policy(run)).masked

    def hides_figures(self, run: str) -> bool:
        """Return whether a blind review of this run, or of one that it is compared with, has items left."""
        return any(True for _ in self._unfinished_blind_runs([run]))

    def require(self, revealing: Revealing, run: str, *others: str) -> None:
        """Raise if something may not be done yet, because of what it would reveal of a run or of some others."""
        unfinished = list(self._unfinished_blind_runs([run, *others]))
        if run in unfinished or (revealing is Revealing.RESULTS and self._has_masked_work_left(run)):
            raise RehearError(revealing.value)
        if unfinished:
            raise RehearError(f"{revealing.value} Still to answer: {first_few(map(self.title, unfinished))}.")

    def _unfinished_blind_runs(self, runs: list[str]) -> Iterator[str]:
        """Yield those of some runs, and of the runs that they are compared with, whose blind queue is not done."""
        # One run may be the baseline of hundreds, and this is asked several times a key.
        if not self._mode.blind and not self._store.kept(_has_blind_policy):
            return
        pairs = chain.from_iterable(map(self._store.comparisons, runs))
        for name in dict.fromkeys(chain(runs, *pairs)):
            if self.is_blind(name) and self._workload.progress(name).left:
                yield name

    def closes_with_results(self, run: str) -> bool:
        """Return whether the summary at the end of a review may hold the run's result."""
        return not self.hides_figures(run) and not self.is_masked(run)

    def announces_verdict(self, run: str) -> bool:
        """Return whether a run's verdict may be given on the way to the next run, where it could sway."""
        return not self.is_blind(run) and not self.hides_figures(run)

    def hides_others(self, run: str) -> bool:
        """Return whether other people's answers are hidden until the reviewer has given their own."""
        return self.is_blind(run) or self._store.policy(run).review.answers > 1

    def decisions(self, state: RunState, slot: int) -> tuple[Decision, ...]:
        """Return the decisions about a judgement that are on view, with no name masked."""
        decisions = self._store.decisions_by_slot(state.name).get(slot, [])
        if self._is_revealed(state, slot, decisions) or not self.hides_others(state.name):
            return tuple(decisions)
        return tuple(decision for decision in decisions if decision.reviewer == self._workload.reviewer)

    def _is_revealed(self, state: RunState, slot: int, decisions: Iterable[Decision]) -> bool:
        return self._workload.has_answered(decisions) or self._workload.can_adjudicate(state, slot)

    def _has_masked_work_left(self, run: str) -> bool:
        return self.is_masked(run) and self._workload.progress(run).left > 0

    # Views, with what is hidden taken out

    def judgement(self, state: RunState, whole: JudgementView, *, with_last_time: bool = True) -> JudgementView:
        """Return what may be seen of a judgement, with no name masked yet."""
        revealed = self._is_revealed(state, whole.slot, whole.decisions)
        sees_judge = revealed or whole.is_ungraded or not self.is_blind(state.name)
        sees_others = revealed or not self.hides_others(state.name)
        others_answered = any(
            decision.reviewer != self._workload.reviewer and decision.action != "note"
            for decision in not_undone(whole.decisions)
        )
        view = replace(whole, own_words=self._own_words(whole))
        if sees_others and with_last_time:
            items = self._store.items(state.name, whole.slot)
            last_time = said_last_time(self._store, whole.place, items, self.has_answers_to_give)
            view = replace(view, last_time=tuple(last_time))
        if not sees_judge:
            view = replace(view, judge_value=None, grades=(), ratings=(), why=None)
        if not sees_others:
            view = replace(
                view,
                decisions=self.decisions(state, whole.slot),
                resolution=Resolution(),
                ratings=(),
                hints=(),
                hidden_answers=others_answered,
            )
        on_view = View(
            judge=sees_judge and not whole.is_ungraded,
            judge_value=view.judge_value.value if view.judge_value else None,
            others=others_answered and sees_others,
            masked=self.is_masked(state.name),
        )
        return replace(view, on_view=on_view)

    def _own_words(self, whole: JudgementView) -> Decision | None:
        said = [*whole.resolution.live, *live_notes(whole.decisions)]
        own = [made for made in said if made.reviewer == self._workload.reviewer]
        # The reason for an overturn belongs on the answer, even where there is a note. Only someone who has answered
        # can have an overturn, and they see the judge.
        return max(own, key=lambda made: (whole.lacks_reason(made), bool(made.reason), made.time), default=None)

    def has_answers_to_give(self, run: str) -> bool:
        """Return whether some of other people's answers in a run are still hidden."""
        return self.hides_others(run) and self._workload.progress(run).left > 0

    def masked_judgement(self, run: str, view: JudgementView) -> JudgementView:
        """Return a judgement with its names masked, if they are to be."""
        mask = self._mask(run)
        if mask is None:
            return view
        numbers = judge_numbers([self._store.judged_run(run)])
        judged = view.judge_value
        if judged:
            judged = judged._replace(judge=numbers.get(judged.judge, ""), doubt=mask.sentence(judged.doubt))
        return replace(
            view,
            place=mask.record(view.place),
            trial=mask.record(view.trial),
            check=mask.record(view.check),
            judge_value=judged,
            grades=tuple(
                mask.record(grade).model_copy(update={"judge": numbers[grade.judge]}) for grade in view.grades
            ),
            ratings=tuple(map(mask.record, view.ratings)),
            decisions=tuple(map(mask.record, view.decisions)),
            resolution=view.resolution._replace(live=tuple(map(mask.record, view.resolution.live))),
            hints=tuple(map(mask.record, view.hints)),
            last_time=tuple(map(self._with_run_masked, map(mask.record, view.last_time))),
            exclusion=view.exclusion and mask.record(view.exclusion),
            sides=("", ""),
        )

    @staticmethod
    def _with_run_masked(decision: Decision) -> Decision:
        # A run that has left the store is not among the names that a mask knows.
        return decision.model_copy(update={"place": decision.place.model_copy(update={"run": "an earlier run"})})

    def standing(self, run: str, build: Callable[[], Standing]) -> Standing | None:
        """Return a run's result so far, or None while its figures are hidden."""
        if self.hides_figures(run):
            return None
        standing = build()
        as_shown = self.text_masker(run)
        return standing._replace(groups=[group._replace(name=as_shown(group.name)) for group in standing.groups])

    def case(self, run: str, grid: list[GridRow], build_effect: Callable[[], OverturnEffect | None]) -> CaseView:
        """Return a case's grid and what overturning would do. While figures are hidden, only the grid's shape."""
        mask = self._mask(run)
        if mask:
            grid = [row._replace(check=mask.text(row.check)) for row in grid]
        if self.hides_figures(run):
            return CaseView([_without_values(row) for row in grid], effect=None)
        effect = build_effect()
        if mask and effect:
            effect = effect._replace(
                still_failing=[mask.record(place) for place in effect.still_failing],
                gates=[gate._replace(title=mask.text(gate.title)) for gate in effect.gates],
            )
        return CaseView(grid, effect)

    def queue_status(self, run: str, status: QueueStatus) -> QueueStatus:
        """Return a row's status. In a blind review it does not say whether an answer went with the judge."""
        return "answered" if status in ("confirmed", "overturned") and self.is_blind(run) else status

    def queue_entries(self, run: str, entries: list[QueueEntry]) -> list[QueueEntry]:
        """Return rows of the queue."""
        entries = [entry._replace(status=self.queue_status(run, entry.status)) for entry in entries]
        if mask := self._mask(run):
            entries = [
                entry._replace(case=mask.text(entry.case), check=entry.check and mask.text(entry.check))
                for entry in entries
            ]
        return entries

    def page(self, runs: list[str], build: Callable[[], Page]) -> Page:
        """Return a page that draws on the figures of `runs`, or a page that says why it is withheld."""
        if hidden := [self.title(run) for run in self._unfinished_blind_runs(runs)]:
            why = f"This page would give away the judge on {first_few(hidden)}, which you are reviewing blind."
            when = "It opens when you have answered the queue there."
            return [Section("Withheld", [Span(why, "warn"), when])]
        mask = self._mask(*runs)
        return mask.page(build()) if mask else build()

    # A trial's details

    def shows_detail(self, run: str, trial: Trial, detail: Detail) -> bool:
        """Return whether one of the sections that a format found in a trial's record may be seen."""
        # Where only other people's answers are hidden, a section can give one away only if the source holds any.
        could_reveal = self.is_blind(run) or (self.hides_others(run) and bool(trial.ratings))
        if not (detail.reveals_judge and could_reveal):
            return True
        answered = self._answered_checks(run, trial)
        is_about_known_checks = detail.checks and all(check in answered for check in detail.checks)
        return all(answered[check] for check in (detail.checks if is_about_known_checks else answered))

    def why_record_is_withheld(self, run: str, trial: Trial, record: bytes) -> str:
        """Return what is withheld of a trial's details and when it opens, or nothing if the raw record may be seen.

        The words are the same whatever the details hold, so that they give nothing away themselves.
        """
        if self._has_hidden_answers(run, trial):
            if self.is_blind(run):
                return (
                    "This review is blind. The judge's grades and reply on a check open when you have answered"
                    " that check. The raw record, and whatever else tells of the whole trial, open when you have"
                    " answered every check of this trial."
                )
            return (
                "The raw record, and whatever else may hold other people's answers, open when you have answered"
                " every check of this trial."
            )
        sharing = [other for other in self._runs_sharing(run, trial, record) if self._has_hidden_answers(other, trial)]
        if sharing:
            titles = first_few(map(self.title, sharing))
            return f"The raw record tells of {titles} too. It opens when you have answered this trial's checks there."
        return ""

    def detail_mask(self, run: str, record: Any) -> DetailMask | None:
        """Return the mask for the details of a trial with this parsed record, or None if its run is not masked."""
        mask = self._mask(run)
        if mask is None:
            return None
        # The record knows the run by its name in the source.
        return DetailMask(mask, record, runs={self._store.run(run).origin.key: self.title(run)})

    def _has_hidden_answers(self, run: str, trial: Trial) -> bool:
        """Return whether the judge or other people are still hidden on any check of a trial."""
        return self.hides_others(run) and not all(self._answered_checks(run, trial).values())

    def _answered_checks(self, run: str, trial: Trial) -> dict[str, bool]:
        """Return, for each check of a trial's case and repeat in a run, whether what was hidden has been revealed."""
        state = self._store.state(run)
        decisions = self._store.decisions_by_slot(run)
        return {
            state.judged_run.check(slot).name: self._is_revealed(state, slot, decisions.get(slot, []))
            for slot in state.judged_run.named(trial.case, trial.repeat)
        }

    def _runs_sharing(self, run: str, trial: Trial, record: bytes) -> list[str]:
        """Return the other runs that have the same raw record, as two arms in one row of a table do."""
        path = self._store.run(run).origin.path
        siblings = {name: other for name, other in self._store.runs.items() if other.origin.path == path}
        return [
            name
            for name, other in siblings.items()
            if record and name != run and self._store.runs_file.record(other.id, trial.case, trial.repeat) == record
        ]

    # Names

    def judge_name(self, run: str, judge: str) -> str:
        """Return what one of a run's judges is called on screen."""
        return judge_numbers([self._store.judged_run(run)])[judge] if self.is_masked(run) else judge

    def masked_trial(self, run: str, trial: Trial) -> Trial:
        """Return a trial's transcript as it is shown: without any grade or rating, and masked if it is to be."""
        transcript = trial.model_copy(update={"grades": (), "ratings": (), "rollup": None})
        mask = self._mask(run)
        return mask.record(transcript) if mask else transcript

    def title(self, run: str) -> str:
        """Return what a run is called on screen."""
        return f"run {self._store.kept(_run_numbers)[run]}" if self.is_masked(run) else run

    def subtitle(self, run: str) -> str:
        """Return what tells a run from the others, where its name may not. A masked run has nothing."""
        if self._subtitles_at != self._store.revision:
            named = [stored.run for name, stored in self._store.runs.items() if not self.is_masked(name)]
            self._subtitles_at, self._subtitles = self._store.revision, telling_facts(named)
        return self._subtitles.get(run, "")

    def model_of(self, run: str) -> str:
        """Return the name of the model that a run tested, or nothing if it is masked."""
        return "" if self.is_masked(run) else self._store.run(run).run.subject.get("model", "")

    def judge_title(self, run: str, model: str) -> str:
        """Return what a model that is asked for a second opinion is called on screen."""
        return "the second judge" if self.is_masked(run) else model

    def copy_path(self, run: str, usual: Path) -> Path:
        """Return where to offer to write a copy of a run's source, whose usual path may name the model."""
        if not self.is_masked(run):
            return usual
        return Path(f"{self.title(run).replace(' ', '-')}-reviewed{usual.suffix}")

    def text_masker(self, run: str) -> Callable[[str], str]:
        """Return the function that gives a run's text as it is shown."""
        mask = self._mask(run)
        return mask.text if mask else str

    def sentence(self, run: str, text: str) -> str:
        """Return one of rehear's own sentences about a run, with its names masked if they are to be."""
        mask = self._mask(run)
        return mask.sentence(text) if mask else text

    def restored(self, run: str, edited: str, original: str) -> str:
        """Return wording that the reviewer edited, with the names of the original where they saw masks."""
        mask = self._mask(run)
        return mask.restore(edited, original) if mask else edited

    @contextmanager
    def masking_errors(self, run: str) -> Iterator[None]:
        """Mask the message of a refusal, which may name the run or its source."""
        try:
            yield
        except RehearError as error:
            raise RehearError(self.sentence(run, str(error))) from error

    def _mask(self, *runs: str) -> NameMask | None:
        """Return the mask for something that is about these runs, or None if none of them is masked."""
        if not any(map(self.is_masked, runs)):
            return None
        if self._masks_at != self._store.revision:
            self._masks_at, self._masks = self._store.revision, {}
        key = tuple(map(self._store.judged_run, runs))
        if key not in self._masks:
            titles = {name: self.title(name) for name in self._store.runs if self.is_masked(name)}
            self._masks[key] = mask_for(self._store, key, titles)
        return self._masks[key]


def _run_numbers(store: OpenStore) -> dict[str, int]:
    return {run: number for number, run in enumerate(store.runs, 1)}


def _has_blind_policy(store: OpenStore) -> bool:
    return any(store.policy(run).review.blind for run in store.runs)


def _without_values(row: GridRow) -> GridRow:
    return row._replace(cells={repeat: cell._replace(final=None) for repeat, cell in row.cells.items()})
