"""What the case's pane says: what overturning would do, and a grid of the case's checks and repeats."""

from collections.abc import Iterator
from typing import TypeVar

from rich.text import Text

from rehear.model.ledger import Place
from rehear.model.text import first_few, one_line, visible
from rehear.present import words
from rehear.present.terminal import Styles
from rehear.workspace.session.views import CaseView, GateChange, GridCell, GridRow, JudgementView, OverturnEffect

T = TypeVar("T")
_MOST_GATES = 4
_MOST_ROWS = 14
_CELL_WIDTH = 4
_NARROWEST_NAME = 9
_ROOM_FOR_NAMES = 12
"""So much of the width is kept for the names of checks, however many repeats there are."""


class CaseText:
    """The parts of the case's pane for one judgement."""

    def __init__(self, view: JudgementView, case: CaseView, styles: Styles) -> None:
        self._view = view
        self._case = case
        self._styles = styles

    def effect(self) -> Iterator[Text]:
        """Yield what overturning would do to the case and its gates."""
        effect = self._case.effect
        if effect is not None:
            yield Text.assemble((visible(self._effect_on_case(effect)), self._styles["dim"]))
            yield from map(self._effect_on_gate, effect.gates[:_MOST_GATES])

    def _effect_on_case(self, effect: OverturnEffect) -> str:
        if effect.case_after != effect.case_before:
            return f"Overturning makes the case {effect.case_after}."
        if effect.case_after == "pass":
            return "Overturning leaves the case passing."
        if effect.case_after == "undetermined":
            return "Overturning leaves the case undetermined."
        names = self._short_names(effect.still_failing)
        verb = "fails" if len(names) == 1 else "fail"
        return f"Overturning leaves the case failing: {first_few(names, 3)} also {verb}."

    def _short_names(self, places: list[Place]) -> list[str]:
        """Name other judgements of the case by check, by repeat or by both: by whatever differs from this one."""
        here = self._view.place
        checks_differ = any(place.check != here.check for place in places)
        repeats_differ = any(place.repeat != here.repeat for place in places)
        names = []
        for place in places:
            check = one_line(place.check, 30) if checks_differ else ""
            repeat = f"r{place.repeat}" if repeats_differ else ""
            names.append(f"{check} {repeat}".strip())
        return names

    def _effect_on_gate(self, gate: GateChange) -> Text:
        dim = self._styles["dim"]
        outcome = words.outcome(gate.outcome_after)
        text = Text.assemble((f"{one_line(gate.title, 60)} {gate.figure_before} → {gate.figure_after}, ", dim))
        if gate.outcome_after == gate.outcome_before:
            return text.append(f"still {outcome.text}", dim)
        return text.append(f"turns {outcome.text}", self._styles[outcome.tone])

    def grid(self, width: int) -> Iterator[Text]:
        """Yield a row for each check and a column for each repeat, as many as fit round the judgement on view."""
        all_rows = self._case.grid
        total = sum(len(row.cells) for row in all_rows)
        if total < 2:
            return
        all_repeats = sorted({repeat for row in all_rows for repeat in row.cells})
        repeats = _around(all_repeats, self._view.place.repeat, max(1, (width - _ROOM_FOR_NAMES) // _CELL_WIDTH))
        current = next(row for row in all_rows if any(cell.slot == self._view.slot for cell in row.cells.values()))
        rows = _around(all_rows, current, _MOST_ROWS)
        longest_name = max(_NARROWEST_NAME, *(len(row.check) for row in rows))
        name_width = min(longest_name, width - _CELL_WIDTH * len(repeats) - 1)
        headings = "check".ljust(name_width + 1) + "".join(f" r{repeat}".ljust(_CELL_WIDTH) for repeat in repeats)
        yield Text.assemble((headings, self._styles["dim"]))
        for row in rows:
            yield self._row(row, repeats, name_width, is_current=row is current)
        if left_out := total - sum(repeat in row.cells for row in rows for repeat in repeats):
            yield Text.assemble((f"and {left_out:,} more", self._styles["dim"]))

    def _row(self, row: GridRow, repeats: list[int], name_width: int, is_current: bool) -> Text:
        name = Text.assemble((one_line(row.check), "" if is_current else self._styles["dim"]))
        name.truncate(name_width, overflow="ellipsis", pad=True)
        return Text.assemble(name, " ", *(self._cell(row.cells.get(repeat)) for repeat in repeats))

    def _cell(self, cell: GridCell | None) -> Text:
        symbol = _symbol(cell)
        final = cell.final if cell else None
        shown = f"[{symbol}]" if cell and cell.slot == self._view.slot else f" {symbol}"
        text = Text(shown.ljust(_CELL_WIDTH), self._styles[words.side_tone(final.passes) if final else "dim"])
        if final and final.decided:
            text.stylize("underline", 1, 1 + len(symbol))
        return text


def _symbol(cell: GridCell | None) -> str:
    """Return a judgement's final value in one or two characters."""
    if cell is None:
        return "–"
    final = cell.final
    if final is None:
        return "·"
    if final.value is None:
        return "?"
    if final.is_score and len(final.value) <= 2:
        return final.value
    return "ok" if final.passes else "F"


def _around(entries: list[T], current: T, most: int) -> list[T]:
    """Return at most `most` neighbouring entries, with the current one as near their middle as can be."""
    start = max(0, min(entries.index(current) - most // 2, len(entries) - most))
    return entries[start : start + most]
