"""`rehear export`: write the ledger as JSON Lines, or the whole store as SQLite tables."""

from pathlib import Path

import click

from rehear.cli.common import PATH, examples, notice, open_store, say, store_option
from rehear.model.text import count


@click.command("export", epilog=examples("export -o reviews/mine.jsonl", "export --sqlite results.db"))
@click.option("-o", "--output", type=PATH, metavar="FILE", help="Where to write the ledger.")
@click.option("--sqlite", type=PATH, metavar="FILE", help="Write plain tables instead, with nothing hidden or masked.")
@click.option("--force", is_flag=True, help="Replace an export even if it holds entries that this store lacks.")
@store_option
def command(output: Path | None, sqlite: Path | None, force: bool) -> None:
    """Write decisions, policy and draw as JSON Lines, fit for git, or the store as SQLite tables to query."""
    from rehear.workspace.operations.output_files import wrote

    target = output or sqlite
    if target is None or (output and sqlite):
        raise click.UsageError("Give -o FILE for the ledger, or --sqlite FILE for tables, and not both.")
    replaced = target.is_file()
    if sqlite:
        from rehear.workspace.session.sqlite_export import export_sqlite

        rows = export_sqlite(open_store(), target)
        held = ", ".join(count(rows[f"{noun}s"], noun) for noun in ("run", "trial", "judgement", "decision"))
        say(f"{wrote(target, replaced=replaced)}: {held}.")
    else:
        from rehear.workspace.operations.merging import export

        exported = export(open_store(), target, force=force)
        say(f"{wrote(target, replaced=replaced)}. Entries: {exported.entries:,}.")
        for message in exported.notices:
            notice(message)
