"""Rule coverage, on an invented skill."""

import json
from pathlib import Path

import pytest
from invented_skill import CITED, write, write_skill

from rehear.documents.rules_file import read_rules, rules_files
from rehear.publish.certified import FORMATS
from rehear.scoring.estimators.methods import METHODS
from rehear.scoring.reports.citations import citations_of, exact_citations_of

from support import trial

FILES = [
    ("guide.md", 1, 2),
    ("north/region.md", 2, 3),
    ("south/lines/boats.md", 0, 1),
    ("south/region.md", 0, 3),
    ("spec.mdx", 2, 4),
]


def table(coverage):
    return [(file["file"], file["covered"], file["rules"]) for file in coverage["files"]]


def rules_of(text, name="r.md"):
    write(name, text)
    return read_rules(rules_files(Path(), [name]))


def test_a_skill_as_it_stands_needs_no_store(rehear):
    write_skill()
    alone = rehear("coverage", "skill", "--json").data
    assert table(alone) == FILES[:-1]
    assert (alone["unchecked"], alone["not_counted"]) == (["HRP 1.1", "HRP 2"], ["references/tools.md"])
    whole = rehear("coverage", "skill", "--rules", "docs", "--json").data
    assert table(whole) == FILES
    assert [(rule["rule"], rule["case_names"]) for rule in whole["covered"]][-2:] == [
        ("HRP 1.1", ["eval-1"]),
        ("HRP 2", ["eval-2"]),
    ]
    assert [name for name in whole["uncovered"] if name.startswith("HRP")] == ["HRP 2.1", "HRP 3"]
    assert "north/region.md 2 of 3" in " ".join(rehear("coverage", "skill/SKILL.md").stdout.split())
    assert not Path(".rehear").exists()


def test_a_policy_gives_the_same_coverage_with_a_run(rehear, load):
    write_skill()
    result = load([trial("eval-1", "pass"), trial("eval-2", "fail")], "suite: skill\nrules: docs")
    assert table(result["coverage"]) == table(rehear("coverage", "policy.yaml", "--json").data) == FILES
    assert "north/region.md 2 of 3" in " ".join(rehear("report").stdout.split())


@pytest.mark.parametrize(
    ("citation", "kind", "found"),
    [
        ("references/regions/north/region.md: Boats, 1", "covered", "references/regions/north/region.md: Boats, 1"),
        ("skill/guide.md: Never, 2", "covered", "skill/guide.md: Never, 2"),
        ("boats.md:oars,1", "covered", "boats.md: Oars, 1"),
        ("NORTH\\Region.md: BOATS, 2", "covered", "north/region.md: Boats, 2"),
        ("spec.mdx: 2.1", "covered", "SPEC 2.1"),
        ("Spec §3", "covered", "SPEC 3"),
        ("hrp 1", "covered", "HRP 1"),
        ("region.md: Boats, 1", "ambiguous", "region.md: Boats, 1"),
        ("west/region.md: Boats, 1", "unknown", "west/region.md: Boats, 1"),
        ("orth/region.md: Boats, 1", "unknown", "orth/region.md: Boats, 1"),
        ("guide.md: Never, 3", "unknown", "guide.md: Never, 3"),
        ("HRP 2.2", "unknown", "HRP 2.2"),
        ("GDPR 5", "unchecked", "GDPR 5"),
    ],
)
def test_what_a_citation_comes_to(rehear, citation, kind, found):
    write_skill([[citation]])
    code = 0 if kind == "covered" else 1
    data = rehear("coverage", "skill", "--rules", "docs", "--json", "--check", "--allow-gaps", code=code).data
    data["covered"] = [rule["rule"] for rule in data["covered"]]
    kinds = ("covered", "ambiguous", "unknown", "unchecked")
    assert {key: list(data[key]) for key in kinds if data[key]} == {kind: [found]}


def test_check_fails_on_a_gap_and_an_ambiguous_citation_is_named(rehear):
    write_skill([["guide.md: Never, 1"]])
    rehear("coverage", "skill", "--check", code=1)
    write_skill([["guide.md: Never, 1", "guide.md: Never, 2"]])
    rehear("coverage", "skill", "--check")
    write_skill([["region.md: Boats, 1"]])
    assert "ambiguous, and covers nothing: it fits north/region.md, south/" in rehear("coverage", "skill").stdout


def test_a_specification_can_be_given_its_name(rehear):
    write_skill([["Harbour Code 3"]])
    data = rehear("coverage", "skill", "--rules", "Harbour Code=docs/spec.mdx", "--json").data
    assert [rule["rule"] for rule in data["covered"]] == ["Harbour Code 3"]


def test_namesakes_in_two_folders_are_both_counted():
    write_skill(CITED)
    folders = [f"skill/references/regions/{name}" for name in ("north", "south")]
    assert len(read_rules(rules_files(Path(), folders))) == 7


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_only_listed_items_are_rules(newline):
    text = """\ufeff---
sources:
- no rule
## nor a heading
---
# Title
- before any section
## One ##
1. It wraps
   twice,
lazily.
   - nested
     and wrapped
  - barely nested

   A second paragraph.
~~~
- code
```
## code
~~~
<!--
- withdrawn
-->
{/* - withdrawn */}
* * *
### Deeper
1. Second.

Two
---
  - Indented.
  - Alike.
## ONE
<Note>
- Again.
</Note>
"""
    assert rules_of(text.replace("\n", newline)) == {
        "r.md: One, 1": "It wraps twice, lazily.",
        "r.md: One, 2": "Second.",
        "r.md: Two, 1": "Indented.",
        "r.md: Two, 2": "Alike.",
        "r.md: ONE #2, 1": "Again.",
    }


@pytest.mark.parametrize(
    ("title", "name"),
    [("Code of Harbour Conduct", "CHC"), ("HRP specification v1.0", "HRP"), ("Harbour rules (HARB)", "HARB")],
)
def test_a_specification_is_called_by_its_title(title, name):
    assert rules_of(f"# {title}\n## 1. Only", "spec.md") == {f"spec.md: {name} 1": "Only"}


def test_what_has_no_rules_or_no_cases_is_refused(rehear):
    write("bare/evals.json", json.dumps([{"id": 1, "prompt": "Hello"}]))
    write("policy.yaml", "judge: j")
    assert "Name their files with --rules" in rehear("coverage", "bare", code=2).stderr
    assert "no .md or .mdx file" in rehear("coverage", "bare", "--rules", "bare", code=2).stderr
    assert "names no suite" in rehear("coverage", "policy.yaml", code=2).stderr


def test_an_older_policy_is_read_anew_except_for_the_results_that_were_published_with_it():
    rules = [("a/r.md: Data, 1", "Ask."), ("HRP 2.1", "Fees")]
    cited = ["r.md: Data, 1", "HRP 2", "hrp 2.1"]
    assert [number for number in (1, 2, 3, 4) if METHODS[FORMATS[number].methods_version].resolves_citations] == [4]
    assert exact_citations_of(rules, cited).unknown == ["HRP 2", "r.md: Data, 1"]
    assert [(rule.name, rule.citations) for rule in citations_of(rules, cited).rules] == [
        ("a/r.md: Data, 1", ("r.md: Data, 1",)),
        ("HRP 2.1", ("hrp 2.1",)),
        ("HRP 2", ("HRP 2",)),
    ]
