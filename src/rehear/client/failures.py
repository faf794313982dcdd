"""What a failed call means: give up altogether, give up on this call, or wait and try again."""

import re
import time
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import NamedTuple

from rehear.client.redaction import redacted
from rehear.model.errors import RehearError
from rehear.model.text import one_line

LONGEST_CAUSE = 300
"""How many characters of an error's text are kept."""

_SHORTEST_WAIT = 0.01
_FIRST_BACK_OFF = 0.5
_LONGEST_BACK_OFF = 30
"""All three are in seconds."""

_KEY_REFUSED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
_MAY_MEAN_NO_MONEY = (HTTPStatus.BAD_REQUEST, HTTPStatus.TOO_MANY_REQUESTS)
_MAY_MEAN_TOO_LONG = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)

# Providers disagree on status codes, so the words of an error are read too.
_SAYS_BAD_KEY = re.compile(r"api.?key|AuthenticationError", re.IGNORECASE)
_SAYS_NO_MONEY = re.compile(r"insufficient_quota|exceeded your current quota|billing|credit balance", re.IGNORECASE)
_SAYS_UNCALLABLE = re.compile(r"LLM Provider NOT provided|UnsupportedParams")
_SAYS_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long|too many tokens|maximum context", re.IGNORECASE)
_SAYS_NO_CHOICES = re.compile(r"IndexError|list index out of range|no 'choices'")
_SAYS_TEMPERATURE = re.compile(r"temperature", re.IGNORECASE)


class FatalError(RehearError):
    """Every further call would fail in the same way."""


class CallError(Exception):
    """One call failed. If it is `unpaid`, no reply came, and trying again later may work."""

    def __init__(self, cause: str, *, unpaid: bool) -> None:
        super().__init__(cause)
        self.unpaid = unpaid


class Retry(NamedTuple):
    """A failure that may pass."""

    wait: float
    """Seconds until the next try."""
    cause: str
    """What to say if there is to be no next try."""


def refuses_temperature(error: Exception) -> bool:
    """Return whether a model rejected the call for its temperature, as some take none but their own."""
    return _status(error) == HTTPStatus.BAD_REQUEST and _SAYS_TEMPERATURE.search(str(error)) is not None


def retry_or_raise(error: Exception, model: str, retries_so_far: int) -> Retry:
    """Return when to try a call again. Raises FatalError or CallError if trying again would not help."""
    status = _status(error)
    text = one_line(redacted(str(error)), LONGEST_CAUSE)
    if status in _KEY_REFUSED or _SAYS_BAD_KEY.search(text):
        raise FatalError(f"{model} refused the key, or none is set: {text}")
    if status == HTTPStatus.PAYMENT_REQUIRED or (status in _MAY_MEAN_NO_MONEY and _SAYS_NO_MONEY.search(text)):
        raise FatalError(f"The quota for {model} is used up: {text}")
    if status == HTTPStatus.NOT_FOUND or _SAYS_UNCALLABLE.search(text):
        raise FatalError(f"{model} cannot be called like this: {text}")
    if status in _MAY_MEAN_TOO_LONG and _SAYS_TOO_LONG.search(text):
        raise CallError("the transcript is too long for the model", unpaid=False)
    if isinstance(error, IndexError) or _SAYS_NO_CHOICES.search(str(error)):
        raise CallError("the reply was empty", unpaid=False)
    if status is None or (status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in _WORTH_RETRYING):
        raise CallError(f"the request was rejected: {text}", unpaid=True)

    wait = _retry_after(error)
    if wait is None:
        wait = min(_FIRST_BACK_OFF * 2**retries_so_far, _LONGEST_BACK_OFF)
    cause = "the call timed out" if status == HTTPStatus.REQUEST_TIMEOUT else f"no reply came: {text}"
    return Retry(wait, cause)


def _status(error: Exception) -> int | None:
    """Return the HTTP status that litellm put on an error. Errors that it merely lets through have none."""
    return getattr(error, "status_code", None)


def _retry_after(error: Exception) -> float | None:
    """Return the seconds that a Retry-After header asks for, as a number or as a date. None if there is none."""
    header = _response_headers(error).get("retry-after", "")
    is_number = header[:1].isdigit()
    try:
        seconds = float(header) if is_number else parsedate_to_datetime(header).timestamp() - time.time()
    except ValueError:
        return None
    return max(_SHORTEST_WAIT, seconds)


def _response_headers(error: Exception) -> dict[str, str]:
    """Return the headers that came with an error, by lower-case name. litellm keeps them in one of two places."""
    headers = getattr(error, "litellm_response_headers", None)
    if not headers:
        response = getattr(error, "response", None)
        headers = getattr(response, "headers", None)
    return {name.lower(): str(value) for name, value in dict(headers or {}).items()}
