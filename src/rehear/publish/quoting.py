"""Finding the texts, such as rubrics and labels, that quote a transcript.

Texts are compared as *words*: runs of letters and digits, whatever their case and the punctuation between them. In a
script without spaces each character stands alone, and counts as part of a word.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

_IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_SPACELESS_LETTERS = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff"
"""Thai, Lao, Tibetan, Burmese, Khmer and Japanese kana."""
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
"""Accents, and the Indian scripts, whose vowel signs would otherwise split a word."""
_SPACELESS = re.compile(f"([{_IDEOGRAPHS}])|[{_SPACELESS_LETTERS}]")
_WORD = re.compile(rf"[{_IDEOGRAPHS}{_SPACELESS_LETTERS}]|(?:[^\W_{_IDEOGRAPHS}{_SPACELESS_LETTERS}]|[{_MARKS}])+")
_ASCII_WORD = re.compile("[a-z0-9]+")
_JSON_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|[nrt])")
_IN_QUOTATION_MARKS = re.compile(r"""["“«„「『`]([^"“”«»„「」『』`]+)["”»“」』`]|(?<!\w)['‘](.+?)['’](?!\w)""")
_ALWAYS_A_QUOTE = 5
"""So many words are a quote however short they are."""
_KEY_WORDS = 3
"""A passage is looked up by this many of its first words, so none is shorter."""
_SHORTEST_MESSAGE = 4
"""In bytes. A rubric may well have the word "no" without quoting an agent that said only that."""
_LONGEST_MESSAGE = 400
"""In characters. A longer message is found by its passages."""


class Length(NamedTuple):
    """How long a passage is."""

    words: float
    letters: int


QUOTE = Length(words=4, letters=16)
"""The shortest passage that counts as a quote. Any two texts share four short words, such as "if it is not"."""
IN_A_NAME = Length(words=4, letters=0)
"""The same for a name, which holds only the first few words of what it was made from."""
_IDEOGRAPH = Length(words=0.7, letters=3)
_SPACELESS_LETTER = Length(words=0.3, letters=2)


class QuoteFinder:
    """Finds which of some texts quote a transcript: `watch` each text, `read` each transcript, then see `quoting`."""

    def __init__(self, shortest: Length) -> None:
        self._shortest = shortest
        self.quoting: set[str] = set()
        self._spelt: dict[str, str] = {}
        """The words of each watched text, spelt out."""
        # These hold hashes, as thousands of long rubrics have a million passages.
        self._starts: set[int] = set()
        """The first words of every passage."""
        self._texts_by_passage: defaultdict[int, list[str]] = defaultdict(list)
        """The texts that hold each passage that has not been found yet."""
        self._longest = 0

    def watch(self, text: str) -> None:
        if text in self._spelt:
            return
        words = _words(text)
        self._spelt[text] = _spelt(words)
        # Fewer words will do if they are all that the text has, or all that it puts in quotation marks.
        wholes = [words, *(_words("".join(groups)) for groups in _IN_QUOTATION_MARKS.findall(text))]
        for passage in chain(filter(_is_phrase, wholes), _passages(words, self._shortest)):
            self._starts.add(hash(tuple(passage[:_KEY_WORDS])))
            self._texts_by_passage[hash(tuple(passage))].append(text)
            self._longest = max(self._longest, len(passage))

    def read(self, transcript: Iterable[str], own_texts: Iterable[str]) -> None:
        """Note each text that shares a passage with a transcript, given as its messages, files and so on.

        `own_texts` are the watched texts of its own trial. They also quote it if they hold a whole short message.
        """
        still_clear = set(own_texts) - self.quoting
        for message in transcript:
            words = _words(message)
            self._find_passages(words)
            if len(message) <= _LONGEST_MESSAGE and len("".join(words).encode()) >= _SHORTEST_MESSAGE:
                spelt = _spelt(words)
                self.quoting.update(text for text in still_clear if spelt in self._spelt[text])

    def _find_passages(self, words: list[str]) -> None:
        starts = zip(*(words[offset:] for offset in range(_KEY_WORDS)), strict=False)
        for start, first_words in enumerate(map(hash, starts)):
            if first_words in self._starts:
                for stop in range(start + _KEY_WORDS, start + self._longest + 1):
                    self.quoting.update(self._texts_by_passage.pop(hash(tuple(words[start:stop])), ()))


def _words(text: str) -> list[str]:
    """Return a text's words in lower case. A tool's arguments and answers are JSON, so its escapes are undone."""
    if "\\" in text:
        text = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", text)
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _spelt(words: list[str]) -> str:
    """Return words as one text, with a space on each side of every word, so that only whole words match."""
    return f" {' '.join(words)} "


def _is_phrase(words: list[str]) -> bool:
    """Tell whether some words are enough to be looked up, and too few to be sure of holding a passage."""
    return _KEY_WORDS <= sum(_length_of(word).words for word in words) < _ALWAYS_A_QUOTE


def _passages(words: list[str], shortest: Length) -> Iterator[list[str]]:
    """Yield, from each word on, the first passage that is long enough."""
    lengths = [_length_of(word) for word in words]
    for start in range(len(words)):
        word_count, letters = 0.0, 0
        for last in range(start, len(words)):
            word_count += lengths[last].words
            letters += lengths[last].letters
            if word_count >= _ALWAYS_A_QUOTE or (word_count >= shortest.words and letters >= shortest.letters):
                yield words[start : last + 1]
                break


def _length_of(word: str) -> Length:
    spaceless = None if word.isascii() else _SPACELESS.match(word)
    if not spaceless:
        # A number tells more than a word of its length.
        return Length(words=1, letters=len(word) * (3 if word.isdigit() else 1))
    return _IDEOGRAPH if spaceless[1] else _SPACELESS_LETTER
