"""Which rules have a test case, and how those cases did."""

from collections.abc import Collection

from rehear.model.text import count
from rehear.present.coverage import CASES_NOT_RULES, how_its_cases_did, in_runs
from rehear.publish.page.figures import bar, share_of
from rehear.publish.page.markup import (
    Html,
    Row,
    bullets,
    from_markdown,
    paragraph,
    path,
    section,
    sentences,
    subsection,
    table,
    with_small,
)
from rehear.scoring.reports.coverage import Coverage


def coverage_section(coverage: Coverage | None) -> Html:
    if coverage is None:
        return Html()
    total = len(coverage.covered) + len(coverage.uncovered)
    tested = [
        Row((with_small(path(rule.rule), from_markdown(rule.text)), how_its_cases_did(rule)))
        for rule in coverage.covered
    ]
    untested = bullets(map(path, in_runs(coverage.uncovered)), css="names columns")
    has_a_fail = any(rule.failed_cases for rule in coverage.covered)
    by_file = [
        Row((path(file.file), share_of(file.covered, file.rules), bar(None, 0, file.covered / file.rules)))
        for file in coverage.files
    ]
    return section(
        "Which rules were tested",
        sentences(
            f"The cases test {len(coverage.covered):,} of {count(total, 'rule')}.",
            "The result says nothing about a rule that no case tests." if untested else "",
            _listed("Some cases name rules that do not exist", coverage.unknown),
            _listed("Some cases name rules in documents that were not supplied", coverage.unchecked),
            _listed("Some cases name a rule that could be in several files, and so count for none", coverage.ambiguous),
        ),
        table(("Rules file", "Rules that a case tests", ""), by_file),
        subsection(
            "Rules that were tested",
            paragraph(CASES_NOT_RULES if has_a_fail else ""),
            table(("Rule", "The cases that test it"), tested, css="prose"),
        ),
        subsection("Rules that no case tests", untested),
    )


def _listed(opening: str, rules: Collection[str]) -> str:
    return f"{opening}: {'; '.join(rules)}." if rules else ""
