"""Reading a zip's members within size limits, Zstandard ones included."""

import copy
import struct
import sys
import zlib
from collections.abc import Iterable
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self

from rehear.files.compression import zstd
from rehear.files.json_data import parse_json
from rehear.files.limits import LARGEST_TRIAL, too_large
from rehear.files.text import os_errors
from rehear.model.errors import InputError

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

_ZIP_SIGNATURE = b"PK\x03\x04"
_DAMAGE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
    EOFError,
    struct.error,
    RuntimeError,
    ValueError,
    OSError,
)


def is_zip(path: Path) -> bool:
    with os_errors(path), path.open("rb") as file:
        return file.read(len(_ZIP_SIGNATURE)) == _ZIP_SIGNATURE


def first_member(file: BinaryIO, names: Iterable[str]) -> tuple[str, bytes] | None:
    """Return the name and content of the first of some members that an open file has. None if it is no sound zip.

    What the file itself raises, as a broken connection does, is not taken for damage.
    """
    try:
        with zipfile.ZipFile(file) as archive:
            members = {info.filename: info for info in archive.infolist() if info.file_size <= LARGEST_TRIAL}
            return next(((name, archive.read(members[name])) for name in names if name in members), None)
    except (zipfile.BadZipFile, zlib.error, zstd.ZstdError, EOFError, struct.error, RuntimeError, ValueError):
        return None


class Archive:
    """An open zip file. Use it in a `with` block. Any damage raises `InputError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with os_errors(path):
            self._file = path.open("rb")
        try:
            self._zip = zipfile.ZipFile(self._file)
        except _DAMAGE_ERRORS:
            self._file.close()
            raise InputError(path, "the archive is cut off or damaged") from None
        self.members = {info.filename: info for info in self._zip.infolist()}
        """The members by name. Of several with one name, the last counts."""
        self.duplicates = len(self._zip.infolist()) - len(self.members)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._file.close()

    def read(self, name: str, limit: int = LARGEST_TRIAL) -> bytes:
        """Return a member's bytes. It is never unpacked beyond the size that it declares, which must be in limit."""
        info = self.members.get(name)
        if info is None:
            raise InputError(self.path, "it is missing from the archive", name)
        if info.file_size > limit:
            raise too_large(self.path, name, limit)
        try:
            return self._unpack(info)
        except _DAMAGE_ERRORS as error:
            raise InputError(self.path, f"the member cannot be unpacked ({error})", name) from None

    def json(self, name: str, *, faithful: bool = False) -> Any:
        return parse_json(self.read(name), self.path, name, faithful=faithful)

    def _unpack(self, info: zipfile.ZipInfo) -> bytes:
        try:
            with self._zip.open(info) as member:
                return member.read(info.file_size + 1)
        except zipfile.BadZipFile:
            if info.compress_type != zipfile.ZIP_ZSTANDARD:
                raise
        return self._unpack_all_frames(info)

    def _unpack_all_frames(self, info: zipfile.ZipInfo) -> bytes:
        """Unpack a Zstandard member of several frames, as Inspect writes one that is over 200 MB.

        `zipfile` stops after the first frame and then finds the checksum wrong, so it is asked for the packed bytes.
        """
        packed_info = copy.copy(info)
        packed_info.compress_type = zipfile.ZIP_STORED
        packed_info.file_size = info.compress_size
        del packed_info.CRC
        with self._zip.open(packed_info) as packed, zstd.ZstdFile(packed) as member:
            data = member.read(info.file_size + 1)
        if zlib.crc32(data) != info.CRC:
            raise InputError(self.path, "the member is damaged (its checksum is wrong)", info.filename)
        return data
