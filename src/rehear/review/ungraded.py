"""What no judge has graded: the judgements of a check that a person named, and the trials with no check at all."""

from rehear.model.records import NO_JUDGE
from rehear.review.bitsets import BitSet
from rehear.review.index import NO_CHECKS, NOT_GRADED
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run


@cached_per_run
def ungraded(judged_run: JudgedRun) -> BitSet:
    """Return the judgements that no judge has been asked about. They are among the run's `unanswered`."""
    if not judged_run.unanswered:
        return 0
    return judged_run.by_grades(lambda _, judge_value: (judge_value.judge == NO_JUDGE,)).get(True, 0)


@cached_per_run
def unchecked_trials(judged_run: JudgedRun) -> int:
    """Return how many trials ran to their end and have no judgement."""
    return sum(gap.why.endswith((NO_CHECKS, NOT_GRADED)) for gap in judged_run.index.gaps)
