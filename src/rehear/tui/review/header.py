"""The lines above the panes: the run's progress and result so far, and the question."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from rehear.model.base import Labels
from rehear.model.text import one_line
from rehear.present import words
from rehear.present.terminal import Styles, wrap
from rehear.workspace.session.views import GroupStanding, JudgementView, Progress, Standing

_WHY_QUEUED = {
    "fail": "judge fail",
    "no_answer": "no answer",
    "sample": "sampled pass",
    "contested": "contested fail",
    "policy": "required by policy",
    "suspect": "suspect pass",
    "slip": "behind a slip",
    "disputed": "disputed",
    None: "not queued",
}
_QUESTION_LINES = 3


def header_line(title: str, progress: Progress, standing: Standing | None, width: int, styles: Styles) -> Text:
    """Return the top line. Its right side is the fullest wording of the result that fits."""
    left = Text.assemble(" ", (one_line(title, max(14, width // 4)), "bold"))
    left.append(f"  {progress.done:,} of {progress.asked:,} decided ")
    bar_width = 20 if width >= 140 else 8
    filled = bar_width * progress.done // progress.asked if progress.asked else bar_width
    left.append("━" * filled, styles["accent"])
    left.append("━" * (bar_width - filled), styles["line"])
    wordings = _wordings(standing, styles)
    fitting = (wording for wording in wordings if left.cell_len + wording.cell_len + 3 <= width)
    return _spread(left, next(fitting, wordings[-1]), width)


def _wordings(standing: Standing | None, styles: Styles) -> list[Text]:
    """Return the result so far in several wordings, from the fullest to the shortest."""
    if standing is None:
        return [Text("blind review", styles["warn"])]
    finality = Text("provisional" if standing.provisional else "final", styles["dim"])
    if standing.verdict is None:
        figures = [Text(f"{standing.overturned:,} overturned")]
        if standing.agreement.estimate is not None:
            figures.append(Text(f"agreement {words.estimate(standing.agreement)}"))
        return _each_ending_in(finality, [figures, figures[-1:], figures[:1], []])
    verdict = words.outcome(standing.verdict)
    badge = Text.assemble((f" {verdict.text} ", styles[f"{verdict.tone} badge"]), " ", finality)
    groups = [_group_text(group, styles) for group in standing.groups]
    troubled = [text for group, text in zip(standing.groups, groups, strict=True) if group.outcome != "pass"]
    return _each_ending_in(badge, [groups, troubled, troubled[:1], []])


def _each_ending_in(ending: Text, wordings: Sequence[list[Text]]) -> list[Text]:
    return [Text("   ").join([*parts, ending]) for parts in wordings]


def _group_text(group: GroupStanding, styles: Styles) -> Text:
    outcome = words.outcome(group.outcome)
    word = "?" if group.outcome == "undetermined" else outcome.text
    return Text.assemble(f"{one_line(group.name, 20)} {group.figure} ", (word, styles[outcome.tone]))


class Question(NamedTuple):
    lines: list[Text]
    is_cut: bool


def question_lines(view: JudgementView, width: int, styles: Styles) -> Question:
    """Return a line that says where the judgement stands and why it is queued, and then its question."""
    why = Text(_WHY_QUEUED[view.why] if view.judge_value else "", styles["dim"])
    where = Text(f" {_place_text(view)}", styles["dim"])
    room_for_labels = width - where.cell_len - why.cell_len - 7
    if view.trial.labels and room_for_labels > 12:
        where.append(f" · {one_line(_labels_text(view.trial.labels), room_for_labels)}")
    where.truncate(max(width - why.cell_len - 3, 8), overflow="ellipsis")
    question = wrap(Text.assemble((one_line(view.check.question, 2000), "bold")), width - 2, 1)
    is_cut = len(question) > _QUESTION_LINES
    if is_cut:
        question[_QUESTION_LINES - 1].append("…")
    return Question([_spread(where, why, width), *question[:_QUESTION_LINES]], is_cut)


def _place_text(view: JudgementView) -> str:
    place = view.place
    parts = [one_line(words.case_name(place.case), 48)]
    if place.repeat > max(view.repeats, 1):
        parts.append(f"repeat {place.repeat}")
    elif view.repeats > 1:
        parts.append(f"repeat {place.repeat} of {view.repeats}")
    if place.check != view.check.question:
        parts.append(one_line(place.check, 40))
    return " · ".join(filter(None, parts))


def _labels_text(labels: Labels) -> str:
    """Return a trial's labels, the shortest first, so that the most of them fit."""
    by_length = sorted(labels.items(), key=lambda label: sum(map(len, label[1])))
    return " · ".join(key if values == ("true",) else f"{key}={','.join(values)}" for key, values in by_length)


def _spread(left: Text, right: Text, width: int) -> Text:
    """Return a line with one text at each end."""
    return Text.assemble(left, " " * max(2, width - left.cell_len - right.cell_len - 1), right)
