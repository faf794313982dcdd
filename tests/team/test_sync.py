"""Stores that sync with one database end with the same runs and the same ledger."""

import json
from contextlib import ExitStack
from pathlib import Path

import pytest

from rehear.model.errors import RehearError
from rehear.model.ledger import TagRename
from rehear.store.team import schema
from rehear.store.team.rows import RunVersion
from rehear.store.team.team_file import InStep
from rehear.workspace import Workspace
from rehear.workspace.operations.team.run_plan import step_for

from postgres_server import PASSWORD
from support import ROOT, fails, review_all, trial, write_lines


@pytest.fixture
def other():
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(Workspace(name))


@pytest.fixture
def team(database, space, load):
    """A database to which the usual store has sent a run."""
    load(fails())
    space.sync(database.url())
    database.allow_reviewers()
    return database


def ids(space):
    return {entry.id for entry in space.store.ledger.entries}


def cases(space):
    return space.store.judged_run("r").index.cases


def test_a_new_store_gets_all_that_the_first_has(database, space, rehear, other):
    space.import_paths(ROOT / "store/insurance.jsonl", policy=ROOT / "evals/insurance/policy.yaml")
    space.import_paths(write_lines(Path("odd.jsonl"), [trial("nul\0 \u2028 é", "fail", said="line\nbreak\0")]))
    review_all(space, run="r")
    space.rename_run("r", "odd")
    rehear("sync", database.url())
    assert "Fetched insurance-v7, odd." in rehear("sync", database.url(), "--store", "second").stdout
    second = other("second")
    assert json.dumps(second.report()) == json.dumps(space.report()) and second.queue() == space.queue()
    assert rehear("show", "fr-no-advice", "--store", "second").stdout == rehear("show", "fr-no-advice").stdout
    assert "sent: 0; received: 0" in rehear("sync", "--store", "second").stdout


def test_reports_give_the_role_beside_the_name(team, space, rehear, other):
    second = other("second")
    second.sync(team.url("second"))
    second.decide("r", "c0", 1, "k", "fail", reviewer="the lead, they claim")
    second.sync()
    space.sync()
    (reviewer,) = space.report("r")["runs"][0]["people"]["reviewers"]
    assert reviewer["roles"] == ["second"]
    assert "the lead, they claim (role second)" in rehear("report").stdout


@pytest.mark.parametrize(
    "statement",
    [
        "delete from rehear.entries",
        "update rehear.entries set content = ''",
        "truncate rehear.entries",
        "drop table rehear.entries",
        "insert into rehear.entries (id, kind, content, format, role) values ('1', 'k', '', 1, 'lead')",
        "delete from rehear.runs",
        "update rehear.run_parts set data = ''",
        "update rehear.team set format = 9",
        "delete from rehear.leases",
    ],
)
def test_a_reviewer_can_only_add(team, statement):
    import psycopg

    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        team.sql(statement, "first")


def test_who_may_do_what_is_said(database, rehear):
    assert "owner must run `rehear sync`" in rehear("sync", database.url("first"), code=2).stderr
    rehear("sync", database.url())
    assert "grant usage on schema rehear to stranger;" in rehear("sync", database.url("stranger"), code=2).stderr


@pytest.mark.parametrize("form", ["postgresql://lead:{}@127.0.0.1:{}/{}", "password={} port={} dbname={} user=lead"])
def test_a_password_is_neither_stored_nor_shown(database, rehear, monkeypatch, form):
    monkeypatch.delenv("PGPASSWORD")
    monkeypatch.setenv("PGHOST", "127.0.0.1")
    said = rehear("sync", form.format(PASSWORD, database.server.port, database.name)).output
    said += rehear("sync", form.format("a-wrong-secret", database.server.port, database.name), code=2).output
    assert "PGPASSWORD" in rehear("sync", code=2).stderr
    stored = b"".join(path.read_bytes() for path in Path(".rehear").iterdir()).decode(errors="replace")
    assert PASSWORD not in said + stored and "a-wrong-secret" not in said + stored


@pytest.mark.parametrize("url", ["postgresql://a:se@cret@127.0.0.1/b", "postgres://a:se/cret@127.0.0.1/b", "a:cret@b"])
def test_an_address_that_cannot_be_read_is_not_repeated(database, rehear, url):
    assert "cret" not in rehear("sync", url, code=2).output


def test_an_entry_that_commits_late_is_not_missed(team, space):
    from rehear.store.team.address import Address
    from rehear.store.team.server import TeamServer

    add = "insert into rehear.entries (id, kind, content, format) values ('{}', '', '', 1)"
    with TeamServer(Address.parse(team.url())) as server, team.server.connect("first", team.name) as slow:
        _, moment = server.news(None)
        slow.execute(add.format("early"))
        team.sql(add.format("late"), "second")
        found, moment = server.news(moment)
        assert found == {"late": "second"}
        slow.commit()
        found, moment = server.news(moment)
        assert found == {"early": "first"} and server.news(moment)[0] == {}


def test_a_forged_entry_is_passed_over_and_a_newer_one_asks_for_an_upgrade(team, space, rehear):
    before = ids(space)
    content = json.dumps(TagRename(time="", old="a", new="b", reviewer="x").content())
    add = "insert into rehear.entries (id, kind, content, format) values ('{}', 'tag rename', '{}', {})"
    team.sql(add.format("0" * 32, content, 2), "second")
    assert "Passed over 1 record" in rehear("sync").stderr and ids(space) == before
    team.sql(add.format("1" * 32, "{}", 99))
    assert "Upgrade rehear" in rehear("sync", code=2).stderr


def test_the_schema_is_migrated_by_its_owner_and_a_newer_one_is_refused(team, space, other, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "alter table rehear.team add note text"])
        with pytest.raises(RehearError, match="owner must run"):
            other("second").sync(team.url("second"))
        space.sync()
        other("second").sync(team.url("second"))
        assert ids(other("second")) == ids(space)
    with pytest.raises(RehearError, match="newer rehear"):
        space.sync()


def test_a_server_that_lost_everything_is_filled_again(team, space, other):
    review_all(space)
    space.sync()
    team.sql("drop schema rehear cascade")
    space.sync()
    second = other("second")
    second.sync(team.url())
    assert second.report() == space.report()


def test_a_new_version_replaces_the_old_one_everywhere(team, space, load, other):
    second = other("second")
    second.sync(team.url("second"))
    for size in (3, 5):
        load(fails(size))
        space.sync()
        second.sync()
        assert len(cases(second)) == size
    versions = team.sql("select digest, replaces from rehear.runs order by added")
    assert [replaces for _, replaces in versions] == ["", versions[0][0], versions[1][0]]


@pytest.mark.parametrize(("option", "size"), [("--fetch", 3), ("--send", 4)])
def test_two_new_versions_overwrite_nothing_until_someone_chooses(team, space, load, other, rehear, option, size):
    second = other("second")
    second.sync(team.url("second"))
    load(fails(3))
    space.sync()
    second.import_paths(write_lines(Path("theirs.jsonl"), fails(4)))
    assert "which lead sent" in rehear("sync", "--store", "second", code=1).stderr
    assert len(cases(second)) == 4
    rehear("sync", option, "r", "--store", "second")
    space.sync()
    assert len(cases(second)) == len(cases(space)) == size


def test_a_run_that_a_fresh_store_trims_is_disclosed_by_the_rest(team, space, other, rehear):
    other("second").import_paths(write_lines(Path("trimmed.jsonl"), [trial("c9", "pass"), *fails(1)]))
    rehear("sync", team.url("second"), "--send", "r", "--store", "second")
    space.sync()
    assert "4 cases (c1, c2, c3, c4)" in rehear("publish", "-o", "r.zip").stderr + rehear("verify", "r.zip").stdout


def test_removing_a_run_is_local(team, space, other, rehear):
    second = other("second")
    second.sync(team.url("second"))
    Path("runs.jsonl").unlink()
    assert "rehear sync --fetch r" in rehear("runs", "remove", "r", "--store", "second").stdout
    second.sync()
    space.sync()
    assert (second.runs(), space.runs()) == ([], ["r"])
    rehear("sync", "--fetch", "r", "--store", "second")
    assert second.report() == space.report()


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"damaged" * 1000)])
def test_a_runs_file_that_was_lost_is_fetched_again(team, rehear, lose):
    rehear("sync", team.url("second"), "--store", "second")
    lose(Path("second/runs.db"))
    assert "Fetched r." in rehear("sync", "--store", "second").stdout


def test_a_check_that_one_reviewer_names_reaches_the_others(team, space, other, rehear):
    second = other("second")
    second.sync(team.url("second"))
    rehear("check", "short: Is it short?", "--case", "c0")
    space.sync()
    second.sync()
    assert "short" in {entry["check"] for entry in second.queue()}


FIRST, SECOND = RunVersion("1", "r", "", "a"), RunVersion("2", "r", "1", "b")


@pytest.mark.parametrize(
    ("content", "agreed", "step"),
    [
        (None, None, "fetch"),
        ("a", None, "fetch"),
        ("b", None, "in step"),
        ("c", None, "conflict"),
        ("a", InStep("1", "a"), "fetch"),
        ("c", InStep("1", "a"), "conflict"),
        ("a", InStep("2", "b"), "send"),
        ("c", InStep("3", "c"), "conflict"),
    ],
)
def test_what_is_done_with_a_run(content, agreed, step):
    assert step_for(content, agreed, [FIRST, SECOND]) == step
