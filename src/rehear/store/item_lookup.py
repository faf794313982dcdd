"""Finding the judgements that decisions are about. Opening a store does this for every decision."""

from collections.abc import Iterable

from rehear.model.identity import Items
from rehear.store.runs import RunsFile

_ITEMS_A_QUERY = 500


def judgements_with(runs_file: RunsFile, run: int, items: Iterable[str]) -> dict[int, Items]:
    """Return all the items of each slot that has or once had one of some items, lowest slot first."""
    # In order, so that each page of the file is read once.
    wanted = sorted(items)
    if runs_file.rows("select 1 from earlier_items where run = ? limit 1", run):
        slots = {slot for found in runs_file.slots(run, wanted).values() for slot in found}
        return runs_file.items(run, sorted(slots))
    # The item that finds a slot is then its only one, so the slot need not be looked up in its turn.
    current: dict[int, bytes] = {}
    for start in range(0, len(wanted), _ITEMS_A_QUERY):
        batch = list(map(bytes.fromhex, wanted[start : start + _ITEMS_A_QUERY]))
        marks = ",".join("?" * len(batch))
        sql = f"select slot, item from judgements indexed by judgements_by_item where run = ? and item in ({marks})"
        current.update(runs_file.rows(sql, run, *batch))
    # This raises if the run was replaced between two of those queries.
    runs_file.items(run, list(current)[:1])
    return {slot: Items(current[slot].hex()) for slot in sorted(current)}
