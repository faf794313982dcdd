"""Guessing which columns hold the judge's verdicts and scores, when the user has not said."""

from rehear.formats.source import NotResultsError
from rehear.formats.table import names
from rehear.formats.table.contents import ColumnContents
from rehear.formats.table.mapping import unclear_verdict
from rehear.model.text import first_few

_USUAL_BOUNDS = (("1", "5"), ("0", "1"))


def guess_grade_columns(contents: ColumnContents, free: list[str], *, has_output: bool) -> list[str]:
    """Return those of the free columns that hold grades, in the table's order, or raise if that is not clear."""
    eligible = [column for column in free if _name_allows_grades(column)]
    candidates = [column for column in eligible if contents.could_be_grades(column) and not names.is_parameter(column)]
    sure = _named_like_grades(candidates, free)
    if sure:
        chosen = {*sure, *_graded_alike(contents, candidates, sure), *_unanswered(contents, eligible)}
        return [column for column in free if column in chosen]

    filled_like_grades = _filled_like_grades(contents, candidates, has_output=has_output)
    if filled_like_grades:
        return filled_like_grades

    choices = candidates or [column for column in eligible if names.is_metric(column)]
    if choices:
        cause = "It is not clear which column holds the judge's verdict"
        raise unclear_verdict(contents.path, contents.grid, cause, choices)
    cause = (
        f"no column holds verdicts or scores (it has {first_few(contents.grid.columns, 8)}); "
        "name one with --map verdict=COLUMN"
    )
    raise NotResultsError(contents.path, cause)


def _name_allows_grades(column: str) -> bool:
    """Whether a name is unlike `latency_ms`, `difficulty` and `max_score`, whose numbers are never grades."""
    if names.is_bookkeeping(column) or names.is_label(column):
        return False
    return names.meaning(column).part not in ("reason", "threshold", "maximum")


def _named_like_grades(candidates: list[str], free: list[str]) -> list[str]:
    """Return the candidates named like a metric, as `accuracy` is, or with a reason, as `wit` beside `wit_reason`."""
    meanings = [names.meaning(column) for column in free]
    stems_with_reasons = {meaning.stem for meaning in meanings if meaning.stem and meaning.part == "reason"}
    return [
        column
        for column in candidates
        if not names.is_status(column) and (names.is_metric(column) or names.meaning(column).stem in stems_with_reasons)
    ]


def _graded_alike(contents: ColumnContents, candidates: list[str], sure: list[str]) -> list[str]:
    """Return the other candidates on the scale of a named check: `wit` beside `accuracy`, when both are 1 to 5.

    A plain `score` names no check, so it vouches for no other column.
    """
    sure_bounds = {contents.bounds(column) for column in sure if names.meaning(column).stem}
    return [
        column
        for column in candidates
        if column not in sure and not names.is_status(column) and contents.bounds(column) in sure_bounds
    ]


def _unanswered(contents: ColumnContents, eligible: list[str]) -> list[str]:
    """Return the empty columns that name a check, like `faithfulness`: the judge failed on every row."""
    return [
        column
        for column in eligible
        if names.is_metric(column) and names.meaning(column).stem and contents.kind(column) == "empty"
    ]


def _filled_like_grades(contents: ColumnContents, candidates: list[str], *, has_output: bool) -> list[str]:
    """Return the candidates whose cells show them to be grades, for a table in which no name does.

    The words `pass` and `fail` are enough. True and false, 1 to 5, and 0 to 1 are weaker signs: they count only
    beside an output, and only if every candidate shows one.
    """
    with_pass_or_fail = [column for column in candidates if contents.has_any(column, {"pass", "fail"})]
    if with_pass_or_fail:
        return with_pass_or_fail
    if has_output and all(_is_on_usual_scale(contents, column) for column in candidates):
        return candidates
    return []


def _is_on_usual_scale(contents: ColumnContents, column: str) -> bool:
    if names.is_status(column):
        return False
    return contents.kind(column) == "verdict" or contents.bounds(column) in _USUAL_BOUNDS
