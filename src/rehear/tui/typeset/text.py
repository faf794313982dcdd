"""One text, cut into pieces that are set only when they come into view. So a huge text costs only a screenful."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rich.text import Text

from rehear.model.text import visible
from rehear.present.terminal import Styles
from rehear.tui.typeset.colouring import colour_code, colour_json, emphasise, hanging
from rehear.tui.typeset.pretty_json import LONGEST_FORMATTED, pretty_json

_LONGEST_PIECE = 2000
_FENCE = re.compile(r"^ *```(\w*)", re.MULTILINE)


class Highlight(NamedTuple):
    """A stretch of `TypesetText.text`, and the tone to show it in."""

    start: int
    stop: int
    tone: str


class TypesetText:
    """A text as pieces, each of which is a line or a part of a very long line."""

    def __init__(self, raw: str, *, file_name: str = "", verbatim: bool = False) -> None:
        """A `file_name` tells what language the text is in. A `verbatim` text is only wrapped."""
        self.raw = raw
        self._file_name = file_name
        self._verbatim = verbatim

    @cached_property
    def text(self) -> str:
        """The text that is searched. Every offset is into this."""
        return self._as_json or self.raw.rstrip().lstrip("\n")

    @cached_property
    def _as_json(self) -> str | None:
        return None if self._verbatim else pretty_json(self.raw)

    def piece_start(self, offset: int) -> int:
        """Return where the piece that holds an offset starts."""
        line_start = self.text.rfind("\n", 0, offset) + 1
        return offset - (offset - line_start) % _LONGEST_PIECE

    def piece_end(self, start: int) -> int:
        """Return where the piece after the one at `start` begins."""
        newline = self.text.find("\n", start, start + _LONGEST_PIECE)
        return min(len(self.text), start + _LONGEST_PIECE) if newline < 0 else newline + 1

    def rows(self, start: int, width: int, styles: Styles, highlights: Sequence[Highlight] = ()) -> list[Text]:
        """Return the screen rows of the piece at `start`. There is at least one, and none is wider than `width`."""
        end = self.piece_end(start)
        piece = self.text[start:end].rstrip("\r\n")

        def shown_at(offset: int) -> int:
            # A tab or a control character takes more room once it is made visible.
            return len(visible(piece[: max(0, offset - start)]))

        text = self._coloured(visible(piece), start, styles)
        for highlight in highlights:
            if highlight.start < end and highlight.stop > start:
                text.stylize(styles[highlight.tone], shown_at(highlight.start), shown_at(highlight.stop))
        return hanging(text, width)

    def all_rows(self, width: int, styles: Styles, highlights: Sequence[Highlight] = ()) -> Iterator[Text]:
        """Yield the rows of every piece."""
        start = 0
        while start < len(self.text):
            yield from self.rows(start, width, styles, highlights)
            start = self.piece_end(start)

    def _coloured(self, line: str, start: int, styles: Styles) -> Text:
        if self._verbatim:
            return Text(line)
        if _FENCE.match(line):
            return Text(line, styles["dim"])
        text = Text(line)
        if (language := self._code_language(start)) is not None:
            return colour_code(text, language, styles)
        return colour_json(text, styles) if self._as_json else emphasise(text, styles)

    def _code_language(self, offset: int) -> str | None:
        """Return the language of the fenced code that an offset is in, which may be empty. None outside code."""
        if len(self.text) >= LONGEST_FORMATTED or "```" not in self.text:
            return None
        fences: list[str] = _FENCE.findall(self.text, 0, offset)
        return fences[-1] if len(fences) % 2 else None
