"""A trial as blocks of text that are wrapped only when they come into view."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from rich.text import Text

from rehear.model.records import Trial
from rehear.model.text import count, one_line, storable, visible
from rehear.present.terminal import Styles, wrap

_PIECE = 2000
"""Characters wrapped at a time, so that one huge line costs no more than a screenful."""
_PRETTY_LIMIT = 200_000
_ROLES = {
    "assistant": ("agent", "accent"),
    "user": ("user", "user"),
    "system": ("system", "dim"),
    "tool": ("tool", "tool"),
}
_JSON = re.compile(
    r'(?P<accent>"(?:[^"\\]|\\.)*+"(?=\s*:))|(?P<string>"(?:[^"\\]|\\.)*+")|(?P<warn>-?\b\d[\d.]*\b|\b(?:true|false|null)\b)'
)
_EMPHASIS = re.compile(r"(?P<strong>^#{1,6} .*|\*\*[^*]+\*\*)|(?P<tool>`[^`\n]+`)", re.MULTILINE)
_FENCE = re.compile(r"^ *```(\w*)", re.MULTILINE)
_HANGING = re.compile(r" *(?:[-*•] |\d+[.)] )?")

Highlight = tuple[int, int, str]


class Number(str):
    """A JSON number as it was written."""


def _json_text(value: Any, indent: int | None = None) -> str:
    """JSON with whatever is short kept on one line. Objects are tuples of pairs, so that no key is lost."""
    if not isinstance(value, list | tuple):
        return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)
    ends = "[]" if isinstance(value, list) else "{}"
    entries = (
        [("", entry) for entry in value] if isinstance(value, list) else [(f"{_json_text(k)}: ", v) for k, v in value]
    )
    flat = ends[0] + ", ".join(key + _json_text(entry) for key, entry in entries) + ends[1]
    if indent is None or len(flat) + indent <= 64:
        return flat
    lines = ",\n".join(" " * (indent + 2) + key + _json_text(entry, indent + 2) for key, entry in entries)
    return f"{ends[0]}\n{lines}\n{' ' * indent}{ends[1]}"


def pretty_json(text: str) -> str | None:
    if len(text) > _PRETTY_LIMIT or not text.lstrip().startswith(("{", "[")):
        return None
    try:
        return storable(_json_text(json.loads(text, object_pairs_hook=tuple, parse_float=Number, parse_int=Number), 0))
    except (ValueError, RecursionError):
        return None


class Position(NamedTuple):
    block: int
    offset: int
    """Where a piece starts in the block's text; -1 for the heading."""
    row: int


@dataclass(eq=False)
class Block:
    turn: int
    title: str
    tone: str
    raw: str
    preview: int | None = None
    """How many rows show while it is folded. None if it never folds."""
    folded: bool = False
    is_output: bool = False
    numbered: bool = True
    highlights: list[Highlight] = field(default_factory=list)

    @cached_property
    def _pretty(self) -> str | None:
        return pretty_json(self.raw)

    @cached_property
    def text(self) -> str:
        return self._pretty or self.raw.rstrip().lstrip("\n")

    def piece_end(self, offset: int) -> int:
        """A piece is a line, or a part of a very long one."""
        newline = self.text.find("\n", offset, offset + _PIECE)
        return min(len(self.text), offset + _PIECE) if newline < 0 else newline + 1

    def piece_at(self, offset: int) -> int:
        """The start of the piece that holds an offset."""
        line = self.text.rfind("\n", 0, offset) + 1
        return line + (offset - line) // _PIECE * _PIECE

    def heading(self, styles: Styles) -> Text:
        number = f"{self.turn:>3} " if self.numbered and self.turn else "    "
        line = Text.assemble((number, styles["dim"]), (one_line(self.title, 200), f"bold {styles[self.tone]}"))
        if self.preview is not None:
            lines = self.text.count("\n") + 1
            size = count(lines, "line") if lines > 3 else count(len(self.text), "character")
            line.append(f"  ▸ {size}, folded" if self.folded else "  ▾", styles["dim"])
        return line

    def rows(self, offset: int, width: int, styles: Styles) -> list[Text]:
        rail = Text("    │ ", styles["line" if self.tone == "dim" else self.tone])
        if offset < 0:
            preview = self._preview(width - 6, styles) if self.folded else []
            return [self.heading(styles), *(Text() + rail + row for row in preview)]
        end = self.piece_end(offset)
        piece = self.text[offset:end].rstrip("\r\n")
        text = self._coloured(visible(piece), offset, styles)
        for start, stop, tone in self.highlights:
            if start < end and stop > offset:
                text.stylize(styles[tone], *(len(visible(piece[: max(0, at - offset)])) for at in (start, stop)))
        return [Text() + rail + row for row in hanging(text, width - 6)]

    def _preview(self, width: int, styles: Styles) -> list[Text]:
        if not self.preview:
            return []
        start = Text(one_line(self.raw, self.preview * max(width, 8) - 12) + " ", styles["dim"])
        return wrap(start, width)[: self.preview]

    def _coloured(self, line: str, offset: int, styles: Styles) -> Text:
        text = Text(line, styles["dim"] if self.tone == "dim" else "")
        fences = _FENCE.findall(self.text, 0, offset) if len(self.text) < _PRETTY_LIMIT and "```" in self.text else []
        if _FENCE.match(line):
            return Text(line, styles["dim"])
        if len(fences) % 2:
            spans = _code_spans(line, fences[-1])
        elif self._pretty:
            spans = ((*found.span(), found.lastgroup or "") for found in _JSON.finditer(line))
        else:
            return emphasise(text, styles)
        for start, stop, tone in spans:
            text.stylize(styles[tone], start, stop)
        return text


def emphasise(text: Text, styles: Styles) -> Text:
    """Markdown's emphasis as style. Its marks stay, as they are part of what was written."""
    for found in _EMPHASIS.finditer(text.plain):
        text.stylize(styles[found.lastgroup or ""], *found.span())
    return text


def hanging(text: Text, width: int) -> list[Text]:
    """Wrapped so that a list item or an indented line keeps its indent."""
    if text.cell_len <= width:
        return [text]
    lead = _HANGING.match(text.plain)
    indent = lead.end() if lead and lead.end() < width // 2 else 0
    rows = wrap(text[indent:], width - indent)
    return [text[:indent] + rows[0], *(Text(" " * indent) + row for row in rows[1:])]


@lru_cache(maxsize=32)
def _lexer(language: str) -> Any:
    from rich.syntax import Syntax

    return Syntax("", language).lexer if language else None


def _code_spans(line: str, language: str) -> Iterator[Highlight]:
    tones = {
        "Keyword": "tool",
        "String": "string",
        "Number": "warn",
        "Comment": "dim",
        "Function": "accent",
        "Tag": "accent",
    }
    lexer = _lexer(language)
    for start, token, value in lexer.get_tokens_unprocessed(line + "\n") if lexer else ():
        if tone := next((tones[kind] for kind in token if kind in tones), None):
            yield start, start + len(value), tone


def _foldable(
    turn: int, title: str, tone: str, raw: str, preview: int, longer_than: int, is_output: bool = False
) -> Block:
    long = len(raw) > longer_than or raw.count("\n", 0, longer_than) > longer_than // 50
    return Block(turn, title, tone, raw, preview if long else None, long, is_output)


def blocks_of(trial: Trial) -> list[Block]:
    blocks: list[Block] = []
    called = {call.id: call.name for message in trial.messages for call in message.tool_calls}
    for turn, message in enumerate(trial.messages, 1):
        title, tone = _ROLES.get(message.role, (message.role, "warn"))
        first = len(blocks)
        if message.reasoning:
            blocks.append(_foldable(turn, f"{title} thinks", "dim", message.reasoning, 1, 300))
        if message.role == "tool":
            blocks.append(
                _foldable(
                    turn,
                    f"◂ {message.name or called.get(message.tool_call_id) or 'tool'}",
                    tone,
                    message.content,
                    2,
                    300,
                )
            )
        elif message.role == "system":
            blocks.append(_foldable(turn, title, tone, message.content, 0, 200))
        elif message.content or not (message.tool_calls or message.reasoning):
            title += f" ({message.name})" * bool(message.name) + "  (empty)" * (not message.content.strip())
            blocks.append(Block(turn, title, tone, message.content, is_output=message.role == "assistant"))
        for call in message.tool_calls:
            blocks.append(_foldable(turn, f"agent ▸ {call.name}", "tool", call.arguments, 2, 1200, is_output=True))
        for block in blocks[first + 1 :]:
            block.numbered = False
    blocks += (Block(0, f"file {name}", "accent", content, 0, is_output=True) for name, content in trial.files.items())
    if trial.error:
        blocks.append(Block(0, "the trial crashed", "bad", trial.error))
    if not blocks:
        blocks.append(Block(0, "no transcript", "warn", "The source holds no messages or output for this trial."))
    if trial.reference:
        blocks.append(Block(0, "reference answer", "good", trial.reference))
    return blocks
