"""How large and how deeply nested an input may be."""

from rehear.model.errors import InputError

MEGABYTE = 2**20
LARGEST_TRIAL = 256 * MEGABYTE
LARGEST_DOCUMENT = 2048 * MEGABYTE
LARGEST_HAND_WRITTEN = 16 * MEGABYTE
"""For what a person writes: a policy, a suite, its rules and its input files."""
DEEPEST = 200


def too_large(file: object, place: str, limit: int = LARGEST_TRIAL) -> InputError:
    return InputError(file, f"it is larger than the limit of {limit // MEGABYTE:,} MB", place)
