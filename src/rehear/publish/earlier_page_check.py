"""Checking the page of a result of formats 1 to 3 by its figures, where its wording is not what this version writes.

A figure here is a number, a verdict, or the name of the run or of something that it tested. The page's
stamps and tables must hold the same figures in the same order. Its sentences may be worded in any way,
but may give no figure that the recomputed page does not.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from html.parser import HTMLParser
from itertools import zip_longest

from rehear.model.text import visible

_NUMBER_OR_VERDICT = r"[-+]?\d+(?:[.,]\d+)*%?|\b(?:PASS|FAIL|UNDETERMINED|PROVISIONAL|(?:NOT )?SETTLED)\b"


class _PageText(HTMLParser):
    """Sorts the text of a page that `present.html` wrote. Footnotes and the appendix of transcripts are left out."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.cells: list[str] = []
        """Of stamps and tables."""
        self.sentences: list[str] = []
        self._into: list[str] | None = None
        """The list whose last entry the text being read belongs to."""
        self._in_appendix = False
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        classes = (dict(attrs).get("class") or "").split()
        if "appendix" in classes:
            self._in_appendix = True
        if self._in_appendix or "foot" in classes or "note" in classes or tag in ("th", "h2"):
            self._into = None
        elif tag == "td" or "stamp" in classes:
            self._into = self.cells
            self.cells.append("")
        elif tag in ("p", "h1"):
            self._into = self.sentences
            self.sentences.append("")

    def handle_data(self, data: str) -> None:
        if self._into is not None:
            self._into[-1] += data


def earlier_page_differences(
    stated: str, recomputed: str, names: Iterable[str], notes: Collection[str]
) -> Iterator[str]:
    """Yield a sentence for each way in which a page's figures are wrong.

    `names` are those of the run and of what it tested. `notes` are the publisher's, which are not certified.
    """
    longest_first = sorted((visible(name) for name in names if name), key=len, reverse=True)
    pattern = re.compile(
        "|".join([*(rf"(?<!\w){re.escape(name)}(?!\w)" for name in longest_first), _NUMBER_OR_VERDICT])
    )

    def figures(texts: Iterable[str]) -> list[str]:
        return [figure for text in texts for figure in pattern.findall(text)]

    stated_text = _PageText(stated)
    recomputed_text = _PageText(recomputed)
    for shown, right in zip_longest(figures(stated_text.cells), figures(recomputed_text.cells), fillvalue="nothing"):
        if shown != right:
            yield f"a stamp or table shows {shown} where the result gives {right}"
            # Everything after a missing figure is out of step, and would only add noise.
            break
    stated_notes = set(map(visible, notes))
    sentences = (sentence for sentence in stated_text.sentences if sentence.strip() not in stated_notes)
    for figure in Counter(figures(sentences)) - Counter(figures(recomputed_text.sentences)):
        yield f"a sentence gives {figure}, which the result does not"
