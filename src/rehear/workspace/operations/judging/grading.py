"""The steps of a judging: plan it, agree its cost, make the calls, and store each grade as it comes."""

from functools import partial

from rehear.client.batch import SpendingTerms, total_cost
from rehear.model.ledger import AddedGrade
from rehear.workspace.operations.importing import take_in_additions
from rehear.workspace.operations.judging.request import JudgeOutcome, JudgeRequest
from rehear.workspace.operations.judging.run_grader import NOT_VERIFIED_YET, GradingJob, RunGrader
from rehear.workspace.state.open_store import OpenStore


def grade(
    store: OpenStore, runs: list[str], request: JudgeRequest, spending: SpendingTerms, outcome: JudgeOutcome
) -> None:
    """Make and store the grades that a request asks for and these runs lack.

    `outcome` is filled as the work goes, so that it tells the truth after an interruption too.
    """
    take_in_additions(store)
    graders = [RunGrader(store, run, request, outcome) for run in runs]
    split_jobs = [job for grader in graders for job in grader.split_jobs()]
    grading_jobs = _grading_jobs(graders)
    outcome.masked_names = sum(grader.masked_names for grader in graders)
    if all_jobs := split_jobs + grading_jobs:
        calls = sum(job.calls for job in all_jobs)
        spending.agree(calls, total_cost(all_jobs), about=bool(split_jobs))

    models = [request.model] if request.model else []
    keep = partial(_keep, store, outcome)
    try:
        for grader in graders:
            grader.store_what_is_free()
        if split_jobs:
            spending.run(models, split_jobs, keep)
            # The statements that came of splitting are to be graded too.
            grading_jobs = _grading_jobs(graders)
        spending.run(models, grading_jobs, keep)
    finally:
        take_in_additions(store)


def _grading_jobs(graders: list[RunGrader]) -> list[GradingJob]:
    """Return a job for each grade to be made. Identical transcripts, in one run or in several, are paid for once."""
    jobs = {}
    for grader in graders:
        jobs.update(grader.grading_jobs())
    return list(jobs.values())


def _keep(store: OpenStore, outcome: JudgeOutcome, entries: list[AddedGrade]) -> bool:
    """Store and count what one job gave, and return whether the model replied."""
    store.append(entries)
    attempts = [entry for entry in entries if entry.grade.error != NOT_VERIFIED_YET]
    for entry in attempts:
        if entry.grade.value is None:
            outcome.unanswered += 1
        else:
            outcome.answered += 1
        if entry.grade.error:
            outcome.count_error(entry.grade.error)
    return not any(entry.unpaid for entry in attempts)
