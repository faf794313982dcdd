"""From a table's rows to records."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from rehear.files.grid import Row, plain_name, plain_number, read_grid
from rehear.files.shape_errors import reading
from rehear.formats.chat import exchange, is_chat
from rehear.formats.source import NotResultsError, Source, case_name
from rehear.formats.table import names
from rehear.formats.table.cells import cell_value
from rehear.formats.table.grades import Grader
from rehear.formats.table.guess import AmbiguousError, Guesser
from rehear.model.errors import InputError
from rehear.model.records import Message, Rating, Run, Trial
from rehear.model.scale import number
from rehear.model.text import count, first_few

_ENDINGS = (".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm")
_TOTALS = re.compile(r"(grand |sub)?totals?|sum|mean|average|avg|overall|summary", re.IGNORECASE)


def detect(source: Source) -> bool:
    if source.path.suffix.lower() in _ENDINGS:
        return '"rehear_ledger"' not in source.start[:200]
    header = source.start.partition("\n")[0]
    return source.path.suffix.lower() in (".txt", "") and sum(map(names.is_known, re.split("[,;\t]", header)[:60])) > 1


@dataclass
class Gathered:
    """The rows of one trial."""

    run: str
    case: str
    repeat: int
    rows: list[Row] = field(default_factory=list)
    graded: set[tuple[str, str]] = field(default_factory=set)


class Table:
    def __init__(self, source: Source) -> None:
        self._source = source
        mapped = {plain_name(column) for columns in source.mapping.values() for column in columns.split(",")}
        try:
            self.grid = read_grid(
                source.path, lambda c: plain_name(c) in mapped or names.is_known(c), source.mapping.get("sheet")
            )
        except InputError as error:
            # Among the files of a folder, only one that looks like results is worth stopping for.
            if any(map(names.is_known, re.split(r'[,;\t"\n]', source.start[:2000]))) or source.path.suffix == ".xlsx":
                raise
            raise NotResultsError(source.path, error.cause, error.place) from None
        if not self.grid.rows:
            raise NotResultsError(source.path, "it has no rows")
        self.notes = list(self.grid.notes)
        self._drop_totals()
        guesser = Guesser(source.path, self.grid, source.mapping)
        self.layout, self._mapping = guesser.layout(), guesser.mapping
        if source.searched and not source.mapping and self.layout.roles.keys().isdisjoint(("input", "output")):
            raise NotResultsError(source.path, "it has no input or output column; name the file to import it anyway")
        self._tidy_long_rows()
        self.grader = Grader(source.path, self.grid.rows, self.layout, self._mapping)

    def _tidy_long_rows(self) -> None:
        """With one check a row: fill merged cells down, and leave out rows that are measurements."""
        roles, rows = self.layout.roles, self.grid.rows
        if "check" not in roles:
            return
        for above, row in pairwise(rows) if "case" in roles else ():
            if not self._cell(row, "case"):
                merged = (
                    roles[role] for role in ("case", "run", "repeat") if role in roles and not self._cell(row, role)
                )
                row.cells.update({column: above.cells.get(column) for column in merged})
        value = self.layout.checks[0].value if self.layout.checks else None
        numeric = {
            self._cell(row, "check") for row in rows if (number(cell_value(row.text(value)) or "") or 0) not in (0, 1)
        }
        if measured := sorted(filter(names.is_measurement, numeric)):
            rows[:] = [row for row in rows if self._cell(row, "check") not in measured]
            self.notes.append(f"Left out as measurements, not grades: {first_few(measured)}.")

    def _refuse_hidden_arms(self, trials: list[Gathered]) -> None:
        """A case that recurs may be a repeat, or another model. A column that tells its rows apart suggests a model."""
        cases = len({(trial.run, trial.case) for trial in trials})
        if "repeat" in self.layout.roles or "run" in self._mapping or len(trials) < cases * 1.5:
            return
        spoken_for = {
            *self.layout.roles.values(),
            *(c for graded in self.layout.checks for c in (graded.value, graded.reason, graded.raw)),
        }
        telling = [
            column
            for column in self.grid.columns
            if column not in spoken_for
            and "final_" not in column
            and len({trial.rows[0].text(column) for trial in trials}) <= 2 * len(trials) / cases
            and len({(trial.run, trial.case, trial.rows[0].text(column)) for trial in trials}) == len(trials)
        ]
        if telling and cases > 1:
            choices = [{"run": column} for column in telling] + [{"run": ""}]
            raise AmbiguousError(
                self._source.path,
                self.grid,
                (
                    f"Cases recur with a different {telling[0]}: these may be separate runs, "
                    "or (with no run column) repeats"
                ),
                choices,
            )

    def _drop_totals(self) -> None:
        """A last row of totals, or a footnote, is not a trial."""
        rows = self.grid.rows
        while len(rows) > 1:
            words = [
                text
                for column in self.grid.columns
                if (text := rows[-1].text(column)) and number(cell_value(text) or "0") is None
            ]
            filled = [sum(bool(row.text(column)) for column in self.grid.columns) for row in rows[-2:]]
            is_footnote = (
                self.grid.kind in ("text", "xlsx")
                and filled[1] == 1
                and (filled[0] > 2 or filled[0] == 1 < len(rows) - 1)
            )
            if len(words) != 1 or not (_TOTALS.fullmatch(words[0].rstrip(":")) or (is_footnote and " " in words[0])):
                return
            self.notes.append(f"Left out {rows.pop().place}, which holds totals or a footnote.")

    def _cell(self, row: Row, role: str) -> str:
        return row.text(self.layout.roles.get(role))

    def gather(self) -> list[Gathered]:
        """Rows with one case and one output are one trial, until a check comes round again."""
        roles, trials = self.layout.roles, list[Gathered]()
        latest: dict[tuple[str, ...], list[Gathered]] = {}
        repeats = Counter[tuple[str, str]]()
        for position, row in enumerate(self.grid.rows, 1):
            if "case" in roles and not self._cell(row, "case"):
                cause = "it is empty; remove any rows that are not results, or name another column with --map case="
                raise InputError(self._source.path, cause, f"{row.place}, column {roles['case']}")
            run = self._cell(row, "run") or self._source.stem
            case = self._cell(row, "case") or (
                case_name(asked) if (asked := self._cell(row, "input")) else f"row-{position}"
            )
            given = self._cell(row, "repeat")
            graded = (self._cell(row, "check"), self._cell(row, "judge"))
            known = latest.setdefault((run, case, given or self._cell(row, "output")), [])
            trial = next((trial for trial in known if graded not in trial.graded), None)
            # Rows after the first may leave the transcript blank.
            if (
                trial is None
                and not given
                and not self._cell(row, "output")
                and trials
                and (trials[-1].run, trials[-1].case) == (run, case)
            ):
                trial = trials[-1] if graded not in trials[-1].graded else None
            if trial is None:
                repeat = number(plain_number(given)) if given else None
                if given and (known or repeat is None or repeat.denominator != 1):
                    cause = (
                        f"it repeats {known[0].rows[0].place}"
                        if known
                        else f"the repeat {given!r} is not a whole number"
                    )
                    raise InputError(self._source.path, cause, row.place)
                repeats[run, case] += 1
                trial = Gathered(run, case, repeats[run, case] if repeat is None else int(repeat))
                known.append(trial)
                trials.append(trial)
            trial.rows.append(row)
            trial.graded.add(graded)
        self._refuse_hidden_arms(trials)
        return trials

    def _shown(self, gathered: Gathered, role: str) -> Any:
        row = next((row for row in gathered.rows if self._cell(row, role)), gathered.rows[0])
        cell = row.cells.get(self.layout.roles.get(role, ""))
        return (
            cell
            if is_chat(cell)
            else "\n\n".join(cell)
            if isinstance(cell, list) and all(isinstance(part, str) for part in cell)
            else self._cell(row, role)
        )

    def trial(self, gathered: Gathered) -> Trial:
        layout, first = self.layout, gathered.rows[0]
        with reading(self._source.path, first.place):
            messages = exchange(*(self._shown(gathered, role) for role in ("input", "output", "context")))
            if not messages:
                spoken_for = {
                    *layout.roles.values(),
                    *layout.labels,
                    *layout.ratings,
                    *(c for g in layout.checks for c in (g.value, g.reason, g.raw)),
                }
                rest = [
                    c
                    for c in self.grid.columns
                    if c not in spoken_for and "final_" not in c and number(cell_value(first.text(c)) or "0") is None
                ]
                messages = tuple(Message(role="column", name=column, content=first.text(column)) for column in rest)
            cells = {c: cell if isinstance(cell := first.cells.get(c), list) else first.text(c) for c in layout.labels}
            labels: dict[str, Any] = {names.bare(column): cell for column, cell in cells.items() if cell}
            return Trial(
                run=gathered.run,
                case=gathered.case,
                repeat=gathered.repeat,
                labels=labels,
                messages=messages,
                reference=str(self._shown(gathered, "reference")),
                grades=tuple(self.grader.grade(row, graded) for row in gathered.rows for graded in layout.checks),
                ratings=tuple(self._ratings(gathered)),
            )

    def _ratings(self, gathered: Gathered) -> Iterator[Rating]:
        for row in gathered.rows:
            for column in filter(row.text, self.layout.ratings):
                if column.endswith("final_reviewer"):
                    prefix = column.removesuffix("final_reviewer")
                    check = self._cell(row, "check") or prefix.rstrip("_")
                    yield Rating(
                        check=check,
                        author=row.text(column),
                        value=row.text(f"{prefix}final_value"),
                        reason=row.text(f"{prefix}final_reason"),
                    )
                else:
                    yield Rating(check=self._cell(row, "check"), author=column, value=row.text(column))

    def described(self) -> list[str]:
        layout = self.layout
        roles = [f"{role} = {plain_name(column)}" for role, column in layout.roles.items()]
        roles += (
            f"{'verdict' if g.is_verdict else 'score'} = {plain_name(g.value)}"
            + (f" with {plain_name(g.reason)}" if g.reason else "")
            for g in layout.checks
        )
        roles += [f"labels = {first_few(sorted(map(plain_name, layout.labels)), 8)}"] * bool(layout.labels)
        notes = [f"Columns: {'; '.join(roles)}. Correct any with --map ROLE=COLUMN."]
        notes += self.grader.notes()
        if layout.left_out:
            notes.append(
                f"Not taken as grades: {first_few(map(plain_name, layout.left_out), 8)}. "
                "List the checks with --map verdict=A,B."
            )
        if "output" not in layout.roles:
            notes.append("No column was taken as the agent's output. Name one with --map output=COLUMN.")
        if layout.ratings:
            notes.append(
                f"{count(len(layout.ratings), 'column')} of people's ratings ({first_few(layout.ratings)}): shown, "
                "and not counted."
            )
        return [*self.notes, *notes]


def read(source: Source) -> Iterator[Run | Trial]:
    table = Table(source)
    trials = [table.trial(gathered) for gathered in table.gather()]
    is_model = "model" in plain_name(table.layout.roles.get("run", ""))
    for name in dict.fromkeys(trial.run for trial in trials):
        yield Run(name=name, subject={"model": name} if is_model else {}, notes=tuple(table.described()))
    yield from trials
