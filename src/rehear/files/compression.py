"""Packing bytes with Zstandard, which is in the standard library only from Python 3.14."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["compressed", "decompressed", "zstd"]

_FASTEST = 1


def compressed(data: bytes) -> bytes:
    return zstd.compress(data, _FASTEST)


def decompressed(packed: bytes) -> bytes:
    """Return what was packed. Damaged bytes raise `ValueError`."""
    try:
        return zstd.decompress(packed)
    except zstd.ZstdError as error:
        raise ValueError(str(error)) from error
