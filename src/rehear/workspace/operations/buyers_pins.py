"""Holding a published result to what its buyer fixed beforehand: versions, and a commitment with its seed."""

from collections.abc import Mapping

from rehear.model.disclosures import Disclosure
from rehear.model.text import count, first_few, storable
from rehear.present.verdict import not_held
from rehear.review.index import NOT_RUN
from rehear.scoring.reports.result import RunResult, version_differences
from rehear.scoring.reports.verification import Verification
from rehear.workspace.operations.buyers_policy import SUITE_VERSION
from rehear.workspace.operations.commitment_check import departures
from rehear.workspace.operations.commitments import commitment_of
from rehear.workspace.state.open_store import OpenStore


def check_subject(store: OpenStore, result: RunResult, subject: Mapping[str, str], verification: Verification) -> None:
    """Check that a result is about some versions. That of its suite must be borne out by the cases that it holds."""
    differs = version_differences(result.subject, subject)
    if differs:
        verification.problems.append(f"the result does not hold for {not_held(result.subject, differs)}")
    if SUITE_VERSION in subject and SUITE_VERSION not in differs:
        _check_suite(store, result.run, subject[SUITE_VERSION], verification)


def _check_suite(store: OpenStore, run: str, version: str, verification: Verification) -> None:
    if verification.under_policy and verification.under_policy.suite_version == version:
        return
    judged_run = store.judged_run(run).without_exclusions
    absent = list(
        dict.fromkeys(judged_run.index.cases[gap.case] for gap in judged_run.whole.gaps if gap.why == NOT_RUN)
    )
    dropped = [disclosure.text for disclosure in verification.disclosures if disclosure.kind == "dropped"]
    not_held_for = f"the result does not hold for {SUITE_VERSION} {version}"
    if absent:
        verification.problems.append(f"{not_held_for}: it lacks {count(len(absent), 'case')}: {first_few(absent, 10)}")
    elif dropped:
        verification.problems.append(f"{not_held_for}, as part of the run was dropped. {dropped[0]}")
    else:
        text = (
            f"That it is a run of the suite {version} is only the publisher's word: cases may be missing or reworded. "
            "To check that, give --policy with a policy that names your copy of the suite."
        )
        verification.disclosures.append(Disclosure("suite", text))


def check_commitment(
    store: OpenStore, run: str, digest: str | None, seed: str | None, verification: Verification
) -> None:
    """Check that a result keeps to the commitment with this digest, and was drawn from this seed."""
    commitment = commitment_of(store, run)
    if digest is None or seed is None:
        # A publisher who answers their own commitment can try seeds until one suits them.
        if commitment and commitment.seed and not commitment.removed:
            text = (
                "Its sample and audit follow a seed that the publisher typed in, and may have picked. "
                "If you chose it, check that with --commitment and --seed."
            )
            verification.disclosures.append(Disclosure("seed", text, warns=False))
        return
    if commitment is None:
        verification.problems.append("it holds no commitment, so the publisher could have known the seed beforehand")
        return
    problems = [f"it does not keep to its commitment: {breach}" for breach in departures(store, commitment).breaches]
    if commitment.digest != digest.strip().lower():
        problems.insert(0, f"its commitment is {commitment.digest}, and not the one you gave")
    if commitment.seed not in (None, storable(seed)):
        problems.append(f"it was drawn from the seed {commitment.seed!r}, and not the one you gave")
    verification.problems += problems
    if not problems:
        verification.remarks.append("The run is the one that was committed to, and it was drawn from your seed.")
