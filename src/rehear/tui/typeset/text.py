"""One text, cut into pieces that are set only when they come into view. So a huge text costs only a screenful."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from rich.text import Text

from rehear.model.text import one_line
from rehear.present.terminal import Styles
from rehear.tui.typeset.code import Code
from rehear.tui.typeset.colouring import hanging, mark_json
from rehear.tui.typeset.diffs import BareDiffs, mark_diff
from rehear.tui.typeset.fences import Fenced, Fences
from rehear.tui.typeset.lines import LONGEST_WHOLE_LINE, line_start, paragraph_around, piece_around
from rehear.tui.typeset.markdown import Literal, literals_in, mark_line, mark_words
from rehear.tui.typeset.marked import Highlight, Marked
from rehear.tui.typeset.pretty_json import SetOut, looks_like_json, set_out
from rehear.tui.typeset.table import Table
from rehear.tui.typeset.table_syntax import MarkdownTables, delimited_table
from rehear.tui.typeset.wrapping import wrapped

__all__ = ["Highlight", "TypesetText", "one_line_of"]

_PROSE_FILES = ("", "md", "markdown", "mdx", "txt", "readme")
_DELIMITERS = {"csv": ",", "tsv": "\t"}
_DIFFS = ("diff", "patch", "udiff")
_JSON_ESCAPE = re.compile(r"\\\\|(?P<characters>(?:\\u(?!00[0-7])[0-9a-fA-F]{4})++)")


class TypesetText:
    """A text as pieces, each of which is a line or a part of a very long line."""

    def __init__(self, raw: str, *, file_name: str = "", verbatim: bool = False) -> None:
        """A `file_name` tells what language the text is in. A `verbatim` text is only wrapped."""
        self.raw = raw
        self._file_name = file_name
        self._verbatim = verbatim
        self._code: dict[Fenced, Code] = {}
        self._paragraph_literals: dict[tuple[int, int], list[Literal]] = {}

    @cached_property
    def text(self) -> str:
        """The text that is searched. Every offset is into this. JSON is set out in it, and LaTeX is as typed."""
        if self._verbatim:
            return self.raw
        if self._json:
            return self._json.text
        # In a TSV file, a tab at the end stands before an empty cell.
        return self.raw.rstrip("\r\n" if self._language in _DELIMITERS else None).lstrip("\n")

    def piece_start(self, offset: int) -> int:
        """Return where the piece that holds an offset starts."""
        return piece_around(self.text, offset)[0]

    def piece_end(self, start: int) -> int:
        """Return where the piece after the one at `start` begins."""
        return piece_around(self.text, start)[1]

    def rows(self, start: int, width: int, styles: Styles, highlights: Sequence[Highlight] = ()) -> list[Text]:
        """Return the screen rows of the piece at `start`. There is at least one, and none is wider than `width`."""
        piece = self._piece(start)
        highlights = [found for found in highlights if found.start < piece.stop and found.stop > start]
        if self._verbatim or piece.stop == start:
            return wrapped(piece.styled(styles, highlights), width)
        if table := self._table_around(piece):
            return table.rows(start, width, styles, highlights)
        return hanging(self._marked(piece).styled(styles, highlights), width, self._further_indent(start))

    def all_rows(self, width: int, styles: Styles, highlights: Sequence[Highlight] = ()) -> Iterator[Text]:
        """Yield the rows of every piece."""
        for start in self._piece_starts():
            yield from self.rows(start, width, styles, highlights)

    def plain_pieces(self) -> Iterator[str]:
        """Yield each piece as it is shown, but with no styles, wrapping or columns."""
        for start in self._piece_starts():
            piece = self._piece(start)
            is_prose = self._language in _PROSE_FILES and not self._fences.around(start)
            yield (self._marked(piece) if is_prose and not self._verbatim else piece).plain()

    def _piece_starts(self) -> Iterator[int]:
        start = 0
        while start < len(self.text):
            yield start
            start = self.piece_end(start)

    def _piece(self, start: int) -> Marked:
        """Return the piece at `start`, without its line break and with no marks yet."""
        stop = self.piece_end(start)
        # In JSON, a carriage return is a part of a string's value.
        if self.text.endswith("\r\n", start, stop) and not (self._verbatim or self._json):
            stop -= 2
        elif self.text.endswith("\n", start, stop):
            stop -= 1
        return Marked(self.text, start, stop)

    def _table_around(self, piece: Marked) -> Table | None:
        if self._json:
            return None
        if self._language in _DELIMITERS:
            return self._delimited_table
        if self._language not in _PROSE_FILES or self.text.find("|", piece.start, piece.stop) < 0:
            return None
        is_whole_line = self._starts_line(piece.start) and self.text[piece.stop : piece.stop + 1] in "\r\n"
        if not is_whole_line or self._fences.around(piece.start) or self._diffs.hold(piece.start):
            return None
        return self._tables.around(piece.start)

    def _marked(self, piece: Marked) -> Marked:
        """Mark a piece as whatever it is a part of: JSON, code, a diff or Markdown."""
        line = line_start(self.text, piece.start)
        if self._json:
            # Only a long string makes a line of several pieces.
            if self._is_in_json_string(piece.start) or line < piece.start:
                piece.mark(piece.start, piece.stop, "string")
                return piece
            return mark_json(piece)
        if fenced := self._code_around(piece.start):
            return self._marked_as_code(piece, fenced)
        if self._diffs.hold(line):
            return mark_diff(piece)
        if looks_like_json(self.text[line : line + 200].partition("\n")[0]):
            # Where a later piece begins, it is not known whether a string is open.
            return mark_json(piece) if line == piece.start else piece
        return mark_line(piece, self._literals_over(piece)) if line == piece.start else mark_words(piece)

    def _marked_as_code(self, piece: Marked, fenced: Fenced) -> Marked:
        if not fenced.code_start <= piece.start < fenced.code_stop:
            piece.mark(piece.start, piece.stop, "dim")
            return piece
        language = fenced.language.lower()
        if language in _DIFFS or (not language and self._diffs.hold(line_start(self.text, piece.start))):
            return mark_diff(piece)
        if fenced not in self._code:
            self._code[fenced] = Code(self.text, fenced.code_start, fenced.code_stop, language)
        return self._code[fenced].mark(piece)

    def _code_around(self, offset: int) -> Fenced | None:
        if self._language in _PROSE_FILES:
            return self._fences.around(offset)
        return Fenced(0, 0, len(self.text), len(self.text), self._language)

    def _literals_over(self, piece: Marked) -> list[Literal] | None:
        """Return a line's code spans and formulas, if its paragraph may have a formula of several lines."""
        start, stop = paragraph = paragraph_around(self.text, piece.start, LONGEST_WHOLE_LINE)
        is_cut_short = LONGEST_WHOLE_LINE in (piece.start - start, stop - piece.start)
        if is_cut_short or all(self.text.find(opening, start, stop) < 0 for opening in ("$$", "\\[")):
            return None
        if paragraph not in self._paragraph_literals:
            self._paragraph_literals[paragraph] = list(literals_in(self.text, start, stop))
        literals = self._paragraph_literals[paragraph]
        return [literal for literal in literals if literal.start < piece.stop and literal.stop > piece.start]

    def _further_indent(self, start: int) -> int:
        """Return how far a wrapped row is set in, so that in code and JSON it is not taken for a line of its own."""
        if self._json:
            return 0 if self._is_in_json_string(start) or not self._starts_line(start) else 2
        return 2 if self._starts_line(start) and self._code_around(start) else 0

    def _starts_line(self, offset: int) -> bool:
        return offset == 0 or self.text[offset - 1] == "\n"

    def _is_in_json_string(self, offset: int) -> bool:
        return self._json is not None and bisect_right(self._json.string_edges, offset) % 2 == 1

    @cached_property
    def _json(self) -> SetOut | None:
        return None if self._verbatim else set_out(self.raw)

    @cached_property
    def _language(self) -> str:
        """The file's extension, or a name such as "makefile" that has none."""
        return PurePosixPath(self._file_name).name.rpartition(".")[2].lower() if self._file_name else ""

    @cached_property
    def _fences(self) -> Fences:
        return Fences(self.text)

    @cached_property
    def _diffs(self) -> BareDiffs:
        return BareDiffs(self.text)

    @cached_property
    def _tables(self) -> MarkdownTables:
        return MarkdownTables(self.text)

    @cached_property
    def _delimited_table(self) -> Table | None:
        return delimited_table(self.text, _DELIMITERS[self._language])


def one_line_of(raw: str, limit: int) -> str:
    """Return the start of a text on one line of at most `limit` characters. An ellipsis shows a cut.

    LaTeX is converted, and JSON's escapes for letters are shown as the letters, as in the full text.
    """
    # Enough to hold the end of a formula that starts in view.
    start = raw[: limit * 4 + 1000]
    if "\\" not in start and "$" not in start:
        return one_line(raw, limit)
    if looks_like_json(start):
        shown = _JSON_ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"') if found["characters"] else found[0], start)
    else:
        shown = ""
        for piece in TypesetText(start).plain_pieces():
            shown = " ".join([*shown.split(), *piece.split()])
            if len(shown) > limit:
                break
    return one_line(shown if len(start) == len(raw) else shown + " …", limit)
