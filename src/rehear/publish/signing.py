"""Signatures by `ssh-keygen -Y`, as git makes them, so that they can be checked without rehear."""

import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rehear.files.text import read_bytes
from rehear.model.errors import InputError, RehearError
from rehear.model.text import one_line

NAMESPACE = "rehear"
_PRINCIPAL = "publisher"
"""ssh-keygen wants a name for whoever holds the keys that it is to accept."""
_PUBLIC_KEY = re.compile(r"(?:^|\s)((?:ssh|ecdsa|sk)-[\w@.-]+ [A-Za-z0-9+/=]{20,})")
"""Captures a key's type and its base64 body, as in `ssh-ed25519 AAAAC3…`, without the comment after them."""
_LISTED_KEY = re.compile(r"\d+ (?P<fingerprint>\S+) (?P<comment>.*) \(\S+\)")
"""A line of `ssh-keygen -l`, such as `256 SHA256:b50O0y… ana@laptop (ED25519)`."""


class KeyIdentity(NamedTuple):
    fingerprint: str
    """Such as `SHA256:b50O0y…`, as `signer` returns it."""
    comment: str
    """What the key's owner called it. Empty if it has no comment, or the comment is locked by a passphrase."""


def identity(key: Path) -> KeyIdentity:
    """Return the identity of the key that `sign` would use, without asking for its passphrase."""
    # This names a missing or unreadable file as every other command does.
    read_bytes(key)
    process = _run("-l", "-f", key.absolute())
    listed = _LISTED_KEY.match(process.stdout.decode(errors="replace"))
    if not listed:
        raise InputError(key, "it is not an SSH key, or is one in the old PEM format without its .pub file beside it")
    # ssh-keygen fills an empty comment with one of these.
    has_comment = listed["comment"] not in ("no comment", str(key.absolute()), f"{key.absolute()}.pub")
    return KeyIdentity(listed["fingerprint"], listed["comment"] if has_comment else "")


def sign(message: bytes, key: Path) -> bytes:
    """Return the signature of a message, made with the private key in this file."""
    process = _ssh_keygen("sign", "-f", key.absolute(), message=message)
    if process.returncode != 0:
        complaint = one_line(process.stderr.decode(errors="replace"))
        raise InputError(key, f"ssh-keygen could not sign with it: {complaint}")
    return process.stdout


def signer(message: bytes, signature: bytes, key: Path | None) -> str | None:
    """Return the fingerprint of the key that signed, or None if the signature does not hold.

    If `key` names a file of public keys, the signature holds only if one of those made it.
    """
    with TemporaryDirectory() as folder:
        signature_file = Path(folder, "signature")
        signature_file.write_bytes(signature)
        if key is None:
            process = _ssh_keygen("check-novalidate", "-s", signature_file, message=message)
        else:
            allowed_signers = Path(folder, "allowed")
            allowed_signers.write_text("".join(f"{_PRINCIPAL} {public_key}\n" for public_key in public_keys(key)))
            process = _ssh_keygen(
                "verify", "-f", allowed_signers, "-I", _PRINCIPAL, "-s", signature_file, message=message
            )
    if process.returncode != 0:
        return None
    # ssh-keygen ends its answer with the fingerprint.
    return process.stdout.decode(errors="replace").split()[-1]


def public_keys(path: Path) -> list[str]:
    """Return the SSH public keys in a file. Raises InputError if it holds none."""
    try:
        keys = _PUBLIC_KEY.findall(path.read_text(errors="replace"))
    except OSError as error:
        raise InputError(path, error.strerror or "it cannot be read") from None
    if not keys:
        raise InputError(path, "it is not an SSH public key; give the publisher's .pub file")
    return keys


def _ssh_keygen(*arguments: str | Path, message: bytes) -> subprocess.CompletedProcess[bytes]:
    """Run `ssh-keygen -Y` with the message on its standard input. The caller checks the exit code."""
    return _run("-Y", *arguments, "-n", NAMESPACE, message=message)


def _run(*arguments: str | Path, message: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = ["ssh-keygen", *arguments]
    try:
        return subprocess.run(command, input=message, capture_output=True, check=False)
    except FileNotFoundError:
        raise RehearError("Signatures need ssh-keygen, from OpenSSH 8.2 or later.") from None
