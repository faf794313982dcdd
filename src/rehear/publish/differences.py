"""Saying exactly where the certified parts of two pieces of JSON differ."""

import json
import math
from collections.abc import Iterator
from typing import Any

from rehear.publish.certified import Each, Shape

_LONGEST_VALUE = 80


def differences(stated: Any, recomputed: Any, certified: Shape, path: str = "") -> Iterator[str]:
    """Yield a sentence for each certified value that is stated wrongly, left out, or stated without being there."""
    entry_shape = certified.entry if isinstance(certified, Each) else None
    if isinstance(stated, dict) and isinstance(recomputed, dict):
        if certified is None or isinstance(certified, Each):
            certified = dict.fromkeys([*stated, *recomputed], entry_shape)
        for key, shape in certified.items():
            place = f"{path}.{key}" if path else key
            if key in stated:
                yield from differences(stated[key], recomputed.get(key, "nothing"), shape, place)
            else:
                yield f"{place} is left out"
    elif isinstance(stated, list) and isinstance(recomputed, list) and len(stated) == len(recomputed):
        for index, (stated_entry, recomputed_entry) in enumerate(zip(stated, recomputed, strict=True)):
            yield from differences(stated_entry, recomputed_entry, entry_shape, f"{path}[{index}]")
    elif not _is_same(stated, recomputed):
        yield f"{path} is stated as {_short(stated)}, and comes out as {_short(recomputed)}"


def _is_same(stated: Any, recomputed: Any) -> bool:
    # The last digits of an interval depend on the machine's maths library.
    if isinstance(stated, float) and isinstance(recomputed, float):
        return math.isclose(stated, recomputed, abs_tol=1e-12)
    return bool(stated == recomputed)


def _short(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"
