"""Hiding the names of models and vendors, from a person or from a judge."""

import re
from collections.abc import Iterable

from rehear.model.records import Run, Trial

MASK = "[model]"
_FAMILIES = "chatgpt|gpt|claude|gemini|gemma|llama|mistral|mixtral|deepseek|qwen|grok|smollm|text-davinci|copilot"
_VENDORS = r"open ?ai|anthropic|google deepmind|deepmind|meta ai|xai|cohere|alibaba cloud|hugging ?face"
_VERSION = r"(?:[-_.]?\d\w*|[- ](?:\d\w*|opus|sonnet|haiku|pro|flash|mini|turbo|instruct|large|small)\b)*"
_MAKERS = (
    r"(?:(?<=trained by )|(?<=made by )|(?<=developed by )|(?<=created by )|(?<=built by ))(?:google|meta|microsoft)"
)


class Masker:
    def __init__(self, names: Iterable[str] = ()) -> None:
        own = sorted(
            {re.escape(part) for name in names for part in (name, name.rpartition("/")[2]) if len(part) > 2},
            key=len,
        )
        choices = "|".join([*reversed(own), f"(?:{_FAMILIES}){_VERSION}", _VENDORS, _MAKERS])
        self._pattern = re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE)
        self.count = 0
        """How many names have been masked so far."""

    @classmethod
    def for_run(cls, run: Run) -> "Masker":
        return cls(run.subject[key] for key in ("model", "vendor", "provider", "host") if key in run.subject)

    def text(self, text: str) -> str:
        masked, found = self._pattern.subn(MASK, text)
        self.count += found
        return masked

    def trial(self, trial: Trial) -> Trial:
        messages = tuple(
            message.model_copy(
                update={
                    **{field: self.text(getattr(message, field)) for field in ("content", "reasoning", "name")},
                    "tool_calls": tuple(
                        c.model_copy(update={"arguments": self.text(c.arguments)}) for c in message.tool_calls
                    ),
                }
            )
            for message in trial.messages
        )
        files = {name: self.text(content) for name, content in trial.files.items()}
        texts = {"reference": self.text(trial.reference), "error": self.text(trial.error)}
        return trial.model_copy(update={"messages": messages, "files": files, **texts})


def same_model(first: str, second: str) -> bool:
    """Whether two names are one model, whatever the provider's prefix, the prompt's digest or a dated suffix."""
    bare = [
        re.sub(r"(-\d{4}-?\d\d-?\d\d|[-:]latest)?(@.*)?$", "", name.rpartition("/")[2].lower())
        for name in (first, second)
    ]
    return bare[0] == bare[1]
