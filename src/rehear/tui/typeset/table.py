"""Laying a table out, one line of its source at a time: in columns if they fit, else as "heading: value" lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from rehear.present.terminal import Styles
from rehear.tui.typeset.marked import Highlight, Marked
from rehear.tui.typeset.wrapping import wrapped

MOST_COLUMNS = 60
_GAP = " │ "
_NARROWEST_WRAPPED = 8
"""A column is not narrowed to less than this."""
_LONGEST_UNBROKEN = 20
"""A word of up to this many cells is never broken to make the columns fit."""
_MOST_SPARE = 4


@dataclass
class Table:
    header: int
    """Where the line of the headings starts."""
    rule: int | None
    """Where the line of dashes starts, if the source has one."""
    body: int
    """Where the first row starts."""
    sample: Sequence[int]
    """Where the rows start that the columns are measured by."""
    is_sample_whole: bool
    alignments: Sequence[str]
    """For each column: "<", "^" or ">"."""
    cells_at: Callable[[int, int], list[Marked]]
    """Takes a line's start and a number of columns. The last cell holds all that is left of the line."""

    def rows(self, start: int, width: int, styles: Styles, highlights: Sequence[Highlight]) -> list[Text]:
        """Return the screen rows of the line at `start`."""
        widths = self._fitted(width)
        rule = Text("─┼─".join("─" * column for column in widths) if widths else "─" * width, styles["dim"])
        if start == self.rule:
            return [rule]
        marked = self.cells_at(start, len(self._measures))
        if start == self.header:
            for cell in marked:
                cell.mark(cell.start, cell.stop, "strong")
        cells = [cell.styled(styles, highlights) for cell in marked]
        if widths:
            rows = self._in_columns(cells, widths, styles)
        elif start == self.header:
            rows = wrapped(Text.assemble((_GAP, styles["dim"])).join(cells), width)
        else:
            rows = self._as_list(cells, width, styles)
        if start == self.header:
            return rows if self.rule is not None else [*rows, rule]
        # Where a row may take several lines, a faint rule shows where it begins.
        if start > self.body and sum(widths or [0]) < sum(widest for _, widest in self._measures):
            rows.insert(0, Text(rule.plain.replace("─", "╌"), styles["line"]))
        return rows

    @cached_property
    def _headings(self) -> list[Marked]:
        return self.cells_at(self.header, MOST_COLUMNS)

    @cached_property
    def _measures(self) -> list[tuple[int, int]]:
        """For each column, the least width in which it can be read, and the width in which nothing wraps."""
        lines = [self._headings, *(self.cells_at(start, MOST_COLUMNS) for start in self.sample)]
        measures = []
        for column in zip_longest(*([cell.plain() for cell in cells] for cells in lines), fillvalue=""):
            widest = max(1, *map(cell_len, column))
            longest_word = max(map(cell_len, " ".join(column).split()), default=1)
            measures.append((min(widest, max(_NARROWEST_WRAPPED, min(longest_word, _LONGEST_UNBROKEN))), widest))
        return measures

    def _fitted(self, width: int) -> list[int] | None:
        """Return the columns' widths, of which the widest give way first. None if they would be too narrow to read."""
        widths = [least for least, _ in self._measures]
        room = width - len(_GAP) * (len(widths) - 1) - sum(widths)
        if room < 0:
            return None
        while room and (wanting := [at for at, (_, widest) in enumerate(self._measures) if widths[at] < widest]):
            widths[min(wanting, key=widths.__getitem__)] += 1
            room -= 1
        # Rows that were not measured may be longer, as a column of numbers that counts up is.
        spare = 0 if self.is_sample_whole else min(room // len(widths), _MOST_SPARE)
        return [column + spare for column in widths]

    def _in_columns(self, cells: list[Text], widths: list[int], styles: Styles) -> list[Text]:
        columns = [wrapped(cell, width) for cell, width in zip(cells, widths, strict=False)]
        columns += [[]] * (len(widths) - len(columns))
        rows = []
        for parts in zip_longest(*columns, fillvalue=Text()):
            row = Text()
            for column, (part, width) in enumerate(zip(parts, widths, strict=True)):
                spare = width - part.cell_len
                alignment = self.alignments[column] if column < len(self.alignments) else "<"
                before = {"<": 0, "^": spare // 2, ">": spare}[alignment]
                if column:
                    row.append(_GAP, styles["dim"])
                row.append(" " * before).append_text(part).append(" " * (spare - before))
            rows.append(row)
        return rows

    def _as_list(self, cells: list[Text], width: int, styles: Styles) -> list[Text]:
        rows = []
        for column, cell in enumerate(cells):
            heading = self._headings[column].plain() if column < len(self._headings) else ""
            label = heading or f"column {column + 1}"
            rows += wrapped(Text.assemble((f"{label}: ", styles["dim"]), cell), width, 2 if width > 8 else 0)
        return rows
