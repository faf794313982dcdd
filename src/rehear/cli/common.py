"""Options and output that commands share."""

from __future__ import annotations

import atexit
import functools
import gc
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rehear.files.text import reading_as
from rehear.files.urls import Location, is_url, local_path, location
from rehear.model.errors import RehearError
from rehear.model.text import one_line, visible

if TYPE_CHECKING:
    from rehear.present.page import Page
    from rehear.workspace.state.open_store import OpenStore


class _Place(click.Path):
    """A path. A URL is either taken or refused, and never made a folder's name."""

    def __init__(self, from_url: Callable[[str], Location]) -> None:
        super().__init__(path_type=Path)
        self._from_url = from_url

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not (isinstance(value, str) and is_url(value)):
            return super().convert(value, param, ctx)
        try:
            return self._from_url(value)
        except RehearError as error:
            self.fail(visible(f"{error}."), param, ctx)


PATH = _Place(local_path)
PATH_OR_URL = _Place(location)
_STORE_KEY = "rehear.store"
"""Where `--store` waits in click's context, as it may stand before the command's name or after it."""
_WIDTH_WHEN_PIPED = 120
_PROGRESS_NAME_WIDTH = 40
_ALMOST_DONE = 0.999
"""A bar that reaches its end stops its clock, though another file may follow."""


def examples(*lines: str) -> str:
    """Return a help page's list of example commands. The leading backspace stops click from wrapping it."""
    return "\b\nExamples:\n" + "\n".join(f"  rehear {line}" for line in lines)


def _remember_store(ctx: click.Context, _: click.Parameter, value: Path | None) -> None:
    if value is not None:
        ctx.meta[_STORE_KEY] = value


def _parse_pairs(_: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for pair in values:
        key, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"write it as {parameter.metavar}")
        pairs[key.strip()] = value.strip()
    return pairs


def _check_budget(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is None or value == "all":
        return value
    if not (value.isascii() and value.isdigit() and int(value) >= 2):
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
explain_option = click.option("--explain", is_flag=True, help="Add the method, the caveats and every figure.")
settle_option = click.option("--settle", is_flag=True, help="Audit the gates: read whole cases until each is settled.")
markdown_option = click.option("--markdown", is_flag=True, help="Print Markdown.")
reviewer_option = click.option(
    "--as",
    "reviewer",
    metavar="NAME",
    help="The reviewer. Default: $REHEAR_REVIEWER, git's user.name, or the login.",
)
policy_option = click.option("--policy", type=PATH, metavar="FILE", help="Store this policy too.")
claims_option = click.option("--claims", type=PATH, metavar="FILE", help="A vendor's claims to check, as YAML or CSV.")
budget_option = click.option(
    "--budget", metavar="N|all", callback=_check_budget, help="Spot-check N judgements in all, sampling the fails too."
)
api_base_option = click.option("--api-base", metavar="URL", help="An OpenAI-compatible address for the model.")
map_option = click.option(
    "--map",
    "mapping",
    multiple=True,
    metavar="ROLE=COLUMN",
    callback=_parse_pairs,
    help="Say what a table's column holds.",
)
subject_option = click.option(
    "--subject",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_parse_pairs,
    help="The model, host or version that you care about.",
)


def encoding_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--encoding` to a command. It applies to every file that the command reads, and is not passed to it."""

    @functools.wraps(command)
    def with_encoding(*, encoding: str | None, **arguments: Any) -> None:
        with reading_as(encoding):
            command(**arguments)

    help_text = "How to read files that are not Unicode, such as cp1251. Default: Windows-1252."
    return click.option("--encoding", metavar="NAME", help=help_text)(with_encoding)


def open_store(*, create: bool = False) -> OpenStore:
    """Open the store that the command line names. It is closed when the command ends."""
    from rehear.workspace.state.open_store import OpenStore, default_folder

    ctx = click.get_current_context()
    folder = ctx.meta.get(_STORE_KEY) or default_folder()
    return ctx.with_resource(OpenStore(folder, create=create))


def notice(message: str) -> None:
    """Print to standard error, with nothing left in the text that a terminal would obey."""
    click.echo(visible(message), err=True)


def say(message: str) -> None:
    """Print to standard output, with nothing left in the text that a terminal would obey."""
    click.echo(visible(message))


def skip_collection_at_exit() -> None:
    """Spare a command from freeing a large run object by object as Python exits, which takes a fifth of its time."""
    atexit.register(gc.freeze)


def print_json(data: Any) -> None:
    indent = 2 if sys.stdout.isatty() else None
    click.echo(json.dumps(data, indent=indent, allow_nan=False))


def print_page(page: Page, markdown: bool = False) -> None:
    if markdown:
        from rehear.present.markdown import render as as_markdown

        click.echo(as_markdown(page))
        return
    from rich.console import Console

    from rehear.present.terminal import render

    console = Console(highlight=False)
    width = console.width if console.is_terminal else _WIDTH_WHEN_PIPED
    for line in render(page, width):
        line.text.rstrip()
        console.print(line.text, soft_wrap=True)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yield a function that takes a name and the share that is done. It draws a bar only on a terminal."""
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

        def show(name: str, share: float) -> None:
            progress.update(task, description=one_line(name, _PROGRESS_NAME_WIDTH), completed=min(share, _ALMOST_DONE))

        yield show


def print_result_page(page: Page, *, markdown: bool, explain: bool) -> None:
    """Print a page that has a view in brief, and one with its method and caveats."""
    from rehear.present.page import viewed

    print_page(viewed(page, explain=explain), markdown)
