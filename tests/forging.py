"""Changing a published result as a publisher could who edits the zip, and then makes its figures and digests agree."""

from pathlib import Path

from rehear.documents.ledger_file import ledger_text
from rehear.documents.published_result import LEDGER, MANIFEST, SIGNATURE, PublishedResult, digest, pack, trial_digests
from rehear.workspace.operations.recomputing import recompute
from rehear.workspace.state.named_files import with_own_ids


def forge(source="r.zip", *, entries=None, trials=None, page=None, **manifest_fields):
    """Write forged.zip. `entries` changes one ledger entry or drops it, and `trials` and `page` a file's bytes."""
    published = PublishedResult.open(Path(source))
    manifest = published.manifest.model_copy(update=manifest_fields)
    files = {name: data for name, data in published.files.items() if name not in (MANIFEST, SIGNATURE)}
    if entries:
        changed = []
        for entry in published.entries():
            if new := entries(entry):
                # Whatever refers to the entry follows it to its new id.
                new.__dict__["id"] = entry.id
                changed.append(new)
        files[LEDGER] = ledger_text(with_own_ids(changed)).encode()
    if trials:
        files["trials.jsonl"] = trials(files["trials.jsonl"])
    files |= recompute(PublishedResult(manifest, files)).files
    if page:
        files["index.html"] = page(files["index.html"])
    digests = {"files": {name: digest(data) for name, data in files.items()}}
    manifest = manifest.model_copy(update=digests | {"trials": trial_digests(files["trials.jsonl"])})
    pack(Path("forged.zip"), {MANIFEST: manifest.model_dump_json().encode()} | files)
    return "forged.zip"


def of_kind(entry_type, **fields):
    """Return an `entries` for `forge` that gives every entry of one kind these fields."""
    return lambda entry: entry.changed(**fields) if isinstance(entry, entry_type) else entry


def kinds(found):
    return sorted({warning["kind"] for warning in found["warnings"]})


def said(found):
    return " ".join([*found["problems"], *(disclosure["text"] for disclosure in found["disclosures"])])
