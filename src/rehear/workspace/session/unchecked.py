"""The transcripts that have no check yet. They are no judgements, so they are read apart from the queue."""

from typing import NamedTuple

from rehear.model.details import Attachment, Detail
from rehear.model.ledger import Place, View
from rehear.model.records import Check, Trial
from rehear.model.scale import BINARY
from rehear.review.resolve import Resolution
from rehear.review.ungraded import unchecked_trials
from rehear.workspace.operations.labelling import unchecked_places
from rehear.workspace.session.details import TrialRecord, has_stand_in
from rehear.workspace.session.views import JudgementView
from rehear.workspace.session.visibility import Visibility
from rehear.workspace.state.open_store import OpenStore

_NO_SLOT = -1


class TrialPlace(NamedTuple):
    run: str
    case: str
    repeat: int


class UncheckedTranscripts:
    """Finds those transcripts. All that it returns of them has passed through `Visibility`."""

    def __init__(self, store: OpenStore, visibility: Visibility, runs: list[str]) -> None:
        self._store = store
        self._visibility = visibility
        self._runs = runs
        self._first_with_some: str | None = None
        self._found_at = 0
        """The store's revision when that run was looked for. It is wanted after every key."""

    def count(self, open_run: str) -> int:
        """Return how many `places` there are, without listing them."""
        return unchecked_trials(self._store.judged_run(self._run_with_some(open_run)))

    def places(self, open_run: str) -> list[TrialPlace]:
        """Return those of the open run, or else of the first run under review that has any."""
        run = self._run_with_some(open_run)
        return [TrialPlace(run, case, repeat) for case, repeat in unchecked_places(self._store, run)]

    def _run_with_some(self, open_run: str) -> str:
        if unchecked_trials(self._store.judged_run(open_run)):
            return open_run
        if self._found_at != self._store.revision:
            present = (run for run in self._runs if run in self._store.runs)
            with_some = (run for run in present if unchecked_trials(self._store.judged_run(run)))
            self._found_at, self._first_with_some = self._store.revision, next(with_some, None)
        return self._first_with_some or open_run

    def view(self, place: TrialPlace) -> JudgementView:
        """Return a transcript in the shape that the panes draw: a judgement with an empty check, and no slot."""
        judged_run = self._store.judged_run(place.run)
        trial = self._visibility.masked_trial(place.run, self._trial(place))
        return JudgementView(
            slot=_NO_SLOT,
            item="",
            place=Place(run=place.run, case=trial.case, repeat=place.repeat, check=""),
            repeats=judged_run.index.trials_of_case[judged_run.case_numbers[place.case]],
            trial=trial,
            check=Check(name="", question=""),
            scale=BINARY,
            judge_value=None,
            grades=(),
            ratings=(),
            why=None,
            decisions=(),
            resolution=Resolution(),
            hidden_answers=False,
            adjudicating=False,
            hints=(),
            on_view=View(),
        )

    def attachments(self, place: TrialPlace) -> list[Attachment]:
        record = self._record(place)
        return record.attachments() if has_stand_in(record.trial) else []

    def details(self, place: TrialPlace) -> list[Detail]:
        record = self._record(place)
        return [record.facts(), *record.questions_to_grade(), *record.ratings([]), *record.sections()]

    def _record(self, place: TrialPlace) -> TrialRecord:
        return TrialRecord(self._store, self._visibility, place.run, self._trial(place))

    def _trial(self, place: TrialPlace) -> Trial:
        return self._store.runs_file.trial(self._store.run(place.run).id, place.case, place.repeat)
