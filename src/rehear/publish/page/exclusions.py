"""The tests that were ruled broken, and the figures with and without them."""

from collections.abc import Iterator

from rehear.model.ledger import Exclusion
from rehear.present.words import capitalised, day, decimal, percent
from rehear.publish.page.figures import outcome, share_of
from rehear.publish.page.markup import Html, Row, joined, paragraph, section, table, with_small
from rehear.publish.page.requirements import found, requirement_name
from rehear.scoring.gates.verdicts import GateResult
from rehear.scoring.reports.result import Headline, RunResult


def exclusions_section(result: RunResult) -> Html:
    full = result.without_exclusions
    if full is None:
        return Html()
    rows = [_exclusion_row(entry, "") for entry in result.exclusions]
    rows += [_exclusion_row(entry, "in the earlier run only") for entry in result.baseline_exclusions]
    return section(
        "Tests that were excluded",
        paragraph("A person ruled that these tests are broken. The verdict and the other figures leave them out."),
        table(("Case", "Check", "Excluded by", "Reason given"), rows),
        table(("Figure", "As published", "With the excluded tests counted"), _figure_rows(result.headline, full)),
    )


def _exclusion_row(entry: Exclusion, where: str) -> Row:
    by = with_small(entry.reviewer, day(entry.time))
    return Row((with_small(entry.case, where), entry.check or "every check", by, entry.reason))


def _figure_rows(published: Headline, full: Headline) -> Iterator[Row]:
    both = published, full
    if full.verdict:
        yield Row(("Verdict", *(outcome(side.verdict) for side in both)))
    yield Row(("Cases that pass", *(share_of(side.cases.passed, side.cases.total) for side in both)))
    yield Row(("Judgements that pass", *(percent(side.pass_rate.final) for side in both)))
    means = {(dimension.check, dimension.scale): dimension.final for dimension in published.dimensions}
    for dimension in full.dimensions:
        mean = means.get((dimension.check, dimension.scale))
        yield Row((f"Mean of {dimension.check}", decimal(mean), decimal(dimension.final)))
    # A group may be on one side alone.
    measured = [{(gate.number, gate.group): gate for gate in side.gates if gate.value is not None} for side in both]
    for key, gate in (measured[1] | measured[0]).items():
        cells = [_requirement_cell(side.get(key)) for side in measured]
        if cells[0] != cells[1]:
            yield Row((capitalised(requirement_name(gate)), *cells))


def _requirement_cell(gate: GateResult | None) -> str:
    return joined((outcome(gate.outcome), " ", found(gate, gate.value, gate.tally))) if gate else "–"
