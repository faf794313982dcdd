"""What a table's maker says beside the judge's grades: which verdicts they overrode, and their summary figures.

None of it is counted. It becomes claims, which are held against the rows and the review.
"""

from collections.abc import Iterator

from rehear.files.grid import Grid
from rehear.formats.table.grouping import TrialRows
from rehear.formats.table.layout import Layout
from rehear.formats.table.overrides import override_claims
from rehear.formats.table.summary import Summary, summary_of
from rehear.model.claims import UNCHECKED_NOTE, Claim
from rehear.model.records import Run, Trial
from rehear.model.text import count, first_few

_MOST_FIGURES_NAMED = 8


def runs_with_claims(grid: Grid, layout: Layout, groups: list[TrialRows], trials: list[Trial]) -> Iterator[Run]:
    """Yield each run with its claims, and with notes on them. `groups` has the rows of each of the `trials`."""
    summary = summary_of(grid, layout, trials)
    claims_by_run = {trial.run: list(summary.claims) for trial in trials}
    for run, claim in override_claims(grid, layout, groups, trials):
        claims_by_run[run].append(claim)
    for name, claims in claims_by_run.items():
        notes = (*_claims_note(claims), *_unchecked_note(summary))
        yield Run(name=name, claims=tuple(claims), figures=tuple(summary.figures), notes=notes)


def _claims_note(claims: list[Claim]) -> list[str]:
    if not claims:
        return []
    figures = [_in_words(claim) for claim in claims if not claim.case]
    said = [first_few(figures, _MOST_FIGURES_NAMED)] if figures else []
    if dismissed := sum(claim.kind == "dismissed" and not claim.value for claim in claims):
        said.append(f"{count(dismissed, 'fail')} overridden")
    if rescored := sum(claim.kind == "dismissed" and bool(claim.value) for claim in claims):
        said.append(f"{count(rescored, 'score')} changed")
    if any(claim.kind == "failure" for claim in claims):
        said.append("passes overridden")
    return [f"Taken as its maker's claims, and not counted: {'; '.join(said)}. `rehear claims` checks them."]


def _in_words(claim: Claim) -> str:
    """Return a claimed figure with what it is about, as in `pass rate 90% for Billing`."""
    about = " ".join(filter(None, (claim.check, *(value for values in claim.where.values() for value in values))))
    return f"{claim.kind.replace('_', ' ')} {claim.value}" + (f" for {about}" if about else "")


def _unchecked_note(summary: Summary) -> list[str]:
    """Return a note on the figures that were not taken. Alone, `Temperature: 0.7` is no summary and gets none."""
    is_summary = any(stated.meaning() or stated.figure.endswith("%") for stated in summary.unchecked)
    if not summary.unchecked or not (summary.claims or is_summary):
        return []
    figures = dict.fromkeys(stated.text for stated in summary.unchecked)
    return [f"{UNCHECKED_NOTE}{first_few(figures, _MOST_FIGURES_NAMED)}."]
