"""`rehear coverage`: show which written rules a suite's cases test, before any run."""

from pathlib import Path

import click

from rehear.cli.common import (
    PATH,
    encoding_option,
    examples,
    json_option,
    markdown_option,
    print_json,
    print_result_page,
    store_option,
)

_FAILED = 1


@click.command(
    "coverage",
    epilog=examples(
        "coverage evals/insurance",
        "coverage skills/selling --rules docs/spec.mdx --explain",
        "coverage policy.yaml --check --allow-gaps",
    ),
)
@click.argument("suite", type=PATH)
@click.option("--rules", multiple=True, metavar="[NAME=]PATH", help="Another rules file or folder. You can repeat it.")
@json_option
@markdown_option
@click.option("--explain", is_flag=True, help="List every rule, with its wording and its cases.")
@click.option("--check", is_flag=True, help="Exit 1 if a rule has no case, or a cited rule is not found.")
@click.option("--allow-gaps", is_flag=True, help="With --check, let a rule have no case.")
@encoding_option
@store_option
def command(
    suite: Path, rules: tuple[str, ...], as_json: bool, markdown: bool, explain: bool, check: bool, allow_gaps: bool
) -> None:
    """Show which rules a suite's cases test. It needs no run.

    SUITE is a skill's folder, a suite's folder or file, or a policy that names a suite.
    """
    from rehear.documents.result_json import suite_coverage_json
    from rehear.present.coverage import suite_coverage_page
    from rehear.workspace.operations.covering import coverage_at

    if as_json and markdown:
        raise click.UsageError("Choose one of --json and --markdown.")
    if allow_gaps and not check:
        raise click.UsageError("--allow-gaps changes the exit code of --check, so add that.")
    coverage, not_counted = coverage_at(suite, rules)
    if as_json:
        print_json(suite_coverage_json(coverage, not_counted))
    else:
        print_result_page(suite_coverage_page(coverage, not_counted), markdown=markdown, explain=explain)
    not_found = coverage.unknown or coverage.unchecked or coverage.ambiguous
    if check and (not_found or (coverage.uncovered and not allow_gaps)):
        click.get_current_context().exit(_FAILED)
