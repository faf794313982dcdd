"""Where in an object store a write-back's copy may go."""

from pathlib import Path

from rehear.files.bucket import Bucket, DeniedError
from rehear.files.urls import Url, origin_url, url_of
from rehear.model.errors import InputError
from rehear.workspace.operations.output_files import refuse_other_extension_than
from rehear.workspace.state.open_store import OpenStore


def remote_target(store: OpenStore, bucket: Bucket, source: Path, output: Url) -> tuple[Url, bool]:
    """Return the URL of a source's copy, and whether it replaces an object. Raise if that would be one that matters.

    A file's copy may go into a prefix. A folder's needs a prefix that holds nothing.
    """
    target = output
    try:
        holds_objects = bool(bucket.objects_under(output))
    except DeniedError:
        # Someone who may not list can still be allowed to write one object.
        if source.is_dir():
            raise
        holds_objects = False
    if source.is_file() and (output.is_prefix or holds_objects):
        target = output / source.name
    if (source_url := url_of(source)) and target.is_within(source_url):
        raise InputError(output, "the copy would overwrite the source, or lie inside it; choose another name")
    if source.is_dir() and holds_objects:
        raise InputError(output, "the prefix is not empty; choose a new one")
    try:
        refuse_other_extension_than(Path(target.name), source)
    except InputError as error:
        raise InputError(target, error.cause) from None
    replaces = _may_exist(bucket, target)
    if replaces and source.is_dir():
        raise InputError(output, "it is an object, and the copy of a folder needs a new prefix")
    if replaces is not False:
        _refuse_imported(store, target)
    return target, bool(replaces)


def _may_exist(bucket: Bucket, url: Url) -> bool | None:
    """Tell whether there is an object at a URL. None if the server will not say."""
    try:
        return bucket.object_at(url) is not None
    except DeniedError:
        return None


def _refuse_imported(store: OpenStore, target: Url) -> None:
    for name, stored in store.runs.items():
        origin = origin_url(stored.origin.path)
        if origin and target.is_within(origin):
            raise InputError(target, f"the run {name} was imported from it; choose another name")
