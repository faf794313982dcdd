"""The preview in which a person says what an ambiguous table's columns hold."""

from rich.text import Text
from textual.app import ComposeResult

from rehear.formats.table.guess import AmbiguousError
from rehear.model.text import one_line
from rehear.present.page import Row, Section, Span
from rehear.present.terminal import Line, render
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.tui.widgets.lines import Band, Chosen, Lines

_ROLES = ("", "verdict", "output", "input", "case", "reference", "reason", "check", "run", "repeat", "labels")
_SEVERAL = ("verdict", "reason", "labels")


class MappingScreen(KeyScreen):
    """Ends its app with the mapping, or with None."""

    def __init__(self, problem: AmbiguousError) -> None:
        super().__init__()
        self._problem, self._lines = problem, Lines("page", choosable=True)
        first = problem.choices[0] if problem.choices else {}
        self._roles = {column: role for role, columns in first.items() for column in columns.split(",")}

    def compose(self) -> ComposeResult:
        yield from (Band("header"), self._lines, Band("message"), Band("keys"))

    @property
    def mapping(self) -> dict[str, str]:
        roles = dict.fromkeys(filter(None, self._roles.values()))
        return {role: ",".join(column for column in self._roles if self._roles[column] == role) for role in roles}

    def draw(self) -> None:
        self.band("header").show(Text(f" How should {one_line(self._problem.path.name)} be read?", "bold"))
        self._lines.show(self._preview, keep_place=True)
        self.say(" ".join(f"--map {role}={columns}" for role, columns in self.mapping.items()))
        self.offer([("[↑/↓]", "column"), ("[←/→]", "what it holds"), ("open", "import"), ("back", "cancel")])

    def _preview(self, width: int) -> list[Line]:
        grid, room = self._problem.grid, max(8, (width - 44) // 3)
        rows = [
            Row(
                (
                    one_line(column, 24),
                    Span(f"‹ {role} ›", "good") if (role := self._roles.get(column)) else Span("‹ guess ›", "dim"),
                    *(one_line(row.text(column), room) for row in grid.rows[:3]),
                ),
                column,
            )
            for column in grid.columns
        ]
        headings = ("column", "holds", *(row.place for row in grid.rows[:3]))
        return render([Section("", [f"{self._problem.question}."], headings, rows)], width, self.tones)

    def _turn(self, step: int) -> None:
        if isinstance(column := self._lines.choice, str):
            taken = {role for other, role in self._roles.items() if other != column} - {"", *_SEVERAL}
            roles = [role for role in _ROLES if role not in taken]
            self._roles[column] = roles[(roles.index(self._roles.get(column, "")) + step) % len(roles)]
            self.draw()

    def do_next(self) -> None:
        self._turn(1)

    def do_previous(self) -> None:
        self._turn(-1)

    def on_chosen(self, _: Chosen) -> None:
        self._turn(1)

    def do_down(self) -> None:
        self._lines.step(1)

    def do_up(self) -> None:
        self._lines.step(-1)

    def do_open(self) -> None:
        self.app.exit(self.mapping)

    def do_back(self) -> None:
        self.app.exit()
