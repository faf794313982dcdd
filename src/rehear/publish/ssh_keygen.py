"""Running `ssh-keygen`, and reading what it says about a key."""

import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rehear.model.errors import RehearError

_LISTED_KEY = re.compile(r"^\d+ (\S+) (.*) \(\S+\)\r?$", re.MULTILINE)
"""A line of `ssh-keygen -l`, such as `256 SHA256:b50O0y… ana@laptop (ED25519)`."""


class Reply(NamedTuple):
    succeeded: bool
    output: str
    complaints: str


class KeyIdentity(NamedTuple):
    fingerprint: str
    """Such as `SHA256:b50O0y…`. A certificate has the fingerprint of the key that it certifies."""
    comment: str
    """What the key's owner called it. Empty if it has no comment, or the comment is locked by a passphrase."""


def run(
    *arguments: str | Path, stdin: bytes = b"", environment: Mapping[str, str] | None = None, detached: bool = False
) -> Reply:
    """Run ssh-keygen. If it is `detached` it has no terminal, and so cannot wait for an answer from one."""
    try:
        process = subprocess.run(
            ["ssh-keygen", *arguments],
            input=stdin,
            env=environment,
            start_new_session=detached,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError:
        raise RehearError("Signatures need ssh-keygen, from OpenSSH 8.2 or later.") from None
    output, complaints = (data.decode(errors="replace") for data in (process.stdout, process.stderr))
    return Reply(process.returncode == 0, output, complaints)


def identities(file: str | Path, stdin: bytes = b"") -> list[KeyIdentity]:
    """Return the identity of each key that ssh-keygen can read in a file. The file `-` is `stdin`."""
    return [KeyIdentity(*found) for found in _LISTED_KEY.findall(run("-l", "-f", file, stdin=stdin).output)]
