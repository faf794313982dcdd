"""`rehear policy`: store a policy, or show the stored ones."""

from pathlib import Path

import click

from rehear.cli.common import PATH, encoding_option, examples, open_store, say, store_option


@click.command("policy", epilog=examples("policy policy.yaml", "policy"))
@click.argument("file", required=False, type=PATH)
@encoding_option
@store_option
def command(file: Path | None) -> None:
    """Store a policy, or show the stored ones."""
    from rehear.documents.policy_file import read_policy
    from rehear.workspace.operations.importing import store_policy_file

    if file:
        snapshot = read_policy(file)
        is_new = store_policy_file(open_store(create=True), snapshot, file)
        say(f"Stored {file}." if is_new else "That policy is stored already.")
        return
    snapshots = open_store().ledger.policies()
    for snapshot in snapshots:
        date = snapshot.time[: len("YYYY-MM-DD")]
        say(f"# {snapshot.name}, stored {date}\n{snapshot.text}")
    if not snapshots:
        say("No policy is stored. Add one with `rehear policy FILE`.")
