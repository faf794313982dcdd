"""What a run should contain, by its suite, policy or source, and what of that is missing."""

from array import array
from collections import Counter
from dataclasses import replace

from rehear.model.policy import Policy
from rehear.model.records import Run
from rehear.review.bitsets import column
from rehear.review.index import Gap, RunIndex, missing_repeats


def with_suite(index: RunIndex, policy: Policy) -> RunIndex:
    """The index with the suite's labels laid over the run's, and an end for each case that was not run."""
    if not policy.cases:
        return index
    places = {case: at for at, case in enumerate(index.cases)}
    summary, labelset, repeat = array("I", index.summary_ids), array("I", index.labelset_ids), index.repeat[:]
    cases, ends, repeats = index.cases[:], index.ends[:], index.repeats[:]
    labelsets, gaps = index.labelsets[:], index.gaps[:]
    for expected in policy.cases:
        at = places.get(expected.name)
        if at is None:
            gaps.append(Gap(len(cases), None, expected.repeats or 1, "it was not run"))
            cases.append(expected.name)
            ends.append(len(summary))
            labelset.append(len(labelsets))
            labelsets.append(expected.labels)
            for ids in (summary, repeat, repeats):
                ids.append(0)
            continue
        renumbered: dict[int, int] = {}
        for slot in range(ends[at - 1] + 1 if at else 0, ends[at] + 1):
            if labelset[slot] not in renumbered:
                renumbered[labelset[slot]] = len(labelsets)
                labelsets.append({**labelsets[labelset[slot]], **expected.labels})
            labelset[slot] = renumbered[labelset[slot]]
    return replace(
        index,
        summary_ids=column(summary),
        labelset_ids=column(labelset),
        labelsets=labelsets,
        repeat=repeat,
        cases=cases,
        ends=ends,
        repeats=repeats,
        gaps=gaps,
    )


def expected_repeats(run: Run, index: RunIndex, policy: Policy) -> tuple[int, str]:
    """How many repeats a case should have unless the suite says, and where that number comes from."""
    if policy.repeats or run.repeats:
        return (policy.repeats, "policy") if policy.repeats else (run.repeats or 1, "source")
    found = Counter(index.repeats)
    found.pop(0, None)
    commonest = max(found, key=lambda repeats: (found[repeats], repeats), default=1)
    return commonest, "suite" if policy.cases else "commonest"


def find_gaps(index: RunIndex, policy: Policy, repeats: int) -> list[Gap]:
    suite = {case.name: case for case in policy.cases}
    required = {name for name, rule in policy.checks.items() if rule.required}
    if not suite and not required and min(index.repeats, default=0) >= repeats:
        return index.gaps
    gaps = dict.fromkeys(index.gaps)
    for at, (case, found) in enumerate(zip(index.cases, index.repeats, strict=True)):
        expected = suite.get(case)
        wanted = (expected and expected.repeats) or repeats
        if 0 < found < wanted:
            gaps[Gap(at, None, wanted - found, missing_repeats(found, wanted))] = None
        if found and (checks := required.union(expected.checks if expected else ())):
            summaries = index.summary_ids[index.ends[at - 1] + 1 if at else 0 : index.ends[at]]
            checks -= {index.checks[index.summaries[summary].check].name for summary in summaries}
            gaps.update(dict.fromkeys(Gap(at, name, found, f"it lacks {name}") for name in sorted(checks)))
    return sorted(gaps, key=lambda gap: gap.case)
