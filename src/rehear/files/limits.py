"""How large and how deeply nested an input may be."""

from rehear.model.errors import InputError

LARGEST_TRIAL = 256 * 2**20
LARGEST_DOCUMENT = 2 * 2**30
DEEPEST = 200


def too_large(file: object, place: str, limit: int = LARGEST_TRIAL) -> InputError:
    return InputError(file, f"it is larger than the limit of {limit // 2**20:,} MB", place)
