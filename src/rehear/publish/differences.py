"""Saying exactly where two pieces of JSON differ."""

import json
import math
from collections.abc import Iterator
from typing import Any

_PROSE = ("notes", "reason")
"""Sentences, which a later version may word differently."""


def differences(stated: Any, found: Any, path: str = "") -> Iterator[str]:
    """Keys that only `found` has are passed over: a later version may add figures."""
    if isinstance(stated, dict) and isinstance(found, dict):
        for key in stated:
            if key not in _PROSE:
                yield from differences(stated[key], found.get(key, "nothing"), f"{path}.{key}".lstrip("."))
    elif isinstance(stated, list) and isinstance(found, list) and len(stated) == len(found):
        for at, pair in enumerate(zip(stated, found, strict=True)):
            yield from differences(*pair, f"{path}[{at}]")
    elif stated != found and not (
        isinstance(stated, float) and isinstance(found, float) and math.isclose(stated, found, abs_tol=1e-12)
    ):
        yield f"{path} is stated as {_short(stated)}, and comes out as {_short(found)}"


def missing(stated: Any, found: Any, path: str = "") -> Iterator[str]:
    """Keys that `found` has and `stated` lacks."""
    if isinstance(stated, dict) and isinstance(found, dict):
        for key in found:
            yield from (
                missing(stated[key], found[key], f"{path}.{key}".lstrip("."))
                if key in stated
                else [f"{path}.{key} is left out".lstrip(".")]
            )


def _short(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 80 else text[:79] + "…"
