"""Which rules have a test case, and how each fared."""

from collections.abc import Collection

from rehear.model.text import count
from rehear.publish.page.figures import bar, outcome, share_of
from rehear.publish.page.markup import Html, Row, section, sentences, subsection, table, with_small
from rehear.scoring.reports.coverage import Coverage


def coverage_section(coverage: Coverage | None) -> Html:
    if coverage is None:
        return Html()
    total = len(coverage.covered) + len(coverage.uncovered)
    tested = [
        Row((with_small(rule.rule, rule.text), share_of(rule.passed, rule.cases), outcome(rule.outcome)))
        for rule in coverage.covered
    ]
    untested = [Row((rule, wording)) for rule, wording in coverage.uncovered.items()]
    by_file = [
        Row((file.file, share_of(file.covered, file.rules), bar(None, 0, file.covered / file.rules)))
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
        subsection("Rules that were tested", table(("Rule", "Cases that pass", "Outcome"), tested, css="prose")),
        subsection("Rules that no case tests", table(("Rule", "What it says"), untested, css="named")),
    )


def _listed(opening: str, rules: Collection[str]) -> str:
    return f"{opening}: {'; '.join(rules)}." if rules else ""
