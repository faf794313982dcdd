"""Options and output that commands share."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rehear.model.text import one_line, visible

if TYPE_CHECKING:
    from rehear.present.page import Page
    from rehear.workspace.state.open_store import OpenStore

PATH = click.Path(path_type=Path)


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  rehear {line}" for line in lines)


def _remember_store(ctx: click.Context, _: click.Parameter, value: Path | None) -> None:
    if value is not None:
        ctx.meta["rehear.store"] = value


def _pairs(_: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in value for value in values):
        raise click.BadParameter(f"write it as {parameter.metavar}")
    return {key.strip(): rest.strip() for key, _, rest in (value.partition("=") for value in values)}


def _budget(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value not in (None, "all") and not (value and value.isascii() and value.isdigit() and int(value) > 1):
        raise click.BadParameter("give a number of judgements, 2 or more, or `all`")
    return value


store_option = click.option(
    "--store",
    type=PATH,
    metavar="DIR",
    expose_value=False,
    callback=_remember_store,
    help="The store's folder. Default: $REHEAR_STORE, else ./.rehear.",
)
run_option = click.option("--run", metavar="NAME", help="Only this run.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
reviewer_option = click.option(
    "--as",
    "reviewer",
    metavar="NAME",
    help="The reviewer. Default: $REHEAR_REVIEWER, git's user.name, or the login.",
)
policy_option = click.option("--policy", type=PATH, metavar="FILE", help="Store this policy too.")
claims_option = click.option("--claims", type=PATH, metavar="FILE", help="A vendor's claims to check, as YAML or CSV.")
budget_option = click.option(
    "--budget", metavar="N|all", callback=_budget, help="Spot-check N judgements in all, sampling the fails too."
)
api_base_option = click.option("--api-base", metavar="URL", help="An OpenAI-compatible address for the model.")
map_option = click.option(
    "--map",
    "mapping",
    multiple=True,
    metavar="ROLE=COLUMN",
    callback=_pairs,
    help="Say what a table's column holds.",
)
subject_option = click.option(
    "--subject",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_pairs,
    help="The model, host or version that you care about.",
)


def open_store(*, create: bool = False) -> OpenStore:
    from rehear.workspace.state.open_store import OpenStore, default_folder

    ctx = click.get_current_context()
    return ctx.with_resource(OpenStore(ctx.meta.get("rehear.store") or default_folder(), create=create))


def notice(message: str) -> None:
    click.echo(visible(message), err=True)


def say(message: str) -> None:
    click.echo(visible(message))


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=2 if sys.stdout.isatty() else None, allow_nan=False))


def print_page(page: Page, markdown: bool = False) -> None:
    if markdown:
        from rehear.present.markdown import render as as_markdown

        click.echo(as_markdown(page))
        return
    from rich.console import Console

    from rehear.present.terminal import render

    console = Console(highlight=False)
    for line in render(page, console.width if console.is_terminal else 120):
        line.text.rstrip()
        console.print(line.text, soft_wrap=True)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """A function to report a name and a share done. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda name, share: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("", total=1)
        yield lambda name, share: progress.update(task, description=one_line(name, 40), completed=min(share, 0.999))
