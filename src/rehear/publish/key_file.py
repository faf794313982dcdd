"""Reading a file of trusted keys: a .pub file, a list of them, an authorized_keys file or an allowed_signers file.

This only finds the keys, and what stands before each on its line. What the options permit is for ssh-keygen to say.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from rehear.files.text import encoding_of, read_bytes
from rehear.model.errors import InputError
from rehear.publish import ssh_keygen

_FIELD = re.compile(r'(?:"(?:\\"|[^"])*"|\S)+')
"""Fields are parted by spaces, except within quotes."""
_OPTION = re.compile(r'(?:"(?:\\"|[^"])*"|[^,])+')
_KEY_TYPE = re.compile(r"(?:ssh|ecdsa|sk)-[\w@.-]+")
_KEY_IN_A_COMMENT = re.compile(rf"({_KEY_TYPE.pattern})\s+(AAAA[\w+/=]+)")
_COMMENT_MARKS = ("#", "//", ";")
"""OpenSSH knows only the first. It would take the others for a principal's name, and trust the key."""
_RFC_4716 = re.compile(r"^([#/; \t]*)(---- BEGIN SSH2 PUBLIC KEY ----.*?---- END SSH2 PUBLIC KEY ----)", re.M | re.S)
_PRIVATE_KEY = re.compile(r"BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File")
_LOGIN_OPTION = re.compile(
    r"(?:command|environment|from|permitlisten|permitopen|tunnel)=.*|restrict|no-touch-required|verify-required"
    r"|(?:no-)?(?:(?:agent|port|x11)-forwarding|pty|user-rc)",
    re.IGNORECASE,
)
"""The options of authorized_keys that limit a login, and so say nothing about signatures."""
_AUTHORITY = "cert-authority"


@dataclass(frozen=True)
class ListedKey:
    line: int
    key: str
    """Its type and its base64 body, as in `ssh-ed25519 AAAAC3…`."""
    fingerprint: str
    """Empty if the key is damaged."""
    is_commented_out: bool
    principals: str
    options: tuple[str, ...]
    """As allowed_signers has them, such as `namespaces="git"`."""

    @property
    def is_authority(self) -> bool:
        """Whether it is trusted to certify other keys, rather than to sign."""
        return _AUTHORITY in map(str.lower, self.options)

    def option(self, name: str) -> str:
        """Return an option's value without its quotes, or an empty string."""
        return _value_of(name, self.options)


@dataclass(frozen=True)
class KeyFile:
    path: Path
    keys: list[ListedKey]
    """Those that are commented out or damaged too, so that a refusal can name them."""

    @property
    def usable(self) -> list[ListedKey]:
        return [listed for listed in self.keys if listed.fingerprint and not listed.is_commented_out]


def read_key_file(path: Path) -> KeyFile:
    """Read a file of public keys. Raises InputError if it holds none that could verify anything."""
    text = _text_of(path)
    if _PRIVATE_KEY.search(text):
        raise InputError(path, "it is a private key, which its owner must keep secret; give the .pub file")
    lines = _RFC_4716.sub(_on_one_line, text).split("\n")
    found = {number: parts for number, line in enumerate(lines, 1) if (parts := _split_at_key(line))}
    # With its line's number for a comment, each key can be found again in ssh-keygen's answer.
    numbered = "".join(f"{key} {number}\n" for number, (_, key) in found.items())
    fingerprints = {comment: fingerprint for fingerprint, comment in ssh_keygen.identities("-", numbered.encode())}
    keys = [_listed(number, before, key, fingerprints.get(str(number), "")) for number, (before, key) in found.items()]
    key_file = KeyFile(path, keys)
    if key_file.usable:
        return key_file
    if not keys:
        raise InputError(path, "it is not an SSH public key; give the publisher's .pub file")
    if damaged := [listed for listed in keys if not listed.is_commented_out]:
        raise InputError(path, "the key is damaged; it must be whole, and on one line", f"line {damaged[0].line}")
    raise InputError(path, "the key is commented out, and the file has no key that is not", f"line {keys[0].line}")


def _text_of(path: Path) -> str:
    data = read_bytes(path)
    # Keys are ASCII, so a stray byte can spoil only a comment. Files that were joined have a BOM in the middle.
    text = data.decode(encoding_of(data), errors="replace").replace("\ufeff", "")
    return re.sub(r"\r\n?", "\n", text)


def _on_one_line(block: re.Match[str]) -> str:
    """Return a key of RFC 4716 as OpenSSH writes it, with blank lines after it to keep the numbers of the rest."""
    marks, lines = block[1], block[2].split("\n")
    with TemporaryDirectory() as folder:
        file = Path(folder, "key")
        file.write_bytes("".join(f"{line.removeprefix(marks).strip()}\n" for line in lines).encode())
        key = ssh_keygen.run("-i", "-f", file).output.strip()
    return marks + key + "\n" * (len(lines) - 1)


def _split_at_key(line: str) -> tuple[list[str], str] | None:
    """Return the fields before a line's key, and the key. What follows the key is its comment."""
    fields = _FIELD.findall(line)
    for at, field in enumerate(fields):
        if field.startswith(_COMMENT_MARKS):
            key = _KEY_IN_A_COMMENT.search(line)
            return (["#"], f"{key[1]} {key[2]}") if key else None
        following = "".join(fields[at + 1 : at + 2])
        if _KEY_TYPE.fullmatch(field) and following.startswith("AAAA"):
            return fields[:at], f"{field} {following}"
    return None


def _listed(line: int, before: list[str], key: str, fingerprint: str) -> ListedKey:
    """Return a key with its principals and options, whether the line is one of allowed_signers or authorized_keys."""
    has_principals = bool(before) and not any(map(_is_option, _OPTION.findall(before[0])))
    stated = [option for field in (before[1:] if has_principals else before) for option in _OPTION.findall(field)]
    options = tuple(
        re.sub(r"(?i)^expiry-time=", "valid-before=", option)
        for option in stated
        if not _LOGIN_OPTION.fullmatch(option) and not option.lower().startswith("principals=")
    )
    principals = before[0] if has_principals else _value_of("principals", tuple(stated)) or "*"
    return ListedKey(line, key, fingerprint, is_commented_out=before == ["#"], principals=principals, options=options)


def _is_option(text: str) -> bool:
    return "=" in text or text.lower() == _AUTHORITY or bool(_LOGIN_OPTION.fullmatch(text))


def _value_of(name: str, options: tuple[str, ...]) -> str:
    values = (option.partition("=")[2] for option in options if option.lower().startswith(f"{name}="))
    return next(values, "").strip('"')
