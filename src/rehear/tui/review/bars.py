"""The lines above and below the panes."""

from collections.abc import Iterable

from rich.text import Text

from rehear.model.text import one_line
from rehear.present import words
from rehear.present.terminal import Styles, wrap
from rehear.scoring.gates.rulings import Outcome, Ruling
from rehear.scoring.gates.verdicts import verdict_of
from rehear.scoring.strata import corrected_rates
from rehear.tui.keys import Keymap
from rehear.workspace.session.session import Session
from rehear.workspace.session.visibility import JudgementView

_WHY = {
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
QUESTION_LINES = 3


def spread(left: Text, right: Text, width: int) -> Text:
    return Text.assemble(left, " " * max(2, width - left.cell_len - right.cell_len - 1), right)


def header(session: Session, rulings: list[Ruling], width: int, styles: Styles) -> Text:
    done, asked = session.progress(session.run)
    left = Text.assemble(
        " ",
        (one_line(session.title_of(session.run), max(14, width // 4)), "bold"),
        f"  {done:,} of {asked:,} decided ",
    )
    size = 20 if width >= 140 else 8
    filled = size * done // asked if asked else size
    left.append("━" * filled, styles["accent"]).append("━" * (size - filled), styles["line"])
    options = [Text("blind review", styles["warn"])] if session.figures_hidden else _standing(session, rulings, styles)
    return spread(
        left,
        next((text for text in options if left.cell_len + text.cell_len + 3 <= width), options[-1]),
        width,
    )


def _standing(session: Session, rulings: list[Ruling], styles: Styles) -> list[Text]:
    """The result so far, from the fullest wording to the shortest."""
    state = session.state
    provisional = state.is_unfinished or any(ruling.provisional for ruling in rulings)
    tail = Text("provisional" if provisional else "final", styles["dim"])
    verdict = verdict_of(state, [ruling.outcome for ruling in rulings])
    if verdict is None:
        agreement = corrected_rates(state, state.judged_run.passes, state.judged_run.fails).agreement
        overturned = Text(f"{state.overturned.bit_count():,} overturned")
        figures = [
            overturned,
            *[Text(f"agreement {words.estimate(agreement)}")] * (agreement.estimate is not None),
        ]
        return [Text("   ").join([*parts, tail]) for parts in (figures, figures[-1:], figures[:1], [])]
    overall = words.outcome(verdict)
    badge = Text.assemble((f" {overall.text} ", styles[f"{overall.tone} badge"]), " ", tail)
    groups: dict[str, list[Ruling]] = {}
    for ruling in rulings:
        groups.setdefault(ruling.group or ruling.gate.name or ruling.gate.measure.replace("_", " "), []).append(ruling)
    chips: list[tuple[Outcome | None, Text]] = []
    for name, found in list(groups.items())[:40]:
        outcome, first = verdict_of(state, [ruling.outcome for ruling in found]), found[0]
        value = words.gate_figure(first)
        word = words.outcome(outcome)
        chips.append(
            (
                outcome,
                Text.assemble(
                    f"{one_line(name, 20)} {value} ",
                    (word.text if outcome != "undetermined" else "?", styles[word.tone]),
                ),
            )
        )
    troubled = [chip for outcome, chip in chips if outcome != "pass"]
    return [Text("   ").join([*parts, badge]) for parts in ([chip for _, chip in chips], troubled, troubled[:1], [])]


def question(shown: JudgementView, repeats: int, width: int, styles: Styles) -> tuple[list[Text], bool]:
    """Where we are and what is asked, and whether the question had to be cut."""
    place = shown.place
    parts = [
        one_line(words.case(place.case), 48),
        f"repeat {place.repeat}" + f" of {repeats}" * (place.repeat <= repeats)
        if max(repeats, place.repeat) > 1
        else "",
    ]
    parts.append(one_line(place.check, 40) if place.check != shown.check.question else "")
    where = Text(" " + " · ".join(filter(None, parts)), styles["dim"])
    why = Text(_WHY[shown.why] if shown.judge_value else "", styles["dim"])
    by_length = sorted(shown.trial.labels.items(), key=lambda label: sum(map(len, label[1])))
    labels = " · ".join(key if values == ("true",) else f"{key}={','.join(values)}" for key, values in by_length)
    if (room := width - where.cell_len - why.cell_len - 7) > 12 and labels:
        where.append(f" · {one_line(labels, room)}")
    where.truncate(max(width - why.cell_len - 3, 8), overflow="ellipsis")
    asked = wrap(Text.assemble((one_line(shown.check.question, 2000), "bold")), width - 2, 1)
    if cut := len(asked) > QUESTION_LINES:
        asked[QUESTION_LINES - 1].append("…")
    return [spread(where, why, width), *asked[:QUESTION_LINES]], cut


def key_bar(keymap: Keymap, offers: Iterable[tuple[str, str]], width: int, styles: Styles) -> Text:
    """As many of the offers as fit, and always the way to help and out. An action may be a literal key in brackets."""

    def entry(action: str, effect: str) -> Text:
        key = action[1:-1] if action.startswith("[") else "/".join(keymap[name] for name in action.split())
        return Text.assemble(" ", (key, styles["key"]), f" {one_line(effect, 40)} ")

    always, bar = Text.assemble(entry("help", "help"), entry("quit", "quit")), Text()
    for offer in offers:
        if bar.cell_len + (text := entry(*offer)).cell_len + always.cell_len <= width + 1:
            bar.append_text(text).append(" " * (width >= 140))
    bar.append_text(always).rstrip()
    return bar
