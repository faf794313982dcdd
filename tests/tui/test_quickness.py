"""What keeps opening and a key press quick, checked by counting work and not by timing it."""

import random
import sys

import pytest
from rich.text import Text
from textual.app import App
from textual.widgets import Static

from rehear.model.errors import StoreError
from rehear.scoring import cases
from rehear.scoring.gates import measures
from rehear.store.ledger import LedgerFile
from rehear.tui.theme import THEMES
from rehear.tui.widgets.pane import Pane
from rehear.workspace import Workspace
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import Answer

from support import Terminal, fails, trial

CONFIRM = Answer("answer", "fail")


def commits(store):
    """SQLite counts them in the file's header."""
    return int.from_bytes(store.ledger_file.path.read_bytes()[24:28])


def leased(store):
    return [item for (item,) in store.ledger_file.rows("select item from leases")]


def test_a_decision_and_the_next_lease_are_one_commit(space, load):
    load([trial(f"c{case}", "fail", "fail", repeat=repeat) for case in range(3) for repeat in (1, 2)])
    session = Session(space.store, "me")
    for _ in range(11):
        before = commits(space.store)
        session.record(CONFIRM)
        assert (commits(space.store), leased(space.store)) == (before + 1, [session.view.item])


def test_a_commit_that_fails_leaves_the_decision_unmade_and_the_lease_where_it_was(space, load, monkeypatch):
    load(fails())
    session = Session(space.store, "me")
    item = session.view.item
    lease = LedgerFile.lease_first_free

    def lease_and_fail(ledger_file, items):
        lease(ledger_file, items)
        raise StoreError("the disk is full")

    monkeypatch.setattr(LedgerFile, "lease_first_free", lease_and_fail)
    with pytest.raises(StoreError):
        session.record(CONFIRM)
    session.refresh()
    assert (session.view.item, leased(space.store), space.store.ledger.decisions) == (item, [item], [])


@pytest.fixture
def gated(load):
    policy = "gates: [{measure: pass_share, at_least: 0.5}]"
    load([trial(f"c{case}", "pass" if case % 3 else "fail") for case in range(18)], policy)


def test_confirming_counts_nothing_that_was_prepared(space, gated, monkeypatch):
    session = Session(space.store, "me")
    counted = []
    monkeypatch.setattr(measures, "case_bounds", lambda *given: counted.append(given) or cases.case_bounds(*given))
    session.prepare()
    assert len(counted) == 2
    session.record(CONFIRM)
    assert session.standing().groups and session.case().effect.gates
    assert len(counted) == 2


def test_preparing_changes_no_figure_whatever_key_follows(space, gated):
    session = Session(space.store, "me")
    for value in ("fail", "pass", "pass", "fail", "pass"):
        session.prepare()
        session.record(Answer("answer", value, reason="because"))
        with Workspace(space.store.folder) as fresh:
            unprepared = Session(fresh.store, "me")
            unprepared.open(session.view.slot)
            assert (session.standing(), session.case()) == (unprepared.standing(), unprepared.case())
            unprepared.close()


def test_the_first_screen_imports_no_reader_report_or_team(space, gated):
    script = (
        "import sys; from rehear.cli import main; from rehear.tui.review.guard import Guard\n"
        "Guard.painted = lambda *_: print(*sys.modules, 'END', file=sys.__stdout__, flush=True)\n"
        "main()"
    )
    with Terminal("review", "--store", space.store.folder, command=[sys.executable, "-c", script]) as terminal:
        terminal.expect(" END")
    loaded = set(terminal.output.decode().split())
    assert "rehear.workspace.session.session" in loaded
    late = ["formats.discover", "scoring.reports.result", "workspace.session.filters", "store.team.server"]
    late += ["tui.diff.screen", "tui.pictures.files_screen", "tui.typeset.latex"]
    assert not loaded & {"yaml", "psycopg", "fsspec", *(f"rehear.{name}" for name in late)}


class Blank(Pane):
    def strips(self, rows, width, styles):
        return []


@pytest.mark.parametrize("border", ["border: round $primary", "border-top: solid $primary"])
async def test_a_pane_draws_its_frame_as_textual_would(border):
    class Frames(App):
        CSS = f"Blank, Static {{ width: 16; height: 3; padding-left: 1; {border}; }}"

        def compose(self):
            return [Blank("ours"), Static(id="theirs")]

    app = Frames()
    app.register_theme(THEMES["dark"])
    async with app.run_test(size=(16, 6)) as pilot:
        ours, theirs = app.query_one(Blank), app.query_one(Static)
        for caption in ("", "short", "a\tb\nc", "just ten..", "far too long to fit there", "x漢字漢字漢字漢字漢字"):
            ours.set_title(Text(caption))
            ours.set_subtitle(Text(caption))
            theirs.border_title = theirs.border_subtitle = Text(caption)
            await pilot.pause(0)
            lines = [strip.text for strip in app.screen._compositor.render_strips()]
            assert lines[:3] == lines[3:]


def test_passing_over_finished_cases_misses_nothing(space, load):
    load([trial(f"c{case}", *["fail"] * (1 + case % 11)) for case in range(12)])
    session = Session(space.store, "me")
    listed = list(session.listing.after(None))
    for decided in random.Random(0).sample(listed, len(listed)):
        session.open(decided)
        session.record(CONFIRM)
        listing = session.listing
        to_do = [slot for slot in listing.after(decided) if listing.to_do >> slot & 1]
        assert list(listing.to_do_after(decided)) == to_do
