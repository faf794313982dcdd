"""Signing, and which keys verify, with real keys that ssh-keygen makes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rehear.model.errors import InputError
from rehear.publish import signing
from rehear.publish.key_file import read_key_file

from support import Terminal

pytestmark = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
MESSAGE = b'{"run": "r"}\n'
PASSPHRASE = "open sesame"
SIGN = f"import pathlib, rehear.publish.signing as s; print(s.sign({MESSAGE!r}, pathlib.Path('locked')).decode())"


def keygen(*arguments):
    return subprocess.run(["ssh-keygen", "-q", *arguments], check=True, capture_output=True, text=True).stdout


def new_key(name, passphrase="", kind="ed25519", comment="ana (work)"):
    keygen("-t", kind, "-N", passphrase, "-C", comment, "-f", name)
    return Path(f"{name}.pub").read_text().strip()


@pytest.fixture(autouse=True)
def no_agent_or_askpass(monkeypatch):
    for name in ("SSH_AUTH_SOCK", "SSH_ASKPASS_REQUIRE", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setenv("SSH_ASKPASS", "./no-such-askpass")


@pytest.fixture
def texts():
    """The public keys `mine`, which signs, and `other`. `block` is `mine` in the form of RFC 4716."""
    return {"mine": new_key("mine"), "other": new_key("other"), "block": keygen("-e", "-f", "mine.pub")}


def checked(text, encoding="utf-8", signed_with="mine"):
    Path("trusted").write_bytes(text.encode(encoding))
    return signing.check(MESSAGE, signing.sign(MESSAGE, Path(signed_with)), read_key_file(Path("trusted")))


def test_lists_that_accept_the_key(texts):
    accepted = (signing.identity(Path("mine")).fingerprint, "")
    for text in (
        "{mine}",
        "# The team\n\n{other}\n  {mine} # since May\n",
        "{other}\n\ufeff{mine}",
        "# {mine}\n{mine}",
        "ana@example.org,*@example.com\t{mine}",
        '"Ana B" namespaces="git,rehear",valid-after="20200101",valid-before="29990101" {mine}',
        'ana namespaces="git" {mine}\nana namespaces="re*" {mine}',
        "ana nonsense {mine}\nana {mine}",
        'restrict,command="echo \\"a, b\\" # c",from="10.0.0.1" {mine}',
        "{other}\n{block}",
    ):
        assert checked(text.format(**texts)) == accepted, text
    for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252"):
        for form in ("mine", "block"):
            assert checked(f"# Zoë\n{texts[form]}\n".replace("\n", "\r\n"), encoding) == accepted, encoding


def test_lists_that_refuse_the_key_say_why(texts):
    texts["commented_block"] = "".join(f"# {line}\n" for line in texts["block"].splitlines())
    for text, cause in {
        "{other}": "not from the key you gave",
        "{other} replaces {mine}": "not from the key you gave",
        'command="echo {mine} " {other}': "not from the key you gave",
        "{other}\nssh-ed25519 AAAAC3Nza": "line 2 of trusted is damaged",
        "{other}\n# {mine}": "that key is commented out (trusted, line 2)",
        "{other}\n\t#{mine}": "commented out",
        "{other}\n// {mine}": "commented out",
        "{other}\n{commented_block}": "commented out",
        'ana valid-before="20200102" {mine}': "that key expired on 2020-01-02 (trusted, line 1)",
        '# {block}ana valid-before="202001021530" {mine}': "expired on 2020-01-02 at 15:30:00 (trusted, line 5)",
        'valid-before="20200102" {mine}': "expired on 2020-01-02",
        'no-pty,expiry-time="20200102" {mine}': "expired on 2020-01-02",
        'ana valid-after="29990102" {mine}': "is not valid until 2999-01-02",
        'ana NAMESPACES="git" {mine}': "is only for the namespace git, not rehear",
        'namespaces="git" valid-after="20200101" {mine}': "is only for the namespace git",
        "ana cert-authority {mine}": "may only certify other keys",
        "cert-authority {mine}": "may only certify other keys",
    }.items():
        found = checked(text.format(**texts))
        assert found.signer is None and cause in found.problem, text
    signature = signing.sign(MESSAGE, Path("mine"))
    assert signing.check(MESSAGE, signature, read_key_file(Path("trusted"))).signer is None


def test_a_file_that_cannot_be_used_is_the_users_mistake(texts):
    for text, cause in {
        "": "not an SSH public key",
        "<html>Not Found</html>": "not an SSH public key",
        "\n# {mine}\n#{other}": "line 2: the key is commented out",
        "\ufeff# {mine}": "line 1: the key is commented out",
        texts["mine"][:50] + "\n" + texts["mine"][50:]: "line 1: the key is damaged",
        Path("mine").read_text(): "it is a private key",
        'ana valid-before="2020-01-02" {mine}': 'line 1: .* invalid "valid-before" time',
        "ana valid-before=20200102 {mine}": "line 1: ssh-keygen cannot read the options",
        "@revoked * {mine}": "line 1: ssh-keygen cannot read the options",
    }.items():
        with pytest.raises(InputError, match=cause):
            checked(text.format(**texts))


def test_certificates(texts):
    def certify(validity):
        keygen("-s", "other", "-I", "id", "-n", "bo,ana", "-V", validity, "mine.pub")
        return Path("mine-cert.pub").read_text()

    texts["certificate"] = certify("-1d:+1d")
    assert checked(texts["certificate"]).signer == signing.identity(Path("mine-cert.pub")).fingerprint
    for text, cause in {
        "{mine}": "",
        "{certificate}": "",
        "an* cert-authority {other}": "",
        "cert-authority {other}": "",
        "cy cert-authority {other}": "is trusted only for cy",
        'cert-authority,principals="cy" {other}': "is trusted only for cy",
        'ana cert-authority,namespaces="git" {other}': "is only for the namespace git",
        'ana cert-authority,valid-before="20200102" {other}': "the authority that certified it expired on 2020-01-02",
        "ana {other}": "is not marked cert-authority",
    }.items():
        found = checked(text.format(**texts), signed_with="mine-cert.pub")
        assert cause in found.problem and (found.signer is None) == bool(cause), text
    assert "its certificate is not valid until 2037-01-02" in checked(certify("20370102:20370103")).problem
    expired = certify("20200101:20200102")
    for text, key in ((expired, "mine"), (f"ana cert-authority {texts['other']}", "mine-cert.pub")):
        assert "its certificate expired on 2020-01-02" in checked(text, signed_with=key).problem


def test_a_signature_for_another_purpose_or_message(texts):
    Path("message").write_bytes(MESSAGE)
    keygen("-Y", "sign", "-n", "git", "-f", "mine", "message")
    assert "another namespace" in signing.check(MESSAGE, Path("message.sig").read_bytes(), None).problem
    assert "does not match" in signing.check(b"other", signing.sign(MESSAGE, Path("mine")), None).problem


def test_identity_needs_no_passphrase():
    new_key("locked", PASSPHRASE)
    found = signing.identity(Path("locked"))
    assert found == signing.identity(Path("locked.pub")) and found.comment == "ana (work)"
    Path("locked.pub").unlink()
    assert signing.identity(Path("locked")) == (found.fingerprint, "")
    new_key("plain", kind="ecdsa", comment="")
    assert signing.identity(Path("plain")) == (checked(Path("plain.pub").read_text(), signed_with="plain").signer, "")


def test_a_private_key_that_others_may_read_is_refused_with_the_remedy():
    new_key("open")
    Path("open").chmod(0o644)
    with pytest.raises(InputError, match="chmod 600"):
        signing.sign(MESSAGE, Path("open"))


def test_a_passphrase_is_asked_for_on_the_terminal_when_there_is_no_askpass():
    new_key("locked", PASSPHRASE)
    for typed, outcome in ((PASSPHRASE, "END SSH SIGNATURE"), ("guess", "the passphrase is wrong")):
        with Terminal(command=[sys.executable, "-c", SIGN]) as terminal:
            terminal.expect("Enter passphrase")
            terminal.send(f"{typed}\r")
            terminal.expect(outcome)


def without_a_terminal():
    command = [sys.executable, "-c", SIGN]
    process = subprocess.run(command, capture_output=True, text=True, start_new_session=True, timeout=60)
    return process.stdout + process.stderr


def test_without_a_terminal_only_an_askpass_can_give_the_passphrase(monkeypatch):
    new_key("locked", PASSPHRASE)
    assert "there is no terminal to ask on" in without_a_terminal()
    askpass = Path("askpass").absolute()
    askpass.write_text(f"#!/bin/sh\necho {PASSPHRASE}\n")
    askpass.chmod(0o700)
    monkeypatch.setenv("SSH_ASKPASS", str(askpass))
    assert "END SSH SIGNATURE" in without_a_terminal()
    monkeypatch.delenv("DISPLAY")
    assert "there is no terminal to ask on" in without_a_terminal()


def test_the_agent_signs_for_a_public_key():
    new_key("held")
    script = f'ssh-add -q held && rm held && "{sys.executable}" -c "$0"'
    command = ["ssh-agent", "sh", "-c", script, SIGN.replace("locked", "held.pub")]
    signature = subprocess.run(command, capture_output=True, check=True).stdout
    assert (
        signing.check(MESSAGE, signature, read_key_file(Path("held.pub"))).signer
        == signing.identity(Path("held.pub")).fingerprint
    )
    with pytest.raises(InputError, match="could not sign"):
        signing.sign(MESSAGE, Path("held.pub"))
