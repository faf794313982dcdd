"""The whole page, as one HTML file with no script and nothing to fetch."""

from rehear.publish.page import origin
from rehear.publish.page.answers import disputes_section
from rehear.publish.page.contents import Contents
from rehear.publish.page.coverage import coverage_section
from rehear.publish.page.exclusions import exclusions_section
from rehear.publish.page.exhibits import exhibits_section
from rehear.publish.page.markup import Html, fact, joined, paragraph, tag
from rehear.publish.page.measurements import comparison_section, results_section
from rehear.publish.page.requirements import requirements_section
from rehear.publish.page.review import review_section
from rehear.publish.page.small_print import notes_section, terms_section
from rehear.publish.page.style import STYLE
from rehear.publish.page.verdict import key_figures, verdict_box

OPENING = Html(
    '<!doctype html>\n<html lang="en" data-page="4">\n<meta charset="utf-8">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n"""
)
"""How this page starts, and no earlier one does."""
_INTRODUCTION = "A test of an AI system. An automatic judge marks its work, and people check the judge's marks."


def page_html(contents: Contents) -> str:
    manifest, result = contents.manifest, contents.result
    header = tag(
        "header",
        paragraph("Evaluation result", css="kicker"),
        tag("h1", fact(result.run)),
        paragraph(_INTRODUCTION, css="quiet"),
    )
    main = tag(
        "main",
        header,
        verdict_box(result, contents.disclosures),
        key_figures(result),
        tag("div", origin.people_section(manifest, result), origin.subject_section(result), css="side-by-side"),
        requirements_section(result),
        origin.history_section(contents.disclosures),
        exclusions_section(result),
        results_section(result),
        comparison_section(result.comparison),
        review_section(result),
        origin.files_section(result),
        coverage_section(result.coverage),
        notes_section(result),
        terms_section(),
        origin.checking_section(manifest),
        disputes_section(contents.disputes),
        exhibits_section(contents),
    )
    title = tag("title", f"Evaluation result: {result.run}")
    return joined((OPENING, title, tag("style", Html(STYLE)), main, Html("\n</html>\n")))
