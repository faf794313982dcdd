"""YAML, loaded safely, with the line of every value so that an error can name it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from rehear.files.limits import DEEPEST, LARGEST_HAND_WRITTEN
from rehear.files.shape_errors import UNKNOWN_KEY, Steps, field_name, first_problem
from rehear.files.text import read_text
from rehear.model.errors import InputError
from rehear.model.text import escaped, storable, suggestion

ModelT = TypeVar("ModelT", bound=BaseModel)
_MOST_VALUES = 200_000
"""Aliases let a few lines of YAML stand for billions of values."""
_STANDARD_TAG_PREFIX = "tag:yaml.org,2002:"
_PLAIN_TAGS = {"str", "int", "float", "bool", "null", "timestamp", "seq", "map", "merge", "value"}
_MERGE_KEY = "<<"
_WHOLE_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})")
"""Up to 18 digits, with no leading zero."""
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]*[1-9]")
"""A number with a point, and no trailing zero."""


@dataclass
class Document:
    """A YAML file's text and data, and the line that each value is on."""

    file: object
    text: str
    data: Any = None
    lines: dict[Steps, int] = field(default_factory=dict)
    blanks: list[Steps] = field(default_factory=list)
    """The values that are left blank. One that is written as `null` is not among them."""

    def error(self, steps: Steps, cause: str) -> InputError:
        """Return an error about a value. One that is missing is given the line of what should hold it."""
        nearest = steps
        while nearest not in self.lines and nearest:
            nearest = nearest[:-1]
        place = f"line {self.lines[nearest]}"
        if steps:
            place += f", {field_name(steps)}"
        return InputError(self.file, cause, place)

    def validate(self, model: type[ModelT], data: Any = None) -> ModelT:
        """Return the document's data, or an edited copy of it, as a model. An error names the line."""
        try:
            return model.model_validate(self.data if data is None else data)
        except ValidationError as error:
            steps, cause = first_problem(error)
            if cause == UNKNOWN_KEY:
                cause += suggestion(str(steps[-1]), _field_names_within(model))
            raise self.error(steps, cause) from None

    def _convert(self, node: yaml.Node, steps: Steps) -> Any:
        """Return a node as plain data, and note the line of each value in it."""
        self.lines.setdefault(steps, _line_of(node))
        if len(steps) > DEEPEST or len(self.lines) > _MOST_VALUES:
            raise self.error((), f"it is past the limits: {DEEPEST} levels and {_MOST_VALUES:,} values")
        if node.tag.removeprefix(_STANDARD_TAG_PREFIX) not in _PLAIN_TAGS:
            raise self.error(steps, f"the tag {node.tag} is not allowed")
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(entry, (*steps, position)) for position, entry in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            if not node.value.strip():
                self.blanks.append(steps)
            is_quoted_or_block = bool(node.style)
            return storable(node.value) if is_quoted_or_block else _bare_value(node.value)
        return self._convert_mapping(node, steps)

    def _convert_mapping(self, node: yaml.Node, steps: Steps) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(steps, "a key should be a word")
            if key.value in entries:
                raise InputError(self.file, f"the key {key.value!r} is given twice", f"line {_line_of(key)}")
            # An alias's value is written before its key.
            follows_key = value.start_mark.index >= key.end_mark.index
            if follows_key and ":" not in self.text[key.end_mark.index : value.start_mark.index]:
                raise InputError(self.file, _without_value(key.value), f"line {_line_of(key)}")
            value_steps = (*steps, key.value)
            self.lines[value_steps] = _line_of(key)
            entries[storable(key.value)] = self._convert(value, value_steps)
        merged = entries.pop(_MERGE_KEY, [])
        if not isinstance(merged, list):
            merged = [merged]
        for inherited in merged:
            if not isinstance(inherited, dict):
                raise self.error(steps, "only keys with values can be merged")
            entries = inherited | entries
        return entries


def _without_value(key: str) -> str:
    """Return what is wrong with a key that has no colon, which is what YAML makes of the 9 in `{FR: 0,9}`."""
    if key[:1].isdigit():
        return f"the comma before {key} starts a new entry; write a number with a point, as in 0.9"
    return f"{key!r} has no value; write `key: value` with a space, a list as [a, b], and text with commas in quotes"


def _line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _bare_value(text: str) -> Any:
    """Return an unquoted value as a boolean, null or a number, but only if that would be written the same way again.

    So NO stays a country, and 1.10 a version.
    """
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text.lower() in ("", "~", "null"):
        return None
    if _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and str(float(text)) == text:
        return float(text)
    return text


def _field_names_within(annotation: Any) -> set[str]:
    """Return the field names of every model within a type, however deep."""
    names: set[str] = set()
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, info in annotation.model_fields.items():
            names.add(name)
            names |= _field_names_within(info.annotation)
    else:
        for inner in get_args(annotation):
            names |= _field_names_within(inner)
    return names


def _likely_cause(text: str, error: yaml.MarkedYAMLError) -> str | None:
    """Return the parser's complaint or, where pasted text or a tab lies behind it, that."""
    if error.problem_mark:
        character = text[error.problem_mark.index : error.problem_mark.index + 1]
        if character == "\t":
            return "there is a tab; use spaces"
        if text.startswith("```", error.problem_mark.index):
            return "take out the lines with ```"
    if ":\N{NO-BREAK SPACE}" in text:
        return "a no-break space follows a colon; use a plain space"
    return error.problem


def load(path: Path) -> Document:
    return parse(read_text(path, LARGEST_HAND_WRITTEN), path)


class _Dumper(yaml.SafeDumper):
    """Puts a text that needs escapes in double quotes, as YAML's other styles have none."""

    def analyze_scalar(self, scalar: str) -> Any:
        analysis = super().analyze_scalar(scalar)
        if escaped(scalar) != scalar:
            analysis.allow_flow_plain = analysis.allow_block_plain = analysis.allow_single_quoted = False
        return analysis


def dump(data: Any) -> str:
    """Return YAML with nothing in it that a terminal would obey. JSON's escapes are YAML's too."""
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100)
    return escaped(text)


def parse(text: str, path: object) -> Document:
    """Parse YAML text. The path is only for errors to name."""
    document = Document(path, text.replace("\r\n", "\n").replace("\r", "\n"))
    try:
        node = yaml.compose(document.text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(path, f"not valid YAML ({_likely_cause(document.text, error)})", place) from None
    except yaml.YAMLError:
        raise InputError(path, "not valid YAML (it holds characters that are not text)") from None
    except RecursionError:
        raise InputError(path, f"it is nested deeper than the limit of {DEEPEST}") from None
    if node is None:
        raise InputError(path, "the file is empty")
    document.data = document._convert(node, ())
    return document
