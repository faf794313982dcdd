"""What a session hands to the screens. It is plain data, and `visibility.py` has taken out what must stay hidden."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from rehear.model.ledger import Decision, Exclusion, Place, View
from rehear.model.records import NO_JUDGE, Check, Grade, Rating, Trial
from rehear.model.scale import Scale
from rehear.review.audit.auditor import Cost
from rehear.review.judge_value import JudgeValue
from rehear.review.resolve import Resolution
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.gates.limits import Outcome

MODES = "Modes"
"""The title of the page of failure modes."""
DecisionKind = Literal[
    "confirmed", "adjusted", "overturned", "answered", "adjudicated", "unsure", "noted", "edited", "explained"
]
QueueStatus = Literal["to_do", "not_queued", "confirmed", "overturned", "answered", "waiting", "disputed"]


class Answer(NamedTuple):
    """What a reviewer says about the judgement on view. It is the one thing that the screens hand back."""

    action: Literal["answer", "unsure", "note", "edit"]
    """An edit gives new words to the reviewer's own latest answer or note."""
    value: str | None = None
    reason: str = ""
    correction: str = ""
    """New wording for the statement that the check is about."""


@dataclass(frozen=True)
class JudgementView:
    """One judgement, as a reviewer may see it."""

    slot: int
    item: str
    place: Place
    repeats: int
    """How many repeats its case has."""
    trial: Trial
    """The transcript, without any grade or rating."""
    check: Check
    scale: Scale
    judge_value: JudgeValue | None
    """None while the judge is hidden."""
    grades: tuple[Grade, ...]
    ratings: tuple[Rating, ...]
    why: str | None
    """Why it is queued. None if it is not, or while the judge is hidden."""
    decisions: tuple[Decision, ...]
    """Oldest first."""
    resolution: Resolution
    hidden_answers: bool
    """Other people have answered, and their answers are not on view."""
    adjudicating: bool
    """It is disputed, and this reviewer's answer would settle it."""
    hints: tuple[Decision, ...]
    """Answers given at this place, on a transcript or question that has changed since."""
    on_view: View
    """What was hidden and what was not, to be stored with a decision."""
    own_words: Decision | None = None
    """The reviewer's own live answer or note that an edit would rewrite."""
    last_time: tuple[Decision, ...] = ()
    """What people said of the same case and check in an earlier run."""
    exclusion: Exclusion | None = None
    """The ruling that it is a broken test."""
    is_read_in_full: bool = False
    """An audit asks for it because one fail would sink a gate."""
    sides: tuple[str, str] = ("", "")
    """The names of the tested model and its opponent. Each is empty if it is not known, or is masked."""

    @property
    def is_ungraded(self) -> bool:
        """Whether a person named the check, and no judge has graded it."""
        return self.judge_value is not None and self.judge_value.judge == NO_JUDGE

    @property
    def grade(self) -> Grade | None:
        """The grade that best stands for the judge's value, where the judge gave several."""
        judged = self.judge_value
        if judged is None:
            return None
        by_judge = [grade for grade in self.grades if grade.judge == judged.judge and not grade.noise]
        same_side = [grade for grade in by_judge if self.scale.passes(grade.value) is judged.passes]
        same_value = [grade for grade in same_side if grade.value == judged.value]
        return next(iter(same_value + same_side + by_judge), None)

    def lacks_reason(self, decision: Decision | None) -> bool:
        """Return whether a decision is an answer that goes against the judge on view, and does not say why."""
        if decision is None or decision.reason or decision.correction or self.judge_value is None:
            return False
        return {self.scale.passes(decision.value), self.judge_value.passes} == {True, False}

    @property
    def proposed_wording(self) -> str:
        """What a correction of the check's statement starts from: the judge's proposal, or else the statement."""
        grade = self.grade
        return grade.proposal if grade and grade.proposal else self.check.about

    @property
    def overturn_value(self) -> str | None:
        """The value that overturning gives: the nearest one across the pass line. None if there is none."""
        judged = self.judge_value
        if judged is None or judged.passes is None:
            return None
        value = self.scale.nearest(not judged.passes)
        # A pass line at the very end of a scale leaves no value on the other side.
        return None if self.scale.passes(value) is judged.passes else value


class Progress(NamedTuple):
    """How many judgements of a run a reviewer is done with, of those that they are asked for."""

    done: int
    asked: int

    @property
    def left(self) -> int:
        return self.asked - self.done


class GroupStanding(NamedTuple):
    """The gates of one group, such as a country, in a few characters."""

    name: str
    figure: str
    outcome: Outcome | None


class AuditStanding(NamedTuple):
    """What an audit still needs."""

    is_comparison: bool
    first_transcripts: int
    """The transcripts with a fail that are to be read before its order is drawn."""
    cost: Cost


class Standing(NamedTuple):
    """A run's result so far."""

    verdict: Outcome | None
    """None without gates."""
    provisional: bool
    settled: bool
    is_wholly_settled: bool
    """Every gate is, and not only the verdict."""
    audit: AuditStanding | None
    """How far an audit that asks for its judgements has got. None if there is none, or it has ended."""
    groups: list[GroupStanding]
    overturned: int
    agreement: Interval
    """Between the judge and people. It is worked out only for a run without a verdict to show."""


class QueueEntry(NamedTuple):
    """A judgement's row in the queue. The repeat and the check are None where the run has only one."""

    case: str
    repeat: int | None
    check: str | None
    """In the first words of its question."""
    status: QueueStatus
    is_to_do: bool


class CaseEntry(NamedTuple):
    """A case's row in the queue."""

    name: str
    gist: str
    """The first telling words of its task."""
    listed: int
    to_do: int
    status: QueueStatus
    """That of its listed judgements, or the most notable where they differ."""


class ReadingPlace(NamedTuple):
    """How far a reviewer has got in a transcript, in terms of the blocks that it is shown as."""

    block: int
    offset: int
    chosen: int
    opened: tuple[int, ...]


class GridValue(NamedTuple):
    """A judgement's final value."""

    value: str | None
    passes: bool | None
    is_score: bool
    decided: bool


class GridCell(NamedTuple):
    slot: int
    final: GridValue | None
    """None while it is hidden."""


class GridRow(NamedTuple):
    """One check of a case, with a cell for each repeat that has it."""

    check: str
    cells: dict[int, GridCell]


class GateChange(NamedTuple):
    """How a gate would move."""

    title: str
    figure_before: str
    figure_after: str
    outcome_before: Outcome
    outcome_after: Outcome


class OverturnEffect(NamedTuple):
    """What overturning a judgement would do to its case and to the gates."""

    case_before: Outcome
    case_after: Outcome
    still_failing: list[Place]
    gates: list[GateChange]


class CaseView(NamedTuple):
    """The case around the judgement on view."""

    grid: list[GridRow]
    effect: OverturnEffect | None
