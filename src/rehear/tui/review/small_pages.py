"""The app's own pages: help, the run picker, a judgement's history, and the closing summary."""

from itertools import groupby

from rehear.model.text import count
from rehear.present import words
from rehear.present.page import JudgementsLink, Page, Row, Section, Span
from rehear.present.verdict import verdict_page
from rehear.review.resolve import not_undone
from rehear.scoring.gates.rulings import rule_on_gates
from rehear.scoring.gates.verdicts import verdict_of
from rehear.tui.keys import Keymap
from rehear.workspace.operations import reporting
from rehear.workspace.session.session import Session
from rehear.workspace.session.visibility import JudgementView


def help_page(keymap: Keymap) -> Page:
    page = [
        Section(group, rows=[Row((Span("  ".join(key.keys), "accent"), key.help)) for key in keys])
        for group, keys in groupby(keymap.table, key=lambda key: key.group)
    ]
    glyphs = (
        "· to do",
        "✓ confirmed",
        "✗ overturned",
        "+ answered",
        "? disputed",
        "… waiting for a second reviewer",
    )
    return [
        *page,
        Section(
            "In the queue",
            ["   ".join(glyphs), "In the case's grid, a value that a person settled is underlined."],
        ),
        Section(
            "Filters",
            [
                'Terms combine: check:tone country:FR is:overturned run:v7 case:"row 12" refund',
                (
                    "is: takes open, decided, confirmed, overturned, disputed, queued, unqueued, pass, fail, "
                    "no-answer, suspect or canary."
                ),
            ],
        ),
        Section(
            "The mouse",
            ["The wheel scrolls any pane; a click opens a row or a fold. Hold Shift to select text."],
        ),
    ]


def runs_page(session: Session) -> Page:
    rows = []
    for name, stored in session.store.runs.items():
        done, asked = session.progress(name)
        state = Span("done", "good") if done == asked else Span(f"{asked - done:,} to do", "warn")
        model = "" if session.viewer_of(name).masked else stored.run.subject.get("model", "")
        about = " · ".join(
            filter(None, (stored.run.date[:10], model, "diagnostic" * (stored.run.role == "diagnostic")))
        )
        cells = (
            Span(session.title_of(name), "strong" if name == session.run else ""),
            f"{done:,}/{asked:,}",
            state,
            Span(about, "dim"),
        )
        rows.append(Row(cells, JudgementsLink(name, -1, "")))
    return [Section("", columns=("run", "decided", "", ""), rows=rows)]


def item_history(shown: JudgementView) -> Page:
    live, kept = {d.id for d in shown.resolution.live}, {d.id for d in not_undone(shown.decisions)}
    rows = []
    for d in shown.decisions:
        passes = shown.scale.passes(d.value)
        what = (
            Span(words.value_word(d.value, passes), words.side_tone(passes))
            if d.value
            else Span({"retract": "undo"}.get(d.action, d.action))
        )
        state = (
            ""
            if d.action == "retract"
            else "undone"
            if d.id not in kept
            else "stands"
            if d.id in live or d.action == "note"
            else "replaced"
        )
        saw = {True: "judge on view", False: "blind", None: ""}[d.view.judge] + ", adjudicated" * d.adjudicates
        rows.append(
            Row(
                (d.time[:16].replace("T", " "), d.reviewer, what, state, Span(saw.strip(", "), "dim")),
                note=d.reason + f" → {d.correction}" * bool(d.correction),
            )
        )
    page = [
        Section(
            "Decisions",
            ["Nobody has decided this yet."] * (not rows),
            ("time (UTC)", "who", "", "", ""),
            rows,
        )
    ]
    for grade in shown.grades:
        title = (
            f"{grade.judge}: {words.value_word(grade.value, shown.scale.passes(grade.value))}"
            + " (to measure noise)" * grade.noise
        )
        page.append(
            Section(
                title,
                list(filter(None, (grade.error, grade.reason[:100_000], grade.quote and f"Quote: {grade.quote}"))),
            )
        )
    return page


def sitting_sentence(session: Session) -> str:
    made = ", ".join(f"{number:,} {kind}" for kind, number in session.made.items() if number)
    return f"In this sitting: {made}." if made else "Nothing was decided in this sitting."


def finished_sentence(session: Session, run: str) -> str:
    state = session.store.state(run)
    verdict = (
        None
        if session.viewer_of(run).blind
        else verdict_of(state, [r.outcome for r in rule_on_gates(state, session.store.baseline(run))])
    )
    return f"{session.title_of(run)} is done" + (f": {verdict.upper()}." if verdict else ".")


def closing_page(session: Session, *, brief: bool = False) -> Page:
    done, asked = session.progress(session.run)
    left = sum(total - finished for finished, total in map(session.progress, session.runs))
    sentences: list[str | Span] = [sitting_sentence(session)]
    sentences.append(
        f"{count(left, 'judgement')} left to do." if left else Span("There is nothing left for you to decide.", "good")
    )
    page = [Section("Summary", sentences)]
    if session.figures_hidden or session.viewer.masked:
        return [*page, Section(session.title_of(session.run), [f"{done:,} of {asked:,} decided."])]
    result = verdict_page(reporting.result(session.store, session.run))
    return page + (
        [result[0], *(Section("", s.sentences) for s in result if s.title == "Pass rate")] if brief else result
    )
