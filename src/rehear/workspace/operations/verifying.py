"""Checking a published result: its signature, its digests, every figure that it certifies, and what a buyer pinned."""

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
from rehear.model.disclosures import Disclosure
from rehear.model.errors import InputError, RehearError
from rehear.publish import signing
from rehear.publish.certified import FORMATS
from rehear.publish.differences import differences
from rehear.publish.earlier_wording import as_earlier_worded
from rehear.publish.key_file import KeyFile, read_key_file
from rehear.publish.page_check import page_differences
from rehear.scoring.reports.verification import Verification
from rehear.workspace.operations.buyers_pins import check_commitment, check_subject
from rehear.workspace.operations.buyers_policy import BuyersPolicy, under_policy
from rehear.workspace.operations.consistency_checks import check_audit_start, check_stated_hashes
from rehear.workspace.operations.recomputing import Recomputed, opened, recompute_in


def verify(
    path: Path,
    key: Path | None = None,
    subject: Mapping[str, str] | None = None,
    *,
    policy: Path | None = None,
    commitment: str | None = None,
    seed: str | None = None,
) -> Verification:
    """Check a result, and hold it to whatever else is given.

    That is the public `key` that must have signed it, the `subject` that it must be about, the reader's own `policy`,
    and the digest of the publisher's `commitment` with the `seed` that answered it.
    """
    if not is_zip(path):
        raise InputError(path, "it is not a published result, which is a zip")
    if (commitment is None) != (seed is None):
        raise RehearError("Give the commitment's digest and the seed together. One shows nothing without the other.")
    # A key or a policy that cannot be read is the user's mistake, and says nothing about the result.
    trusted = read_key_file(key) if key else None
    buyers = BuyersPolicy.read(policy) if policy else None
    verification = Verification()
    try:
        published = PublishedResult.open(path)
    except NewerFormatError:
        raise
    except InputError as error:
        verification.problems.append(str(error))
        return verification
    manifest = published.manifest
    verification.publisher = manifest.publisher
    verification.published = manifest.published
    _check_signature(published, trusted, verification)
    verification.problems += published.tampering()
    if not published.files.keys() >= set(CONTENTS):
        return verification
    try:
        with opened(published) as store:
            recomputed = recompute_in(store, published)
            _check_contents(published, recomputed, verification)
            check_audit_start(store, manifest.run, verification)
            for run in store.runs:
                check_stated_hashes(store, run, verification, transcripts=manifest.transcripts)
            if buyers and not verification.problems:
                verification.under_policy = under_policy(published, recomputed.result, buyers)
                verification.problems += verification.under_policy.shortfalls
                verification.disclosures += verification.under_policy.disclosures
            check_subject(store, recomputed.result, subject or {}, verification)
            check_commitment(store, manifest.run, commitment, seed, verification)
    except RehearError as error:
        verification.problems.append(str(error))
    if not manifest.transcripts:
        verification.remarks.append("Transcripts are withheld; only their digests are here.")
    return verification


def _check_signature(published: PublishedResult, trusted: KeyFile | None, verification: Verification) -> None:
    named = published.manifest.signer
    if SIGNATURE not in published.files:
        unsigned = "The result is unsigned, so nothing shows who made it."
        if named:
            verification.problems.append(f"it says that {named} signed it, but the signature is missing")
        elif trusted:
            verification.problems.append(unsigned)
        else:
            verification.remarks.append(unsigned)
        return
    signer, problem = signing.check(published.files[MANIFEST], published.files[SIGNATURE], trusted)
    verification.signed_by = signer
    if problem:
        verification.problems.append(problem)
    elif named and signer != named:
        verification.problems.append(f"it says that {named} signed it, but the signature is from {signer}")
    elif trusted:
        verification.remarks.append(f"Signed by the key you gave, {signer}.")
    else:
        verification.remarks.append(f"Signed by {signer}, which anyone could own. Check it with --key.")


def _check_contents(published: PublishedResult, recomputed: Recomputed, verification: Verification) -> None:
    verification.result = recomputed.result
    verification.disclosures += recomputed.disclosures
    version = published.manifest.rehear_result
    certified = FORMATS[version]
    if not certified.has_history:
        text = (
            f"It is in format {version}, which carries no history. Cases that were dropped, or a policy or judge that "
            "changed during the review, would not show. Ask for it to be published again with a current rehear."
        )
        verification.disclosures.append(Disclosure("format", text))
    for name, shape in ((SAMPLE, certified.sample), (RESULT, certified.result)):
        wrong = differences(published.json(name), json.loads(recomputed.files[name]), shape)
        verification.problems += (f"in {name}, {sentence}" for sentence in wrong)
    if not verification.problems:
        _check_page(published, recomputed, verification)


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
        text = (
            f"{PAGE} could not be checked in full: another version of rehear worded it, or someone edited it. "
            "Its tables hold the right figures, but its wording and styling may mislead. Rely on what is said here."
        )
        verification.disclosures.append(Disclosure("page", text))
