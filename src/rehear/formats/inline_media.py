"""Pictures and other media that a source keeps within a text, as a `data:` address."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from rehear.documents.media import attachments_in, placeholder
from rehear.files.json_data import JsonObject, as_text
from rehear.model.details import Attachment
from rehear.model.records import Message

_DATA_ADDRESS = re.compile(r"data:(?:image|audio|video|application)/[\w.+-]+;base64,[A-Za-z0-9+/]{16,}={0,2}")


def address_of(media: JsonObject, media_type: str) -> str:
    """Return where some media is: a `data:` address if the source holds its bytes, or else the link that it gives."""
    data = as_text(media.get("dataBase64") or media.get("data"))
    if not data or data.startswith("data:") or "://" in data:
        return data or as_text(media.get("url"))
    return f"data:{as_text(media.get('mimeType')) or media_type};base64,{data}"


def with_stand_ins(message: Message) -> Message:
    """Return a message with a short stand-in in place of each `data:` address in its content."""
    if ";base64," not in message.content:
        return message
    content = _DATA_ADDRESS.sub(lambda address: placeholder(_media_part(address[0])), message.content)
    return message.model_copy(update={"content": content})


def attachments_shown(values: Iterable[Any], messages: Sequence[Message]) -> list[Attachment]:
    """Return the media in some JSON values, as parts or as `data:` addresses, that has a stand-in in the messages."""
    values = list(values)
    inline_parts = [_media_part(address) for address in _DATA_ADDRESS.findall(as_text(values))]
    found = attachments_in([values, inline_parts])
    return [media for media in found if any(media.stand_in in message.content for message in messages)]


def _media_part(address: str) -> JsonObject:
    medium = address.removeprefix("data:").partition("/")[0]
    kind = "document" if medium == "application" else medium
    return {"type": kind, kind: address}
