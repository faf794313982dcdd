import random
from decimal import Decimal
from fractions import Fraction

import pytest

from rehear.model.identity import check_id, evidence_id, item_id
from rehear.model.masking import Masker
from rehear.model.records import Check, Message, ToolCall, Trial
from rehear.model.scale import Scale, canonical, decimal_text, decimals_of, guess_scale
from rehear.model.text import visible


def said(text, repeat=1, call_id="a"):
    call = ToolCall(name="look", arguments="{}", id=call_id)
    return Trial(
        run="r", case="c", repeat=repeat, messages=(Message(role="assistant", content=text, tool_calls=(call,)),)
    )


def test_an_items_hash_never_changes():
    item = item_id(evidence_id(said("Hello"), "r"), check_id(Check(name="n", question="Polite?")))
    assert item == "62a75fdee3b33b74dd89bbfe1dcd7231"


def test_evidence_is_the_transcript_and_not_where_it_stands():
    assert evidence_id(said("Hi"), "a") == evidence_id(said("Hi", 2, "other id"), "b") != evidence_id(said("Hi!"), "a")


def test_trials_with_nothing_to_show_are_told_apart():
    silent = [Trial(run="r", case="c", repeat=repeat) for repeat in (1, 2)]
    assert len({evidence_id(trial, run) for trial in silent for run in "ab"}) == 4


def test_only_a_declared_range_is_part_of_the_question():
    ids = [
        check_id(Check(name=name, question="q", scale=scale))
        for name, scale in (
            ("a", None),
            ("b", Scale(pass_at="3")),
            ("a", Scale(bounds=("1", "5"))),
            ("a", Scale(bounds=("1", "5"), pass_at="4")),
        )
    ]
    assert ids[0] == ids[1] != ids[2] == ids[3]


@pytest.mark.parametrize(
    ("raw", "value"),
    [(True, "pass"), (" FAILED", "fail"), (4.0, "4"), ("3.50", "3.5"), (1e-7, "0.0000001"), (1, "1"), (100, "100")],
)
def test_values_have_one_spelling(raw, value):
    assert canonical(raw) == value


def test_the_middle_passes_and_partial_credit_does_not():
    scale = Scale(bounds=("1", "5"))
    assert [scale.passes(value) for value in ("3", "2.99", "partial", None)] == [True, False, False, None]
    low = Scale(bounds=("1", "5"), pass_at="2", lower_is_better=True)
    assert (low.passes("2"), low.passes("3"), low.nearest(False), low.merit("1")) == (True, False, "3", 5)


@pytest.mark.parametrize(
    ("values", "bounds"),
    [({"0", "0.4"}, ("0", "1")), ({"2", "5"}, ("1", "5")), ({"6", "10"}, ("0", "10")), ({"pass"}, None)],
)
def test_scales_are_guessed_from_values(values, bounds):
    assert guess_scale(values).bounds == bounds


def test_controls_become_marks():
    assert visible("a\x1b]52;c;x\x07\x9b\u202e\0\ud800") == "a␛]52;c;x␇<U+009B><U+202E>␀<U+D800>"


def test_names_are_masked_and_counted():
    masker = Masker(["acme/sales-bot"])
    assert masker.text("I am Claude 3.5 Sonnet by Anthropic, not GPT-4o or sales-bot. Egypt stays.") == (
        "I am [model] by [model], not [model] or [model]. Egypt stays."
    )
    assert masker.count == 4


@pytest.mark.parametrize("word", ["agent", "Model", "assistant", "test", "default", "bot", "tools"])
def test_a_name_that_is_an_everyday_word_is_masked_only_with_its_prefix(word):
    assert Masker([word]).text(f"Ask a broker or the {word}.") == f"Ask a broker or the {word}."
    assert Masker([f"acme/{word}"]).text(f"The {word} is acme/{word}.") == f"The {word} is [model]."
    assert Masker([f"{word}-7"]).text(f"The {word} is {word}-7.") == f"The {word} is [model]."


def test_numbers_are_spelt_and_compared_as_their_exact_fractions():
    rng = random.Random(0)
    texts = [repr(rng.uniform(-1, 1) * 10 ** rng.randint(-9, 9)) for _ in range(500)]
    scale = Scale(bounds=("-0.1", "0.7"))
    for text in (*texts, "-0.0", "+.30", "3e-1", "1E2", "100", "0.29999999999999999999999999999999999"):
        assert canonical(text) == decimal_text(Fraction(text))
        on_scale = Fraction(-1, 10) <= Fraction(text) <= Fraction(7, 10)
        assert scale.passes(canonical(text)) is (Fraction(text) >= Fraction(3, 10) if on_scale else None)


def test_only_plain_numbers_are_read_as_decimals():
    numbers = ["4", "-0.5", ".5", "1e-7"]
    # `Decimal` itself would take most of these.
    others = [None, "", "pass", "NaN", "Infinity", "1_000", " 1", "1\n", "\u0663", "1e1000"]
    assert decimals_of(numbers + others) == [*map(Decimal, numbers), *[None] * len(others)]
