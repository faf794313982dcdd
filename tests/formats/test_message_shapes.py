import base64

import pytest

from rehear.documents.media import attachments_in
from rehear.documents.messages import message_from, messages_from, reads_differently
from rehear.formats.chat import exchange, full_exchange
from rehear.model.openai_chat import chat_message
from rehear.model.records import Message

PICTURE = b"\x89PNG\r\n\x1a\n\0picture"
ENCODED = base64.b64encode(PICTURE).decode()
URL = f"data:image/png;base64,{ENCODED}"
USE = {"type": "tool_use", "id": "t", "name": "pay", "input": {"sum": 9}}
CALL = {"id": "t", "type": "function", "function": {"name": "pay", "arguments": '{"sum": 9}'}}


def outline(messages):
    """Return each turn as a line: who, what was said, the calls and the warning."""
    lines = []
    for turn in messages:
        calls = [f"{call.name}({call.arguments})" for call in turn.tool_calls]
        lines.append(
            " | ".join(filter(None, [turn.role, turn.name, turn.reasoning, turn.content, *calls, turn.warning]))
        )
    return lines


def test_anthropic_results_are_tool_turns():
    results = [
        {
            "type": "tool_result",
            "tool_use_id": "t",
            "content": [{"type": "text", "text": "No funds"}],
            "is_error": True,
        },
        {"type": "tool_result", "tool_use_id": "u", "content": "Sent"},
        {"type": "text", "text": "Try again."},
    ]
    raw = [
        {"role": "assistant", "content": [USE, USE | {"id": "u", "name": "mail"}]},
        {"role": "user", "content": results},
    ]
    messages = messages_from(raw)
    assert outline(messages[1:]) == ["tool | pay | No funds | tool error", "tool | mail | Sent", "user | Try again."]
    assert [turn.tool_call_id for turn in messages[1:3]] == ["t", "u"]
    assert reads_differently(raw)
    assert outline([message_from(raw[1])]) == ["user | No funds\nSent\nTry again."]


def test_a_server_tool_is_shown_where_it_ran():
    page = {"type": "web_search_result", "title": "Tides", "encrypted_content": "zzz"}
    content = [
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"q": "tide"}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": [page]},
        {"type": "text", "text": "High tide is at"},
    ]
    assert outline(messages_from([{"role": "assistant", "content": content, "stop_reason": "max_tokens"}])) == [
        'assistant | web_search({"q": "tide"})',
        'tool | web_search | {"title": "Tides", "type": "web_search_result"}',
        "assistant | High tide is at | cut off at max_tokens",
    ]


def test_responses_items():
    items = [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Pay first"}]},
        {"type": "function_call", "id": "fc", "call_id": "t", "name": "pay", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "t", "output": "Paid"},
        {"type": "custom_tool_call", "call_id": "u", "name": "sql", "input": "select 1"},
        {"type": "custom_tool_call_output", "call_id": "u", "output": "1"},
        {"type": "mcp_call", "id": "m", "name": "read", "arguments": "{}", "error": "Denied", "status": "failed"},
        {"type": "web_search_call", "id": "w", "action": {"query": "tide"}, "status": "completed"},
        {"type": "novelty", "detail": 1},
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "I"}],
            "status": "incomplete",
        },
    ]
    assert outline(messages_from(items)) == [
        "assistant | Pay first | pay({})",
        "tool | pay | Paid",
        "assistant | sql(select 1)",
        "tool | sql | 1",
        "assistant | read({})",
        "tool | read | Error: Denied | tool error",
        'assistant | web_search({"action": {"query": "tide"}})',
        'novelty | {"detail": 1, "type": "novelty"}',
        "assistant | I | cut off",
    ]


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ({"role": "assistant", "tool_calls": [{"name": "pay", "args": {"sum": 9}}]}, 'assistant | pay({"sum": 9})'),
        ({"role": "assistant", "tool_calls": [{"custom": {"name": "sql", "input": "x"}}]}, "assistant | sql(x)"),
        ({"role": "model", "parts": [{"text": "Hello"}]}, "assistant | Hello"),
        ({"role": "assistant", "audio": {"transcript": "Hello"}}, "assistant | Hello"),
        ({"type": "human", "content": "Hello"}, "user | Hello"),
    ],
)
def test_what_release_1_dropped_or_refused_is_read(raw, shown):
    assert outline(messages_from([raw])) == [shown]
    assert reads_differently([raw])


def test_chat_messages_gain_only_warnings():
    raw = [
        {
            "role": "assistant",
            "content": [{"type": "text", "text": "A"}],
            "tool_calls": [CALL],
            "finish_reason": "length",
        },
        {"role": "tool", "content": {"type": "phone_call", "to": 5}, "error": {"message": "Busy"}, "agent": "x"},
    ]
    messages = messages_from(raw)
    assert not reads_differently(raw)
    assert [turn.warning for turn in messages] == ["cut off at max_tokens", "tool error"]
    assert [turn.model_copy(update={"warning": ""}) for turn in messages] == [message_from(turn) for turn in raw]


def test_a_model_is_sent_none_of_rehears_own_keys():
    assert chat_message(Message(role="user", agent="a", warning="w")) == {"role": "user", "content": ""}


@pytest.mark.parametrize(
    "output",
    [
        [CALL],
        [USE],
        {"role": "assistant", "content": [USE]},
        {"choices": [{"message": {"role": "assistant", "tool_calls": [CALL]}}]},
        {"object": "response", "output": [{"type": "function_call", "name": "pay", "arguments": '{"sum": 9}'}]},
    ],
)
def test_an_output_in_an_apis_shape_is_a_call(output):
    assert outline(full_exchange("Pay", output)) == ["user | Pay", 'assistant | pay({"sum": 9})']


@pytest.mark.parametrize(
    "output", [[{"type": "phone_call", "to": 5}], [{"type": "text", "size": 3}], {"role": "admin"}, ["a"], [], 0]
)
def test_an_agents_own_data_stays_as_it_is(output):
    assert full_exchange("List", output) == exchange("List", output)


@pytest.mark.parametrize(
    "part",
    [
        {"type": "image_url", "image_url": {"url": URL}},
        {"type": "input_image", "image_url": URL},
        {"type": "image", "image": URL},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": ENCODED}},
        {"type": "document", "document": URL, "filename": "scan.png"},
        {"type": "input_file", "filename": "scan.png", "file_data": ENCODED},
        {"type": "input_audio", "input_audio": {"data": ENCODED, "format": "png"}},
        {"type": "image_generation_call", "id": "g", "result": ENCODED},
        {"type": "tool_result", "content": [{"type": "image", "image": URL}]},
    ],
)
def test_media_is_found_under_its_stand_in(part):
    raw = [{"role": "user", "content": [part]}]
    (found,) = attachments_in({"anywhere": [raw, raw]})
    assert (found.data, found.name[-4:]) == (PICTURE, ".png")
    assert messages_from(raw)[-1].content == found.stand_in


def test_a_path_an_address_and_bad_base64_give_no_attachment(tmp_path):
    (tmp_path / "p.png").write_bytes(PICTURE)
    places = (str(tmp_path / "p.png"), "http://127.0.0.1/p.png", "data:image/png;base64,@@")
    assert attachments_in([{"type": "image", "image": place} for place in places]) == []
