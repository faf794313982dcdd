"""`rehear corrected`: agents' reports with the reviewed statements corrected or deleted."""

from pathlib import Path

import click

from rehear.cli.common import PATH, examples, open_store, run_option, say, store_option
from rehear.model.errors import RehearError


@click.command("corrected", epilog=examples("corrected", "corrected --case pilot-report -o report.md"))
@run_option
@click.option("--case", help="Only this case.")
@click.option("-o", "--output", type=PATH, metavar="FILE", help="Write it here.")
@store_option
def command(run: str | None, case: str | None, output: Path | None) -> None:
    """Print each report with its reviewed claims corrected or deleted, and the tally."""
    from rehear.files.atomic import write_text
    from rehear.workspace.operations.choosing_runs import chosen_runs
    from rehear.workspace.operations.correcting import corrected_reports
    from rehear.workspace.operations.output_files import MARKDOWN, refuse_other_extension, wrote

    store = open_store()
    reports = {}
    for name in chosen_runs(store, run):
        for case_name, repeat, report in corrected_reports(store, name):
            if case is None or case == case_name:
                reports[f"# {name}: {case_name}, repeat {repeat}"] = report
    if not reports:
        raise RehearError("No such trial has claims. `rehear judge --split-claims` makes them.")
    if len(reports) == 1:
        (text,) = reports.values()
    else:
        text = "\n".join(f"{title}\n\n{report}" for title, report in reports.items())
    if output:
        store.refuse_to_overwrite(output)
        refuse_other_extension(output, MARKDOWN)
        replaced = output.is_file()
        write_text(output, text)
        say(f"{wrote(output, replaced=replaced)}.")
    else:
        say(text.rstrip("\n"))
