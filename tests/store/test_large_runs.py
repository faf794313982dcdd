"""A large run's judgements are indexed after they are inserted."""

import pytest

from rehear.store import runs

from support import fails, write_lines


@pytest.mark.parametrize("is_reading", [False, True])
def test_the_tables_stay_as_they_were_and_find_every_item(space, tmp_path, monkeypatch, is_reading):
    space.import_paths(write_lines(tmp_path / "small.jsonl", fails(3)), run="small")
    file = space.store.runs_file
    schema = sorted(file.rows("select name, sql from sqlite_master"))
    half_read = file.trials(space.store.runs["small"].id)
    if is_reading:
        next(half_read)
    monkeypatch.setattr(runs, "_TRIALS_OF_A_LARGE_RUN", 5)
    space.import_paths(write_lines(tmp_path / "large.jsonl", fails(6)), run="large")
    assert sorted(file.rows("select name, sql from sqlite_master")) == schema
    for name, slots in (("small", range(0, 6, 2)), ("large", range(0, 12, 2))):
        run = space.store.runs[name].id
        expected = {items.current: [slot] for slot, items in file.items(run, slots).items()}
        assert file.slots(run, list(expected)) == expected
