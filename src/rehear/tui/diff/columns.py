"""Laying the pieces of a diff out as rows: side by side where there is room, and else one above the other."""

from itertools import zip_longest
from typing import NamedTuple

from rich.text import Text

from rehear.model.text import one_line, unhidden
from rehear.present.terminal import Styles, wrap
from rehear.tui.diff.entries import Fold, Heading, Label, Piece
from rehear.tui.diff.hunks import Hunk, differing_words
from rehear.tui.typeset.colouring import hanging

_SIDE_BY_SIDE = 107
"""The width that a screen of 110 columns leaves for the rows."""
_STACKED_PREVIEW_ROWS = 2
_DIVIDER = " │ "
_INDENT = 6
"""A sign, a turn's number, and a space."""


class Side(NamedTuple):
    """How one of the two trials is marked."""

    sign: str
    tone: str


class Columns(NamedTuple):
    """A layout for one width and one theme."""

    width: int
    styles: Styles
    sides: tuple[Side, Side]

    @property
    def is_stacked(self) -> bool:
        return self.width < _SIDE_BY_SIDE

    @property
    def side_width(self) -> int:
        return self.width if self.is_stacked else (self.width - len(_DIVIDER)) // 2

    def rows(self, piece: Piece) -> list[Text]:
        """Return a piece's rows, of which there is at least one."""
        if isinstance(piece, Fold):
            return [self.rule(f"▸ {piece.words}", "dim", "┄")]
        if isinstance(piece, Heading):
            return self._heading_rows(piece)
        return self._hunk_rows(piece)

    def rule(self, words: str, tone: str, dash: str) -> Text:
        """Return a line across both sides, with some words in it."""
        line_style = self.styles["line" if tone == "dim" else tone]
        rule = Text.assemble((dash * (_INDENT - 1), line_style), (f" {one_line(words)} ", self.styles[tone]))
        return rule.append(dash * (self.width - rule.cell_len), line_style)

    def _heading_rows(self, heading: Heading) -> list[Text]:
        labels = heading.own, heading.other
        if self.is_stacked and (shared := _shared_label(heading)):
            return self._label_rows(shared, Text(shared.preview, self.styles["dim"]), heading, Side("±", "dim"))
        previews = self._marked(
            *(label and label.preview for label in labels), is_same=bool(heading.sign), is_loud=False
        )
        own, other = (
            self._label_rows(label, preview, heading, side) if label else []
            for label, preview, side in zip(labels, previews, self.sides, strict=True)
        )
        return self._together(own, other, once=bool(heading.sign))

    def _label_rows(self, label: Label, preview: Text, heading: Heading, side: Side) -> list[Text]:
        styles = self.styles
        is_dim = bool(heading.sign) and heading.is_folded
        line = Text.assemble((one_line(label.title, 100), styles["dim"] if is_dim else f"bold {styles[label.tone]}"))
        if label.warning:
            line.append(f"  ⚠ {one_line(label.warning, 60)}", styles["warn"])
        line.append("  ").append_text(preview).rstrip()
        most = min(heading.rows, _STACKED_PREVIEW_ROWS) if self.is_stacked else heading.rows
        sign = (heading.sign, styles["dim"]) if heading.sign else (side.sign, styles[side.tone])
        return [
            Text.assemble(sign, (f"{'' if at else label.turn or '':>{_INDENT - 2}} ", styles["dim"]), row)
            for at, row in enumerate(_abridged(line, self._text_width, most))
        ]

    def _hunk_rows(self, hunk: Hunk) -> list[Text]:
        texts = self._marked(*(text and unhidden(text) for text in hunk), is_same=hunk.is_same, is_loud=True)
        own, other = (
            [] if plain is None else self._text_rows(text, Side(" ", "") if hunk.is_same else side)
            for plain, text, side in zip(hunk, texts, self.sides, strict=True)
        )
        return self._together(own, other, once=hunk.is_same)

    def _text_rows(self, text: Text, side: Side) -> list[Text]:
        margin = Text.assemble((side.sign.ljust(_INDENT), self.styles[side.tone]))
        return [margin + row for line in text.split("\n", allow_blank=True) for row in hanging(line, self._text_width)]

    def _marked(self, own: str | None, other: str | None, *, is_same: bool, is_loud: bool) -> list[Text]:
        """Return two texts with the words in which they differ underlined, or both dim if they count as the same.

        Only `is_loud` marks are coloured, so that those in folded talk do not draw the eye from the parting.
        """
        texts = [Text.assemble((plain or "", self.styles["dim" if is_same else ""])) for plain in (own, other)]
        if own and other and not is_same:
            for text, spans, side in zip(texts, differing_words(own, other), self.sides, strict=True):
                for start, stop in spans:
                    text.stylize(f"bold underline {self.styles[side.tone]}" if is_loud else "underline", start, stop)
        return texts

    @property
    def _text_width(self) -> int:
        return max(1, self.side_width - _INDENT)

    def _together(self, own: list[Text], other: list[Text], *, once: bool) -> list[Text]:
        """Return the rows of both sides. Stacked, what is `once` is given for one side only."""
        if self.is_stacked:
            return (own or other) if once else own + other
        rows = []
        for left, right in zip_longest(own, other, fillvalue=Text()):
            row = left.copy()
            row.truncate(self.side_width, overflow="crop", pad=True)
            rows.append(row.append(_DIVIDER, self.styles["line"]).append_text(right))
        return rows


def _shared_label(heading: Heading) -> Label | None:
    """Return one label for both sides of a difference, if no more than their turns would tell them apart."""
    own, other = heading.own, heading.other
    if heading.sign or heading.is_folded or not own or not other or own != other._replace(turn=own.turn):
        return None
    return own if own.turn == other.turn else own._replace(preview=f"(+ turn {other.turn}) {own.preview}")


def _abridged(line: Text, width: int, most: int) -> list[Text]:
    """Return a line as so many rows at most. An ellipsis shows a cut."""
    rows = wrap(line, width) if most > 1 else [line]
    if len(rows) > most:
        rows = rows[:most]
        rows[-1].rstrip()
        rows[-1].append("…")
    rows[-1].truncate(width, overflow="ellipsis")
    return rows
