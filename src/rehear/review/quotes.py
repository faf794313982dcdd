"""Finding the passage that a judge quotes."""

import re
from collections.abc import Iterator

from rehear.model.records import Grade, Trial

_QUOTED = re.compile(r'"([^"\n]{1,400})"|“([^”\n]{1,400})”|«\s*([^»\n]{1,400})»|`([^`\n]{1,400})`')
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
_BETWEEN_WORDS = r"[\W_]{1,40}"
_WORD = re.compile(r"[^\W_]+")
_EVIDENCE_WORDS = 4


def quotes(grade: Grade) -> list[str]:
    """The judge's own quote, or else the quoted passages of its reason, longest first."""
    if grade.quote:
        return [grade.quote]
    found = ("".join(groups) for groups in _QUOTED.findall(grade.reason[:20_000]))
    return sorted((quote for quote in found if len(quote) >= 4), key=len, reverse=True)[:8]


def find(quote: str, text: str) -> tuple[int, int] | None:
    """Where a quote stands. Case, spacing, punctuation and markup may differ; words may not."""
    words = _WORD.findall(quote)
    at = text.find(quote)
    if at >= 0 and len(words) > 2:
        return at, at + len(quote)
    folded = text.lower()
    if not words or not all(word.lower() in folded for word in words):
        return (at, at + len(quote)) if at >= 0 else None
    pieces = (_BETWEEN_WORDS.join(_WORD.findall(piece)) for piece in _ELLIPSIS.split(quote))
    pattern = ".{0,2000}?".join(piece for piece in pieces if piece)
    # Scripts without spaces have no word edges to insist on.
    edges = (r"(?<![^\W_])", r"(?![^\W_])") if quote.isascii() else ("", "")
    found = re.search(edges[0] + pattern + edges[1], text, re.IGNORECASE | re.DOTALL)
    return found.span() if found else None


def texts(trial: Trial) -> Iterator[str]:
    for message in trial.messages:
        yield from (message.content, message.reasoning)
        yield from (f"{call.name}({call.arguments})" for call in message.tool_calls)
    yield from trial.files.values()


def is_unfounded(grade: Grade, trial: Trial) -> bool:
    """Whether the judge quotes evidence, none of which is there.

    A few words in quotation marks inside a reason are often a title or a turn of phrase, so
    there it takes several words in lower case to count as evidence.
    """
    if not grade.quote and (grade.kind != "model" or not _QUOTED.search(grade.reason)):
        return False
    quoted = quotes(grade)
    if not grade.quote and all(sum(map(str.islower, quote.split())) < _EVIDENCE_WORDS for quote in quoted):
        return False
    shown = [*texts(trial), trial.reference, grade.check.question]
    return not any(find(quote, text) for quote in quoted for text in shown)
