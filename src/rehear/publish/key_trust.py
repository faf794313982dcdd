"""Whether a file of trusted keys accepts the key that made a signature, and if not, why.

ssh-keygen is asked about one line at a time, so that its complaint is about that line. Dates are held against the
present: the date of publication is only the publisher's word, and an expired key could sign any date.
"""

import base64
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rehear.model.errors import InputError
from rehear.model.text import one_line
from rehear.publish import ssh_keygen
from rehear.publish.key_file import KeyFile, ListedKey

NAMESPACE = "rehear"
_PRINCIPAL = "publisher"
"""ssh-keygen wants a name for whoever holds a key that it is to accept."""
_SIGNATURE_HEADER = len(b"SSHSIG") + 4
"""In bytes: a signature begins with this word and a version, and then has the signer's public key."""


@dataclass(frozen=True)
class Signed:
    """A message with a signature that holds, by a key that may or may not be trusted."""

    message: bytes
    signature_file: Path
    fingerprint: str


class _Certificate(NamedTuple):
    authority: str
    """The fingerprint of the key that issued it."""
    lapse: str
    """Why it is not valid now. Empty if it is."""


def refusal(signed: Signed, trusted: KeyFile) -> str:
    """Return why no key in a file accepts a signature, or an empty string if one does.

    Raises InputError if the answer rests on a line that ssh-keygen cannot read, as that is no fault of the signer's.
    """
    signing_key = _key_within(signed.signature_file.read_bytes())
    certificate = _certificate(signing_key)
    related = {signed.fingerprint, certificate.authority} if certificate else {signed.fingerprint}
    causes: dict[ListedKey, str] = {}
    unreadable = None
    for listed in trusted.keys:
        if listed.fingerprint in related:
            try:
                causes[listed] = _refusal_by(listed, signed, signing_key, trusted.path)
            except InputError as error:
                unreadable = error
    if "" in causes.values():
        return ""
    if unreadable:
        raise unreadable
    if causes:
        listed = min(causes, key=lambda listed: listed.is_commented_out)
        place = f"{trusted.path}, line {listed.line}"
        return f"the signature is from {signed.fingerprint}, but {causes[listed]} ({place})"
    damaged = [listed.line for listed in trusted.keys if not listed.fingerprint and not listed.is_commented_out]
    doubt = f" (the key on line {damaged[0]} of {trusted.path} is damaged, and was not tried)" if damaged else ""
    return f"the signature is not from the key you gave, but from {signed.fingerprint}{doubt}"


def _refusal_by(listed: ListedKey, signed: Signed, signing_key: str, path: Path) -> str:
    """Return why a line that has the signing key, or its authority's key, does not accept the signature."""
    is_signing_key = listed.fingerprint == signed.fingerprint
    subject = "that key" if is_signing_key else "the authority that certified it"
    if listed.is_commented_out:
        return f"{subject} is commented out"
    if is_signing_key and listed.is_authority:
        return "that key is marked cert-authority, so it may only certify other keys"
    if not is_signing_key and not listed.is_authority:
        return f"{subject} is not marked cert-authority"
    # ssh-keygen does not look at the dates of a certificate that is itself listed.
    for certificate in map(_certificate, (listed.key, signing_key)):
        if certificate and certificate.lapse:
            return f"its certificate {certificate.lapse}"
    # To ssh-keygen, a key and its certificate are two keys. So it is given whichever of them signed.
    principals, key = (_PRINCIPAL, signing_key) if is_signing_key else (listed.principals, listed.key)
    reply = _verify(signed, f"{principals} {','.join(listed.options)} {key}\n")
    if reply.succeeded:
        return ""
    if bad_options := re.search(r"bad options: (.*)|invalid (?:key|options|line)", reply.complaints):
        options = one_line(",".join(listed.options))
        cause = f"ssh-keygen cannot read the options {options}: {one_line(bad_options[1] or bad_options[0])}"
        raise InputError(path, cause, f"line {listed.line}")
    return f"{subject} {_in_plain_words(reply.complaints, listed)}"


def _verify(signed: Signed, allowed_signer: str) -> ssh_keygen.Reply:
    """Ask ssh-keygen whether one line of an allowed_signers file accepts a signature."""
    with TemporaryDirectory() as folder:
        allowed = Path(folder, "allowed")
        allowed.write_bytes(allowed_signer.encode())
        files = ("-f", allowed, "-s", signed.signature_file)
        # Under an authority, the name must be one that the certificate has too.
        found = ssh_keygen.run("-Y", "find-principals", *files)
        if not found.succeeded:
            return found
        principal = found.output.partition("\n")[0].strip()
        return ssh_keygen.run("-Y", "verify", *files, "-I", principal, "-n", NAMESPACE, stdin=signed.message)


def _in_plain_words(complaints: str, listed: ListedKey) -> str:
    if expiry := re.search(r"> valid-before (\S+)", complaints):
        return f"expired on {_moment(expiry[1])}"
    if start := re.search(r"< valid-after (\S+)", complaints):
        return f"is not valid until {_moment(start[1])}"
    if "signature namespace" in complaints:
        return f"is only for the namespace {one_line(listed.option('namespaces'))}, not {NAMESPACE}"
    if "no valid principals" in complaints:
        return f"is trusted only for {one_line(listed.principals)}, whom the certificate does not name"
    return f"is refused by ssh-keygen: {one_line(complaints.rpartition(':1: ')[2])}"


def _certificate(key: str) -> _Certificate | None:
    """Return who issued a certificate and whether it has lapsed, or None for a plain key."""
    if "-cert-" not in key.split()[0]:
        return None
    described = ssh_keygen.run("-L", "-f", "-", stdin=key.encode()).output
    authority = re.findall(r"^\s*Signing CA: \S+ (\S+)", described, re.MULTILINE)[0]
    validity = " ".join(re.findall(r"^\s*Valid: (.*)", described, re.MULTILINE))
    # ssh-keygen gives local times in this form, which sorts as text.
    now = datetime.now().astimezone().strftime("%Y-%m-%dT%H:%M:%S")
    lapses = [
        *(f"expired on {_moment(end)}" for end in re.findall(r"(?:to|before) (\S+)", validity) if end <= now),
        *(f"is not valid until {_moment(at)}" for at in re.findall(r"(?:from|after) (\S+)", validity) if at > now),
    ]
    return _Certificate(authority, lapses[0] if lapses else "")


def _moment(time: str) -> str:
    return time.removesuffix("T00:00:00").replace("T", " at ")


def _key_within(signature: bytes) -> str:
    """Return the public key or certificate that a signature carries, as a .pub file has it."""
    body = signature.partition(b"-----BEGIN SSH SIGNATURE-----")[2].partition(b"\n-----END")[0]
    key = _first_string(base64.b64decode(body)[_SIGNATURE_HEADER:])
    return f"{_first_string(key).decode(errors='replace')} {base64.b64encode(key).decode()}"


def _first_string(data: bytes) -> bytes:
    """Return the string at the start of some data. SSH writes a string's length before it, in four bytes."""
    return data[4 : 4 + int.from_bytes(data[:4], "big")]
