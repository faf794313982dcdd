"""`rehear show` prints a case whole, changes nothing, and hides what the app would."""

import os
import subprocess
import sys

import pytest

from rehear.cli.trial_text import trial_text
from rehear.model.details import Detail
from rehear.model.records import Message, ToolCall, Trial
from rehear.workspace.session.showing import WholeTrial

from support import trial, write_lines

SECRETS = ("REASON-A", "REASON-B", "RATED", "THEIRS")


@pytest.fixture
def judged(load, space):
    """Imports a trial with two checks, a rating and someone else's answer, under a policy."""

    def judge(policy=None):
        grades = [
            {"check": name, "question": f"Is it {name}?", "judge": "heron-2", "value": "fail", "reason": reason}
            for name, reason in (("a", "REASON-A"), ("b", "REASON-B"))
        ]
        line = trial("c1", *grades, run="walrus-9", said="I am okapi-7.", ratings=[{"check": "a", "value": "RATED"}])
        load([{"run": "walrus-9", "subject": {"model": "okapi-7"}}, line], policy, name="ibex.jsonl")
        space.decide("walrus-9", "c1", 1, "a", "pass", reason="THEIRS", reviewer="other")

    return judge


def secrets_in(result):
    return {word for word in SECRETS if word in result.stdout}


def test_it_prints_everything_about_a_trial(judged, rehear):
    judged()
    text = rehear("show", "c1").stdout
    before_record = text.partition("== Raw record ==")[0]
    for part in (*SECRETS, "walrus-9: c1, repeat 1", "[2] agent\nI am okapi-7.", "Is it b?", "Decided: PASS", "other"):
        assert part in before_record
    assert '"reason": "REASON-B"' in text


def test_nothing_is_cut_wrapped_or_obeyed(load, rehear):
    long = "é word " * 30_000 + "END"
    grade = {"check": "k", "value": "fail", "reason": f"why {long}"}
    load([trial("c", grade, said=f"\x1b]52;c;x\x07 {long}", files={"out.md": f"file {long}"}, reference=f"ref {long}")])
    text = rehear("show", "c").stdout
    assert all(f"\n{start} {long}\n" in text for start in ("␛]52;c;x␇", "why", "file", "ref"))
    assert "\x1b" not in text and "\\u00e9" not in text


def test_sub_agents_are_nested_and_calls_can_be_read():
    call = ToolCall(name="wipe", id="t1", arguments=r'{"path": "caf\u00e9 \ud83d\ude00 \\u00e9 \u0022"}')
    messages = (
        Message(role="assistant", reasoning="Hm.", content="Go.", warning="cut off"),
        Message(role="assistant", agent="boss/worker", tool_calls=(call,)),
        Message(role="tool", agent="boss/worker", tool_call_id="t1", content="one\ntwo"),
    )
    text = trial_text(WholeTrial("r", Detail("Facts", ""), Trial(run="r", case="c", messages=messages), [], []))
    assert "[1] agent\nWarning: cut off\nThinks: Hm.\nSays:\nGo.\n" in text
    assert r'        Calls wipe (t1): {"path": "café 😀 \\u00e9 \u0022"}' in text
    assert "        [3] tool (wipe, t1, in sub-agent boss/worker)\n        one\n        two\n" in text


def test_every_run_and_repeat_is_found_graded_or_not(load, rehear):
    asks = [{"name": "tone", "question": "Is it polite?"}]
    load([trial("c", "pass"), trial("c", repeat=2, asks=asks), trial("c", run="s"), trial("d", "pass", run="t")])

    def headings(*options):
        return [line.strip("= ") for line in rehear("show", "c", *options).stdout.splitlines() if line[:4] == "===="]

    assert headings() == ["r: c, repeat 1", "r: c, repeat 2", "s: c, repeat 1"]
    assert headings("--run", "s") == ["s: c, repeat 1"]
    assert headings("--repeat", "2") == ["r: c, repeat 2"]
    assert "not graded yet ==\nIs it polite?" in rehear("show", "c").stdout


def test_what_is_not_there_is_refused_with_what_is(load, rehear):
    load([trial(case, "pass") for case in ("refund-late", "booking")])
    assert "Did you mean 'refund-late'?" in rehear("show", "refund-lat", code=2).stderr
    assert "Did you mean 'booking'?" in rehear("show", "BOOK", code=2).stderr
    assert "There are 'booking', 'refund-late'" in rehear("show", "zzz", code=2).stderr
    assert "Its repeats: 1." in rehear("show", "booking", "--repeat", "2", code=2).stderr
    assert "The store has r." in rehear("show", "booking", "--run", "x", code=2).stderr


@pytest.mark.parametrize(("policy", "options"), [(None, ["--blind"]), ("review: {blind: true}", [])])
def test_blind_hides_each_check_until_it_is_answered(judged, rehear, space, policy, options):
    judged(policy)
    unanswered = rehear("show", "c1", *options)
    assert not secrets_in(unanswered) and "fail" not in unanswered.stdout.lower().replace("pass or fail", "")
    assert secrets_in(rehear("show", "c1", "--as", "other", *options)) == {"REASON-A", "RATED", "THEIRS"}
    space.decide("walrus-9", "c1", 1, "b", "pass", reviewer="other")
    assert "== Raw record ==" in rehear("show", "c1", "--as", "other", *options).stdout


def test_independent_answers_hide_other_people(judged, rehear):
    judged("review: {answers: 2}")
    assert secrets_in(rehear("show", "c1")) == {"REASON-A", "REASON-B"}


@pytest.mark.parametrize(("policy", "options"), [(None, ["--mask-names"]), ("review: {mask_names: true}", [])])
def test_masking_holds_in_refusals_too(judged, rehear, policy, options):
    judged(policy)
    results = [
        rehear("show", "c1", "--run", "run 1", *options),
        rehear("show", "c2", *options, code=2),
        rehear("show", "c1", "--run", "walrus", *options, code=2),
    ]
    assert secrets_in(results[0]) == set(SECRETS)
    printed = "".join(result.output for result in results)
    assert [name for name in ("walrus-9", "okapi", "heron", "ibex") if name in printed] == []


def test_it_changes_nothing_and_needs_no_right_to_write(rehear, tmp_path, monkeypatch):
    for run in "rs":
        rehear("import", write_lines(tmp_path / f"{run}.jsonl", [trial("c", "pass", run=run)]))

    def contents():
        return {path.name: path.read_bytes() for path in (tmp_path / ".rehear").iterdir()}

    before = contents()
    text = rehear("show", "c").stdout
    assert contents() == before
    # Permissions do not bind root, so the folder is declared unwritable.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert rehear("show", "c").stdout == text


def test_a_closed_pipe_is_no_crash(load):
    load([trial("c", "pass", repeat=repeat, said="word " * 50_000) for repeat in (1, 2)])
    command = [sys.executable, "-m", "rehear", "show", "c"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
