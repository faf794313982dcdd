"""Turning data of the wrong shape into an error that names the file, the place and the cause."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from rehear.files.json_data import as_text
from rehear.model.errors import InputError
from rehear.model.text import one_line

Steps = tuple[str | int, ...]
"""The way to a value within a document: a key or a position for each level."""
UNKNOWN_KEY = "unknown key"
_PYTHON_DETAIL = re.compile(r" or instance of \w+|, unable to .*")
"""The parts of pydantic's messages that name a Python class or repeat the cause."""


def first_problem(error: ValidationError) -> tuple[Steps, str]:
    """Return where a validation error is, and its cause in plain words.

    Of several problems an unknown key is chosen, as it often explains the rest.
    """
    problems = error.errors()
    problem = next((problem for problem in problems if problem["type"] == "extra_forbidden"), problems[0])
    # pydantic adds steps of its own, for a union's branch and for a dictionary's key.
    steps = tuple(step for step in problem["loc"] if not str(step).startswith(("(", "[key]")))
    if problem["type"] == "missing":
        return steps, "it is required"
    if problem["type"] == "extra_forbidden":
        return steps, UNKNOWN_KEY
    if problem["type"] == "value_error":
        return steps, one_line(problem["msg"].removeprefix("Value error, "))
    cause = _PYTHON_DETAIL.sub("", problem["msg"]).replace("Input should", "it should")
    cause = cause.replace("a valid tuple", "a list").replace("a valid dictionary", "keys with values")
    value = one_line(as_text(problem["input"]) or "empty", 60)
    return steps, f"{cause}, not {value}"


def field_name(steps: Steps) -> str:
    """Return steps as people write them: `grades[0].value`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")


@contextmanager
def reading(file: object, place: str = "") -> Iterator[None]:
    """Turn what data of the wrong shape raises within the block into an `InputError` that says where it is."""
    try:
        yield
    except ValidationError as error:
        steps, cause = first_problem(error)
        field_place = _place_of_field(place, field_name(steps)) if steps else place
        raise InputError(file, cause, field_place) from None
    except KeyError as error:
        raise InputError(file, "it is required", _place_of_field(place, error.args[0])) from None
    except (TypeError, AttributeError, IndexError, ValueError, OverflowError) as error:
        raise InputError(file, f"the data has an unexpected shape ({one_line(str(error), 120)})", place) from error


def _place_of_field(place: str, field: object) -> str:
    return f"{place}, field {field}" if place else f"field {field}"
