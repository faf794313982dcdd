"""Nesting the turns of sub-agents, which only a sample's events hold, in the conversation where they ran.

A sub-agent that was called as a tool stands between the call and its result. One that took a handoff stands after
the result. One that code started stands after the last turn that came before it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.inspect_log.events import ModelCall, Span
from rehear.formats.inspect_log.turns import WARNING_KEY, Positions, content_key, text_of
from rehear.model.text import numbered_apart, one_line


class Turn(NamedTuple):
    """A raw message, and the sub-agent whose conversation it belongs to."""

    raw: JsonObject
    agent: str


class _SubAgent(NamedTuple):
    span: Span
    tool: Span | None
    """The tool call of the conversation around it in which it ran."""


def nested_turns(conversation: list[JsonObject], root: Span, final_reply: JsonObject) -> list[Turn]:
    """Return the main conversation with its sub-agents' turns in it. `final_reply` is the message of the output."""
    # A message that is one call's very reply is known by its id alone, as another agent may have said the same.
    reply_ids = {call.reply.get("id") for span in root.walk() for call in span.calls} - {None}
    marks = [{"id": message["id"]} if message.get("id") in reply_ids else message for message in conversation]
    # An agent edits its last reply when it submits, and the output keeps the id that the reply had.
    known = Positions([*marks, {"id": final_reply.get("id")}])
    main_spans = [root, *_main_agents(root, known)]
    calls = sorted((call for span in main_spans for call in span.calls), key=lambda call: call.order)
    sub_agents = [
        sub_agent
        for span in main_spans
        for sub_agent in _sub_agents_in(span)
        if not any(sub_agent.span is main for main in main_spans)
    ]
    return _nest(_with_warnings(conversation, calls), calls, sub_agents, path="", outer=[])


def _main_agents(span: Span, known: Positions) -> Iterator[Span]:
    """Yield the agents whose conversation is the sample's own, and those that did nothing but start them."""
    for child in span.children:
        if child.kind not in ("agent", "subtask"):
            continue
        is_known = [call.reply in known for call in child.calls]
        inner = list(_main_agents(child, known))
        # A solver may copy a sub-agent's last reply into the conversation. That does not make it the main agent.
        has_its_replies = is_known and (is_known[0] or sum(is_known) * 2 > len(is_known))
        if inner or has_its_replies or _is_answered_in(child, known):
            yield child
            yield from inner


def _is_answered_in(span: Span, known: Positions) -> bool:
    """Tell whether what an agent was told after its first request is in the conversation.

    An agent that only submits has all its replies rewritten, so this is the one trace that it leaves there.
    """
    if len(span.calls) < 2:
        return False
    first, last = span.calls[0], span.calls[-1]
    given = {message.get("id") for message in first.input}
    later = [message for message in last.input if message.get("role") == "user" and message.get("id") not in given]
    return any(map(known.has_id_of, later))


def _with_warnings(conversation: list[JsonObject], calls: list[ModelCall]) -> list[JsonObject]:
    """Return a conversation with a warning on each reply that its event says ended too soon."""
    positions = Positions(conversation)
    marked = list(conversation)
    for call in calls:
        if WARNING_KEY in call.reply and (position := positions.find(call.reply)) is not None:
            marked[position] = marked[position] | {WARNING_KEY: call.reply[WARNING_KEY]}
    return marked


def _sub_agents_in(span: Span, tool: Span | None = None) -> Iterator[_SubAgent]:
    """Yield the sub-agents that a span started. A tool counts as one if it asked a model itself."""
    for child in span.children:
        if child.kind == "tool" and not child.calls:
            yield from _sub_agents_in(child, tool or child)
        elif child.kind == "tool":
            yield _SubAgent(child, tool or child)
        elif child.kind in ("agent", "subtask"):
            yield _SubAgent(child, tool)


def _nest(
    conversation: list[JsonObject],
    calls: list[ModelCall],
    sub_agents: list[_SubAgent],
    *,
    path: str,
    outer: list[Positions],
) -> list[Turn]:
    """Return one agent's turns with its sub-agents' among them. `outer` has the conversations around its own."""
    positions = Positions(conversation)
    replies = [(call.order, at) for call in calls if (at := positions.find(call.reply)) is not None]
    by_position: defaultdict[int, list[_SubAgent]] = defaultdict(list)
    for sub_agent in sorted(sub_agents, key=lambda sub_agent: sub_agent.span.order):
        last_reply = max((at for order, at in replies if order < sub_agent.span.order), default=None)
        by_position[_position(sub_agent, conversation, last_reply)].append(sub_agent)
    inserted: defaultdict[int, list[Turn]] = defaultdict(list)
    copies: set[int] = set()
    for position, neighbours in by_position.items():
        names = numbered_apart([neighbour.span.name or "agent" for neighbour in neighbours])
        for (span, tool), name in zip(neighbours, names, strict=True):
            is_handoff = tool is not None and tool.is_handoff
            own = _conversation_of(span, [*outer, positions], is_handoff=is_handoff)
            if is_handoff:
                copies.update(_copies(own, span.name, conversation, position))
            elif tool is None:
                own = [message for message in own if not _was_copied(message, conversation)]
            inner_path = f"{path}/{name}" if path else name
            inner_agents = list(_sub_agents_in(span))
            inserted[position] += _nest(own, span.calls, inner_agents, path=inner_path, outer=[*outer, positions])
    turns: list[Turn] = []
    for position, message in enumerate(conversation):
        turns += inserted.get(position, ())
        if position not in copies:
            turns.append(Turn(message, path))
    return turns + inserted[len(conversation)]


def _position(sub_agent: _SubAgent, conversation: list[JsonObject], last_reply: int | None) -> int:
    """Return the position of the message before which a sub-agent's turns go."""
    start = 0 if last_reply is None else last_reply + 1
    later = range(start, len(conversation))
    tool = sub_agent.tool
    if tool is not None and tool.result is not None:
        for position in later:
            if conversation[position].get("tool_call_id") == tool.result["tool_call_id"]:
                return position + 1 if tool.is_handoff else position
    if last_reply is None:
        return next((at for at in later if _is_reply(conversation[at])), len(conversation))
    return next((at for at in later if conversation[at].get("role") != "tool"), len(conversation))


def _is_reply(message: JsonObject) -> bool:
    return message.get("role") == "assistant" and message.get("source") != "input"


def _conversation_of(span: Span, outer: list[Positions], *, is_handoff: bool) -> list[JsonObject]:
    """Return a sub-agent's own turns: what is new in each request, each reply, and its tools' results."""
    conversation: list[JsonObject] = []
    seen: Counter[Hashable] = Counter()
    tools = [child for child in span.children if child.result is not None]
    for number, call in enumerate(span.calls):
        new = _unseen(call.input, seen)
        if number == 0:
            # It may have been handed the conversation so far, which is on view already.
            new = [message for message in new if not _is_inherited(message, outer, is_handoff=is_handoff)]
        else:
            # The model is not always sent its reply and the results as they were, so these come from the events.
            new = [message for message in new if not _is_restated(message, conversation)]
        conversation += (*new, call.reply)
        seen[content_key(call.reply)] += 1
        asked = {tool_call.get("id") for tool_call in call.reply.get("tool_calls") or ()}
        for tool in tools:
            if tool.result and tool.order > call.order and tool.result["tool_call_id"] in asked:
                asked.remove(tool.result["tool_call_id"])
                conversation.append(tool.result)
    if span.limit and conversation:
        conversation[-1] = conversation[-1] | {WARNING_KEY: one_line(span.limit, 120)}
    return conversation


def _unseen(messages: list[JsonObject], seen: Counter[Hashable]) -> list[JsonObject]:
    """Return the messages of a request that no earlier one had, and count them as seen. The same words may recur."""
    in_request: Counter[Hashable] = Counter()
    new = []
    for message in messages:
        key = content_key(message)
        in_request[key] += 1
        if in_request[key] > seen[key]:
            seen[key] += 1
            new.append(message)
    return new


def _is_inherited(message: JsonObject, outer: list[Positions], *, is_handoff: bool) -> bool:
    if is_handoff and message.get("role") != "system":
        return True
    return any(message in positions for positions in outer)


def _is_restated(message: JsonObject, conversation: list[JsonObject]) -> bool:
    """Tell whether a message is another form of a reply or of a tool's result that the conversation has."""
    for key in ("tool_call_id", "id"):
        if message.get(key) and any(earlier.get(key) == message[key] for earlier in reversed(conversation)):
            return True
    return False


def _was_copied(message: JsonObject, conversation: list[JsonObject]) -> bool:
    """Tell whether code put this very message of a sub-agent into the conversation around it."""
    return bool(message.get("id")) and any(other.get("id") == message["id"] for other in conversation)


def _copies(own: list[JsonObject], agent: str, conversation: list[JsonObject], start: int) -> Iterator[int]:
    """Yield the positions of the copies that follow a handoff. A filter may have left any of the turns out."""
    position = start
    for message in own:
        if position < len(conversation) and _is_copy(conversation[position], message, agent):
            yield position
            position += 1


def _is_copy(copy: JsonObject, message: JsonObject, agent: str) -> bool:
    """Tell whether a handoff made `copy` of a message: with the agent's name in front, and tool calls as text."""
    if (copy.get("role") == "assistant") != (message.get("role") == "assistant"):
        return False
    copied = text_of(copy).removeprefix(f"[{agent}] ").strip()
    text = text_of(message).strip()
    tool_calls = message.get("tool_calls")
    if not tool_calls or copy.get("tool_calls"):
        return copied == text
    return copied.startswith(text) and copied[len(text) :].lstrip().startswith(f"{as_text(tool_calls[0]['function'])}(")
