"""The keys for reading a transcript."""

from rehear.model.errors import RehearError
from rehear.tui.review.layout import ReviewLayout
from rehear.tui.review.prompt import Prompt


class ReadingKeys(ReviewLayout):
    def _scroll(self, rows: int) -> None:
        if self._is_covered:
            self._step(1 if rows > 0 else -1)
        else:
            (self.transcript if self.session.shown else self.summary).move(rows)

    def do_down(self) -> None:
        self._scroll(1)

    def do_up(self) -> None:
        self._scroll(-1)

    def do_page_down(self) -> None:
        self._scroll(max(self.transcript.size.height, self.summary.size.height, 3) - 2)

    def do_page_up(self) -> None:
        self._scroll(2 - max(self.transcript.size.height, self.summary.size.height, 3))

    def do_top(self) -> None:
        self.transcript.jump(to_end=False)

    def do_bottom(self) -> None:
        self.transcript.jump(to_end=True)

    def do_judge_down(self) -> None:
        self.judge.move(max(1, self.judge.size.height // 2))

    def do_judge_up(self) -> None:
        self.judge.move(-max(1, self.judge.size.height // 2))

    def do_open(self) -> None:
        if self._is_covered:
            self.do_queue()
        elif not self.transcript.toggle_in_view():
            raise RehearError("No fold is in view.")

    def do_unfold(self) -> None:
        if not self.transcript.toggle(list(range(len(self.transcript.blocks)))):
            raise RehearError("Nothing in this transcript is folded.")

    def do_evidence(self) -> None:
        if not self.transcript.quotes:
            hidden = self.session.shown and self.session.shown.judge_value is None
            raise RehearError(
                "The judge is hidden until you answer."
                if hidden
                else "The judge quotes nothing that is in the transcript."
            )
        self.say(f"Quote {self.transcript.visit(self.transcript.quotes)} of {len(self.transcript.quotes)}.")

    def do_search(self) -> None:
        def submit(text: str) -> None:
            self.transcript.search(text)
            self.prompt = None
            self.attempt(
                lambda: (
                    self.do_next_match()
                    if self.transcript.matches
                    else self.say(f"{text!r} is not in this transcript.", "warn")
                )
            )

        self._ask(Prompt("Search", submit), "Enter searches this transcript, Esc cancels.")

    def do_next_match(self, step: int = 1) -> None:
        matches, keys = self.transcript.matches, self.keymap
        if not matches:
            raise RehearError(f"Search first, with {keys['search']}.")
        self.say(
            f"Match {self.transcript.visit(matches, step)} of {len(matches)}. {keys['next_match']} next, "
            f"{keys['previous_match']} previous."
        )

    def do_previous_match(self) -> None:
        self.do_next_match(-1)
