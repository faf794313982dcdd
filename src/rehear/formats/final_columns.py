"""The fields that write-back adds to a table's row or a run file's grade."""

from typing import Any, NamedTuple

from rehear.documents.run_lines import FINAL_KEYS
from rehear.formats.source import Reviewed
from rehear.model.records import Trial
from rehear.model.scale import verdict


class Fields(NamedTuple):
    cells: dict[str, str]
    decided: bool

    def replaces(self, earlier_reviewer: Any) -> bool:
        """The judge's verdict fills a blank, but never overwrites what a person wrote there before."""
        return self.decided or not earlier_reviewer


def final_fields(trial: Trial, reviewed: Reviewed) -> dict[str, Fields]:
    """By check: a person's answer where there is one, else the judge's with no reviewer."""
    finals, found = reviewed.of(trial), {}
    for check in (grade.check for grade in trial.grades):
        final = finals.get(check.name)
        if final and final.value is not None:
            cells = (verdict(bool(final.passes)), final.value, final.reviewer, final.reason, final.time)
        else:
            value, passes = reviewed.judged(trial, check)
            cells = ("" if passes is None else verdict(passes), value or "", "", "", "")
        found[check.name] = Fields(dict(zip(FINAL_KEYS, cells, strict=True)), final is not None)
    return found
