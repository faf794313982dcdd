"""Packing bytes with Zstandard, which is in the standard library only from Python 3.14."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["Unpacked", "compressed", "decompressed", "unpacked_frame", "zstd"]

_FASTEST = 1


class Unpacked(bytes):
    """Bytes that keep the frame that they were unpacked from, so that packing them again takes no time."""

    frame: bytes


def unpacked_frame(frame: bytes, size: int) -> Unpacked | None:
    """Return what a frame holds, or None unless it is one whole frame of this many bytes. No more are unpacked."""
    decompressor = zstd.ZstdDecompressor()
    data = Unpacked(decompressor.decompress(frame, size + 1))
    data.frame = frame
    return data if decompressor.eof and not decompressor.unused_data and len(data) == size else None


def compressed(data: bytes) -> bytes:
    return data.frame if isinstance(data, Unpacked) else zstd.compress(data, _FASTEST)


def decompressed(packed: bytes) -> bytes:
    """Return what was packed. Damaged bytes raise `ValueError`."""
    try:
        return zstd.decompress(packed)
    except zstd.ZstdError as error:
        raise ValueError(str(error)) from error
