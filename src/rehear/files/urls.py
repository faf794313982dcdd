"""URLs of objects and prefixes in an object store, and where their local copies lie. Nothing here uses the network."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from rehear.model.errors import InputError
from rehear.model.text import storable

COPIES = ".rehear-copies"
"""The folder in which `s3://bucket/key` is kept as `s3/bucket/key`. A search passes over a folder with such a name."""

# One letter would be a Windows drive. `Path` turns the two slashes into one. fsspec chains protocols with `::`.
_URL = re.compile(r"(?P<protocol>[A-Za-z][A-Za-z0-9+_:.-]+):(?P<slashes>//?)(?P<rest>.*)", re.DOTALL)
# A secret may hold a slash, so a colon in the first part is sign enough.
_LOGIN = re.compile(r"[^/]*:.*@|[^/]*@", re.DOTALL)
# A key may hold a question mark, so only `?name=` begins a query.
_QUERY = re.compile(r"\?[^/=]*=.*", re.DOTALL)
_USUAL_PROTOCOL = {"s3a": "s3", "gcs": "gs", "abfs": "az"}
_LONGEST_NAME = 255


@dataclass(frozen=True)
class Url:
    """An object or a prefix."""

    protocol: str
    bucket: str
    key: str
    """With no slash at either end. It is empty for the whole bucket."""
    is_prefix: bool = False
    """It was written with a slash at the end, so it does not mean an object of that name."""

    def __str__(self) -> str:
        return f"{self.protocol}://{self.bucket}/{self.key}".removesuffix("/")

    def __truediv__(self, name: str) -> "Url":
        return self.at(f"{self.key}/{name}" if self.key else name)

    def at(self, key: str) -> "Url":
        """Return the URL of another key in the same bucket."""
        return Url(self.protocol, self.bucket, key)

    def is_within(self, other: "Url") -> bool:
        """Tell whether this is the same as another, or lies under it."""
        return f"{self}/".startswith(f"{other}/")

    @property
    def name(self) -> str:
        return PurePosixPath(self.key).name or self.bucket


Location = Path | Url


def is_url(text: str) -> bool:
    match = _URL.fullmatch(text)
    return bool(match and (match["slashes"] == "//" or not os.path.lexists(f"{match['protocol']}:")))


def location(given: str | os.PathLike[str]) -> Location:
    """Return what a user named: a URL, or else a path. A URL with a secret in it is refused."""
    text = os.fspath(given)
    match = _URL.fullmatch(text)
    if not match or not is_url(text):
        return Path(text)
    protocol, rest = match["protocol"].lower(), match["rest"]
    if protocol == "file":
        return Path(rest if match["slashes"] == "//" else f"/{rest}")
    shown = without_secrets(text)
    if protocol in ("http", "https"):
        raise InputError(shown, "rehear does not read web addresses. Download the file, or give its s3:// or gs:// URL")
    if _LOGIN.match(rest) or _QUERY.search(rest):
        raise InputError(shown, "a URL cannot hold credentials or a query. Leave them out, and set credentials apart")
    if ":" in protocol or not all(map(is_file_name, rest.removesuffix("/").split("/"))):
        raise InputError(shown, "write it as PROTOCOL://BUCKET/KEY, with no part that is empty, `.` or `..`")
    bucket, _, key = rest.removesuffix("/").partition("/")
    return Url(_USUAL_PROTOCOL.get(protocol, protocol), bucket, key, is_prefix=rest.endswith("/") or not key)


def origin_url(address: str) -> Url | None:
    """Return the URL that a run's origin names, or None if it names a local path."""
    protocol, slashes, rest = address.partition("://")
    bucket, _, key = rest.partition("/")
    return Url(protocol, bucket, key) if slashes and is_url(address) else None


def local_path(given: str | os.PathLike[str]) -> Path:
    """Return the path that a user named where no URL will do."""
    text = os.fspath(given)
    if is_url(text):
        cause = "this takes a local path. Only the results to import, and write-back's source and copy, may be URLs"
        raise InputError(without_secrets(text), cause)
    return Path(text)


def without_secrets(url: str) -> str:
    """Return a URL with an ellipsis for its login and for its query."""
    start, slashes, rest = url.partition("://" if "://" in url else ":/")
    if login := _LOGIN.match(rest):
        rest = f"…@{rest[login.end() :]}"
    return start + slashes + _QUERY.sub("?…", rest)


def is_file_name(part: str) -> bool:
    """Tell whether one part of a key can name a file on this system, and only one in the folder that it is put in."""
    if part in ("", ".", "..", COPIES) or "\0" in part or len(os.fsencode(part)) > _LONGEST_NAME:
        return False
    return os.name != "nt" or not re.search(r'[\\:*?"<>|\x00-\x1f]|[. ]$', part)


def url_of(path: Path) -> Url | None:
    """Return the URL that a path is the local copy of, or None if it is no copy."""
    if COPIES not in path.parts[:-2]:
        return None
    protocol, bucket, *key = path.parts[path.parts.index(COPIES) + 1 :]
    return Url(protocol, bucket, "/".join(key))


def address_of(path: Path) -> str:
    """Return how a run's origin names a file or a folder: by its URL if it is a copy, or else by its full path."""
    resolved = path.resolve()
    return storable(str(url_of(resolved) or resolved))


def path_at(address: str, beside: Path) -> Path:
    """Return the path that an origin names. For a URL, that is its copy in the folder of copies that holds `beside`."""
    folder = next((folder for folder in beside.parents if folder.name == COPIES), None)
    return folder / address.replace("://", "/", 1) if folder and is_url(address) else Path(address)
