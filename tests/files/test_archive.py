"""Zstandard members: of one frame or several, whole, damaged or larger than they say."""

import random
import struct
import zlib

import pytest

from rehear.files.archive import Archive, zipfile, zstd
from rehear.model.errors import InputError

CONTENT = random.Random(0).randbytes(3000).hex().encode()
ONE_FRAME = zstd.compress(CONTENT)
THREE_FRAMES = b"".join(zstd.compress(CONTENT[start : start + 2000]) for start in (0, 2000, 4000))


def read_member(tmp_path, packed, limit=2**20):
    """Read from a zip whose one member holds these bytes, and says that they are CONTENT in Zstandard."""
    path = tmp_path / "log.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("member", packed)
    data = bytearray(path.read_bytes())
    directory = data.rindex(b"PK\x01\x02")
    for method_at in (8, directory + 10):
        struct.pack_into("<H", data, method_at, zipfile.ZIP_ZSTANDARD)
    struct.pack_into("<III", data, directory + 16, zlib.crc32(CONTENT), len(packed), len(CONTENT))
    path.write_bytes(data)
    with Archive(path) as archive:
        return archive.read("member", limit)


@pytest.mark.parametrize("packed", [ONE_FRAME, THREE_FRAMES], ids=["one frame", "three frames"])
def test_a_member_is_read_whole_or_refused(tmp_path, packed):
    assert read_member(tmp_path, packed) == CONTENT
    with pytest.raises(InputError, match="larger than the limit"):
        read_member(tmp_path, packed, limit=len(CONTENT) - 1)
    for at in range(0, len(packed), 97):
        flipped = packed[:at] + bytes([packed[at] ^ 0xFF]) + packed[at + 1 :]
        for damaged in (packed[:at], flipped):
            with pytest.raises(InputError, match=r"log\.zip: member: the member"):
                read_member(tmp_path, damaged)


def test_a_member_that_unpacks_to_more_than_it_declares_is_refused(tmp_path):
    with pytest.raises(InputError, match="its checksum is wrong"):
        read_member(tmp_path, zstd.compress(bytes(2**24)))
