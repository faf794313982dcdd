"""A listing is put in order only as far as it is read."""

import random

import pytest

from rehear.review.bitsets import bitset_of, slots_of
from rehear.review.order import SampleOrder
from rehear.workspace.session import case_order
from rehear.workspace.session.session import Session

from support import trial


@pytest.fixture
def failing(load, monkeypatch):
    monkeypatch.setattr(case_order, "_FIRST_BATCH", 4)
    load([trial(f"c{n}", "fail", "fail" if n % 3 else "pass", repeat=r) for n in range(60) for r in (1, 2)])


def test_opening_sorts_only_the_front_of_the_queue(space, failing, monkeypatch):
    sizes = []
    sort = SampleOrder.sorted
    monkeypatch.setattr(SampleOrder, "sorted", lambda order, bits: sizes.append(bits.bit_count()) or sort(order, bits))
    assert Session(space.store, "me").listing.groups[0].case_count == 60
    assert 0 < sum(sizes) < 30


def test_cases_keep_the_samples_order_when_judgements_are_taken_out(space, failing):
    group = Session(space.store, "me").listing.groups[0]
    state = space.store.state("r")
    case_of = state.judged_run.case_of
    in_order = list(dict.fromkeys(map(case_of, state.plan.order.sorted(group.members))))
    chance = random.Random(1)
    for _ in range(8):
        group = group.less(bitset_of(chance.sample(slots_of(group.members), 25)))
        left = set(map(case_of, slots_of(group.members)))
        assert group.cases == [case for case in in_order if case in left]
        assert list(map(group.position_of, group.cases)) == list(range(len(left)))


def test_a_canary_is_listed_as_a_case_of_its_own(space, load):
    load([trial(case, "fail", known={"k0": "fail"} if case in "bd" else {}) for case in "abcd"])
    judged_run = space.store.judged_run("r")
    assert judged_run.canaries.bit_count() == 2
    session = Session(space.store, "me")
    session.select("r", "All", judged_run.slots | judged_run.canaries)
    assert sorted(case for group in session.listing.groups for case in group.cases) == [0, 1, 2, 3]
