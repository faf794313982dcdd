"""A published page keeps the facts of rehear's notes, and none of their advice to a reviewer."""

import json
import re
from types import SimpleNamespace

import pytest

from rehear.documents.skill_needs import unmet_needs
from rehear.model.suite import Case
from rehear.publish.page.small_print import notes_section
from rehear.publish.page.without_advice import without_advice
from rehear.workspace.operations import reporting

from published_pages import page_in, text_of
from support import DATA, ROOT, needs_data, review_all, score, trial

ADVICE = re.compile(
    r"`rehear|--(?!key\b)[a-z]|policy's|`(?:where|per|judge|scale|pass_at|checks)\b|did you mean|write-back"
    r"|(?:[.;:] |\()(?:add|set|give|name|use|run|import|review|list|extend|narrow|label|correct|choose|suspect) (?!=)",
    re.IGNORECASE,
)
UNEXPLAINED = re.compile(r"\b(?:queued?|gates?|canar(?:y|ies)|adjudicat\w+|baseline|overturn\w*)\b")


def assert_plain(markup):
    text = text_of(markup)
    found = ADVICE.search(text) or UNEXPLAINED.search(text)
    assert not found, text[max(found.start() - 80, 0) : found.end() + 80]


def assert_page_is_plain(space):
    space.publish("r.zip", run=space.runs()[-1])
    # Rules and transcripts are the users' own text, and the list of words is there to explain jargon.
    not_ours = r'<table class="[^"]*prose.*?</table>|<details>.*</details>|<h2>Words used.*?</section>'
    assert_plain(re.sub(not_ours, "", page_in("r.zip"), flags=re.DOTALL))


@pytest.mark.parametrize(
    ("fact", "advice"),
    [
        ("d: the scale is guessed: 1 to 5", " (set `scale` in a policy's `checks`)"),
        ("it would pass as it stands, but the sample points the other way", "; review more passes"),
        ("the scores lie on different scales (0 to 1 and 1 to 5)", "; narrow the gate with `where` or `per`"),
        ("If it ends lower, passes may count as fails", ": add --map scale=1-3, or the true scale."),
        ("Only a full 1 passes on x", ". A policy's `pass_at` moves that line."),
        ("a.csv: not UTF-8, so read as Windows-1252", ". If that garbles the text, name the encoding with --encoding."),
        ("A person's note: run on gate-3 with --fast; review pending (see `notes`)", "."),
    ],
)
def test_the_fact_stays_and_the_advice_goes(fact, advice):
    assert without_advice(fact + advice) == f"{fact}."


def test_a_note_on_missing_test_data_names_no_option():
    case = Case(name="a", prompt="Hello", setup="Use the test data.")
    (note,) = unmet_needs(SimpleNamespace(cases=[case], inputs={}), has_tools=True, has_test_data=False)
    assert "--test-data" in note and "a model invented it" in without_advice(note)
    assert_plain(without_advice(note))


@pytest.mark.parametrize(
    "policy",
    [
        "gates: [{measure: pass_share, per: country, at_least: 0.5}, {measure: pass_share}]",
        "gates: [{measure: mean, at_least: 0.8}, {measure: drop, at_most: 0}]\njudge: judgy\nchecks: {dd: {}}",
        "gates: [{measure: kappa, at_least: 0.5}, {measure: fails, where: {country: XX}, at_most: 0}]",
        "gates: [{measure: pass_share, at_least: 0.5}]\nconfidence: required",
        "gates: [{measure: fails, where: {critical: true}, at_most: 0}]",
    ],
)
def test_no_requirement_gives_advice(space, load, policy):
    labels = [{"country": "FR", "critical": "true"}, {"critical": "True "}, {"critical": "ture"}, {}]
    lines = [
        trial(f"c{n}", "pass" if n else "fail", score("d", 4), {"check": "e", "value": 6 + n % 4}, labels=labels[n % 4])
        for n in range(12)
    ]
    load([*lines, trial("ungraded")], policy, size=2)
    review_all(space)
    assert_page_is_plain(space)


@pytest.mark.parametrize("suite", ["insurance", "executive", "science"])
def test_no_example_gives_advice(space, suite):
    space.import_paths(ROOT / f"store/{suite}.jsonl", policy=ROOT / f"evals/{suite}/policy.yaml")
    assert_page_is_plain(space)


def public_files():
    for folder in (DATA / "formats", DATA / "more-formats"):
        if folder.is_dir():
            yield from (folder / entry["path"] for entry in json.loads((folder / "expected.json").read_text()))


@needs_data
@pytest.mark.parametrize("path", list(public_files()), ids=lambda path: path.name[:40])
def test_no_real_result_gives_advice(space, path):
    run, *_ = space.import_paths(path)
    assert_plain(notes_section(reporting.result(space.store, run)))
