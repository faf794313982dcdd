"""Holding a published result to its reader's own policy and suite."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from rehear.documents.policy_file import read_policy
from rehear.documents.published_result import PublishedResult
from rehear.documents.suite_file import read_suite
from rehear.files import yaml_file
from rehear.model.disclosures import Disclosure
from rehear.model.ledger import Draw, Entry, Exclusion
from rehear.model.policy import Policy
from rehear.model.records import NO_JUDGE, Run, Trial
from rehear.model.suite import LoadedSuite
from rehear.model.text import count, first_few
from rehear.present.verdict import not_held
from rehear.review.index import NOT_RUN
from rehear.review.judged_run import JudgedRun
from rehear.scoring.estimators.intervals import sample_size
from rehear.scoring.gates.measures import needs_baseline, reads_scores
from rehear.scoring.reports.result import RunResult, result_of
from rehear.scoring.reports.verification import Missing, UnderPolicy
from rehear.workspace.operations.recomputing import opened
from rehear.workspace.operations.suite_filter import SuiteFilter, SuiteFindings
from rehear.workspace.state.open_store import OpenStore

SUITE_VERSION = "cases"
"""The key of a run's subject that holds the digest of its suite."""
_KIND = "policy"
_MOST_NAMED = 10


class BuyersPolicy(NamedTuple):
    name: str
    policy: Policy
    suite: LoadedSuite | None

    @classmethod
    def read(cls, path: Path) -> "BuyersPolicy":
        snapshot = read_policy(path)
        suite = (yaml_file.load(path).data or {}).get("suite")
        return cls(snapshot.name, snapshot.policy, read_suite(path.parent / suite) if suite else None)


@dataclass(kw_only=True)
class _Restated(PublishedResult):
    """A result with the buyer's policy for its own, cut down to the buyer's suite, and with no exclusions."""

    buyers: Policy
    suite_filter: SuiteFilter | None

    def records(self) -> Iterator[Run | Trial]:
        for record in super().records():
            if self.suite_filter is None:
                yield record
            elif isinstance(record, Run):
                yield self.suite_filter.run(record)
            elif trial := self.suite_filter.trial(record):
                yield trial

    def entries(self) -> list[Entry]:
        return [entry for entry in super().entries() if not isinstance(entry, Exclusion)]

    def policy(self) -> Policy:
        return self.buyers


def under_policy(published: PublishedResult, as_published: RunResult, buyers: BuyersPolicy) -> UnderPolicy:
    """Work a result out again under a buyer's policy. The publisher's transcripts, grades and decisions stand."""
    run = published.manifest.run
    policy = _for_this_run(buyers.policy, published.policy(), run)
    suite_filter = SuiteFilter(policy, buyers.suite) if policy.cases else None
    with opened(_Restated(published.manifest, published.files, buyers=policy, suite_filter=suite_filter)) as store:
        _draw_as_many_as_asked(store, run)
        state = store.state(run)
        result = result_of(state, store.baseline(run), store.decisions_by_slot(run), {})
        missing = _missing(state.judged_run)
        found = suite_filter.findings[run] if suite_filter else SuiteFindings()
        incomplete = [*_missing_sentences(missing), *_suite_shortfalls(suite_filter, found)]
        shortfalls = [
            *_verdict_shortfalls(store, result, buyers.policy),
            *incomplete,
            *_version_shortfalls(result, buyers),
            *_judge_shortfalls(store, run, buyers.policy),
        ]
        disclosures = [
            *_about_the_verdict(store, result, as_published, buyers),
            *(_about_the_suite(state.judged_run, suite_filter, found) if suite_filter else [_NO_SUITE]),
        ]
    suite_version = buyers.suite.versions[SUITE_VERSION] if buyers.suite and not incomplete else None
    return UnderPolicy(buyers.name, result, missing, shortfalls, disclosures, suite_version)


def _for_this_run(policy: Policy, publishers: Policy, run: str) -> Policy:
    """Return a policy that applies to a run whatever its publisher called it. A baseline's name would lift gates."""
    baseline = policy.baseline_of(run)
    # A suite that says nothing of repeats asks for one, which must not lower what the policy asks for.
    cases = (
        case.model_copy(update={"repeats": max(case.repeats or 0, policy.repeats or 0) or None})
        for case in policy.cases
    )
    return policy.model_copy(
        update={
            "runs": (),
            "cases": tuple(cases),
            "baseline": {run: baseline} if baseline and baseline != run else None,
            "judge": policy.judge or publishers.judge,
        }
    )


def _draw_as_many_as_asked(store: OpenStore, run: str) -> None:
    """Extend the sample to the size that the buyer's policy states, so that a smaller one is an unfinished review."""
    wanted = store.policy(run).review.sample
    plan = store.state_alone(run).plan
    passes = plan.frame.passes.bit_count()
    if wanted != "auto" and sample_size(wanted, passes) > sample_size(plan.draw.passes, passes):
        earlier = tuple(draw.id for draw in store.ledger.every(Draw) if draw.run == run)
        store.append([plan.draw.changed(passes=wanted, population="", replaces=earlier)])


# What falls short


def _named(names: Iterable[str]) -> str:
    return first_few(names, _MOST_NAMED)


def _verdict_shortfalls(store: OpenStore, result: RunResult, policy: Policy) -> Iterator[str]:
    if policy.gates and result.verdict != "pass":
        verdict = result.verdict.upper() if result.verdict else "none, as the run is diagnostic"
        yield f"under your policy the verdict is {verdict}"
    if any(map(needs_baseline, policy.gates)) and not store.baseline_name(result.run):
        wanted = store.policy(result.run).baseline_of(result.run)
        held = first_few(name for name in store.runs if name != result.run) or "none"
        cause = f"it lacks the baseline {wanted}" if wanted else f"your policy names no baseline for {result.run}"
        yield f"nothing can be compared with a baseline: {cause}. Other runs in the result: {held}"


def _missing(judged_run: JudgedRun) -> Missing:
    missing = Missing()
    for gap in judged_run.whole.gaps:
        case = judged_run.index.cases[gap.case]
        if gap.check:
            missing.checks.append((case, gap.check))
        elif gap.why == NOT_RUN:
            missing.cases.append(case)
        else:
            missing.repeats.append((case, gap.why))
    return replace(missing, checks=list(dict.fromkeys(missing.checks)))


def _missing_sentences(missing: Missing) -> Iterator[str]:
    if missing.cases:
        yield f"it lacks {count(len(missing.cases), 'case')}: {_named(missing.cases)}"
    if missing.repeats:
        yield f"it lacks repeats: {_named(f'{case} ({why})' for case, why in missing.repeats)}"
    if missing.checks:
        yield f"it lacks checks: {_named(f'{check} on {case}' for case, check in missing.checks)}"


def _suite_shortfalls(suite_filter: SuiteFilter | None, found: SuiteFindings) -> Iterator[str]:
    departures = {
        "these cases do not count, as their prompt, script or reference is not your suite's": found.reworded_cases,
        "these checks do not count, as their question, guidance or scale is not your suite's": found.reworded_checks,
        "your suite's tests by code give other values here, and those count": found.regraded,
    }
    yield from (f"{sentence}: {_named(names)}" for sentence, names in departures.items() if names)
    if suite_filter and (lacking := [name for name in suite_filter.canaries if name not in found.canaries]):
        yield f"it lacks your suite's known answers, which test the judge: {_named(lacking)}"


def _version_shortfalls(result: RunResult, buyers: BuyersPolicy) -> Iterator[str]:
    unrecorded = _unrecorded_versions(result, buyers)
    if differs := {key: value for key, value in result.differs.items() if key not in unrecorded}:
        yield f"the result does not hold for your policy's {not_held(result.subject, differs)}"


def _unrecorded_versions(result: RunResult, buyers: BuyersPolicy) -> list[str]:
    """Return the digests of the suite's files that a run does not state, as one from another harness does not."""
    of_suite = buyers.suite.versions if buyers.suite else {}
    return [key for key, value in result.differs.items() if key not in result.subject and of_suite.get(key) == value]


def _judge_shortfalls(store: OpenStore, run: str, policy: Policy) -> Iterator[str]:
    """Yield a sentence for each run in which another judge stands in for the policy's, which did not grade it all."""
    for judged_run in store.audit_subject(run).runs if policy.judge else ():
        by_judge = judged_run.by_grades(lambda _, value: () if value.by_code else (value.judge,))
        others = {judge: slots for judge, slots in by_judge.items() if judge not in (policy.judge, NO_JUDGE)}
        if others:
            judgements = count(sum(slots.bit_count() for slots in others.values()), "judgement")
            yield f"{first_few(others)}, and not {policy.judge}, graded {judgements} of {judged_run.run.name}"


# What the buyer should know

_NO_SUITE = Disclosure(
    _KIND, "Your policy names no suite, so the cases, their labels and their checks are the publisher's.", warns=False
)


def _about_the_verdict(
    store: OpenStore, result: RunResult, as_published: RunResult, buyers: BuyersPolicy
) -> Iterator[Disclosure]:
    policy = buyers.policy
    if not policy.gates:
        yield Disclosure(_KIND, "Your policy has no gates, so it asks nothing of the scores.")
    if policy.runs and not policy.governs(result.run):
        patterns = first_few(policy.runs)
        yield Disclosure(
            _KIND, f"Your policy is for runs named {patterns}. It was applied to {result.run} all the same."
        )
    if result.verdict == "pass" and not result.settled:
        yield Disclosure(_KIND, "The pass under your policy is not settled: what nobody read could reverse it.")
    elif result.verdict == "pass" and result.provisional:
        yield Disclosure(_KIND, "The review that your policy asks for is not finished.")
    if result.audit and not result.audit.is_started and as_published.audit and as_published.audit.is_started:
        text = (
            "The publisher's audit was of other cases, values or pass lines than your policy gives, "
            "so it settles none of your gates. Only what is certain counts as settled."
        )
        yield Disclosure(_KIND, text, warns=False)
    if excluded := [entry.title for entry in (*as_published.exclusions, *as_published.baseline_exclusions)]:
        text = f"The publisher's exclusions do not apply under your policy, so these count: {_named(excluded)}."
        yield Disclosure(_KIND, text, warns=False)
    if unrecorded := [key for key in _unrecorded_versions(result, buyers) if key != SUITE_VERSION]:
        yield Disclosure(
            _KIND, f"The result does not say which version it tested of your suite's {_named(unrecorded)}."
        )


def _about_the_suite(judged_run: JudgedRun, suite_filter: SuiteFilter, found: SuiteFindings) -> Iterator[Disclosure]:
    gates = judged_run.policy.gates
    selectors = dict.fromkeys(key for gate in gates for key in (*gate.where, gate.per) if key)
    if unpinned := [key for key in selectors if key not in ("case", "check", *suite_filter.label_names)]:
        yield Disclosure(
            _KIND, f"Your suite gives no case the label {_named(unpinned)}, so it is the publisher's word."
        )
    if any(map(reads_scores, gates)) and (uneven := _repeated_unevenly(judged_run)):
        yield Disclosure(
            _KIND, f"These were repeated more often than the others, so they weigh more: {_named(uneven)}."
        )
    on_record = {
        "These cases are not in your suite, so they do not count": found.extra_cases,
        "These checks are not your suite's for their case, so they do not count": found.extra_checks,
        "The publisher labelled these cases otherwise, and your suite's labels count": found.relabelled,
        "The result does not hold the prompts of these cases, so they could not be compared": found.unseen_cases,
        "The result gives only the names of these checks, so they could not be compared": found.unseen_checks,
    }
    for sentence, names in on_record.items():
        if names:
            yield Disclosure(_KIND, f"{sentence}: {_named(names)}.", warns=False)


def _repeated_unevenly(judged_run: JudgedRun) -> list[str]:
    """Return the cases that have more trials, for each one that the suite asks for, than some other case has."""
    trials = dict(zip(judged_run.index.cases, judged_run.index.trials_of_case, strict=True))
    shares = {case.name: trials[case.name] / (case.repeats or judged_run.repeats) for case in judged_run.policy.cases}
    least = max(min(shares.values()), 1)
    return [name for name, share in shares.items() if share > least]
