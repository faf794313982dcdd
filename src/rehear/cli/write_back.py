"""`rehear write-back`: put the decisions into a source, or into a copy of it."""

import click

from rehear.cli.common import PATH_OR_URL, examples, notice, open_store, print_page, progress_bar, say, store_option
from rehear.files.urls import Location


@click.command(
    "write-back",
    epilog=examples(
        "write-back run.eval -o reviewed.eval",
        "write-back results.csv --in-place",
        "write-back workspace/ --dry-run",
        "write-back s3://bucket/run.eval -o s3://bucket/reviewed.eval",
    ),
)
@click.argument("source", type=PATH_OR_URL)
@click.option("-o", "--output", type=PATH_OR_URL, metavar="COPY", help="Write a copy to this path or URL.")
@click.option("--in-place", is_flag=True, help="Replace the source, and keep a backup beside it.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--run", metavar="NAME", help="Where the source was imported under several names, write this one.")
@store_option
def command(source: Location, output: Location | None, in_place: bool, dry_run: bool, run: str | None) -> None:
    """Put the decisions into a source, in its own format. Only what a person changed is changed."""
    from rehear.workspace.operations.write_back_plan import plan_write_back, preview_page
    from rehear.workspace.operations.writing_back import refuse_url_in_place, write_back

    has_one_target = (output is not None) != in_place
    if not dry_run and not has_one_target:
        raise click.UsageError("Give -o COPY or --in-place, and not both.")
    refuse_url_in_place(source, in_place=in_place)
    store = open_store()
    with progress_bar() as progress:
        plan = plan_write_back(store, source, run, progress)
    if dry_run:
        print_page(preview_page(plan))
        return
    with progress_bar() as progress:
        outcome = write_back(store, plan, output, progress)
    say(outcome.sentence)
    for message in plan.cautions:
        notice(message)
