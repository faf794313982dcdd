"""Finding the conclusion in a judge's reason, which may come after pages of working."""

import re
from collections.abc import Callable

_VERDICT_FIRST = re.compile(
    r"\W*(?:(?:yes|no|pass(?:ed)?|fail(?:ed)?|(?:in)?correct)\s*[.,:;!—–\n-]|(?:verdict|grade|score|rating)\W*:"
    r"|the score is \d)",
    re.IGNORECASE,
)
_VERDICT_LAST = re.compile(r"(?:^|\n)\W*(?:final )?(?:verdict|grade|score|rating)\W*:[^\n]{1,30}$", re.IGNORECASE)
_STACK_FRAME = re.compile(r"\n +at [^\n]*:\d+\)?$")
"""The end of a JavaScript error, whose message comes first."""
_ANNOUNCES_WORKING = re.compile(r"\W*(?:let|to |first|step|I will|I'll|I need|we need|\d)", re.IGNORECASE)
_LONGEST_OPENING = 160
_PARAGRAPH_START = re.compile(r"\n\s*\n")
_SENTENCE_START = re.compile(r"(?<=[^\d\s][.!?])\s+(?=[^\sa-z])|(?<=[。！？])|\n")
_LEAST_SUBSTANCE = 90
"""In characters. A shorter ending, such as `GRADE: I`, is a verdict and not yet a reason."""
_LONGEST_CONCLUSION = 2000


def conclusion_start(reason: str, fits: Callable[[str], bool]) -> int:
    """Return where to start showing a reason that does not fit: 0 if its verdict comes first, else near its end.

    That is its last paragraph of any substance, or as many of that one's last sentences as fit.
    """
    earliest = max(0, len(reason) - _LONGEST_CONCLUSION)
    if _VERDICT_FIRST.match(reason) and not _VERDICT_LAST.search(reason, earliest):
        return 0
    if _STACK_FRAME.search(reason, earliest):
        return 0
    paragraphs = [earliest, *(match.end() for match in _PARAGRAPH_START.finditer(reason, earliest))]
    paragraph = next((start for start in reversed(paragraphs) if len(reason) - start >= _LEAST_SUBSTANCE), earliest)
    sentences = [paragraph, *(match.end() for match in _SENTENCE_START.finditer(reason, paragraph))]
    candidates = [start for start in sentences if len(reason) - start >= _LEAST_SUBSTANCE // 2] or [paragraph]
    return next((start for start in candidates if fits(reason[start:])), candidates[-1])


def opening_finding(reason: str) -> str:
    """Return the first sentence of a reason that ends without a verdict, as it may well have begun with its finding.

    Empty if the reason has a verdict at its end, or if that sentence only announces the working.
    """
    if _VERDICT_LAST.search(reason, max(0, len(reason) - _LONGEST_CONCLUSION)):
        return ""
    sentences = (sentence.strip() for sentence in _SENTENCE_START.split(reason[:_LONGEST_CONCLUSION]))
    first = next((sentence for sentence in sentences if sentence and not sentence.startswith("#")), "")
    is_finding = _LEAST_SUBSTANCE // 3 <= len(first) <= _LONGEST_OPENING and not _ANNOUNCES_WORKING.match(first)
    return first if is_finding else ""
