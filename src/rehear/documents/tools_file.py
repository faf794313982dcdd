"""Reading the definitions of tools: JSON or YAML as MCP, OpenAI or Anthropic write them, or a page of Markdown."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rehear.files import yaml_file
from rehear.files.json_data import parse_json
from rehear.files.shape_errors import Steps, field_name, reading
from rehear.model.bench import READ_SKILL_FILE, SimulatedTool
from rehear.model.errors import InputError

MARKDOWN = (".md", ".mdx")
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""What the APIs of models accept."""
_PARAMETER_KEYS = ("inputSchema", "input_schema", "parameters")
_HEADING = re.compile(r"(?P<level>#+)\s+(?P<title>.*)")
_TOOL_TITLE = re.compile(r"`(?P<quoted>[\w-]+)(\(.*\))?`|(?P<bare>[a-z][\w-]*)(\(.*\))?")
"""One name, in backticks or with a small first letter, as an ordinary title has a capital."""
_LONGEST_DESCRIPTION = 900
"""Some providers refuse a description of more than 1,024 characters."""


def parse_tools(text: str, file: Path) -> dict[str, SimulatedTool]:
    """Return the tools that a file's text defines, by name. The file's ending says how it is written."""
    if file.suffix.lower() in MARKDOWN:
        found = _tools_under_headings(text, file)
    else:
        data = parse_json(text, file) if file.suffix.lower() == ".json" else yaml_file.parse(text, file).data
        found = _tools_in(data, (), file)
    tools: dict[str, SimulatedTool] = {}
    for place, name, tool in found:
        if not _NAME.fullmatch(name):
            raise InputError(file, f"a tool's name is up to 64 letters, digits, _ and -, not {name!r}", place)
        if name == READ_SKILL_FILE:
            raise InputError(file, f"{name} is the name of rehear's own tool", place)
        if tools.setdefault(name, tool) != tool:
            raise InputError(file, f"two different tools are named {name!r}", place)
    return tools


def _tools_in(data: Any, steps: Steps, file: Path) -> Iterator[tuple[str, str, SimulatedTool]]:
    """Yield the place, name and definition of each tool in a list that is the whole file, or any list named `tools`."""
    if isinstance(data, list) and (not steps or steps[-1] == "tools"):
        for position, entry in enumerate(data):
            place = field_name((*steps, position))
            with reading(file, place):
                fields = entry.get("function", entry)
                name, tool = str(fields["name"]), _defined_tool(fields)
            yield place, name, tool
    elif isinstance(data, dict | list):
        for step, inner in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _tools_in(inner, (*steps, step), file)


def _defined_tool(fields: dict[str, Any]) -> SimulatedTool:
    parameters: dict[str, Any] = next((fields[key] for key in _PARAMETER_KEYS if fields.get(key)), {})
    returns = fields.get("outputSchema")
    return SimulatedTool(
        description=fields.get("description") or "",
        # MCP lets a schema leave its properties out, and OpenAI's API does not.
        parameters={"type": "object", **parameters, "properties": {**parameters.get("properties", {})}},
        returns=json.dumps(returns, ensure_ascii=False, separators=(",", ":")) if returns else "",
    )


def _tools_under_headings(text: str, file: Path) -> Iterator[tuple[str, str, SimulatedTool]]:
    """Yield a tool for each heading that is only a name. Prose gives no schema, so it takes any arguments."""
    tool_level = None
    for number, level, title, section in _sections(text):
        if tool_level and level > tool_level:
            continue
        named = _TOOL_TITLE.fullmatch(title) if level > 1 else None
        tool_level = level if named else None
        if named:
            description = section
            if len(section) > _LONGEST_DESCRIPTION:
                whole_lines = section[:_LONGEST_DESCRIPTION].rpartition("\n")[0]
                description = f"{whole_lines}\nThere is more in {file.name}.".lstrip()
            parameters = {"type": "object", "properties": {}, "additionalProperties": True}
            tool = SimulatedTool(description=description, parameters=parameters, returns=section)
            yield f"line {number}", named["quoted"] or named["bare"], tool


def _sections(text: str) -> Iterator[tuple[int, int, str, str]]:
    """Yield each heading's line number, level and title, and all the text under it."""
    lines = text.splitlines()
    headings = []
    is_code = False
    for number, line in enumerate(lines, 1):
        is_code ^= line.lstrip().startswith("```")
        if not is_code and (heading := _HEADING.fullmatch(line.rstrip())):
            headings.append((number, len(heading["level"]), heading["title"]))
    for position, (number, level, title) in enumerate(headings):
        ends = (later - 1 for later, later_level, _ in headings[position + 1 :] if later_level <= level)
        yield number, level, title, "\n".join(lines[number : next(ends, len(lines))]).strip()
