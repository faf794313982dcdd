"""The tool with which the agent reads a skill's files. It answers from memory, so no path can lead anywhere else."""

import json
import posixpath
from typing import Any

from rehear.model.bench import READ_SKILL_FILE
from rehear.model.code_checks import arguments_of
from rehear.model.records import ToolCall
from rehear.model.suite import LoadedSuite
from rehear.model.text import first_few

_MOST_LISTED = 200
_LONGEST_PART = 60_000
"""In characters, so that one large file does not fill the model's context."""

DEFINITION: dict[str, Any] = {
    "name": READ_SKILL_FILE,
    "description": "Read one of the skill's files, or list one of its folders.",
    "parameters": {
        "type": "object",
        "properties": {
            "path": {"type": "string", "description": "From the skill's folder."},
            "part": {"type": "integer", "description": "Which part of a long file to read. The first is 1."},
        },
        "required": ["path"],
    },
}


def invitation(loaded: LoadedSuite) -> str:
    """Return what tells the agent, in its system prompt, which files it can read."""
    return f"Read the skill's other files with {READ_SKILL_FILE}: {first_few(loaded.skill_files, _MOST_LISTED)}."


def read(loaded: LoadedSuite, call: ToolCall) -> str:
    """Return the file or the list that a call asks for, or an error."""
    files = loaded.skill_files | {name: text for name, text in loaded.documents.items() if name == "SKILL.md"}
    arguments = arguments_of(call)
    if not isinstance(arguments.get("path"), str):
        return json.dumps({"error": "give a path"})
    path = posixpath.normpath(arguments["path"].replace("\\", "/"))
    if path in files:
        return _part_of(files[path], str(arguments.get("part") or 1))
    if within := [name for name in files if path == "." or name.startswith(f"{path}/")]:
        return "\n".join(within)
    return json.dumps({"error": "the skill has no such file"})


def _part_of(text: str, part: str) -> str:
    if len(text) <= _LONGEST_PART:
        return text
    starts = {str(number): start for number, start in enumerate(range(0, len(text), _LONGEST_PART), 1)}
    if part not in starts:
        return json.dumps({"error": f"the file has parts 1 to {len(starts)}"})
    return f"{text[starts[part] : starts[part] + _LONGEST_PART]}\n[part {part} of {len(starts)}]"
