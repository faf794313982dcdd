"""Work grows in step with the number of runs, and a key's does not grow at all."""

import json

import pytest
from work import calls_in

from rehear.workspace import Workspace
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import Answer

from support import score, trial, write_lines

DROP = {"measure": "drop", "at_most": 0.1}
MEAN = {"measure": "mean", "at_least": 1.5}


def policy_file(folder, **policy):
    path = folder / "policy.yaml"
    path.write_text(json.dumps(policy))
    return path


def store_of(folder, runs, shape):
    """Runs that score below the first one, each with a sample and a decision."""
    folder.mkdir()
    names = [f"v{number:02}" for number in range(runs)]
    lines = [trial(case, score("s", 1 + (name == "v00")), run=name) for name in names for case in "abc"]
    with Workspace(folder / "store") as space:
        baseline = dict(zip(names[1:], names, strict=False)) if shape == "renamed chain" else "v00"
        policy = None if shape == "no policy" else policy_file(folder, baseline=baseline, gates=[DROP, MEAN])
        space.import_paths(write_lines(folder / "runs.jsonl", lines), policy=policy)
        space.sample(seed="test")
        first = [entry | {"value": 1 + (entry["run"] == "v00")} for entry in space.queue() if entry["case"] == "a"]
        space.decide_from(write_lines(folder / "decisions.jsonl", first), reviewer="ann")
    return folder / "store"


def prepared(rehear, folder, runs, shape):
    store = store_of(folder, runs, shape)
    if shape == "renamed chain":
        for number in range(0, runs, 2):
            rehear("runs", "rename", f"v{number:02}", f"w{number:02}", "--store", store)
    if shape == "audited":
        rehear("sample", "--settle", "--store", store)
    return store


@pytest.mark.parametrize("shape", ["no policy", "renamed chain", "audited"])
def test_each_further_run_costs_the_same(shape, rehear, tmp_path):
    stores = [prepared(rehear, tmp_path / str(runs), runs, shape) for runs in (8, 10, 12)]
    for command in ("runs", "history", "queue", "sample"):
        # Whatever an earlier test has left in the process's caches, or not, is then the same for each store.
        for store in stores:
            rehear(command, "--store", store)
        few, more, most = (calls_in(lambda: rehear(command, "--store", store)) for store in stores)  # noqa: B023
        assert most - more <= 1.005 * (more - few), command


@pytest.mark.parametrize("run", ["v00", "v03"])
def test_a_key_costs_the_same_however_many_runs_share_the_baseline(run, tmp_path):
    def calls_of_a_key(runs):
        with Workspace(store_of(tmp_path / str(runs), runs, "one baseline")) as space:
            session = Session(space.store, "me", runs=[run])

            def confirm():
                session.record(Answer("answer", session.view.judge_value.value))
                return session.standing(), session.subtitle(run), session.unchecked.count(run), session.progress()

            confirm()
            session.undo()
            return calls_in(confirm)

    calls_of_a_key(4)
    assert calls_of_a_key(20) <= calls_of_a_key(5) + 5


def test_a_decision_reaches_every_run_that_it_bears_on(space, tmp_path):
    """`twin` holds the same transcripts as `new`, and `old` has a slip only while one of them has fallen."""
    lines = [trial(case, score("s", 5), run="old") for case in "ab"]
    lines += [trial(case, score("s", 4), run=run, said="Same") for run in ("new", "twin") for case in "ab"]
    policy = policy_file(tmp_path, baseline="old", gates=[{"measure": "drop", "at_most": 1}], review={"sample": 0})
    space.import_paths(write_lines(tmp_path / "runs.jsonl", lines), policy=policy)
    space.sample(seed="test")
    store = space.store
    assert [store.state(run).slip for run in store.runs] == [0, 0, 0]
    for value, is_slipped in ((1, True), (4, False)):
        answer = {"run": "new", "case": "a", "repeat": 1, "check": "s", "value": value}
        space.decide_from(write_lines(tmp_path / "decisions.jsonl", [answer]), reviewer="ann")
        assert store.state("twin").value(0) == str(value)
        assert [bool(store.state(run).slip) for run in store.runs] == [is_slipped] * 3


def test_confirming_the_last_score_of_other_judges_can_make_a_slip(space, tmp_path):
    lines = [trial("a", score("s", 5, judge="kind"), run="old"), trial("a", score("s", 4, judge="harsh"), run="new")]
    policy = policy_file(tmp_path, baseline="old", gates=[DROP])
    space.import_paths(write_lines(tmp_path / "runs.jsonl", lines), policy=policy)
    space.sample(seed="test")
    for run, value in (("new", 4), ("old", 5)):
        assert not space.store.state("old").slip
        answer = {"run": run, "case": "a", "repeat": 1, "check": "s", "value": value}
        space.decide_from(write_lines(tmp_path / "decisions.jsonl", [answer]), reviewer="ann")
    assert space.store.state("old").slip
    assert space.store.state("new").slip
