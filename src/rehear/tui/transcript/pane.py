"""The transcript's pane: it opens at what the verdict turns on, and steps by turn and by tool call."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from textual.strip import Strip

from rehear.model.details import Attachment
from rehear.model.task import task_of
from rehear.present.terminal import Styles
from rehear.review.quotes import REASON_CHARACTERS_READ, quotes
from rehear.tui.transcript import passages
from rehear.tui.transcript.block_pane import BlockPane
from rehear.tui.transcript.blocks import HEADING
from rehear.tui.transcript.outline import (
    deciding_blocks,
    final_answer_in,
    fold_to_fit,
    rows_when_whole,
    summary_of_calls,
)
from rehear.tui.transcript.passages import Passage
from rehear.tui.transcript.rows import Position
from rehear.tui.transcript.turns import blocks_of
from rehear.tui.widgets.strips import strip_of
from rehear.workspace.session.views import JudgementView, ReadingPlace

_SHORTEST_EVIDENCE = 14
_IN_APOSTROPHES = re.compile(r"(?<!\w)['‘](\w[^\n]{13,400}?)['’](?!\w)")
_MOST_QUOTES = 4


def quoted_texts(view: JudgementView) -> list[str]:
    """Return the passages that a judgement is about: its check's statement, and what the judge quotes."""
    grade = view.grade
    # Only a long passage between apostrophes is taken for a quote, and it never counts against a judge.
    reason = grade.reason[:REASON_CHARACTERS_READ] if grade and not grade.quote else ""
    in_apostrophes = _IN_APOSTROPHES.findall(reason)
    quoted = sorted([*(quotes(grade) if grade else []), *in_apostrophes[:_MOST_QUOTES]], key=len, reverse=True)
    return [*filter(None, [view.check.about]), *quoted]


class TranscriptPane(BlockPane):
    def __init__(self, id: str = "transcript") -> None:
        super().__init__(id)
        self.quotes: list[Passage] = []
        self._quoted_texts: list[str] = []
        self._deciding: list[int] = []
        self._has_calls = False
        self._opens_at_quote = False
        self._is_untouched = False
        """It still shows its first screen, which is made anew for each size."""
        self._stepped_open: list[int] = []
        """The blocks that the last step opened. The next one folds them again."""

    def show(self, view: JudgementView, attachments: Sequence[Attachment] = ()) -> None:
        """Show a trial at the first quote that is really in it, or else at the agent's deciding act."""
        judges_words = " ".join([view.grade.reason, view.grade.quote]) if view.grade else ""
        judges_words = f"{judges_words[-4000:]} {view.check.question[:1000]}"
        self.set_blocks(blocks_of(view.trial, judges_words, attachments))
        self._quoted_texts = quoted_texts(view)
        self._find_quotes()
        self._has_calls = any(block.kind == "call" for block in self.blocks)
        numbers = {block: number for number, block in enumerate(self.blocks)}
        self._deciding = [numbers[block] for block in deciding_blocks(self.blocks, judges_words)]
        self._opens_at_quote = bool(self.quotes) and self._is_evidence(self.quotes[0], view)
        if self._opens_at_quote:
            self._deciding = list(dict.fromkeys([self.quotes[0].block, *self._deciding]))
        self.highlight()
        self._stepped_open = []
        self._is_untouched = True
        self.redraw()

    def _is_evidence(self, quote: Passage, view: JudgementView) -> bool:
        """Return whether a quote is what was judged. A reason also quotes the task, the working and single words."""
        if view.check.about or (view.grade and view.grade.quote):
            return True
        block = self.blocks[quote.block]
        words = block.text[quote.start : quote.stop]
        is_from_task = block.kind in ("user", "system") or words in task_of(view.trial)
        return len(words) >= _SHORTEST_EVIDENCE and not is_from_task and final_answer_in(block) is None

    def _find_quotes(self) -> None:
        located = (passages.quoted(self.blocks, text) for text in self._quoted_texts)
        found = list(dict.fromkeys(passage for passage in located if passage))
        self.quotes = sorted(found, key=lambda quote: self.blocks[quote.block].kind in ("user", "system"))

    def highlighted(self) -> Iterable[tuple[str, Sequence[Passage]]]:
        return [("quote", self.quotes), *super().highlighted()]

    def set_verbatim(self, verbatim: bool) -> None:
        for block in self.blocks:
            block.set_verbatim(verbatim)
        self._find_quotes()
        super().set_verbatim(verbatim)

    # The first screen

    def top_for_place(self) -> Position:
        if not self._is_untouched:
            return super().top_for_place()
        deciding = [self.blocks[number] for number in self._deciding]
        fold_to_fit(self.blocks, deciding, self.text_width, self.size.height)
        self.chosen = self._last_wanted = self._deciding[0]
        self._place = self._opening_place()
        self._place_is_top = False
        last_top = self.rows.back(self.rows.last(), self.size.height - 1)
        top = min(self._with_the_ending(super().top_for_place()), last_top)
        return self._above_a_whole_block(top) if self._has_calls else top

    def strips(self, rows: range, width: int, styles: Styles) -> Iterator[Strip]:
        """On the first screen, the top row sums up the calls that are out of view above it."""
        strips = super().strips(rows, width, styles)
        is_cut_above = bool(self._in_view) and self.top.block > 0 and self.top != self._place_row()
        if self._is_untouched and self._has_calls and is_cut_above:
            next(strips)
            begun_in_view = (row.block for row in self._in_view[1:] if row == self.rows.first(row.block))
            above = self.blocks[: next(begun_in_view, self.chosen)]
            yield strip_of(summary_of_calls(above, styles), width, styles)
        yield from strips

    def _place_row(self) -> Position:
        return self.rows.holding(self._place.block, self._place.start)

    def _above_a_whole_block(self, top: Position) -> Position:
        """Return a top row after which a block begins, as the rest of a call tells little without its name."""
        second = next(islice(self.rows.onward(top), 1, None), top)
        if second == self.rows.first(second.block) or second.block >= self.chosen:
            return top
        higher = self.rows.back(self.rows.first(second.block), 1)
        still_shown = islice(self.rows.onward(higher), self.size.height)
        return higher if self.rows.last(self.chosen) in still_shown else self.rows.last(second.block)

    def _opening_place(self) -> Passage:
        if self._opens_at_quote and self.quotes:
            return self.quotes[0]
        final_answer = final_answer_in(self.blocks[self.chosen])
        offset = HEADING if final_answer is None else final_answer
        return Passage(self.chosen, offset, offset)

    def _with_the_ending(self, top: Position) -> Position:
        """Return a later top row if that shows the end of the other deciding blocks too, and keeps the place."""
        for_the_ending = self.rows.back(self.rows.last(max(self._deciding)), self.size.height - 1)
        is_better = top < for_the_ending < self._place_row() and max(self._deciding) > self.chosen
        return for_the_ending if is_better else top

    def rows_wanted(self, width: int, most: int) -> int:
        """Return about how many rows would show every block open, counting no further than `most`."""
        return min(most, sum(rows_when_whole(block, width) for block in self.blocks[:most]))

    def go_to(self, passage: Passage, *, at_top: bool = False, through: int = 0) -> None:
        self._is_untouched = False
        super().go_to(passage, at_top=at_top, through=through)

    def _scroll_to_row(self, top: Position) -> None:
        self._is_untouched = False
        super()._scroll_to_row(top)

    def toggle_all(self) -> None:
        """Open every fold, or go back to the outline if they are all open."""
        self._stepped_open = []
        if any(block.folded for block in self.blocks):
            super().toggle_all()
        else:
            self._is_untouched = True
            self.redraw()

    # Stepping

    @property
    def turn(self) -> int | None:
        """The number of the chosen turn, or None if something else is chosen."""
        return (self.blocks[self.chosen].turn or None) if self.blocks else None

    def open_turn(self, turn: int) -> bool:
        """Open the turn with this number. Returns whether there is one."""
        numbers = [number for number, block in enumerate(self.blocks) if block.turn == turn]
        if numbers:
            self._step(numbers)
        return bool(numbers)

    def step_to_turn(self, direction: int) -> bool:
        """Open the next turn or file, or with -1 the one before. Returns whether there was one."""
        here = self.blocks[self.chosen].turn
        ahead = (number for number in self._beyond(direction) if not here or self.blocks[number].turn != here)
        if (target := next(ahead, None)) is None:
            return False
        turn = self.blocks[target].turn
        self._step([number for number, block in enumerate(self.blocks) if block.turn == turn] if turn else [target])
        return True

    def step_to_call(self, direction: int) -> bool:
        """Open the next tool call with its result, or with -1 the one before. Returns whether there was one."""
        target = next((number for number in self._beyond(direction) if self.blocks[number].kind == "call"), None)
        if target is None:
            return False
        results = [number for number, block in enumerate(self.blocks) if block.answers is self.blocks[target]]
        self._step([target, *results])
        return True

    def _beyond(self, direction: int) -> range:
        return range(self.chosen + direction, len(self.blocks) if direction > 0 else -1, direction)

    def _step(self, numbers: list[int]) -> None:
        for number in self._stepped_open:
            self.blocks[number].folded = True
        self._stepped_open = [number for number in numbers if self.blocks[number].folded]
        for number in self._stepped_open:
            self.blocks[number].folded = False
        self.go_to(Passage(numbers[0], HEADING, HEADING), through=numbers[-1])

    # Coming back

    def reading_place(self) -> ReadingPlace | None:
        """Return how far the reader has got, or None if they have not left the first screen."""
        if self._is_untouched or not self._in_view:
            return None
        opened = tuple(number for number, block in enumerate(self.blocks) if not block.folded)
        return ReadingPlace(self.top.block, self.rows.offset_of(self.top), self.chosen, opened)

    def resume(self, place: ReadingPlace) -> None:
        """Show the transcript as it was left."""
        opened = set(place.opened)
        for number, block in enumerate(self.blocks):
            block.folded = number not in opened
        last = len(self.blocks) - 1
        self.go_to(Passage(min(place.block, last), place.offset, place.offset), at_top=True)
        self.chosen = min(place.chosen, last)
        self.redraw()
