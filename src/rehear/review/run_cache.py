"""Keeping what no decision can change, so that a key press recounts only the rest."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar

RunCache: TypeAlias = dict[Hashable, Any]
"""Results by function and arguments. Only `cached_per_run` reads or writes one."""


class _HasCache(Protocol):
    cache: RunCache


Holder = TypeVar("Holder", bound=_HasCache)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def cached_per_run(
    function: Callable[Concatenate[Holder, Arguments], Result],
) -> Callable[Concatenate[Holder, Arguments], Result]:
    """Cache a function whose first argument is a `JudgedRun` and whose other arguments are hashable.

    The run holds the results, so they are freed with it; `functools.cache` would keep every run alive.
    Nothing is evicted, so never pass an argument that changes with each decision.
    """

    @wraps(function)
    def cached(judged_run: Holder, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (function, args, tuple(kwargs.items()))
        if key not in judged_run.cache:
            judged_run.cache[key] = function(judged_run, *args, **kwargs)
        result: Result = judged_run.cache[key]
        return result

    return cached
