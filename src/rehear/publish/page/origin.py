"""Where a result comes from: who stands behind it, what was tested, how it came about and how to check it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from rehear.documents.published_result import Manifest
from rehear.model.disclosures import Disclosure
from rehear.model.records import NO_JUDGE
from rehear.model.versions import TOOLS_PLAYED_BY
from rehear.present.words import day
from rehear.publish.page.markup import (
    FACT,
    Html,
    Row,
    bullets,
    definitions,
    fact,
    joined,
    paragraph,
    path,
    section,
    small,
    table,
    tag,
)
from rehear.scoring.reports.result import RunResult

_VERSION = " version"
"""A key of the subject that ends so gives the name of the version whose digest is under the rest of the key."""
_DIGEST = re.compile(r"(?:sha256:)?[0-9a-f]{12,64}")
_DIGESTED = {"cases": "test cases", "instructions": "the agent's instructions"}
_MOST_FILES_BESIDE = 2
"""More files than this get a table of their own, so that what was tested fits on the first sheet."""
_NEVER_SHOWN = (
    "A result holds only what its publisher's records held. It can never show that there were no other runs, in "
    "other records, that went unpublished; that the transcripts came from the system named; that the cases are a fair "
    "test; or that the reviewers are who they are said to be, and independent."
)


def people_section(manifest: Manifest, result: RunResult) -> Html:
    publisher = fact(manifest.publisher or "Nobody is named")
    if manifest.signer:
        key = tag("code", manifest.signer, css=FACT)
        signed = joined(
            (key, small("The fingerprint of the key. It shows who signed only if you know whose key it is."))
        )
    else:
        signed = joined((tag("b", "Not signed.", css=FACT), " Nothing shows who made this result."))
    reviewers = ", ".join(progress.reviewer for progress in result.people.reviewers)
    judges = ", ".join(card.judge for card in result.judges if card.primary_on and card.judge != NO_JUDGE)
    entries = [
        ("Published by", joined((publisher, small("The name is the publisher's own claim, as are the reviewers'.")))),
        ("Published on", fact(day(manifest.published))),
        ("Signature", signed),
        ("Marked by", fact(judges or "No automatic judge")),
        ("Reviewed by", fact(reviewers or "Nobody")),
    ]
    if not manifest.transcripts:
        entries.append(("Transcripts", fact("Withheld by the publisher, so a reader cannot check any mark.")))
    return section("Who stands behind it", definitions(entries), css="whole")


def subject_section(result: RunResult) -> Html:
    versions = list(_versions(result.subject))
    has_digests = any(digest for _, _, digest in versions)
    files = _files_listed_apart(result)
    entries: list[tuple[str, str]] = [
        (path(title), _version(name, digest))
        for title, name, digest in versions
        if title != TOOLS_PLAYED_BY and (title, name, digest) not in files
    ]
    if files:
        entries.append(("files", f"{len(files):,}, listed under “The files that were tested”"))
    entries.append(
        ("date of the run", fact(day(result.date) if _is_iso_time(result.date) else result.date or "not stated"))
    )
    scope = "The result holds for these versions only." if versions else "The result does not say what was tested."
    if has_digests:
        scope += " A digest is a code worked out from a file's contents: it stands for one exact version."
    return section(
        "What was tested", _simulated_tools(result), definitions(entries), paragraph(scope, css="key"), css="whole"
    )


def _simulated_tools(result: RunResult) -> Html:
    model = result.subject.get(TOOLS_PLAYED_BY)
    if model is None:
        return Html()
    return paragraph(fact(f"The agent's tools were not real: a model (“{model}”) made up their results."), css="caveat")


def _files_listed_apart(result: RunResult) -> list[tuple[str, str, str]]:
    files = [(title, name, digest) for title, name, digest in _versions(result.subject) if digest and "." in title]
    return files if len(files) > _MOST_FILES_BESIDE else []


def files_section(result: RunResult) -> Html:
    rows = [
        Row((path(title), fact(name or "not stated"), tag("code", digest, css=FACT)))
        for title, name, digest in _files_listed_apart(result)
    ]
    return section("The files that were tested", table(("File", "Version", "Digest"), rows))


def _is_iso_time(date: str) -> bool:
    return bool(re.match(r"\d{4}-\d\d-\d\dT", date))


def _versions(subject: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Yield what each thing is, its name or version, and its digest. Either of the last two may be empty."""
    for key, value in subject.items():
        if key.endswith(_VERSION) and key.removesuffix(_VERSION) in subject:
            continue
        name = subject.get(key + _VERSION, "")
        # A long number may well be a build or a date.
        if _DIGEST.fullmatch(value) and (name or key in _DIGESTED or not value.isdigit()):
            yield _DIGESTED.get(key, key), name, value
        else:
            yield key, f"{value}, version {name}" if name else value, ""


def _version(name: str, digest: str) -> Html:
    if not digest:
        return fact(name)
    code = joined(("digest ", tag("code", digest, css=FACT)))
    return joined((fact(f"version {name}"), tag("small", code))) if name else code


def history_section(disclosures: Sequence[Disclosure]) -> Html:
    """Return what is on record and is no warning, and what no result can show."""
    on_record = [disclosure.text for disclosure in disclosures if not disclosure.warns]
    if on_record:
        opening = "The following is on record. None of it is a warning."
    elif disclosures:
        opening = "Nothing is on record but what stands beside the verdict."
    else:
        opening = (
            "Nothing is on record: the publisher's records show no dropped case, changed requirement, "
            "excluded test or other step that a reader should know of."
        )
    return section(
        "How this result came about", paragraph(opening), bullets(on_record), paragraph(_NEVER_SHOWN, css="key")
    )


def checking_section(manifest: Manifest) -> Html:
    command = "rehear verify FILE.zip --key PUBLIC_KEY" if manifest.signer else "rehear verify FILE.zip"
    signature = (
        " It also checks the signature, against a public key that you got from the publisher yourself."
        if manifest.signer
        else ""
    )
    return section(
        "How to check this result",
        paragraph(
            "This page proves nothing by itself, as anyone can edit a page. It came in a zip file with the data behind "
            "it. With the program rehear, the command below works out every figure again from that data, and compares "
            f"this page with the outcome.{signature}"
        ),
        paragraph(tag("code", command), css="command"),
        css="whole",
    )
