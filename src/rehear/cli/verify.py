"""`rehear verify`: check a published result."""

from pathlib import Path

import click

from rehear.cli.common import PATH, examples, json_option, print_json, say, store_option, subject_option


@click.command(
    "verify",
    epilog=examples("verify result.zip --key publisher.pub --strict", "verify result.zip --subject model=agent-2"),
)
@click.argument("file", type=PATH)
@click.option("--key", type=PATH, metavar="PUBLIC_KEY", help="The key that must have signed it.")
@click.option("--strict", is_flag=True, help="Exit 1 if there is any warning.")
@subject_option
@json_option
@store_option
@click.pass_context
def command(
    ctx: click.Context, file: Path, key: Path | None, strict: bool, subject: dict[str, str], as_json: bool
) -> None:
    """Check a published result's signature and digests, and recompute it. Exit 1 if it does not hold.

    No store is read or written.
    """
    from rehear.documents.verification_json import verification_json
    from rehear.present.verification import verification_lines
    from rehear.workspace.operations.verifying import verify

    checked = verify(file, key, subject)
    if as_json:
        print_json(verification_json(checked))
    else:
        for line in verification_lines(str(file), checked):
            say(line)
    ctx.exit(1 if checked.problems or (strict and checked.warnings) else 0)
