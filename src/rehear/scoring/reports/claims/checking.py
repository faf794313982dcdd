"""Going through the whole list of a run's claims."""

from collections.abc import Mapping, Sequence

from rehear.model.claims import FIGURES, Claim
from rehear.scoring.gates.limits import Outcome
from rehear.scoring.reports.claims.account import Account
from rehear.scoring.reports.claims.failures import check_case
from rehear.scoring.reports.claims.figures import check_figure, check_source_figure
from rehear.scoring.reports.claims.finding import Finding
from rehear.scoring.reports.claims.verdicts import check_last_failed, check_verdict
from rehear.scoring.reports.history import PastRun
from rehear.scoring.reports.result import RunResult


def findings(
    account: Account,
    baseline: Account | None,
    result: RunResult,
    past: Sequence[PastRun],
    past_as_told: Mapping[str, Outcome | None],
) -> list[Finding]:
    """A finding for each claim, and then for the totals that the run's source states."""
    figures = _figures_put_to_chance(account.claims, result)
    checked = []
    for claim in account.claims:
        finding = Finding(kind=claim.kind, about=_subject_of(claim), claimed=claim.value)
        if claim.kind in FIGURES:
            checked.append(check_figure(account, claim, finding, figures))
        elif claim.kind == "verdict":
            checked.append(check_verdict(account, baseline, result, claim, finding, figures))
        elif claim.kind == "last_failed":
            checked.append(check_last_failed(past, past_as_told, claim, finding))
        else:
            checked.append(check_case(account, claim, finding))
    for figure in result.source_figures:
        of_total = check_source_figure(account.reviewed, figure, figures)
        # A workspace states two totals for every trial. Only those with something wrong are worth a line each.
        if of_total and (not figure.of_one_case or of_total.status in ("contradicted", "not checkable")):
            checked.append(of_total)
    return checked


def _figures_put_to_chance(claims: Sequence[Claim], result: RunResult) -> int:
    """How many intervals the claims are held against, each of which could miss the truth."""
    claimed_figures = sum(claim.kind in FIGURES for claim in claims)
    source_figures = sum(not figure.of_one_case for figure in result.source_figures)
    gates = len(result.gates) if any(claim.kind == "verdict" for claim in claims) else 0
    return claimed_figures + source_figures + gates


def _subject_of(claim: Claim) -> str:
    """What a claim is about: its maker's words, or else what it selects."""
    if claim.text:
        return claim.text
    repeat = "" if claim.repeat is None else f"r{claim.repeat}"
    selection = " ".join(f"{key} {'/'.join(values)}" for key, values in claim.where.items())
    return " ".join(part for part in (claim.case, repeat, claim.check, selection, claim.group) if part)
