"""Putting the answers of this package together, as a table's rows and the purpose of each column."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from rehear.files.grid import Grid
from rehear.files.grid.row_paths import rows_at
from rehear.formats.source import NotResultsError
from rehear.formats.table import names
from rehear.formats.table.checks import checks_from
from rehear.formats.table.contents import ColumnContents
from rehear.formats.table.guess import guess_layout, usual_roles
from rehear.formats.table.layout import Layout
from rehear.formats.table.mapping import AmbiguousError, UserMapping, column_list
from rehear.formats.table.meaning import clues, exchange, verdicts
from rehear.formats.table.meaning.bystanders import refuse_bystanders
from rehear.formats.table.meaning.columns import is_prose, is_wording, sampled_texts
from rehear.formats.table.meaning.direction import refuse_doubtful_direction
from rehear.formats.table.meaning.doubts import refuse_ids_of_several_sets
from rehear.formats.table.meaning.embedded import with_embedded_grades
from rehear.formats.table.meaning.finishing import finish
from rehear.formats.table.meaning.pairs import refuse_choice_between_two
from rehear.formats.table.meaning.scales import doubt_scale
from rehear.formats.table.meaning.summaries import is_summary
from rehear.formats.table.meaning.systems import SystemRow, row_for_each_system, systems_in, with_joined_column
from rehear.formats.table.meaning.wrapper import rows_path, without_end_records
from rehear.formats.table.override_columns import without_overrides
from rehear.model.text import first_few

_WHOLE_CONVERSATIONS = ("messages", "conversation", "transcript")


@dataclass
class Reading:
    """One way to read a table."""

    saved: Grid
    """The rows as the file holds them, which is what write-back adds to."""
    grid: Grid
    """The rows as they are read: there may be more of them, and more columns."""
    mapping: UserMapping
    """What the user said."""
    layout: Layout
    has_same_trials: bool = True
    """Its rows and runs are those of the first guess, so its trials can keep the names that they had under that."""
    warnings: list[str] = field(default_factory=list)
    """Doubts that are too slight to ask about, as sentences for the user."""


def first_reading(contents: ColumnContents, options: Mapping[str, str]) -> Reading:
    """Return the reading that goes by the usual names alone, as version 2 did."""
    grid = contents.grid
    mapping = UserMapping(contents.path, grid.columns, options)
    return Reading(grid, replace(grid), mapping, guess_layout(contents, mapping))


def best_reading(contents: ColumnContents, options: Mapping[str, str]) -> Reading:
    """Return the reading after a second look. Raises `AmbiguousError` where the user must choose."""
    path, top = contents.path, contents.grid
    said = UserMapping(path, top.columns, options).options
    place = said["rows"] if "rows" in said else rows_path(path, top)
    saved = rows_at(path, top, place) if place else top
    if place and "rows" not in said:
        saved.notes.append(f"The rows were found at {place}. Name another list with --map rows=PATH.")

    def about(grid: Grid) -> ColumnContents:
        return contents if grid is contents.grid else ColumnContents(path, grid)

    contents = about(without_end_records(saved))
    if "verdict" not in said and is_summary(contents):
        cause = f"it holds totals or settings, and no row for each case (it has {first_few(saved.columns, 6)})"
        raise NotResultsError(path, cause)
    grid, holder_of = with_embedded_grades(contents)
    contents = about(grid)
    grid, made = _with_runs_and_cases(contents, said)
    contents = about(grid)
    if "verdict" not in said and not isinstance(grid.rows[0], SystemRow):
        refuse_choice_between_two(contents)

    mapping = UserMapping(path, grid.columns, said | made)
    found = _ColumnFinder(contents, mapping, _embedded_in(grid, holder_of)).options()
    layout = guess_layout(contents, UserMapping(path, grid.columns, found | mapping.options))
    finish(layout, contents, holder_of, mapping)
    refuse_ids_of_several_sets(contents, layout, mapping)
    refuse_doubtful_direction(contents, layout, mapping)
    warnings = doubt_scale(contents, layout, mapping)
    joined = {role: column for role, column in made.items() if role in said}
    user_mapping = UserMapping(path, grid.columns, said | joined)
    return Reading(saved, replace(grid), user_mapping, layout, has_same_trials=not (place or made), warnings=warnings)


def _with_runs_and_cases(contents: ColumnContents, said: dict[str, str]) -> tuple[Grid, dict[str, str]]:
    """Return a table in which one column names the runs and one the cases, and any options that this took."""
    path, grid = contents.path, contents.grid
    systems = UserMapping(path, grid.columns, said).listed("systems")
    if said.keys().isdisjoint({"systems", "verdict", "output"}):
        systems = systems_in(contents)
    options: dict[str, str] = {}
    if systems:
        grid, options = row_for_each_system(contents, systems)
        options = {key: value for key, value in options.items() if key == "run" or key not in said}
    for role in ("run", "case"):
        columns = UserMapping(path, grid.columns, said).columns(role)
        columns = list(dict.fromkeys([options[role], *columns] if role in options else columns))
        if len(columns) > 1:
            options[role] = " and ".join(columns)
            grid = with_joined_column(grid, options[role], columns)
    return grid, options


def _embedded_in(grid: Grid, holder_of: dict[str, str]) -> dict[str, str]:
    """Return the embedded columns that a table still has. Those of one system among several are renamed, and sure."""
    return {column: holder for column, holder in holder_of.items() if column in grid.columns}


class _ColumnFinder:
    """Works out the options for the input, the output, the reference and the verdict, where the user gave none."""

    def __init__(self, contents: ColumnContents, mapping: UserMapping, holder_of: dict[str, str]) -> None:
        self._contents = contents
        self._mapping = mapping
        self._holder_of = holder_of
        self._roles, self._free = usual_roles(contents, mapping)
        self._has_usual_output = "output" in self._roles and not isinstance(contents.grid.rows[0], SystemRow)
        self._options: dict[str, str] = {}

    def options(self) -> dict[str, str]:
        roles = self._roles
        if "check" in roles and "check" not in self._mapping and self._is_rubric_of_each_case(roles["check"]):
            self._give({"check": "", "question": roles["check"]})
        if "input" not in self._mapping:
            self._give({"input": exchange.input_column(self._contents, roles.get("input", ""), self._plain())})
        if "reference" not in self._mapping and "reference" not in roles:
            self._give({"reference": exchange.gold_column(self._contents, self._plain())})
        if "output" not in self._mapping:
            self._find_output()
        if "input" not in self._mapping and "input" not in roles and "output" not in roles:
            self._give({"input": next(filter(clues.is_judges_prompt, self._plain()), "")})
        if "verdict" not in self._mapping:
            self._options["verdict"] = column_list(self._grade_columns())
        return self._options

    def _is_rubric_of_each_case(self, column: str) -> bool:
        """Whether a column like `criteria` words the only check of each trial, and so is no name."""
        if "question" in self._roles or "question" in self._mapping or not is_wording(self._contents, column):
            return False
        telling = [self._roles[role] for role in ("run", "case", "repeat", "input", "output") if role in self._roles]
        rows = self._contents.grid.rows
        has_row_without_case = any(not row.text(self._roles["case"]) for row in rows if "case" in self._roles)
        return not has_row_without_case and len({tuple(map(row.text, telling)) for row in rows}) == len(rows)

    def _plain(self) -> list[str]:
        """Return the free columns that were not taken out of another."""
        return [column for column in self._free if column not in self._holder_of]

    def _give(self, columns: dict[str, str]) -> None:
        """Give some roles to other columns. A role that is given "" has none."""
        for role, column in columns.items():
            if role in self._mapping:
                continue
            self._options[role] = column
            if replaced := self._roles.pop(role, ""):
                self._free.append(replaced)
            if column:
                self._roles[role] = column
        free = set(self._free) - set(self._roles.values())
        self._free = [column for column in self._contents.grid.columns if column in free]

    def _find_output(self) -> None:
        """Choose the output. A reply with a verdict in it is the judge's, unless the table has no other."""
        usual = self._roles.get("output", "")
        free = self._plain()
        holders = set(self._holder_of.values())
        others = [column for column in (usual, *free) if column and column not in holders]
        if any(clues.could_be_output(column) and self._contents.kind(column) == "text" for column in others):
            usual = "" if usual in holders and self._is_with_reason(usual) else usual
            free = [column for column in free if not (column in holders and self._is_with_reason(column))]
        self._give(exchange.output_options(self._contents, usual, free, has_gold="reference" in self._roles))
        if "output" not in self._roles and "reference" not in self._roles:
            self._give(exchange.twin_options(self._contents, self._plain()))
        if "output" not in self._roles and "input" in self._roles:
            replies = [column for column in self._plain() if names.bare(column) == "transcript"]
            self._give({"output": next((column for column in replies if is_prose(self._contents, column)), "")})

    def _is_with_reason(self, holder: str) -> bool:
        """Whether the replies in a column give reasons and no answer, as a judge's do."""
        fields = [column.removeprefix(f"{holder}.") for column, of in self._holder_of.items() if of == holder]
        return any(names.meaning(name).part == "reason" for name in fields) and not any(
            map(clues.could_be_output, fields)
        )

    def _grade_columns(self) -> list[str]:
        """Return the columns of grades, or none if the table surely holds only transcripts. Raise in any other case."""
        contents = self._contents
        output = self._roles.get("output", "")
        if isinstance(row := contents.grid.rows[0], SystemRow):
            # A score that the systems share is about none of them.
            self._free = [column for column in self._free if column in row.own_columns]
        else:
            others = exchange.of_other_outputs(contents, output, self._free)
            rest = [column for column in self._free if column not in others]
            if any(map(names.is_metric, rest)):
                self._free = rest
        columns = verdicts.sure_columns(
            contents, self._free, self._holder_of, output=output, trusts_cells=self._has_usual_output
        )
        columns = without_overrides(contents, columns)
        if columns:
            try:
                checks_from(columns, self._free, contents, self._mapping)
            except AmbiguousError as problem:
                rivals = verdicts.best_first(contents, [choice["verdict"] for choice in problem.choices])
                raise problem.with_choices([{"verdict": column} for column in rivals]) from None
            refuse_bystanders(contents, columns, has_output=bool(output))
            return columns

        has_text = bool(output) or "input" in self._roles or any(map(clues.is_reason, self._free))
        choices = verdicts.likely_options(contents, self._free, has_transcript=has_text)
        for choice in choices:
            if output and self._holder_of.get(choice["verdict"]) == output:
                choice["output"] = ""
        is_reply = bool(output) and (contents.kind(output) == "text" or "input" in self._roles)
        has_replies = is_reply or names.bare(self._roles.get("input", "")) in _WHOLE_CONVERSATIONS
        if choices:
            cause = "It is not clear which column holds the judge's verdict"
            ungraded = [{"verdict": ""}] if has_replies else []
            raise AmbiguousError(contents.path, contents.grid, cause, choices + ungraded)
        if not has_replies:
            cause = f"no column holds verdicts or scores (it has {first_few(contents.grid.columns, 8)})"
            raise NotResultsError(contents.path, f"{cause}; name one with --map verdict=COLUMN")
        if doubt := self._doubt_of_being_ungraded(output):
            cause = f"No column holds verdicts or scores, {doubt}. It can be opened ungraded, to be labelled"
            raise AmbiguousError(contents.path, contents.grid, cause, [{"verdict": ""}])
        return []

    def _doubt_of_being_ungraded(self, output: str) -> str:
        """Return why a table without grades may not be one of ungraded transcripts, or "" if it surely is."""
        for column in self._free:
            if clues.is_about_judging(column) and is_prose(self._contents, column):
                return f"and no grade could be found in the words of {column}"
        replies = sampled_texts(self._contents, output)
        if "input" not in self._roles and replies and len(set(replies)) <= len(replies) / 2:
            return f"unless {output} does: it has few different values, and there is no input"
        is_like_data_set = clues.is_bare_answer(output) or (
            clues.is_bare_output(output) and "instruction" in map(names.bare, self._contents.grid.columns)
        )
        is_from_a_run = not self._roles.keys().isdisjoint({"run", "reference"}) or any(
            not {"latency", "tokens", "duration", "cost", "timestamp"}.isdisjoint(clues.words(column))
            for column in self._free
        )
        return f"and {output} may be a data set's gold answer" if is_like_data_set and not is_from_a_run else ""
