"""Putting back what a sample stores apart: long texts, and the messages that its model calls share."""

from typing import Any

from pydantic_core import to_json

from rehear.files.json_data import JsonObject

_ATTACHMENT_SCHEME = "attachment://"
_OLD_SCHEME = "tc://"
_KEYS_WITH_ATTACHMENTS = ("messages", "input", "target", "scores")


def with_attachments(sample: JsonObject) -> JsonObject:
    """Return a sample with the long texts of its conversation, input, target and scores back where they belong."""
    attachments = sample.get("attachments")
    if not attachments:
        return sample
    fields = {key: sample.get(key) for key in _KEYS_WITH_ATTACHMENTS}
    # Most attachments belong to events, and searching the serialised fields is quicker than walking them.
    if _ATTACHMENT_SCHEME.encode() not in to_json(fields):
        return sample
    return sample | {key: resolved(value, attachments) for key, value in fields.items()}


def resolved(value: Any, attachments: JsonObject, scheme: str = _ATTACHMENT_SCHEME) -> Any:
    """Return JSON data with each `attachment://key` replaced by its text. An unknown key stays as it is."""
    if isinstance(value, str):
        return attachments.get(value.removeprefix(scheme), value) if value.startswith(scheme) else value
    if isinstance(value, list):
        return [resolved(entry, attachments, scheme) for entry in value]
    if isinstance(value, dict):
        return {key: resolved(entry, attachments, scheme) for key, entry in value.items()}
    return value


def output_of(sample: JsonObject) -> JsonObject:
    """Return a sample's output with its long texts."""
    output: JsonObject = sample.get("output") or {}
    attachments = sample.get("attachments")
    if attachments and _ATTACHMENT_SCHEME.encode() in to_json(output):
        output = resolved(output, attachments)
    return output


def events_of(sample: JsonObject) -> list[JsonObject]:
    """Return a sample's events. The oldest logs keep them, with their long texts, under `transcript`."""
    if old := sample.get("transcript"):
        events: list[JsonObject] = resolved(old.get("events") or [], old.get("content") or {}, _OLD_SCHEME)
        return events
    return sample.get("events") or []


class References:
    """Follows the references in one sample's events."""

    def __init__(self, sample: JsonObject) -> None:
        self._attachments = sample.get("attachments") or {}
        self._pool = (sample.get("events_data") or {}).get("messages") or sample.get("message_pool") or []
        self._resolved_pool: dict[int, JsonObject] = {}

    def resolved(self, value: Any) -> Any:
        """Return part of an event with its long texts."""
        return resolved(value, self._attachments) if self._attachments else value

    def input_of(self, model_event: JsonObject) -> list[JsonObject]:
        """Return the messages that a model was sent. Newer logs give them as ranges of the sample's pool."""
        ranges = model_event.get("input_refs")
        if not ranges:
            messages: list[JsonObject] = self.resolved(model_event.get("input") or [])
            return messages
        return [self._pooled(index) for start, stop in ranges for index in range(start, min(stop, len(self._pool)))]

    def _pooled(self, index: int) -> JsonObject:
        if index not in self._resolved_pool:
            self._resolved_pool[index] = self.resolved(self._pool[index])
        return self._resolved_pool[index]
