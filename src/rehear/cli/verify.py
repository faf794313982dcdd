from pathlib import Path

import click

from rehear.cli.common import PATH, examples, json_option, print_json, print_page, say, store_option, subject_option

_SHOWN = 25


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
    from rehear.documents.result_json import result_json
    from rehear.present.verdict import verdict_page
    from rehear.workspace.operations.publishing import verify

    found = verify(file, key, subject)
    if as_json:
        told = {
            "holds": not found.problems,
            "problems": found.problems,
            "remarks": found.remarks,
            "signed_by": found.signed_by,
        }
        print_json(told | {"result": found.result and result_json(found.result)})
    else:
        say(
            f"{file} DOES NOT HOLD."
            if found.problems
            else f"{file} holds: every digest matches, and every figure comes out as stated."
        )
        more = [f"and {len(found.problems) - _SHOWN:,} more"] * (len(found.problems) > _SHOWN)
        for line in (*found.problems[:_SHOWN], *more, *found.remarks):
            say(f"- {line}")
        if found.result and not found.problems:
            print_page(verdict_page(found.result)[:1])
    ctx.exit(1 if found.problems else 0)
