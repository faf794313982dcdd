"""A published result as a source, for a buyer who reviews it again."""

from collections.abc import Iterator
from typing import Any

from rehear.documents.published_result import LEDGER, MANIFEST, RESULT, SAMPLE, PublishedResult
from rehear.files.archive import Archive, is_zip
from rehear.files.shape_errors import reading
from rehear.formats.source import Format, Source
from rehear.model.claims import Claim
from rehear.model.errors import InputError
from rehear.model.identity import check_id, evidence_id, item_id
from rehear.model.ledger import Decision
from rehear.model.policy import ReviewRules
from rehear.model.records import Rating, Run, Trial
from rehear.review.resolve import live_answers


def detect(source: Source) -> bool:
    if source.path.suffix in (".eval", ".xlsx") or not is_zip(source.path):
        return False
    try:
        with Archive(source.path) as archive:
            return MANIFEST in archive.members and LEDGER in archive.members
    except InputError:
        return MANIFEST in source.start[:100]


def read(source: Source) -> Iterator[Run | Trial]:
    """For review by someone else: the publisher's decisions become ratings and claims, and their draw is dropped."""
    bundle = PublishedResult.open(source.path)
    if problems := list(bundle.tampering()):
        raise InputError(source.path, f"it is not as it was published: {'; '.join(problems[:3])}")
    decisions: dict[str, list[Decision]] = {}
    for entry in bundle.entries():
        if isinstance(entry, Decision):
            decisions.setdefault(entry.item, []).append(entry)
    theirs = bundle.policy()
    policy = theirs.model_copy(update={"review": ReviewRules(), "runs": ()})
    with reading(source.path, RESULT):
        claims = list(_stated(bundle.json(RESULT)))
    runs = {}
    for record in bundle.records():
        if isinstance(record, Run):
            runs[record.name] = record.model_copy(update={"named": False, "policy": policy, "source_id": "published"})
            yield runs[record.name]
            continue
        evidence, ratings = evidence_id(record, record.run), list(record.ratings)
        for name, grade in {grade.check.name: grade for grade in reversed(record.grades)}.items():
            answers = live_answers(decisions.get(item_id(evidence, check_id(grade.check)), []), theirs.review)
            ratings += (
                Rating(check=name, author=f"{a.reviewer} (publisher)", value=a.value or "unsure", reason=a.reason)
                for a in answers
            )
        yield record.model_copy(update={"ratings": tuple(ratings)})
    with reading(source.path, SAMPLE):
        for kind, key in (("dismissed", "overturned_fails"), ("failure", "fails")):
            claims += (
                Claim.model_validate({"kind": kind, "case": c, "repeat": r, "check": k})
                for c, r, k in bundle.json(SAMPLE)[key]
            )
    if bundle.manifest.run in runs:
        yield runs[bundle.manifest.run].model_copy(update={"claims": tuple(claims)})


def _stated(result: dict[str, Any]) -> Iterator[Claim]:
    if result["pass_rate"]["final"] is not None:
        yield Claim(kind="pass_rate", value=f"{result['pass_rate']['final']:.4f}")
    groups = {name: verdict for found in result["groups"].values() for name, verdict in found.items()}
    for group, verdict in {"": result["verdict"], **groups}.items():
        if verdict in ("pass", "fail"):
            yield Claim(kind="verdict", value=verdict, group=group)


FORMAT = Format("published result", detect, read)
