"""One model, called with a timeout and sensible retries. This is the only module that imports litellm."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from rehear.client.failures import CallError, refuses_temperature, retry_or_raise
from rehear.client.redaction import redacted_reply
from rehear.model.errors import RehearError

CHARACTERS_A_TOKEN = 4
"""A rough figure, for estimates."""
_MILLION = 1e6
_LONGEST_WAIT = 120
"""A call that would have to wait more seconds than this is given up."""


class Reply(NamedTuple):
    """What a model answered."""

    message: dict[str, Any]
    """In OpenAI's shape, with a `refusal` if there was one."""
    finish: str
    """Why the model stopped, such as `stop` or `length`."""
    temperature: float | None
    """What was really sent: some models refuse any but their own."""


@cache
def _litellm() -> Any:
    """Return the litellm module. It is optional and slow to load, so it is imported on first use."""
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


@dataclass
class Model:
    """A model, how to reach it, and what it has cost so far. Several threads may call it at once."""

    name: str
    api_base: str | None = None
    timeout: float = 120
    retries: int = 4
    price: tuple[float, float] | None = None
    """Dollars for a million tokens in and out. Looked up if not given."""
    max_tokens: int = 4096
    """The longest reply, reasoning included."""
    spent: float = 0
    """In dollars. It stays at zero if the price is not known."""
    stop: threading.Event = field(default_factory=threading.Event)
    """Set to end any waiting."""

    def __post_init__(self) -> None:
        self._spent_lock = threading.Lock()
        self._takes_temperature = True
        # A missing litellm is reported here, before any work starts.
        _litellm()
        if self.price is None:
            self.price = self._listed_price()

    def cost(self, tokens_in: float, tokens_out: float) -> float | None:
        """Return what so many tokens cost in dollars, or None if the price is not known."""
        if self.price is None:
            return None
        price_in, price_out = self.price
        return (tokens_in * price_in + tokens_out * price_out) / _MILLION

    def complete(
        self,
        messages: Sequence[dict[str, Any]],
        *,
        temperature: float | None = None,
        tools: list[dict[str, Any]] | None = None,
        response_format: dict[str, Any] | None = None,
    ) -> Reply:
        """Return the model's reply to a chat, trying again after failures that may pass.

        Raises CallError if this call fails, and FatalError if every other call would too.
        """
        retries_so_far = 0
        while True:
            sent_temperature = temperature if self._takes_temperature else None
            try:
                response = _litellm().completion(
                    **self._route(),
                    messages=list(messages),
                    temperature=sent_temperature,
                    tools=tools,
                    response_format=response_format,
                    timeout=self.timeout,
                    max_retries=0,
                    max_tokens=self.max_tokens,
                )
            except Exception as error:  # noqa: BLE001 - litellm lets bare IndexError and others through
                if sent_temperature is not None and refuses_temperature(error):
                    self._takes_temperature = False
                else:
                    self._wait_to_retry(error, retries_so_far)
                    retries_so_far += 1
            else:
                self._add_to_spent(messages, response)
                return _reply_from(response, sent_temperature)

    def _listed_price(self) -> tuple[float, float] | None:
        """Return the price in litellm's list. At another address, only the model's whole name is trusted."""
        prices = _litellm().model_cost
        listing = prices.get(self.name)
        if not listing and not self.api_base:
            name_without_provider = self.name.partition("/")[2]
            listing = prices.get(name_without_provider)
        if not listing or "input_cost_per_token" not in listing:
            return None
        return listing["input_cost_per_token"] * _MILLION, listing.get("output_cost_per_token", 0) * _MILLION

    def _route(self) -> dict[str, str]:
        """Return litellm's arguments for where a call goes.

        An address is spoken to in OpenAI's protocol, unless the name starts with another provider that litellm knows.
        """
        if not self.api_base:
            return {"model": self.name}
        provider = self.name.partition("/")[0]
        if "/" in self.name and provider != "openai" and provider in _litellm().provider_list:
            return {"model": self.name, "api_base": self.api_base}
        # OpenAI's client insists on a key, even for a local server that wants none.
        api_key = os.environ.get("OPENAI_API_KEY") or "none"
        return {"model": f"openai/{self.name.removeprefix('openai/')}", "api_base": self.api_base, "api_key": api_key}

    def _wait_to_retry(self, error: Exception, retries_so_far: int) -> None:
        """Sleep until a failed call may be tried again. Raises if it is not to be."""
        retry = retry_or_raise(error, self.name, retries_so_far)
        if retries_so_far >= self.retries or retry.wait > _LONGEST_WAIT:
            raise CallError(retry.cause, unpaid=True) from None
        was_stopped = self.stop.wait(retry.wait)
        if was_stopped:
            raise CallError(retry.cause, unpaid=True) from None

    def _add_to_spent(self, messages: Sequence[dict[str, Any]], response: Any) -> None:
        # Some servers report no usage. The prompt's tokens are then estimated.
        usage = getattr(response, "usage", None)
        tokens_in = getattr(usage, "prompt_tokens", 0) or len(str(messages)) / CHARACTERS_A_TOKEN
        tokens_out = getattr(usage, "completion_tokens", 0) or 0
        with self._spent_lock:
            self.spent += self.cost(tokens_in, tokens_out) or 0


def _reply_from(response: Any, temperature: float | None) -> Reply:
    if not response.choices:
        raise CallError("the reply was empty", unpaid=False)
    choice = response.choices[0]
    message = choice.message.model_dump(exclude_none=True)
    provider_fields = message.pop("provider_specific_fields", None) or {}
    if refusal := provider_fields.get("refusal"):
        message["refusal"] = refusal
    return Reply(redacted_reply(message), choice.finish_reason or "", temperature)
