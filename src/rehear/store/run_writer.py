"""Putting one run into the runs file. `runs.py` says what its tables hold."""

import json
from collections.abc import Sequence
from itertools import islice

from rehear.files.compression import compressed
from rehear.model.identity import earlier_evidence_ids, evidence_id
from rehear.model.newer_records import trial_needs_release_3
from rehear.model.records import Check, Origin, Run, Trial
from rehear.review.index import IndexBuilder, RunIndex
from rehear.store import codec
from rehear.store.runs import KEPT_APART, RunsFile

_ROWS_A_BATCH = 5000
_FORMAT_OF_RELEASE_3 = 3


class RunWriter:
    """Stores one run: `add` each trial, then `index`, then `finish`, all within `RunsFile.writing`.

    The run has no name until it is finished, so the one that it replaces can be read until then.
    """

    def __init__(self, file: RunsFile, name: str) -> None:
        self._file = file
        self.name = name
        self.id = file.run("insert into runs (name) values (null)")
        self._check_numbers: dict[Check, int] = {}
        self._needs_release_3 = False

    def add(self, trial: Trial, earlier_texts: Sequence[str] = ()) -> bool:
        """Store a trial. Returns False if the run has its case and repeat already.

        `earlier_texts` are for a trial from another runs file, which no longer has its earlier transcripts.
        """
        if trial.earlier_transcripts:
            trial = trial.model_copy(update={"earlier_evidence": earlier_evidence_ids(trial, self.name)})
        self._needs_release_3 = self._needs_release_3 or trial_needs_release_3(trial)
        numbers = self._check_numbers
        checks = [numbers.setdefault(grade.check, len(numbers)) for grade in trial.grades]
        row = self._file.run(
            "insert or ignore into trials values (null, ?, ?, ?, ?, ?)",
            self.id,
            trial.case,
            trial.repeat,
            evidence_id(trial, self.name),
            codec.pack_summary(trial, checks),
        )
        if row:
            self._file.run("insert into bodies values (?, ?)", row, codec.pack_body(trial))
        if row and trial.record:
            self._file.run("insert into records values (?, ?)", row, compressed(trial.record))
        if row and (texts := earlier_texts or _only_in_earlier_transcripts(trial)):
            self._file.run("insert into earlier_texts values (?, ?)", row, json.dumps(texts, ensure_ascii=False))
        return bool(row)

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
        judgements = builder.add(self._file.trial_summaries(self.id))
        # In batches, as building rows and inserting them by turns evict each other from the processor's caches.
        while batch := list(islice(judgements, _ROWS_A_BATCH)):
            rows = [(self.id, slot, trial, bytes.fromhex(item)) for slot, trial, item, _ in batch]
            self._file.run_many("insert into judgements values (?, ?, ?, ?)", rows)
            earlier_rows = [
                (self.id, slot, age, bytes.fromhex(item))
                for slot, _, _, earlier in batch
                if earlier
                for age, item in enumerate(earlier)
            ]
            self._file.run_many("insert into earlier_items values (?, ?, ?, ?)", earlier_rows)
        index = builder.finish()
        self._file.store_derived(self.id, "index", codec.pack_index(index))
        return index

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


def _only_in_earlier_transcripts(trial: Trial) -> list[str]:
    if not trial.earlier_transcripts:
        return []
    earlier = {text for transcript in trial.earlier_transcripts for text in transcript.texts()}
    return sorted(earlier.difference(trial.transcript.texts()))
