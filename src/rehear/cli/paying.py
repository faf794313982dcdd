"""The options and the confirmation of the commands that call a model."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from rehear.cli.common import api_base_option, is_interactive, notice, progress_bar
from rehear.model.errors import RehearError

if TYPE_CHECKING:
    from rehear.client.batch import SpendingTerms
    from rehear.client.model import Model

F = TypeVar("F", bound=Callable[..., Any])
_DOLLARS = click.FloatRange(min=0)


def paying_options(command: F) -> F:
    options = (
        api_base_option,
        click.option("--yes", is_flag=True, help="Spend without asking."),
        click.option("--max-cost", type=_DOLLARS, metavar="DOLLARS", help="Stop before spending more than this."),
        click.option(
            "--price",
            type=(_DOLLARS, _DOLLARS),
            metavar="IN OUT",
            help="Dollars for a million tokens, where litellm does not know.",
        ),
        click.option(
            "--concurrency", type=click.IntRange(1, 64), default=4, show_default=True, help="Calls at a time."
        ),
        click.option(
            "--timeout",
            type=click.FloatRange(min=0.1),
            default=120,
            show_default=True,
            help="Seconds to wait for a reply.",
        ),
        click.option(
            "--max-tokens", type=click.IntRange(min=1), default=4096, show_default=True, help="The longest reply."
        ),
        click.option(
            "--retries",
            type=click.IntRange(min=0),
            default=4,
            show_default=True,
            help="Further tries when no reply comes.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def model_from(name: str | None, terms: dict[str, Any]) -> Model | None:
    from rehear.client.model import Model

    return (
        Model(name, terms["api_base"], terms["timeout"], terms["retries"], terms["price"], terms["max_tokens"])
        if name
        else None
    )


@contextmanager
def spending_from(terms: dict[str, Any], *, script_needs_yes: bool = True) -> Iterator[SpendingTerms]:
    from rehear.client.batch import SpendingTerms

    with ExitStack() as stack:

        def confirm(estimate: str) -> None:
            notice(estimate)
            if not terms["yes"] and is_interactive():
                click.confirm("Go ahead?", abort=True, err=True)
            elif not terms["yes"] and script_needs_yes:
                raise RehearError("Nothing was spent. Add --yes to go ahead.")
            spending.progress = stack.enter_context(progress_bar())

        spending = SpendingTerms(terms["concurrency"], terms["max_cost"], confirm)
        yield spending
