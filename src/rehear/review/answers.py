"""People's answers for a whole run, as masks."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rehear.review.bitsets import Mask, mask_of, without
from rehear.review.judged_run import Sheet
from rehear.review.resolve import Resolution


@dataclass(frozen=True, eq=False)
class Answers:
    resolutions: Mapping[int, Resolution] = field(default_factory=dict)
    """By slot."""
    passed: Mask = 0
    failed: Mask = 0
    disputed: Mask = 0
    waiting: Mask = 0

    @property
    def settled(self) -> Mask:
        return self.passed | self.failed

    def at(self, slot: int) -> Resolution:
        return self.resolutions.get(slot) or Resolution()

    def updated(self, changes: Mapping[int, Resolution], sheet: Sheet) -> "Answers":
        kinds: dict[str | bool | None, list[int]] = {}
        for slot, found in changes.items():
            kind = sheet.scale(slot).passes(found.value) if found.status == "settled" else found.status
            kinds.setdefault(kind, []).append(slot)
        changed = mask_of(changes)

        def renewed(mask: Mask, kind: str | bool) -> Mask:
            return without(mask, changed) | mask_of(kinds.get(kind, ())) & sheet.slots

        return Answers(
            {**self.resolutions, **changes},
            renewed(self.passed, True),
            renewed(self.failed, False),
            renewed(self.disputed, "disputed"),
            renewed(self.waiting, "waiting"),
        )
