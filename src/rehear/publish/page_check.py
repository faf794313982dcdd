"""Checking a published page by its figures, where it is not byte for byte what this version writes.

A figure is a number, a verdict, a warning, or a text that the page marks as a fact, such as a stamp or the signer. The
page must hold the same figures in the same order. Only its notes are held more loosely, as they are worded elsewhere:
they may give no figure that the recomputed notes do not.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from html.parser import HTMLParser
from itertools import zip_longest

from rehear.model.text import one_line, visible
from rehear.publish.earlier_page_check import earlier_page_differences
from rehear.publish.page.document import OPENING
from rehear.publish.page.markup import FACT, NOTES, WARNING
from rehear.publish.page.without_advice import without_advice

_NUMBER_OR_VERDICT = re.compile(r"[-+]?\d+(?:[.,]\d+)*%?|\b(?:PASS|FAIL|UNDETERMINED|UNSURE|NO ANSWER)\b")
_LONGEST_QUOTE = 80


class _PageFigures(HTMLParser):
    """Collects the figures of a page that `publish.page` wrote."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.figures: list[str] = []
        self.notes: list[str] = []
        self._open: list[tuple[str, dict[str, str | None]]] = []
        """The elements around the text being read, and their attributes."""
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open.append((tag, dict(attrs)))

    def handle_endtag(self, tag: str) -> None:
        while self._open and self._open.pop()[0] != tag:
            pass

    def handle_data(self, data: str) -> None:
        if not data.strip() or any(tag == "style" or "hidden" in attributes for tag, attributes in self._open):
            return
        by_class = {
            name: attributes for _, attributes in self._open for name in (attributes.get("class") or "").split()
        }
        if NOTES in by_class:
            self.notes.append(data)
        elif FACT in by_class:
            self.figures.append(data.strip())
        else:
            if WARNING in by_class:
                self.figures.append(f"the warning {by_class[WARNING].get('data-kind')}")
            self.figures += _NUMBER_OR_VERDICT.findall(data)


def page_differences(stated: str, recomputed: str, names: Iterable[str], notes: Collection[str]) -> Iterator[str]:
    """Yield a sentence for each way in which a page's figures are wrong.

    `names` are those of the run and of what it tested, which an earlier page does not mark as facts. `notes` are the
    publisher's, which are not certified.
    """
    if not recomputed.startswith(OPENING):
        yield from earlier_page_differences(stated, recomputed, names, notes)
        return
    shown, right = _PageFigures(stated), _PageFigures(recomputed)
    for figure, expected in zip_longest(shown.figures, right.figures, fillvalue="nothing"):
        if figure != expected:
            quoted = [one_line(text, _LONGEST_QUOTE) for text in (figure, expected)]
            yield f"it shows {quoted[0]} where the result gives {quoted[1]}"
            # Everything after a missing figure is out of step, and would only add noise.
            break
    publishers = {visible(without_advice(note)) for note in notes}
    others = (note for note in shown.notes if note not in publishers)
    for figure in _figures_in(others) - _figures_in(right.notes):
        yield f"a note gives {figure}, which the result does not"


def _figures_in(texts: Iterable[str]) -> Counter[str]:
    return Counter(figure for text in texts for figure in _NUMBER_OR_VERDICT.findall(text))
