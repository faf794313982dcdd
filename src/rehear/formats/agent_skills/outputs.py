"""The files that an agent wrote, sorted into the turns of a transcript and the files shown beside it."""

import hashlib
import re
from pathlib import Path
from typing import Any

from rehear.files.json_data import parse_json
from rehear.files.limits import LARGEST_TRIAL
from rehear.files.text import decode, read_bytes
from rehear.formats.agent_skills.layout import OUTPUT_FOLDERS
from rehear.formats.chat import conversation_in, full_exchange
from rehear.model.errors import InputError
from rehear.model.records import Message

INPUT_FOLDER = "inputs/"
_HARNESS_FILE = re.compile(r"(timing|config|meta|metadata|eval_metadata|metrics|prompts?|feedback|benchmark)\.\w+")
"""A file that the harness wrote about an attempt, and not the agent."""
_TRANSCRIPT_FILE = "transcript.md"
_CONVERSATION_FILE = re.compile(r"(transcript|messages|conversation|trajectory)\.jsonl?")
_REPLY_FILE = re.compile(r"(response|output|answer|result|final(_\w+)?)\.(md|txt)")
"""An output that is the agent's reply, and so is shown as a message."""
_LEADING_OUTPUT_FOLDER = re.compile(f"^({'|'.join(OUTPUT_FOLDERS)})/")


def is_output(name: str) -> bool:
    """Whether the agent wrote the file that has this name within its attempt."""
    return not _HARNESS_FILE.fullmatch(name) and not name.startswith(INPUT_FOLDER)


def output_name(name: str) -> str:
    return _LEADING_OUTPUT_FOLDER.sub("", name)


def read_outputs(files: dict[str, Path]) -> dict[str, str]:
    """Return the text of each file that the agent wrote, by its name without a leading `outputs/`."""
    return {output_name(name): file_text(file) for name, file in files.items() if is_output(name)}


def reply_names(outputs: dict[str, str]) -> list[str]:
    """Return the outputs that are shown as the agent's messages and not as files, the transcript first."""
    names = [name for name in outputs if _REPLY_FILE.fullmatch(name)]
    if _TRANSCRIPT_FILE in outputs:
        names.insert(0, _TRANSCRIPT_FILE)
    return names


def conversations(outputs: dict[str, str]) -> dict[str, tuple[Message, ...]]:
    """Return the turns in each output like `transcript.json` that holds chat messages."""
    found = {name: _turns_in(name, text) for name, text in outputs.items() if _CONVERSATION_FILE.fullmatch(name)}
    return {name: turns for name, turns in found.items() if turns}


def data_or_text(name: str, text: str) -> Any:
    """Return the data in a JSON or JSON Lines file. Any other file, and a broken one, gives its text."""
    try:
        if name.endswith(".jsonl"):
            return [parse_json(line, name) for line in text.split("\n") if line.strip()]
        return parse_json(text, name) if name.endswith(".json") else text
    except InputError:
        return text


def _turns_in(name: str, text: str) -> tuple[Message, ...]:
    data = data_or_text(name, text)
    if isinstance(data, dict):
        data = data.get("messages")
    if isinstance(data, list) and any(map(_message_of_event, data)):
        # A coding agent logs events, of which some wrap a message. The others stay in the raw record.
        data = list(filter(None, map(_message_of_event, data)))
    return full_exchange(data, None) if conversation_in(data) else ()


def _message_of_event(event: Any) -> Any:
    message = event.get("message") if isinstance(event, dict) else None
    return message if isinstance(message, dict) and "role" in message else None


def file_text(path: Path) -> str:
    """Return a file's text. A binary file gives its size and digest, so that a changed one is other evidence."""
    data = read_bytes(path, LARGEST_TRIAL)
    text = text_in(data, path)
    return binary_placeholder(data) if text is None else text


def text_in(data: bytes, path: Path) -> str | None:
    """Return a file's bytes as text, or None if they are not text."""
    try:
        text, _ = decode(data, path)
    except InputError:
        return None
    return None if "\0" in text else text.replace("\r\n", "\n")


def binary_placeholder(data: bytes) -> str:
    return f"[{len(data):,} bytes that are not text, sha256 {hashlib.sha256(data).hexdigest()[:16]}]"
