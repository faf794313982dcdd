"""`rehear publish`: write a result that anyone can verify."""

from pathlib import Path

import click

from rehear.cli.common import PATH, examples, notice, open_store, run_option, say, store_option


@click.command(
    "publish",
    epilog=examples("publish -o result.zip --key ~/.ssh/id_ed25519", "publish -o result.zip --run v7 --no-transcripts"),
)
@click.option("-o", "--output", required=True, type=PATH, metavar="FILE", help="The zip to write.")
@click.option("--key", type=PATH, metavar="SSH_KEY", help="Sign with this SSH key.")
@click.option(
    "--no-transcripts", is_flag=True, help="Leave out transcripts, the judge's words and whatever quotes a transcript."
)
@click.option("--as", "publisher", metavar="NAME", help="Who publishes it. By default, your name as a reviewer.")
@run_option
@store_option
def command(output: Path, key: Path | None, no_transcripts: bool, publisher: str | None, run: str | None) -> None:
    """Write a result that anyone can read and verify: data, decisions, figures and a web page."""
    from rehear.workspace.operations.output_files import wrote
    from rehear.workspace.operations.publishing import publish
    from rehear.workspace.operations.reporting import the_run

    store = open_store()
    name = the_run(store, run, "Publishing")
    replaced = output.is_file()
    published = publish(store, name, output, key=key, transcripts=not no_transcripts, publisher=publisher)
    result = published.result
    verdict = result.verdict or "no gates"
    finality = "provisional" if result.provisional else "reviewed"
    if result.verdict in ("pass", "fail"):
        finality += ", settled" if result.settled else ", not settled"
    signing = "signed" if key else "unsigned"
    say(f"{wrote(output, replaced=replaced)}: {result.run}, {verdict}, {finality}, {signing}.")
    for disclosure in published.disclosures:
        if disclosure.warns:
            notice(f"Its page warns: {disclosure.text}")
    if result.comparison:
        notice(f"It holds the baseline {result.comparison.baseline} too, as a gate compares with it.")
    if published.warning:
        notice(published.warning)
