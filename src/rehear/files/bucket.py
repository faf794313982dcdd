"""A bucket of any object store. This is the only code that uses fsspec, which is loaded when a bucket is opened."""

import logging
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from multiprocessing import TimeoutError as NoAnswerError
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from rehear.files.urls import Url, without_secrets
from rehear.model.errors import InputError
from rehear.model.text import one_line

NEEDS_EXTRA = "a URL needs rehear's `remote` extra. In rehear's folder, run: pip install '.[remote]'"
FIRST_ANSWER_SECONDS = 15.0
"""Left to themselves, the libraries go on trying a silent server for minutes."""
_PROTOCOLS_OF_EXTRA = ("s3", "gs")
_VERSION_FIELDS = ("ETag", "etag", "generation", "blob_id", "LastModified", "mtime", "updated", "created")
"""What the protocols call something that changes when an object does, the surest first."""
_READ_AHEAD = 64 * 1024
_LONGEST_CAUSE = 300
_SILENCE = logging.NullHandler()


class NotFoundError(InputError):
    """There is no such bucket, object or prefix."""


class DeniedError(InputError):
    """The server refused the credentials, or what they asked for."""


class RemoteObject(NamedTuple):
    """An object as it was listed."""

    url: Url
    size: int
    version: str
    """Changes when the object's content does."""


class Bucket:
    """A connection to a bucket. Whatever goes wrong raises an `InputError` that names the URL."""

    def __init__(self, url: Url) -> None:
        """Connect to the bucket that a URL is in, and make sure that its server answers."""
        self._url = url.at("")
        _load_library(url)
        with ThreadPool(1) as pool:
            try:
                pool.apply_async(self._connect, [url]).get(FIRST_ANSWER_SECONDS)
            except NoAnswerError:
                raise InputError(url, f"the server did not answer within {FIRST_ANSWER_SECONDS:g} seconds") from None

    def _connect(self, url: Url) -> None:
        from fsspec.config import conf

        with _explained(url):
            self._files, self._root = _file_system(self._url, settings=repr((os.environ, conf)))
        try:
            self.object_at(url)
        except DeniedError:
            # It is an answer. Someone may be allowed to write a key, or to list a prefix, and not to ask about it.
            return

    def _name(self, url: Url) -> str:
        return f"{self._root.rstrip('/')}/{url.key}".removesuffix("/")

    def object_at(self, url: Url) -> RemoteObject | None:
        """Return the object with exactly this key, if there is one."""
        try:
            with _explained(url):
                info = self._files.info(self._name(url))
        except NotFoundError:
            return None
        return _listed(url, info) if info["type"] == "file" else None

    def objects_under(self, url: Url, *, deep: bool = True) -> list[RemoteObject]:
        """Return the objects under a prefix, or only those directly under it."""
        start = f"{self._name(url)}/"
        with _explained(url):
            if deep:
                infos = list(self._files.find(self._name(url), detail=True).values())
            else:
                infos = self._files.ls(self._name(url), detail=True)
        # Consoles make a folder by storing an empty object whose key ends in a slash.
        files = [info for info in infos if info["type"] == "file" and (info["size"] or not info["name"].endswith("/"))]
        return [_listed(url / info["name"][len(start) :], info) for info in files if info["name"].startswith(start)]

    def require_bucket(self) -> None:
        """Raise if the bucket does not exist."""
        with _explained(self._url):
            exists = self._files.exists(self._name(self._url))
        if not exists:
            raise NotFoundError(self._url, "there is no such bucket")

    def download(self, remote: RemoteObject, path: Path, moved: Callable[[int], None]) -> None:
        """Copy an object to a file. `moved` is told of each number of bytes."""
        with _explained(remote.url):
            self._files.get_file(self._name(remote.url), str(path), callback=_callback(moved))
            size = path.stat().st_size
        if size != remote.size:
            raise InputError(remote.url, "it was cut off, or changed while it was fetched. Try again")

    @contextmanager
    def opened(self, url: Url) -> Iterator[BinaryIO]:
        """Yield an object as a file, of which only what is read is fetched."""
        with _explained(url), self._files.open(self._name(url), "rb", block_size=_READ_AHEAD) as file:
            yield file

    def upload(self, path: Path, url: Url, moved: Callable[[int], None]) -> None:
        """Copy a file to an object. An object store shows it only once it is whole."""
        with _explained(url):
            self._files.put_file(str(path), self._name(url), callback=_callback(moved))

    def remove(self, url: Url) -> None:
        with _explained(url):
            self._files.rm_file(self._name(url))


def _load_library(url: Url) -> None:
    # With no handler, these print a traceback for each attempt that fails, beside the one error that is raised.
    for name in ("asyncio", "gcsfs"):
        logging.getLogger(name).addHandler(_SILENCE)
    try:
        import fsspec

        fsspec.get_filesystem_class(url.protocol)
    except ValueError:
        raise InputError(url, f"there is no protocol {url.protocol!r}. The usual ones are s3:// and gs://") from None
    except ImportError as error:
        is_in_extra = error.name == "fsspec" or url.protocol in _PROTOCOLS_OF_EXTRA
        raise InputError(url, NEEDS_EXTRA if is_in_extra else _said(error)) from None


@lru_cache(maxsize=8)
def _file_system(bucket: Url, settings: str) -> tuple[Any, str]:
    """Return fsspec's file system, and the bucket's name in it. It is costly, so it is kept while `settings` stay."""
    import fsspec

    # What fsspec itself remembers would hide a changed object or a changed setting.
    options: dict[str, Any] = {"skip_instance_cache": True, "use_listings_cache": False}
    if bucket.protocol == "s3":
        # botocore would take ten seconds over a refused connection. The user's own settings win.
        own = fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
        options["config_kwargs"] = {"retries": {"mode": "standard", "total_max_attempts": 3}, **own}
    files, root = fsspec.url_to_fs(str(bucket), **options)
    return files, root


def _listed(url: Url, info: dict[str, Any]) -> RemoteObject:
    # Where nothing tells whether an object has changed, it is taken to have.
    version = next((str(info[field]) for field in _VERSION_FIELDS if info.get(field)), secrets.token_hex())
    return RemoteObject(url, info["size"] or 0, version)


def _callback(moved: Callable[[int], None]) -> Any:
    from fsspec.callbacks import Callback

    callback = Callback()
    callback.relative_update = lambda inc=1: moved(inc)
    return callback


@contextmanager
def _explained(url: Url) -> Iterator[None]:
    """Turn what a protocol's library raises into an error that a user can act on. Each has its own exceptions."""
    try:
        yield
    except FileNotFoundError as error:
        missing = "bucket" if "bucket does not exist" in str(error) else "object or prefix"
        raise NotFoundError(url, f"there is no such {missing}") from None
    except Exception as error:  # noqa: BLE001
        # The next try looks for credentials anew, as the user may have logged in by then.
        _file_system.cache_clear()
        if "Credential" in type(error).__name__:
            cause = f"no usable credentials were found ({_said(error)}). Set them as for the provider's own tools"
            raise InputError(url, cause) from None
        if isinstance(error, PermissionError) or re.match("Forbidden|Anonymous caller|Invalid Cred", str(error)):
            raise DeniedError(url, f"access is denied ({_said(error)}). Check your credentials and rights") from None
        if "Connect" in type(error).__name__:
            raise InputError(url, f"the server cannot be reached ({_said(error)})") from None
        raise InputError(url, f"the transfer failed ({_said(error)})") from None


def _said(error: Exception) -> str:
    """Return a library's message, which may quote a signed request or an endpoint with a login."""
    text = re.sub(r"\w+://[^\s'\"]+", lambda url: without_secrets(url[0]), str(error))
    return one_line(text, _LONGEST_CAUSE).rstrip(".") or type(error).__name__
