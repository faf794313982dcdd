"""YAML, loaded safely, with the line of every value so that an error can name it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from rehear.files.limits import DEEPEST
from rehear.files.shape_errors import field_name, first_problem
from rehear.files.text import read_text
from rehear.model.errors import InputError
from rehear.model.text import storable, suggestion

M = TypeVar("M", bound=BaseModel)
Steps = tuple[str | int, ...]
_MOST_VALUES = 200_000
_CORE = "tag:yaml.org,2002:"
_PLAIN_TAGS = {"str", "int", "float", "bool", "null", "timestamp", "seq", "map", "merge", "value"}


@dataclass
class Document:
    file: object
    text: str
    data: Any = None
    lines: dict[Steps, int] = field(default_factory=dict)

    def error(self, steps: Steps, cause: str) -> InputError:
        line = next(self.lines[steps[:n]] for n in range(len(steps), -1, -1) if steps[:n] in self.lines)
        return InputError(self.file, cause, f"line {line}" + f", {field_name(steps)}" * bool(steps))

    def validate(self, model: type[M], data: Any = None) -> M:
        try:
            return model.model_validate(self.data if data is None else data)
        except ValidationError as error:
            steps, cause = first_problem(error)
            hint = suggestion(str(steps[-1]), _keys(model)) if cause == "unknown key" else ""
            raise self.error(steps, cause + hint) from None

    def _convert(self, node: yaml.Node, steps: Steps) -> Any:
        self.lines.setdefault(steps, node.start_mark.line + 1)
        if len(steps) > DEEPEST or len(self.lines) > _MOST_VALUES:
            raise self.error((), f"it is past the limits: {DEEPEST} levels and {_MOST_VALUES:,} values")
        if node.tag.removeprefix(_CORE) not in _PLAIN_TAGS:
            raise self.error(steps, f"the tag {node.tag} is not allowed")
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(entry, (*steps, at)) for at, entry in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            return storable(node.value) if node.style else _scalar(node.value)
        entries: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(steps, "a key should be a word")
            if key.value in entries:
                raise InputError(self.file, f"the key {key.value!r} is given twice", f"line {key.start_mark.line + 1}")
            self.lines[*steps, key.value] = key.start_mark.line + 1
            entries[storable(key.value)] = self._convert(value, (*steps, key.value))
        merged = entries.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            if not isinstance(inherited, dict):
                raise self.error(steps, "only keys with values can be merged")
            entries = inherited | entries
        return entries


def _scalar(text: str) -> Any:
    """Only what survives the round trip changes type: NO stays a country, and 1.10 a version."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text.lower() in ("", "~", "null"):
        return None
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,17})", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?[0-9]+\.[0-9]*[1-9]", text) and str(float(text)) == text else text


def _keys(annotation: Any) -> set[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return {key for name, info in annotation.model_fields.items() for key in (name, *_keys(info.annotation))}
    return {key for inner in get_args(annotation) for key in _keys(inner)}


def load(path: Path) -> Document:
    return parse(read_text(path, 16 * 2**20), path)


def dump(data: Any) -> str:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100)


def parse(text: str, path: object) -> Document:
    document = Document(path, text.replace("\r\n", "\n").replace("\r", "\n"))
    try:
        node = yaml.compose(document.text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise InputError(path, f"not valid YAML ({error.problem})", f"line {mark.line + 1}" if mark else "") from None
    except yaml.YAMLError:
        raise InputError(path, "not valid YAML (it holds characters that are not text)") from None
    except RecursionError:
        raise InputError(path, f"it is nested deeper than the limit of {DEEPEST}") from None
    if node is None:
        raise InputError(path, "the file is empty")
    document.data = document._convert(node, ())
    return document
