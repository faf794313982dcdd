"""On every public source, the first screen has the task, the question, the deciding act and the conclusion."""

import re

import pytest

from rehear.model.task import heart_of, task_of
from rehear.tui.typeset.text import one_line_of

from support import DATA, needs_data, opened

SOURCES = [
    *(DATA / name for name in ("tau-airline/trials.jsonl", "nq301/answers.jsonl", "lend-an-ear/conversations.jsonl")),
    *sorted(source for source in DATA.glob("formats/*/*") if source.parent.name != "LICENSES"),
]
WITHOUT_JUDGEMENTS = {"simpleqa-header", "unscored", "zstd-retry"}


def letters(text):
    return "".join(re.findall(r"[^\W_]", text))


def text_of(pane):
    return letters(" ".join(pane.render_line(y).text for y in range(pane.size.height)))


def missing_from_first_screen(app):
    view, panes = app.session.view, app.review.panes
    transcript = panes.transcript
    chosen = transcript.blocks[transcript.chosen]
    reason = letters(one_line_of(view.grade.reason, 100_000)) if view.grade else ""
    task = letters(one_line_of(heart_of(task_of(view.trial)), 40))
    judge = text_of(panes.side.judge)
    found = {
        "task": task and task in text_of(panes.brief),
        "question": letters(one_line_of(view.check.question, 40)) in text_of(panes.brief),
        "act": chosen.is_output or bool(transcript.quotes) or not view.trial.has_output,
        "conclusion": reason[-25:] in judge or (reason[:25] in judge and reason[:2].lower() in ("ye", "no")),
    }
    return [what for what, is_there in found.items() if not is_there]


@needs_data
@pytest.mark.parametrize("size", [(80, 24), (140, 42)], ids=["small", "large"])
@pytest.mark.parametrize(
    "source",
    [source for source in SOURCES if source.name not in WITHOUT_JUDGEMENTS],
    ids=lambda source: f"{source.parent.name}/{source.name}",
)
async def test_the_first_screen_of_a_public_source(space, source, size):
    space.import_paths(source)
    space.sample(seed="test")
    async with opened(space, size) as after:
        assert missing_from_first_screen(after.app) == [], await after()
