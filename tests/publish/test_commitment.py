"""A vendor commits to a run, and the buyer's seed then leaves them nothing to choose."""

from pathlib import Path

import pytest

from rehear.model.ledger import Audit, AuditStart, Draw
from rehear.workspace import Workspace, verify

from forging import forge, kinds, of_kind, said
from support import opened, review, review_all, score, trial, write_lines

POLICY = "gates: [{measure: pass_share, where: {tier: a}, at_least: 0.5}]\nreview: {sample: 20}"
SEED = "the buyer's"


def lines(**changed):
    usual = {f"c{n}": trial(f"c{n}", "fail" if n < 2 else "pass", labels={"tier": "ab"[n > 35]}) for n in range(40)}
    return [line for line in (usual | changed).values() if line]


def bring(space, run=None, policy=POLICY):
    Path("policy.yaml").write_text(policy)
    space.import_paths(write_lines(Path("runs.jsonl"), run or lines()), policy="policy.yaml")


@pytest.fixture
def digest(space, rehear):
    bring(space)
    digest = rehear("sample", "--commit").stdout.strip()
    assert not space.store.ledger.draws()
    rehear("sample", "--seed", SEED)
    return digest


def published(space, digest, **options):
    space.publish("r.zip", **options)
    return verify("r.zip", commitment=digest, seed=SEED)


def read_audit(space):
    space.settle()
    while queue := [entry for entry in space.queue() if entry["why"] == "audit"]:
        for entry in queue:
            review(space, entry)


def test_an_honest_result_has_no_warning_for_the_buyer_who_gave_the_seed(space, rehear, digest):
    review_all(space)
    space.rename_run("r", "shown")
    for transcripts in (False, True):
        found = published(space, digest, transcripts=transcripts)
        assert (found["problems"], found["warnings"]) == ([], []) and digest in said(found)
    rehear("verify", "r.zip", "--strict", "--commitment", digest, "--seed", SEED)
    assert "not the one you gave" in rehear("verify", "r.zip", "--commitment", "0" * 32, "--seed", SEED, code=1).stdout
    assert "not the one you gave" in rehear("verify", "r.zip", "--commitment", digest, "--seed", "x", code=1).stdout
    assert "together" in rehear("verify", "r.zip", "--seed", SEED, code=2).stderr
    unpinned = verify("r.zip")
    assert kinds(unpinned) == [] and "seed" in [disclosure["kind"] for disclosure in unpinned["disclosures"]]


def test_a_seed_alone_is_no_commitment(space, load):
    load(lines(), POLICY)
    space.publish("r.zip")
    assert "holds no commitment" in verify("r.zip", commitment="0" * 32, seed="test")["problems"][0]


A = {"tier": "a"}
STEERING = {
    "a transcript": ({"c5": trial("c5", "pass", labels=A, said="Better.")}, POLICY, "transcripts"),
    "a case's name": ({"c5": trial("c5x", "pass", labels=A)}, POLICY, "transcripts"),
    "a repeat's number": ({"c5": lines()[5] | {"repeat": 7}}, POLICY, "transcripts"),
    "a dropped case": ({"c5": None}, POLICY, "transcripts"),
    "a check's name": (
        {"c5": trial("c5", {"check": "z", "question": "k0", "value": "pass"}, labels=A)},
        POLICY,
        "checks",
    ),
    "a value": ({"c0": trial("c0", "pass", labels=A)}, POLICY, "judge's answers"),
    "a source's rule": ({"c0": lines()[0] | {"rollup": {"check": "k0", "stated": True}}}, POLICY, "judge's answers"),
    "a label": ({"c5": trial("c5", "pass", labels={"tier": "b"})}, POLICY, "a gate selects"),
    "a gate": ({}, POLICY.replace("0.5", "0.4"), "the policy"),
}


@pytest.mark.parametrize("trick", STEERING)
def test_a_change_after_the_seed_is_named(space, digest, trick):
    changed, policy, named = STEERING[trick]
    bring(space, lines(**changed), policy)
    found = published(space, digest)
    assert named in " ".join(found["problems"]) and "commitment" in kinds(verify("r.zip"))
    # Committing again makes the zip agree with itself, but not with what the buyer was sent.
    assert space.commit() != digest
    space.sample(seed=SEED)
    assert published(space, digest)["problems"] == [f"its commitment is {space.commit()}, and not the one you gave"]


def test_the_size_the_suspects_and_exclusions_are_in_the_digest(space):
    bring(space)
    digests = [space.commit(), space.commit(30), space.commit(suspects=True)]
    space.exclude("r", "c5", "Broken.")
    assert len({*digests, space.commit()}) == 4


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"salt": "lucky"}, "another seed"),
        ({"passes": "5"}, "cut from 20 to 5"),
        ({"passes": "25"}, "fixed in advance"),
        ({"certain": ({"case": ("c5",)},)}, "taken out before"),
        ({"suspects": "before"}, "taken out before"),
        ({"fails": 0}, "budget"),
    ],
)
def test_another_draw_breaks_it(space, digest, fields, named):
    space.publish("r.zip")
    found = verify(forge(entries=of_kind(Draw, **fields)), commitment=digest, seed=SEED)
    assert named in " ".join(found["problems"])


def test_a_larger_sample_is_on_record_and_an_exclusion_is_a_warning(space, digest):
    space.sample(30)
    review_all(space)
    found = published(space, digest)
    assert found["holds"] and not found["warnings"] and "grew from 20 to 30" in said(found)
    space.exclude("r", "c5", "Broken.")
    found = published(space, digest)
    assert found["holds"] and "commitment" in kinds(found) and "taken out of the score: c5" in said(found)


def test_a_redraw_gives_it_up_on_the_record(space, rehear, digest):
    rehear("sample", "--seed", "lucky", code=2)
    rehear("sample", "--redraw")
    assert "given up" in published(space, digest)["problems"][0] and "commitment" in kinds(verify("r.zip"))


async def test_nothing_is_drawn_while_the_seed_is_awaited(space, rehear):
    bring(space)
    digest = space.commit()
    assert "waits for the buyer's seed" in rehear("queue").stderr
    async with opened(space) as after:
        await after("c")
    space.report()
    space.export("ledger.jsonl")
    assert "waits for" in rehear("sample", code=2).stderr and "waits for" in rehear("sample", "--settle", code=2).stderr
    assert not space.store.ledger.draws() and "waits for" in rehear("publish", "-o", "r.zip", code=2).stderr
    space.sample(seed=SEED)
    review_all(space)
    assert published(space, digest)["warnings"] == []


def test_a_seed_is_refused_for_a_run_that_has_changed(space, rehear):
    bring(space)
    space.commit()
    bring(space, lines(c5=None))
    assert "not as it was when you committed" in rehear("sample", "--seed", SEED, code=2).stderr


def test_an_earlier_sample_and_audit_give_way_to_the_seed(space):
    bring(space)
    space.sample()
    read_audit(space)
    digest = space.commit()
    space.sample(seed=SEED)
    read_audit(space)
    found = published(space, digest)
    assert (found["problems"], found["warnings"], found["result"]["settled"]) == ([], [], True)


def test_the_audit_is_the_same_in_every_store_whatever_was_decided_first():
    orders = []
    for folder, early in (("one", []), ("other", ["c7", "c8", "c9"])):
        with Workspace(folder) as space:
            bring(space)
            space.commit()
            space.sample(seed=SEED)
            for case in early:
                space.decide("r", case, 1, "k0", "pass")
            read_audit(space)
            (start,) = space.store.ledger.every(AuditStart)
            (standing,) = space.store.state("r").audit.standings.values()
            orders.append((start.decided, [member.id for member in standing.members]))
    assert orders[0] == orders[1] and [answer[1] for answer in orders[0][0]] == ["c0", "c1"]


def test_the_audit_cannot_be_steered(space, rehear, digest):
    read_audit(space)
    assert published(space, digest)["problems"] == []
    assert "would change nothing" in rehear("sample", "--settle", "--redraw", code=2).stderr
    (start,) = space.store.ledger.every(AuditStart)
    read = next(d.place for d in space.store.ledger.decisions if d.value == "pass")
    tricks = [
        of_kind(Audit, salt="lucky"),
        of_kind(AuditStart, decided=(*start.decided, ("r", read.case, 1, "k0", "pass"))),
        of_kind(AuditStart, decided=start.decided[1:]),
        of_kind(AuditStart, suspects=("c9",)),
    ]
    for trick in tricks:
        assert "the audit" in " ".join(verify(forge(entries=trick), commitment=digest, seed=SEED)["problems"])


def test_a_change_of_mind_or_a_dispute_in_the_first_reading_keeps_the_commitment(space, digest):
    read_audit(space)
    space.decide("r", "c0", 1, "k0", "unsure")
    found = published(space, digest)
    assert found["problems"] == [] and found["result"]["audit"] == {"started": False, "restarts": 0}
    space.decide("r", "c0", 1, "k0", "pass")
    found = published(space, digest)
    assert found["problems"] == [] and found["result"]["audit"] == {"started": True, "restarts": 0}


def test_the_baseline_is_committed_to_and_drawn_too(space):
    def runs(old):
        return [trial(f"c{n}", score("d", v), run=run) for run, v in (("old", old), ("new", 4)) for n in range(4)]

    policy = "baseline: old\ngates: [{measure: drop, at_most: 0.1}]"
    bring(space, runs(4), policy)
    space.sample()
    digest = space.commit()
    space.sample(seed=SEED, run="new")
    review_all(space)
    assert space.store.draw("old").salt == SEED and published(space, digest)["problems"] == []
    bring(space, runs(3), policy)
    assert "the baseline" in published(space, digest)["problems"][0]
