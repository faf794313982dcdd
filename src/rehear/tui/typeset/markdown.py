"""Styling a line of Markdown in place. Its markers stay, dimmed, and only formulas have characters changed.

A Markdown parser gives no offsets within a line, and reads `2*3*4` as italics. These rules are stricter than its own.
No pattern here reads past the next marker of its kind, so none is slow on a text that is full of markers.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rehear.tui.typeset.marked import Change, Marked

_RULE = re.compile(r" *+(?:(?:- *+){3,}+|(?:\* *+){3,}+|(?:_ *+){3,}+|={3,}+ *+)")
_LEAD = re.compile(
    r"[ \t]*+(?P<quote>(?:> ?)++(?<=[> ])(?![=<]))? *+"
    r"(?:(?P<heading>\#{1,6}+)(?= )|(?P<bullet>(?:[-*+•]|\d{1,9}+[.)])(?: ++\[[ xX]\])?)(?= ))?"
)
_CODE_OR_FORMULA = re.compile(
    r"""
    (?<!`)(?P<ticks>`{1,3}+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)
    | \$\$(?P<display>[^$`]++)\$\$
    | \\\[(?P<square>(?:[^\\`]|\\[^][])++)\\\]
    | \\\((?P<round>(?:[^\\`\n]|\\[^()])++)\\\)
    | \\[\\`$]
    | \$(?P<tight>(?:(?<![A-Za-z0-9$]\$)(?![\s{])|(?=\^|_[{\d]))[^$`\n]++)(?<![\s/:;=(\\-])\$(?![A-Za-z0-9{(])
    | \$(?<![A-Za-z0-9$]\$)(?P<padded>\ (?=[^$`\n\\]*+\\[a-zA-Z])[^$`\n]++)(?<=\ )\$(?![A-Za-z0-9{(])
    """,
    re.VERBOSE,
)
_COMMAND = re.compile(r"\\[a-zA-Z]")
_WORD = re.compile(r"(?<![{a-zA-Z])[a-zA-Z]{4}")
_BOXED = re.compile(r"\\boxed(?=\{)")
_INLINE = re.compile(
    r"""
    (?P<escape>\\[*_|\#~])
    | <!--(?:(?!<!--|-->).)*+-->  # A comment and a tag are only stepped over.
    | </?[A-Za-z][\w:-]*+\ [\w:-]++=[^<>]*+>
    | (?<![\w\]])(?P<link>!?\[(?P<label>[^][]++)\]\((?:[^()\s]|\([^()\s]*+\))++(?:\ "[^"]*+")?\))
    | (?P<address>https?://[^\s<>"]*[^\s<>".,;:!?)*_])
    | (?P<marker>\*++|_++|~++)
    """,
    re.VERBOSE,
)
_ANY_MARKER = re.compile(r"[\\<\[*_~`$]|://")
_EMPHASIS = {
    **dict.fromkeys(("*", "_"), ("emphasis",)),
    **dict.fromkeys(("**", "__"), ("strong",)),
    **dict.fromkeys(("***", "___"), ("strong", "emphasis")),
    "~~": ("struck",),
}
_BEFORE_OPENING = """(["'“‘«>|*_~—–"""
_HIDDEN = "\N{OBJECT REPLACEMENT CHARACTER}"


class Literal(NamedTuple):
    """A code span or a formula, with its markers. There is no Markdown inside it."""

    start: int
    stop: int
    marker_length: int
    is_code: bool


def literals_in(text: str, start: int, stop: int) -> Iterator[Literal]:
    """Yield the code spans and formulas in a stretch. Only a displayed formula may take several lines."""
    while found := _CODE_OR_FORMULA.search(text, start, stop):
        start, kind = found.end(), found.lastgroup
        if kind is None:
            continue
        # Words between two dollar signs are money or a shell's variables, unless there is a command among them.
        if kind == "code" or _COMMAND.search(found[kind]) or not _WORD.search(found[kind]):
            yield Literal(*found.span(), found.start(kind) - found.start(), kind == "code")


def mark_line(line: Marked, literals: Sequence[Literal] | None = None) -> Marked:
    """Mark a whole line: its heading, quote or bullet, and then its words."""
    if _RULE.fullmatch(line.text, line.start, line.stop):
        line.mark(line.start, line.stop, "dim")
        return line
    lead = _LEAD.match(line.text, line.start, line.stop)
    assert lead is not None  # Every part of it is optional.
    if lead["quote"]:
        line.mark(lead.end(), line.stop, "emphasis")
    if lead["heading"]:
        line.mark(lead.end(), line.stop, "key" if len(lead["heading"]) <= 2 else "strong")
    for group, tone in (("quote", "dim"), ("heading", "dim"), ("bullet", "accent")):
        if lead[group]:
            line.mark(*lead.span(group), tone)
    return mark_words(line, literals)


def mark_words(line: Marked, literals: Sequence[Literal] | None = None) -> Marked:
    """Mark emphasis, links, code spans and formulas. `literals` are given where some cross the line's ends."""
    if not literals and not _ANY_MARKER.search(line.text, line.start, line.stop):
        return line
    if literals is None:
        literals = list(literals_in(line.text, line.start, line.stop))
    _mark_inline(line, _without(literals, line))
    for literal in literals:
        start, stop = literal.start + literal.marker_length, literal.stop - literal.marker_length
        line.mark(literal.start, start, "dim")
        line.mark(stop, literal.stop, "dim")
        if literal.is_code:
            line.mark(start, stop, "tool")
        else:
            line.changes += _formula_changes(line.text[start:stop], start)
            for boxed in _BOXED.finditer(line.text, start, stop):
                line.mark(*boxed.span(), "key")
    return line


def _formula_changes(formula: str, offset: int) -> list[Change]:
    from rehear.tui.typeset.latex import converted

    return [Change(start + offset, stop + offset, shown) for start, stop, shown in converted(formula)]


def _without(literals: Sequence[Literal], line: Marked) -> str:
    """Return a line's characters, with those of its literals hidden."""
    parts: list[str] = []
    done = line.start
    for literal in literals:
        start, stop = max(literal.start, line.start), min(literal.stop, line.stop)
        parts += (line.text[done:start], _HIDDEN * (stop - start))
        done = stop
    return "".join(parts) + line.text[done : line.stop]


def _mark_inline(line: Marked, words: str) -> None:
    def mark(start: int, stop: int, tone: str) -> None:
        line.mark(line.start + start, line.start + stop, tone)

    opened: dict[str, int] = {}  # Where each marker that is not yet closed stands.
    for found in _INLINE.finditer(words):
        start, stop = found.span()
        if found["escape"]:
            mark(start, start + 1, "dim")
        elif found["link"]:
            mark(start, stop, "dim")
            mark(*found.span("label"), "accent")
        elif found["address"]:
            mark(start, stop, "accent")
        elif found[0] in _EMPHASIS:
            for marker, at in _single_markers(found[0], start, opened):
                if marker in opened and _can_close(words, start, stop):
                    inside = opened.pop(marker) + len(marker)
                    if marker == "__" and words[inside:at].isidentifier():
                        continue  # A name in Python, such as __init__.
                    for tone in _EMPHASIS[marker]:
                        mark(inside, at, tone)
                    mark(inside - len(marker), inside, "dim")
                    mark(at, at + len(marker), "dim")
                elif _can_open(words, start, stop):
                    opened[marker] = at


def _single_markers(run: str, start: int, opened: dict[str, int]) -> list[tuple[str, int]]:
    """Return a run of markers with its place, or its two halves where it closes both: **bold *and italic***."""
    if len(run) == 3 and run not in opened and run[0] in opened and run[:2] in opened:
        return [(run[0], start), (run[:2], start + 1)]
    return [(run, start)]


def _can_open(words: str, start: int, stop: int) -> bool:
    before = words[start - 1] if start else " "
    is_at_start = before.isspace() or before in _BEFORE_OPENING or _needs_no_spaces(before)
    return is_at_start and words[stop : stop + 1].strip() != ""


def _can_close(words: str, start: int, stop: int) -> bool:
    before, after = words[start - 1], words[stop : stop + 1]
    is_in_a_word = after.isalnum() and not _needs_no_spaces(after)
    return not before.isspace() and before not in "(/" and (before == ":" or not is_in_a_word)


def _needs_no_spaces(character: str) -> bool:
    """Tell Chinese and Japanese, whose words have no spaces around them. As a pattern, the range is slow to compile."""
    return "\u2e80" <= character <= "\uffef"
