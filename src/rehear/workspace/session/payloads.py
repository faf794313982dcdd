"""Taking pictures and other files out of a raw record, where their base64 would fill many screens."""

import base64
import binascii
import mimetypes
import re
from collections.abc import Iterable
from typing import Any

from rehear.model.details import Attachment

_SHORTEST = 400
"""In characters. A shorter payload is left where it is."""
_PAYLOAD = re.compile(
    rf"(?:data:(?P<media>[\w.+/-]{{1,100}});base64,|^)(?P<digits>[A-Za-z0-9+/]{{{_SHORTEST},}}={{0,2}})"
)
"""The payload of a data URL, or one that a string starts with."""


class Payloads:
    """Replaces each payload with a note. Only what can be saved is taken out, so nothing is put out of reach."""

    def __init__(self, attachments: Iterable[Attachment]) -> None:
        self._by_data = {attachment.data: attachment for attachment in attachments}
        self.others: list[Attachment] = []
        """The files that were found in data URLs, and are not among the format's attachments."""

    def noted(self, value: Any) -> Any:
        """Return JSON data, or a text, with a note in place of each payload."""
        if isinstance(value, str) and len(value) >= _SHORTEST:
            return _PAYLOAD.sub(self._note, value)
        if isinstance(value, list):
            return [self.noted(entry) for entry in value]
        if isinstance(value, dict):
            return {key: self.noted(entry) for key, entry in value.items()}
        return value

    def _note(self, payload: re.Match[str]) -> str:
        try:
            data = base64.b64decode(payload["digits"])
        except binascii.Error:
            return payload[0]
        if data not in self._by_data:
            # Without a data URL to say so, a long run of letters need not be a file. It may be a gene.
            if not payload["media"]:
                return payload[0]
            name = f"embedded-{len(self.others) + 1}{mimetypes.guess_extension(payload['media']) or '.bin'}"
            self._by_data[data] = Attachment(name, data, stand_in=payload[0])
            self.others.append(self._by_data[data])
        return f"[{len(data):,} bytes of base64 left out: in the app, s saves them as {self._by_data[data].name}]"
