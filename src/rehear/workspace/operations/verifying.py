"""Checking a published result: its signature, its digests, and every figure that its format certifies."""

import json
from collections.abc import Mapping
from pathlib import Path

from rehear.documents.published_result import (
    CONTENTS,
    MANIFEST,
    PAGE,
    RESULT,
    SAMPLE,
    SIGNATURE,
    NewerFormatError,
    PublishedResult,
)
from rehear.files.archive import is_zip
from rehear.model.errors import InputError, RehearError
from rehear.present.verdict import not_held
from rehear.publish import signing
from rehear.publish.certified import FORMATS
from rehear.publish.differences import differences
from rehear.publish.earlier_wording import as_earlier_worded
from rehear.publish.page_check import page_differences
from rehear.scoring.reports.result import version_differences
from rehear.scoring.reports.verification import Verification
from rehear.workspace.operations.recomputing import Recomputed, recompute


def verify(path: Path, key: Path | None = None, subject: Mapping[str, str] | None = None) -> Verification:
    """Check a result, and that the public `key` signed it and that it is about `subject`, where those are given."""
    if not is_zip(path):
        raise InputError(path, "it is not a published result, which is a zip")
    if key:
        # A key that cannot be read is the user's mistake, and says nothing about the result.
        signing.public_keys(key)
    verification = Verification()
    try:
        published = PublishedResult.open(path)
    except NewerFormatError:
        raise
    except InputError as error:
        verification.problems.append(str(error))
        return verification
    verification.publisher = published.manifest.publisher
    verification.published = published.manifest.published
    _check_signature(published, key, verification)
    verification.problems += published.tampering()
    if not published.files.keys() >= set(CONTENTS):
        return verification
    try:
        recomputed = recompute(published)
        verification.result = recomputed.result
        verification.disclosures += recomputed.disclosures
        _check_figures(published, recomputed, verification)
    except RehearError as error:
        verification.problems.append(str(error))
        return verification
    if not verification.problems:
        _check_page(published, recomputed, verification)
    tested = recomputed.result.subject
    if differs := version_differences(tested, subject or {}):
        verification.problems.append(f"the result does not hold for {not_held(tested, differs)}")
    if not published.manifest.transcripts:
        verification.remarks.append("Transcripts are withheld; only their digests are here.")
    return verification


def _check_signature(published: PublishedResult, key: Path | None, verification: Verification) -> None:
    if SIGNATURE not in published.files:
        unsigned = "The result is unsigned, so nothing shows who made it."
        if key:
            verification.problems.append(unsigned)
        else:
            verification.remarks.append(unsigned)
        return
    manifest = published.files[MANIFEST]
    signature = published.files[SIGNATURE]
    signer = verification.signed_by = signing.signer(manifest, signature, key)
    if signer and key:
        verification.remarks.append(f"Signed by the key you gave, {signer}.")
    elif signer:
        verification.remarks.append(f"Signed by {signer}, which anyone could own. Check it with --key.")
    elif other := signing.signer(manifest, signature, None):
        verification.problems.append(f"the signature is not from the key you gave, but from {other}")
    else:
        verification.problems.append(f"the signature does not match: {MANIFEST} or the signature was changed")


def _check_figures(published: PublishedResult, recomputed: Recomputed, verification: Verification) -> None:
    certified = FORMATS[published.manifest.rehear_result]
    for name, shape in ((SAMPLE, certified.sample), (RESULT, certified.result)):
        wrong = differences(published.json(name), json.loads(recomputed.files[name]), shape)
        verification.problems += (f"in {name}, {sentence}" for sentence in wrong)


def _check_page(published: PublishedResult, recomputed: Recomputed, verification: Verification) -> None:
    wordings = [recomputed.files[PAGE]]
    if not FORMATS[published.manifest.rehear_result].tells_settled:
        wordings.append(as_earlier_worded(wordings[0].decode()).encode())
    if published.files[PAGE] in wordings:
        return
    notes = published.json(RESULT).get("notes")
    wrong = list(
        page_differences(
            published.files[PAGE].decode(errors="replace"),
            recomputed.files[PAGE].decode(),
            names=[recomputed.result.run, *recomputed.result.subject.values()],
            notes=[str(note) for note in notes] if isinstance(notes, list) else [],
        )
    )
    verification.problems += (f"in {PAGE}, {sentence}" for sentence in wrong)
    if not wrong:
        verification.remarks.append(
            f"{PAGE} could not be checked in full: another version of rehear worded it, or someone edited it. "
            "Its tables hold the right figures, but its wording and styling may mislead. Rely on what is said below."
        )
