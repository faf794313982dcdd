"""One check on one case, in two runs."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from rehear.model.text import one_line, visible
from rehear.present.page import JudgementsLink, SideBySideLink
from rehear.present.terminal import Line, wrap
from rehear.review.quotes import quotes
from rehear.tui.review.judge_pane import answer_text, verdict_title
from rehear.tui.transcript.pane import TranscriptPane
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.tui.widgets.lines import Band, Lines
from rehear.workspace.session.session import Session
from rehear.workspace.session.visibility import JudgementView, show


class SideBySideScreen(KeyScreen):
    def __init__(self, session: Session, pair: SideBySideLink) -> None:
        super().__init__()
        sides = ((pair.before, pair.before_slot), (pair.after, pair.after_slot))
        self._shown = [
            show(session.store, session.store.state(run), slot, session.viewer_of(run)) for run, slot in sides
        ]
        self._titles = [session.title_of(run) for run, _ in sides]
        self._panes = [TranscriptPane(side) for side in ("before", "after")]
        self._reasons = [Lines(f"{side}-reason") for side in ("before", "after")]

    def compose(self) -> ComposeResult:
        yield Band("header")
        with Horizontal():
            yield from (Vertical(*side) for side in zip(self._panes, self._reasons, strict=True))
        yield from (Band("message"), Band("keys"))

    def on_mount(self) -> None:
        for pane, shown, title in zip(self._panes, self._shown, self._titles, strict=True):
            pane.title = f"{pane.id}: {one_line(title)}, repeat {shown.place.repeat}"
            pane.show(shown.trial, quotes(shown.grade) if shown.grade else [])

    def draw(self) -> None:
        after = self._shown[1]
        self.band("header").show(
            Text.assemble(
                " ",
                (one_line(after.check.question), "bold"),
                (f"  {one_line(after.place.case)}", self.tones["dim"]),
            )
        )
        for pane, lines, shown in zip(self._panes, self._reasons, self._shown, strict=True):
            pane.redraw()
            lines.border_title = verdict_title(shown, self.tones)
            lines.show(partial(self._reason, shown))
        self.band("message").show(Text())
        self.offer(
            [
                ("[↑/↓]", "scroll both"),
                ("unfold", "folds"),
                ("open", "review the later one"),
                ("back", "back"),
            ]
        )

    def _reason(self, shown: JudgementView, width: int) -> list[Line]:
        texts = [answer_text(answer, shown, self.tones) for answer in shown.resolution.live]
        texts += [Text(visible(shown.grade.reason[:6000]))] if shown.grade else []
        return [Line(row) for text in texts for row in wrap(text, width)]

    def act(self, action: str) -> None:
        page = self._panes[0].size.height - 2
        rows = {"down": 1, "up": -1, "page_down": page, "page_up": -page}
        if action == "open":
            after = self._shown[1]
            self.dismiss(JudgementsLink(after.place.run, 1 << after.slot, after.place.case))
        elif action not in (*rows, "top", "bottom", "unfold", "judge_down", "judge_up"):
            super().act(action)
        for pane, reason in zip(self._panes, self._reasons, strict=True):
            if action in rows:
                pane.move(rows[action])
            elif action in ("top", "bottom"):
                pane.jump(action == "bottom")
            elif action in ("judge_down", "judge_up"):
                reason.move(3 if action == "judge_down" else -3)
            elif action == "unfold":
                pane.toggle(list(range(len(pane.blocks))))
