"""Finding tables and their cells: Markdown's, and whole CSV and TSV files."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import islice, pairwise, takewhile

from rehear.tui.typeset.lines import LONGEST_WHOLE_LINE, line_start, line_stop, lines_from, paragraph_around
from rehear.tui.typeset.markdown import literals_in, mark_words
from rehear.tui.typeset.marked import Marked
from rehear.tui.typeset.table import MOST_COLUMNS, Table

_RULE = re.compile(r"[ \t]*+\|?+(?:[ \t]*+:?-++:?[ \t]*+(?:\||(?=\r?$)))++[ \t\r]*+$", re.MULTILINE)
_PIPE = re.compile(r"\\.|\|")
_NEAR = 100
"""How many lines are read to find a row's headings, before they are looked for at the top of its paragraph."""
_MEASURED_CELLS = 400
_MEASURED_CHARACTERS = 8000
_LONGEST_CSV = 100_000
"""In characters. All of a file must be read to know that it is a regular table."""


class MarkdownTables:
    """The tables in a text, each found when one of its lines is first asked for."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._by_rule: dict[int, Table] = {}
        self._far_rule: tuple[range, int | None] = (range(0), None)
        """The last long paragraph that was read, and the rule at its top."""

    def around(self, start: int) -> Table | None:
        """Return the table that the line at `start` is a part of."""
        rule = self._rule_of(start) if self._has_pipe(start) else None
        if rule is None:
            return None
        if rule not in self._by_rule:
            self._by_rule[rule] = self._table(rule)
        return self._by_rule[rule]

    def _has_pipe(self, start: int) -> bool:
        return self._text.find("|", start, line_stop(self._text, start)) >= 0

    def _is_rule(self, start: int) -> bool:
        """Tell whether a line is the dashes under a table's headings. Dashes further down are a row."""
        text = self._text
        if start == 0 or line_stop(text, start) - start > LONGEST_WHOLE_LINE or not _RULE.match(text, start):
            return False
        header = line_start(text, start - 1)
        return start - header <= LONGEST_WHOLE_LINE and self._has_pipe(start) and self._has_pipe(header)

    def _rule_of(self, start: int) -> int | None:
        # The topmost rule is the table's, so that a row of dashes which stand for "none" stays a row.
        below = line_stop(self._text, start) + 1
        rule = below if self._is_rule(below) else None
        line = start
        for _ in range(_NEAR):
            if self._is_rule(line):
                rule = line
            if line == 0 or not self._has_pipe(line := line_start(self._text, line - 1)):
                return rule
        far = self._rule_at_top(start)
        return rule if far is None else far

    def _rule_at_top(self, offset: int) -> int | None:
        if offset not in self._far_rule[0]:
            paragraph = range(*paragraph_around(self._text, offset, len(self._text)))
            lines = islice(lines_from(self._text, paragraph.start), _NEAR)
            self._far_rule = paragraph, next((start for start, _ in lines if self._is_rule(start)), None)
        rule = self._far_rule[1]
        return rule if rule is not None and rule < offset else None

    def _table(self, rule: int) -> Table:
        text = self._text
        body = line_stop(text, rule) + 1
        dashes = [cell.strip() for cell in text[rule:body].strip().strip("|").split("|")]
        alignments = ["<" if not cell.endswith(":") else "^" if cell.startswith(":") else ">" for cell in dashes]
        rows = takewhile(lambda line: self._has_pipe(line[0]), lines_from(text, body))
        sample, is_whole = _sample(rows, len(dashes))
        cells_at = partial(_markdown_cells, text, len(dashes))
        return Table(line_start(text, rule - 1), rule, body, sample, is_whole, alignments, cells_at)


def _sample(rows: Iterable[tuple[int, int]], columns: int) -> tuple[list[int], bool]:
    """Return the starts of as many of the first rows as can be measured quickly, and whether that is all."""
    starts: list[int] = []
    for start, stop in rows:
        if len(starts) * columns >= _MEASURED_CELLS or stop - (starts or [start])[0] > _MEASURED_CHARACTERS:
            return starts, False
        starts.append(start)
    return starts, True


def _markdown_cells(text: str, expected: int, start: int, most: int) -> list[Marked]:
    start, stop = _stripped(text, start, line_stop(text, start))
    pipes = [found.start() for found in _PIPE.finditer(text, start, stop) if found[0] == "|"]
    edges = _edges(pipes, start, stop)
    if len(edges) - 1 > expected:
        # A pipe in a code span or a formula is a part of its cell, unless the row is right without that reading.
        literal = {at for found in literals_in(text, start, stop) for at in range(found.start, found.stop)}
        edges = _edges([pipe for pipe in pipes if pipe not in literal], start, stop)
    edges[most:-1] = []
    return [mark_words(Marked(text, *_stripped(text, left + 1, right))) for left, right in pairwise(edges)]


def _edges(pipes: list[int], start: int, stop: int) -> list[int]:
    """Return where a row's pipes stand, with one supposed at each end that has none."""
    edges = pipes if pipes[:1] == [start] else [start - 1, *pipes]
    return edges if len(edges) > 1 and edges[-1] == stop - 1 else [*edges, stop]


def _stripped(text: str, start: int, stop: int) -> tuple[int, int]:
    stretch = text[start:stop].rstrip(" \t\r")
    return start + len(stretch) - len(stretch.lstrip(" \t")), start + len(stretch)


def delimited_table(text: str, delimiter: str) -> Table | None:
    """Return a CSV or TSV file as a table, if each line is a row with as many cells as the first. Quotes stay."""
    if len(text) > _LONGEST_CSV:
        return None
    cell = rf'(?:"(?:[^"\n]|"")*+"|[^"\r\n{delimiter}]*+)'
    cell_pattern = re.compile(cell)
    columns = len(_delimited_cells(text, cell_pattern, 0, MOST_COLUMNS + 1))
    row = rf"(?![^\n]{{{LONGEST_WHOLE_LINE}}}){cell}(?:{delimiter}{cell}){{{columns - 1}}}\r?"
    if not 2 <= columns <= MOST_COLUMNS or not re.fullmatch(rf"{row}(?:\n{row})++", text):
        return None
    body = line_stop(text, 0) + 1
    sample, is_whole = _sample(lines_from(text, body), columns)
    return Table(0, None, body, sample, is_whole, [], partial(_delimited_cells, text, cell_pattern))


def _delimited_cells(text: str, cell: re.Pattern[str], start: int, most: int) -> list[Marked]:
    stop = line_stop(text, start)
    stop -= text.endswith("\r", start, stop)
    cells: list[Marked] = []
    while start <= stop and len(cells) < most and (found := cell.match(text, start, stop)):
        cells.append(Marked(text, *found.span()))
        start = found.end() + 1
    return cells
