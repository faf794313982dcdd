"""`Workspace.trial` says why a trial is not there."""

import pytest

from rehear.model.errors import RehearError, RunReplacedError
from rehear.workspace import Workspace

from support import trial, write_lines


@pytest.fixture(autouse=True)
def run(space, tmp_path):
    lines = [trial("refund", "fail"), trial("refund", "pass", repeat=2), trial("ungraded")]
    space.import_paths(write_lines(tmp_path / "r.jsonl", lines))


@pytest.mark.parametrize(
    ("case", "repeat", "message"),
    [
        ("refnud", 1, "The run r has no case 'refnud' (did you mean 'refund'?)."),
        ("ungradde", 1, "The run r has no case 'ungradde' (did you mean 'ungraded'?)."),
        ("refund", 3, "The case 'refund' of r has no repeat 3. It has 1, 2."),
        ("ungraded", 2, "The case 'ungraded' of r has no repeat 2. It has 1."),
    ],
)
def test_an_unknown_case_or_repeat_is_named(space, case, repeat, message):
    with pytest.raises(RehearError) as refusal:
        space.trial("r", case, repeat)
    assert str(refusal.value) == message


def test_a_trial_with_no_grades_is_found(space):
    assert space.trial("r", "ungraded").grades == ()


def test_a_run_that_is_replaced_meanwhile_says_so(space, tmp_path, monkeypatch):
    runs_file = space.store.runs_file
    read_trial = runs_file.trial

    def replace_then_read(*arguments):
        with Workspace(tmp_path / ".rehear") as other:
            other.import_paths(write_lines(tmp_path / "r.jsonl", [trial("refund", "pass")]))
        return read_trial(*arguments)

    monkeypatch.setattr(runs_file, "trial", replace_then_read)
    with pytest.raises(RunReplacedError, match="imported again"):
        space.trial("r", "refund")
