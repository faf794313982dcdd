"""A published result: a zip whose manifest holds the digest of everything else, and is what gets signed."""

import hashlib
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rehear.documents import run_file
from rehear.documents.ledger_file import parse_ledger
from rehear.files import yaml_file
from rehear.files.archive import Archive
from rehear.files.json_data import parse_json
from rehear.files.limits import LARGEST_DOCUMENT
from rehear.files.shape_errors import reading
from rehear.model.base import Record
from rehear.model.errors import InputError
from rehear.model.ledger import Entry
from rehear.model.policy import Policy
from rehear.model.records import Run, Trial
from rehear.model.text import first_few

VERSION = 1
MANIFEST, SIGNATURE = "manifest.json", "manifest.json.sig"
TRIALS, LEDGER, POLICY, SAMPLE, RESULT, PAGE = (
    "trials.jsonl",
    "ledger.jsonl",
    "policy.yaml",
    "sample.json",
    "result.json",
    "index.html",
)


class Manifest(Record):
    rehear_result: int
    rehear: str
    """The version that wrote it."""
    run: str
    published: str
    transcripts: bool
    files: dict[str, str]
    """SHA-256 by file name."""
    trials: dict[str, str]
    """SHA-256 of each trial's line, so that a change can be named."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def trial_digests(trials: bytes) -> dict[str, str]:
    found = {}
    for number, line in enumerate(trials.splitlines(), 1):
        try:
            data = parse_json(line, TRIALS)
            name = (
                f"{data['run']} / {data['case']} / repeat {data['repeat']}"
                if "case" in data
                else f"the run {data['run']}"
            )
        except (InputError, KeyError, TypeError):
            name = f"line {number}"
        found[name] = digest(line)
    return found


def pack(target: Path, files: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in files.items():
            packed.writestr(name, data)


@dataclass
class PublishedResult:
    path: Path
    manifest: Manifest
    files: dict[str, bytes]
    duplicates: int

    @classmethod
    def open(cls, path: Path) -> "PublishedResult":
        with Archive(path) as archive:
            if sum(info.file_size for info in archive.members.values()) > LARGEST_DOCUMENT:
                raise InputError(path, "it unpacks to more than the limit of 2 GB")
            stated = archive.json(MANIFEST)
            if (
                isinstance(stated, dict)
                and isinstance(version := stated.get("rehear_result"), int)
                and version > VERSION
            ):
                raise InputError(path, f"it was published by a newer rehear (format {version}); upgrade rehear")
            with reading(path, MANIFEST):
                manifest = Manifest.model_validate(stated)
            files = {name: archive.read(name, LARGEST_DOCUMENT) for name in archive.members if not name.endswith("/")}
            return cls(path, manifest, files, archive.duplicates)

    def tampering(self) -> Iterator[str]:
        """Whatever does not match the manifest."""
        stated = self.manifest.files
        if self.duplicates:
            yield "the zip holds two files of one name"
        for name in dict.fromkeys((*stated, *self.files, TRIALS, LEDGER, POLICY, SAMPLE, RESULT, PAGE)):
            if name not in self.files:
                yield f"{name} is missing"
            elif name not in (MANIFEST, SIGNATURE) and stated.get(name) != digest(self.files[name]):
                yield f"{name} was changed: its digest is not the manifest's" if name in stated else f"{name} was added"
        expected, found = self.manifest.trials, trial_digests(self.files.get(TRIALS, b""))
        changed = [name for name in found if expected.get(name, found[name]) != found[name]]
        for what, names in (
            ("changed", changed),
            ("dropped", expected.keys() - found.keys()),
            ("added", found.keys() - expected.keys()),
        ):
            if names:
                yield f"in {TRIALS}, {what}: {first_few(sorted(names), 10)}"

    def _lines(self, name: str) -> Iterator[tuple[str, Any]]:
        for number, line in enumerate(self.files[name].splitlines(), 1):
            yield f"line {number}", parse_json(line, name, f"line {number}")

    def records(self) -> Iterator[Run | Trial]:
        return run_file.parse(self._lines(TRIALS), TRIALS, "run")

    def entries(self) -> list[Entry]:
        return parse_ledger(self._lines(LEDGER), LEDGER)

    def policy(self) -> Policy:
        """As it stands: unlike a policy file, it can name no other file to read."""
        return yaml_file.parse(self.files[POLICY].decode(errors="replace"), POLICY).validate(Policy)

    def json(self, name: str) -> Any:
        return parse_json(self.files[name], name)
