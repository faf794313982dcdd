"""Putting one run into the runs file. `runs.py` says what its tables hold."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rehear.model.records import Check, Origin, Run, Trial
from rehear.review.index import IndexBuilder, RunIndex, TrialItems
from rehear.store import codec
from rehear.store.packed_trial import PackedTrial, packed
from rehear.store.runs import KEPT_APART, RunsFile

_SLOTS_A_BATCH = 2500
_ITEM_BYTES = 16
_NO_ITEM = "00" * _ITEM_BYTES
_CACHE_MEGABYTES = 8
_FORMAT_OF_RELEASE_3 = 3


class RunWriter:
    """Stores one run: `add` each trial, then `index`, then `finish`, all within `RunsFile.writing`.

    The run has no name until it is finished, so the one that it replaces can be read until then.
    """

    def __init__(self, file: RunsFile, name: str, checks: Iterable[Check] = ()) -> None:
        """The run's checks keep the order in which its trials first have them, unless `checks` gives one."""
        self._file = file
        self.name = name
        self.id = file.run("insert into runs (name) values (null)")
        self._check_numbers = {check: number for number, check in enumerate(checks)}
        self._latest_checks: tuple[Check, ...] = ()
        self._latest_numbers: list[int] = []
        self._needs_release_3 = False
        self._trial_count = 0
        # Trials are not read back, and a small cache writes them out while others are still being read.
        file.set_cache(_CACHE_MEGABYTES)

    def add(self, trial: Trial, earlier_texts: Sequence[str] = ()) -> bool:
        """Store a trial. Returns False if the run has its case and repeat already.

        `earlier_texts` are for a trial from another runs file, which no longer has its earlier transcripts.
        """
        return self.add_packed(packed(trial, self.name, earlier_texts))

    def add_packed(self, trial: PackedTrial) -> bool:
        """Do as `add` does, with a trial that has been packed for this run."""
        self._needs_release_3 = self._needs_release_3 or trial.needs_release_3
        row = self._file.run(
            "insert or ignore into trials values (null, ?, ?, ?, ?, ?)",
            self.id,
            trial.case,
            trial.repeat,
            trial.evidence,
            codec.pack_summary(trial.summary, self._numbers_of(trial.checks)),
        )
        if not row:
            return False
        self._trial_count += 1
        self._file.run("insert into bodies values (?, ?)", row, trial.body)
        if trial.record:
            self._file.run("insert into records values (?, ?)", row, trial.record)
        if trial.earlier_texts:
            self._file.run("insert into earlier_texts values (?, ?)", row, trial.earlier_texts)
        return True

    def _numbers_of(self, checks: tuple[Check, ...]) -> list[int]:
        """Return the number of each check, giving a new one the next."""
        # Most trials have the very checks of the one before, and looking a check up is slow.
        if checks != self._latest_checks:
            self._latest_numbers = [self._check_numbers.setdefault(check, len(self._check_numbers)) for check in checks]
        self._latest_checks = checks
        return self._latest_numbers

    @property
    def checks(self) -> list[Check]:
        """The checks of the trials that were added, in the order of their numbers."""
        return list(self._check_numbers)

    def keep_records(self, earlier: int) -> None:
        """Give the trials that were added the raw records and earlier texts that they have in another stored run."""
        for table, column in KEPT_APART.items():
            sql = f"""
                insert into {table} select new.id, {column}
                from trials old join {table} on trial = old.id join trials new using ("case", repeat)
                where old.run = ? and new.run = ?
            """
            self._file.run(sql, earlier, self.id)

    def index(self, run: Run) -> RunIndex:
        """Build and store the index of the trials that were added, and each judgement's items."""
        builder = IndexBuilder(run, self.checks)
        with self._file.adding_judgements(self._trial_count):
            for batch in _in_batches(builder.add(self._file.trial_summaries(self.id))):
                self._add_items(batch)
                self._add_earlier_items(batch)
        index = builder.finish()
        self._file.store_derived(self.id, "index", codec.pack_index(index))
        return index

    def _add_items(self, trials: list[TrialItems]) -> None:
        """Insert the judgements of some trials with one statement, which takes a third of the time of one for each."""
        first_slot = trials[0].first_slot
        row_of_slot: list[int] = []
        item_of_slot: list[str] = []
        for trial in trials:
            case_ends = trial.first_slot - first_slot - len(row_of_slot)
            row_of_slot += [0] * case_ends + [trial.row] * len(trial.items)
            item_of_slot += [_NO_ITEM] * case_ends + trial.items
        # "or fail" spares SQLite the journal with which it could undo this statement alone.
        sql = f"""
            insert or fail into judgements select ?, ? + key, value, substr(?, key * {_ITEM_BYTES} + 1, {_ITEM_BYTES})
            from json_each(?) where value
        """
        self._file.run(sql, self.id, first_slot, bytes.fromhex("".join(item_of_slot)), json.dumps(row_of_slot))

    def _add_earlier_items(self, trials: list[TrialItems]) -> None:
        rows = [
            (self.id, slot, age, bytes.fromhex(item))
            for trial in trials
            for slot, earlier in enumerate(trial.earlier_items, trial.first_slot)
            for age, item in enumerate(earlier)
        ]
        self._file.run_many("insert into earlier_items values (?, ?, ?, ?)", rows)

    def finish(self, run: Run, origin: Origin, salt: str) -> None:
        """Give the run its name. It replaces any run of that name, and takes its place in the list."""
        if self._needs_release_3:
            self._file.require_format(_FORMAT_OF_RELEASE_3)
        place = self.id
        for earlier, earlier_place in self._file.rows("select id, place from runs where name = ?", self.name):
            place = earlier_place
            self._file.remove(earlier)
        self._file.run(
            "update runs set name = ?, place = ?, run = ?, origin = ?, checks = ?, salt = ? where id = ?",
            self.name,
            place,
            run.model_copy(update={"name": self.name}).model_dump_json(),
            origin.model_dump_json(),
            json.dumps([check.model_dump_json(exclude_defaults=True) for check in self._check_numbers]),
            salt,
            self.id,
        )


def _in_batches(trials: Iterable[TrialItems]) -> Iterator[list[TrialItems]]:
    """Yield trials in batches of about the same number of judgements, as one trial may have thousands."""
    return (list(batch) for _, batch in groupby(trials, key=lambda trial: trial.first_slot // _SLOTS_A_BATCH))
