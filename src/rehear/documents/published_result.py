"""A published result: a zip whose manifest holds the digest of everything else, and is what gets signed."""

import hashlib
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rehear.documents.ledger_file import parse_ledger
from rehear.files import yaml_file
from rehear.files.archive import Archive
from rehear.files.json_data import parse_json
from rehear.files.limits import LARGEST_DOCUMENT
from rehear.files.shape_errors import reading
from rehear.model.base import Record
from rehear.model.errors import InputError
from rehear.model.history import History
from rehear.model.ledger import Entry
from rehear.model.policy import Policy
from rehear.model.records import Run, Trial
from rehear.model.text import first_few

VERSION = 4
"""The format that is written. `publish.certified` says what each one certifies."""
_FIRST_WITH_HISTORY = 4

MANIFEST = "manifest.json"
SIGNATURE = "manifest.json.sig"
TRIALS = "trials.jsonl"
LEDGER = "ledger.jsonl"
POLICY = "policy.yaml"
HISTORY = "history.json"
SAMPLE = "sample.json"
RESULT = "result.json"
PAGE = "index.html"
CONTENTS = (TRIALS, LEDGER, POLICY, SAMPLE, RESULT, PAGE)
"""What every result holds beside its manifest. The last three are computed from the first three.

From format 4 on there is also HISTORY."""


class NewerFormatError(InputError):
    """A result was published by a newer rehear, so this one cannot say whether it holds."""


class Manifest(Record):
    rehear_result: int
    """The format's version."""
    rehear: str
    """The version of rehear that wrote it."""
    run: str
    published: str
    transcripts: bool
    publisher: str = ""
    """Who says that they published it. Formats 1 to 3 name nobody."""
    signer: str = ""
    """The fingerprint of the key that must have signed it, which the page shows. Empty if it was published unsigned."""
    files: dict[str, str]
    """SHA-256 by file name."""
    trials: dict[str, str]
    """SHA-256 of each trial's line, so that a change can be named."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def trial_digests(trials: bytes) -> dict[str, str]:
    """Return the digest of each line of trials.jsonl, by a name that tells a person which line it is."""
    return {_line_name(line, number): digest(line) for number, line in enumerate(trials.splitlines(), 1)}


def _line_name(line: bytes, number: int) -> str:
    try:
        data = parse_json(line, TRIALS)
        if "case" in data:
            return f"{data['run']} / {data['case']} / repeat {data['repeat']}"
        return f"the run {data['run']}"
    except (InputError, KeyError, TypeError):
        return f"line {number}"


def pack(target: Path, files: Mapping[str, bytes]) -> None:
    """Write files into a new zip."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in files.items():
            packed.writestr(name, data)


@dataclass
class PublishedResult:
    """A result's files, in memory."""

    manifest: Manifest
    files: dict[str, bytes]
    duplicates: int = 0
    """How many of the zip's members have the name of another."""

    @classmethod
    def open(cls, path: Path) -> "PublishedResult":
        """Read a zip. Nothing in it is checked yet, except that it has a manifest of a known format."""
        with Archive(path) as archive:
            if sum(info.file_size for info in archive.members.values()) > LARGEST_DOCUMENT:
                raise InputError(path, "it unpacks to more than the limit of 2 GB")
            manifest = _manifest_from(archive.json(MANIFEST), path)
            files = {name: archive.read(name, LARGEST_DOCUMENT) for name in archive.members if not name.endswith("/")}
            return cls(manifest, files, archive.duplicates)

    def tampering(self) -> Iterator[str]:
        """Yield a sentence for each file and trial that does not match the manifest."""
        if self.duplicates:
            yield "the zip holds two files of one name"
        yield from self._changed_files()
        yield from self._changed_trials()

    def _changed_files(self) -> Iterator[str]:
        stated = self.manifest.files
        for name in dict.fromkeys((*stated, *self.files, *CONTENTS)):
            if name not in self.files:
                yield f"{name} is missing"
            elif name in (MANIFEST, SIGNATURE):
                continue
            elif name not in stated:
                yield f"{name} was added"
            elif stated[name] != digest(self.files[name]):
                yield f"{name} was changed: its digest is not the manifest's"

    def _changed_trials(self) -> Iterator[str]:
        stated = self.manifest.trials
        present = trial_digests(self.files.get(TRIALS, b""))
        changes = {
            "changed": {name for name in stated.keys() & present.keys() if stated[name] != present[name]},
            "dropped": stated.keys() - present.keys(),
            "added": present.keys() - stated.keys(),
        }
        for change, names in changes.items():
            if names:
                yield f"in {TRIALS}, {change}: {first_few(sorted(names), 10)}"

    def records(self) -> Iterator[Run | Trial]:
        # Slow to load, and every import asks whether its file is a published result.
        from rehear.documents import run_file

        return run_file.parse(self._lines(TRIALS), TRIALS, "run", published=True)

    def entries(self) -> list[Entry]:
        return parse_ledger(self._lines(LEDGER), LEDGER)

    def policy(self) -> Policy:
        """Return the policy. Unlike a policy file, it can name no other file to be read."""
        return yaml_file.parse(self.files[POLICY].decode(errors="replace"), POLICY).validate(Policy)

    def history(self) -> History:
        """Return what the publisher's store knew of the run's past. Formats 1 to 3 tell nothing of it."""
        if self.manifest.rehear_result < _FIRST_WITH_HISTORY:
            return History()
        if HISTORY not in self.files:
            raise InputError(HISTORY, "it is missing")
        with reading(HISTORY):
            return History.model_validate(self.json(HISTORY))

    def json(self, name: str) -> Any:
        return parse_json(self.files[name], name)

    def _lines(self, name: str) -> Iterator[tuple[str, Any]]:
        for number, line in enumerate(self.files[name].splitlines(), 1):
            yield f"line {number}", parse_json(line, name, f"line {number}")


def _manifest_from(data: Any, path: Path) -> Manifest:
    # The version is looked at first, as a newer manifest may have keys that this one would refuse.
    version = data.get("rehear_result") if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise NewerFormatError(path, f"it was published by a newer rehear (format {version}); upgrade rehear")
    with reading(path, MANIFEST):
        manifest = Manifest.model_validate(data)
    if not 1 <= manifest.rehear_result <= VERSION:
        raise InputError(path, f"there is no format {manifest.rehear_result}", MANIFEST)
    return manifest
