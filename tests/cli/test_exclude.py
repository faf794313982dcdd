"""`rehear exclude`, and what write-back and a buyer make of an exclusion."""

import json
from pathlib import Path

from support import review_all, trial


def test_exclude_list_and_undo(rehear, load):
    load([trial("a", "fail", run=run, reference=reference) for run, reference in zip("pqr", "SRR", strict=True)])
    assert "Nothing is excluded" in rehear("exclude").stdout
    rehear("exclude", "a", code=2)
    rehear("exclude", "--reason", "Why", code=2)
    said = rehear("exclude", "a", "--reason", "Out of date", "--as", "ana").stdout
    assert "from q, r," in said and "still counts in p" in said
    assert "Out of date" in rehear("exclude", "--run", "q").stdout
    assert "Excluded as broken" in rehear("history", "--run", "r").stdout
    rehear("exclude", "a", "--undo")
    rehear("exclude", "a", "--undo", code=2)
    assert "Nothing is excluded" in rehear("exclude").stdout


def test_write_back_leaves_an_excluded_row_as_it_is(space, rehear, load):
    load([trial("a", "fail"), trial("b", "fail")])
    for case in "ab":
        space.decide("r", case, 1, "k0", "pass", reason="Fine")
    space.exclude("r", "b", "Broken")
    rehear("write-back", "runs.jsonl", "-o", "copy.jsonl")
    grades = [json.loads(line)["grades"][0] for line in Path("copy.jsonl").read_text().splitlines()]
    assert [(grade["final_value"], grade["final_reviewer"]) for grade in grades] == [("pass", "tester"), ("fail", "")]


def test_a_buyer_counts_every_test_and_is_told_of_the_exclusions(space, rehear, load):
    load([trial("a", "pass"), trial("b", "fail")], "gates: [{measure: pass_share, at_least: 1}]")
    review_all(space)
    space.exclude("r", "b", "Broken")
    space.publish("r.zip")
    assert "publisher excluded b" in rehear("import", "r.zip", "--store", "buyer").output
    for has_own_exclusion in (False, True):
        if has_own_exclusion:
            rehear("exclude", "a", "--reason", "Broken too", "--store", "buyer")
        findings = rehear("claims", "--json", "--store", "buyer").data["runs"][0]["findings"]
        assert {finding["status"] for finding in findings} == {"not yet checked"}
