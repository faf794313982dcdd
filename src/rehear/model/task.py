"""Finding what the agent was asked, in a trial that may not say so."""

import re

from rehear.model.records import Trial
from rehear.model.text import one_line

_CHARACTERS_READ = 20_000
_LABELLED_QUESTION = re.compile(r"^\W{0,4}(?:question|task|problem|query)\W{0,3}:[ *]*", re.IGNORECASE | re.MULTILINE)
_GREETING = r"(?:hi|hello|hey|bonjour|hola|good (?:morning|afternoon|evening))(?: there)?[\s,.!]+"
_ONLY_GREETING = re.compile(rf"\s*{_GREETING}", re.IGNORECASE)
_PREAMBLE = re.compile(
    rf"(?:{_GREETING})?"
    r"(?:(?:I|we)(?:['’]d like| would like| want| need|(?:['’]m| am| was) (?:looking|hoping|trying)) to "
    r"|I need (?:some )?(?:help|assistance) with "
    r"|(?:can|could|would) you )?"
    r"(?:please )?",
    re.IGNORECASE,
)


def task_of(trial: Trial) -> str:
    """Return a trial's task: as its source gives it, or else the user's request. Empty if there is neither."""
    return (trial.task or _request(trial)).strip()


def _request(trial: Trial) -> str:
    """Return the last thing that the user said before the agent's first turn, unless that was only a greeting."""
    request = ""
    for message in trial.messages:
        if message.role == "user" and message.content and not _is_greeting(message.content):
            request = message.content
        elif message.role == "assistant" and request:
            break
    return request


def _is_greeting(text: str) -> bool:
    return bool(_ONLY_GREETING.fullmatch(text[:100] + " "))


def heart_of(task: str) -> str:
    """Return a task from its last `Question:` or the like, as what comes before that is a template or examples."""
    start = task[:_CHARACTERS_READ]
    labels = list(_LABELLED_QUESTION.finditer(start))
    return (start[labels[-1].end() :].strip() if labels else "") or start


def gist_of(task: str, limit: int) -> str:
    """Return a task's first telling words on one line, without an opening such as "Hi! I'd like to"."""
    line = one_line(heart_of(task), limit + 60)
    preamble = _PREAMBLE.match(line)
    return line[preamble.end() if preamble else 0 :][:limit] or line
