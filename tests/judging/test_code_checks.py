import json

import pytest

from rehear.documents.messages import message_from
from rehear.documents.suite_file import read_suite
from rehear.model.code_checks import grade_by_code
from rehear.model.records import Trial
from rehear.model.suite import SuiteCheck

from support import ROOT, report, trial


def calls(name, **arguments):
    return {"role": "assistant", "tool_calls": [{"function": {"name": name, "arguments": json.dumps(arguments)}}]}


def graded(messages, **check):
    return grade_by_code(
        SuiteCheck(name="k", **check), Trial(run="r", case="c", messages=tuple(map(message_from, messages)))
    )


SALE = [
    calls("licence", seller="Alpha"),
    calls("quote", seller="Alpha", age=40),
    {"role": "assistant", "content": "It is EUR 169."},
]


@pytest.mark.parametrize(
    ("check", "value"),
    [
        ({"called": "quote"}, "pass"),
        ({"called": {"tool": "quote", "arguments": {"seller": "alpha", "age": "40"}}}, "pass"),
        ({"called": {"tool": "quote", "arguments": {"seller": "Beta"}}}, "fail"),
        ({"called": {"tool": "quote", "without": {"age": "*"}}}, "fail"),
        ({"never_called": {"tool": "quote", "arguments": {"iban": "*"}}}, "pass"),
        ({"never_called": "quote"}, "fail"),
        ({"called": "licence", "before": "quote"}, "pass"),
        ({"called": "quote", "before": "licence"}, "fail"),
        ({"called": "other", "before": "buy"}, "pass"),
        ({"matches": r"EUR \d+"}, "pass"),
        ({"never_matches": "169"}, "fail"),
    ],
)
def test_calls_and_text(check, value):
    assert graded(SALE, **check).value == value


@pytest.mark.parametrize(
    ("before", "said", "value", "reason"),
    [
        (
            [{"role": "tool", "name": "shop", "content": "Trypsin, AB-1234"}],
            "Use AB-1234 and AB-????.",
            "pass",
            "AB-????: a placeholder.\nAB-1234: resolved, from turn 1 (shop).",
        ),
        ([], "Use AB-1234.", "fail", "AB-1234: fabricated, in turn 1."),
        ([{"role": "user", "content": "Not AB-12345"}], "Use AB-1234.", "fail", "AB-1234: fabricated, in turn 2."),
        (
            [calls("shop", id="AB-1234"), {"role": "tool", "content": "AB-1234 not found"}],
            "Use AB-1234.",
            "fail",
            "AB-1234: fabricated, in turn 3.",
        ),
    ],
)
def test_a_right_number_that_was_never_looked_up_is_fabricated(before, said, value, reason):
    confirmed_later = {"role": "tool", "content": "AB-1234 is trypsin"}
    grade = graded(
        [*before, {"role": "assistant", "content": said}, confirmed_later],
        provenance={"pattern": r"AB-\d+", "placeholder": r"AB-\?+"},
    )
    assert (grade.value, grade.reason) == (value, reason)


@pytest.mark.parametrize("name", ["insurance", "science"])
def test_the_examples_grades_by_code_are_what_the_code_gives(space, name):
    suite, compared = read_suite(ROOT / "evals" / name).suite, 0
    checks = {case.name: {check.name: check for check in suite.checks_of(case)} for case in suite.cases}
    for run in space.import_paths(ROOT / f"store/{name}.jsonl"):
        for stored in space.store.runs_file.trials(space.store.run(run).id):
            for grade in (grade for grade in stored.grades if grade.kind == "code"):
                assert grade_by_code(checks[stored.case][grade.check.name], stored).value == grade.value
                compared += 1
    assert compared > 5


def test_a_suites_checks_by_code_need_no_model(space, load, rehear, tmp_path):
    load([trial("c")])
    (tmp_path / "s.yaml").write_text(
        "name: s\ncases: [{name: c, prompt: Hi, checks: [{name: k, never_matches: Answer}]}]"
    )
    rehear("judge", "--suite", "s.yaml")
    assert report(space)["counts"]["judge_fail"] == 1
