"""From a DeepEval trace to turns.

A trace lists its spans by kind (`agentSpans`, `llmSpans`, `toolSpans`, …). Each has an `input`, an `output` or an
`error`, a `startTime`, and the `parentUuid` of the span that it ran within.
"""

from collections import defaultdict
from collections.abc import Iterator

from rehear.documents.message_shapes import TOOL_ERROR
from rehear.files.json_data import JsonObject, as_text
from rehear.formats.chat import full_exchange, is_chat
from rehear.formats.deepeval.layout import get_field
from rehear.model.records import CONTEXT, Message, ToolCall

_KINDS = ("agent", "base", "retriever", "llm", "tool")


def spans_of(trace: JsonObject) -> list[JsonObject]:
    """Return a trace's spans in the order in which they started, each with its `type`."""
    spans = [{**span, "type": kind} for kind in _KINDS for span in get_field(trace, f"{kind}Spans") or ()]
    return sorted(spans, key=lambda span: as_text(get_field(span, "startTime")))


def span_messages(trace: JsonObject, opening: list[Message]) -> list[Message]:
    """Return the steps of a trace as turns. `opening` holds the turns before them, which are not shown again."""
    return list(_SpanTree(spans_of(trace), opening).messages())


class _SpanTree:
    """Walks a trace's spans once, remembering what has been shown, as each prompt repeats the turns before it."""

    def __init__(self, spans: list[JsonObject], opening: list[Message]) -> None:
        self._tool_names = {as_text(span.get("name")) for span in spans if span["type"] == "tool"}
        self._shown = {(message.agent, message.content) for message in opening}
        ids = {as_text(span.get("uuid")) for span in spans}
        self._children: dict[str | None, list[JsonObject]] = defaultdict(list)
        for span in spans:
            parent = as_text(get_field(span, "parentUuid"))
            self._children[parent if parent and parent in ids else None].append(span)

    def messages(self) -> Iterator[Message]:
        # Spans whose parents form a circle are reached from no root, so they come last.
        for parent in (None, *self._children):
            spans = self._children.pop(parent, [])
            for span in spans:
                for message in self._turns(span, agent="", is_whole_app=parent is None and len(spans) == 1):
                    self._shown.add((message.agent, message.content))
                    yield message

    def _turns(self, span: JsonObject, *, agent: str, is_whole_app: bool = False) -> Iterator[Message]:
        name = as_text(span.get("name")) or span["type"]
        children = self._children.pop(as_text(span.get("uuid")), [])
        is_app = is_whole_app and span["type"] in ("agent", "base")
        # A plain function that only wraps other steps is no conversation of its own.
        is_wrapper = is_app or (span["type"] == "base" and bool(children))
        if is_wrapper or span["type"] == "llm":
            for child in children:
                yield from self._turns(child, agent=agent, is_whole_app=is_app and _is_only_agent(span, children))
            if span["type"] == "llm":
                yield from self._model_turns(span, name, agent)
            if error := as_text(span.get("error")):
                yield Message(role="assistant", name=name, content=error, agent=agent, warning="this step failed")
            return

        call = ToolCall(name=name, arguments=as_text(span.get("input")))
        yield Message(role="assistant", tool_calls=(call,), agent=agent)
        for child in children:
            yield from self._turns(child, agent=f"{agent}/{name}".removeprefix("/"))
        yield from _results(span, name, agent)

    def _model_turns(self, span: JsonObject, name: str, agent: str) -> Iterator[Message]:
        """Yield what is new in a model's prompt, and then its reply. The span's name tells them from the user's."""
        for message in full_exchange(span.get("input"), None):
            if message.content and (agent, message.content) not in self._shown:
                yield message.model_copy(update={"name": message.name or name, "agent": agent, "tool_calls": ()})
        output = span.get("output")
        calls: tuple[ToolCall, ...] = ()
        if is_chat([output]) and isinstance(output, dict):
            # DeepEval's own shape for a reply: {"role": "AI", "content": …, "tool_calls": [{"name": …, "args": …}]}.
            calls = tuple(map(_requested_call, get_field(output, "toolCalls") or ()))
            output = output.get("content")
        for message in (*full_exchange(None, output), Message(role="assistant", tool_calls=calls)):
            # A call that ran has a span of its own, with its result.
            not_run = tuple(call for call in message.tool_calls if call.name not in self._tool_names)
            if message.content or message.reasoning or not_run:
                yield message.model_copy(update={"agent": agent, "tool_calls": not_run})


def _is_only_agent(span: JsonObject, children: list[JsonObject]) -> bool:
    """Whether a plain function's one step is the main agent, or another such function, and so not a sub-agent."""
    return span["type"] == "base" and len(children) == 1


def _requested_call(raw: JsonObject) -> ToolCall:
    call = raw["function"] if isinstance(raw.get("function"), dict) else raw
    return ToolCall(name=as_text(call.get("name")), arguments=as_text(call.get("args", call.get("arguments"))))


def _results(span: JsonObject, name: str, agent: str) -> Iterator[Message]:
    """Yield what a span gave back: the passages that it retrieved, or else its output, and any error."""
    passages = get_field(span, "retrievalContext")
    if passages:
        yield Message(role="tool", name=CONTEXT, content="\n\n".join(map(as_text, passages)), agent=agent)
    is_retriever = span["type"] == "retriever"
    if span.get("output") is not None and not (is_retriever and passages):
        yield Message(role="tool", name=CONTEXT if is_retriever else name, content=as_text(span["output"]), agent=agent)
    if error := as_text(span.get("error")):
        yield Message(role="tool", name=name, content=error, agent=agent, warning=TOOL_ERROR)
