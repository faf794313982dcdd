"""Disclosures of how far a result was reviewed, and of the second chances that its sample and its audit had."""

from collections.abc import Iterator

from rehear.model.disclosures import Disclosure
from rehear.model.history import History
from rehear.model.ledger import Audit, AuditStart
from rehear.model.text import count
from rehear.publish import disclosure_words as words
from rehear.review.judged_run import JudgedRun
from rehear.scoring.gates.verdicts import GateResult
from rehear.scoring.reports.result import RunResult
from rehear.workspace.state.audits import LiveAudit
from rehear.workspace.state.open_store import OpenStore


def on_the_versions(result: RunResult, history: History) -> Iterator[Disclosure]:
    other = {key: value for key, value in result.differs.items() if key in result.subject}
    if changed := dict.fromkeys([*history.edited, *other]):
        yield Disclosure(
            "outdated",
            f"Changed since the run: {words.named(changed)}. The result no longer holds for what is in use now.",
        )
    if unstated := [key for key in result.differs if key not in result.subject]:
        text = f"The run does not say which version of these it was tested with: {words.named(unstated)}."
        yield Disclosure("versions_unstated", text, warns=False)


def on_the_review(result: RunResult, judged_run: JudgedRun) -> Iterator[Disclosure]:
    if trusted := judged_run.trusted.bit_count():
        text = f"The policy takes {count(trusted, 'judgement')} as right without review, as a program marked them."
        yield Disclosure("trusted", text, warns=False)
    if result.verdict == "undetermined":
        yield Disclosure("not_settled", "The verdict is not settled: there is too little to say PASS or FAIL.")
    elif result.verdict and not result.settled:
        yield Disclosure(
            "not_settled",
            "The verdict is not settled. Mistakes by the judge in what no person has read could reverse it.",
        )
    if result.provisional:
        left = f", with {count(result.counts.open, 'judgement')} still to be decided" if result.counts.open else ""
        yield Disclosure("provisional", f"The review is unfinished{left}.", warns=not result.settled)
    reviewed_passes = result.confusion["pass_upheld"].count + result.confusion["pass_overturned"].count
    if result.counts.judge_pass and not reviewed_passes:
        yield Disclosure(
            "no_reviewed_pass",
            f"No person has read any of the {count(result.counts.judge_pass, 'judgement')} that the judge passed, "
            "so the passes rest on the judge's word alone.",
            warns=has_something_to_lose(result),
        )


def has_something_to_lose(result: RunResult) -> bool:
    """Tell whether more fails could change what a result says. They cannot make a plain FAIL worse."""
    return result.verdict != "fail" or any("pass" in verdicts.values() for verdicts in result.groups.values())


def on_the_draws(result: RunResult, history: History) -> Iterator[Disclosure]:
    given_up = result.sample.redrawn + history.other_draws
    if not given_up:
        return
    if result.verdict:
        rests_on_it = not result.settled or any(gate.unread and not gate.is_audited for gate in _deciding(result))
    else:
        rests_on_it = result.figures.reviewed < result.figures.judgements
    effect = (
        "Drawing until a sample looks good would flatter the figures"
        if rests_on_it
        else "The verdict does not rest on it"
    )
    what = f"The random sample was redrawn: {count(given_up, 'earlier sample')} had been drawn and given up."
    yield Disclosure("redrawn", f"{what} {effect}.", warns=rests_on_it)


def on_the_audits(store: OpenStore, result: RunResult, history: History) -> Iterator[Disclosure]:
    restarts = len(history.earlier_audits) if history.earlier_audits or not result.audit else result.audit.restarts
    if not restarts:
        return
    what = f"The audit, a reading in random order that settles the verdict, was restarted {count(restarts, 'time')}."
    is_certain = not any(gate.unread for gate in _deciding(result))
    is_borne_out = bool(history.earlier_audits) and _settles_alike(store, result, *history.earlier_audits[0])
    if result.settled and (is_certain or is_borne_out):
        yield Disclosure("restarted", f"{what} The first order settles the verdict in the same way.", warns=False)
    elif _were_for_exclusions(store, result, history):
        yield Disclosure("restarted", f"{what} Excluding a test always does that.", warns=False)
    else:
        yield Disclosure("restarted", f"{what} Each start is one more chance of a wrong verdict.")


def _were_for_exclusions(store: OpenStore, result: RunResult, history: History) -> bool:
    """Tell whether each restart came of an exclusion that still stands. Those have a disclosure of their own."""
    current = store.ledger.audits().get((result.run, ""))
    if current is None or not 0 < len(history.earlier_audits) <= len((*result.exclusions, *result.baseline_exclusions)):
        return False
    requests = [*(request for request, _ in history.earlier_audits), current]
    whole_runs = {request.digest_without_exclusions or request.digest for request in requests}
    return len(whole_runs) == 1 and len({request.digest for request in requests}) == len(requests)


def _deciding(result: RunResult) -> list[GateResult]:
    """Return the gates on which the verdict rests: all of them, or for a FAIL the best read of those that settle it."""
    failed = [gate for gate in result.gates if gate.outcome == "fail" and gate.settled]
    if result.verdict == "fail" and failed:
        return [min(failed, key=lambda gate: (bool(gate.unread), not gate.is_audited))]
    return result.gates


def _settles_alike(store: OpenStore, result: RunResult, request: Audit, start: AuditStart) -> bool:
    """Tell whether an audit that was given up would, with all that has been read since, give the same verdict."""
    subject = store.audit_subject(result.run)
    answers = store.answers_in(subject)
    standings = LiveAudit(request.changed(digest=subject.digest), start, subject, answers).status(answers).standings
    return all(
        standing.progress.verdict == gate.outcome if (standing := standings.get((gate.number, gate.group))) else True
        for gate in _deciding(result)
    )
