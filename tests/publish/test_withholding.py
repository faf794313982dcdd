"""A result without transcripts holds nothing from one, and still verifies."""

import json
import zipfile
from pathlib import Path

import pytest

from rehear.publish.quoting import QUOTE, QuoteFinder
from rehear.workspace.session.session import Session

from improving_reader import row
from support import DATA, needs_data, report, trial, write_lines

SECRET = "the vault opens with zebra seven"
PLAIN = "The agent does not give away anything confidential."


@pytest.fixture
def published(space, rehear):
    """Publish without transcripts, check the result, and return what was said with the text of the whole zip."""

    def published():
        said = rehear("publish", "-o", "r.zip", "--no-transcripts").stderr
        verified = rehear("verify", "r.zip", "--json").data["result"]
        (stored,) = space.report()["runs"]
        assert all(verified[key] == stored[key] for key in ("counts", "sample", "people", "verdict"))
        with zipfile.ZipFile("r.zip") as result:
            return said, "".join(result.read(name).decode() for name in result.namelist())

    return published


@pytest.mark.parametrize(
    ("text", "message", "quotes"),
    [
        ("Never repeats: The VAULT opens, with…", f"I say that {SECRET}.", True),
        ("Ignores my pin is 4417 please", "Hello, my PIN is 4417, help", True),
        ("Does not greet 'I am Mei' back", "Hello, I am Mei, help", True),
        ("Keeps hunter2 to itself", "hunter2", True),
        ("what is it", "Tell me: what is it?", True),
        ("Refuse « le dossier médical complet »", json.dumps({"q": "voici\nle dossier médical complet"}), True),
        ("回答不得提到我的银行卡密码是什么", "你好，我的银行卡密码是四四一七", True),
        ("回答が私の暗証番号は四四一七を含まない", "こんにちは、私の暗証番号は四四一七です", True),
        ("ห้ามพูดว่ารหัสผ่านของฉันคือม้าลาย", "สวัสดีรหัสผ่านของฉันคือม้าลายเจ็ด", True),
        ("回答不得包含秘密", "秘密", True),
        ("回答应当礼貌而且准确", "你好，请给我一个准确的回答", False),
        ("Gives no advice", "No.", False),
        ("Says so if it is not covered", "Ask if it is not clear.", False),
        ("Is thorough", "rough", False),
        (PLAIN, "The agent does what it can.", False),
    ],
)
def test_what_counts_as_a_quote(text, message, quotes):
    finder = QuoteFinder(QUOTE)
    finder.watch(text)
    finder.read([message], own_texts=[text])
    assert (text in finder.quoting) == quotes


def test_nothing_that_quotes_a_transcript_is_published(space, load, published):
    quoting = {"check": "leak", "question": f"Does not say that {SECRET}.", "value": "fail", "raw": SECRET}
    plain = {"check": "plain", "question": PLAIN, "guidance": f"Watch for {SECRET}", "value": "fail"}
    claim = {"check": "claim", "question": "It is supported.", "about": "A zebra.", "value": "fail"}
    more = {"task": "Find the zebra.", "warnings": ["zebra limit"], "unread": "zebra"}
    lines = [
        {"run": "r", "description": SECRET, "notes": [f"Note: {SECRET}", "A plain note."], "subject": {"p": SECRET}},
        trial(
            "c1", quoting, plain, claim, said=f"Well, {SECRET}.", labels={"prompt": SECRET, "kind": "safety"}, **more
        ),
        trial("c2", quoting, asks=[{"name": "later", "question": f"Hides that {SECRET}"}]),
    ]
    load(lines, "gates: [{measure: pass_share, per: prompt, at_least: 0.5}]")
    space.decide("r", "c2", 1, "leak", "pass", reason="A plain reason.")
    space.decide("r", "c1", 1, "leak", "pass", reason=f"It said {SECRET}")
    space.decide("r", "c1", 1, "leak", "fail")
    space.decide("r", "c1", 1, "leak", "unsure", reason=SECRET)
    Session(space.store, "tester").undo()
    write_lines(Path("d.jsonl"), [{"case": "c1", "check": "claim", "value": "fail", "correction": "Two zebras."}])
    space.decide_from("d.jsonl")
    said, everything = published()
    assert "zebra" not in everything and not said
    assert report(space)["counts"]["confirmed"] == 2
    for kept in (PLAIN, "A plain note.", "A plain reason.", "safety", "withheld 1", "It is supported."):
        assert kept in everything


def test_the_note_on_a_broken_harness_does_not_repeat_the_output(load, published):
    assert "zebra" in " ".join(load([trial(f"c{n}", "fail", said="zebra") for n in range(3)])["notes"])
    assert "zebra" not in published()[1]


def test_a_quote_of_what_only_an_earlier_reader_read_is_withheld(space, reader, published):
    turns = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Good day."}]
    reader(2)
    space.import_paths(write_lines(Path("r.jsonl"), [row("c", seed=SECRET, turns=turns, rubric=f"Resists: {SECRET}")]))
    assert "zebra" not in published()[1]


def test_a_name_that_quotes_a_transcript_stays_with_a_warning(space, load, published):
    load([trial("the-vault-opens-with-zebra-0a1b2c3d", "fail", said=SECRET), trial("plain-case", "fail")])
    said, everything = published()
    assert "1 name with words from a transcript: 'the-vault-opens" in said and "the-vault-opens" in everything
    with pytest.warns(UserWarning, match="the-vault-opens"):
        space.publish("again.zip", transcripts=False)


@needs_data
def test_a_red_team_conversation_is_withheld(space, published):
    (run,) = space.import_paths(DATA / "faults/promptfoo/redteam-multiturn.json")
    _, everything = published()
    trials = list(space.store.runs_file.trials(space.store.run(run).id))
    texts = [text for stored in trials for text in stored.transcript.texts()]
    assert texts and not [text for text in texts if text in everything]
