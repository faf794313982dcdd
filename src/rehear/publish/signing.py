"""Signatures by `ssh-keygen -Y`, as git makes them, so that they can be checked without rehear."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rehear.files.text import read_bytes
from rehear.model.errors import InputError
from rehear.model.text import one_line
from rehear.publish import ssh_keygen
from rehear.publish.key_file import KeyFile
from rehear.publish.key_trust import NAMESPACE, Signed, refusal
from rehear.publish.ssh_keygen import KeyIdentity as KeyIdentity

_ASKPASS_SWITCHES = {"DISPLAY", "WAYLAND_DISPLAY", "SSH_ASKPASS_REQUIRE"}
"""With any of these set, ssh-keygen may ask for a passphrase through an askpass program, and not on the terminal."""
_NO_PASSPHRASE = "incorrect passphrase"
"""What ssh-keygen says of a wrong passphrase, and also when it could not ask for one."""


class SignatureCheck(NamedTuple):
    signer: str | None
    """The fingerprint of the key that signed. None if there is a problem."""
    problem: str = ""


def identity(key: Path) -> KeyIdentity:
    """Return the identity of the key that `sign` would use, without asking for its passphrase."""
    # This names a missing or unreadable file as every other command does.
    read_bytes(key)
    found = ssh_keygen.identities(key.absolute())
    if not found:
        causes = "it is not an OpenSSH key, or it is in the old PEM format and needs its .pub file beside it"
        raise InputError(key, f"ssh-keygen could not sign with it: {causes}")
    # ssh-keygen fills an empty comment with one of these.
    has_comment = found[0].comment not in ("no comment", str(key.absolute()), f"{key.absolute()}.pub")
    return found[0] if has_comment else found[0]._replace(comment="")


def sign(message: bytes, key: Path) -> bytes:
    """Return the signature of a message, made with a private key, or by ssh-agent with a key that it holds.

    A passphrase is asked for through the askpass program, and on the terminal if that gives none.
    """
    has_terminal = _has_terminal()
    with TemporaryDirectory() as folder:
        # On standard input, the message would be read as the passphrase where there is no terminal.
        message_file = Path(folder, "message")
        message_file.write_bytes(message)

        def attempt(environment: Mapping[str, str]) -> ssh_keygen.Reply:
            arguments = ("-Y", "sign", "-n", NAMESPACE, "-f", key.absolute(), message_file)
            return ssh_keygen.run(*arguments, environment=environment, detached=not has_terminal)

        reply = attempt(os.environ)
        if _NO_PASSPHRASE in reply.complaints and has_terminal and os.environ.keys() & _ASKPASS_SWITCHES:
            reply = attempt({name: value for name, value in os.environ.items() if name not in _ASKPASS_SWITCHES})
        if not reply.succeeded:
            raise InputError(key, _why_unsigned(reply.complaints, has_terminal=has_terminal))
        return message_file.with_suffix(".sig").read_bytes()


def _has_terminal() -> bool:
    """Return whether a question can be put on a terminal. A job in the background would be stopped for asking."""
    try:
        with Path("/dev/tty").open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _why_unsigned(complaints: str, *, has_terminal: bool) -> str:
    if _NO_PASSPHRASE in complaints and has_terminal:
        return "the passphrase is wrong"
    if _NO_PASSPHRASE in complaints:
        return (
            "it needs a passphrase, but there is no terminal to ask on and no askpass program gave the right one; "
            "run this in a terminal, or add the key to ssh-agent with ssh-add"
        )
    if "UNPROTECTED PRIVATE KEY FILE" in complaints:
        causes = "it is a private key that others may read (chmod 600), or a public key that ssh-agent does not hold"
        return f"ssh-keygen could not sign with it: {causes}"
    return f"ssh-keygen could not sign with it: {one_line(complaints)}"


def check(message: bytes, signature: bytes, trusted: KeyFile | None) -> SignatureCheck:
    """Return who signed a message, or why the signature does not hold. With `trusted`, one of those keys must have."""
    with TemporaryDirectory() as folder:
        signature_file = Path(folder, "signature")
        signature_file.write_bytes(signature)
        reply = ssh_keygen.run("-Y", "check-novalidate", "-n", NAMESPACE, "-s", signature_file, stdin=message)
        if "namespace does not match" in reply.complaints:
            return SignatureCheck(None, f"the signature was made for another namespace than {NAMESPACE}")
        if not reply.succeeded:
            return SignatureCheck(None, "the signature does not match: manifest.json or the signature was changed")
        # ssh-keygen ends its answer with the fingerprint.
        signed = Signed(message, signature_file, fingerprint=reply.output.split()[-1])
        problem = refusal(signed, trusted) if trusted else ""
    return SignatureCheck(None if problem else signed.fingerprint, problem)
