"""How names are masked in a trial's details. Whether they are is decided in `visibility.py`.

A raw record may name a model that the store does not know, such as a grader's or a sub-agent's. Those are learnt
from the keys that they stand under, and then masked wherever they appear.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from rehear.model.text import numbered_apart
from rehear.workspace.session.name_mask import NameMask, without_vendors_of_ids

_NAMES_A_MODEL = re.compile(
    r"(model|provider|vendor|engine|deployment|llm|fingerprint|(base|api)[-_ ]?(url|base))[-_ ]?"
    r"(s|names?|ids?|label|version|used|roles)?$",
    re.IGNORECASE,
)
"""The end of a key whose value names a model or its maker: `model`, `evaluationModel`, `provider_id`."""
_KEYED_BY_MODEL = re.compile(r"(model[-_ ]?usage|(by|per)[-_ ]?model)$", re.IGNORECASE)
_KEYS_OF_A_NAME = ("id", "name", "label")
"""Where the name is, in an object that describes a model."""
_KEYS_OF_THE_AGENTS_OWN_WORDS = ("arguments", "args")
"""In a tool call, `model` is more likely a car's and `provider` an insurer."""
_ORDINARY_WORDS = frozenset({"agent", "assistant", "auto", "default", "grader", "judge", "model", "none", "user"})
_LONGEST_NAME = 200


class DetailMask:
    """Masks the texts and the raw record of one trial."""

    def __init__(self, mask: NameMask, record: Any, runs: Mapping[str, str]) -> None:
        """`runs` gives the stand-ins for more names of runs."""
        models = list(dict.fromkeys(_model_names(record)))
        # The provider of `acme/ibex` may be named alone, as in an address or a traceback.
        providers = [model.partition("/")[0] for model in models if "/" in model and ":" not in model]
        self._mask = mask.extended(list(filter(_is_telling, [*models, *providers])), runs)

    def text(self, text: str) -> str:
        return without_vendors_of_ids(self._mask.sentence(text))

    def json(self, value: Any) -> Any:
        """Return JSON data with every key and string masked. Keys that differed still do."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.json(entry) for entry in value]
        if isinstance(value, dict):
            keys = numbered_apart([key if key in _ORDINARY_WORDS else self.text(key) for key in value])
            return dict(zip(keys, map(self.json, value.values()), strict=True))
        return value


def _model_names(value: Any, *, names_a_model: bool = False) -> Iterator[str]:
    """Yield the strings of JSON data that stand where a model or its maker is named."""
    if isinstance(value, str) and names_a_model:
        yield value
    elif isinstance(value, list):
        for entry in value:
            yield from _model_names(entry, names_a_model=names_a_model)
    elif isinstance(value, dict):
        for key, entry in value.items():
            if isinstance(entry, dict) and _KEYED_BY_MODEL.search(key):
                yield from entry
            if key not in _KEYS_OF_THE_AGENTS_OWN_WORDS:
                is_name = bool(_NAMES_A_MODEL.search(key)) or (names_a_model and key in _KEYS_OF_A_NAME)
                yield from _model_names(entry, names_a_model=is_name)


def _is_telling(name: str) -> bool:
    """Return whether a text could be a name, and is not one that says nothing and would garble other text."""
    is_name = 1 < len(name) <= _LONGEST_NAME and "\n" not in name and any(map(str.isalpha, name))
    return is_name and name.lower() not in _ORDINARY_WORDS
