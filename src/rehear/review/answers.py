"""People's answers for a whole run, as masks."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rehear.review.bitsets import BitSet, bitset_of, without
from rehear.review.judged_run import JudgedRun
from rehear.review.resolve import Resolution


@dataclass(frozen=True, eq=False)
class Answers:
    resolutions: Mapping[int, Resolution] = field(default_factory=dict)
    """By slot."""
    passed: BitSet = 0
    failed: BitSet = 0
    disputed: BitSet = 0
    waiting: BitSet = 0

    @property
    def decided(self) -> BitSet:
        return self.passed | self.failed

    def at(self, slot: int) -> Resolution:
        return self.resolutions.get(slot) or Resolution()

    def updated(self, changes: Mapping[int, Resolution], judged_run: JudgedRun) -> "Answers":
        kinds: dict[str | bool | None, list[int]] = {}
        for slot, found in changes.items():
            kind = judged_run.scale(slot).passes(found.value) if found.status == "decided" else found.status
            kinds.setdefault(kind, []).append(slot)
        changed = bitset_of(changes)

        def renewed(mask: BitSet, kind: str | bool) -> BitSet:
            return without(mask, changed) | bitset_of(kinds.get(kind, ())) & judged_run.slots

        return Answers(
            {**self.resolutions, **changes},
            renewed(self.passed, True),
            renewed(self.failed, False),
            renewed(self.disputed, "disputed"),
            renewed(self.waiting, "waiting"),
        )
