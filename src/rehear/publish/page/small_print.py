"""The assumptions behind the figures, and the meaning of the page's words."""

from collections.abc import Iterator

from rehear.publish.page.markup import NOTES, Html, bullets, definitions, section
from rehear.publish.page.without_advice import without_advice
from rehear.scoring.reports.result import RunResult

_TERMS = (
    (
        "Case",
        "One test of the system. It may be tried several times, and each attempt, called a repeat or a trial, leaves a "
        "transcript. As a rule, a case passes only if every check passes in every attempt.",
    ),
    ("Check", "A question asked about a transcript, answered with pass or fail, or with a score."),
    ("Judgement", "One check on one attempt."),
    ("Judge", "The model or program that marked the judgements first. It can be wrong."),
    ("Review", "People checking the judge's marks. Where they have decided, their answer counts."),
    (
        "Requirement",
        "A condition that the result must meet. The publisher supplied them, in a file of settings called the policy, "
        "where each is called a gate.",
    ),
    (
        "Settled",
        "Certain, or checked so far that there is at most a 2.5% chance that the judge's mistakes put a requirement on "
        "the wrong side of its limit. It is about these cases, and not about cases that were never tried.",
    ),
    ("Provisional", "People have not yet checked all that they were given to check."),
    (
        "Could be",
        "The range in which a figure could lie if people checked every judgement. Such ranges hold the true figure at "
        "least 95% of the time, unless they are called approximate.",
    ),
)


def notes_section(result: RunResult) -> Html:
    notes = dict.fromkeys(filter(None, map(without_advice, result.notes)))
    return section("Assumptions and notes", bullets(_source_totals(result)), bullets(notes, css=NOTES))


def _source_totals(result: RunResult) -> Iterator[str]:
    """Yield each total that the imported file states, and that its own rows do not bear out."""
    for figure in result.source_figures:
        claim = f"The file that the results came from gives {float(figure.claimed):.6g} for {figure.name}"
        if figure.recounted is None:
            yield f"{claim}, and has no rows from which to count that."
        elif not figure.agrees:
            yield f"{claim}, but its own rows give {float(figure.recounted):.6g}."


def terms_section() -> Html:
    return section("Words used on this page", definitions(_TERMS, css="terms"), css="whole")
