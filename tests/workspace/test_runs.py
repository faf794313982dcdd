"""Listing, renaming and removing runs. The run files here are invented."""

import importlib
import itertools
import json
import shlex
import zipfile
from pathlib import Path

import pytest

from rehear.model.errors import RehearError
from rehear.model.ledger import Audit, RunAlias
from rehear.workspace import Workspace
from rehear.workspace.operations.demo import fill_demo
from rehear.workspace.operations.excluding import exclude
from rehear.workspace.operations.managing_runs import remove_run, rename_run
from rehear.workspace.operations.verifying import verify
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import Answer
from rehear.workspace.state.open_store import OpenStore
from rehear.workspace.state.run_names import RunNames

from support import DATA, Terminal, fails, opened, review, review_all, score, trial, write_lines

DROP = "baseline: old-1\ngates:\n  - {measure: drop, at_most: 0.1}\n  - {measure: pass_share, at_least: 0.5}\n"


def scored(run, values=(5, 4, 2, 1, 5, 4)):
    """A run whose last two trials have no output, so that their hashes hold its name."""
    lines = [trial(f"c{n}", score("k", value), run=run) for n, value in enumerate(values)]
    for line in lines[-2:]:
        line["messages"] = line["messages"][:1]
    return lines


@pytest.fixture
def pair(load):
    load([*scored("old-1"), *scored("new-1", (5, 2, 2, 1, 1, 4))], DROP, size="100%")


def surfaces(space, rehear):
    """Return all that scripts can read of a store."""
    runs = space.runs()
    seen = {"queue": space.queue(), "report": space.report(), "compare": None}
    if len(runs) > 1:
        seen["compare"] = rehear("compare", runs[0], runs[1], "--json").data
    for number, run in enumerate(runs):
        seen[f"history {number}"] = rehear("history", "--run", run, "--json").data
        seen[f"claims {number}"] = rehear("claims", "--run", run, "--json").data
        for transcripts in (True, False):
            space.publish("result.zip", run=run, transcripts=transcripts)
            assert verify(Path("result.zip")).problems == []
            with zipfile.ZipFile("result.zip") as result:
                published = [json.loads(result.read(name)) for name in ("result.json", "sample.json")]
            seen[f"published {number} {transcripts}"] = published
    return seen


def assert_only_names_change(space, rehear):
    before = surfaces(space, rehear)
    # In the reverse of alphabetical order, in case anything is sorted by name.
    names = {run: f"Z{99 - number}Z" for number, run in enumerate(sorted(space.runs()))}
    for old, new in names.items():
        rehear("runs", "rename", old, new)
    assert set(space.runs()) == set(names.values())
    after = surfaces(space, rehear)
    assert [run["run"] for run in after["report"]["runs"]] == space.runs()
    text = json.dumps(after)
    for old, new in names.items():
        text = text.replace(new, old)
    for surface, seen in json.loads(text).items():
        assert seen == before[surface], surface


@pytest.mark.filterwarnings("ignore:The zip holds")
def test_the_demo_reads_the_same_but_for_its_names(space, rehear):
    fill_demo(space.store)
    for number, entry in enumerate(space.queue()[::7]):
        review(space, entry, lambda _, number=number: "fail" if number % 3 else None)
    assert_only_names_change(space, rehear)


@pytest.mark.filterwarnings("ignore:The zip holds")
@pytest.mark.parametrize("source", ["tau-airline/trials.jsonl", "nq301/two-systems.jsonl"])
def test_public_runs_read_the_same_but_for_their_names(space, rehear, source):
    if not (DATA / source).exists():
        pytest.skip("the public data is absent")
    Path("policy.yaml").write_text("gates:\n  - {measure: pass_share, at_least: 0.5}\n")
    space.import_paths(DATA / source, policy="policy.yaml")
    space.settle()
    for entry in space.queue()[::9]:
        review(space, entry)
    assert_only_names_change(space, rehear)


def test_an_audit_an_exclusion_and_trials_with_no_output_survive(pair, space, rehear):
    space.decide("new-1", "c4", 1, "k", 2)
    space.decide("new-1", "c4", 1, "k", 5, reason="Changed my mind.")
    exclude(space.store, "new-1", "c5", "", "It has no answer.", "ann")
    space.settle()
    review_all(space, lambda entry: "5" if entry["case"] == "c4" else None)
    entries = len(space.store.ledger.entries)
    assert_only_names_change(space, rehear)
    assert len(space.store.ledger.entries) == entries + 2


def test_an_exclusion_reaches_a_published_trial_that_crashed_with_nothing_to_show(load, space, rehear):
    crashed = {"run": "later", "case": "b", "error": "timeout"}
    load([trial("a", "pass"), trial("b", "fail"), trial("a", "pass", run="later"), crashed])
    exclude(space.store, "r", "b", "", "It is broken.", "ann")
    assert space.report("later")["runs"][0]["cases"]["excluded"] == 1
    assert_only_names_change(space, rehear)


def test_a_published_result_does_not_hold_the_old_name(load, space):
    load([trial("a", "fail", run="secret", said="No."), {**trial("b", "fail", run="secret"), "messages": []}])
    review_all(space)
    space.rename_run("secret", "public")
    space.publish("result.zip")
    with zipfile.ZipFile("result.zip") as result:
        assert not any(b"secret" in result.read(name) for name in result.namelist())
    assert verify(Path("result.zip")).result.counts.confirmed == 2


def test_every_former_name_is_accepted(pair, space, rehear):
    space.rename_run("new-1", "mid")
    space.rename_run("mid", "last")
    for case, name in (("c1", "new-1"), ("c2", "mid"), ("c4", "last")):
        assert rehear("report", "--run", name, "--json").data["runs"][0]["run"] == "last"
        assert rehear("compare", "old-1", name, "--json", "--settle").data["run"] == "last"
        assert "last" in rehear("show", "c1", "--run", name).stdout
        Path("d.csv").write_text(f"run,case,repeat,check,value\n{name},{case},1,k,5\n")
        rehear("decide", "--from", "d.csv")
    assert space.report("last")["runs"][0]["counts"]["overturned"] == 3
    assert len(space.store.ledger.every(Audit)) == 1
    assert space.write_back("runs.jsonl", "copy.jsonl") == 3


def test_checks_and_answers_added_after_a_rename_attach_to_trials_with_no_output(space, rehear):
    source = write_lines(Path("r.jsonl"), [{"case": "a", "messages": [{"role": "user", "content": "Hello?"}]}])
    space.import_paths(source)
    space.rename_run("r", "s")
    space.decide("s", "a", 1, "polite", "fail")
    space.export("ledger.jsonl")
    assert space.write_back(source, "copy.jsonl") == 1
    assert "polite" in Path("copy.jsonl").read_text()
    space.remove_run("s")
    assert space.import_paths(source) == ["s"]
    space.rename_run("s", "r")
    assert space.report("r")["runs"][0]["cases"]["failed"] == 1


@pytest.mark.parametrize("name", ["", "  ", "old-1", "two\nlines", "\x1b[31m"])
def test_a_bad_name_changes_nothing(pair, space, rehear, name):
    rehear("runs", "rename", "new-1", name, code=2)
    assert space.runs() == ["old-1", "new-1"]
    assert not space.store.ledger.every(RunAlias)


def test_swapping_names_moves_no_baseline(pair, space):
    before = space.report("new-1")["runs"][0]["gates"]
    for old, new in (("old-1", "spare"), ("new-1", "old-1"), ("spare", "new-1")):
        space.rename_run(old, new)
    assert space.store.baseline_name("old-1") == "new-1"
    assert space.store.baseline_name("new-1") is None
    assert space.report("old-1")["runs"][0]["gates"] == before


def test_a_rename_moves_no_run_to_another_policy_until_that_is_stored_again(load, space, rehear):
    load(scored("a-1"), "runs: ['a-*']\nrepeats: 1\n", name="a.jsonl")
    load(scored("b-1"), "runs: ['b-*']\nrepeats: 2\n", name="b.jsonl")
    assert "store it again" in rehear("runs", "rename", "a-1", "b-2").stderr
    assert space.store.policy("b-2").repeats == 1
    space.set_policy("policy.yaml")
    assert space.store.policy("b-2").repeats == 2


@pytest.mark.parametrize("name", ["old-1", "base"])
def test_a_later_policy_may_use_either_name(pair, space, rehear, name):
    space.rename_run("old-1", "base")
    Path("p.yaml").write_text(f"baseline: {name}\nrepeats: 1\ngates:\n  - {{measure: drop, at_most: 0.1}}\n")
    assert rehear("report", "--check", "--accept-provisional", "--policy", "p.yaml", code=1)
    space.set_policy("p.yaml")
    assert space.store.baseline_name("new-1") == "base"


def test_importing_again_keeps_the_new_name(space):
    source = write_lines(Path("r.jsonl"), scored(None))
    space.import_paths(source, run="latest")
    space.decide("latest", "c5", 1, "k", 1)
    space.rename_run("latest", "week-1")
    for number, name in enumerate((None, "latest", "week-1")):
        assert space.import_paths(source, run=name) == ["week-1"]
        write_lines(source, [trial(f"extra{number}", "pass", run=None), *scored(None)])
        assert space.import_paths(source, run=name) == space.runs() == ["week-1"]
        assert space.report()["runs"][0]["counts"]["overturned"] == 1


def test_another_source_takes_an_old_name_and_leaves_the_renamed_run_alone(load, space):
    load(scored("latest"), "runs: [latest]\nrepeats: 1\n")
    space.decide("latest", "c5", 1, "k", 1)
    for week in (1, 2):
        space.rename_run("latest", f"week-{week}")
        source = write_lines(Path(f"{week}.jsonl"), scored("latest", (week,) * 6))
        assert space.import_paths(source) == space.import_paths(source, run="latest") == ["latest"]
    assert space.runs() == ["week-1", "week-2", "latest"]
    assert [run["counts"]["overturned"] for run in space.report()["runs"]] == [1, 0, 0]
    assert [space.store.policy(run).repeats for run in space.runs()] == [1, 1, 1]


def test_merged_stores_agree_on_names_in_any_order(pair, space, rehear):
    space.export("start.jsonl")
    renames = {"a": ("old-1", "best"), "b": ("new-1", "best"), "c": ("new-1", "other")}
    for name, (old, new) in renames.items():
        with Workspace(name) as own:
            own.import_paths("runs.jsonl")
            own.merge("start.jsonl")
            own.rename_run(old, new)
            own.decide(new, "c4", 1, "k", 3, reviewer=name)
            own.export(f"{name}.jsonl")
    seen = set()
    for number, order in enumerate(itertools.permutations(["a.jsonl", "b.jsonl", "c.jsonl", "runs.jsonl"])):
        with Workspace(f"merged-{number}") as merged:
            for file in order:
                merged.import_paths(file) if file == "runs.jsonl" else merged.merge(file)
            merged.export("all.jsonl")
            assert len(merged.runs()) == 2
            assert merged.store.name_clashes()
            seen.add((json.dumps(merged.report()), Path("all.jsonl").read_text()))
    assert len(seen) == 1
    assert "rehear runs rename" in rehear("merge", "all.jsonl").stderr
    space.rename_run("new-1", "second")
    space.rename_run("old-1", "first")
    assert (space.runs(), space.store.name_clashes()) == (["first", "second"], [])


def test_no_two_runs_are_ever_shown_alike():
    names = "abc"
    renames = list(itertools.product(names, names))
    for chosen in itertools.combinations(renames, 3):
        given = RunNames(RunAlias(time="", run=run, name=name) for run, name in chosen)
        assert [given.stored(given.shown(name)) for name in names] == list(names)


def test_a_removed_run_leaves_its_name_free(pair, space):
    space.remove_run("old-1")
    space.rename_run("new-1", "old-1")
    assert space.store.baseline_name("old-1") is None
    assert len(space.store.ledger.draws("old-1")) == 1
    space.import_paths("runs.jsonl")
    assert len(space.runs()) == 2
    assert space.store.run("old-1").origin.key == "new-1"


@pytest.mark.parametrize("options", [[], ["--run", "week 1"]])
@pytest.mark.parametrize("runs", [["old-1"], ["old-1", "new-1"]])
def test_a_removed_run_comes_back_by_the_command_that_is_printed(space, rehear, runs, options):
    rehear("import", write_lines(Path("my runs.jsonl"), [line for run in runs for line in scored(run)]), *options)
    space.rename_run(space.runs()[0], "kept")
    review_all(space)
    before, entries = space.report("kept"), list(space.store.ledger.entries)
    command = rehear("runs", "remove", "kept").stdout.partition(": rehear ")[2]
    assert len(space.runs()) == len(runs) - 1
    assert space.store.ledger.entries[:-1] == entries
    rehear(*shlex.split(command))
    assert len(space.runs()) == len(runs)
    assert space.report("kept") == before


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: write_lines(path, scored("x"))])
def test_removal_is_refused_where_the_source_is_lost(pair, space, rehear, spoil):
    spoil(Path("runs.jsonl"))
    assert "--force" in rehear("runs", "remove", "old-1", code=2).stderr
    assert len(space.runs()) == 2
    assert "baseline of new-1" in rehear("runs", "remove", "old-1", "--force").stderr
    assert space.runs() == ["new-1"]


def test_the_store_may_be_named_anywhere(rehear):
    rehear("import", write_lines(Path("r.jsonl"), scored("n0")), "--store", "s")
    for at in range(5):
        words = ["runs", "rename", f"n{at}", f"n{at + 1}"]
        rehear(*words[:at], "--store", "s", *words[at:])
    (listed,) = rehear("runs", "--store", "s", "--json").data["runs"]
    assert (listed["run"], listed["former_names"]) == ("n5", ["n0", "n1", "n2", "n3", "n4"])
    rehear("runs", "remove", "n0", "--store", "s")
    assert rehear("--store", "s", "runs", "--json").data == {"runs": []}


def test_the_list_gives_the_figures_of_the_report(pair, space, rehear):
    review_all(space, run="old-1")
    for listed, run in zip(rehear("runs", "--json").data["runs"], space.report()["runs"], strict=True):
        expected = {key: run[key] for key in ("run", "verdict", "settled", "provisional")}
        expected |= {key: run["counts"][key] for key in ("trials", "open")}
        assert expected.items() <= listed.items()
    assert "6/6" in rehear("runs").stdout


@pytest.mark.parametrize(("rule", "hidden"), [("blind", ["FAIL", '"fail"']), ("mask_names", ["FAIL", "acme"])])
def test_the_list_hides_what_the_review_hides(load, space, rehear, rule, hidden):
    lines = [{"run": "acme-1", "subject": {"model": "acme-large"}}, *scored("acme-1")]
    load(lines, f"review: {{{rule}: true}}\ngates:\n  - {{measure: fails, at_most: 0}}\n", name="acme.jsonl")

    def shown():
        text = rehear("runs").output + rehear("runs", "--json").output
        return [word for word in hidden if word in text]

    assert shown() == []
    review_all(space)
    assert shown() == hidden


def test_an_open_review_keeps_its_names_and_writes_the_stored_ones(pair, space):
    space.rename_run("new-1", "mid")
    with OpenStore(Path(".rehear")) as store:
        session = Session(store, "me", runs=["mid"], masked=True)
        space.rename_run("mid", "last")
        space.rename_run("old-1", "mid")
        session.refresh()
        session.record(Answer("answer", "1"))
        assert [decision.place.run for decision in space.store.ledger.decisions] == ["last"]
        session.undo()
        assert not +session._decisions.made


@pytest.mark.parametrize("first_key", [[], ["c"]])
async def test_an_open_app_moves_on_from_a_removed_run_and_closes_after_the_last(load, space, first_key):
    load([*fails(), *scored("other")])
    async with opened(space) as after:
        for run in ("r", "other"):
            with OpenStore(Path(".rehear")) as elsewhere:
                remove_run(elsewhere, run)
            await after(*first_key)
            if after.app.return_code is None:
                await after.pilot.resize_terminal(100 + len(run), 30)
            after.app.review.attempt(after.app.review._catch_up)
            if run == "r":
                assert "other" in await after()
        assert after.app.session.was_removed
        assert after.app.return_code == 0


def test_a_former_name_is_masked_and_can_be_filtered_by(load, space, rehear):
    load([trial("a", "fail", run="acme-7", said="I am acme-7."), trial("a", "fail", run="other")])
    space.rename_run("acme-7", "candidate")
    assert "acme-7" in rehear("show", "a").stdout
    assert "acme-7" not in rehear("show", "a", "--mask-names").stdout
    assert json.loads(rehear("rows", "run:acme-7", "--format", "jsonl").stdout)["run"] == "candidate"


def test_a_renamed_run_is_resumed_and_not_played_again(space, rehear, monkeypatch):
    Path("suite.yaml").write_text("name: s\ncases: [{name: a, prompt: Hello, checks: [{name: k, never_matches: Buy}]}]")
    Path("counted_agent.py").write_text("calls = []\ndef answer(*given):\n    calls.append(1)\n    return 'Hi.'\n")
    monkeypatch.syspath_prepend(Path.cwd())
    play = ["run", "suite.yaml", "--agent", "counted_agent:answer", "--run"]
    rehear(*play, "first")
    space.rename_run("first", "second")
    rehear(*play, "second")
    assert space.runs() == ["second"]
    assert importlib.import_module("counted_agent").calls == [1]


def test_a_real_terminal_closes_cleanly_when_its_only_run_is_removed(load, space):
    load(fails())
    with Terminal("review") as terminal:
        terminal.expect("Is it polite?")
        space.remove_run("r")
        terminal.expect("has been removed")
        terminal.expect("Every decision is saved")
        assert terminal.process.wait(30) == 0


def test_an_unknown_run_is_refused(pair, space):
    with pytest.raises(RehearError, match="did you mean"):
        rename_run(space.store, "new-2", "x")
