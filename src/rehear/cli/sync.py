"""`rehear sync`: exchange runs and ledger with a team's database."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from rehear.cli.common import examples, notice, open_store, progress_bar, say, store_option
from rehear.model.text import first_few

if TYPE_CHECKING:
    from rehear.store.team.address import Address
    from rehear.workspace.operations.team.syncing import Synced
    from rehear.workspace.state.open_store import OpenStore

_APART = 1


@click.command("sync", epilog=examples("sync postgresql://lead@db.example.org/reviews", "sync", "sync --fetch v7"))
@click.argument("url", required=False)
@click.option(
    "--fetch", metavar="RUN", multiple=True, help="Take the team's version of a run, or one that you removed."
)
@click.option("--send", metavar="RUN", multiple=True, help="Make your version of a run the team's.")
@store_option
@click.pass_context
def command(ctx: click.Context, url: str | None, fetch: tuple[str, ...], send: tuple[str, ...]) -> None:
    """Exchange runs and decisions with a team's PostgreSQL database. Its address is remembered, without the password.

    Exit 1 if your version of a run and the team's are left apart.
    """
    from rehear.workspace.operations.team.connecting import address_for

    store = open_store(create=url is not None)
    synced = sync_and_tell(store, address_for(store.folder, url), fetch=fetch, send=send)
    ctx.exit(_APART if synced.left_apart else 0)


def sync_and_tell(
    store: OpenStore, address: Address, *, fetch: tuple[str, ...] = (), send: tuple[str, ...] = ()
) -> Synced:
    from rehear.workspace.operations.team.connecting import PASSWORD_NOTICE
    from rehear.workspace.operations.team.syncing import sync

    with progress_bar() as progress:
        synced = sync(store, address, fetch=fetch, send=send, progress=progress)
    for verb, runs in (("Fetched", synced.fetched_runs), ("Sent", synced.sent_runs)):
        if runs:
            say(f"{verb} {first_few(runs, 10)}.")
    say(f"{address.title}: entries sent: {synced.sent:,}; received: {synced.received:,}.")
    for message in (*synced.left_apart, *synced.notices, *([PASSWORD_NOTICE] if address.secrets else [])):
        notice(message)
    return synced
