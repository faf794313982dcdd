"""The key that saves a picture or an output file."""

import os
import re
from collections.abc import Callable
from itertools import count as counting
from pathlib import Path, PureWindowsPath

from rehear.model.details import Attachment
from rehear.model.errors import RehearError
from rehear.model.text import count
from rehear.tui.keys import Action, Actions
from rehear.tui.pictures.decoding import is_picture
from rehear.tui.review.display import ReviewDisplay
from rehear.tui.widgets.prompt import Prompt
from rehear.workspace.session.session import Session

_LONGEST_NAME = 60
"""In characters. With four bytes to each, it still fits the 255 bytes that file systems allow."""


class Saving:
    def __init__(self, session: Session, display: ReviewDisplay) -> None:
        self._session = session
        self._display = display

    def actions(self) -> Actions:
        return {Action.SAVE: self._choose_file}

    def _choose_file(self) -> None:
        view = self._display.required_view()
        files = self._session.details.files(self._session.run, view.slot)
        if not files:
            raise RehearError("This trial has no picture or output file to save.")
        if len(files) == 1 and not is_picture(files[0].data):
            self._display.ask(self._prompt(files[0], self._display.say))
        else:
            from rehear.tui.pictures.files_screen import FilesScreen

            self._display.cover_with(FilesScreen(files, self._prompt), self._closed)

    def _closed(self, saved: object) -> None:
        if isinstance(saved, str):
            self._display.say(saved)

    def _prompt(self, file: Attachment, then: Callable[[str], None]) -> Prompt:
        """Return the prompt for a file's path. Once the file is saved, `then` is given a sentence that says so."""

        def save(typed: str) -> None:
            # Unlike `Path`'s methods, these do not raise for an unknown user or for a name that is too long.
            path = Path(os.path.expanduser(typed))  # noqa: PTH111
            if os.path.isdir(path):  # noqa: PTH112
                path = free_path(path, file.name)
            self._session.details.save(self._session.run, file, path)
            then(f"Saved {count(len(file.data), 'byte')} as {path}.")

        return Prompt("Save as", save, before=str(free_path(Path(), file.name)))


def free_path(folder: Path, name: str) -> Path:
    """Return a path in a folder that nothing has yet, for a file with a name that came from a source.

    Whatever the name, the file is in that very folder, is not hidden, and cannot be taken for an option.
    """
    # Windows parts a path at either slash.
    last_part = PureWindowsPath(name).name
    plain = re.sub(r"[^\w.]+", "-", last_part).replace("-.", ".")
    safe = Path(plain[-_LONGEST_NAME:].strip(".-") or "file")
    numbered = (folder / f"{safe.stem}-{number}{safe.suffix}" for number in counting(2))
    path = folder / safe
    while os.path.lexists(path):
        path = next(numbered)
    return path
