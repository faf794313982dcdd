"""`rehear verify`: check a published result."""

from pathlib import Path

import click

from rehear.cli.common import PATH, examples, json_option, print_json, say, store_option, subject_option


@click.command(
    "verify",
    epilog=examples(
        "verify result.zip --key publisher.pub --strict",
        "verify result.zip --subject model=agent-2",
        "verify result.zip --policy mine.yaml --commitment DIGEST --seed SEED",
    ),
)
@click.argument("file", type=PATH)
@click.option(
    "--key",
    type=PATH,
    metavar="PUBLIC_KEY",
    help="The key that must have signed it: a .pub file, a list of keys or an allowed_signers file.",
)
@click.option("--policy", type=PATH, metavar="FILE", help="Hold it to your own suite, repeats and gates too.")
@click.option("--commitment", metavar="DIGEST", help="The digest that the publisher sent before you gave a seed.")
@click.option("--seed", metavar="TEXT", help="The seed that you gave in answer.")
@click.option("--strict", is_flag=True, help="Exit 1 if there is any warning.")
@subject_option
@json_option
@store_option
@click.pass_context
def command(
    ctx: click.Context,
    file: Path,
    key: Path | None,
    policy: Path | None,
    commitment: str | None,
    seed: str | None,
    strict: bool,
    subject: dict[str, str],
    as_json: bool,
) -> None:
    """Check a published result's signature and digests, and recompute it. Exit 1 if it does not hold.

    No store is read or written.
    """
    from rehear.documents.verification_json import verification_json
    from rehear.present.verification import verification_lines
    from rehear.workspace.operations.verifying import verify

    checked = verify(file, key, subject, policy=policy, commitment=commitment, seed=seed)
    if as_json:
        print_json(verification_json(checked))
    else:
        for line in verification_lines(str(file), checked):
            say(line)
    ctx.exit(1 if checked.problems or (strict and checked.warnings) else 0)
