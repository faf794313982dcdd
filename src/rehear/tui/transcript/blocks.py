"""A trial as blocks of text: one for each message, thought, tool call and file.

A block is cut into pieces, each a line or a part of a very long line. A piece is coloured and wrapped
only when it comes into view, so a huge transcript costs no more than a screenful.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rich.text import Text

from rehear.model.records import Message, Trial
from rehear.model.text import count, one_line, visible
from rehear.present.terminal import Styles, wrap
from rehear.tui.typeset.colouring import colour_code, colour_json, emphasise, hanging
from rehear.tui.typeset.pretty_json import LONGEST_FORMATTED, pretty_json

HEADING = -1
"""Stands for a block's heading wherever an offset into its text is expected."""

_LONGEST_PIECE = 2000
_RAIL = "    │ "
_FENCE = re.compile(r"^ *```(\w*)", re.MULTILINE)
_ROLES = {
    "assistant": ("agent", "accent"),
    "user": ("user", "user"),
    "system": ("system", "dim"),
    "tool": ("tool", "tool"),
}
"""Each role's title and tone."""


class Highlight(NamedTuple):
    start: int
    stop: int
    tone: str


@dataclass(eq=False)
class Block:
    turn: int
    """The number of its message, or 0 for what belongs to none, such as a file."""
    title: str
    tone: str
    raw: str
    preview_rows: int | None = None
    """How many rows show while it is folded. None if it cannot be folded."""
    folded: bool = False
    is_output: bool = False
    """The agent wrote it."""
    shows_turn: bool = True
    highlights: list[Highlight] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        """The text as it is shown. Every offset is into this."""
        return self._as_json or self.raw.rstrip().lstrip("\n")

    @cached_property
    def _as_json(self) -> str | None:
        return pretty_json(self.raw)

    def piece_start(self, offset: int) -> int:
        """Return where the piece that holds an offset starts."""
        line_start = self.text.rfind("\n", 0, offset) + 1
        return offset - (offset - line_start) % _LONGEST_PIECE

    def piece_end(self, start: int) -> int:
        """Return where the piece after the one at `start` begins."""
        newline = self.text.find("\n", start, start + _LONGEST_PIECE)
        return min(len(self.text), start + _LONGEST_PIECE) if newline < 0 else newline + 1

    def rows(self, start: int, width: int, styles: Styles) -> list[Text]:
        """Return the screen rows of the piece at `start`, or of the heading with any preview."""
        rail = Text.assemble((_RAIL, styles["line" if self.tone == "dim" else self.tone]))
        text_width = width - len(_RAIL)
        if start == HEADING:
            return [self._heading(styles), *(rail + row for row in self._preview(text_width, styles))]
        return [rail + row for row in hanging(self._piece(start, styles), text_width)]

    def _heading(self, styles: Styles) -> Text:
        number = f"{self.turn:>3} " if self.shows_turn and self.turn else "    "
        heading = Text.assemble((number, styles["dim"]), (one_line(self.title, 200), f"bold {styles[self.tone]}"))
        if self.folded:
            lines = self.text.count("\n") + 1
            size = count(lines, "line") if lines > 3 else count(len(self.text), "character")
            heading.append(f"  ▸ {size}, folded", styles["dim"])
        elif self.preview_rows is not None:
            heading.append("  ▾", styles["dim"])
        return heading

    def _preview(self, width: int, styles: Styles) -> list[Text]:
        if not self.folded or not self.preview_rows:
            return []
        # A little short of the rows' room, as wrapping at words wastes some.
        length = self.preview_rows * max(width, 8) - 12
        return wrap(Text(one_line(self.raw, length) + " ", styles["dim"]), width)[: self.preview_rows]

    def _piece(self, start: int, styles: Styles) -> Text:
        end = self.piece_end(start)
        piece = self.text[start:end].rstrip("\r\n")

        def shown_at(offset: int) -> int:
            # A tab or a control character takes more room once it is made visible.
            return len(visible(piece[: max(0, offset - start)]))

        text = self._coloured(visible(piece), start, styles)
        for highlight in self.highlights:
            if highlight.start < end and highlight.stop > start:
                text.stylize(styles[highlight.tone], shown_at(highlight.start), shown_at(highlight.stop))
        return text

    def _coloured(self, line: str, start: int, styles: Styles) -> Text:
        if _FENCE.match(line):
            return Text(line, styles["dim"])
        text = Text(line, styles["dim"] if self.tone == "dim" else "")
        if (language := self._code_language(start)) is not None:
            return colour_code(text, language, styles)
        return colour_json(text, styles) if self._as_json else emphasise(text, styles)

    def _code_language(self, offset: int) -> str | None:
        """Return the language of the fenced code that an offset is in, which may be empty. None outside code."""
        if len(self.text) >= LONGEST_FORMATTED or "```" not in self.text:
            return None
        fences: list[str] = _FENCE.findall(self.text, 0, offset)
        return fences[-1] if len(fences) % 2 else None


def blocks_of(trial: Trial) -> list[Block]:
    """Return a trial's messages, files, error and reference as blocks."""
    blocks: list[Block] = []
    tool_names = {call.id: call.name for message in trial.messages for call in message.tool_calls}
    for turn, message in enumerate(trial.messages, 1):
        first, *rest = _message_blocks(turn, message, tool_names)
        for block in rest:
            block.shows_turn = False
        blocks += (first, *rest)
    for name, content in trial.files.items():
        blocks.append(Block(0, f"file {name}", "accent", content, preview_rows=0, is_output=True))
    if trial.error:
        blocks.append(Block(0, "the trial crashed", "bad", trial.error))
    if not blocks:
        blocks.append(Block(0, "no transcript", "warn", "The source holds no messages or output for this trial."))
    if trial.reference:
        blocks.append(Block(0, "reference answer", "good", trial.reference))
    return blocks


def _message_blocks(turn: int, message: Message, tool_names: dict[str, str]) -> Iterator[Block]:
    """Yield a message's reasoning, content and tool calls. There is always at least one block."""
    title, tone = _ROLES.get(message.role, (message.role, "warn"))
    if message.reasoning:
        yield _fold_if_long(Block(turn, f"{title} thinks", "dim", message.reasoning), longest=300, preview_rows=1)
    if message.role == "tool":
        tool = message.name or tool_names.get(message.tool_call_id) or "tool"
        yield _fold_if_long(Block(turn, f"◂ {tool}", tone, message.content), longest=300, preview_rows=2)
    elif message.role == "system":
        yield _fold_if_long(Block(turn, title, tone, message.content), longest=200, preview_rows=0)
    elif message.content or not (message.tool_calls or message.reasoning):
        if message.name:
            title += f" ({message.name})"
        if not message.content.strip():
            title += "  (empty)"
        yield Block(turn, title, tone, message.content, is_output=message.role == "assistant")
    for call in message.tool_calls:
        block = Block(turn, f"agent ▸ {call.name}", "tool", call.arguments, is_output=True)
        yield _fold_if_long(block, longest=1200, preview_rows=2)


def _fold_if_long(block: Block, longest: int, preview_rows: int) -> Block:
    """Fold a block of more than `longest` characters, where a line counts as fifty at least."""
    if len(block.raw) > longest or block.raw.count("\n") > longest // 50:
        block.folded = True
        block.preview_rows = preview_rows
    return block
