"""What the diff shows of an alignment: an entry for each pair of steps, or for a stretch that is the same.

An entry is made of pieces, which say what to show and leave the layout to `columns.py`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from rehear.model.records import Message
from rehear.model.text import count, first_few, one_line
from rehear.review.alignment import Alignment, Pair, Weight
from rehear.review.steps import Step
from rehear.tui.diff.data_text import data_text, differing_fields
from rehear.tui.diff.hunks import Hunk, hunks_of

_ROLE_TONES = {"agent": "accent", "user": "user", "system": "dim", "tool": "tool"}
_SIGNS = {Weight.SAME: "=", Weight.WORDING: "≈", Weight.REORDERED: "↕"}
_PREVIEW_ROWS = {Weight.REPLY: 3, Weight.FREE_TEXT: 3, Weight.INPUT: 2, Weight.LOOK_UP: 2}
_CONTEXT = 1
"""How many lines that are the same stay on view on either side of one that differs."""
_FEWEST_FOLDED = 3
_LONGEST_SPLIT = 100_000


class Label(NamedTuple):
    """A step's title, and the start of its text if that is folded."""

    turn: int
    title: str
    tone: str
    preview: str = ""
    warning: str = ""


class Heading(NamedTuple):
    own: Label | None
    other: Label | None
    sign: str = ""
    """Stands on both sides, which are then dim. Without it, each side has its own, for a difference."""
    is_folded: bool = False
    rows: int = 1
    """How many rows a label may take. What does not fit is cut off."""


class Fold(NamedTuple):
    """A line across both sides, in place of what is the same in them."""

    words: str


Piece = Heading | Fold | Hunk


@dataclass(eq=False)
class Entry:
    """One pair, or several that are the same and folded together."""

    start: int
    """The position of its first pair in the alignment."""
    pairs: Sequence[Pair]
    is_open: bool
    """Whether all of it is shown. If not, it is as brief as its weight allows."""
    is_minor: bool = True
    is_parting: bool = False

    @cached_property
    def pieces(self) -> list[Piece]:
        """There is always at least one."""
        if len(self.pairs) > 1:
            return [Fold(_same_stretch(self.pairs))]
        pair = self.pairs[0]
        if self.is_minor and not (self.is_open or self.is_parting):
            return [_heading(pair, is_folded=True)]
        return [_heading(pair, is_folded=False), *self._body(pair), *self._results(pair)]

    @property
    def positions(self) -> range:
        return range(self.start, self.start + len(self.pairs))

    @cached_property
    def changes(self) -> list[int]:
        """The positions in `pieces` at which a run of differing lines starts."""
        differs = [isinstance(piece, Hunk) and not piece.is_same for piece in self.pieces]
        return [at for at in range(1, len(differs)) if differs[at] and not differs[at - 1]]

    @property
    def is_folded(self) -> bool:
        """Whether opening it would show more."""
        return any(isinstance(piece, Fold) or (isinstance(piece, Heading) and piece.is_folded) for piece in self.pieces)

    def _body(self, pair: Pair) -> Iterator[Piece]:
        own, other = (_text_of(step) for step in (pair.own, pair.other))
        # The same data may be spelt in two ways, as 1 and 1.0 are.
        is_same = pair.own and pair.other and pair.own.key == pair.other.key
        return self._compared(own, own if is_same else other)

    def _results(self, pair: Pair) -> Iterator[Piece]:
        own, other = (step.result if step else None for step in (pair.own, pair.other))
        if not own and not other:
            return
        # Other arguments give another result as a matter of course.
        is_shown = self.is_open or pair.weight is Weight.OUTCOME
        is_same = pair.own and pair.other and pair.own.has_outcome_of(pair.other)
        own_text, other_text = (result.content if result else "" for result in (own, other))
        own_preview, other_preview = ("", "") if is_shown else _previews(own_text, other_text)
        labels = _result_label(own, own_preview), _result_label(other, other_preview)
        yield Heading(*labels, "=" if is_same else "", is_folded=not is_shown)
        if is_shown:
            yield from self._compared(data_text(own_text), data_text(own_text if is_same else other_text))

    def _compared(self, own: str, other: str) -> Iterator[Piece]:
        hunks = hunks_of(own.replace("\r\n", "\n"), other.replace("\r\n", "\n"))
        return iter(hunks) if self.is_open else _with_folds(hunks)


def entries_of(alignment: Alignment, opened: set[int]) -> list[Entry]:
    """Return an alignment's entries, given the positions of the pairs that are open."""
    pairs = alignment.pairs
    entries = []
    for is_folded, group in groupby(range(len(pairs)), lambda at: pairs[at].weight is Weight.SAME and at not in opened):
        positions = list(group)
        if is_folded:
            entries.append(Entry(positions[0], pairs[positions[0] : positions[-1] + 1], is_open=False))
        else:
            entries += (
                Entry(at, [pairs[at]], at in opened, alignment.is_minor(pairs[at]), at == alignment.parting)
                for at in positions
            )
    return entries


def title_of(step: Step) -> str:
    """Return what a step is called: "user", "▸ get_user", "file report.md"."""
    role = step.name.replace("assistant", "agent", 1) if step.name.startswith("assistant") else step.name
    titles = {
        "said": role,
        "thought": f"{role} thinks",
        "call": f"▸ {step.name}",
        "file": f"file {step.name}",
        "ending": "how it ended",
    }
    return f"[{step.agent}] {titles[step.kind]}" if step.agent else titles[step.kind]


def _heading(pair: Pair, *, is_folded: bool) -> Heading:
    note = "differs only in white space" if _differs_only_in_spaces(pair) else ""
    own, other = (_label(step, is_folded, note) if step else None for step in (pair.own, pair.other))
    rows = _PREVIEW_ROWS.get(pair.weight, 1) if is_folded else 1
    return Heading(own, other, _SIGNS.get(pair.weight, ""), is_folded, rows)


def _differs_only_in_spaces(pair: Pair) -> bool:
    own, other = pair.own, pair.other
    if not own or not other or own.key == other.key or len(own.text) + len(other.text) > _LONGEST_SPLIT:
        return False
    return own.text.split() == other.text.split()


def _label(step: Step, is_folded: bool, note: str) -> Label:
    tones = {"thought": "dim", "call": "tool", "file": "accent", "ending": "bad"}
    role = step.name.partition(" ")[0].replace("assistant", "agent")
    tone = tones.get(step.kind) or _ROLE_TONES.get(role, "warn")
    warning = step.warning or ("error" if is_folded and step.failed else "")
    if not is_folded:
        return Label(step.turn, title_of(step), tone, note, warning)
    text = data_text(step.text, flat=True) if step.kind == "call" else step.text
    return Label(step.turn, title_of(step), tone, one_line(text), warning)


def _previews(own: str, other: str) -> tuple[str, str]:
    """Return a line for each of two results. Two objects mostly start alike, so of them it is what differs."""
    fields = differing_fields(own, other)
    if fields and fields[0]:
        return one_line(f"… {fields[1]}"), one_line(f"… {fields[2]}")
    return one_line(own), one_line(other)


def _result_label(result: Message | None, preview: str) -> Label | None:
    if result is None:
        return None
    return Label(0, "◂ result", "dim", preview if result.content.strip() else "(empty)", result.warning)


def _text_of(step: Step | None) -> str:
    if step is None:
        return ""
    return data_text(step.text) if step.kind == "call" else step.text


def _same_stretch(pairs: Sequence[Pair]) -> str:
    steps = [pair.steps[0] for pair in pairs]
    turns = {step.turn for step in steps if step.turn}
    files = sum(step.kind == "file" for step in steps)
    amounts = [count(number, noun) for number, noun in ((len(turns), "turn"), (files, "file")) if number]
    names = dict.fromkeys(step.name if step.kind in ("call", "file") else title_of(step) for step in steps)
    return f"{' and '.join(amounts)} the same: {first_few(names)}"


def _with_folds(hunks: list[Hunk]) -> Iterator[Piece]:
    """Yield hunks, with a fold in place of the lines that are the same and far from any that differs."""
    stretches = [(is_same, list(group)) for is_same, group in groupby(hunks, lambda hunk: hunk.is_same)]
    for at, (is_same, stretch) in enumerate(stretches):
        start = _CONTEXT if at > 0 else 0
        stop = len(stretch) - (_CONTEXT if at < len(stretches) - 1 else 0)
        if not is_same or stop - start < _FEWEST_FOLDED:
            yield from stretch
            continue
        lines = sum((hunk.own or "").count("\n") + 1 for hunk in stretch[start:stop])
        yield from stretch[:start]
        yield Fold(f"{count(lines, 'line')} the same")
        yield from stretch[stop:]
