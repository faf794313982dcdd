"""The parts of a Markdown or MDX text that say what it is: its title, its version, its headings and its lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

MARKDOWN_SUFFIXES = (".md", ".mdx")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_COMMENT_ENDS = {"<!--": "-->", "{/*": "*/}"}
_HEADING = re.compile(r" {0,3}(?P<marks>#{1,6})\s+(?P<title>.*?)(?:\s+#+)?")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_DIVIDER = re.compile(r"\s*([-*_])(?:\s*\1){2,}")
LISTED_LINE = re.compile(r"(?P<indent> *)(?:[-*+]|\d+[.)])\s+(?P<text>\S.*)")
_VERSION_LINE = re.compile(
    r"(?:this is )?(?:version:?|(?P<draft>draft)) v?(?P<number>\d(?:[\w.+-]*\w)?)(?=$|[.,;]| [(—–-]| of )",
    re.IGNORECASE,
)
"""Matches the start of `Version: 1.2` and of `This is draft 0.1.`, but not of `Version 2 adds refunds`."""


@dataclass
class Part:
    """A heading, and the lines up to the next one. The part before the first heading has level 0."""

    level: int
    title: str
    lines: list[str] = field(default_factory=list)


class MarkdownText:
    """A text in parts, without its front matter and comments. Of a block of code, only the first fence is left."""

    def __init__(self, text: str) -> None:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        front_matter = _FRONT_MATTER.match(text)
        self._front_matter = front_matter[1] if front_matter else ""
        self.parts = _parts(text[front_matter.end() :] if front_matter else text)

    @property
    def title(self) -> str:
        headings = (part.title for part in self.parts if part.level == 1)
        return self._setting("^title") or next(headings, "")

    @property
    def version(self) -> str:
        """The version in its front matter, or else on a line before its first `##` heading. It may be empty."""
        if stated := self._setting("^version") or self._setting(r"^metadata: *\n(?: .*\n)*? +version"):
            return stated
        for part in self.parts:
            if part.level > 1:
                break
            for line in part.lines:
                if found := _VERSION_LINE.match(line.replace("*", "").strip("_>- ")):
                    return f"draft {found['number']}" if found["draft"] else found["number"]
        return ""

    def _setting(self, key_pattern: str) -> str:
        """Return a value of the front matter. That is often not valid YAML, as where a description holds a colon."""
        found = re.search(rf"{key_pattern}:[ \t]*(.*?)(?: #.*)?$", self._front_matter, re.MULTILINE)
        return found[1].strip().strip("\"'") if found else ""


def _parts(body: str) -> list[Part]:
    parts = [Part(0, "")]
    for line in _prose_lines(body):
        lines = parts[-1].lines
        if heading := _HEADING.fullmatch(line):
            parts.append(Part(len(heading["marks"]), heading["title"]))
        elif _UNDERLINE.fullmatch(line) and _ends_in_a_lone_line(lines):
            parts.append(Part(1 if "=" in line else 2, lines.pop()))
        else:
            lines.append("" if _DIVIDER.fullmatch(line) else line)
    return parts


def _ends_in_a_lone_line(lines: list[str]) -> bool:
    """Tell whether the last line is a paragraph by itself, which an underline makes a heading."""
    before, last = ["", "", *lines][-2:]
    return not before and last[:1].strip() != "" and not LISTED_LINE.fullmatch(last) and not _FENCE.match(last)


def _prose_lines(body: str) -> Iterator[str]:
    lines = (line.expandtabs(4).rstrip() for line in body.split("\n"))
    for line in lines:
        comment_ends = [end for start, end in _COMMENT_ENDS.items() if line.lstrip().startswith(start)]
        if fence := _FENCE.match(line):
            yield from ("", line, "")
            for code in lines:
                if code.lstrip().startswith(fence[1]) and not code.strip().strip(fence[1][0]):
                    break
        elif comment_ends:
            while comment_ends[0] not in line:
                line = next(lines, comment_ends[0])
        else:
            yield line
