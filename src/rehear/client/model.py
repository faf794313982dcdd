"""One model, called with a timeout and sensible retries. The only module that imports litellm."""

import os
import re
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, NamedTuple

from rehear.model.errors import RehearError
from rehear.model.text import one_line, storable

_LONGEST_WAIT = 120
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL")
_SECRET_SHAPE = re.compile(r"\bsk-[\w*-]{8,}|(?<=Bearer )\S+|(?<=://)[^/\s@]+(?=@)|(?<=[?&]key=)[\w-]+")
_NO_MONEY = re.compile(r"insufficient_quota|exceeded your current quota|billing|credit balance", re.IGNORECASE)
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long|too many tokens|maximum context", re.IGNORECASE)
_DEFAULT_TEMPERATURE = re.compile(r"temperature", re.IGNORECASE)


class FatalError(RehearError):
    """Every further call would fail in the same way."""


class CallError(Exception):
    """One call failed. If it is `unpaid`, no reply came, and trying again later may work."""

    def __init__(self, cause: str, *, unpaid: bool) -> None:
        super().__init__(cause)
        self.unpaid = unpaid


class Reply(NamedTuple):
    message: dict[str, Any]
    finish: str
    temperature: float | None
    """What was really sent: some models refuse any but their own."""


@cache
def _litellm() -> Any:
    # Otherwise it fetches files as it loads, and reads a stray .env.
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        LITELLM_OFFLINE_MODE="true",
        LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
        LITELLM_MODE="PRODUCTION",
    )
    try:
        import litellm
    except ImportError:
        raise RehearError("Calling a model needs litellm. In rehear's folder, run: pip install '.[judge]'") from None
    litellm.suppress_debug_info = True
    return litellm


def _without_keys(text: str) -> str:
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_NAME.search(name):
            text = text.replace(value, "[key]")
    return storable(text)


def redacted(text: str) -> str:
    """An error's text may echo the key."""
    return _SECRET_SHAPE.sub("[key]", _without_keys(text))


def _scrubbed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _scrubbed(entry) for key, entry in value.items()}
    return (
        list(map(_scrubbed, value))
        if isinstance(value, list)
        else _without_keys(value)
        if isinstance(value, str)
        else value
    )


@dataclass
class Model:
    name: str
    api_base: str | None = None
    timeout: float = 120
    retries: int = 4
    price: tuple[float, float] | None = None
    """Dollars for a million tokens in and out. Looked up if not given."""
    max_tokens: int = 4096
    """The longest reply, reasoning included."""
    spent: float = 0
    stop: threading.Event = field(default_factory=threading.Event)
    """Set to end any waiting."""

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._takes_temperature = True
        prices = _litellm().model_cost
        known = prices.get(self.name) or (None if self.api_base else prices.get(self.name.partition("/")[2]))
        if self.price is None and known and "input_cost_per_token" in known:
            self.price = known["input_cost_per_token"] * 1e6, known.get("output_cost_per_token", 0) * 1e6

    def cost(self, tokens_in: float, tokens_out: float) -> float | None:
        return None if self.price is None else (tokens_in * self.price[0] + tokens_out * self.price[1]) / 1e6

    def _route(self) -> dict[str, Any]:
        """With an address, a name without a provider of litellm's goes to it as it is, in OpenAI's protocol."""
        if not self.api_base:
            return {"model": self.name}
        provider = self.name.partition("/")[0]
        if "/" in self.name and provider != "openai" and provider in _litellm().provider_list:
            return {"model": self.name, "api_base": self.api_base}
        key = os.environ.get("OPENAI_API_KEY") or "none"
        return {"model": f"openai/{self.name.removeprefix('openai/')}", "api_base": self.api_base, "api_key": key}

    def complete(
        self, messages: Sequence[dict[str, Any]], *, temperature: float | None = None, **options: Any
    ) -> Reply:
        attempt = 0
        while True:
            sent = temperature if self._takes_temperature else None
            try:
                response = _litellm().completion(
                    **self._route(),
                    messages=list(messages),
                    timeout=self.timeout,
                    max_retries=0,
                    max_tokens=self.max_tokens,
                    **options,
                    **({} if sent is None else {"temperature": sent}),
                )
                break
            except Exception as error:  # noqa: BLE001 - litellm lets bare IndexError and others through
                if (
                    sent is not None
                    and getattr(error, "status_code", None) == 400
                    and _DEFAULT_TEMPERATURE.search(str(error))
                ):
                    self._takes_temperature = False
                    continue
                wait, cause = self._classify(error, attempt)
                attempt += 1
                if attempt > self.retries or wait > _LONGEST_WAIT or self.stop.wait(wait):
                    raise CallError(cause, unpaid=True) from None
        usage = getattr(response, "usage", None)
        tokens = (
            getattr(usage, "prompt_tokens", 0) or len(str(messages)) / 4,
            getattr(usage, "completion_tokens", 0) or 0,
        )
        with self._lock:
            self.spent += self.cost(*tokens) or 0
        if not response.choices:
            raise CallError("the reply was empty", unpaid=False)
        message = response.choices[0].message.model_dump(exclude_none=True)
        refusal = (message.pop("provider_specific_fields", None) or {}).get("refusal")
        return Reply(
            _scrubbed(message | ({"refusal": refusal} if refusal else {})),
            response.choices[0].finish_reason or "",
            sent,
        )

    def _classify(self, error: Exception, attempt: int) -> tuple[float, str]:
        """How long to wait before trying again, and why. Raises if trying again would not help."""
        status, text = getattr(error, "status_code", None), one_line(redacted(str(error)), 300)
        if status in (401, 403) or re.search(r"api.?key|AuthenticationError", text, re.IGNORECASE):
            raise FatalError(f"{self.name} refused the key, or none is set: {text}")
        if status == 402 or (status in (400, 429) and _NO_MONEY.search(text)):
            raise FatalError(f"The quota for {self.name} is used up: {text}")
        if status == 404 or re.search("LLM Provider NOT provided|UnsupportedParams", text):
            raise FatalError(f"{self.name} cannot be called like this: {text}")
        if status in (400, 413, 422) and _TOO_LONG.search(text):
            raise CallError("the transcript is too long for the model", unpaid=False)
        if isinstance(error, IndexError) or re.search("IndexError|list index out of range|no 'choices'", str(error)):
            raise CallError("the reply was empty", unpaid=False)
        if status is None or (status < 500 and status not in (408, 409, 429)):
            raise CallError(f"the request was rejected: {text}", unpaid=True)
        return _retry_after(error) or min(
            2**attempt / 2, 30
        ), "the call timed out" if status == 408 else f"no reply came: {text}"


def _retry_after(error: Exception) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or getattr(
        getattr(error, "response", None), "headers", None
    )
    given = str({key.lower(): value for key, value in dict(headers or {}).items()}.get("retry-after", ""))
    try:
        return max(
            0.01, float(given) if given[:1].isdigit() else parsedate_to_datetime(given).timestamp() - time.time()
        )
    except ValueError:
        return None
