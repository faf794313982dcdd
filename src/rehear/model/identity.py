"""The hashes that name things. A decision attaches to an *item*: a hash of the evidence and of the check.

So a decision survives a new import, a new name or a new judge, and does not follow a changed transcript or question.
Changing a hash here detaches every stored decision: add a version beside the "/1" instead.

A better reader may give another transcript or question for the same file. The judgement then has several items, one
for each version of the reader: see `Items`.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, NamedTuple

from rehear.model.records import Check, Trial

_ID_LENGTH = 32
"""How many hexadecimal digits of SHA-256 are kept."""
_NOT_A_LETTER = re.compile(r"\W+")


def _digest(parts: Iterable[str]) -> str:
    # Length prefixes keep ("ab", "c") apart from ("a", "bc") and depend on no serialiser.
    text = "".join([f"{len(part)}:{part}" for part in parts])
    return hashlib.sha256(text.encode()).hexdigest()[:_ID_LENGTH]


def evidence_id(trial: Trial, run: str) -> str:
    """Return a hash of what a reviewer reads of a trial. Ids of tool calls are left out, being random.

    The run and the repeat count only if the agent gave no output: two trials with nothing to show are not one item.
    """
    if trial.withheld:
        return trial.withheld
    parts = ["evidence/1", trial.case, trial.reference]
    for message in trial.messages:
        parts += ("message", message.role, message.name, message.content, message.reasoning)
        if message.agent:
            parts += ("agent", message.agent)
        for call in message.tool_calls:
            parts += ("call", call.name, call.arguments)
    for name in sorted(trial.files):
        parts += ("file", name, trial.files[name])
    if not trial.has_output:
        parts += ("no output", trial.stored_run or run, str(trial.repeat))
    return _digest(parts)


def wording_id(trial: Trial) -> str:
    """Return a hash of a transcript's letters and digits alone. No decision attaches to it."""
    if trial.withheld:
        return trial.withheld
    texts = trial.model_copy(update={"reference": ""}).transcript.texts()
    return _digest(["wording/1", _NOT_A_LETTER.sub("", "".join(texts)).casefold()])


def check_id(check: Check) -> str:
    """Return a hash of what a check asks. Its name, pass line and direction can change without changing it."""
    if check.withheld:
        return check.withheld
    parts = ["check/1", check.question, check.about]
    if check.scale:
        if check.scale.bounds:
            parts += check.scale.bounds
        parts += sorted(check.scale.labels)
    return _digest(parts)


def reworded(check: Check, question: str) -> Check:
    """Return the check that version 1 of a reader gave, with version 2's question. Old decisions still attach."""
    if question == check.question:
        return check
    return check.model_copy(update={"question": question, "earlier": (*check.earlier, check_id(check))})


def succeeding(old: Check, new: Check, *, version: int) -> Check:
    """Return the check that a version of a reader gives, with the ids of the one that the version before it gave."""
    if check_id(old) == check_id(new):
        return new.model_copy(update={"earlier": old.earlier})
    unchanged_versions = version - 1 - len(old.earlier)
    return new.model_copy(update={"earlier": (*old.earlier, *[check_id(old)] * unchanged_versions)})


def retold(old: Trial, new: Trial, *, version: int) -> Trial:
    """Return the trial that a version of a reader gives, with the transcripts of the versions before it."""
    if evidence_id(old, "") == evidence_id(new, ""):
        return new.model_copy(update={"earlier_transcripts": old.earlier_transcripts})
    unchanged_versions = version - 1 - len(old.earlier_transcripts)
    earlier = (*old.earlier_transcripts, *[old.transcript] * unchanged_versions)
    return new.model_copy(update={"earlier_transcripts": earlier})


def item_id(evidence: str, check: str) -> str:
    """Return the item of an `evidence_id` and a `check_id`."""
    return hashlib.sha256(f"item/1:{evidence}:{check}".encode()).hexdigest()[:_ID_LENGTH]


class Items(NamedTuple):
    """The items of one judgement. A decision on any of them attaches to it, and a new one is made on the current."""

    current: str
    earlier: tuple[str, ...] = ()
    """Its item under each earlier version of its reader, oldest first."""

    @property
    def oldest(self) -> str:
        """The item that no better reader changes, for whatever must stay as it was first derived."""
        return self.earlier[0] if self.earlier else self.current

    @property
    def all(self) -> tuple[str, ...]:
        """Each of them once, oldest first."""
        return tuple(dict.fromkeys((*self.earlier, self.current)))


class Evidence(NamedTuple):
    """A trial's `evidence_id`, and the one that it had under each earlier version of its reader, oldest first."""

    current: str
    earlier: tuple[str, ...] = ()

    @classmethod
    def of(cls, trial: Trial, run: str) -> "Evidence":
        return cls(evidence_id(trial, run), earlier_evidence_ids(trial, run))

    @property
    def all(self) -> tuple[str, ...]:
        """Each id once, oldest first."""
        return tuple(dict.fromkeys((*self.earlier, self.current)))

    def items(self, check: Check) -> Items:
        """Return the items of a check on this trial."""
        asked = check_id(check)
        return Items(item_id(self.current, asked), earlier_item_ids(self.current, self.earlier, asked, check.earlier))


def earlier_evidence_ids(trial: Trial, run: str) -> tuple[str, ...]:
    """Return the ids of a trial's earlier transcripts: hashed if it comes from a reader, else as they were stored."""
    if not trial.earlier_transcripts:
        return trial.earlier_evidence
    return tuple(evidence_id(trial.model_copy(update=dict(earlier)), run) for earlier in trial.earlier_transcripts)


def earlier_item_ids(
    evidence: str, earlier_evidence: tuple[str, ...], check: str, earlier_checks: tuple[str, ...]
) -> tuple[str, ...]:
    """Return the item that each earlier reader gave. Where it has no evidence or no check of its own, it had today's.

    Only pairs that one reader gave together count: nobody ever answered an old question about a new transcript.
    """
    pairs = zip_longest(earlier_evidence, earlier_checks)
    return tuple(item_id(old_evidence or evidence, old_check or check) for old_evidence, old_check in pairs)


def canonical_json(value: Any) -> str:
    """Return the one spelling of a value as JSON: keys sorted, no spaces, and no needless escapes."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def content_id(value: Any) -> str:
    """Return a hash of any JSON value."""
    return _digest(["content/1", canonical_json(value)])
