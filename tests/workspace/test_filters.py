import pytest

from rehear.model.errors import RehearError
from rehear.workspace.session.session import Session

from support import trial


def matching(space, query):
    session = Session(space.store, "me")
    session.select_matches(query)
    slots = [slot for group in session.listing.groups for slot in group.slots]
    return sorted(entry.case for entry in session.queue_entries(slots))


@pytest.mark.parametrize(
    "word", ["content", "role", "messages", "grades", "assistant", "value", "fail", "labels", "reward"]
)
def test_text_does_not_match_how_a_trial_is_stored(space, load, word):
    grade = {"check": "k0", "judge": "reward", "value": "fail"}
    load([trial("a", grade, labels={"country": "FR"}), trial("b", "fail", said=f"The {word.upper()} is here.")])
    assert matching(space, word) == ["b"]


def test_text_matches_whatever_a_trial_says(space, load):
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "find_needle", "arguments": "{}"}}]}
    arguments = {"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": '{"needle": 1}'}}]}
    lines = [
        trial("said", "fail", said="A needle."),
        trial("call", "fail", messages=[call]),
        trial("arguments", "fail", messages=[arguments]),
        trial("thought", "fail", messages=[{"role": "assistant", "reasoning": "A needle."}]),
        trial("file", "fail", files={"a.txt": "needle"}),
        trial("file-name", "fail", files={"needle.txt": ""}),
        trial("reference", "fail", reference="needle"),
        trial("label", "fail", labels={"tool": "needle"}),
        trial("reason", {"check": "k0", "value": "fail", "reason": "No needle."}),
        trial("question", {"check": "q", "question": "Is there a needle?", "value": "fail"}),
        trial("rating", "fail", ratings=[{"reason": "needle"}]),
    ]
    load([*lines, trial("haystack", "fail")])
    assert matching(space, "NEEDLE") == sorted(line["case"] for line in lines)


def test_text_is_taken_as_it_is_typed(space, load):
    load([trial("a", "fail", said="50% of C:\\new"), trial("b", "fail", said="500 of C:\new")])
    assert matching(space, "50%") == matching(space, "C:\\new") == ["a"]
    with pytest.raises(RehearError, match="Nothing matches"):
        matching(space, "5_0")
