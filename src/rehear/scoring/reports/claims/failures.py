"""Checking what a vendor says of single cases: that one failed, or that the judge was wrong to fail it."""

from dataclasses import replace

from rehear.model.claims import ABOUT_A_CASE, Claim
from rehear.model.strays import PUBLISHED
from rehear.model.text import count
from rehear.review.bitsets import BitSet, bitset_of, without
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run
from rehear.scoring.reports.claims.account import Account, claims_a_pass, named_slots
from rehear.scoring.reports.claims.finding import Finding


def check_case(account: Account, claim: Claim, finding: Finding) -> Finding:
    """Check a `failure` or a `dismissed` claim. Nothing but the buyer's own decisions counts."""
    judged_run = account.reviewed.judged_run
    answers = account.reviewed.answers
    slots = named_slots(judged_run, claim)
    is_pass = claims_a_pass(judged_run, claim, slots)
    at_issue = (slots & judged_run.fails) or slots
    finding = replace(finding, claimed="pass" if is_pass else "fail", slots=at_issue)
    silent = _without_transcript(judged_run)
    if not without(at_issue, silent) and not slots & answers.decided:
        if slots and not without(judged_run.slots, silent):
            return replace(finding, why="the run came without transcripts")
        return replace(finding, status="unsupported", why="there is no transcript for it")

    finding = replace(finding, recounted=_judge_outcome(judged_run, slots))
    # A dismissal speaks only of the judge's fails. A case may have failed on any of its judgements.
    spoken_of = at_issue if is_pass else slots
    if spoken_of & answers.failed:
        return replace(finding, reviewed="fail").by_review(holds=not is_pass)
    unread = without(spoken_of, answers.passed)
    if not unread:
        return replace(finding, reviewed="pass").by_review(holds=is_pass)
    why = f"{count(unread.bit_count(), 'judgement')} of it not reviewed"
    return replace(finding, status="not yet checked", why=why, slots=(at_issue & unread) or unread)


def left_out(account: Account) -> BitSet:
    """The judge's fails that the claimed failures do not mention, less those that the buyer has passed.

    There are none unless some failure is claimed. Nor are there in a published result, which lists every fail.
    """
    judged_run = account.reviewed.judged_run
    if judged_run.run.source_id == PUBLISHED or not any(claim.kind == "failure" for claim in account.claims):
        return 0
    mentioned = 0
    for claim in account.claims:
        if claim.kind in ABOUT_A_CASE:
            mentioned |= named_slots(judged_run, claim)
    return without(judged_run.fails, mentioned | account.reviewed.answers.passed)


@cached_per_run
def _without_transcript(judged_run: JudgedRun) -> BitSet:
    return bitset_of(judged_run.index.silent)


def _judge_outcome(judged_run: JudgedRun, slots: BitSet) -> str:
    if slots & judged_run.fails:
        return "fail"
    return "no answer" if slots & judged_run.unanswered else "pass"
