"""Markdown, tables, code, diffs and JSON are set to be read, and nothing in them is dropped."""

import json
import random
import subprocess
import sys
from collections import Counter
from itertools import islice

import pytest

from rehear.model.text import visible
from rehear.tui.theme import STYLES
from rehear.tui.typeset import table_syntax
from rehear.tui.typeset.pretty_json import LONGEST_FORMATTED, set_out
from rehear.tui.typeset.text import Highlight, TypesetText, one_line_of

TONES = {tone: tone for tone in STYLES["dark"]}
"""Each tone is its own style, so that a test can tell which was used."""

PLANS = """\
| Plan | Price | What it covers |
|---|--:|:-:|
| Basic | 9 | Fire and theft in the main home |
| 京都 | 140 | Glass |"""


def shown(raw, width=80, **options):
    return [row.plain.rstrip() for row in TypesetText(raw, **options).all_rows(width, TONES)]


def in_tone(tone, raw, width=200, highlights=(), **options):
    rows = TypesetText(raw, **options).all_rows(width, TONES, highlights)
    return [row.plain[span.start : span.end] for row in rows for span in row.spans if span.style == tone]


def highlighted(raw, words, width=200):
    start = TypesetText(raw).text.index(words)
    return in_tone("match", raw, width, [Highlight(start, start + len(words), "match")])


def piece_starts(text):
    start = 0
    while start < len(text.text):
        yield start
        start = text.piece_end(start)


def test_markdown_is_styled_and_keeps_its_markers():
    raw = "### Title\n**bold *both*** and _this_, `a *b* c`, [name](http://x.test/_a_)\n> said\n7. item"
    assert shown(raw) == raw.split("\n")
    assert in_tone("strong", raw) == [" Title", "bold *both*"]
    assert in_tone("emphasis", raw) == ["both", "this", "said"]
    assert in_tone("tool", raw) == ["a *b* c"]
    assert in_tone("accent", raw) == ["name", "7."]
    assert {"###", "**", "`"} <= set(in_tone("dim", raw))


@pytest.mark.parametrize(
    "raw",
    [
        "2*3*4 and 2 * 3 * 4",
        "a_b_c and __init__ and _private",
        "x**2 + y**2, f(*args, **kwargs)",
        "rm *.py *.txt src/*/a/*/b",
        "<thinking>so</thinking> <!-- *note* -->",
        "50% of $5 and $10, or $5-$10",
        "echo $A_1/$B_2 ${C_1}${D_2}",
        "#hashtag -1 grid[i](x)",
        ">= 3",
    ],
)
def test_what_only_looks_like_markdown_is_left_alone(raw):
    [row] = TypesetText(raw).all_rows(80, TONES)
    assert (row.plain, row.spans) == (raw, [])


def test_a_list_item_hangs():
    assert shown("  10. one two three four five", 20) == ["  10. one two three", "      four five"]


def test_a_word_that_no_row_holds_is_broken_at_a_joint():
    assert shown("src/package/some_module.py", 20) == ["src/package/some_", "module.py"]


def test_a_table_is_aligned():
    assert shown(PLANS) == [
        "Plan  │ Price │         What it covers",
        "──────┼───────┼────────────────────────────────",
        "Basic │     9 │ Fire and theft in the main home",
        "京都  │   140 │              Glass",
    ]


def test_cells_wrap_within_their_columns():
    assert shown(PLANS, 32)[2:] == [
        "Basic │     9 │  Fire and theft",
        "      │       │ in the main home",
        "╌╌╌╌╌╌┼╌╌╌╌╌╌╌┼╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌",
        "京都  │   140 │      Glass",
    ]


def test_a_table_that_cannot_fit_names_each_value():
    assert shown(PLANS, 22)[-3:] == ["Plan: 京都", "Price: 140", "What it covers: Glass"]


def test_odd_rows_keep_every_cell():
    rows = shown("a | b\n-|-\n`x|y` | p \\| q\n| one |\n| - | - |\n1 | 2 | extra\n\nnot | a row")
    assert [[cell.strip() for cell in row.split("│")] for row in rows[2:]] == [
        ["`x|y`", "p \\| q", ""],
        ["one", "", ""],
        ["-", "-", ""],
        ["1", "2", "extra"],
        [""],
        ["not | a row"],
    ]


def test_the_last_row_of_a_huge_table_is_set_without_the_rest(monkeypatch):
    cells = []
    monkeypatch.setattr(table_syntax, "mark_words", lambda cell: cells.append(cell) or cell)
    text = TypesetText("Sums:\n| n | twice |\n|--:|---|\n" + "".join(f"| {n} | {2 * n} |\n" for n in range(10_000)))
    [row] = text.rows(text.piece_start(len(text.text)), 40, TONES)
    assert row.plain.split() == ["9999", "│", "19998"]
    assert len(cells) < 1000


def test_a_csv_file_is_a_table_only_if_it_is_regular():
    assert shown('name,n\r\n"a, b",1\r\n', file_name="x.csv") == ["name   │ n", "───────┼──", '"a, b" │ 1']
    assert shown("a\tb\n1\t\n", file_name="x.tsv")[-1] == "1 │"
    for raw in ("a,b\n1,2,3", 'a,b\n"two\nlines",2'):
        assert shown(raw, file_name="x.csv") == raw.split("\n")


def test_code_is_coloured_across_lines_and_holds_no_markdown():
    code = 'x = """\n**if** $x^2$\n| a | b |\n|---|---|\n"""\nif x: pass'
    for raw, name in ((f"````python\n{code}\n````", ""), (code, "src/a.py")):
        assert shown(raw, file_name=name) == raw.split("\n")
        assert "**if** $x^2$" in in_tone("string", raw, file_name=name)
        assert in_tone("tool", raw, file_name=name) == ["if", "pass"]


def test_only_a_matching_fence_ends_code():
    assert in_tone("strong", "````\n```\n**a**\n~~~~\n````\n**b**\n~~~nolanguage\n**c**") == ["b"]


@pytest.mark.parametrize("frame", ["{}\n\n- a list", "```diff\n{}\n```\n- a list", "```\n{}\n```\n- a list"])
def test_a_diff_shows_its_lines_and_a_list_is_not_one(frame):
    raw = frame.format("--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n same\n\n-$x^2$\n+new")
    assert (in_tone("removed", raw), in_tone("added", raw)) == (["-$x^2$"], ["+new"])


def test_json_shows_its_strings_readably():
    raw = json.dumps({"city": "京都", "run": 'cd "a b"\n"""\nls', "held": '{"n": 1.10}', "path": "a\\nb"})
    assert shown(raw) == [
        "{",
        '  "city": "京都",',
        '  "run": """',
        '    cd "a b"',
        '    """',
        "    ls",
        '  """,',
        '  "held": """json',
        '    {"n": 1.10}',
        '  """,',
        '  "path": "a\\\\nb"',
        "}",
    ]
    assert in_tone("string", raw)[1:4] == ['    cd "a b"', '    """', "    ls"]


def test_json_keeps_repeated_keys_and_numbers_as_written():
    assert set_out('{"a":1.10,"a":[1e5,NaN,true,null,{}]}').text == '{"a": 1.10, "a": [1e5, NaN, true, null, {}]}'


@pytest.mark.parametrize("raw", ['{"a": 1} and more', "[" * 5000 + "]" * 5000, "[" * 200 + "]" * 200], ids=len)
def test_what_cannot_be_set_out_as_json_is_shown_as_it_is(raw):
    assert TypesetText(raw).text == raw


def test_huge_json_is_shown_as_it_is():
    assert set_out(json.dumps(["x" * LONGEST_FORMATTED])) is None


def test_highlights_land_on_their_characters():
    assert highlighted("a\tb\x1b[0m found", "found") == ["found"]
    assert highlighted(PLANS, "theft in the", 32) == ["theft", "in the"]
    assert highlighted(PLANS, "140", 22) == ["140"]
    assert highlighted(r"$\frac{\alpha+b}{c} = xyz$ so", r"\alpha+b") == ["α+b"]
    assert highlighted(r"$\frac{\alpha+b}{c} = xyz$ so", "xyz$ s") == ["xyz$ s"]
    assert highlighted(r"$a+\alpha+b$", "lph") == ["α"]
    assert highlighted(json.dumps({"reply": "京都駅"}), "京都") == ["京都"]


def test_verbatim_text_is_only_wrapped():
    raw = '\n{"a":"\\u4eac"}\r\n$\\alpha$ **b**\x1b\n' + PLANS
    rows = list(TypesetText(raw, verbatim=True).all_rows(80, TONES))
    assert [row.plain for row in rows] == raw.replace("\r", "␍").replace("\x1b", "␛").split("\n")
    assert not any(row.spans for row in rows)


def test_a_very_long_line_is_cut_between_words():
    assert {word for row in shown("seventeen " * 2000) for word in row.split()} == {"seventeen"}


def test_a_preview_is_one_line():
    assert one_line_of("So\n\n$\\frac{\\pi}{2}$ it is.\x1b", 40) == "So $π/2$ it is.␛"
    assert one_line_of("$\\alpha$ " * 1000, 10) == "$α$ $α$ $…"
    assert one_line_of("```\n$\\alpha$\n```", 40) == "``` $\\alpha$ ```"
    assert one_line_of('{"a": "\\u4eac \\\\u4eac $x^2$"}', 40) == '{"a": "京 \\\\u4eac $x^2$"}'


def test_pygments_is_not_imported_for_prose():
    script = (
        "import sys, collections; from rehear.tui.typeset.text import TypesetText;"
        "list(TypesetText('**a** `b`\\n```\\nc').all_rows(40, collections.defaultdict(str)));"
        "sys.exit('pygments.lexers' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


FRAGMENTS = [
    *"*_`$|\\{}[]()<>#-+~\"',:^ \t\r\x1b\u202e",
    *("\n", "\n", "\n\n", "\r\n", " ", " ", "**", "$$", "word", "Z9", "京都", "e\u0301", "👩‍🔬", "❤️", "x" * 50),
    *("\n```\n", "\n```python\n", "\n| a | b |\n|---|:-:|\n", "\n| c | d | e |", "\n@@ -1,2 +1,2 @@\n", "\n- "),
]


@pytest.mark.parametrize("seed", range(4))
def test_any_text_is_tiled_by_pieces_that_fit_and_lose_nothing(seed):
    chance = random.Random(seed)
    for _ in range(100):
        raw = "".join(chance.choices(FRAGMENTS, k=chance.randrange(60)))
        if chance.random() < 0.03:
            raw = raw.replace("\n", "") * 60
        # Without these, nothing can be converted as LaTeX.
        lossless = raw.replace("^", "").replace("_", "")
        name, verbatim = chance.choice(["", "", "", "a.py", "a.csv", "a.diff"]), chance.random() < 0.1
        width = chance.choice([2, 9, 20, 44, 76])
        text = TypesetText(lossless, file_name=name, verbatim=verbatim)
        seen = Counter()
        for start in piece_starts(text):
            end = text.piece_end(start)
            assert {text.piece_start(at) for at in (start, chance.randrange(start, end), end - 1)} == {start}
            rows = text.rows(start, width, TONES, [Highlight(start + 1, start + 5, "match")])
            assert rows
            for row in rows:
                assert row.cell_len <= width, raw
                assert visible(row.plain) == row.plain
                seen.update(row.plain)
        assert not Counter(filter(str.isalnum, lossless)) - seen, raw
        assert all(row.cell_len <= width for row in TypesetText(raw).all_rows(width, TONES))


@pytest.mark.parametrize("unit", ["*a ", "$", "$a", "|", "`", "```\n", "\\(", "[a](", "<!--", '"\\', "|-|\n", "{"])
def test_a_huge_text_of_markers_is_set_at_both_ends(unit):
    text = TypesetText(unit * (1_000_000 // len(unit)))
    rows = [*islice(text.all_rows(40, TONES), 5), *text.rows(text.piece_start(len(text.text) - 1), 40, TONES)]
    assert all(0 < row.cell_len <= 40 for row in rows)
