"""Two trials are aligned with nothing lost, and part where the agents first act differently."""

import json
import random

import pytest

from rehear.model.records import Message, ToolCall, Trial
from rehear.review.alignment import Weight, align
from rehear.review.matching import best_matches, equal_matches
from rehear.review.steps import steps_of


def user(text):
    return [Message(role="user", content=text)]


def agent(text):
    return [Message(role="assistant", content=text)]


def call(name, arguments=None, result="done", id="1"):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    return [
        Message(role="assistant", tool_calls=(ToolCall(name=name, arguments=text, id=id),)),
        Message(role="tool", content=result, tool_call_id=id),
    ]


def trial(*turns, **more):
    return Trial(run="r", case="c", messages=tuple(message for turn in turns for message in turn), **more)


def parting(own, other):
    """The turn, and the name of each side's step."""
    alignment = align(own, other)
    pair = alignment.pairs[alignment.parting]
    return alignment.parting_turn, pair.own and pair.own.name, pair.other and pair.other.name


def weights(own, other):
    return [pair.weight for pair in align(own, other).pairs]


def test_key_order_call_ids_and_the_spelling_of_numbers_are_no_difference():
    own = trial(call("pay", '{"a": 1, "b": [2.50, "\\u00e9"]}', '{"x": 1, "y": 2}', id="p"))
    other = trial(call("pay", '{"b":[2.5,"é"],"a":1.0}', '{"y":2,"x":1}', id="q"))
    assert align(own, other).parting is None


@pytest.mark.parametrize(
    "own, other",
    [
        ('{"a": 1}', '{"a": true}'),
        ('{"a": 1}', '{"a": "1"}'),
        ('{"a": [1, 2]}', '{"a": [2, 1]}'),
        ('{"a": 1, "a": 2}', '{"a": 2}'),
        ('{"a": 0.12345678901234567890}', '{"a": 0.12345678901234567891}'),
        ("[" * 5000, "[" * 5001),
    ],
    ids=range(6),
)
def test_other_data_is_a_difference(own, other):
    assert weights(trial(call("pay", own)), trial(call("pay", other))) == [Weight.ACT]


def test_they_part_at_an_act_and_not_at_wording_or_look_ups():
    order, stock = call("get_order", {"id": 7}), call("getStock", {"id": 7})
    own = trial(user("Hello, I want to return order 77."), order, stock, call("search_faq"), call("refund", {"sum": 9}))
    other = trial(user("Hi, I want to return my order 77."), stock, order, call("refund", {"sum": 90}))
    assert parting(own, other) == (8, "refund", "refund")
    assert set(weights(own, other)) == {Weight.WORDING, Weight.SAME, Weight.REORDERED, Weight.LOOK_UP, Weight.ACT}


def test_an_act_that_was_refused_counts_for_less_than_one_that_was_done():
    own = trial(call("book", {"seat": 1}, "Error: taken"), call("book", {"seat": 2}))
    assert parting(own, trial(call("book", {"seat": 3}))) == (3, "book", "book")
    assert parting(own, trial(call("book", {"seat": 2}))) == (1, "book", None)


def test_an_act_done_twice_is_a_difference():
    assert parting(trial(call("refund"), call("refund")), trial(call("refund"))) == (3, "refund", None)


def test_a_missing_act_is_placed_at_what_the_agent_said_instead():
    ending = user("Thanks, goodbye."), agent("Goodbye, and take care.")
    own = trial(user("Cancel it."), agent("That is against the rules."), *ending)
    other = trial(user("Cancel it."), agent("Are you sure?"), user("Yes."), call("cancel"), *ending[1:])
    assert parting(own, other) == (2, None, "cancel")


def test_two_transfers_that_differ_in_their_summary_part_elsewhere():
    first = call("transfer", {"summary": "The customer wants a refund that we cannot give."})
    second = call("transfer", {"summary": "A refund was asked for, and the rules forbid it."})
    assert parting(trial(first, call("get_rules")), trial(second)) == (3, "get_rules", None)
    assert parting(trial(first), trial(second)) == (1, "transfer", "transfer")


def test_without_calls_they_part_at_the_first_reply_that_differs_if_only_by_a_word():
    own = trial(user("Tell me the capital."), agent("The capital of it is Paris."), agent("Bye."), files={"a": "1"})
    other = trial(user("Tell me its capital."), agent("The capital of it is Lyon."), agent("Ciao."), files={"a": "2"})
    assert parting(own, other) == (2, "assistant", "assistant")


@pytest.mark.parametrize("other", ["You may take 3 bags on it.", "You may not take 2 bags on it."])
def test_another_figure_or_a_denial_is_not_wording(other):
    ending = call("get_bags"), agent("Bye.")
    assert weights(trial(agent("You may take 2 bags on it."), *ending), trial(agent(other), *ending))[0] is Weight.REPLY


def test_a_result_a_file_and_an_ending_are_compared_too():
    assert weights(trial(call("get", result="1")), trial(call("get", result="2"))) == [Weight.OUTCOME]
    assert parting(trial(files={"a": "1", "b": "1"}), trial(files={"b": "2", "a": "1"})) == (None, "b", "b")
    assert align(trial(agent("Hi"), error="timeout"), trial(agent("Hi"))).parting == 1


@pytest.mark.parametrize("ids, answered", [(("a", "b"), ("b", "a")), (("", ""), ("", ""))])
def test_each_result_goes_with_its_call(ids, answered):
    calls = Message(role="assistant", tool_calls=tuple(ToolCall(name="get", id=id) for id in ids))
    results = [Message(role="tool", content=str(at), tool_call_id=id) for at, id in enumerate([*answered, "stray"])]
    first, second, stray = steps_of(trial([calls], results))
    assert (first.result.content, second.result.content) == (("1", "0") if ids[0] else ("0", "1"))
    assert (stray.name, stray.text) == ("tool", "2")


def test_every_step_is_kept_in_order_and_any_change_is_found():
    chance = random.Random(1)
    turns = [user("a b"), user("a c"), agent("a b"), agent("d"), call("get"), call("put"), call("put", {"n": 1})]
    for length in [*range(8), 30, 400] * 3:
        own, other = (trial(*chance.choices(turns, k=length)) for _ in range(2))
        alignment = align(own, other)
        for side, whole in enumerate((own, other)):
            kept = [pair[side].turn for pair in alignment.pairs if pair[side]]
            assert kept == [step.turn for step in steps_of(whole)]
        assert (alignment.parting is None) == (own == other)


def test_a_long_transcript_is_aligned_across_a_long_insertion():
    turns = [call("put", {"n": number}) for number in range(1000)]
    inserted = [agent(f"Aside {number}") for number in range(300)]
    other = trial(*turns[:200], *inserted, *turns[200:900], call("put", {"n": -1}), *turns[901:])
    assert parting(trial(*turns), other) == (1801, "put", "put")
    assert weights(trial(*turns), other).count(Weight.SAME) == 999


def test_the_work_of_matching_is_bounded_where_no_item_is_unique():
    tried = []
    matches = best_matches("ab" * 1000, "ba" * 1000, lambda a, b: tried.append(1) or a == b, str, work=40_000)
    assert len(matches) == 1999 and len(tried) < 60_000
    assert equal_matches("xaby", "xbay", 100)[::2] == [(0, 0), (3, 3)]
