"""Whether a published result's ledger and stated hashes agree with the rest of it."""

from collections.abc import Iterable, Iterator
from itertools import combinations

from rehear.documents.published_result import LEDGER, TRIALS
from rehear.model.disclosures import Disclosure
from rehear.model.identity import check_id, evidence_id
from rehear.model.ledger import Decision
from rehear.model.records import Check, Trial
from rehear.model.scale import Scale
from rehear.model.text import count, first_few
from rehear.publish.withholding import WITHHELD
from rehear.review.bitsets import has
from rehear.review.judge_value import combine
from rehear.scoring.reports.verification import Verification
from rehear.workspace.state.open_store import OpenStore


def check_audit_start(store: OpenStore, run: str, verification: Verification) -> None:
    """Check that people gave each answer which the audit took as known, as it reads none of those again."""
    request = store.ledger.audits().get((run, ""))
    start = store.ledger.start_of(request) if request else None
    unfounded: list[str] = []
    unclear: list[str] = []
    for name, case, repeat, check, value in start.decided if start else ():
        slot = store.judged_run(name).find(case, repeat, check) if name in store.runs else None
        if slot is None:
            continue
        decisions = store.decisions_by_slot(name).get(slot, [])
        if value not in _possible_values(decisions, store.judged_run(name).scale(slot)):
            # A better reader's question can change under a running audit, which leaves its decisions behind.
            could_be_honest = bool(store.items(name, slot).earlier)
            (unclear if could_be_honest else unfounded).append(f"{case}, repeat {repeat}, {check}: {value}")
    if unfounded:
        answers = f"{count(len(unfounded), 'answer')} that nobody gave ({first_few(unfounded, 3)})"
        verification.problems.append(f"in {LEDGER}, the audit starts from {answers}")
    if unclear:
        answers = f"{count(len(unclear), 'answer')} whose decisions are not here ({first_few(unclear, 3)})"
        verification.disclosures.append(Disclosure("audit_start", f"The audit starts from {answers}."))


def _possible_values(decisions: Iterable[Decision], scale: Scale) -> set[str | None]:
    """Return what some of a judgement's answers could have come to: one of them, or the median of two."""
    values = {decision.value for decision in decisions if decision.value is not None}
    return {*values, *(combine(pair, scale) for pair in combinations(values, 2))}


def check_stated_hashes(store: OpenStore, run: str, verification: Verification, *, transcripts: bool) -> None:
    """Check the text of each trial and check that states its own hash, since decisions attach to the hash alone.

    `transcripts` is whether the result says that it holds them.
    """
    falsified, untied, empty = [], [], []
    for trial in store.runs_file.trials(store.run(run).id):
        title = f"{run} / {trial.case} / repeat {trial.repeat}"
        is_tied = not trial.withheld or trial.withheld == evidence_id(trial.model_copy(update={"withheld": ""}), run)
        if (trial.has_output and not is_tied) or any(map(_is_falsified, _checks_of(trial))):
            falsified.append(title)
        elif not is_tied and any(trial.transcript.texts()):
            # The hash of a trial without output holds its run's first name, which a renamed run does not publish.
            untied.append((title, _has_a_pass(store, run, trial)))
        elif not is_tied:
            empty.append(title)
    if falsified:
        verification.problems.append(f"in {TRIALS}, the text is not that of its stated hash: {first_few(falsified)}")
    if untied:
        passing = [title for title, has_a_pass in untied if has_a_pass]
        named = first_few(passing or [title for title, _ in untied], 3)
        text = (
            f"In {count(len(untied), 'trial')} that {'shows' if len(untied) == 1 else 'show'} no answer of the agent, "
            f"the text cannot be checked against what was reviewed. Of those, {len(passing):,} pass a check ({named})."
        )
        verification.disclosures.append(Disclosure("transcripts", text, warns=bool(passing)))
    if empty and transcripts:
        text = f"There is only a digest, and no transcript, for {count(len(empty), 'trial')} ({first_few(empty, 3)})."
        verification.disclosures.append(Disclosure("transcripts", text, warns=False))


def _checks_of(trial: Trial) -> Iterator[Check]:
    yield from (grade.check for grade in trial.grades)
    yield from trial.asks


def _is_falsified(check: Check) -> bool:
    """Tell whether a check shows all its wording, and states the hash of another."""
    if not check.withheld or WITHHELD in (check.question, check.about):
        return False
    return check.withheld != check_id(check.model_copy(update={"withheld": ""}))


def _has_a_pass(store: OpenStore, run: str, trial: Trial) -> bool:
    state = store.state_alone(run)
    return any(has(state.passes, slot) for slot in state.judged_run.named(trial.case, trial.repeat))
