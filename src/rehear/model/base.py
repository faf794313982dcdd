"""What every record shares."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


def scalar_text(value: Any) -> Any:
    """Booleans, numbers and dates as the text a person would type; anything else is left to validation."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, int | float):
        return str(value)
    return value.isoformat() if hasattr(value, "isoformat") else value


def _texts(value: Any) -> Any:
    if value is None:
        return ()
    texts = map(scalar_text, value if isinstance(value, (list, tuple)) else [value])
    return [text.lower() if text in ("True", "TRUE", "False", "FALSE") else text for text in texts]


Text = Annotated[str, BeforeValidator(scalar_text, json_schema_input_type=str | int)]
Texts = Annotated[
    tuple[str, ...],
    BeforeValidator(_texts, json_schema_input_type=str | float | bool | list[str | float | bool] | None),
]
Labels = Mapping[str, tuple[str, ...]]
"""A label may have several values, as a case may test several rules."""
