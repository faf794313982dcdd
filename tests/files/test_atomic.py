"""A write that is killed at any step leaves the original or the whole copy, and the next one clears up after it."""

import fcntl
import itertools
import os
import shutil
import sys
from pathlib import Path

import pytest
from killing import before_step, exit_code_of

from rehear.files import atomic
from rehear.files.atomic import replacing, write_text
from rehear.model.errors import InputError


def make(path, text, is_folder):
    for file in (path / "a", path / "inner/b") if is_folder else (path,):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)


def held(path):
    if path.is_dir():
        return "+".join(file.read_text() for file in path.rglob("*") if file.is_file())
    return path.read_text() if path.exists() else None


def leftovers(folder="."):
    return list(Path(folder).glob(".rehear-*"))


@pytest.mark.parametrize(("is_folder", "can_swap"), [(False, True), (True, True), (True, False)])
def test_killed_at_every_step(monkeypatch, is_folder, can_swap):
    target, backup = Path("here/source"), Path("here/backup")
    old, new = ("old+old", "new+new") if is_folder else ("old", "new")
    if not can_swap:
        monkeypatch.setattr(atomic, "_swap_atomically", lambda first, second: False)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)

    def work():
        with replacing(target, keep=lambda: backup) as scratch:
            make(scratch, "new", is_folder)

    states, littered = set(), 0
    for step in itertools.count(1):
        shutil.rmtree("here", ignore_errors=True)
        make(target, "old", is_folder)
        inode = target.stat().st_ino
        if (code := exit_code_of(work, before_step(step))) >= 0:
            break
        littered += bool(leftovers("here"))
        state = held(target), held(backup)
        states.add(state)
        write_text(Path("here/other"), "")
        assert (held(target), held(backup), leftovers("here")) == (*state, [])
    between_two_renames = set() if can_swap else {(None, old)}
    assert states == {(old, None), (old, old), (new, old)} | between_two_renames
    assert (code, held(target), held(backup), leftovers("here")) == (0, new, old, [])
    assert littered > 10
    assert not is_folder or backup.stat().st_ino == inode


def test_a_swap_that_fails_half_way_puts_the_original_back(monkeypatch):
    rename = Path.rename

    def refuse_the_copy(path, to):
        if path.name.endswith(".new"):
            raise PermissionError(13, "Permission denied")
        return rename(path, to)

    make(Path("source"), "old", is_folder=True)
    monkeypatch.setattr(atomic, "_swap_atomically", lambda first, second: False)
    monkeypatch.setattr(Path, "rename", refuse_the_copy)
    with pytest.raises(InputError, match="denied"), replacing(Path("source"), keep=lambda: Path("backup")) as scratch:
        make(scratch, "new", is_folder=True)
    assert (held(Path("source")), list(Path().iterdir())) == ("old+old", [Path("source")])


def test_a_live_writers_scratch_folder_is_left_alone_however_old():
    with replacing(Path("slow")) as scratch:
        scratch.write_text("kept")
        for path in leftovers():
            os.utime(path, (0, 0))
        write_text(Path("by this process"), "")
        assert exit_code_of(lambda: write_text(Path("by another"), "")) == 0
    assert (held(Path("slow")), leftovers()) == ("kept", [])


def test_a_writer_whose_lock_is_cleared_before_it_is_taken_claims_another(monkeypatch):
    flock = fcntl.flock

    def after_another_writer(*arguments):
        monkeypatch.setattr(fcntl, "flock", flock)
        write_text(Path("other"), "")
        flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", after_another_writer)
    with replacing(Path("mine")) as scratch:
        assert Path(f"{scratch.parent}.lock").exists()
        scratch.write_text("")


def test_of_folders_with_no_lock_only_an_older_releases_old_one_is_removed():
    for name in (".rehear-partial-0000000a", ".rehear-partial-0000000b", ".rehear-partial-mine", "linked"):
        make(Path(name), "x", is_folder=True)
    Path(".rehear-partial-0000000c").symlink_to("linked")
    for name in (".rehear-partial-0000000a", ".rehear-partial-mine", "linked", ".rehear-partial-0000000c"):
        os.utime(name, (0, 0), follow_symlinks=False)
    write_text(Path("new"), "")
    assert sorted(path.name.split("-")[-1] for path in leftovers()) == ["0000000b", "0000000c", "mine"]
    assert held(Path("linked")) == "x+x"


@pytest.mark.parametrize("is_folder", [False, True])
def test_on_macos_the_drives_cache_is_emptied_before_and_after_the_rename(monkeypatch, is_folder):
    target, calls = Path("target"), []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, command: calls.append((command, target.exists())))
    with replacing(target) as scratch:
        make(scratch, "new", is_folder)
    assert calls == [(51, False), (51, True)]
