"""The base class of every record, and the field types that records share."""

from collections.abc import Mapping
from datetime import date, time
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Record(BaseModel):
    """An immutable value that refuses unknown fields. Its validator is built on first use, to keep start-up short."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def scalar_text(value: Any) -> Any:
    """Return a boolean, number, date or time as the text a person would type, and anything else as it is."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    return value


def _as_texts(raw: Any) -> Any:
    """Return nothing, one value or several as a sequence of texts, with one spelling for true and false."""
    if raw is None:
        return ()
    values = raw if isinstance(raw, (list, tuple)) else [raw]
    texts = map(scalar_text, values)
    return [text.lower() if text in ("True", "TRUE", "False", "FALSE") else text for text in texts]


Text = Annotated[str, BeforeValidator(scalar_text, json_schema_input_type=str | int)]
"""Text that YAML or JSON may have read as something else, such as a case named 7."""
Texts = Annotated[
    tuple[str, ...],
    BeforeValidator(_as_texts, json_schema_input_type=str | float | bool | list[str | float | bool] | None),
]
"""Any number of such texts. A single one needs no list around it."""
Labels = Mapping[str, tuple[str, ...]]
"""The values of each label. A label may have several values, as a case may test several rules."""
