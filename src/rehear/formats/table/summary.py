"""The claims in a table's summary, which may stand above, beside or below its rows, or on another sheet."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from rehear.files.grid import Grid, plain_name, plain_number
from rehear.formats.table import names
from rehear.formats.table.cells import cell_value
from rehear.formats.table.layout import Layout
from rehear.formats.table.summary_cells import Meaning, Stated, cell_text, stated_in
from rehear.model.claims import Claim, Kind
from rehear.model.policy import Where
from rehear.model.records import Figure, Trial
from rehear.model.scale import number

_KNOWN_NAMES_OF_RESULTS = 3
_ROWS_SEARCHED_FOR_A_HEADER = 5
_LONGEST_SUMMARY = 50
_IN_SUMMARY = "in its summary"
_OUT_OF = re.compile(r" ?(?:/|out of|of) ?")
_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+")


@dataclass
class Summary:
    """What a table's summary says."""

    claims: list[Claim] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    unchecked: list[Stated] = field(default_factory=list)
    """What the rows cannot be asked about, or is stated twice with different values."""


def summary_of(grid: Grid, layout: Layout, trials: list[Trial]) -> Summary:
    if grid.kind not in ("text", "xlsx"):
        return Summary()
    stated = [figure for block in _blocks_around(grid) for figure in stated_in(block)]
    summaries = [sheet for sheet in grid.other_sheets if not _holds_results(sheet)]
    elsewhere = [figure for sheet in summaries for figure in stated_in(sheet[:_LONGEST_SUMMARY])]
    # With several runs, or results on another sheet too, a summary may be about any of them.
    if len({trial.run for trial in trials}) > 1:
        return Summary(unchecked=[*stated, *elsewhere])
    if len(summaries) < len(grid.other_sheets):
        summary = _SummaryReader(grid, layout, trials).read(stated)
        summary.unchecked += elsewhere
        return summary
    return _SummaryReader(grid, layout, trials).read([*stated, *elsewhere])


def _blocks_around(grid: Grid) -> list[list[list[Any]]]:
    """Return the cells above a table's rows, those to the right of its last heading, and those below."""
    header = grid.records[grid.header_index]
    width = max(position for position, cell in enumerate(header, 1) if cell_text(cell))
    beside = [record[width:] for record in grid.records[grid.header_index :][:_LONGEST_SUMMARY]]
    return [grid.records[: grid.header_index], beside, grid.records[grid.rows[-1].index + 1 :]]


def _holds_results(sheet: list[list[Any]]) -> bool:
    """Whether a sheet has a header like that of results. `Category | Passed | Total` has no transcripts or ids."""
    for record in sheet[:_ROWS_SEARCHED_FOR_A_HEADER]:
        texts = [text for text in map(cell_text, record) if text]
        known = [text for text in texts if names.is_known(text)]
        is_summary = sum(bool(Stated(text, "1").meaning()) for text in texts) >= max(len(texts) - 1, 1)
        if len(known) >= _KNOWN_NAMES_OF_RESULTS and not is_summary:
            return True
    return False


def _count(text: str) -> int | None:
    digits = text.replace(",", "") if _THOUSANDS.fullmatch(text) else text
    amount = number(digits)
    return int(amount) if amount is not None and amount.denominator == 1 else None


class _SummaryReader:
    """Turns the labelled figures about one run into claims."""

    def __init__(self, grid: Grid, layout: Layout, trials: list[Trial]) -> None:
        self._grid = grid
        self._layout = layout
        self._trials = trials
        self._checks = list(dict.fromkeys(grade.check.name for trial in trials for grade in trial.grades))

    def read(self, all_stated: list[Stated]) -> Summary:
        summary = Summary()
        rivals: dict[tuple[Meaning, str, tuple[str, str] | None], list[Stated]] = defaultdict(list)
        for stated in all_stated:
            check = self._check_named_in(stated)
            if meaning := stated.meaning(ignoring=plain_name(check).split("_")):
                rivals[meaning, check, stated.group].append(stated)
            else:
                summary.unchecked.append(stated)
        chosen = {}
        for key, alike in rivals.items():
            latest = [stated for stated in alike if stated.is_after_overrides] or alike
            is_clear = len({stated.figure for stated in latest}) == 1
            if is_clear:
                chosen[key] = latest[0]
            summary.unchecked += [stated for stated in alike if not is_clear or stated.figure != latest[0].figure]
        for (meaning, check, group), stated in chosen.items():
            total = chosen.get(("total", check, group))
            if meaning == "total" and not check and not group and (figure := self._row_count(stated)):
                summary.figures.append(figure)
            elif claim := self._claim(meaning, stated, check, total):
                summary.claims.append(claim)
            else:
                summary.unchecked.append(stated)
        summary.claims = _without_echoes(summary.claims)
        return summary

    def _check_named_in(self, stated: Stated) -> str:
        """Return the check that a label like `Tone pass rate` names, among several."""
        named = [check for check in self._checks if set(plain_name(check).split("_")) <= set(stated.words)]
        return max(named, key=len) if named and len(self._checks) > 1 else ""

    def _row_count(self, stated: Stated) -> Figure | None:
        """Return a stated number of tests, if a test can only mean a judgement."""
        is_one_each = len({trial.case for trial in self._trials}) == sum(len(trial.grades) for trial in self._trials)
        total = _count(stated.figure)
        if total is None or not is_one_each:
            return None
        return Figure(name=stated.label, measure="judgements", value=str(total))

    def _claim(self, meaning: Meaning, stated: Stated, check: str, total: Stated | None) -> Claim | None:
        where: Where = {}
        if stated.group:
            label, value = plain_name(stated.group[0]), stated.group[1]
            if not any(value in trial.labels.get(label, ()) for trial in self._trials):
                return None
            where = {label: (value,)}
        about = " ".join(filter(None, (check, stated.group[1] if stated.group else "", _IN_SUMMARY)))
        if meaning == "verdict":
            verdict = cell_value(stated.figure) or ""
            return None if check or where else Claim(kind="verdict", value=verdict, text=about)
        if meaning == "mean":
            return self._mean_claim(stated, check, where, about)
        share = None if meaning == "total" else self._passing_share(meaning, stated, total)
        if share is None:
            return None
        if meaning in ("passed", "failed"):
            about += f" ({stated.label} {stated.figure})"
        # Where a row has several checks, its maker counts the rows that pass.
        kind: Kind = "pass_share" if len(self._layout.checks) > 1 and not check else "pass_rate"
        return Claim(kind=kind, value=share, check=check, where=where, text=about)

    def _passing_share(self, meaning: Meaning, stated: Stated, total: Stated | None) -> str | None:
        """Return the share that passes, written as precisely as the figure says it."""
        is_of_fails = meaning in ("fail rate", "failed")
        part, *whole = _OUT_OF.split(stated.figure)
        if whole or meaning in ("passed", "failed"):
            if not whole and total is None and (stated.group or len(self._trials) != len(self._grid.rows)):
                return None
            counted = _count(part)
            stated_total = total.figure if total else str(len(self._trials))
            out_of = _count(whole[0] if whole else stated_total)
            if counted is None or not out_of or counted > out_of:
                return None
            return f"{(out_of - counted if is_of_fails else counted) / out_of:.2%}"
        digits = plain_number(part.removesuffix("%").strip())
        amount = number(digits)
        if amount is None or amount > 100:
            return None
        sign = "%" if part.endswith("%") or amount > 1 else ""
        return f"{(100 if sign else 1) - Decimal(digits) if is_of_fails else digits}{sign}"

    def _mean_claim(self, stated: Stated, check: str, where: Where, about: str) -> Claim | None:
        value = plain_number(_OUT_OF.split(stated.figure)[0])
        checks = self._layout.checks
        if number(value) is None or not checks or ("check" in self._layout.roles and not check):
            return None
        if check or not any(columns.is_verdict or columns.is_labels for columns in checks):
            return Claim(kind="mean", value=value, check=check, where=where, text=about)
        # The scores only stand beside the verdicts, so nobody reviews them. The claim names their column all the same.
        raw_column = checks[0].raw_column
        if len(checks) > 1 or raw_column is None or where:
            return None
        cells = (number(cell_value(row.text(raw_column)) or "") for row in self._grid.rows)
        scores = [score for score in cells if score is not None]
        if scores:
            about += f" (its column gives {float(sum(scores) / len(scores)):.3g})"
        return Claim(kind="mean", value=value, check=plain_name(raw_column), text=about)


def _without_echoes(claims: list[Claim]) -> list[Claim]:
    """Drop a rate that only says again what an earlier or a plainer one does, as `Failed 3` beside `Pass rate 95%`."""
    kept: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: claim.text.endswith(")")):
        if not any(_is_echo(claim, other) for other in kept):
            kept.append(claim)
    return kept


def _is_echo(claim: Claim, other: Claim) -> bool:
    if claim.kind == "verdict" or (claim.kind, claim.check, claim.where) != (other.kind, other.check, other.where):
        return False
    return abs(claim.figure - other.figure) <= other.leeway
