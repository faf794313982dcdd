"""A published result is held to its own format: later wording and later methods do not fail it."""

import hashlib
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from rehear.documents.published_result import VERSION
from rehear.publish import earlier_page
from rehear.publish.certified import FORMATS
from rehear.publish.differences import differences
from rehear.review import quotes
from rehear.scoring.estimators.methods import LATEST_METHODS, METHODS
from rehear.scoring.estimators.scores import Estimate
from rehear.workspace import Workspace
from rehear.workspace.operations import publishing, reporting
from rehear.workspace.operations.verifying import verify
from rehear.workspace.state.open_store import OpenStore

from support import ROOT, report, review_all, score, trial

OLD_RESULTS = sorted((ROOT / "tests/release_1/reviews").glob("*/result.zip"))
WITH_EVERYTHING = ROOT / "tests/release_1/reviews/run-file/result.zip"
SENTENCES = {"notes", "reason", "scale"}


def read(path, name):
    with zipfile.ZipFile(path) as result:
        return result.read(name).decode()


def altered(name, change):
    """A copy of an old result, unsigned, with one file changed and the manifest put right."""
    with zipfile.ZipFile(WITH_EVERYTHING) as result:
        files = {member: result.read(member).decode() for member in result.namelist() if not member.endswith(".sig")}
    assert change(files[name]) != files[name]
    files[name] = change(files[name])
    manifest = json.loads(files.pop("manifest.json"))
    manifest["files"] = {member: hashlib.sha256(text.encode()).hexdigest() for member, text in files.items()}
    with zipfile.ZipFile("altered.zip", "w") as result:
        for member, text in {**files, "manifest.json": json.dumps(manifest)}.items():
            result.writestr(member, text)
    return verify(Path("altered.zip"))


def leaves(value, path=()):
    entries = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else None
    if entries is None:
        yield path
    for key, entry in entries or ():
        yield from leaves(entry, (*path, key))


def test_new_results_use_the_latest_methods():
    assert FORMATS[VERSION].methods_version == LATEST_METHODS


@pytest.mark.parametrize("path", OLD_RESULTS, ids=lambda path: path.parent.name)
def test_everything_in_an_old_result_is_certified_but_its_sentences(path):
    text = read(path, "result.json")
    honest = json.loads(text)
    for leaf in leaves(honest):
        holder = forged = json.loads(text)
        for key in leaf[:-1]:
            holder = holder[key]
        holder[leaf[-1]] = "forged"
        is_noticed = any(differences(forged, honest, FORMATS[1].result))
        assert is_noticed == SENTENCES.isdisjoint(leaf), leaf


def test_a_certified_figure_cannot_be_left_out():
    problems = altered("result.json", lambda text: text.replace('"judge_outcome"', '"other"', 1)).problems
    assert problems == ["in result.json, gates[0].judge_outcome is left out"]


def test_old_results_hold_after_sentences_are_reworded(monkeypatch):
    result_of, render = reporting.result_of, earlier_page.html.render

    def with_other_notes(*arguments):
        result = result_of(*arguments)
        gates = [replace(gate, reason="in other words") for gate in result.gates]
        dimensions = [replace(dimension, scale=f"from {dimension.scale}") for dimension in result.dimensions]
        return replace(result, notes=["A new note about 77 things."], gates=gates, dimensions=dimensions)

    monkeypatch.setattr(reporting, "result_of", with_other_notes)
    monkeypatch.setattr(earlier_page.html, "render", lambda *arguments: render(*arguments).replace("judge", "grader"))
    for path in OLD_RESULTS:
        checked = verify(path)
        assert checked.problems == [] and "page" in [warning.kind for warning in checked.warnings]


@pytest.mark.parametrize(
    ("honest", "forged", "named"),
    [
        ('class="stamp bad">FAIL', 'class="stamp good">PASS', "shows PASS where the result gives FAIL"),
        ('<span class="stamp warn">PROVISIONAL</span>', "", "where the result gives PROVISIONAL"),
        ("FAIL, provisional", "PASS, provisional", "a sentence gives PASS"),
        ("<td class=short>50.0%", "<td class=short>90.0%", "shows 90.0% where the result gives 50.0%"),
        ("People confirmed ", "People confirmed 9", "a sentence gives 9"),
        ("<td class=short>example-agent-new", "<td class=short>another", "where the result gives example-agent-new"),
    ],
)
def test_a_forged_figure_on_the_page_is_named(honest, forged, named):
    assert named in " ".join(altered("index.html", lambda text: text.replace(honest, forged, 1)).problems)


def test_the_page_is_checked_whichever_version_wrote_it(monkeypatch):
    monkeypatch.setattr("rehear.__version__", "99")
    assert altered("index.html", lambda text: text.replace("FAIL", "PASS")).problems
    assert altered("manifest.json", lambda text: text.replace('"rehear": "', '"rehear": "0.')).problems == []
    assert "no format 0" in altered("manifest.json", lambda text: text.replace('result": 1', 'result": 0')).problems[0]


def test_old_results_hold_after_the_methods_are_improved(space, load, monkeypatch):
    load([trial(f"c{n}", score("d", 1 + n % 5)) for n in range(40)], size=5)
    review_all(space)
    before = report(space)
    other = replace(
        METHODS[1],
        wrong_count_range=lambda size, *_: (0, size),
        corrected_total=lambda stratum: Estimate(stratum.judged.total),
    )
    monkeypatch.setitem(METHODS, 2, other)
    monkeypatch.setitem(OpenStore.__init__.__kwdefaults__, "methods_version", 2)
    with Workspace() as later:
        after = report(later)
    assert after["agreement"] != before["agreement"] and after["dimensions"] != before["dimensions"]
    assert [verify(path).problems for path in OLD_RESULTS] == [[]] * len(OLD_RESULTS)
    # They do depend on the methods: held to the new ones, they would fail.
    monkeypatch.setitem(FORMATS, 1, replace(FORMATS[1], methods_version=2))
    assert verify(WITH_EVERYTHING).problems


@pytest.mark.parametrize("transcripts", [True, False])
@pytest.mark.parametrize("stored_by_release_1", [True, False])
def test_a_quote_behind_escapes_is_counted_as_the_store_counted_it(
    space, load, monkeypatch, stored_by_release_1, transcripts
):
    quote = "大阪支店は休業です"
    with monkeypatch.context() as patch:
        if stored_by_release_1:
            patch.setattr(quotes, "_find_respelt", lambda *_: None)
        stored = load([trial("c", {"check": "k", "value": "pass", "quote": quote}, said=json.dumps(quote))])
    space.publish("r.zip", transcripts=transcripts)
    result = json.loads(read("r.zip", "result.json"))
    assert result["counts"]["suspects"] == stored["counts"]["suspects"] == int(stored_by_release_1)
    assert verify(Path("r.zip")).problems == []


def test_format_1_doubts_a_quote_that_release_1_did_not_find(space, load, monkeypatch):
    quote = "大阪支店は休業です"
    load([trial("c", {"check": "k", "value": "pass", "quote": quote}, said=json.dumps(quote))])
    monkeypatch.setattr(publishing, "VERSION", 1)
    space.publish("r.zip")
    assert json.loads(read("r.zip", "result.json"))["counts"]["suspects"] == 1
