"""The type of a JSON object that came from another tool's file."""

from typing import Any

JsonObject = dict[str, Any]
"""Nothing checks its shape beforehand: use it inside `reading`, which turns a wrong shape into an `InputError`."""
