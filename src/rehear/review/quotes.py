"""Finding the passage that a judge quotes, and noticing when it is not in the transcript."""

import re
from collections.abc import Callable, Iterator

from rehear.model.records import Grade, Trial
from rehear.review.spelling import may_be_respelt, respelt, span_as_given

_QUOTED = re.compile(r'"([^"\n]{1,400})"|“([^”\n]{1,400})”|«\s*([^»\n]{1,400})»|`([^`\n]{1,400})`')
"""Up to 400 characters of one line, between straight quotes, curly quotes, guillemets or backticks."""
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
"""Three dots or an ellipsis, perhaps in square brackets."""
_WORD = re.compile(r"[^\W_]+")
"""A run of letters and digits, in any script."""

# The parts of the pattern with which a quote is looked for.
_BETWEEN_WORDS = r"[\W_]{1,40}"
_LEFT_OUT_BY_ELLIPSIS = ".{0,2000}?"
_NO_WORD_BEFORE = r"(?<![^\W_])"
_NO_WORD_AFTER = r"(?![^\W_])"

REASON_CHARACTERS_READ = 20_000
_SHORTEST_QUOTE = 4
_MOST_QUOTES = 8
_DISTINCTIVE_WORDS = 3
"""A quote of fewer words may well stand inside longer words, as "on" does in "wrong"."""
_EVIDENCE_WORDS = 4
"""How many lower-case words make a passage in a reason count as evidence."""


def quotes(grade: Grade) -> list[str]:
    """Return the judge's own quote, or else the quoted passages of its reason, longest first."""
    if grade.quote:
        return [grade.quote]
    # Each kind of quotation mark has its own group, and all groups but one are empty.
    passages = ["".join(groups) for groups in _QUOTED.findall(grade.reason[:REASON_CHARACTERS_READ])]
    long_enough = [passage for passage in passages if len(passage) >= _SHORTEST_QUOTE]
    return sorted(long_enough, key=len, reverse=True)[:_MOST_QUOTES]


def find(quote: str, text: str) -> tuple[int, int] | None:
    """Return where a quote starts and ends in a text, or None if it is not there.

    Letter case, spacing, punctuation and markup may differ; words may not. An ellipsis stands for any passage.
    Either text may have JSON's escapes, or be in another Unicode normal form.
    """
    if span := _find_as_spelt(quote, text):
        return span
    span = _find_respelt(quote, text)
    return span_as_given(text, span) if span else None


def _find_respelt(quote: str, text: str) -> tuple[int, int] | None:
    """Return a quote's span in the respelt text. Where respelling changes neither, nothing is searched."""
    if not may_be_respelt(text) and not may_be_respelt(quote):
        return None
    plain_quote, plain_text = respelt(quote), respelt(text)
    return None if (plain_quote, plain_text) == (quote, text) else _find_as_spelt(plain_quote, plain_text)


def _find_as_spelt(quote: str, text: str) -> tuple[int, int] | None:
    words = _WORD.findall(quote)
    start = text.find(quote)
    exact_span = (start, start + len(quote)) if start >= 0 else None
    if exact_span and len(words) >= _DISTINCTIVE_WORDS:
        return exact_span
    # Where a word is missing, this says so some 25 times sooner than the pattern would.
    lower_text = text.lower()
    if not words or not all(word.lower() in lower_text for word in words):
        return exact_span
    match = re.search(_loose_pattern(quote), text, re.IGNORECASE | re.DOTALL)
    return match.span() if match else None


def _loose_pattern(quote: str) -> str:
    """Return a regular expression for a quote's words in their order, whatever punctuation lies between them."""
    pieces = [_BETWEEN_WORDS.join(_WORD.findall(piece)) for piece in _ELLIPSIS.split(quote)]
    pattern = _LEFT_OUT_BY_ELLIPSIS.join(piece for piece in pieces if piece)
    if not quote.isascii():
        # Scripts without spaces have no word edges to insist on.
        return pattern
    return _NO_WORD_BEFORE + pattern + _NO_WORD_AFTER


def _texts(trial: Trial) -> Iterator[str]:
    """Yield each text of a transcript and its files."""
    for message in trial.messages:
        yield message.content
        yield message.reasoning
        for call in message.tool_calls:
            yield f"{call.name}({call.arguments})"
    yield from trial.files.values()


def is_unfounded(grade: Grade, trial: Trial) -> bool:
    """Say whether the judge quotes evidence, and none of it is in what the judge was shown. A grade may say so."""
    # The same two searches as `find` makes. Most quotes stand as they are spelt, so that is tried everywhere first.
    return grade.unfounded or _is_not_found(grade, trial, _find_as_spelt, _find_respelt)


def doubted_as_in_release_1(trial: Trial) -> Trial:
    """Return a trial with `unfounded` set on each grade whose quote release 1 did not find, as it knew no escapes.

    Such a pass is a suspect, and a result that release 1 published certifies how many there are.
    """
    if trial.withheld:
        return trial
    grades = [
        grade.model_copy(update={"unfounded": _is_not_found(grade, trial, _find_as_spelt)}) for grade in trial.grades
    ]
    return trial.model_copy(update={"grades": tuple(grades)})


def _is_not_found(grade: Grade, trial: Trial, *searches: Callable[[str, str], tuple[int, int] | None]) -> bool:
    if not grade.quote and not _reason_quotes_evidence(grade):
        return False
    shown = [*_texts(trial), trial.reference, grade.check.question, trial.task]
    passages = quotes(grade)
    return not any(search(quote, text) for search in searches for text in shown for quote in passages)


def _reason_quotes_evidence(grade: Grade) -> bool:
    """Say whether a model's reason has a passage in quotation marks that is meant as evidence.

    A few words in quotation marks are often a title or a turn of phrase, so it takes several in lower case.
    """
    # Most reasons quote nothing, and this search saves about 2 s in importing a million of those.
    if grade.kind != "model" or not _QUOTED.search(grade.reason):
        return False
    for passage in quotes(grade):
        lower_case_words = [word for word in passage.split() if word.islower()]
        if len(lower_case_words) >= _EVIDENCE_WORDS:
            return True
    return False
