"""Finding the labelled figures in a block of cells, such as `Pass rate | 95%`, and saying what each label means."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from rehear.files.grid import plain_name
from rehear.model.base import scalar_text

Meaning = Literal["rate", "fail rate", "passed", "failed", "total", "mean", "verdict"]

# `95%`, `0,95`, `57/60` or `57 of 60`, perhaps with a remark in brackets; or else a verdict.
_FIGURE = re.compile(
    r"(?P<figure>\d[\d.,]*( ?%| ?(/|of|out of) ?\d+)?|pass(ed)?|fail(ed)?)\.?(\s*\(.*\))?", re.IGNORECASE
)
_LABEL_AND_REST = re.compile(r"(?P<label>[^:=]+)[:=]\s*(?P<rest>.+)")
_THINGS = "tests?|test_cases|cases|tickets|items|rows|questions|scenarios|conversations|samples|prompts"
_MEANINGS: dict[Meaning, re.Pattern[str]] = {
    "rate": re.compile(r"(pass(ing)?|success)_(rate|percent(age)?|pct)|percent(age)?_pass(ed|ing)|accuracy"),
    "fail rate": re.compile(r"fail(ure)?_rate"),
    "passed": re.compile(rf"(({_THINGS})_)?pass(ed|es|ing)?(_({_THINGS}))?"),
    "failed": re.compile(rf"(({_THINGS})_)?fail(ed|s|ing|ures)?(_({_THINGS}))?"),
    "total": re.compile(rf"({_THINGS})(_(tested|run|evaluated|graded))?|"),
    "mean": re.compile(r"(average|avg|mean)(_(score|rating))?"),
    "verdict": re.compile(r"result|verdict|outcome|status|"),
}
_FILLERS = {"overall", "total", "number", "of", "the"}
_AFTER_OVERRIDES = {"final", "adjusted", "revised", "corrected", "after", "post", "qa", "review", "overrides"}
_BEFORE_OVERRIDES = {"raw", "before", "pre", "initial", "original", "unadjusted", "automated", "judge", "grader"}
_WHOLE = ("total", "overall", "all")


class Stated(NamedTuple):
    """A figure with its label, as they are written."""

    label: str
    figure: str
    group: tuple[str, str] | None = None
    """In a table of groups: its first heading, and this figure's group."""

    @property
    def text(self) -> str:
        return f"{self.label} {self.figure}" + (f" for {self.group[1]}" if self.group else "")

    @property
    def words(self) -> list[str]:
        return plain_name(self.label).split("_")

    @property
    def is_after_overrides(self) -> bool:
        return not _AFTER_OVERRIDES.isdisjoint(self.words)

    def meaning(self, ignoring: Sequence[str] = ()) -> Meaning | None:
        """Return what the figure is. One from before the overrides has no meaning, as its maker does not claim it."""
        if not _BEFORE_OVERRIDES.isdisjoint(self.words) or not any(self.words):
            return None
        core = "_".join(word for word in self.words if word not in {*_FILLERS, *_AFTER_OVERRIDES, *ignoring})
        is_verdict = not self.figure[0].isdigit()
        for meaning, pattern in _MEANINGS.items():
            if (meaning == "verdict") == is_verdict and pattern.fullmatch(core):
                is_share = self.figure.endswith("%") or "%" in self.label
                if is_share and meaning in ("passed", "total"):
                    return "rate" if meaning == "passed" else None
                return "fail rate" if is_share and meaning == "failed" else meaning
        return None


def cell_text(cell: Any) -> str:
    return "" if cell is None else str(scalar_text(cell)).strip()


def stated_in(records: Sequence[Sequence[Any]]) -> Iterator[Stated]:
    """Yield each figure that has its label in the same cell, to its left, or above it."""
    rows = [[cell_text(cell) for cell in record] for record in records]
    position = 0
    while position < len(rows):
        below = _rows_under_headings(rows, position)
        yield from _under_headings(rows[position], below) if below else _along(rows[position])
        position += 1 + len(below)


def _figure(text: str) -> str | None:
    found = _FIGURE.fullmatch(text)
    return found["figure"] if found else None


def _number(text: str) -> str | None:
    return _figure(text) if text[:1].isdigit() else None


def _along(row: list[str]) -> Iterator[Stated]:
    texts = [text for text in row if text]
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        both = _LABEL_AND_REST.fullmatch(text)
        if both and (figure := _figure(both["rest"])):
            yield Stated(both["label"].strip(), figure)
        elif not _number(text) and (figure := _figure(following)):
            yield Stated(text.rstrip(": "), figure)


def _rows_under_headings(rows: list[list[str]], position: int) -> list[list[str]]:
    """Return the rows of figures under a row like `Tests | Passed | Pass rate`, or none if it is not such a row."""
    headings = [text for text in rows[position] if text]
    if any(map(_number, headings)) or not any(text and Stated(text, "1").meaning() for text in headings):
        return []
    below = []
    for row in rows[position + 1 :]:
        under = [text for heading, text in zip(rows[position], row, strict=False) if heading]
        if not any(map(_number, under)):
            break
        below.append(row)
    # `Metric | Result` heads rows that carry their own labels.
    has_own_labels = len(headings) == 2 and any(stated.meaning() for row in below for stated in _labelled(row))
    return [] if has_own_labels else below


def _labelled(row: list[str]) -> Iterator[Stated]:
    return (stated for stated in _along(row) if plain_name(stated.label) not in _WHOLE)


def _under_headings(headings: list[str], rows: list[list[str]]) -> Iterator[Stated]:
    first = next(position for position, heading in enumerate(headings) if heading)
    for row in rows:
        is_of_all = len(rows) == 1 or plain_name(row[first]) in _WHOLE
        for heading, text in zip(headings, row, strict=False):
            if heading and (figure := _figure(text)):
                yield Stated(heading, figure, None if is_of_all else (headings[first], row[first]))
