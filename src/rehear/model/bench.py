"""The test bench of an Agent Skill: the tools that a model plays, and what it is told in order to play them."""

from typing import Any

from pydantic import Field

from rehear.model.base import Record

READ_SKILL_FILE = "read_skill_file"
"""The tool with which the agent reads the skill's files."""
SIMULATED = "simulated by a model from the set-up"
"""The warning on a tool's result that a model made up. It marks no error."""


class SimulatedTool(Record):
    """A tool that runs nothing. A model makes its results up."""

    description: str = ""
    parameters: dict[str, Any] = Field(default_factory=lambda: {"type": "object", "properties": {}})
    """A JSON Schema."""
    returns: str = ""
    """What its results look like, as a JSON Schema or in words. The agent is not shown it."""


class Bench(Record):
    """What a skill's cases are played with, besides the skill. It is empty for a suite in `cases.yaml`."""

    tools: dict[str, SimulatedTool] = Field(default_factory=dict)
    manual: str = ""
    """The skill's own page on the tools, if it has one."""
    setups: dict[str, str] = Field(default_factory=dict)
    """Each case's set-up by the case's name, followed by those of the cases that it refers to."""
    test_data: dict[str, str] = Field(default_factory=dict)
    """The text of the files that set-ups draw on, by name. The agent is not shown them."""
    notes: tuple[str, ...] = ()
    """What the agent is given, and what a case seems to need and is not given."""
