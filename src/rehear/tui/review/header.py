"""The top line, with the run's progress and its result so far, and the title that says which trial is on view."""

from collections.abc import Sequence

from rich.text import Text

from rehear.model.base import Labels
from rehear.model.text import one_line
from rehear.present import words
from rehear.present.run_names import shortened
from rehear.present.terminal import Styles
from rehear.tui.review.settling import countdown
from rehear.workspace.session.team import TeamView
from rehear.workspace.session.views import GroupStanding, JudgementView, Progress, Standing

_SHORTEST_SUBTITLE = 14
_WIDE = 100
"""Below this width the team's state takes the place of the bar."""
_ROOM_FOR_THE_REST = 48
"""How many cells the progress and the shortest result need."""


def header_line(
    title: str,
    subtitle: str,
    progress: Progress,
    standing: Standing | None,
    team: TeamView | None,
    width: int,
    styles: Styles,
) -> Text:
    """Return the top line. Its right side is the fullest wording of the result that fits."""
    link = _link_text(team, styles, is_short=width < _WIDE) if team else Text()
    room = max(14, min(width - _ROOM_FOR_THE_REST - link.cell_len, width * 2 // 5))
    left = Text.assemble(" ", (shortened(title, room), "bold"))
    if subtitle and (room_left := room - left.cell_len) >= min(len(subtitle), _SHORTEST_SUBTITLE):
        left.append(f" {shortened(subtitle, room_left)}", styles["dim"])
    left.append(f"  {progress.done:,} of {progress.asked:,} decided ")
    bar_width = 20 if width >= 140 else 8
    if team and width < _WIDE:
        bar_width = 0
    filled = bar_width * progress.done // progress.asked if progress.asked else bar_width
    left.append("━" * filled, styles["accent"])
    left.append("━" * (bar_width - filled), styles["line"])
    left.append_text(link)
    wordings = _wordings(standing, styles)
    fitting = (wording for wording in wordings if left.cell_len + wording.cell_len + 3 <= width)
    return _spread(left, next(fitting, wordings[-1]), width)


def _link_text(team: TeamView, styles: Styles, *, is_short: bool) -> Text:
    if team.is_online:
        return Text(f" team +{team.others}" if team.others else " team", styles["dim"])
    unsent = f", {team.unsent:,} to send" if team.unsent and not is_short else ""
    return Text(f" team offline{unsent}", styles["warn"])


def _wordings(standing: Standing | None, styles: Styles) -> list[Text]:
    """Return the result so far in several wordings, from the fullest to the shortest."""
    if standing is None:
        return [Text("blind review", styles["warn"])]
    finality = _finality(standing, styles)
    if standing.verdict is None:
        figures = [Text(f"{standing.overturned:,} overturned")]
        if standing.agreement.estimate is not None:
            figures.append(Text(f"agreement {words.estimate(standing.agreement)}"))
        return _each_ending_in(finality, [figures, figures[-1:], figures[:1], []])
    verdict = words.outcome(standing.verdict)
    tone = words.verdict_phrase(standing.verdict, settled=standing.settled, provisional=standing.provisional).tone
    badge = Text.assemble((f" {verdict.text} ", styles[f"{tone} badge"]), " ", finality)
    groups = [_group_text(group, styles) for group in standing.groups]
    troubled = [text for group, text in zip(standing.groups, groups, strict=True) if group.outcome != "pass"]
    return _each_ending_in(badge, [groups, troubled, troubled[:1], []])


def _finality(standing: Standing, styles: Styles) -> Text:
    if standing.audit and standing.settled:
        rest = "comparison" if standing.audit.is_comparison else "other gates"
        return Text.assemble(("settled", styles["strong"]), (f" · {rest}: {countdown(standing.audit)}", styles["dim"]))
    if standing.audit:
        return Text(countdown(standing.audit), styles["accent"])
    if standing.verdict not in ("pass", "fail"):
        return Text("provisional" if standing.provisional else "reviewed", styles["dim"])
    word = words.standing(settled=standing.settled, provisional=standing.provisional)
    return Text(word, styles["strong" if standing.settled else "dim"])


def _each_ending_in(ending: Text, wordings: Sequence[list[Text]]) -> list[Text]:
    return [Text("   ").join([*parts, ending]) for parts in wordings]


def _group_text(group: GroupStanding, styles: Styles) -> Text:
    outcome = words.outcome(group.outcome)
    word = "?" if group.outcome == "undetermined" else outcome.text
    return Text.assemble(f"{one_line(group.name, 20)} {group.figure} ", (word, styles[outcome.tone]))


def place_text(view: JudgementView) -> str:
    """Return a judgement's case, and its repeat where there are several."""
    place = view.place
    case = shortened(words.case_name(place.case), 40)
    if place.repeat > max(view.repeats, 1):
        return f"{case} · repeat {place.repeat}"
    return f"{case} · repeat {place.repeat} of {view.repeats}" if view.repeats > 1 else case


def trial_title(view: JudgementView, styles: Styles) -> Text:
    """Return the title of the transcript's pane: the trial's place, and then its labels."""
    labels = f" · {one_line(_labels_text(view.trial.labels))}" if view.trial.labels else ""
    return Text.assemble(place_text(view), (labels, styles["dim"]))


def _labels_text(labels: Labels) -> str:
    """Return a trial's labels, the shortest first, so that the most of them fit."""
    by_length = sorted(labels.items(), key=lambda label: sum(map(len, label[1])))
    return " · ".join(key if values == ("true",) else f"{key}={','.join(values)}" for key, values in by_length)


def _spread(left: Text, right: Text, width: int) -> Text:
    """Return a line with one text at each end."""
    return Text.assemble(left, " " * max(2, width - left.cell_len - right.cell_len - 1), right)
