"""A vendor's spreadsheet needs no file of claims: its overrides and its summary are the claims. All are invented."""

import csv
from pathlib import Path

import openpyxl
import pytest

from support import DATA, counts, needs_data, review_all

DISMISSED = [("dismissed", "t0"), ("dismissed", "t1")]


def results(heading="Override", mark="Grader error", otherwise=None):
    """Ten rows, of which the judge fails four. The first two carry a mark."""
    rows = [["ID", "Category", "Question", "Answer", "Verdict", heading]]
    for n in range(10):
        verdict = "FAIL" if n < 4 else "PASS"
        cell = mark if n < 2 else verdict if otherwise == "verdict" else otherwise
        rows.append([f"t{n}", "Refund" if n % 2 else "Billing", f"What is {n}?", f"It is {n}.", verdict, cell])
    return rows


@pytest.fixture
def read(space):
    """Import sheets as a workbook, or one as CSV, and return the run."""

    def read(rows, suffix="xlsx", **other_sheets):
        if suffix == "csv":
            with Path("r.csv").open("w", newline="") as file:
                csv.writer(file).writerows(rows)
        else:
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, records in {"Results": rows, **other_sheets}.items():
                sheet = book.create_sheet(title)
                for record in records:
                    sheet.append(record)
            book.save("r.xlsx")
        space.import_paths(f"r.{suffix}")
        return space.store.run("r").run

    return read


def claims(run):
    return [(claim.kind, claim.case or claim.value) for claim in run.claims]


def findings(rehear):
    return rehear("claims", "--json").data["runs"][0]["findings"]


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize(
    "rows",
    [
        [*results(), [], ["Pass rate", "80%"], ["Tickets tested", 10]],
        [*results(), [], ["Summary"], ["Total tests", 10], ["Passed", 8], ["Failed", 2], ["Pass rate", "80%"]],
        [*results(), [], ["Tests", "Passed", "Failed", "Pass rate"], [10, 8, 2, "80%"]],
        [*results(), [None, None, None, "Pass rate:", "80%"]],
        [*results(), [], ["Overall pass rate: 80% (8/10)"]],
        [["Acme"], ["Pass rate (%)", 80, "target 75%"], [], *results()],
        [["Tests", 10, "Pass rate", "80%"], [], *results()],
    ],
    ids=["below", "titled", "across", "under the verdicts", "one cell", "above", "pairs"],
)
def test_a_summary_beside_the_rows_is_claimed_and_is_no_row(space, read, rows, suffix):
    assert claims(read(rows, suffix)) == [("pass_rate", "80%"), *DISMISSED]
    assert counts(space.report()) == (10, 6, 4, 0)


def test_a_summary_to_the_right_of_the_rows(read):
    rows = results()
    rows[2] += [None, "Pass rate", "80%"]
    assert claims(read(rows))[0] == ("pass_rate", "80%")


@pytest.mark.parametrize(
    ("summary", "claimed", "unchecked"),
    [
        ([["Metric", "Result"], ["Pass rate", 0.8], ["Agreement", "98%"]], ["0.8"], "Agreement 98%"),
        ([["Tests", "Passed", "Failed", "Pass rate"], [10, 8, 2, 0.8]], ["0.8"], ""),
        ([["Raw pass rate", "60%"], ["Pass rate after QA", "80%"]], ["80%"], "Raw pass rate 60%"),
        ([["Pass rate", "60%"], ["Pass rate", "80%"]], [], "Pass rate 60%, Pass rate 80%"),
        ([["Failure rate", "20%"], ["Overall result", "PASS"]], ["80%", "pass"], ""),
        ([["Passed", "8/10"]], ["80.00%"], ""),
        ([["Pass rate", "90%"], ["Passed", 8]], ["90%", "80.00%"], ""),
        ([["Category", "Pass rate"], ["Refund", "80%"], ["Legal", "9%"], ["All", "80%"]], ["80%"] * 2, "9% for Legal"),
        ([["Temperature", 0.7]], [], ""),
    ],
)
def test_a_summary_sheet_is_claimed_or_named_as_unchecked(read, rehear, summary, claimed, unchecked):
    run = read(results(), Summary=summary)
    assert [claim.value for claim in run.claims if not claim.case] == claimed
    notes = rehear("claims", "--json").data["runs"][0]["notes"]
    assert unchecked in notes[0] if unchecked else not notes


def test_a_summary_of_a_workbook_with_other_results_is_not_claimed(read):
    run = read(results(), Summary=[["Pass rate", "80%"]], Older=results())
    assert (claims(run), run.notes[-1]) == (DISMISSED, "In its summary, and not checked: Pass rate 80%.")


def test_rows_that_are_missing_contradict_the_stated_number(read, rehear):
    read(results(), Summary=[["Tickets tested", 12]])
    found = findings(rehear)[-1]
    assert (found["claimed"], found["recounted"], found["basis"]) == (12, 10, "recount")


@pytest.mark.parametrize(
    "last_rows",
    [[["t10", None, "It crashed"]], [["t10", "Refund", "Pass rate", "80%", "PASS"]], [["Total", "Refund", "Q?", "A."]]],
)
def test_a_last_result_is_not_taken_for_a_summary(space, read, last_rows):
    read([*results(), *last_rows, [], ["Pass rate", "80%"]], "csv")
    assert counts(space.report())[0] == 11


@pytest.mark.parametrize(
    "column",
    [
        ("Overridden?", "Yes", "No"),
        ("Override", "FAIL -> PASS"),
        ("Override", "Confirmed grader error"),
        ("Override", "Not a real failure"),
        ("Override reason", "It misread the date"),
        ("Disputed", "yes"),
        ("False positive", "x"),
        ("QA verdict", "PASS"),
        ("Manual review", "PASS"),
        ("Final verdict", "PASS", "verdict"),
        ("Result after review", "PASS", "verdict"),
        ("Vendor result", "PASS", "verdict"),
    ],
    ids=str,
)
def test_overrides_are_claims_and_no_check(space, read, column):
    assert claims(read(results(*column), "csv")) == DISMISSED
    assert counts(space.report()) == (10, 6, 4, 0)


@pytest.mark.parametrize("remark", ["no", "Confirmed fail", "Not overridden", "Agree with grader", "No grader error"])
def test_a_remark_that_lets_a_fail_stand_is_no_override(read, remark):
    assert claims(read(results(mark=remark), "csv")) == []


def test_a_column_about_the_customers_disputes_is_no_override(read):
    assert claims(read(results("Disputed", "yes", "yes"), "csv")) == []


def test_an_overridden_pass_is_a_claimed_failure(read):
    rows = results(mark="PASS")
    rows[-1][-1] = "FAIL"
    assert claims(read(rows, "csv")) == [*DISMISSED, ("failure", "t2"), ("failure", "t3"), ("failure", "t9")]


def test_an_override_of_one_check_among_several(space, read):
    rows = [["ID", "Answer", "Accuracy", "Tone", "Accuracy override"]]
    rows += [["a", "Yes.", "FAIL", "FAIL", "PASS"], ["b", "Maybe so.", "PASS", "PASS", None]]
    run = read(rows, Summary=[["Tone pass rate", "50%"]])
    assert [(claim.kind, claim.check) for claim in run.claims] == [("pass_rate", "tone"), ("dismissed", "accuracy")]
    assert counts(space.report()) == (2, 2, 2, 0)


def test_adjusted_scores_count_in_the_vendors_mean(read, rehear):
    rows = [["ID", "Answer", "Score", "Adjusted score"], ["a", "One.", 1, 5], ["b", "Two.", 1, 2], ["c", "Six.", 5, 5]]
    read(rows, Summary=[["Average score", 4.0]])
    mean, raised, still_failing = findings(rehear)
    assert (mean["with_overrides"], mean["status"]) == (4, "not yet checked")
    assert (raised["claimed"], still_failing["claimed"]) == ("pass", "fail")


@needs_data
@pytest.mark.parametrize(("dismissals", "status"), [("pass", "supported"), ("fail", "contradicted")])
def test_the_vendors_workbook(space, rehear, dismissals, status):
    space.import_paths(DATA / "faults/tables/vendor-results.xlsx")
    rate, mean, *dismissed = findings(rehear)
    assert (rate["claimed"], rate["with_overrides"], mean["claimed"], len(dismissed)) == (0.95, 0.95, 4.6, 5)
    assert {finding["status"] for finding in (rate, *dismissed)} == {"not yet checked"}
    rehear("sample", "--budget", 60)
    review_all(space, lambda entry: dismissals if entry["why"] == "contested" else None)
    rate, _, *dismissed = findings(rehear)
    assert {finding["status"] for finding in (rate, *dismissed)} == {status}


def test_the_note_on_claims_names_their_categories(read):
    run = read(
        results(), Summary=[["Pass rate", "80%"], [], ["Category", "Pass rate"], ["Billing", "80%"], ["Refund", "80%"]]
    )
    assert any("pass rate 80%, pass rate 80% for Billing, pass rate 80% for Refund;" in note for note in run.notes)


def test_the_remedy_for_a_mean_beside_the_verdicts_works(read, rehear):
    header, *rows = results()
    scored = [[*header, "Score (1-5)"], *([*row, 1 if row[4] == "FAIL" else 5] for row in rows)]
    read(scored, Summary=[["Average score", 3.4]])

    def mean():
        last_run = rehear("claims", "--json").data["runs"][-1]
        return next(finding for finding in last_run["findings"] if finding["kind"] == "mean")

    rehear("import", "r.xlsx", *mean()["why"].split("`")[1].split())
    assert (mean()["status"], mean()["recounted"]) == ("not yet checked", 3.4)
