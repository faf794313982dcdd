"""`rehear sample`: draw or extend the random sample of passes."""

from pathlib import Path

import click

from rehear.cli.common import (
    budget_option,
    claims_option,
    encoding_option,
    examples,
    notice,
    open_store,
    run_option,
    say,
    settle_option,
    store_option,
)
from rehear.model.text import count


@click.command(
    "sample",
    epilog=examples("sample --size 100", "sample --size 10% --seed audit-2026", "sample --settle", "sample --commit"),
)
@click.option("--size", metavar="N|P%", help="How many passes. Default: enough to bound false passes under 5%.")
@click.option("--seed", metavar="TEXT", help="Draw with this seed, such as a buyer's. The result will say so.")
@click.option("--commit", is_flag=True, help="Print the run's digest for a buyer, and wait for their seed.")
@click.option(
    "--suspects",
    is_flag=True,
    help="Also queue passes that another judge, a repeat or a missing quote puts in doubt.",
)
@click.option(
    "--redraw", is_flag=True, help="Throw the sample away, or with --settle the audit. The result will say so."
)
@settle_option
@claims_option
@budget_option
@run_option
@encoding_option
@store_option
def command(
    size: str | None,
    seed: str | None,
    commit: bool,
    suspects: bool,
    redraw: bool,
    settle: bool,
    claims: Path | None,
    budget: str | None,
    run: str | None,
) -> None:
    """Draw or extend each run's random sample of passes."""
    from rehear.present.leads.next_step import audit_sentence
    from rehear.workspace.operations.choosing_runs import chosen_runs
    from rehear.workspace.operations.reporting import result
    from rehear.workspace.operations.sampling import runs_to_sample, sample
    from rehear.workspace.operations.settling import auditable_runs, settle_gates
    from rehear.workspace.operations.spot_checking import plan_spot_check

    if size and budget:
        raise click.UsageError("A budget sets the size of the sample, so give one or the other.")
    if commit:
        if seed is not None or settle or claims or budget:
            raise click.UsageError("--commit draws nothing, so it takes only --size, --suspects, --redraw and --run.")
        _commit(run, size, suspects=suspects, again=redraw)
        return
    store = open_store()
    runs = runs_to_sample(store, chosen_runs(store, run), seed)
    if settle:
        auditable_runs(store, runs)
    for message in sample(store, runs, size=size, seed=seed, suspects=suspects, redraw=redraw and not settle):
        notice(message)
    runs = plan_spot_check(store, runs, claims, budget)
    if settle:
        settled = {name for name in runs if not store.state(name).audit and result(store, name).settled}
        for name in settle_gates(store, runs, again=redraw):
            if name in settled and not result(store, name).settled:
                notice(f"{name}: the sample had settled the verdict. From now on only the audit can.")
            say(f"{name}: {audit_sentence(result(store, name))}")
        return
    for name in runs:
        state = store.state(name)
        passes = state.plan.frame.passes
        sampled = (state.plan.sample & passes).bit_count()
        suspects_queued = ""
        if state.plan.draw.suspects != "no":
            suspects_queued = f", {count(state.judged_run.suspects.bit_count(), 'suspect')}"
        say(
            f"{name}: {sampled:,} of {count(passes.bit_count(), 'pass')} sampled{suspects_queued}; "
            f"{state.open.bit_count():,} to review"
        )


def _commit(run: str | None, size: str | None, *, suspects: bool, again: bool) -> None:
    """Print the digest alone on standard output, so that a script can take it."""
    from rehear.workspace.operations.commitments import seed_of
    from rehear.workspace.operations.reporting import the_run
    from rehear.workspace.operations.sampling import commit

    store = open_store()
    name = the_run(store, run, "A commitment")
    say(commit(store, name, size=size, suspects=suspects, again=again))
    if seed := seed_of(store, name):
        notice(f"{name} is committed to this digest already, and was drawn from the seed {seed!r}.")
        notice("To wait for another seed, add --redraw. The result will say so.")
    else:
        notice(f"Send this digest of {name} to the buyer. Then draw with their seed: `rehear sample --seed SEED`.")
