"""A table's cells as grades, on the scale that the table states or implies."""

import re
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

from rehear.files.grid import Row, plain_name
from rehear.formats.source import judge_failed
from rehear.formats.table import names
from rehear.formats.table.cells import cell_value, out_of
from rehear.formats.table.guess import Graded, Layout
from rehear.model.errors import InputError
from rehear.model.records import Check, Grade
from rehear.model.scale import FAIL, PASS, VERDICTS, Scale, decimal_text, number, verdict
from rehear.model.text import count, first_few

_ERROR_CODES = {"-1", "-99", "-999"}
_NO_ERROR = {"", "none", "null", "nan", "n/a", "na", "-", "false", "no", "0", "ok", "{}", "[]"}
_MISHAP = re.compile(
    r"time[d ]*out|rate.?limit|quota|overloaded|unavailable|connection|traceback|exception|judge|grader"
    r"|\bapi\b|pars[ei]|\b(?-i:\w+Error)\b|\b(40[13]|429|50[0-4])\b",
    re.IGNORECASE,
)


def _is_mishap(error: str) -> bool:
    return not re.match(r"expected|assert", error, re.IGNORECASE) and bool(_MISHAP.search(error[:300]))


class Grader:
    def __init__(self, path: Path, rows: list[Row], layout: Layout, mapping: Mapping[str, str]) -> None:
        self._path, self._layout, self._mapping = path, layout, mapping
        self._checks: dict[tuple[str, str, str | None], Check] = {}
        self._graded_anyway: set[int] = set()
        self._scores: defaultdict[str, set[str]] = defaultdict(set)
        self._maxima: defaultdict[str, set[str]] = defaultdict(set)
        for row in rows:
            for graded in layout.checks:
                if (value := cell_value(row.text(graded.value))) is not None and number(value) is not None:
                    self._scores[self.name_of(row, graded)].add(value)
                    self._maxima[self.name_of(row, graded)].update(filter(None, [self._maximum(row, graded)]))
        self._coded = {name for name, scores in self._scores.items() if _has_error_code(scores)}

    def _cell(self, row: Row, role: str) -> str:
        return row.text(self._layout.roles.get(role))

    def name_of(self, row: Row, graded: Graded) -> str:
        return self._cell(row, "check") or graded.name

    def _maximum(self, row: Row, graded: Graded) -> str | None:
        most = out_of(row.text(graded.value)) or cell_value(row.text(graded.maximum))
        return most if most and (number(most) or 0) > 0 else None

    def _bounds(self, name: str, graded: Graded) -> tuple[str, str] | None:
        if "scale" in self._mapping:
            given = re.fullmatch(r"(-?[\d.]+)\s*(?:-|to|,|\.\.)\s*(-?[\d.]+)", self._mapping["scale"])
            if not given:
                raise InputError(self._path, "write a scale as 1-5", "--map scale")
            return given[1], given[2]
        maxima = self._maxima[name]
        if len(maxima) > 1:
            return "0", "1"
        low, high = ("", min(maxima)) if maxima else names.stated_scale(graded.value) or ("", "")
        starts_at_one = high == "5" and all(Fraction(score) >= 1 for score in self._scores[name] - _ERROR_CODES)
        return (low or str(int(starts_at_one)), high) if high else None

    def _check(self, row: Row, graded: Graded) -> Check:
        name, mapping = self.name_of(row, graded), self._mapping
        line = mapping.get("pass_at") or (None if graded.is_verdict else cell_value(row.text(graded.threshold)))
        key = (name, self._cell(row, "question") or name, line)
        if key not in self._checks:
            named_low = (
                "low_is_good" not in mapping and bool(self._scores[name]) and names.is_better_low(plain_name(name))
            )
            scale = Scale(
                assumed=self._bounds(name, graded),
                pass_at=line,
                lower_is_better=graded.low_is_good or named_low or None,
            )
            if graded.is_labels:
                scale = Scale(
                    passing=tuple(filter(None, map(str.strip, mapping.get("passing", "").lower().split(","))))
                )
            plain = scale == Scale() or (graded.is_verdict and not graded.is_labels)
            self._checks[key] = Check(name=name, question=key[1], scale=None if plain else scale)
        return self._checks[key]

    def _value(self, row: Row, graded: Graded, check: Check) -> str | None:
        text = row.text(graded.value)
        value = cell_value(text)
        if value is None or (value in _ERROR_CODES and check.name in self._coded):
            return None
        if graded.is_labels and len(text) <= 40:
            return text.lower()
        score = number(value)
        if value not in VERDICTS and score is None:
            cause = (
                f"{text[:60]!r} is neither a verdict nor a number. If these are labels, add --map passing=LABEL,LABEL"
            )
            raise InputError(self._path, cause, f"{row.place}, column {graded.value}")
        if score is not None and len(self._maxima[check.name]) > 1:
            most = self._maximum(row, graded)
            return decimal_text(round(score / Fraction(most), 6)) if most else None
        if graded.is_verdict and value in ("0", "1"):
            value = verdict(value == "1")
        return verdict(value == FAIL) if graded.is_verdict and graded.low_is_good and value in (PASS, FAIL) else value

    def _has_erred(self, row: Row) -> bool:
        """Whether a grade is only a placeholder. A plain `error` column may also say why a check failed."""
        error, column = self._cell(row, "error"), plain_name(self._layout.roles.get("error", ""))
        if error.lower() in _NO_ERROR:
            return False
        if "error" in self._mapping or column not in ("error", "error_message") or _is_mishap(error):
            return True
        self._graded_anyway.add(row.index)
        return False

    def grade(self, row: Row, graded: Graded) -> Grade:
        check, text, reason = self._check(row, graded), row.text(graded.value), row.text(graded.reason)
        value = self._value(row, graded, check)
        if (value in (FAIL, "0") and judge_failed(reason)) or (value is not None and self._has_erred(row)):
            value = None
        as_share = len(self._maxima[check.name]) > 1 and f"{cell_value(text)} of {self._maximum(row, graded)}"
        return Grade(
            check=check,
            judge=self._cell(row, "judge") or "judge",
            value=value,
            error="" if value is not None else self._cell(row, "error") or reason or text or "the cell is empty",
            reason="" if value is None else reason,
            raw=as_share or row.text(graded.raw),
        )

    def notes(self) -> list[str]:
        low = [graded.name for graded in self._layout.checks if graded.low_is_good]
        low += (check.name for check in self._checks.values() if check.scale and check.scale.lower_is_better)
        shares = [name for name, maxima in self._maxima.items() if len(maxima) > 1]
        notes = []
        if low and "low_is_good" not in self._mapping:
            notes.append(
                f"Going by the name, low (or false) is good for {first_few(dict.fromkeys(low))}. If not, "
                "add --map low_is_good="
            )
        if self._graded_anyway:
            notes.append(
                f"A grade stands beside an error in {count(len(self._graded_anyway), 'row')}, and is counted. "
                f"To take it as no answer, add --map error={plain_name(self._layout.roles['error'])}"
            )
        if shares:
            notes.append(f"Each score of {first_few(shares)} is taken as a share of its own maximum.")
        if self._coded:
            notes.append(f"In {first_few(sorted(self._coded))}, a negative score is taken as a code for no answer.")
        return notes


def _has_error_code(scores: set[str]) -> bool:
    """A lone -1 beside 1 to 5 marks a failure. Among -1, 0 and 1 it is a score."""
    negative = {score for score in scores if score.startswith("-")}
    return len(negative) == 1 and negative <= _ERROR_CODES and not scores <= {"-1", "0", "1"}
