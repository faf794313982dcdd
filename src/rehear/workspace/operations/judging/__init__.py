"""Grading stored runs. Each grade goes into the ledger as it arrives, so an interrupted judging resumes."""

from rehear.workspace.operations.judging.grading import grade
from rehear.workspace.operations.judging.request import JudgeOutcome, JudgeRequest

__all__ = ["JudgeOutcome", "JudgeRequest", "grade"]
