"""Turning data of the wrong shape into an error that names the file, the place and the cause."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from rehear.files.json_data import as_text
from rehear.model.errors import InputError
from rehear.model.text import one_line


def first_problem(error: ValidationError) -> tuple[tuple[str | int, ...], str]:
    """The path and plain cause of a validation error. An unknown key comes first, as it often explains the rest."""
    problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    path = tuple(step for step in problem["loc"] if not str(step).startswith(("(", "[key]")))
    if problem["type"] in ("missing", "extra_forbidden"):
        return path, "it is required" if problem["type"] == "missing" else "unknown key"
    if problem["type"] == "value_error":
        return path, one_line(problem["msg"].removeprefix("Value error, "))
    cause = re.sub(r" or instance of \w+|, unable to .*", "", problem["msg"]).replace("Input should", "it should")
    cause = cause.replace("a valid tuple", "a list").replace("a valid dictionary", "keys with values")
    return path, f"{cause}, not {one_line(as_text(problem['input']) or 'empty', 60)}"


def field_name(path: tuple[str | int, ...]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


@contextmanager
def reading(file: object, place: str = "") -> Iterator[None]:
    """Turn data of the wrong shape into an error that says where it is."""
    try:
        yield
    except ValidationError as error:
        path, cause = first_problem(error)
        at = ", ".join(part for part in (place, path and f"field {field_name(path)}") if isinstance(part, str) and part)
        raise InputError(file, cause, at) from None
    except KeyError as error:
        raise InputError(file, "it is required", f"{place}, field {error.args[0]}".lstrip(", ")) from None
    except (TypeError, AttributeError, IndexError, ValueError, OverflowError) as error:
        raise InputError(file, f"the data has an unexpected shape ({one_line(str(error), 120)})", place) from error
