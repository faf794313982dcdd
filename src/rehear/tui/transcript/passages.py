"""Finding stretches of text in blocks: a judge's quote, a search's matches, and the words of a check."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from math import isqrt
from typing import NamedTuple

from rehear.review.quotes import find
from rehear.tui.transcript.blocks import HEADING, Block

_MOST_MATCHES = 1000
_TELLING_WORD = re.compile(r"[^\W\d]\w{4,}|[A-Z]{3,}|\d[\d,.]{2,}\d")
"""A long word, an abbreviation or a number."""
_WORD_OF_ANY_CHECK = re.compile(
    r"answer|assistant|contain|correct|criteri|describ|explain|includ|mention|output|provid|question|recommend"
    r"|response|should|submission|whether|without"
)
_MOST_TELLING_WORDS = 30
_MOST_PARAGRAPHS = 8
_WEIGHT = 1000
"""What one word of a question counts for. The more paragraphs have it, the less each gets."""


class Passage(NamedTuple):
    """A stretch of a block's text. One that starts at `HEADING` stands for the block's lead."""

    block: int
    start: int
    stop: int


def matches(blocks: Sequence[Block], text: str) -> list[Passage]:
    """Return where a text stands, in any letter case, as far as the first thousand places."""
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    return list(islice(_occurrences(blocks, pattern), _MOST_MATCHES))


def _occurrences(blocks: Sequence[Block], pattern: re.Pattern[str]) -> Iterator[Passage]:
    for number, block in enumerate(blocks):
        if pattern.search(f"{block.lead} {block.warning}"):
            yield Passage(number, HEADING, HEADING)
        for match in pattern.finditer(block.text):
            yield Passage(number, *match.span())


def quoted(blocks: Sequence[Block], quote: str) -> Passage | None:
    """Return where a quote stands. The agent's own words are tried first, and later turns before earlier."""
    latest_first = list(enumerate(blocks))[::-1]
    for number, block in sorted(latest_first, key=lambda entry: not entry[1].is_output):
        # The raw text is searched first, as formatting every block would be slow.
        span = find(quote, block.raw)
        if span and block.text != block.raw:
            span = find(quote, block.text) or (HEADING, HEADING)
        if span:
            return Passage(number, *span)
    return None


def words_of_check(blocks: Sequence[Block], question: str) -> list[list[Passage]]:
    """Return where a question's words stand in what the agent wrote, a list for each paragraph.

    The paragraph with the most of its rarer words comes first, as the check is likeliest to be about that.
    """
    words = dict.fromkeys(word.lower() for word in _TELLING_WORD.findall(question.partition("\n\n")[0]))
    places: dict[tuple[int, int], list[Passage]] = {}
    weights = Counter[tuple[int, int]]()
    for word in [word for word in words if not _WORD_OF_ANY_CHECK.match(word)][:_MOST_TELLING_WORDS]:
        pattern = re.compile(rf"(?<!\w){re.escape(word)}\w*", re.IGNORECASE)
        in_output = (passage for passage in _occurrences(blocks, pattern) if blocks[passage.block].is_output)
        paragraphs: dict[tuple[int, int], list[Passage]] = {}
        for passage in islice(in_output, _MOST_MATCHES):
            paragraph = blocks[passage.block].text.rfind("\n\n", 0, max(0, passage.start))
            paragraphs.setdefault((passage.block, paragraph), []).append(passage)
        for key, found in paragraphs.items():
            places.setdefault(key, []).extend(found)
            weights[key] += _WEIGHT // isqrt(4 * len(paragraphs))
    return [sorted(places[key]) for key, _ in weights.most_common(_MOST_PARAGRAPHS)]
