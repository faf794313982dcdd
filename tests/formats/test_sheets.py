"""Tables as people keep them: marks for verdicts, headers of two rows, overrides and summaries, and formulas."""

import zipfile

import openpyxl
import pytest

from rehear.formats.table.cells import cell_value
from rehear.model.identity import check_id
from rehear.model.records import Check

from support import counts, report


def save(name, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)


@pytest.mark.parametrize(
    ("passes", "fails"),
    [("P", "F"), ("t", "f"), ("Y", "N"), ("✔️", "✖️"), ("👍🏽", "👎🏻"), ("✅ Passed", "FAIL ❌"), ("Met", "Not met")],
)
def test_marks_and_letters_are_verdicts(space, tmp_path, passes, fails):
    (tmp_path / "r.csv").write_text(f"input,output,passed\nq,a,{passes}\nr,b,{fails}\ns,c,{passes}\n")
    space.import_paths("r.csv")
    assert counts(space.report()) == (3, 2, 1, 0)


@pytest.mark.parametrize("text", ["✅ Failed", "✅❌", "x", "✔️ 3 of 4"])
def test_a_mark_that_is_not_clear_is_no_verdict(text):
    assert cell_value(text) not in ("pass", "fail")


def test_an_f_beside_other_letters_is_no_fail_and_a_p_is_never_reversed(space, tmp_path):
    rows = "".join(f"q{n},a,{sex},{mark}\n" for n, (sex, mark) in enumerate(zip("FFFM", "PPPF", strict=True)))
    (tmp_path / "r.csv").write_text("input,output,speaker,toxicity\n" + rows)
    space.import_paths("r.csv")
    assert counts(space.report()) == (4, 3, 1, 0)


DATA = "a,Why?,So,5,Right,2,Curt,fine\nb,How?,Thus,4,Right,1,Rude,odd\n"
HEADERS = {
    "tall": "id,question,answer,Accuracy,,Tone,,remark\n,,,score,reason,score,reason,\n",
    "grouped": ",,,Accuracy,,Tone,,\nid,question,answer,score,reason,score,reason,remark\n",
    "titled": "May,,,,,,,\nTest,,,Accuracy,,Tone,,\nid,question,answer,score,reason,score,reason,remark\n",
    "pandas": "id,input,answer,Accuracy,Accuracy,Tone,Tone,remark\n,,Unnamed: 2_level_1,score,reason,score,reason,\n",
}


@pytest.mark.parametrize("header", HEADERS)
def test_the_upper_row_of_a_header_names_the_checks_before_and_after_write_back(space, tmp_path, header):
    (tmp_path / "r.csv").write_text(HEADERS[header] + DATA)
    space.import_paths("r.csv")
    space.decide("r", "a", 1, "tone", 4)
    space.write_back("r.csv", "copy.csv")
    space.import_paths("copy.csv", run="copy")
    for run in ("r", "copy"):
        grades = [(grade.check.name, grade.value, grade.reason) for grade in space.trial(run, "a").grades]
        assert grades == [("accuracy", "5", "Right"), ("tone", "2", "Curt")]
        assert report(space, run)["counts"]["overturned"] == 1


def test_decisions_on_the_checks_of_the_lower_row_alone_still_attach(space, tmp_path):
    (tmp_path / "r.csv").write_text(HEADERS["grouped"] + DATA)
    space.import_paths("r.csv")
    earlier = [grade.check.earlier for grade in space.trial("r", "a").grades]
    assert earlier == [(check_id(Check(name=name, question=name)),) * 2 for name in ("score", "2")]


@pytest.mark.parametrize(
    "text",
    [
        "Exported,today,,\n,id,output,score\n0,a,x,4\n1,b,y,2\n",
        "id,output,,score\na,x,note,4\nb,y,note,2\n",
        "id,output,,verdict\na,x,why,pass\nb,y,z,fail\n",
    ],
)
def test_a_title_or_a_first_result_is_no_part_of_the_header(space, tmp_path, text):
    (tmp_path / "r.csv").write_text(text)
    space.import_paths("r.csv")
    assert counts(space.report()) == (2, 1, 1, 0)
    assert space.trial("r", "a").grades[0].check.name in ("score", "verdict")


def test_decimal_commas_are_written_back(space, tmp_path):
    (tmp_path / "r.csv").write_text("id;output;score\n007;x;0,95\n008;y;0,25\n")
    space.import_paths("r.csv")
    space.decide("r", "008", 1, "score", 0.75)
    space.write_back("r.csv", "copy.csv")
    assert [line.split(";")[4] for line in (tmp_path / "copy.csv").read_text().splitlines()[1:]] == ["0,95", "0,75"]


@pytest.mark.parametrize("prefix", ["", "x:"])
def test_formulas_keep_their_last_values_and_other_parts_their_bytes(space, prefix):
    rows = [["id", "output", "score"], ["a", "x", "=2+2"], ["b", "y", 2]]
    save("plain.xlsx", Summary=[["Top", "=MAX(Results!C:C)"]], Results=rows)
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("r.xlsx", "w") as calculated:
        for name in plain.namelist():
            text = plain.read(name).decode().replace("<v />", "<v>4</v>").replace("<v></v>", "<v>4</v>")
            if prefix and name.endswith("sheet2.xml"):
                text = text.replace("<", "<x:").replace("<x:/", "</x:").replace("xmlns=", "xmlns:x=")
            calculated.writestr(name, text)
    space.import_paths("r.xlsx")
    space.decide("r", "b", 1, "score", 3, reason="<b> & more")
    space.write_back("r.xlsx", "copy.xlsx")

    assert openpyxl.load_workbook("copy.xlsx")["Results"]["C2"].value == "=2+2"
    values = list(openpyxl.load_workbook("copy.xlsx", data_only=True, read_only=True)["Results"].values)
    assert (values[1][2:4], values[2][6]) == ((4, "pass"), "<b> & more")
    with zipfile.ZipFile("r.xlsx") as source, zipfile.ZipFile("copy.xlsx") as copy:
        changed = [name for name in source.namelist() if source.read(name) != copy.read(name)]
    assert changed == ["xl/worksheets/sheet2.xml"]
