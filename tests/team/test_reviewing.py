"""Reviewing through a team's database, with the app keeping in step in the background."""

import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from rehear.workspace import Workspace
from rehear.workspace.operations.team import background
from rehear.workspace.operations.team.connecting import address_for
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import Answer, ReadingPlace

from support import Terminal, fails, trial, write_lines

CONFIRM = Answer("answer", "fail")


@pytest.fixture
def sitting(database, space, load, monkeypatch):
    """Open a session on a new store, in a team that has 30 fails to review."""
    monkeypatch.setattr(background, "_ROUND_SECONDS", 0.05)
    monkeypatch.setattr(background, "_RETRY_SECONDS", 0.05)
    load(fails(30))
    space.sync(database.url())
    database.allow_reviewers()
    with ExitStack() as stack:

        def sitting(name, role="first"):
            own = stack.enter_context(Workspace(name))
            own.sync(database.url(role))
            session = Session(
                own.store, name, team=background.BackgroundSync(Path(name), address_for(Path(name), None), name)
            )
            stack.callback(session.close)
            return session

        yield sitting


def until(condition, *sessions):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
        for session in sessions:
            session.refresh()


def decided_cases(space):
    space.sync()
    return sorted(made.place.case for made in space.store.ledger.decisions)


def test_no_two_people_are_handed_one_item(sitting, space):
    sessions = [sitting(name) for name in "abcd"]

    def all_done():
        on_view = [session.view.item for session in sessions if session.view]
        assert len(on_view) == len(set(on_view))
        for session in sessions:
            if session.view:
                session.record(CONFIRM)
        return not any(session.progress().left for session in sessions)

    until(all_done, *sessions)
    assert decided_cases(space) == sorted(f"c{n}" for n in range(30))


def test_the_last_item_waits_with_whoever_has_it_and_is_freed_when_they_leave(sitting):
    slow, quick = sitting("slow"), sitting("quick")
    until(lambda: slow.view is not None, slow)
    held = slow.view.item

    def only_one_left():
        if quick.view:
            assert quick.view.item != held
            quick.record(CONFIRM)
        return quick.progress().left == 1

    until(only_one_left, slow, quick)
    assert quick.view is None and quick.closing_page()[0].title == "Waiting for the team"
    slow.close()
    until(lambda: quick.view is not None, quick)
    assert quick.view.item == held


def test_reviewing_goes_on_while_the_server_is_down(sitting, space, database):
    first, second = sitting("a"), sitting("b", "second")
    until(lambda: first.team().others and second.team().others and first.view and second.view, first, second)
    database.server.kill()
    try:
        until(lambda: not first.team().is_online and not second.team().is_online)
        for _ in range(5):
            first.record(CONFIRM)
            second.record(CONFIRM)
        assert first.team().unsent == 5
    finally:
        database.server.start()
    until(
        lambda: first.team().is_online and first.progress() == second.progress() and first.progress().done > 5,
        first,
        second,
    )
    until(lambda: len(decided_cases(space)) == 10)


def test_a_key_does_not_wait_for_a_server_that_has_gone_silent(sitting, space, database, monkeypatch):
    session = sitting("a")
    until(lambda: session.view is not None, session)
    monkeypatch.setattr(background, "_SILENCE_SECONDS", 0.3)
    with database.server.frozen():
        for _ in range(8):
            until(lambda: session.view is not None, session)
            session.record(CONFIRM)
        until(lambda: not session.team().is_online)
    until(lambda: len(decided_cases(space)) == 8)


def test_a_new_run_arrives_while_the_app_is_open(sitting, space):
    session = sitting("a")
    space.import_paths(write_lines(Path("next.jsonl"), [trial("c", "fail", run="next")]))
    space.sync()
    # A decision may take the run in before any refresh does.
    with Workspace("a") as same_store:
        until(lambda: "next" in same_store.store.runs, same_store.store)
    session.record(CONFIRM)

    def has_come_to_it():
        if session.view and session.run == "r":
            session.record(CONFIRM)
        return session.view and session.run == "next"

    until(has_come_to_it, session)


def test_those_who_open_during_an_outage_share_the_queue_out(sitting, space, database):
    for name, case in (("a", "c0"), ("b", "c1")):
        space.decide("r", case, 1, "k", "fail", reviewer=name)
    space.sync()
    handed = []
    for name in "ab":
        with Workspace(name) as own:
            own.sync(database.url())
    for name in "ab":
        with Workspace(name) as own:
            with database.server.frozen():
                link = background.BackgroundSync(Path(name), address_for(Path(name), None), name)
                link.problem = "It is down."
                session = Session(own.store, name, team=link)
                for _ in range(5):
                    handed.append(session.view.item)
                    session.record(CONFIRM)
            session.close()
    assert len(set(handed)) == 10


def test_a_half_read_transcript_is_not_resumed_once_another_has_it(sitting):
    away = sitting("a")
    until(lambda: away.view is not None, away)
    slot = away.view.slot
    away.keep_place(ReadingPlace(1, 0, 1, ()))
    away.close()
    other = sitting("b")
    until(lambda: other.view is not None, other)
    assert other.view.slot == slot
    back = sitting("a")
    until(lambda: back.view is not None, back)
    assert back.view.slot != slot and back.resumed is None


def test_opening_by_hand_what_another_has_is_said(sitting):
    first, second = sitting("a"), sitting("b")
    until(lambda: first.view and second.view, first, second)
    second.open(first.view.slot)
    until(lambda: second.team().is_open_elsewhere, first, second)
    assert not first.team().is_open_elsewhere


def test_the_address_is_all_that_a_new_reviewer_types(sitting, space, database):
    with Terminal("review", "--team", database.url("second"), "--store", "new") as terminal:
        terminal.expect("confirm")
        terminal.settle()
        terminal.send("c")
        terminal.expect("Saved")
        until(lambda: len(decided_cases(space)) == 1)
        database.server.kill()
        try:
            terminal.expect("team offline")
        finally:
            database.server.start()
        terminal.expect("Back in step")
