"""Reading a zip's members within limits, Zstandard included, which `zipfile` lacks before Python 3.14."""

import struct
import zipfile
import zlib
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import zstandard

from rehear.files.json_data import parse_json
from rehear.files.limits import LARGEST_TRIAL, too_large
from rehear.files.text import os_errors
from rehear.model.errors import InputError

_ZSTANDARD = 93
_BROKEN = (
    zipfile.BadZipFile,
    zlib.error,
    zstandard.ZstdError,
    EOFError,
    struct.error,
    RuntimeError,
    ValueError,
    OSError,
)


def is_zip(path: Path) -> bool:
    with os_errors(path), path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path
        with os_errors(path):
            self._file = path.open("rb")
        try:
            self._zip = zipfile.ZipFile(self._file)
        except _BROKEN:
            self._file.close()
            raise InputError(path, "the archive is cut off or damaged") from None
        self.members = {info.filename: info for info in self._zip.infolist()}
        """Of members with one name, the last."""
        self.duplicates = len(self._zip.infolist()) - len(self.members)
        self._zstandard = zstandard.ZstdDecompressor()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._file.close()

    def read(self, name: str, limit: int = LARGEST_TRIAL) -> bytes:
        info = self.members.get(name)
        if info is None:
            raise InputError(self.path, "it is missing from the archive", name)
        if info.file_size > limit:
            raise too_large(self.path, name, limit)
        try:
            if info.compress_type != _ZSTANDARD:
                with self._zip.open(info) as member:
                    return member.read(info.file_size + 1)
            self._file.seek(info.header_offset + 26)
            self._file.seek(sum(struct.unpack("<HH", self._file.read(4))), 1)
            packed = self._file.read(min(info.compress_size, limit))
            data = self._zstandard.stream_reader(packed, read_across_frames=True).read(info.file_size + 1)
        except _BROKEN as error:
            raise InputError(self.path, f"the member cannot be unpacked ({error})", name) from None
        if zlib.crc32(data) != info.CRC:
            raise InputError(self.path, "the member is damaged (its checksum is wrong)", name)
        return data

    def json(self, name: str, *, faithful: bool = False) -> Any:
        return parse_json(self.read(name), self.path, name, faithful=faithful)
