"""The claims that a table's maker makes by overriding the judge in some rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rehear.files.grid import Grid, Row, plain_name
from rehear.formats.table import names
from rehear.formats.table.cells import cell_value
from rehear.formats.table.grouping import TrialRows
from rehear.formats.table.layout import CheckColumns, Layout
from rehear.formats.table.override_columns import is_objection, is_override, is_second_outcome, subject_words
from rehear.model.claims import Claim
from rehear.model.records import Trial
from rehear.model.scale import FAIL, PASS, number

# These patterns are searched for in a cell, in lower case.
_NEW_VERDICT = re.compile(r"(^|(->|→|=>|\bto)\s*)(?P<verdict>pass|fail)(ed)?\.?$")
_BLAMES_THE_JUDGE = re.compile(r"\b((grader|judge|grading)('s)? (error|mistake|(is |was )?wrong)|false|disagree)")
_NO_REAL_FAIL = re.compile(r"^not an? (real |true )?(fail|issue|problem|bug)")
_DENIES = re.compile(r"^(no|not)\b")
_LETS_IT_STAND = re.compile(
    r"\b(confirm(ed)?|stands?|agreed?|rejected|denied|declined|unchanged|kept|(genuine|real|true|valid) fail(ure)?"
    r"|(grader|judge) (is |was )?(right|correct))\b"
)
_FLAGS = ("yes", "y", "true", "x", "1")


class _Columns(NamedTuple):
    """The columns that speak of one check, or of a whole row."""

    check: CheckColumns | None
    outcomes: list[str]
    """They hold a verdict or a score."""
    remarks: list[str]
    """They may hold a flag or a remark instead."""


def override_claims(
    grid: Grid, layout: Layout, groups: list[TrialRows], trials: list[Trial]
) -> Iterator[tuple[str, Claim]]:
    """Yield the run and the claim of each override. `groups` has the rows of each of the `trials`."""
    by_check = _columns_by_check(grid, layout, groups, trials)
    speaking = [columns for columns in by_check if columns.outcomes or columns.remarks]
    if not speaking:
        return
    said: dict[tuple[str, str, int, str], str] = {}
    for group, trial in zip(groups, trials, strict=True):
        for row in group.rows:
            for columns in speaking:
                check = layout.check_name(row, columns.check) if columns.check else ""
                judged = _judges_value(trial, check)
                value = _makers_value(row, columns, judged)
                if value and _is_an_override(row, columns, value, judged):
                    said[trial.run, trial.case, trial.repeat, check] = value
    for (run, case, repeat, check), value in said.items():
        if value != FAIL:
            score = "" if value == PASS else value
            yield run, Claim(kind="dismissed", case=case, repeat=repeat, check=check, value=score)
    # Claimed failures stand for all that there are, so the judge's fails that were let stand go with them.
    if FAIL in said.values():
        yield from _failures(trials, said)


def _failures(trials: list[Trial], said: dict[tuple[str, str, int, str], str]) -> Iterator[tuple[str, Claim]]:
    for trial in trials:
        place = (trial.run, trial.case, trial.repeat)
        for check in dict.fromkeys(["", *(grade.check.name for grade in trial.grades)]):
            # The empty check stands for the whole row, and what is said of that replaces all the judge's values.
            by_judge = _judges_value(trial, check) if check and (*place, "") not in said else None
            if said.get((*place, check), by_judge) == FAIL:
                yield trial.run, Claim(kind="failure", case=trial.case, repeat=trial.repeat, check=check)


def _columns_by_check(grid: Grid, layout: Layout, groups: list[TrialRows], trials: list[Trial]) -> Iterator[_Columns]:
    taken = {*layout.roles.values(), *layout.human, *(check.value_column for check in layout.checks)}
    free = [column for column in grid.columns if column not in taken and not _is_written_back(grid, column)]
    remarks = [column for column in free if is_override(column)]
    remarks += [column for column in free if is_objection(column) and _marks_only_fails(column, groups, trials)]
    # A reason speaks for itself only where no column beside it says whether there is an override.
    remarks = [column for column in remarks if not _is_detail(column)] or remarks
    for check in layout.checks:
        is_alone = len(layout.checks) == 1
        subject = subject_words(check.value_column)
        outcomes = [
            column
            for column in free
            if is_second_outcome(column, check.value_column) and (is_alone or subject_words(column))
        ]
        own = [column for column in remarks if is_alone or (subject and subject <= subject_words(column))]
        remarks = [column for column in remarks if column not in own]
        yield _Columns(check, [column for column in outcomes if column not in own], own)
    if layout.checks:
        yield _Columns(None, [], remarks)


def _is_written_back(grid: Grid, column: str) -> bool:
    prefix, found, _ = column.rpartition("final_")
    return bool(found) and f"{prefix}final_time" in grid.columns


def _is_detail(column: str) -> bool:
    """Whether a name is like `Override reason` or `Overridden by`."""
    return names.meaning(column).part == "reason" or plain_name(column).endswith(("_by", "_date", "_note", "_notes"))


def _marks_only_fails(column: str, groups: list[TrialRows], trials: list[Trial]) -> bool:
    return not any(
        _judges_value(trial, "") == PASS and cell_value(row.text(column)) not in (None, FAIL, "0")
        for group, trial in zip(groups, trials, strict=True)
        for row in group.rows
    )


def _judges_value(trial: Trial, check: str) -> str | None:
    """Return the judge's verdict or score on a check. With no check, return a verdict on the whole trial."""
    values = [grade.value for grade in trial.grades if check in ("", grade.check.name)]
    if check:
        return values[0] if values else None
    if FAIL in values:
        return FAIL
    return PASS if set(values) == {PASS} else None


def _is_an_override(row: Row, columns: _Columns, value: str, judged: str | None) -> bool:
    """Whether a maker's value is a change. A plain outcome is none where the judge gave no verdict to compare."""
    score = number(value)
    if score is not None:
        return judged not in (PASS, FAIL) and score != number(judged or "")
    return value != judged and (judged in (PASS, FAIL) or any(map(row.text, columns.remarks)))


def _makers_value(row: Row, columns: _Columns, judged: str | None) -> str | None:
    """Return the verdict or score that a row's maker puts in place of the judge's, if they give one."""
    is_scored = number(judged or "") is not None
    for column in columns.outcomes:
        value = cell_value(row.text(column))
        if value in (PASS, FAIL) or (is_scored and number(value or "") is not None):
            return value
    for column in columns.remarks:
        text = row.text(column).lower()
        if is_scored and number(value := cell_value(text) or "") not in (None, 0):
            return value
        if new := _NEW_VERDICT.search(text):
            return new["verdict"]
        if judged == PASS and text in _FLAGS:
            return FAIL
        if judged != PASS and _dismisses(text):
            return PASS
    return None


def _dismisses(text: str) -> bool:
    """Whether a flag or a remark beside a fail overrides it: `yes` and `Grader error` do, `no` and `Confirmed` not."""
    if _NO_REAL_FAIL.search(text):
        return True
    if cell_value(text) in (None, FAIL, "0") or _DENIES.search(text):
        return False
    return bool(_BLAMES_THE_JUDGE.search(text)) or not _LETS_IT_STAND.search(text)
