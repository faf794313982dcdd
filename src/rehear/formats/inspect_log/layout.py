"""Where an `.eval` archive keeps its header and samples."""

import re
from collections import defaultdict
from typing import Any

from pydantic_core import SchemaValidator, core_schema

from rehear.files.archive import Archive
from rehear.files.json_data import parse_json
from rehear.model.errors import InputError

HEADER, START = "header.json", "_journal/start.json"
_WHOLE = re.compile(r"samples/(.*)_epoch_\d+\.json", re.DOTALL)
_PIECE = re.compile(
    r"(samples/(.*)_epoch_\d+)/(sample\.json|metadata\.json|(?:messages|attachments)/\d+\.json)", re.DOTALL
)


_READ = "id epoch input target messages message_refs output scores metadata error invalidation attachments"
_SAMPLE = SchemaValidator(
    core_schema.typed_dict_schema(
        {key: core_schema.typed_dict_field(core_schema.any_schema(), required=False) for key in _READ.split()}
    )
)


def sample_of(archive: Archive, name: str) -> Any:
    """The keys of a sample that are read. Its events are most of it, and are never made into objects."""
    data = archive.read(name)
    try:
        return _SAMPLE.validate_json(data)
    except ValueError:
        return parse_json(data, archive.path, name)


def header_of(archive: Archive) -> Any:
    """A running or killed evaluation has only its journal."""
    if HEADER in archive.members:
        return archive.json(HEADER)
    if START in archive.members:
        return {"status": "started", **archive.json(START)}
    raise InputError(archive.path, f"this is no Inspect log: it has no {HEADER}")


def sample_members(archive: Archive) -> dict[str, list[str]]:
    """The member that holds each sample's scores, and the other pieces of a chunked sample."""
    samples: dict[str, list[str]] = {}
    pieces: defaultdict[str, list[str]] = defaultdict(list)
    for name in archive.members:
        if _WHOLE.fullmatch(name):
            samples[name] = []
        elif found := _PIECE.fullmatch(name):
            if found[3] == "sample.json":
                samples[name] = pieces[found[1]]
            else:
                pieces[found[1]].append(name)
    return samples


def assemble(archive: Archive, sample: dict[str, Any], pieces: list[str]) -> dict[str, Any]:
    """A chunked sample in the shape of a whole one."""
    if not pieces:
        return sample
    whole = dict(sample)
    sequences: dict[str, dict[int, Any]] = {"messages": {}, "attachments": {}}
    for name in pieces:
        folder, file = name.removesuffix(".json").split("/")[-2:]
        if file == "metadata":
            whole["metadata"] = archive.json(name)
        else:
            sequences[folder].update(enumerate(archive.json(name), int(file)))
    ranges = sample.get("message_refs") or ()
    whole["messages"] = [sequences["messages"][at] for start, stop in ranges for at in range(start, stop)]
    whole["attachments"] = {str(at): content for at, content in sequences["attachments"].items()}
    return whole
