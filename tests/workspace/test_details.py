"""A trial's details hold all that its source does, and nothing that the review hides. The secrets are planted words."""

import base64
import json
from dataclasses import replace

import pytest

from rehear.formats.registry import FORMATS
from rehear.formats.source import Format
from rehear.model.details import Attachment, Detail, Details
from rehear.model.records import Check, Grade, Message, Rating, Run, ToolCall, Trial
from rehear.store.runs import RunsFile
from rehear.workspace.session.name_mask import NameMask
from rehear.workspace.session.session import Session

from support import trial

PICTURE = bytes(range(256)) * 4
STAND_IN = "[image 0123456789ab, not shown]"
CHECKS = {name: Check(name=name, question=f"Is it {name}?", guidance="Be strict.") for name in ("kind", "true")}


def explain(record, _trial):
    return Details(
        facts={"Tokens": "1,234", "Graded by": record["grader"]["evaluationModel"]},
        sections=[
            Detail("Reply", "REPLY-TRUE", ("true",)),
            Detail("Totals", "TOTALS"),
            Detail("Tools", "TOOLS", reveals_judge=False),
            Detail("Reply", json.dumps({"text": f"REPLY-KIND\n{record['grader']['evaluationModel']}"}), ("kind",)),
        ],
        attachments=[Attachment("chart.png", PICTURE, STAND_IN)],
    )


def read(source):
    record = source.json
    for arm in record["planted"]:
        yield Run(name=arm, named=True, subject={"model": "okapi-7"})
        yield Trial(
            run=arm,
            case="a",
            labels={"country": ("FR",)},
            warnings=("stopped by a limit",),
            messages=(Message(role="assistant", content=f"{arm} {record.get('said', STAND_IN)}"),),
            grades=tuple(
                Grade(check=check, judge="heron-2", value="fail", reason=f"REASON-{name.upper()}")
                for name, check in CHECKS.items()
            ),
            ratings=tuple(Rating(value=value) for value in record.get("ratings", ())),
            record=source.path.read_bytes(),
        )


PLANTED = Format("planted", detect=lambda source: source.has_keys("planted"), read=read, explain=explain)


@pytest.fixture
def planted(space, tmp_path):
    """Imports one record in an invented format, and returns the workspace."""

    def load(policy=None, **record):
        source = tmp_path / "secret-folder" / "log.json"
        source.parent.mkdir(exist_ok=True)
        grader = {"evaluationModel": "tapir"}
        source.write_text(json.dumps({"planted": ["walrus"], "note": "RAW é", "grader": grader, **record}))
        space.import_paths(source)
        if policy:
            (tmp_path / "policy.yaml").write_text(policy)
            space.set_policy(tmp_path / "policy.yaml")
        return space

    FORMATS.insert(0, PLANTED)
    yield load
    del FORMATS[0]


def sections(space, run="walrus", **options):
    """The sections of the check `kind`."""
    return Session(space.store, "me", **options).details.sections(run, 0)


def shown(space, run="walrus", **options):
    return "\n".join(f"{part.title}\n{part.text}" for part in sections(space, run, **options))


def words_in(text):
    return {word for word in ("REASON-KIND", "REPLY-KIND", "REPLY-TRUE", "TOTALS", "TOOLS", "RAW") if word in text}


def test_the_sections_come_in_order_with_the_record_last(planted):
    facts, question, grade, *rest = sections(planted())
    assert [part.title for part in rest] == ["Reply", "Totals", "Tools", "Reply (true)", "Raw record"]
    for fact in ("Run: walrus", "okapi-7", "Case: a", "country: FR", "stopped by a limit", "Tokens: 1,234"):
        assert fact in facts.text
    assert "Is it kind?" in question.text and "Be strict." in question.text
    assert (grade.title, grade.text) == ("Grade by heron-2: FAIL", "REASON-KIND")
    assert '  "note": "RAW é"' in rest[-1].text


def test_a_blind_review_opens_each_check_when_answered_and_the_record_last(planted):
    space = planted()
    assert words_in(shown(space, blind=True)) == {"TOOLS"}
    assert "answered every check of this trial" in shown(space, blind=True)
    space.decide("walrus", "a", 1, "true", "pass", reviewer="someone else")
    space.decide("walrus", "a", 1, "kind", "pass", reviewer="me")
    assert words_in(shown(space, blind=True)) == {"TOOLS", "REASON-KIND", "REPLY-KIND"}
    space.decide("walrus", "a", 1, "true", "pass", reviewer="me")
    assert shown(space, blind=True) == shown(space)


def test_independent_answers_hide_the_record_and_not_the_judge(planted):
    policy = "review: {answers: 2}"
    assert words_in(shown(planted(policy))) == {"REASON-KIND", "REPLY-KIND", "REPLY-TRUE", "TOTALS", "TOOLS"}
    assert words_in(shown(planted(policy, ratings=["pass"]))) == {"REASON-KIND", "TOOLS"}


def test_a_record_that_two_runs_share_waits_for_both(planted):
    space = planted(planted=["walrus", "seal"])
    for run in ("walrus", "seal"):
        assert "RAW" not in shown(space, blind=True)
        for check in CHECKS:
            space.decide(run, "a", 1, check, "pass", reviewer="me")
    assert "RAW" in shown(space, blind=True)


def test_a_masked_review_masks_names_that_only_the_record_knows(planted):
    space = planted(
        model_usage={"acme/ibex-1": {"tokens": 1}, "acme/ibex-2": {"tokens": 2}},
        provider={"id": "lemur:chat", "label": "Marmot"},
        events=[{"model": "quokka", "said": "I am\nQuokka, or okapi-7", "id": "chatcmpl-9x", "call": "toolu_01AB"}],
        judged="by heron-2 at Acme",
        arguments={"provider": "Beta Insurance"},
    )
    names = [
        "walrus",
        "okapi",
        "heron",
        "tapir",
        "ibex",
        "lemur",
        "marmot",
        "quokka",
        "secret-",
        "chatcmpl",
        "toolu",
        "acme",
    ]
    plain, masked = shown(space).lower(), shown(space, masked=True)
    assert [name for name in names if name in plain] == names
    assert [name for name in names if name in masked.lower()] == []
    for kept in (
        "Run: run 1",
        "Grade by judge 1",
        '"tokens": 1',
        '"tokens": 2',
        "Beta Insurance",
        '"model": "[model]"',
    ):
        assert kept in masked


def test_masking_keeps_sub_agents_apart_and_calls_paired():
    call = ToolCall(name="call_customer", id="toolu_01AB")
    messages = (
        Message(role="assistant", agent="boss/gpt-4o", tool_calls=(call,), warning="okapi-7 was cut off"),
        Message(role="tool", agent="boss/claude", tool_call_id=call.id),
    )
    whole = Trial(run="r", case="a", task="Ask Claude", warnings=("okapi-7",), messages=messages, record=b"okapi-7")
    mask = NameMask(["okapi-7", "beef"], {}, {})
    masked = mask.record(whole)
    first, second = masked.messages
    assert (first.agent, second.agent) == ("boss/[model]", "boss/[model] #2")
    assert first.tool_calls == (ToolCall(name="call_customer", id=second.tool_call_id),)
    assert second.tool_call_id == "id_01AB"
    assert (masked.task, masked.warnings, masked.record) == ("Ask [model]", ("[model]",), b"")
    assert first.warning == "[model] was cut off"
    check = Check(name="k", question="q", earlier=("beef",), withheld="beef")
    assert mask.record(check) == check


def test_only_base64_that_can_be_saved_is_left_out(planted):
    other = PICTURE[::-1]
    gene = "ACGT" * 300
    space = planted(
        bare=base64.b64encode(PICTURE).decode(),
        page=f'<img src="data:image/gif;base64,{base64.b64encode(other).decode()}">',
        gene=gene,
    )
    record = json.loads(sections(space)[-1].text)
    assert record["bare"] == "[1,024 bytes of base64 left out: in the app, s saves them as chart.png]"
    assert record["page"].endswith('saves them as embedded-1.gif]">')
    assert record["gene"] == gene
    files = Session(space.store, "me").details.files("walrus", 0)
    assert {file.name: file.data for file in files} == {"chart.png": PICTURE, "embedded-1.gif": other}


def test_attachments_read_the_record_only_for_a_stand_in(planted, monkeypatch):
    assert Session(planted().store, "me").details.attachments("walrus", 0)[0].data == PICTURE
    details = Session(planted(said="Only words.").store, "me").details
    monkeypatch.delattr(RunsFile, "record")
    assert details.attachments("walrus", 0) == []


def test_a_run_from_an_older_reader_asks_to_be_imported_again(planted):
    space = planted()
    assert "again" not in shown(space)
    FORMATS[0] = replace(PLANTED, version=2)
    assert "Import the source again" in shown(space)


def test_a_run_files_line_is_its_record(load, space):
    load([trial("a", "fail")])
    record = json.loads(sections(space, "r")[-1].text)
    assert (record["case"], record["messages"][0]["content"], record["grades"][0]["value"]) == (
        "a",
        "Question a",
        "fail",
    )
