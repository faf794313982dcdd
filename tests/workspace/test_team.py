"""Several reviewers, on one store and across stores."""

import random
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise

import pytest

from rehear.model.errors import RehearError
from rehear.review.bitsets import slots_of
from rehear.workspace import Workspace
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import Answer

from support import report, score, trial, write_lines


def status(space):
    counts = report(space)["counts"]
    return next(name for name in ("disputed", "waiting", "overturned", "confirmed", "open") if counts[name])


def answer(space, reviewer, value, **more):
    space.decide("r", "c", 1, "k0", value, reviewer=reviewer, **more)
    return status(space)


def test_conflict_and_doubt_are_disputes_until_adjudicated(space, load):
    load([trial("c", "fail")], "review: {adjudicators: [chair]}")
    assert [answer(space, "a", "unsure"), answer(space, "a", "fail"), answer(space, "b", "pass")] == [
        "disputed",
        "confirmed",
        "disputed",
    ]
    assert space.queue()[0]["why"] == "disputed"
    with pytest.raises(RehearError, match="only chair"):
        answer(space, "b", "pass", adjudicate=True)
    assert answer(space, "chair", "pass", adjudicate=True) == "overturned"
    assert answer(space, "late", "fail") == "disputed"


@pytest.mark.parametrize(
    ("policy", "scores", "final"),
    [
        ("", (3, 4), 3.5),
        ("", (3, 5), None),
        ("", (2, 3), None),
        ("tolerance: 2", (3, 5), 4),
        ("tolerance: 0", (3, 4), None),
    ],
)
def test_scores_agree_within_a_tolerance_and_on_one_side(space, load, policy, scores, final):
    load([trial("c", score("k0", 1))], f"review: {{{policy}}}")
    found = [answer(space, name, value) for name, value in zip("ab", scores, strict=True)][-1]
    assert (found, report(space)["dimensions"][0]["final"]) == (("overturned", final) if final else ("disputed", 1))


def test_overlap_waits_for_an_independent_answer_and_hides_the_first(space, load):
    load([trial("c", "fail")], "review: {answers: 2}")
    first = Session(space.store, "a")
    first.record(Answer("answer", "pass", "secret"))
    assert (status(space), first.view) == ("waiting", None)
    second = Session(space.store, "b")
    assert (second.view.decisions, second.view.resolution.live, second.view.hidden_answers) == ((), (), True)
    second.record(Answer("answer", "fail"))
    third = Session(space.store, "c")
    assert third.view.adjudicating and len(third.view.resolution.live) == 2
    third.record(Answer("answer", "pass", "agreed"))
    assert (status(space), report(space)["people"]["percent"]) == ("overturned", 0)


def test_overlap_on_a_share_and_splitting_a_queue(space, load):
    load([trial(f"c{n}", "fail") for n in range(200)], "review: {answers: 2, overlap: 25%}")
    shares = [set(slots_of(Session(space.store, "a", share=(n, 3)).listing.to_do)) for n in (1, 2, 3)]
    for n in range(200):
        space.decide("r", f"c{n}", 1, "k0", "fail")
    twice = report(space)["counts"]["waiting"]
    assert 30 < twice < 70
    assert (len(set.union(*shares)), sum(map(len, shares))) == (200, 200 + twice)


def test_apps_on_one_store_get_different_items_and_see_each_others_work(space, load, tmp_path):
    load([trial(f"c{n}", "fail") for n in range(4)])
    with Workspace(tmp_path / ".rehear") as other:
        a, b = Session(space.store, "a"), Session(other.store, "b")
        assert a.view.item != b.view.item
        a.record(Answer("answer", "fail"))
        assert a.view.item != b.view.item
        assert b.refresh() and b.progress() == (1, 4)


def test_blind_and_sighted_answers_are_reported_apart(space, load):
    load([trial("c", "fail")])
    session = Session(space.store, "a", blind=True)
    session.record(Answer("answer", "pass"))
    session.record(Answer("answer", "fail"))
    people = report(space)["people"]
    assert (people["blind"]["agreement"]["estimate"], people["sighted"]["agreement"]["estimate"], status(space)) == (
        0,
        1,
        "confirmed",
    )


def test_a_blind_queue_mixes_passes_among_fails(space, load):
    load([trial(f"c{n}", "fail" if n < 100 else "pass") for n in range(400)], size=5)
    session = Session(space.store, "a", blind=True)
    session.extend_sample()
    (group,) = session.listing.groups
    sides = [space.store.state("r").judged_run.judge_value(slot).passes for slot in group.slots]
    assert (len(sides), sum(sides)) == (200, 100)
    assert all(15 <= sum(sides[at : at + 50]) <= 35 for at in range(0, 200, 50))
    assert 70 < sum(a != b for a, b in pairwise(sides)) < 130


@pytest.mark.parametrize("seed", range(8))
def test_any_order_of_work_and_merging_ends_the_same_everywhere(tmp_path, seed):
    rng = random.Random(seed)
    source = write_lines(tmp_path / "r.jsonl", [trial(f"c{n}", "fail", score("d", 4)) for n in range(2)])
    spaces = [Workspace(tmp_path / name) for name in "xyz"]
    for workspace in spaces:
        workspace.import_paths(source)
    files = []
    for step in range(60):
        workspace, name, roll = rng.choice(spaces), rng.choice("abc"), rng.random()
        if roll < 0.6:
            check, values = rng.choice([("k0", ["pass", "fail", "unsure"]), ("d", [2, 4, 5])])
            workspace.decide(
                "r", f"c{rng.randrange(2)}", 1, check, rng.choice(values), reviewer=name, adjudicate=roll < 0.1
            )
        elif roll < 0.75:
            with suppress(RehearError):
                Session(workspace.store, name).undo()
        else:
            files.append(tmp_path / f"{step}.jsonl")
            workspace.export(files[-1])
            rng.choice(spaces).merge(rng.choice(files))
    for at, workspace in enumerate(spaces):
        files.append(tmp_path / f"last{at}.jsonl")
        workspace.export(files[-1])
    spaces.append(Workspace(tmp_path / "late"))
    for workspace in spaces:
        for file in rng.sample(files * 2, len(files) * 2):
            workspace.merge(file)
    spaces[-1].import_paths(source)
    ends = []
    for workspace in spaces:
        workspace.export(tmp_path / "end.jsonl")
        ends.append((workspace.report(), workspace.queue(), (tmp_path / "end.jsonl").read_bytes()))
        workspace.close()
    assert all(end == ends[0] for end in ends)
    assert ends[0][0]["runs"][0]["people"]["reviewers"]


def test_undo_restores_what_was_replaced(space, load):
    load([trial("c", "fail")])
    answer(space, "a", "fail"), answer(space, "b", "pass"), answer(space, "b", "pass", adjudicate=True, reason="sure")
    states = []
    for name in "bba":
        Session(space.store, name).undo()
        states.append(status(space))
    assert states == ["disputed", "confirmed", "open"]


def test_merging_says_when_samples_differ_and_keeps_what_is_not_imported(space, load, rehear):
    load([trial("c", "fail")])
    answer(space, "a", "pass")
    rehear("export", "-o", "a.jsonl")
    assert "Kept 1 decision" in rehear("merge", "a.jsonl", "--store", "empty").stderr
    rehear("import", "runs.jsonl", "--store", "b")
    rehear("sample", "--seed", "other", "--store", "b")
    assert "drew different samples" in rehear("merge", "a.jsonl", "--store", "b").stderr
    rehear("sample", "--store", "b")
    assert "different" not in rehear("report", "--store", "b").stdout


@pytest.mark.parametrize(
    ("alter", "complaint"),
    [
        (lambda text: text[: text.rindex('{"end"')], "cut off"),
        (lambda text: text[:-30], "cut off"),
        (lambda text: text.replace('"value":"pass"', '"value":"fail"'), "belongs to other content"),
        (lambda text: text.partition("\n")[2], "not a ledger"),
        (lambda text: text.replace('"rehear_ledger":1', '"rehear_ledger":99'), "newer rehear"),
    ],
)
def test_a_bad_ledger_is_refused_whole(space, load, rehear, tmp_path, alter, complaint):
    load([trial("c", "fail")])
    answer(space, "a", "pass")
    space.export("good.jsonl")
    (tmp_path / "bad.jsonl").write_text(alter((tmp_path / "good.jsonl").read_text()))
    assert complaint in rehear("merge", "good.jsonl", "bad.jsonl", "--store", "other", code=2).stderr
    assert "Here already: 0" in rehear("merge", "good.jsonl", "--store", "other").stdout


def test_eight_processes_decide_while_an_import_runs(space, load, tmp_path):
    load([trial(f"c{n}", "fail") for n in range(1600)])
    big = write_lines(tmp_path / "big.jsonl", [trial(f"b{n}", "pass", "fail", run="big") for n in range(20_000)])
    script = (
        "import sys; from rehear.workspace import Workspace; me = int(sys.argv[1]); space = Workspace()\n"
        "for n in range(me * 200, me * 200 + 200): space.decide('r', f'c{n}', 1, 'k0', 'pass', reviewer=f'p{me}')"
    )
    commands = [["-m", "rehear", "import", big], *(["-c", script, str(me)] for me in range(8))]
    processes = [subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in processes] == [0] * 9
    assert (report(space)["counts"]["overturned"], space.runs()) == (1600, ["r", "big"])


def test_two_spellings_of_one_name_are_pointed_out(space, load):
    load([trial("a", "fail")])
    for reviewer in ("ann.lee", "Ann Lee", "bo"):
        space.decide("r", "a", 1, "k0", "fail", reviewer=reviewer)
    assert report(space)["notes"] == ["Ann Lee and ann.lee count as different reviewers."]
