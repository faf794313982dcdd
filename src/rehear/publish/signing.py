"""Signatures by `ssh-keygen -Y`, as git makes them, so that they can be checked without rehear."""

import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from rehear.model.errors import InputError, RehearError
from rehear.model.text import one_line

NAMESPACE = "rehear"
_PUBLIC_KEY = re.compile(r"(?:^|\s)((?:ssh|ecdsa|sk)-[\w@.-]+ [A-Za-z0-9+/=]{20,})")


def _keygen(*arguments: str | Path, message: bytes) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["ssh-keygen", "-Y", *arguments, "-n", NAMESPACE], input=message, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise RehearError("Signatures need ssh-keygen, from OpenSSH 8.2 or later.") from None


def sign(message: bytes, key: Path) -> bytes:
    done = _keygen("sign", "-f", key.absolute(), message=message)
    if done.returncode:
        raise InputError(key, f"ssh-keygen could not sign with it: {one_line(done.stderr.decode(errors='replace'))}")
    return done.stdout


def signer(message: bytes, signature: bytes, key: Path | None) -> str | None:
    """The fingerprint of the key that signed, or None if the signature does not hold or is not from `key`."""
    with TemporaryDirectory() as folder:
        (signed := Path(folder, "signature")).write_bytes(signature)
        if key is None:
            done = _keygen("check-novalidate", "-s", signed, message=message)
        else:
            (allowed := Path(folder, "allowed")).write_text(
                "".join(f"publisher {found}\n" for found in public_keys(key))
            )
            done = _keygen("verify", "-f", allowed, "-I", "publisher", "-s", signed, message=message)
    return None if done.returncode else done.stdout.decode(errors="replace").split()[-1]


def public_keys(path: Path) -> list[str]:
    try:
        found = _PUBLIC_KEY.findall(path.read_text(errors="replace"))
    except OSError as error:
        raise InputError(path, error.strerror or "it cannot be read") from None
    if not found:
        raise InputError(path, "it is not an SSH public key; give the publisher's .pub file")
    return found
