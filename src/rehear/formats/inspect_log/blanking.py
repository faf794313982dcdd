"""Taking one trial's own words out of a judge's prompt, so that what is left is the question put to every trial.

A scorer's code makes its prompt in any way it likes, so this goes by what the trial is known to have said. Where in
doubt, text stays: a question that keeps a stray word is better than one that loses part of its rubric.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rehear.files.json_data import JsonObject
from rehear.formats.inspect_log.turns import text_of

ANSWER = "{answer}"
TASK = "{task}"
TRANSCRIPT = "{transcript}"
_SHORT = 24
"""A shorter text could be in a rubric by chance, so it is taken out only where it stands as a field."""
_START_LENGTH = 60
"""How much of a text must be found to say that a prompt has it cut short."""
_LABEL_LENGTH = 40
_FIELD_START = re.compile(r"""(?:^|[:>\]=]|(?<!\w)["'`“])[ \t]*$""")
_FIELD_END = re.compile(r"""["'`”]|[ \t]*(?:$|\n|<|\[|\\n)""")
_REFERENCE_LABEL = re.compile(r"target|gold|expect|expert|correct answer|reference|criteri|ideal|truth", re.IGNORECASE)
_RANDOM_TOKEN = re.compile(
    r"(?<![0-9A-Za-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{8,64})(?![0-9A-Za-z])"
)
_SPACE_AFTER_PLACEHOLDER = re.compile(r"(?:(?<=\{answer\})|(?<=\{transcript\}))\s+")
_BETWEEN_TURNS = re.compile(r"(?<=\{transcript\})(.{0,200}?)\{transcript\}", re.DOTALL)
_PROSE = re.compile(r"[^\W\d]+ [^\W\d]+ [^\W\d]+|[^\W\x00-\x7f]{4}")
"""Three words in a row, or a word in another script: more than the labels and brackets that stand between turns."""


class TrialWords(NamedTuple):
    """What a prompt may quote of a trial."""

    task: str
    answer: str
    conversation: list[JsonObject]
    reference: str


def blanked(prompt: str, words: TrialWords, earlier_replies: list[str]) -> str:
    """Return a prompt with placeholders for the task, the answer, the turns, the judge's replies and any nonce."""
    placeholders = dict.fromkeys(_quotable(words.conversation), TRANSCRIPT)
    placeholders |= dict.fromkeys(map(str.strip, earlier_replies), "{the judge's earlier reply}")
    placeholders |= {words.task.strip(): TASK, words.answer.strip(): ANSWER}
    placeholders.pop("", None)
    # The longest go first, as one turn may quote another.
    for text in sorted(placeholders, key=len, reverse=True):
        prompt = _without(prompt, text, placeholders[text], is_reference=text in words.reference)
    # The texts were looked for without the white space around them, which differs from trial to trial.
    prompt = _SPACE_AFTER_PLACEHOLDER.sub(_first_space, _without_nonces(prompt, words.reference))
    return _with_turns_joined(prompt)


def _first_space(match: re.Match[str]) -> str:
    return "\n" if "\n" in match[0] else " "


def _quotable(conversation: list[JsonObject]) -> Iterator[str]:
    for message in conversation:
        yield text_of(message).strip()
        yield from _strings([message.get("id"), message.get("tool_call_id"), message.get("error")])
        content = message.get("content")
        for part in content if isinstance(content, list) else ():
            if isinstance(part, dict):
                yield from _strings([part.get("text"), part.get("reasoning")])
        for call in message.get("tool_calls") or ():
            yield from _strings([call.get("id"), call.get("arguments")])


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _strings(entry)
    elif isinstance(value, str):
        yield value.strip()


def _without(prompt: str, text: str, placeholder: str, *, is_reference: bool) -> str:
    """Return a prompt with a placeholder for a text, whether it is there as it is, escaped, or cut short."""
    spellings = dict.fromkeys(
        (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1], repr(text)[1:-1])
    )
    found = [spelling for spelling in spellings if spelling in prompt]
    for spelling in found:
        starts = [match.start() for match in re.finditer(re.escape(spelling), prompt)]
        for start in reversed(_quotations(prompt, starts, spelling, placeholder, is_reference=is_reference)):
            prompt = prompt[:start] + placeholder + prompt[start + len(spelling) :]
    if not found and len(text) > _START_LENGTH and (start := prompt.find(text[:_START_LENGTH])) >= 0:
        length = _shared_start(text, prompt[start:])
        if not _follows_reference_label(prompt, start):
            prompt = prompt[:start] + placeholder + prompt[start + length :]
    return prompt


def _shared_start(one: str, other: str) -> int:
    """Return how many characters two texts have in common from their start."""
    differences = (at for at, (left, right) in enumerate(zip(one, other, strict=False)) if left != right)
    return next(differences, min(len(one), len(other)))


def _quotations(prompt: str, starts: list[int], text: str, placeholder: str, *, is_reference: bool) -> list[int]:
    """Return the places, of those where a text is found, at which the prompt quotes the trial."""
    if is_reference:
        starts = [start for start in starts if not _follows_reference_label(prompt, start)]
    if len(text) >= _SHORT:
        return starts
    words = [start for start in starts if _is_whole_word(prompt, start, start + len(text))]
    fields = [start for start in words if _is_field(prompt, start, start + len(text))]
    if placeholder == TRANSCRIPT:
        return fields
    # The task and the answer are there somewhere, and once. A rubric may have the same word: "End with GRADE: C".
    return fields[:1] if fields or len(words) != 1 else words


def _is_whole_word(prompt: str, start: int, end: int) -> bool:
    before = prompt[max(start - 1, 0) : start]
    return not (before.isalnum() or before == "{" or prompt[end : end + 1].isalnum())


def _is_field(prompt: str, start: int, end: int) -> bool:
    """Tell whether a stretch stands alone: on its own line, after a label, or within quotes or tags."""
    line_so_far = prompt[max(start - _LABEL_LENGTH, 0) : start].rpartition("\n")[2]
    return bool(_FIELD_START.search(line_so_far) and _FIELD_END.match(prompt, end))


def _follows_reference_label(prompt: str, start: int) -> bool:
    label = prompt[max(start - _LABEL_LENGTH, 0) : start].rstrip().rpartition("\n")[2]
    return bool(_REFERENCE_LABEL.search(label))


def _without_nonces(prompt: str, reference: str) -> str:
    """Replace each random code that marks where a field begins and ends. Such a code is there more than once."""
    for token in dict.fromkeys(_RANDOM_TOKEN.findall(prompt)):
        if prompt.count(token) > 1 and token not in reference:
            prompt = prompt.replace(token, "{nonce}")
    return prompt


def _with_turns_joined(prompt: str) -> str:
    """Return a prompt with one placeholder for each run of turns, so that it does not tell how many there were."""
    return _BETWEEN_TURNS.sub(lambda match: match[0] if _PROSE.search(match[1]) else "", prompt)
