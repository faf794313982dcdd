"""Adding up what a run's checks of provenance found."""

from itertools import islice

from rehear.model.code_checks import Identifiers, identifiers_in
from rehear.review.bitsets import slots_of
from rehear.workspace.state.open_store import OpenStore

_MOST_CHECKS_TRIED = 50


def provenance_of(store: OpenStore, run: str) -> Identifiers | None:
    """Return how many identifiers were resolved, placeholders and fabricated, or None if no check looked for any."""
    judged_run = store.judged_run(run)
    by_code = judged_run.by_grades(lambda _, value: (value.by_code,)).get(True, 0)
    if not by_code:
        return None
    by_check = judged_run.split_checks(range(len(judged_run.index.checks)), within=by_code)

    def found_at(slot: int) -> Identifiers | None:
        name = judged_run.check(slot).name
        reasons = (grade.reason for grade in store.trial(run, slot).grades if grade.check.name == name)
        return next((found for found in map(identifiers_in, reasons) if found is not None), None)

    # Only a grade's reason tells what kind of check made it, so one of each is read first.
    checks = [slots for slots in islice(by_check.values(), _MOST_CHECKS_TRIED) if found_at(slots.bit_length() - 1)]
    found = [found for slots in checks for found in map(found_at, slots_of(slots)) if found]
    return Identifiers(*map(sum, zip(*found, strict=True))) if found else None
