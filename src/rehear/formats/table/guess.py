"""Working out what a table's columns hold, and refusing where two readings are both likely."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rehear.documents.run_lines import FINAL_KEYS
from rehear.files.grid import Grid, plain_name
from rehear.formats.source import NotResultsError
from rehear.formats.table import names
from rehear.formats.table.cells import cell_value
from rehear.model.errors import InputError
from rehear.model.scale import VERDICTS, guess_scale, number
from rehear.model.text import first_few, suggestion

MAP_KEYS = (*names.ROLES, "verdict", "reason", "labels", "low_is_good", "scale", "pass_at", "passing", "sheet")
_ALIASES = {"score": "verdict", "value": "verdict", "checks": "verdict"}


class AmbiguousError(NotResultsError):
    """The table can be read in more than one way. The app shows it, and lets a person say which."""

    def __init__(self, path: Path, grid: Grid, cause: str, choices: list[dict[str, str]]) -> None:
        options = [
            " ".join(f"--map {shlex.quote(f'{key}={value}')}" for key, value in choice.items()) for choice in choices
        ]
        super().__init__(path, f"{cause}. Add {' or '.join(options)}")
        self.path, self.grid, self.question, self.choices = path, grid, cause, choices


@dataclass
class Graded:
    """The columns of one check."""

    name: str
    value: str
    reason: str | None = None
    raw: str | None = None
    threshold: str | None = None
    maximum: str | None = None
    low_is_good: bool = False
    is_labels: bool = False
    is_verdict: bool = False
    """Its numbers are 0 and 1 for fail and pass."""


@dataclass
class Layout:
    roles: dict[str, str] = field(default_factory=dict)
    checks: list[Graded] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    ratings: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


class Guesser:
    def __init__(self, path: Path, grid: Grid, mapping: Mapping[str, str]) -> None:
        self._path, self._grid = path, grid
        self.mapping = {_ALIASES.get(key.lower(), key.lower()): value for key, value in mapping.items()}
        if strays := self.mapping.keys() - MAP_KEYS:
            raise InputError(
                path,
                (
                    f"--map has no role {min(strays)!r}{suggestion(min(strays), MAP_KEYS)}; "
                    f"the roles are {', '.join(MAP_KEYS)}"
                ),
            )
        written = any(plain_name(column).endswith("final_time") for column in grid.columns)
        self._free = [c for c in grid.columns if not (written and plain_name(c).endswith(FINAL_KEYS))]
        self._texts = {column: {row.text(column) for row in grid.rows} - {""} for column in self._free}
        self._layout = Layout(ratings=[c for c in grid.columns if written and plain_name(c).endswith("final_reviewer")])

    def _given(self, key: str) -> list[str]:
        """The columns that the user named for a role."""
        text = self.mapping.get(key, "")
        by_name = {plain_name(column): column for column in reversed(self._grid.columns)}
        found = []
        for name in [text] if text in self._grid.columns else filter(None, map(str.strip, text.split(","))):
            column = name if name in self._grid.columns else by_name.get(plain_name(name))
            if column is None:
                raise InputError(
                    self._path, f"there is no column {name!r}{suggestion(name, self._grid.columns)}", f"--map {key}"
                )
            found.append(column)
        return found

    def _values(self, column: str) -> set[str]:
        texts = self._texts.get(column) or {row.text(column) for row in self._grid.rows}
        return {value for text in texts if (value := cell_value(text[:200])) is not None}

    def _kind(self, column: str) -> str:
        """`verdict`, `number`, `empty` or `text`. A stray word does not make text of a column of grades."""
        values = [cell_value(row.text(column)[:200]) for row in self._grid.rows[:2000]]
        given = [value for value in values if value is not None]
        words, numbers = sum(value in VERDICTS for value in given), sum(number(value) is not None for value in given)
        if not given:
            return "empty" if not self._values(column) else "text"
        return "text" if (words + numbers) * 2 <= len(given) else "verdict" if words else "number"

    def _refuse(self, cause: str, choices: list[dict[str, str]]) -> AmbiguousError:
        return AmbiguousError(self._path, self._grid, cause, choices[:8])

    def layout(self) -> Layout:
        layout = self._layout
        plain = {names.bare(column) for column in self._free}
        if {"case", "check", "value", "reviewer"} <= plain and not plain & {"output", "judge"} and not self.mapping:
            raise NotResultsError(self._path, "it holds decisions, which `rehear decide --from` reads")
        for key in (*names.ROLES, "verdict", "reason", "labels"):
            self._free = [column for column in self._free if column not in self._given(key)]
        for role, usual in names.ROLES.items():
            found = (
                self._given(role)
                if role in self.mapping
                else [c for name in usual for c in self._free if names.bare(c) == name and self._fits(role, c)]
            )
            if found:
                layout.roles[role] = found[0]
                self._free = [column for column in self._free if column != found[0]]
        layout.ratings += [column for column in self._free if names.is_human(column)]
        self._free = [column for column in self._free if column not in layout.ratings]
        layout.checks = self._checks()
        self._settle_output()
        for graded in layout.checks:
            self._set_direction(graded)
        used = {
            column
            for graded in layout.checks
            for column in (graded.value, graded.reason, graded.raw, graded.threshold, graded.maximum)
        }
        spare = [column for column in self._free if column not in used and not names.is_bookkeeping(column)]
        layout.labels = self._given("labels") if "labels" in self.mapping else [c for c in spare if self._is_label(c)]
        stems = {names.meaning(graded.value).stem for graded in layout.checks}
        layout.left_out = [
            c
            for c in spare
            if c not in layout.labels
            and (self._kind(c) in ("verdict", "number") or names.is_metric(c))
            and names.meaning(c).part != "reason"
            and names.meaning(c).stem not in stems - {""}
        ]
        return layout

    def _fits(self, role: str, column: str) -> bool:
        kind = self._kind(column)
        if role == "repeat":
            return kind == "number" and len(self._texts[column]) < len(self._grid.rows) + (
                names.bare(column) != "trial"
            )
        if role == "run":
            return (
                bool(self._texts[column])
                and (names.bare(column) == "run" or len(self._texts[column]) <= 30)
                and kind != "number"
                and not any(text.startswith("{") for text in self._texts[column])
            )
        return kind in ("text", "empty") if role in ("check", "judge", "error") else bool(self._texts[column])

    def _is_label(self, column: str) -> bool:
        texts = self._texts[column]
        short = bool(texts) and max(map(len, texts)) <= 80 and names.meaning(column).part == "other"
        return short and (
            names.is_label(column) or (self._kind(column) == "text" and len(texts) <= min(30, len(self._grid.rows) / 2))
        )

    def _value_columns(self) -> list[str]:
        if "verdict" in self.mapping:
            return self._given("verdict")
        kinds = {
            c: self._kind(c)
            for c in self._free
            if not names.is_bookkeeping(c)
            and not names.is_label(c)
            and names.meaning(c).part not in ("reason", "threshold", "maximum")
        }
        candidates = [
            column for column, kind in kinds.items() if kind in ("verdict", "number") and not self._is_parameter(column)
        ]
        explained = {names.meaning(c).stem for c in self._free if names.meaning(c).part == "reason"} - {""}
        sure = [
            c
            for c in candidates
            if names.bare(c) not in names.DOUBTFUL and (names.is_metric(c) or names.meaning(c).stem in explained)
        ]
        if not sure:
            rest = [
                c
                for c in candidates
                if names.bare(c) not in names.DOUBTFUL
                and (kinds[c] == "verdict" or self._bounds(c) in (("1", "5"), ("0", "1")))
            ]
            worded = [c for c in candidates if {text.lower() for text in self._texts[c]} & {"pass", "fail"}]
            if worded or (rest and rest == candidates and "output" in self._layout.roles):
                return worded or rest
            if not candidates and not any(names.is_metric(column) for column in kinds):
                raise NotResultsError(
                    self._path,
                    (
                        f"no column holds verdicts or scores (it has {first_few(self._grid.columns, 8)}); "
                        "name one with --map verdict=COLUMN"
                    ),
                )
            raise self._refuse(
                "It is not clear which column holds the judge's verdict",
                [{"verdict": c} for c in candidates or filter(names.is_metric, kinds)],
            )
        # A column with an unknown name is a check too if it is graded like one that is known.
        scales = {self._bounds(column) for column in sure if names.meaning(column).stem}
        alike = [
            c for c in candidates if c not in sure and names.bare(c) not in names.DOUBTFUL and self._bounds(c) in scales
        ]
        unanswered = [
            c
            for c, kind in kinds.items()
            if kind == "empty" and names.is_metric(c) and (names.meaning(c).stem or not sure)
        ]
        return [column for column in self._free if column in (*sure, *alike, *unanswered)]

    def _is_parameter(self, column: str) -> bool:
        """Like `relevance_prompt_tokens`: about a check, and not its grade."""
        return names.meaning(column).part == "other" and plain_name(column).endswith(("_input", "_output"))

    def _bounds(self, column: str) -> tuple[str, str] | None:
        return guess_scale(
            {value for value in self._values(column) if value in VERDICTS or number(value) is not None}
        ).bounds

    def _checks(self) -> list[Graded]:
        families: dict[str, list[str]] = {}
        for column in self._value_columns():
            families.setdefault(names.meaning(column).stem, []).append(column)
        checks = [graded for stem, columns in families.items() for graded in self._family(stem, columns)]
        reasons = [column for column in self._free if names.meaning(column).part == "reason"]
        for at, graded in enumerate(checks):
            stem = names.meaning(graded.value).stem
            beside = [c for c in reasons if names.meaning(c).stem == stem] or [
                c for c in reasons if not names.meaning(c).stem or len(checks) == 1
            ]
            given = self._given("reason")
            graded.reason = (
                given[min(at, len(given) - 1)]
                if given
                else next(iter(beside), None)
                if "reason" not in self.mapping
                else None
            )
            limits = {names.meaning(c).part: c for c in reversed(self._free) if names.meaning(c).stem in (stem, "")}
            graded.threshold, graded.maximum = limits.get("threshold"), limits.get("maximum")
            graded.is_labels = self._kind(graded.value) == "text" or "passing" in self.mapping
        if "check" in self._layout.roles and len(checks) > 1:
            raise self._refuse(
                "With one check a row, only one column can hold its grade",
                [{"verdict": graded.value} for graded in checks],
            )
        return checks

    def _family(self, stem: str, columns: list[str]) -> list[Graded]:
        """Columns about one check: a verdict beside its score, or one score written twice."""
        unique = list(
            {tuple(cell_value(row.text(c)) for row in self._grid.rows): c for c in reversed(columns)}.values()
        )[::-1]
        verdicts = [
            c
            for c in unique
            if self._kind(c) == "verdict"
            or (self._values(c) <= {"0", "1"} and self._values(c) and self._says_whether(c))
        ]
        scores = [column for column in unique if column not in verdicts]
        if len(verdicts) == 1 and len(scores) <= 1:
            return [Graded(stem or "verdict", verdicts[0], raw=next(iter(scores), None), is_verdict=True)]
        if len(unique) > 1 and not stem and "verdict" not in self.mapping:
            raise self._refuse(
                "Several columns could hold the judge's verdict", [{"verdict": column} for column in unique]
            )
        return [
            Graded(stem or "score" if len(unique) == 1 else plain_name(c), c, is_verdict=c in verdicts) for c in unique
        ]

    def _says_whether(self, column: str) -> bool:
        """Whether a column of 0 and 1 is a flag, going by its name, and not a score that happens to be at its ends."""
        name = names.bare(column)
        return names.meaning(column).part == "verdict" or bool(
            re.match(r"(is|has|contains)_|(\w*_)?(correct|ok|\w+ed)$", name)
        )

    def _settle_output(self) -> None:
        """Two arms can share a row: `response_a` and `response_b`, each with its score."""
        outputs = [
            c
            for c in self._free
            if self._kind(c) == "text"
            and names.meaning(c).part == "other"
            and re.search(r"(^|_)(output|response|answer|completion|reply)(_|$)", names.bare(c))
            and not names.is_bookkeeping(c.replace("model", "").replace("Model", ""))
        ]
        if "output" in self._layout.roles or "output" in self.mapping or not outputs:
            return
        if len(outputs) == 1:
            self._layout.roles["output"] = outputs[0]
            self._free.remove(outputs[0])
            return
        choices = []
        for column in outputs:
            own = set(plain_name(column).split("_")).difference(
                *(plain_name(other).split("_") for other in outputs if other != column)
            )
            graded = [check.value for check in self._layout.checks if own & set(plain_name(check.value).split("_"))]
            choices.append({"output": column, **({"verdict": ",".join(graded)} if graded else {})})
        raise self._refuse("Each row holds several outputs; import each as a run of its own, with --run NAME", choices)

    def _set_direction(self, graded: Graded) -> None:
        """Pass and fail say which is good. True, yes and numbers do not."""
        explicit = {text.lower() for text in self._texts.get(graded.value, ())} & {"pass", "fail", "passed", "failed"}
        if "low_is_good" in self.mapping:
            graded.low_is_good = graded.value in self._given("low_is_good")
        elif not explicit and names.is_better_low(plain_name(graded.value)):
            graded.low_is_good = True
