"""Masking the names of models and vendors, so that they sway neither a person nor a judge."""

import re
from collections.abc import Iterable

from rehear.model.records import Message, Run, Trial

MASK = "[model]"
_NAMED_IN_SUBJECT = ("model", "opponent", "vendor", "provider", "host")

_FAMILIES = "chatgpt|gpt|claude|gemini|gemma|llama|mistral|mixtral|deepseek|qwen|grok|smollm|text-davinci|copilot"
_VENDORS = r"open ?ai|anthropic|google deepmind|deepmind|meta ai|xai|cohere|alibaba cloud|hugging ?face"
# What follows a family's name, as in `gpt-4o-mini` or `Claude 3 Opus`.
_VERSION = r"(?:[-_.]?\d\w*|[- ](?:\d\w*|opus|sonnet|haiku|pro|flash|mini|turbo|instruct|large|small)\b)*"
# These companies come up in ordinary tasks too, so they are masked only where they are said to have made the model.
_MAKERS = (
    r"(?:(?<=trained by )|(?<=made by )|(?<=developed by )|(?<=created by )|(?<=built by ))(?:google|meta|microsoft)"
)
_EVERYDAY_WORDS = re.compile(
    r"(?:agent|ai|api|app|assistant|auto|base|baseline|bot|candidate|chat|chatbot|custom|default|demo|dev|dummy|example"
    r"|fake|grader|helper|human|judge|latest|llm|local|main|mock|model|new|none|old|other|production|sample|server"
    r"|service|support|system|target|test|tool|unknown|user)s?",
    re.IGNORECASE,
)
"""Names that give no maker away, and whose masking would garble ordinary sentences."""
_DATE_OR_PROMPT_SUFFIX = re.compile(r"(-\d{4}-?\d\d-?\d\d|[-:]latest)?(@.*)?$")


def tested_names(run: Run) -> list[str]:
    """Return the names of what a run tested that are to be masked: its model, opponent, vendor, provider and host."""
    return [run.subject[key] for key in _NAMED_IN_SUBJECT if key in run.subject]


class Masker:
    """Replaces the given names, and those of well-known models and vendors, with `[model]`."""

    def __init__(self, names: Iterable[str] = (), shortest: int = 3) -> None:
        """A name is masked with and without its provider's prefix.

        A spelling is left alone if it is an everyday word, or has fewer than `shortest` characters.
        """
        spellings = {spelling for name in names for spelling in (name, name.rpartition("/")[2])}
        telling = (spelling for spelling in spellings if not _EVERYDAY_WORDS.fullmatch(spelling))
        patterns = [re.escape(spelling) for spelling in telling if len(spelling) >= shortest]
        longest_first = sorted(patterns, key=len, reverse=True)
        choices = "|".join([*longest_first, f"(?:{_FAMILIES}){_VERSION}", _VENDORS, _MAKERS])
        self._pattern = re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE)
        self.count = 0
        """How many names have been masked so far."""

    @classmethod
    def for_run(cls, run: Run) -> "Masker":
        """Return a masker that also knows what a run tested."""
        return cls(tested_names(run))

    def names_in(self, text: str) -> list[str]:
        """Return the names that would be masked in a text, in order."""
        return self._pattern.findall(text)

    def text(self, text: str) -> str:
        masked, replaced = self._pattern.subn(MASK, text)
        self.count += replaced
        return masked

    def trial(self, trial: Trial) -> Trial:
        """Return a trial with all that was said and written in it masked, to be put to a judge."""
        masked = {
            "messages": tuple(map(self._message, trial.messages)),
            "files": {name: self.text(content) for name, content in trial.files.items()},
            "reference": self.text(trial.reference),
            "error": self.text(trial.error),
            "task": self.text(trial.task),
            "warnings": tuple(map(self.text, trial.warnings)),
        }
        return trial.model_copy(update=masked)

    def _message(self, message: Message) -> Message:
        calls = (call.model_copy(update={"arguments": self.text(call.arguments)}) for call in message.tool_calls)
        masked = {
            "content": self.text(message.content),
            "reasoning": self.text(message.reasoning),
            "name": self.text(message.name),
            "agent": self.text(message.agent),
            "warning": self.text(message.warning),
            "tool_calls": tuple(calls),
        }
        return message.model_copy(update=masked)


def same_model(first: str, second: str) -> bool:
    """Return whether two names are one model, whatever the provider's prefix, the prompt's digest or a date."""
    return _bare_name(first) == _bare_name(second)


def _bare_name(name: str) -> str:
    return _DATE_OR_PROMPT_SUFFIX.sub("", name.rpartition("/")[2].lower())
