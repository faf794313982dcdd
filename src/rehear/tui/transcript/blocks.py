"""A block: one message, thought, tool call, file or section, which is either open or folded to a preview.

A transcript's blocks share a gutter, and a section has none:

     4 user   │ Please cancel it.
     5 agent  │ ▸ cancel_booking                     the lead, which names a tool or a file
              │ {"id": "B-17"}                       the text
     6 tool   │ ◂ status: cancelled · fee: 0…  ▸     folded, so a preview stands for the text
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from rich.text import Text

from rehear.model.text import count, one_line, unhidden
from rehear.present.terminal import Styles, wrap
from rehear.tui.typeset.text import Highlight, TypesetText, one_line_of

HEADING = -1
"""Stands for a block's lead, or its preview, wherever an offset into its text is expected."""
Kind = Literal["system", "user", "agent", "thought", "call", "result", "context", "file", "picture", "note", "section"]

_LABEL_WIDTH = 6
_NESTING = "┊ "
_DEEPEST_SHOWN = 4
_SECTION_INDENT = "  "


class Gutter(NamedTuple):
    """What stands to the left of a transcript's block."""

    label: str
    number: str
    """The turn's number, or as many spaces."""
    depth: int = 0
    """How many sub-agents it is inside."""

    @property
    def width(self) -> int:
        return len(self.number) + 1 + _LABEL_WIDTH + len(" │ ") + len(self.nesting)

    @property
    def nesting(self) -> str:
        return _NESTING * min(self.depth, _DEEPEST_SHOWN)


@dataclass(eq=False)
class Block:
    kind: Kind
    raw: str
    tone: str
    gutter: Gutter | None = None
    turn: int = 0
    """The number of its message, or 0 for what belongs to none, such as a file."""
    lead: str = ""
    short_lead: str = ""
    """Stands for the lead in a preview."""
    warning: str = ""
    name: str = ""
    """The tool's, the file's or the speaker's."""
    summary: Callable[[int], str] | None = None
    """Given a length, returns a better preview than the start of the text."""
    drawing: Callable[[int], Sequence[Text]] | None = None
    """Given a width, returns rows to show under the lead."""
    answers: "Block | None" = None
    """The call of which it is the result."""
    is_error: bool = False
    """It is a result that reports an error, which must stand out in an outline."""
    folded: bool = False
    preview_rows: int = 1
    verbatim: bool = False
    highlights: list[Highlight] = field(default_factory=list)

    @property
    def is_output(self) -> bool:
        """Whether the agent wrote it."""
        return self.kind in ("agent", "call", "file")

    @property
    def title(self) -> str:
        """What it is called in a sentence."""
        return f"turn {self.turn}" if self.turn else one_line(self.name or self.lead, 60)

    @cached_property
    def typeset(self) -> TypesetText:
        return TypesetText(self.raw, file_name=self.name if self.kind == "file" else "", verbatim=self.verbatim)

    @property
    def text(self) -> str:
        """The text that is shown when it is open. Every offset is into this."""
        return self.typeset.text

    def set_verbatim(self, verbatim: bool) -> None:
        self.verbatim = verbatim
        self.__dict__.pop("typeset", None)

    # Its pieces, which are laid out one at a time

    @property
    def first_piece(self) -> int:
        return HEADING if self.folded or self.lead or self.warning or not self.text else 0

    @property
    def last_piece(self) -> int:
        return HEADING if self.folded or not self.text else self.typeset.piece_start(len(self.text) - 1)

    def piece_after(self, piece: int) -> int | None:
        if self.folded:
            return None
        following = 0 if piece == HEADING else self.typeset.piece_end(piece)
        return following if following < len(self.text) else None

    def piece_before(self, piece: int) -> int | None:
        if piece == self.first_piece:
            return None
        return self.typeset.piece_start(piece - 1) if piece else HEADING

    @property
    def margin(self) -> int:
        """How many cells stand to the left of its text."""
        return self.gutter.width if self.gutter else len(_SECTION_INDENT)

    def rows(self, piece: int, width: int, styles: Styles) -> Sequence[Text]:
        """Return the rows of one piece, without their margin."""
        room = max(width - self.margin, 8)
        if piece != HEADING:
            return self.typeset.rows(piece, room, styles, self.highlights)
        if self.folded:
            return self._preview(room, styles)
        lead = self._lead(self.lead, styles)
        if self.kind == "section":
            lead.append(" " + "─" * (room - lead.cell_len - 1), styles["line"])
        return [*wrap(lead, room), *(self.drawing(room) if self.drawing else ())]

    def margin_text(self, styles: Styles, *, is_first: bool, is_chosen: bool) -> Text:
        """Return what stands to the left of one row."""
        if self.gutter is None:
            return Text.assemble(("▌ " if is_chosen and is_first else _SECTION_INDENT, styles["accent"]))
        gutter = self.gutter
        number = gutter.number if is_first else " " * len(gutter.number)
        label = (gutter.label if is_first else "").ljust(_LABEL_WIDTH)
        return Text.assemble(
            (f"{number} ", styles["key" if is_chosen else "dim"]),
            (label, f"bold {styles[self.tone]}"),
            (" ┃ ", styles["accent"]) if is_chosen else (" │ ", styles["line"]),
            (gutter.nesting, styles["tool"]),
        )

    def _lead(self, lead: str, styles: Styles) -> Text:
        weight = "bold " if self.kind in ("call", "file", "section") else ""
        parts = [Text.assemble((one_line(lead, 200), weight + styles[self.tone]))] if lead else []
        if self.warning:
            parts.append(Text.assemble((f"⚠ {one_line(self.warning, 200)}", styles["warn"])))
        return Text(" ").join(parts)

    def _preview(self, width: int, styles: Styles) -> list[Text]:
        """Return the rows of a folded block. They end in a mark, unless they hold all that it says."""
        length = self.preview_rows * width
        if self.verbatim:
            summary = one_line(self.raw, length)
        else:
            summary = self.summary(length) if self.summary else one_line_of(self.raw, length)
        line = self._lead(self.short_lead or self.lead, styles)
        if self.is_error and not self.warning:
            line.append(" ⚠", styles["warn"])
        if line.plain and summary:
            line.append(" ")
        usual_tone = "" if self.kind in ("user", "agent", "call") else "dim"
        line.append(unhidden(summary), styles["warn" if self.is_error else usual_tone])
        is_whole = not summary.endswith("…") and self.drawing is None
        if is_whole and line.cell_len <= width:
            return [line]
        if is_whole and self.preview_rows > 1 and len(rows := wrap(line, width)) <= self.preview_rows:
            return rows
        mark = Text.assemble((self._fold_mark(), styles["dim"]))
        rows = wrap(line, width)[: self.preview_rows] if self.preview_rows > 1 else [line]
        rows[-1].rstrip()
        rows[-1].truncate(max(1, width - mark.cell_len), overflow="ellipsis", pad=True)
        return [*rows[:-1], rows[-1] + mark]

    def _fold_mark(self) -> str:
        lines = self.raw.count("\n") + 1
        is_document = self.kind in ("system", "file", "section")
        return f" {count(lines, 'line')} ▸" if is_document and lines > 1 else " ▸"


def section(title: str, text: str) -> Block:
    """Return a block for a text that is no part of a transcript."""
    return Block("section", text, "accent", lead=title, name=title)
