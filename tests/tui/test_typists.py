"""Seeded typists, holders of keys and quick reviewers, each played against the real app."""

import random

import pytest

from rehear.review.resolve import not_undone

from support import opened, score, send, trial

PEOPLE = 12
OPENINGS = """
    correct check clearly could policy pass probably please fine fail false fwiw ok okay only obviously unclear unsure
    3 2 10 is it I really quite no not nope good looks wrong why the The This agent a be bad does each example hmm
    he just keep let maybe seems should very yes you zero
""".split()  # noqa: SIM905
WORDS = "of them are wrong, the policy is fine I c u x option 4 output correct pass ok a no.".split()  # noqa: SIM905


def in_packets(presses, size):
    """Gather presses, each a gap and a character, so that each packet arrives when its last key is pressed."""
    groups = [presses[at : at + size] for at in range(0, len(presses), size)]
    return [(sum(gap for gap, _ in group), "".join(character for _, character in group)) for group in groups]


def typist(chance):
    sentence = " ".join([chance.choice(OPENINGS), *chance.choices(WORDS, k=chance.randint(1, 4))]) + "\r"
    pace = chance.choice((0, 0.06, 0.12, 0.18, 0.25))
    presses = []
    for before, character in zip(f" {sentence}", sentence, strict=False):
        pause = chance.uniform(0, 0.6) if before == " " and pace else 0
        presses.append((pace * chance.uniform(0.5, 1.5) + pause, character))
    return in_packets(presses, chance.choice((1, 1, 1, 2, 3, 6, 99)))


def holder(chance, key):
    pace = chance.choice((0.03, 0.06, 0.12))
    repeats = [(pace * chance.uniform(0.3, 1.7), key) for _ in range(chance.randint(3, 14))]
    return [(1, key), *in_packets([(chance.uniform(0.2, 0.66), key), *repeats], chance.choice((1, 1, 2, 6)))]


def reviewer(chance, keys):
    """Two keys a second, each up to a tenth of a second early or late."""
    times = [at / 2 + chance.uniform(-0.1, 0.1) for at in range(len(keys) + 1)]
    return [(times[at + 1] - times[at], key) for at, key in enumerate(keys)]


def standing(space):
    return len(not_undone(space.store.ledger.decisions))


def judged(is_scored, values):
    grades = [score("k", value) if is_scored else ("fail", "pass")[value > 3] for value in values]
    return [trial(f"c{at}", grade) for at, grade in enumerate(grades)]


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize("is_scored", [False, True])
async def test_no_typist_decides_anything(space, load, is_scored, blind):
    load(judged(is_scored, [2, 5] * 20))
    chance = random.Random(f"{is_scored} {blind}")
    async with opened(space, (80, 24), blind=blind) as after:
        await after("f", "tab")
        session = after.app.session
        for _ in range(PEOPLE):
            await after("n", "escape")
            slot = session.view.slot
            packets = typist(chance)
            await send(after.pilot, packets)
            assert "looked like typing" in await after(), packets
            assert (standing(space), session.view.slot, after.app.review.prompt) == (1, slot, None), packets
            assert after.app.screen is after.app.review, packets


async def test_every_holder_decides_once(space, load):
    load(judged(True, [2] * (PEOPLE + 9)))
    chance = random.Random(1)
    async with opened(space, (80, 24)) as after:
        for decided in range(1, PEOPLE + 1):
            packets = holder(chance, chance.choice("cf12"))
            await send(after.pilot, packets)
            assert "is held down" in await after() and standing(space) == decided, packets


@pytest.mark.parametrize("blind", [False, True])
async def test_quick_reviewers_lose_nothing(space, load, blind):
    load(judged(True, [2] * (PEOPLE * 6 + 9)))
    chance = random.Random(2)
    answers = ["p\t", "f\t", "3\t", "p \t"] if blind else ["c", "c", "c", "f", "1"]
    async with opened(space, (80, 24), blind=blind) as after:
        steps = [chance.choice(("", "", "n", "j", ".", " ")) + chance.choice(answers) for _ in range(PEOPLE * 4)]
        await send(after.pilot, reviewer(chance, "".join(steps)))
    assert standing(space) == len(space.store.ledger.decisions) == len(steps)


@pytest.mark.parametrize("gap", [0, 0.03, 0.15])
async def test_a_quick_run_of_reading_keys_locks_nobody_out(space, load, gap):
    load(judged(False, [2] * 20))
    runs = ["jjjj", "j" * 12, "..,.", "zG", "nnn", "JJ", "jk b gG", "e}}{"]
    async with opened(space, (80, 24)) as after:
        for run in runs:
            await send(after.pilot, [*((gap, key) for key in run), (0.45, "c")])
    assert standing(space) == len(runs)
