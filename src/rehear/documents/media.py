"""Pictures, sound and documents inside messages: the text that stands for each, and its bytes."""

import base64
import hashlib
import mimetypes
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote_to_bytes

from rehear.files.json_data import as_text
from rehear.model.details import Attachment

RELEASE_1_MEDIA = ("image", "image_url", "input_image", "audio", "input_audio", "video", "document", "file")
"""The kinds of part that release 1 gave a placeholder. It showed the others as JSON."""
LATER_MEDIA = {"input_file": "file", "computer_screenshot": "image", "image_generation_call": "image"}
"""The other kinds, and the medium of each."""
_DIGEST_LENGTH = 12
_URL_KEYS = ("url", "image_url", "file_data", "image", "audio", "video", "document")
_BASE64_KEYS = ("data", "file_data", "result")


def placeholder(part: dict[str, Any]) -> str:
    """Return a media part's stand-in. Its digest makes a changed one a different item, so its wording is fixed."""
    return f"[{_medium(part)} {_digest(part)}, not shown]"


def _medium(part: dict[str, Any]) -> str:
    kind: str = part["type"]
    return LATER_MEDIA.get(kind) or kind.removeprefix("input_").removesuffix("_url")


def _digest(part: dict[str, Any]) -> str:
    return hashlib.sha256(as_text(part.get(part["type"], part)).encode()).hexdigest()[:_DIGEST_LENGTH]


def attachments_in(value: Any) -> list[Attachment]:
    """Return the media that some JSON holds at any depth, each once.

    A part that only names a web address or a path gives nothing: it is never fetched or opened.
    """
    attachments = (_attachment(part) for part in _media_parts(value))
    return list({found.stand_in: found for found in attachments if found}.values())


def _media_parts(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        if value.get("type") in (*RELEASE_1_MEDIA, *LATER_MEDIA):
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for entry in value:
            yield from _media_parts(entry)


def _attachment(part: dict[str, Any]) -> Attachment | None:
    # OpenAI's chat API puts the details under the part's kind, and Anthropic under `source`.
    inner = part.get(part["type"], part.get("source"))
    fields = {**part, **inner} if isinstance(inner, dict) else part
    try:
        data, media_type = _contents(fields)
    except ValueError:
        return None
    if not data:
        return None
    stated_format = as_text(fields.get("format") or fields.get("output_format"))
    suffix = mimetypes.guess_extension(media_type) or f".{stated_format or 'bin'}"
    name = as_text(fields.get("filename")) or f"{_medium(part)}-{_digest(part)}{suffix}"
    return Attachment(name, data, placeholder(part))


def _contents(fields: dict[str, Any]) -> tuple[bytes, str]:
    """Return a part's bytes and their media type, either of which may be empty. Bad base64 raises ValueError."""
    for key in _URL_KEYS:
        url = fields.get(key)
        if isinstance(url, str) and url.startswith("data:"):
            header, _, body = url.removeprefix("data:").partition(",")
            data = _from_base64(body) if header.endswith(";base64") else unquote_to_bytes(body)
            return data, header.partition(";")[0]
    media_type = as_text(fields.get("media_type") or fields.get("mime_type") or fields.get("mimeType"))
    if fields["type"] == "text":
        return as_text(fields.get("data")).encode(), media_type
    if fields["type"] == "image_generation_call" and not fields.get("output_format"):
        media_type = "image/png"
    encoded = next((fields[key] for key in _BASE64_KEYS if isinstance(fields.get(key), str)), "")
    return _from_base64(encoded), media_type


def _from_base64(text: str) -> bytes:
    """Decode either alphabet of base64, with or without line breaks and padding."""
    digits = "".join(text.split()).rstrip("=")
    return base64.b64decode(digits + "=" * (-len(digits) % 4), altchars=b"-_", validate=True)
