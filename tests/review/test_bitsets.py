import random

import pytest

from rehear.review import quotes
from rehear.review.bitsets import bitset_of, column, slots_of, split_by_key
from rehear.review.order import order_key

from support import trial


@pytest.mark.parametrize(("ids", "groups"), [(5, 3), (600, 4), (600, 590)])
def test_splitting_agrees_with_a_plain_loop(ids, groups):
    rng = random.Random(ids + groups)
    keys = [tuple(rng.sample(range(groups), rng.randrange(3))) for _ in range(ids)]
    values = [rng.randrange(ids) for _ in range(2000)]
    expected = {key: found for key in range(groups) if (found := [s for s, v in enumerate(values) if key in keys[v]])}
    assert {key: slots_of(bits) for key, bits in split_by_key(column(values), keys).items()} == expected


def test_order_and_cases_agree_with_plain_loops(space, load):
    rng = random.Random(1)
    load([trial(f"c{case}", *["pass"] * rng.randrange(9), repeat=r) for case in range(60) for r in (1, 2)])
    state = space.store.state("r")
    judged_run, order = state.judged_run, state.plan.order
    everything = sorted(
        slots_of(judged_run.slots), key=lambda s: order_key("test", *list(dict(judged_run.place(s)).values())[1:])
    )
    for _ in range(100):
        chosen = [slot for slot in everything if rng.random() < 0.1]
        size = rng.randrange(len(chosen) + 1)
        assert order.sorted(bitset_of(chosen)) == chosen
        assert order.first(bitset_of(chosen), size) == bitset_of(chosen[:size])
        assert order.prefix(bitset_of(chosen), bitset_of(chosen[:size] + chosen[size + 1 :: 2])) == bitset_of(
            chosen[:size]
        )
        cases = {judged_run.case_of(slot) for slot in chosen}
        assert judged_run.cases_with(bitset_of(chosen)) == bitset_of(judged_run.index.ends[case] for case in cases)
        assert judged_run.slots_in(judged_run.cases_with(bitset_of(chosen))) == bitset_of(
            s for c in cases for s in judged_run.case_slots(c)
        )


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("beta is the cheaper", "**Beta** is\nthe cheaper"[2:]),
        ("I can't recommend … of the two", "I can’t recommend one. **Beta** is\nthe cheaper of the two"),
        ("Beta is the best", None),
        ("recommend two", None),
    ],
)
def test_a_quote_is_found_only_if_its_words_are_there(quote, found):
    text = "I can’t recommend one. **Beta** is\nthe cheaper of the two."
    span = quotes.find(quote, text)
    assert (span and text[span[0] : span[1]]) == found
