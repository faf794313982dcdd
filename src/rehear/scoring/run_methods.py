"""Which statistical methods a run's figures are computed by."""

from rehear.review.judged_run import JudgedRun
from rehear.scoring.estimators.methods import METHODS, Methods


def methods_of(judged_run: JudgedRun) -> Methods:
    """The methods of the run's version. Every figure of a run takes its estimators from here, and imports none."""
    return METHODS[judged_run.methods_version]
