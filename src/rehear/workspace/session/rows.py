"""The judgements that match a query, as text for a file or a pipe. Nothing is drawn, leased or recorded."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from rehear.documents.golden_set import Example, inspect_lines, promptfoo_lines
from rehear.documents.rows_file import csv_lines, json_line
from rehear.files.atomic import replacing
from rehear.workspace.operations.output_files import JSON_LINES, refuse_other_extension
from rehear.workspace.session.filter_facts import RunFacts
from rehear.workspace.session.filter_terms import no_such_name
from rehear.workspace.session.filters import search_runs
from rehear.workspace.session.row_building import HIDDEN, row_of
from rehear.workspace.session.view_building import whole_judgement
from rehear.workspace.session.visibility import ReviewMode, Visibility
from rehear.workspace.session.workload import Workload
from rehear.workspace.state.open_store import OpenStore


class Rows:
    """What one reviewer may see of a query's matches. A bad query raises at once, before there is any output."""

    def __init__(self, store: OpenStore, reviewer: str, mode: ReviewMode, query: str, run: str | None) -> None:
        self._store = store
        self._visibility = Visibility(store, Workload(store, reviewer), mode)
        runs = list(store.runs) if run is None else [self._run_called(run)]
        self._matches = search_runs(store, self._visibility, runs, query).in_order()
        self.written = 0
        self.hidden = 0
        """How many of the written rows lack the judge or an answer."""
        self.without_input = 0
        """How many matches a dataset had to leave out."""

    def lines(self, format_name: str) -> Iterator[str]:
        """Yield the text a row at a time, in `csv`, `jsonl`, `inspect` or `promptfoo`."""
        if format_name in ("inspect", "promptfoo"):
            dataset_lines = inspect_lines if format_name == "inspect" else promptfoo_lines
            return dataset_lines(self._examples(need_input=True))
        rows = (example.row for example in self._examples(need_input=False))
        return csv_lines(rows) if format_name == "csv" else (json_line(row._asdict()) for row in rows)

    def write(self, target: Path, format_name: str) -> None:
        """Write the text to a file whole, or not at all."""
        masked_run = next(filter(self._visibility.is_masked, self._store.runs), None)
        # The refusal names the run that came from the file.
        with self._visibility.masking_errors(masked_run) if masked_run else nullcontext():
            self._store.refuse_to_overwrite(target)
        refuse_other_extension(target, "CSV" if format_name == "csv" else JSON_LINES)
        with replacing(target) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            file.writelines(self.lines(format_name))

    def _examples(self, *, need_input: bool) -> Iterator[Example]:
        for run, slot in self._matches:
            example = self._example(run, slot)
            if need_input and not example.row.input:
                self.without_input += 1
                continue
            self.written += 1
            if example.row.status == HIDDEN:
                self.hidden += 1
            yield example

    def _example(self, run: RunFacts, slot: int) -> Example:
        whole = whole_judgement(self._store, run.state, slot, adjudicating=False)
        unmasked = self._visibility.judgement(run.state, whole, with_last_time=False)
        view = self._visibility.masked_judgement(run.name, unmasked)
        row = row_of(run.state, view, self._visibility.title(run.name), run.tags.get(slot, []))
        return Example(row, view.trial.reference, is_pass_fail=not (view.scale.bounds or view.scale.labels))

    def _run_called(self, name: str) -> str:
        """Return the run with this title, name or former name. An error lists titles, as names may be masked."""
        by_title = {self._visibility.title(run): run for run in self._store.runs}
        run = by_title.get(name) or self._store.find(name)
        if run is None:
            raise no_such_name(name, by_title, "run", listed=10)
        return run
