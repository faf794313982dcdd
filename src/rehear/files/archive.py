"""Reading a zip's members within size limits, Zstandard ones included."""

import io
import os
import struct
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self

from rehear.files.compression import unpacked_frame, zstd
from rehear.files.json_data import parse_json
from rehear.files.limits import LARGEST_TRIAL, too_large
from rehear.files.text import os_errors
from rehear.model.errors import InputError

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

_ZIP_SIGNATURE = b"PK\x03\x04"
_LOCAL_HEADER = struct.Struct("<4s22xHH")
"""What stands before a member's bytes: the signature, and at its end the lengths of a name and an extra field."""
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
        self._size = os.fstat(self._file.fileno()).st_size
        self.members = {info.filename: info for info in self._zip.infolist()}
        """The members by name. Of several with one name, the last counts."""
        self.duplicates = len(self._zip.infolist()) - len(self.members)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._file.close()

    def __reduce__(self) -> tuple[object, ...]:
        """Let another process open the same archive."""
        return _opened_again, (self.path.absolute(), self.version())

    def version(self) -> tuple[int, ...]:
        """Return what tells the open file from one that has since taken its path, or from itself once changed."""
        status = os.fstat(self._file.fileno())
        return status.st_ino, status.st_size, status.st_mtime_ns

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
        if info.compress_type == zipfile.ZIP_ZSTANDARD and info.compress_size <= info.file_size:
            # The usual member, which can be stored as it is packed here. `zipfile` says what is wrong with any other.
            with suppress(*_DAMAGE_ERRORS):
                data = unpacked_frame(self._packed(info), info.file_size)
                if data is not None and zlib.crc32(data) == info.CRC:
                    return data
        try:
            with self._zip.open(info) as member:
                return member.read(info.file_size + 1)
        except zipfile.BadZipFile:
            if info.compress_type != zipfile.ZIP_ZSTANDARD:
                raise
        return self._unpack_all_frames(info)

    def _unpack_all_frames(self, info: zipfile.ZipInfo) -> bytes:
        """Unpack a Zstandard member of several frames, as Inspect writes one that is over 200 MB.

        `zipfile` stops after the first frame and then finds the checksum wrong, so it cannot read one.
        """
        with zstd.ZstdFile(io.BytesIO(self._packed(info))) as member:
            data = member.read(info.file_size + 1)
        if zlib.crc32(data) != info.CRC:
            raise InputError(self.path, "the member is damaged (its checksum is wrong)", info.filename)
        return data

    def _packed(self, info: zipfile.ZipInfo) -> bytes:
        """Return a member's bytes as they lie in the archive, for which `zipfile` has no method."""
        self._file.seek(info.header_offset)
        signature, name_length, extra_length = _LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))
        if signature != _ZIP_SIGNATURE:
            raise zipfile.BadZipFile("its header is damaged")
        self._file.seek(name_length + extra_length, os.SEEK_CUR)
        # A damaged directory may give any size.
        return self._file.read(min(info.compress_size, self._size))


def _opened_again(path: Path, version: tuple[int, ...]) -> Archive:
    archive = Archive(path)
    if archive.version() != version:
        raise InputError(path, "it changed while it was being read")
    return archive
