"""`rehear verify`: check a published result."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rehear.cli.common import PATH, examples, json_option, print_json, print_page, say, store_option, subject_option

if TYPE_CHECKING:
    from rehear.workspace.operations.verifying import Verification

_MOST_PROBLEMS_SHOWN = 25


@click.command(
    "verify", epilog=examples("verify result.zip --key publisher.pub", "verify result.zip --subject model=agent-2")
)
@click.argument("file", type=PATH)
@click.option("--key", type=PATH, metavar="PUBLIC_KEY", help="The key that must have signed it.")
@subject_option
@json_option
@store_option
@click.pass_context
def command(ctx: click.Context, file: Path, key: Path | None, subject: dict[str, str], as_json: bool) -> None:
    """Check a published result's signature and digests, and recompute it. Exit 1 if it does not hold.

    No store is read or written.
    """
    from rehear.documents.result_json import verification_json
    from rehear.workspace.operations.verifying import verify

    checked = verify(file, key, subject)
    if as_json:
        print_json(verification_json(checked.problems, checked.remarks, checked.signed_by, checked.result))
    else:
        _print_verification(file, checked)
    ctx.exit(1 if checked.problems else 0)


def _print_verification(file: Path, checked: Verification) -> None:
    from rehear.present.verdict import verdict_page

    if checked.problems:
        say(f"{file} DOES NOT HOLD.")
    else:
        say(f"{file} holds: every digest matches, and every figure comes out as stated.")
    problems = checked.problems[:_MOST_PROBLEMS_SHOWN]
    if len(checked.problems) > len(problems):
        problems.append(f"and {len(checked.problems) - len(problems):,} more")
    for line in (*problems, *checked.remarks):
        say(f"- {line}")
    if checked.result and not checked.problems:
        print_page(verdict_page(checked.result)[:1])
