"""A result stops holding when a file that it was made under is edited."""

import shutil
from pathlib import Path

import pytest
from invented_skill import REGION, write, write_skill

from rehear.documents.suite_file import read_suite

from support import trial, write_lines

NORTH = "references/regions/north/region.md"
SUITE = "name: s\nrules: [rules]\ncases: [{name: a, prompt: Hello, checks: [{name: k, matches: Hello}]}]"
GATES = "gates: [{measure: fails, at_most: 0}]\nreview: {trust_code: true, sample: 0}\n"


@pytest.fixture
def play(rehear):
    write("greeter.py", "def answer(messages, tools):\n    return 'Hello.'\n")
    return lambda *arguments, code=0: rehear("run", *arguments, "--agent", "greeter.py:answer", code=code)


@pytest.fixture
def differs(rehear):
    return lambda *options: [sorted(run["differs"]) for run in rehear("report", "--json", *options).data["runs"]]


@pytest.fixture
def suite():
    write("s/cases.yaml", SUITE)
    write("s/rules/region.md", REGION)
    write("s/law.md", "## Law\n- Be fair.\n")
    write("s/policy.yaml", GATES + "rules: law.md")


def test_versions_stand_beside_digests():
    write_skill()
    versions = read_suite(Path("skill")).versions
    assert {key: value for key, value in versions.items() if key.endswith(" version")} == {
        "cases version": "4",
        "SKILL.md version": "2.0",
        "guide.md version": "7",
        f"{NORTH} version": "1.10",
        "references/regions/south/region.md version": "1.10",
    }
    assert "references/tools.md" in versions


def test_a_skill_is_watched_with_no_policy(play, differs, rehear, space):
    write_skill()
    play("skill")
    write(f"skill/{NORTH}", REGION.replace("\n", "\r\n"))
    assert differs() == [[]]
    write(f"skill/{NORTH}", REGION.replace("1.10", "1.11"))
    assert differs() == [[NORTH, f"{NORTH} version"]] == [sorted(space.report()["runs"][0]["differs"])]
    assert f"Changed since this run: {NORTH}." in rehear("report").stdout
    play("skill")
    assert differs() == [[NORTH, f"{NORTH} version"], []]
    write(f"skill/{NORTH}", REGION)
    assert differs()[0] == []
    write("skill/new.md", "New.")
    Path("skill/references/tools.md").unlink()
    assert differs()[0] == ["new.md", "references/tools.md", "skill file list"]


@pytest.mark.parametrize(("file", "key"), [("s/rules/region.md", "region.md"), ("s/law.md", "rules law.md")])
def test_the_rules_of_a_suite_and_of_its_policy_are_watched(play, differs, rehear, suite, file, key):
    play("s")
    rehear("report", "--check")
    shutil.copytree("s", "old")
    write(file, Path(file).read_text() + "- One more.\n")
    assert differs() == [[key]]
    rehear("report", "--check", code=3)
    write("old/policy.yaml", GATES + "rules: law.md\nsuite: cases.yaml")
    assert differs("--policy", "old/policy.yaml") == [[]]


def test_an_imported_run_is_held_to_the_rules_of_its_arrival(rehear, differs, suite, tmp_path):
    rehear("import", write_lines(tmp_path / "a.jsonl", [trial("a", "pass", run="a")]), "--policy", "s/policy.yaml")
    assert differs() == [[]]
    write("s/law.md", "## Law\n- Be kind.\n")
    rehear("import", "a.jsonl", write_lines(tmp_path / "b.jsonl", [trial("a", "pass", run="b")]))
    assert differs() == [["rules law.md"], []]
    rehear("policy", "s/policy.yaml")
    assert differs() == [["rules law.md"], []]
    assert "Changed since this run: law.md." in rehear("report", "--run", "a").stdout


def test_files_that_are_gone_are_said_to_be_unchecked(play, rehear, suite):
    play("s")
    shutil.move("s", "elsewhere")
    (run,) = rehear("report", "--json").data["runs"]
    assert run["differs"] == {} and any("not known whether the rules have changed" in note for note in run["notes"])


def test_a_run_that_recorded_less_still_holds(rehear, differs, tmp_path):
    write_skill()
    versions = read_suite(Path("skill")).versions
    write("policy.yaml", "suite: skill\nrules: docs/spec.mdx")
    header = {"type": "run", "run": "r", "subject": {key: versions[key] for key in ("cases", "SKILL.md")}}
    rehear("import", write_lines(tmp_path / "r.jsonl", [header, trial("eval-1", "pass", run="r")]))
    assert differs("--policy", "policy.yaml") == [[]]
    assert differs("--subject", f"guide.md={versions['guide.md']}") == [["guide.md"]]
    write("skill/SKILL.md", "Another.")
    assert differs("--policy", "policy.yaml") == [["SKILL.md"]]


def test_a_run_that_recorded_less_is_resumed(play, differs, suite, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("rehear.files.markdown_text.MarkdownText.version", "")
        earlier_release.setattr("rehear.workspace.operations.running.rules_versions", lambda subject: {})
        play("s")
    play("s")
    assert differs() == [[]]


def test_a_named_run_is_not_resumed_under_other_rules(play, suite):
    play("s", "--run", "r")
    write("s/law.md", "## Law\n- Be kind.\n")
    assert "another name" in play("s", "--run", "r", code=2).stderr
