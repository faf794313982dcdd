"""A published result as a source, for a buyer who reviews it again.

The source is the zip that `rehear publish` writes (see `documents.published_result`). None of the publisher's review
counts for the buyer: their decisions become ratings, their results become claims, and their draw is dropped.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

from rehear.documents.published_result import LEDGER, MANIFEST, RESULT, SAMPLE, PublishedResult
from rehear.files.archive import Archive, is_zip
from rehear.files.json_data import JsonObject
from rehear.files.shape_errors import reading
from rehear.formats.source import Format, Source
from rehear.model.claims import EXCLUDED_NOTE, WARNING_NOTE, Claim, Kind
from rehear.model.errors import InputError
from rehear.model.identity import Evidence
from rehear.model.ledger import Decision, Exclusion
from rehear.model.policy import ReviewRules
from rehear.model.records import Rating, Run, Trial
from rehear.model.scale import FAIL, PASS
from rehear.model.strays import PUBLISHED
from rehear.review.resolve import live_answers

_Place = tuple[str, int, str]
"""A judgement's case, repeat and check."""

_OTHER_ZIPS = (".eval", ".xlsx")
_FIRST_HEADER_LENGTH = 100
"""A zip names its first member within this many characters."""
_PROBLEMS_SHOWN = 3


def detect(source: Source) -> bool:
    """Whether a file is a published result, even one too damaged to open."""
    if source.path.suffix in _OTHER_ZIPS or not is_zip(source.path):
        return False
    try:
        with Archive(source.path) as archive:
            return MANIFEST in archive.members and LEDGER in archive.members
    except InputError:
        return MANIFEST in source.start[:_FIRST_HEADER_LENGTH]


def read(source: Source) -> Iterator[Run | Trial]:
    """Yield the runs and trials, and last the published run again with its claims. A changed zip is refused."""
    published = PublishedResult.open(source.path)
    if problems := list(published.tampering()):
        raise InputError(source.path, f"it is not as it was published: {'; '.join(problems[:_PROBLEMS_SHOWN])}")
    decisions = _decisions_by_item(published)
    publishers_policy = published.policy()
    buyers_policy = publishers_policy.model_copy(update={"review": ReviewRules(), "runs": ()})
    with reading(source.path, RESULT):
        result = published.json(RESULT)
        # The publisher's exclusions do not count here, so the figures to check are those without them.
        claims = list(_result_claims(result.get("without_exclusions") or result))
        warnings = [WARNING_NOTE + entry["text"] for entry in result.get("disclosures", ()) if entry["warns"]]
    runs = {}
    decided: set[_Place] = set()
    for record in published.records():
        if isinstance(record, Run):
            notes = (*_exclusion_notes(published), *record.notes)
            if record.name == published.manifest.run:
                notes = (*warnings, *notes)
            run = record.model_copy(
                update={"named": False, "policy": buyers_policy, "source_id": PUBLISHED, "notes": notes}
            )
            runs[run.name] = run
            yield run
        else:
            ratings = list(_publishers_ratings(record, decisions, publishers_policy.review))
            if record.run == published.manifest.run:
                decided.update((record.case, record.repeat, check) for check in _decided_checks(ratings))
            yield record.model_copy(update={"ratings": (*record.ratings, *ratings)})
    with reading(source.path, SAMPLE):
        claims.extend(_judgement_claims(published.json(SAMPLE), decided))
    if published.manifest.run in runs:
        yield runs[published.manifest.run].model_copy(update={"claims": tuple(claims)})


def _exclusion_notes(published: PublishedResult) -> Iterator[str]:
    for entry in published.entries():
        if isinstance(entry, Exclusion):
            yield f"{EXCLUDED_NOTE}{entry.title} as broken ({entry.reason}). That does not carry over."


def _decisions_by_item(published: PublishedResult) -> dict[str, list[Decision]]:
    decisions = defaultdict(list)
    for entry in published.entries():
        if isinstance(entry, Decision):
            decisions[entry.item].append(entry)
    return decisions


def _publishers_ratings(trial: Trial, decisions: Mapping[str, list[Decision]], rules: ReviewRules) -> Iterator[Rating]:
    """Yield a rating for each live answer that the publisher's reviewers gave on a trial."""
    evidence = Evidence.of(trial, trial.run)
    # Reversed, so that of several grades with one check name the first gives the check.
    checks = {grade.check.name: grade.check for grade in reversed(trial.grades)}
    for name, check in checks.items():
        attached = [decision for item in evidence.items(check).all for decision in decisions.get(item, ())]
        for answer in live_answers(attached, rules):
            yield Rating(
                check=name,
                author=f"{answer.reviewer} (publisher)",
                value=answer.value or "unsure",
                reason=answer.reason,
            )


def _decided_checks(ratings: list[Rating]) -> Iterator[str]:
    """Yield the checks of a trial on which the publisher's reviewers gave an answer, and are not in plain dispute."""
    values = defaultdict(set)
    for rating in ratings:
        values[rating.check].add(rating.value)
    return (check for check, given in values.items() if "unsure" not in given and not {PASS, FAIL} <= given)


def _result_claims(result: JsonObject) -> Iterator[Claim]:
    """Yield the figures that result.json states, and its verdicts on the whole run and on each group."""
    rate, cases = result["pass_rate"], result["cases"]
    is_sampled = rate["estimate"] is not None
    yield from _figure_claims("pass_rate", rate["estimate"] if is_sampled else rate["final"], rate, is_sampled)
    share = cases["passed"] / cases["total"] if cases["total"] and rate["final"] is not None else None
    # With one judgement a case, the share of cases only repeats the rate.
    if share != rate["final"] and not cases["undetermined"]:
        yield from _figure_claims("pass_share", share, cases, is_sampled)
    for dimension in result["dimensions"]:
        mean = dimension["corrected"]
        has_estimate = mean["estimate"] is not None
        value = mean["estimate"] if has_estimate else dimension["final"]
        yield from _figure_claims("mean", value, mean, has_estimate, check=dimension["check"])
    group_verdicts = {}
    for verdicts_of_label in result["groups"].values():
        group_verdicts.update(verdicts_of_label.items())
    verdicts = {"": result["verdict"], **group_verdicts}
    for group, verdict in verdicts.items():
        if verdict in ("pass", "fail"):
            yield Claim(kind="verdict", value=verdict, group=group)


def _figure_claims(
    kind: Kind, value: float | None, interval: JsonObject, is_sampled: bool, check: str = ""
) -> Iterator[Claim]:
    """Yield the claim of a figure, if it is known. One that rests on a sample claims no more than its interval."""
    if value is None:
        return
    text = ""
    if is_sampled and interval["low"] != interval["high"]:
        # Rounded outward, so that the words claim no more than the result did.
        low = math.floor(min(interval["low"], value) * 1000) / 1000
        high = math.ceil(max(interval["high"], value) * 1000) / 1000
        text = f"{check}, between {low:g} and {high:g}" if kind == "mean" else f"between {low:.1%} and {high:.1%}"
    yield Claim(kind=kind, value=f"{value:.4f}", check=check, text=text)


def _judgement_claims(sample: JsonObject, decided: set[_Place]) -> Iterator[Claim]:
    """Yield the judge's fails that sample.json says were overturned, and then the fails that people stand behind.

    A fail that none of the publisher's reviewers decided is only the judge's word, and so no claim of theirs.
    """
    for case, repeat, check in sample["overturned_fails"]:
        yield Claim(kind="dismissed", case=case, repeat=repeat, check=check)
    for case, repeat, check in sample["fails"]:
        if (case, repeat, check) in decided:
            yield Claim(kind="failure", case=case, repeat=repeat, check=check)


FORMAT = Format(name="published result", detect=detect, read=read)
