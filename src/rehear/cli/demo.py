"""`rehear demo`: open the example suites in a scratch store."""

import click

from rehear.cli.common import examples, is_interactive, notice, print_page, store_option
from rehear.cli.review import open_app, theme_option


@click.command("demo", epilog=examples("demo", "demo --store scratch"))
@theme_option
@store_option
@click.pass_context
def command(ctx: click.Context, theme: str | None) -> None:
    """Try rehear on invented examples. It needs no key, network or set-up.

    The store is thrown away afterwards, unless you name one with --store.
    """
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from rehear.present.verdict import verdict_page
    from rehear.workspace.operations import reporting
    from rehear.workspace.operations.demo import fill_demo
    from rehear.workspace.session.session import Session
    from rehear.workspace.state.open_store import OpenStore

    folder = ctx.meta.get("rehear.store") or Path(ctx.with_resource(TemporaryDirectory(prefix="rehear-demo-")))
    store = ctx.with_resource(OpenStore(folder, create=True))
    fill_demo(store)
    if is_interactive():
        greeting = "Invented examples. R switches between the suites, and ? shows every key."
        open_app(Session(store, "you"), theme, greeting)
        if "rehear.store" not in ctx.meta:
            notice("That was a scratch store, and it is gone. `rehear demo --store DIR` keeps one.")
    else:
        print_page([verdict_page(reporting.result(store, name))[0] for name in store.runs])
        notice("These runs are invented. In a terminal, the demo opens them for review.")
