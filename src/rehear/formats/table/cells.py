"""What a cell says, however it was typed."""

import re
import unicodedata
from functools import lru_cache

from rehear.files.grid import plain_number
from rehear.model.scale import FAIL, PASS, canonical, decimal_text, number

_BLANKS = {"", "nan", "n/a", "na", "none", "null", "-", "–", "—", "error", "skipped", "timeout", "tbd", "pending", "?"}
_MORE_VERDICTS = {
    **dict.fromkeys(("y", "wahr", "vrai", "good", "acceptable", "accepted", "right"), PASS),
    **dict.fromkeys(
        ("n", "falsch", "faux", "bad", "unacceptable", "rejected", "not correct", "not passed", "not ok"), FAIL
    ),
}
_RATED = re.compile(r"(\d+(?:[.,]\d+)?)\s*(?:/|out of)\s*([1-9]\d*)")
_GLOSSED = re.compile(r"(\d{1,2})(?: ?\([^\W\d][^()\d]{0,30}\)| ?[-–:=] [^\W\d]\D{0,30})")


@lru_cache(maxsize=4096)
def cell_value(text: str) -> str | None:
    """A cell as a value: `4/5` and `4 (good)` are 4, and `80%` is 0.8. An empty one is no answer, and never a zero."""
    text = unicodedata.normalize("NFKC", text).strip("*").rstrip(".!")
    if text.lower() in _BLANKS or re.fullmatch(r"#[A-Z/0]+[?]?|[-+]?inf(inity)?", text, re.IGNORECASE):
        return None
    plain = plain_number(rated[1] if (rated := _RATED.fullmatch(text) or _GLOSSED.fullmatch(text)) else text)
    share = number(plain.removesuffix("%").strip()) if plain.endswith("%") else None
    return decimal_text(share / 100) if share is not None else _MORE_VERDICTS.get(text.lower()) or canonical(plain)


def out_of(text: str) -> str | None:
    """The most that a cell like `4/5` could have been."""
    return rated[2] if (rated := _RATED.fullmatch(text)) else None
