"""The transcript's pane, with the tested model's answers beside its opponent's where a trial has both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rich.text import Text
from textual.strip import Strip

from rehear.model.details import Attachment
from rehear.model.preference import OPPONENT, has_opponent
from rehear.model.records import Message
from rehear.present.terminal import Styles
from rehear.review.resolve import Resolution
from rehear.tui.transcript.blocks import HEADING, Block
from rehear.tui.transcript.outline import rows_when_whole
from rehear.tui.transcript.pair_headings import column_headings, side_names
from rehear.tui.transcript.paired_rows import PairedRows
from rehear.tui.transcript.pane import TranscriptPane
from rehear.tui.transcript.passages import Passage
from rehear.tui.transcript.rows import Position, Rows
from rehear.tui.widgets.pane import styles_of
from rehear.tui.widgets.strips import strip_of
from rehear.workspace.session.views import JudgementView

_NARROWEST_FOR_COLUMNS = 64
_WIDEST = 220
_LONGEST_IN_A_COLUMN = 40_000
"""In characters. A pair is laid out whole, which would be slow for a longer answer."""
_MOST_ROWS_OF_A_REQUEST = 2


class PairPane(TranscriptPane):
    """Answers that are more than a text, such as those with tool calls, follow one another as in any transcript."""

    def __init__(self) -> None:
        super().__init__()
        self._view: JudgementView | None = None
        """None unless its trial has an opponent."""
        self._pairs: dict[int, int] = {}
        """The opponent's block for each of the tested model's, by number."""

    @property
    def has_columns(self) -> bool:
        """Whether the answers stand side by side."""
        return bool(self._pairs) and self.app.size.width >= _NARROWEST_FOR_COLUMNS

    def show(self, view: JudgementView, attachments: Sequence[Attachment] = ()) -> None:
        self._view = view if has_opponent(view.trial) else None
        super().show(view, attachments)

    def update_headings(self, view: JudgementView) -> None:
        """Take a newer view of the same judgement, as the headings mark the judge's choice and people's."""
        if self._view:
            self._view = view
            self.rows.wrapped.clear()

    def set_blocks(self, blocks: list[Block]) -> None:
        self._pairs = {}
        if self._view:
            messages = self._view.trial.messages
            self._pairs = _pairs_in(blocks, messages)
            names = dict(zip(("assistant", OPPONENT), side_names(self._view), strict=True))
            for block in blocks:
                if block.kind in ("agent", "user") and (name := names.get(messages[block.turn - 1].role)):
                    block.lead = ", ".join(filter(None, (name, block.name)))
            for right in self._pairs.values():
                blocks[right].kind, blocks[right].tone = "agent", "tool"
        super().set_blocks(blocks)

    @property
    def text_width(self) -> int:
        return min(self.size.width - 1, _WIDEST) if self._pairs else super().text_width

    def new_rows(self) -> Rows:
        """Return the rows, after giving each paired block the lead that it needs: none under a heading."""
        view = self._view
        styles = styles_of(self)
        if view is None:
            return super().new_rows()
        for pair in self._pairs.items():
            for number, name in zip(pair, side_names(view), strict=True):
                block = self.blocks[number]
                block.gutter = None
                block.lead = "" if self.has_columns else f"── {name}"
                block.lead += "" if block.raw.strip() else " (empty)"
        if not self.has_columns:
            return super().new_rows()
        return PairedRows(self.blocks, self.text_width, styles, self._pairs, self._headings)

    def _headings(self, left: int, width: int) -> tuple[Text, Text]:
        if self._view is None:
            return Text(), Text()
        # Only the last pair is marked with who prefers which.
        view = self._view
        if left != max(self._pairs):
            view = replace(view, judge_value=None, resolution=Resolution())
        return column_headings(view, width, styles_of(self))

    def top_for_place(self) -> Position:
        """The first screen shows the last pair from its start, with all before it a line each."""
        if not (self._is_untouched and self._pairs):
            return super().top_for_place()
        last = max(self._pairs)
        for number, block in enumerate(self.blocks):
            block.folded = number < last and rows_when_whole(block, self.text_width) > _MOST_ROWS_OF_A_REQUEST
        self.chosen = last
        self._place = Passage(last, HEADING, HEADING)
        self._place_is_top = True
        return self.rows.first(last)

    def rows_wanted(self, width: int, most: int) -> int:
        if not self.has_columns:
            return super().rows_wanted(width, most)
        rights = {right: self.blocks[right] for right in self._pairs.values()}
        wanted = 0
        for number, block in enumerate(self.blocks[:most]):
            if number in self._pairs:
                wanted += 1 + max(rows_when_whole(side, width // 2) for side in (block, rights[self._pairs[number]]))
            elif number not in rights:
                wanted += rows_when_whole(block, width)
        return min(most, wanted)

    def strips(self, rows: range, width: int, styles: Styles) -> Iterator[Strip]:
        """Within a pair, the top row always names the columns."""
        paired = self.rows
        if not isinstance(paired, PairedRows):
            yield from super().strips(rows, width, styles)
            return
        for position, strip in zip(self._in_view, super().strips(rows, width, styles), strict=False):
            if not paired.is_paired(position.block):
                yield strip
            elif position == self.top or not position.row:
                yield strip_of(Text("  ") + paired.heading(position.block), width, styles, styles["bar"])
            else:
                yield strip

    def _toggle(self, number: int) -> None:
        if number in self._pairs:
            self.blocks[self._pairs[number]].folded = not self.blocks[number].folded
        super()._toggle(number)

    def _beyond(self, direction: int) -> range:
        beyond = super()._beyond(direction)
        # The right column is reached together with the left.
        return beyond[1:] if self.has_columns and beyond and beyond[0] in self._pairs.values() else beyond

    def _step(self, numbers: list[int]) -> None:
        super()._step([*numbers, *(self._pairs[number] for number in numbers if number in self._pairs)])


def _pairs_in(blocks: Sequence[Block], messages: Sequence[Message]) -> dict[int, int]:
    """Return each block that is the tested model's whole answer, with the one after it that is the opponent's."""
    roles = [messages[block.turn - 1].role if block.turn else "" for block in blocks]
    pairs = {}
    for left, right in pairwise(range(len(blocks))):
        is_whole = {*roles[max(0, left - 1) : left], *roles[right + 1 : right + 2]}.isdisjoint(("assistant", OPPONENT))
        is_text = (blocks[left].kind, blocks[right].kind) == ("agent", "user")
        is_short = max(len(blocks[left].raw), len(blocks[right].raw)) <= _LONGEST_IN_A_COLUMN
        if roles[right] == OPPONENT and is_whole and is_text and is_short:
            pairs[left] = right
    return pairs
