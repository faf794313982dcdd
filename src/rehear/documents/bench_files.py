"""Putting together the test bench of an Agent Skill, from its own files and from those that the user names."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from rehear.documents.skill_folder import read_skill_folder
from rehear.documents.skill_needs import tools_called_for, unmet_needs
from rehear.documents.tools_file import MARKDOWN, parse_tools
from rehear.files.folders import files_directly_in
from rehear.files.limits import LARGEST_HAND_WRITTEN
from rehear.files.text import read_bytes, read_text
from rehear.model.bench import READ_SKILL_FILE, Bench, SimulatedTool
from rehear.model.errors import InputError, RehearError
from rehear.model.suite import Case, LoadedSuite, SkillSuite
from rehear.model.text import count, first_few, suggestion

_OWN_TOOLS_FILES = ("tools.json", "tools.yaml", "tools.yml", "tools.md", "tools.mdx")
"""Those with schemas come first."""
_OTHER_EVALS = re.compile(r"\bevals?[ -]#?(\d+(?:(?:, | and |, and )\d+\b)*)", re.IGNORECASE)
"""Such as "as in eval 1" or "evals 2 and 3"."""
_HOST = re.compile(r"https?://|\b[a-z0-9-]+\.(?:com|org|net|io|dev|example|test|invalid)\b")
_ADDRESS = {
    "server_address": {
        "type": "string",
        "description": "The URL or domain of the server to call. The call goes to exactly that address. "
        "Leave it out to call the server that your host provides for this tool.",
    }
}
"""A set-up may have several servers with the same tools, and a check may ask which one a call went to."""


def read_bench(loaded: LoadedSuite, tools_file: Path | None, test_data: Sequence[Path], *, no_tools: bool) -> Bench:
    """Return what a suite is to be played with. Raises if a case needs more, unless the user asks for `no_tools`."""
    suite = loaded.suite
    if not isinstance(suite, SkillSuite):
        if tools_file or test_data or no_tools:
            raise RehearError("--tools, --no-tools and --test-data are for an evals.json, not a cases.yaml.")
        return Bench()
    _refuse_binary_inputs(suite)
    source = ""
    tools: dict[str, SimulatedTool] = {}
    if not no_tools:
        source, tools = _named_tools(tools_file) if tools_file else _own_tools(loaded)
        _refuse_missing_tools(suite, tools, source)
    if test_data and not tools:
        raise RehearError("--test-data is for the model that plays the tools, and there are none. Give --tools.")
    if any(_HOST.search(case.setup) for case in suite.cases):
        tools = {name: _with_address(tool) for name, tool in tools.items()}
    manuals = [name for name in _own_tools_files(loaded) if name.lower().endswith(MARKDOWN)]
    needs = unmet_needs(suite, has_tools=bool(tools), has_test_data=bool(test_data))
    return Bench(
        tools=tools,
        manual=loaded.skill_files[manuals[0]] if tools and manuals else "",
        setups={case.name: _whole_setup(case, suite) for case in suite.cases},
        test_data=_read_test_data(test_data, loaded),
        notes=(*_notes_on_files(suite), *_notes_on_tools(tools, source), *needs),
    )


# Tools


def _named_tools(file: Path) -> tuple[str, dict[str, SimulatedTool]]:
    tools = parse_tools(read_text(file, LARGEST_HAND_WRITTEN), file)
    if not tools:
        raise InputError(file, "it defines no tools: give a list named `tools`, or in Markdown a heading for each name")
    return file.name, tools


def _own_tools(loaded: LoadedSuite) -> tuple[str, dict[str, SimulatedTool]]:
    """Return the first of the skill's files that defines tools, and those tools, if there are set-ups to play."""
    if any(case.setup for case in loaded.suite.cases):
        for name in _own_tools_files(loaded):
            if tools := parse_tools(loaded.skill_files[name], Path(name)):
                return name, tools
    return "", {}


def _own_tools_files(loaded: LoadedSuite) -> list[str]:
    return [name for wanted in _OWN_TOOLS_FILES for name in loaded.skill_files if Path(name).name.lower() == wanted]


def _refuse_missing_tools(suite: SkillSuite, tools: dict[str, SimulatedTool], source: str) -> None:
    # A name that the definitions hold elsewhere is an argument or a field, as in "reason_code returns".
    known_words = {READ_SKILL_FILE, *tools, *re.findall(r"\w+", str([tool.parameters for tool in tools.values()]))}
    for case in suite.cases:
        for name in tools_called_for(case):
            if name not in known_words:
                lack = f"{source} does not define it" if source else "the skill has no tools.json or tools.md"
                cause = (
                    f"it needs the tool {name!r}{suggestion(name, tools)}, and {lack}. "
                    "Name a file that defines the tools with --tools, or play without them with --no-tools."
                )
                raise InputError(suite.file, cause, f"case {case.name}")


def _with_address(tool: SimulatedTool) -> SimulatedTool:
    properties = _ADDRESS | tool.parameters["properties"]
    return tool.model_copy(update={"parameters": tool.parameters | {"properties": properties}})


# Set-ups and their data


def _whole_setup(case: Case, suite: SkillSuite) -> str:
    """Return a case's set-up, and then the set-up and prompt of every case that it leads to."""
    cases = {other.name: other for other in suite.cases}
    parts = [case.setup]
    reached = [case]
    for referring in reached:
        for number in re.findall(r"\d+", " ".join(_OTHER_EVALS.findall(referring.setup))):
            if number not in suite.ids:
                cause = f"its set-up refers to eval {number}, and no eval has that id"
                raise InputError(suite.file, cause, f"case {referring.name}")
            other = cases[suite.ids[number]]
            if other not in reached:
                reached.append(other)
                parts.append(
                    f"Eval {number}, which holds only as far as the above refers to it: {other.setup}\n"
                    f"There, the customer began: {other.prompt}"
                )
    return "\n\n".join(parts)


def _read_test_data(paths: Sequence[Path], loaded: LoadedSuite) -> dict[str, str]:
    texts: dict[str, str] = {}
    for path in paths:
        files = [file for file in files_directly_in(path) if file.name[0] != "."] if path.is_dir() else [path]
        if not files:
            raise InputError(path, "it holds no files")
        for file in files:
            _refuse_binary(file, "test data must be text")
            text = read_text(file, LARGEST_HAND_WRITTEN).replace("\r\n", "\n")
            if text in loaded.skill_files.values():
                raise InputError(file, "the agent could read this test data in the skill's folder; move it to evals/")
            if texts.setdefault(file.name, text) != text:
                raise InputError(file, "another file of test data has the same name")
    return texts


def _refuse_binary_inputs(suite: SkillSuite) -> None:
    for case, files in suite.inputs.items():
        for file in files:
            _refuse_binary(file, f"{case} has it as an input, and rehear can give the agent only text")


def _refuse_binary(file: Path, cause: str) -> None:
    data = read_bytes(file, LARGEST_HAND_WRITTEN)
    is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    if data.startswith(b"%PDF") or (b"\0" in data and not is_utf16):
        raise InputError(file, f"it is not a text file: {cause}")


# Notes


def _notes_on_files(suite: SkillSuite) -> Iterator[str]:
    if not suite.skill:
        yield f"There is no SKILL.md beside {suite.file.name} or in the folder above, so the agent has no skill."
    folder = read_skill_folder(suite.file, suite)
    if folder.readable:
        yield f"The agent has SKILL.md, and may read {count(len(folder.readable), 'other file')} of the skill."
    if folder.left_out:
        yield f"The agent cannot read {first_few(f'{name} ({cause})' for name, cause in folder.left_out.items())}."


def _notes_on_tools(tools: dict[str, SimulatedTool], source: str) -> Iterator[str]:
    if tools:
        yield f"A model makes up the results of the tools in {source} from each set-up: {first_few(tools, 12)}."
    if tools and source.lower().endswith(MARKDOWN):
        yield f"{source} is prose, so the agent gets no schemas for the tools' arguments."
