"""The tool calls and MCP calls of a DeepEval test case or turn, as messages."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from rehear.documents.message_shapes import TOOL_ERROR
from rehear.files.json_data import JsonObject, as_text
from rehear.formats.deepeval.layout import get_field, metrics_of
from rehear.formats.deepeval.rubrics import logged, logs_of
from rehear.model.records import Message, ToolCall
from rehear.model.text import storable

_MCP_LISTS = ("mcpToolsCalled", "mcpResourcesCalled", "mcpPromptsCalled")
_LOGGED_MCP_CALL = re.compile(
    r"^ *MCP\w+Call\((?:name|uri)=(?:\w+\()?'(?P<name>[^']*)'\)?"
    r"(?:, args=(?P<args>\{.*?\}))?, result=(?P<result>.*)\),?$",
    re.MULTILINE,
)
_LOGGED_TEXT = re.compile(r"""\btext=('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_LOGGED_ERROR = re.compile(r"\b(?:isError|is_error)=True[^=]*(?:=[^=]*)?$")


class Call(NamedTuple):
    """A call and what came of it."""

    request: ToolCall
    result: str | None
    """None where no result was recorded."""
    failed: bool = False
    reasoning: str = ""

    def messages(self) -> Iterator[Message]:
        yield Message(role="assistant", reasoning=self.reasoning, tool_calls=(self.request,))
        if self.result is not None:
            warning = TOOL_ERROR if self.failed else ""
            yield Message(role="tool", name=self.request.name, content=self.result, warning=warning)


def calls_of(holder: JsonObject) -> list[Call]:
    """Return the tools that a test case or a turn called, and then its MCP calls."""
    calls = [call_from(raw) for raw in get_field(holder, "toolsCalled") or ()]
    mcp_calls = [call_from(raw) for key in _MCP_LISTS for raw in get_field(holder, key) or ()]
    requests = [call.request for call in calls]
    return calls + [call for call in mcp_calls or _logged_mcp_calls(holder) if call.request not in requests]


def call_from(raw: Any) -> Call:
    """Read a tool call or an MCP call. It may be only the tool's name."""
    if not isinstance(raw, dict):
        raw = {"name": raw}
    arguments = get_field(raw, "inputParameters")
    result = raw.get("output", raw.get("result"))
    return Call(
        request=ToolCall(
            name=as_text(raw.get("name") or raw.get("uri")),
            arguments=as_text(raw.get("args") if arguments is None else arguments),
        ),
        result=None if result is None else as_text(result),
        failed=isinstance(result, dict) and bool(get_field(result, "isError")),
        reasoning=as_text(raw.get("reasoning")),
    )


def _logged_mcp_calls(test_case: JsonObject) -> list[Call]:
    """Return the MCP calls in the logs of the MCP Use metric, which is the only place where DeepEval keeps them.

    Each is a line of Python, such as `MCPToolCall(name='add', args={'a': 1}, result=CallToolResult(…))`.
    """
    steps = (logged(logs_of(metric), "MCP Primitives Used") for metric in metrics_of(test_case).values())
    calls = []
    for line in _LOGGED_MCP_CALL.finditer(next(filter(None, steps), "")):
        result = line["result"]
        texts = [_literal_text(text) for text in _LOGGED_TEXT.findall(result)]
        is_only_text = texts and len(texts) == result.count("Content(") and not re.search(r"[cC]ontent=\{", result)
        request = ToolCall(name=line["name"], arguments=_literal_text(line["args"] or ""))
        calls.append(Call(request, "\n".join(texts) if is_only_text else result, bool(_LOGGED_ERROR.search(result))))
    return calls


def _literal_text(source: str) -> str:
    """Return the value of a Python literal as text, or the source itself if it is not one. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return storable(as_text(ast.literal_eval(source)))
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return source
