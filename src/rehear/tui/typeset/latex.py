"""Showing a LaTeX formula in plain characters. Only what stays exact is converted, and the rest is left as typed."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rehear.tui.typeset import latex_symbols as symbols
from rehear.tui.typeset.marked import Change

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\s+|.", re.DOTALL)
_DEEPEST = 20
_LOOSE = {"", *"=<>+-,;&", "\\\\", "\\quad", "\\qquad", *(f"\\{name}" for name in symbols.RELATIONS)}
_LOOSE_BEFORE = _LOOSE | {*"([", "\\{"}
_LOOSE_AFTER = _LOOSE | {*")].", "\\}", "\\right"}
"""What may stand beside `a/b` or `√a` without seeming to be a part of it."""
_SIGN_OF_OPERAND = re.compile(r"[/÷^_] *[-+±∓] *$")

_LETTER = r"[^\W\d_⁰¹²³⁴-⁹ⁿⁱ₀-₉][\u0300-\u036f\u20d7]?"
_SCRIPTS = r"[⁰¹²³⁴-⁹⁺⁻ⁿⁱ₀-₉]*+"
_SINGLE = re.compile(rf"[0-9]++(?:\.[0-9]++)?|{_LETTER}[₀-₉]*+|\(\)")
_FACTOR = re.compile(rf"√?(?:{_SINGLE.pattern}){_SCRIPTS}")
_PRODUCT = re.compile(rf"(?:[∂√]?(?:{_SINGLE.pattern}){_SCRIPTS})++")
_DIFFERENTIAL = re.compile(rf"[d∂]{_LETTER}{_SCRIPTS}")


class _Node(NamedTuple):
    """A token, or a group in braces, whose text is "{"."""

    start: int
    stop: int
    text: str
    inner: "list[_Node] | None" = None


_NOTHING = _Node(0, 0, "")


@lru_cache(maxsize=256)
def converted(formula: str) -> Sequence[Change]:
    """Return the changes that make a formula readable. There are none if its braces do not match."""
    groups: list[list[_Node]] = [[]]
    openings: list[int] = []
    for token in _TOKEN.finditer(formula):
        if token[0] == "{":
            groups.append([])
            openings.append(token.start())
        elif token[0] != "}":
            groups[-1].append(_Node(*token.span(), token[0]))
        elif openings:
            inner = groups.pop()
            groups[-1].append(_Node(openings.pop(), token.end(), "{", inner))
        else:
            return []
        if len(openings) > _DEEPEST:
            return []
    parts = [] if openings else _Group(groups[0]).parts()
    return [part for part in parts if part.shown != formula[part.start : part.stop]]


class _Group:
    """Converts the nodes between two braces, from left to right, into parts that cover them."""

    def __init__(self, nodes: list[_Node]) -> None:
        self._nodes = nodes
        self._next = 0
        self._parts: list[Change] = []

    def parts(self) -> list[Change]:
        while self._next < len(self._nodes):
            node = self._nodes[self._next]
            self._next += 1
            if node.text in symbols.SCRIPTS:
                self._parts += self._script(node) or self._as_typed(node)
            elif node.text.startswith("\\"):
                self._parts += self._command(node) or self._as_typed(node)
            else:
                self._parts += _kept(node)
        return self._parts

    def _as_typed(self, node: _Node) -> list[Change]:
        """Keep a command or a script as it is, and the commands straight after it, which may be its arguments."""
        parts = _kept(node)
        while (following := self._at(self._next)).text.startswith("\\") and node.text != "\\\\":
            if following.text in ("\\left", "\\right"):
                break
            parts += _kept(following)
            self._next += 1
        return parts

    def _command(self, node: _Node) -> list[Change] | None:
        name = node.text[1:]
        if name in symbols.LETTERS or name in symbols.SIGNS:
            return self._symbol(node, name)
        if name in symbols.FUNCTIONS:
            before, after = self._gaps_around_name()
            return [Change(node.start, node.stop, before + name + after)]
        if name in symbols.SPACES:
            return [Change(node.start, node.stop, symbols.SPACES[name])]
        if name in symbols.LAYOUT:
            if name in ("left", "right") and self._at(self._next).text == ".":
                self._next += 1  # It stands for no bracket.
            return [Change(node.start, self._at(self._next - 1).stop, "")]
        if name in symbols.FRACTIONS:
            return self._fraction(node)
        return self._root(node) if name == "sqrt" else self._lettering(node, name)

    def _symbol(self, node: _Node, name: str) -> list[Change]:
        # The space that only ends a command's name is dropped: 4\pi r and a\cdot b. That before dx stays.
        joins = name in symbols.LETTERS or (self._parts and not self._at(self._next - 2).text.isspace())
        following = self._at(self._next + 1).text
        if joins and self._at(self._next).text == " " and following.isalnum() and following != "d":
            self._next += 1
        return [Change(node.start, self._at(self._next - 1).stop, symbols.LETTERS.get(name) or symbols.SIGNS[name])]

    def _gaps_around_name(self) -> tuple[str, str]:
        """Return the spaces that keep a function's name, which was just read, apart from the letters beside it."""
        before = " " if _shown(self._parts[-2:])[-1:].isalnum() else ""
        following = self._at(self._next).text
        needs_gap = following.isalnum() or (following[1:].isalpha() and following[1:] not in symbols.LAYOUT)
        return before, " " * needs_gap

    def _script(self, node: _Node) -> list[Change] | None:
        argument, after = self._argument(self._next)
        following = self._at(after).text
        # LaTeX raises only the 1 of x^10, which is seldom what was meant.
        if argument is None or (argument.inner is None and (following.isdigit() or argument.text in "+-")):
            return None
        self._next = after
        parts, small = _inside(argument), symbols.SCRIPTS[node.text]
        shown = _shown(parts)
        if node.text + shown == "^∘":
            return [Change(node.start, argument.stop, "°")]
        if shown and all(character in small for character in shown):
            return _between(node.start, "", _translated(parts, small), "", argument.stop)
        if argument.inner is not None:
            return _between(node.start, node.text + "{", parts, "}", argument.stop)
        gap = " " if following[1:].isalpha() and following not in _LOOSE_AFTER else ""
        return _between(node.start, node.text, parts, gap, argument.stop)

    def _fraction(self, node: _Node) -> list[Change] | None:
        before = self._beside(self._next - 2, step=-1)
        starts_term = before in _LOOSE_BEFORE and not _SIGN_OF_OPERAND.search(_shown(self._parts[-6:]))
        top, after = self._argument(self._next)
        bottom, after = self._argument(after)
        if top is None or bottom is None:
            return None
        if before.isdigit() and all(token.text.isdigit() for side in (top, bottom) for token in side.inner or [side]):
            return None  # A mixed number, which brackets would turn into a product.
        self._next = after
        above, below = _inside(top), _inside(bottom)
        numerator, denominator = _outline(above), _outline(below)
        is_derivative = numerator[:1] == denominator[:1] and _DIFFERENTIAL.fullmatch(denominator)
        outer = _brackets(not (starts_term and self._ends_term(after)))
        upper = _brackets(("√" in numerator and not numerator.endswith(")")) or not _PRODUCT.fullmatch(numerator))
        lower = _brackets(not (is_derivative or _FACTOR.fullmatch(denominator)))
        return [
            *_between(node.start, outer[0] + upper[0], above, upper[1], top.stop),
            *_between(top.stop, "/" + lower[0], below, lower[1] + outer[1], bottom.stop),
        ]

    def _root(self, node: _Node) -> list[Change] | None:
        degree = "".join(token.text for token in self._nodes[self._next : self._next + 3])
        sign = {"[3]": "∛", "[4]": "∜"}.get(degree)
        argument, after = self._argument(self._next + 3 if sign else self._next)
        if argument is None or argument.text == "[" or self._beside(after, step=1) in ("^", "_", "!", "'"):
            return None
        self._next = after
        parts = _inside(argument)
        opening, closing = _brackets(not (_SINGLE.fullmatch(_outline(parts)) and self._ends_term(after)))
        return _between(node.start, (sign or "√") + opening, parts, closing, argument.stop)

    def _lettering(self, node: _Node, name: str) -> list[Change] | None:
        """Convert a command that says how its argument is written: as words, in another alphabet, with an accent."""
        argument, after = self._argument(self._next)
        if argument is None:
            return None
        tokens, accent = argument.inner or [argument], ""
        if name in symbols.WORDS and not any(token.text[0] in "\\{$" for token in tokens):
            parts = [Change(token.start, token.stop, token.text) for token in tokens]
        elif name in symbols.UPRIGHT and argument.inner:
            parts = _inside(argument)
        elif name in symbols.ALPHABETS and all(_letter_in(name, token.text) for token in tokens):
            parts = [Change(token.start, token.stop, _letter_in(name, token.text)) for token in tokens]
        elif name in symbols.ACCENTS and _is_one_letter(tokens):
            parts, accent = _inside(argument), symbols.ACCENTS[name]
        else:
            return None
        self._next = after
        opening, closing = self._gaps_around_name() if name == "operatorname" else ("", accent)
        return _between(node.start, opening, parts, closing, argument.stop)

    def _argument(self, index: int) -> tuple[_Node | None, int]:
        """Return the group, character or symbol that is next from an index, and the index after it."""
        index += self._at(index).text.isspace()
        node = self._at(index)
        is_symbol = node.text[1:] in symbols.LETTERS or node.text[1:] in symbols.SIGNS
        return node if is_symbol or (len(node.text) == 1 and node.text not in "^_\\&") else None, index + 1

    def _ends_term(self, index: int) -> bool:
        following = self._beside(index, step=1)
        return following in _LOOSE_AFTER and not (following == "." and self._at(index + 1).text.isdigit())

    def _beside(self, index: int, step: int) -> str:
        """Return the first token from an index that is not a space, or nothing at the group's end."""
        while (text := self._at(index).text).isspace() or text in ("\\,", "\\;", "\\!", "\\ ", "\\displaystyle"):
            index += step
        return text

    def _at(self, index: int) -> _Node:
        return self._nodes[index] if 0 <= index < len(self._nodes) else _NOTHING


def _kept(node: _Node) -> list[Change]:
    """Return a token as it is, or a group with its braces."""
    if node.inner is None:
        return [Change(node.start, node.stop, node.text)]
    return _between(node.start, "{", _inside(node), "}", node.stop)


def _inside(argument: _Node) -> list[Change]:
    return _Group([argument] if argument.inner is None else argument.inner).parts()


def _between(start: int, opening: str, parts: list[Change], closing: str, stop: int) -> list[Change]:
    """Return the parts, with an opening and a closing in place of all else from `start` to `stop`."""
    if not parts:
        return [Change(start, stop, opening + closing)]
    return [Change(start, parts[0].start, opening), *parts, Change(parts[-1].stop, stop, closing)]


def _brackets(needed: bool) -> tuple[str, str]:
    return ("(", ")") if needed else ("", "")


def _shown(parts: list[Change]) -> str:
    return "".join(part.shown for part in parts)


def _translated(parts: list[Change], characters: dict[str, str]) -> list[Change]:
    return [part._replace(shown="".join(characters[character] for character in part.shown)) for part in parts]


def _outline(parts: list[Change]) -> str:
    """Return what is shown, without what is inside round brackets: "2(a+b)" gives "2()"."""
    outline, depth = [], 0
    for character in _shown(parts).strip():
        depth -= character == ")"
        if depth <= 0:
            outline.append(character)
        depth += character == "("
    return "".join(outline)


def _is_one_letter(tokens: list[_Node]) -> bool:
    if len(tokens) == 2 and tokens[0].text[1:] in symbols.ALPHABETS:
        letters = tokens[1].inner or []
        return len(letters) == 1 and bool(_letter_in(tokens[0].text[1:], letters[0].text))
    return len(tokens) == 1 and (tokens[0].text.isalpha() or tokens[0].text[1:] in symbols.LETTERS)


def _letter_in(alphabet: str, letter: str) -> str:
    """Return a Latin letter or a digit in one of `ALPHABETS`, or nothing if Unicode lacks it."""
    if len(letter) != 1 or not (letter.isascii() and letter.isalnum()):
        return ""
    name = unicodedata.name(letter).replace("LATIN ", "").replace("LETTER ", "")
    # A few, such as the R of the real numbers, were in Unicode before the rest, and have shorter names.
    for prefix in ("MATHEMATICAL ", ""):
        try:
            return unicodedata.lookup(f"{prefix}{symbols.ALPHABETS[alphabet]} {name}")
        except KeyError:
            continue
    return ""
