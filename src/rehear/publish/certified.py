"""What each format of published result certifies, and by which methods it is recomputed.

A released format never changes, or results that were published honestly would stop verifying. To certify
another figure, to use better methods, or to change the tables of the page, add a format and raise
`documents.published_result.VERSION`. Sentences are not listed here, so they can be reworded at any time.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from rehear.model.records import Trial
from rehear.review.quotes import doubted_as_in_release_1


@dataclass(frozen=True)
class Each:
    """Every entry of a list, or every value of an object whose keys are the user's names."""

    entry: "Shape"


Shape: TypeAlias = Mapping[str, "Shape"] | Each | None
"""Which parts of some JSON are certified: those under the listed keys, those of each entry, or with None all of it."""


@dataclass(frozen=True)
class ResultFormat:
    methods_version: int
    """A key of `scoring.estimators.methods.METHODS`."""
    result: Shape
    """The certified parts of result.json."""
    sample: Shape
    """The certified parts of sample.json."""
    as_counted: Callable[[Trial], Trial] = lambda trial: trial
    """Returns a published trial as this format counts it."""
    has_win_rates: bool = False
    """Whether labels of win, tie and loss give a win rate, which has a table on the page."""
    tells_settled: bool = False
    """Whether it says if a verdict is settled."""
    has_exclusions: bool = False
    """Whether its ledger may take broken tests out of the score."""
    has_history: bool = False
    """Whether it holds what the publisher's store knew of earlier states of the run, and has a page that says so."""


SENTENCES = frozenset(("notes", "reason", "scale", "text"))
"""The keys of result.json that are written in every format, and certified in none."""


def as_written(value: Any, certified: Shape) -> Any:
    """Return JSON without the keys that later formats added. Release 1 takes any key that it lacks for a forgery."""
    if isinstance(certified, Each) and isinstance(value, list):
        return [as_written(entry, certified.entry) for entry in value]
    if certified is None or not isinstance(value, dict):
        return value
    if isinstance(certified, Each):
        return {key: as_written(entry, certified.entry) for key, entry in value.items()}
    return {
        key: as_written(entry, certified.get(key))
        for key, entry in value.items()
        if key in certified or key in SENTENCES
    }


def _keys(names: str, **nested: Shape) -> dict[str, Shape]:
    return {**dict.fromkeys(names.split()), **nested}


_INTERVAL_1 = _keys("estimate low high")
_CANARIES_1 = _keys("total missed")
_PAIR_1 = _keys("first second items percent kappa")
_BY_VIEW_1 = _keys("answers", agreement=_INTERVAL_1, kappa=_INTERVAL_1)
_FIGURES_1 = _keys(
    "judgements reviewed interval",
    pass_rate=_keys("estimate low high judge final"),
    agreement=_INTERVAL_1,
    kappa=_INTERVAL_1,
    true_pass_rate=_INTERVAL_1,
    true_fail_rate=_INTERVAL_1,
    passes_upheld=_INTERVAL_1,
    fails_upheld=_INTERVAL_1,
    false_passes=_INTERVAL_1,
    false_fails=_INTERVAL_1,
)
_GATE_1 = _keys(
    "measure name per where group value limit outcome provisional judge_value judge_outcome "
    "estimate low high supported cases undetermined_cases tally judge_tally"
)
_JUDGE_1 = _keys(
    "judge primary_on passes fails no_answer mends breaks",
    agreement=_INTERVAL_1,
    kappa=_INTERVAL_1,
    true_pass_rate=_INTERVAL_1,
    true_fail_rate=_INTERVAL_1,
    scores=Each(_keys("check judge_mean weighted_kappa", error=_INTERVAL_1, bias=_INTERVAL_1)),
    against_primary=Each(_keys("kind judgements same")),
    noise=Each(_keys("answers mean_sd median_sd worst_sd mean_range worst_range off_zero")),
    canaries=_CANARIES_1,
)
_COUNTS_1 = _keys(
    "trials judge_pass judge_fail no_answer confirmed overturned disputed open queued answered waiting suspects crashed"
)
_CASES_1 = _keys("total judge_passed passed failed undetermined low high failed_cases undetermined_cases")
_RESULT_1 = _keys(
    "run date role subject differs groups verdict judge_verdict provisional",
    counts=_COUNTS_1,
    cases=_CASES_1,
    **_FIGURES_1,
    confusion=dict.fromkeys(("pass_upheld", "pass_overturned", "fail_upheld", "fail_overturned"), _keys("count")),
    gates=Each(_GATE_1),
    sample=_keys("seed seed_by_hand redrawn passes fails spot_check fixed reviewed_passes bound more_passes"),
    by_check=Each(_FIGURES_1),
    by_label=Each(Each(_FIGURES_1)),
    dimensions=Each(
        _keys("check judge final weighted_kappa", corrected=_INTERVAL_1, error=_INTERVAL_1, bias=_INTERVAL_1)
    ),
    judges=Each(_JUDGE_1),
    canaries=_CANARIES_1,
    people=_keys(
        "items percent kappa alpha alpha_by_check",
        pairs=Each(_PAIR_1),
        judge=Each(_PAIR_1),
        reviewers=Each(_keys("reviewer answers overturns unsure adjudications")),
        blind=_BY_VIEW_1,
        sighted=_BY_VIEW_1,
    ),
    comparison=_keys(
        "run baseline", dimensions=Each(_keys("check before after change better claimed", audited=_INTERVAL_1))
    ),
    coverage=_keys("uncovered unknown unchecked", covered=Each(_keys("rule text cases passed failed_cases outcome"))),
    source_figures=Each(_keys("name claimed recounted final agrees ends of_one_case")),
)

_SAMPLE_1 = _keys("sampled_passes fails overturned_fails")

_TALLY_3 = _keys("wins ties losses no_answer")
_PREFERENCES_3 = _keys(
    "check tested opponent",
    judge=_TALLY_3,
    final=_TALLY_3,
    win_rate=_keys("estimate low high judge final"),
    order=_keys("pairs changed towards_first"),
)
_CASES_3 = _CASES_1 | _keys("excluded")
# An exclusion's reason is a person's words in the ledger, and no sentence of rehear's.
_EXCLUSIONS_3 = Each(_keys("case check reviewer reason"))
_GATES_3 = Each(_GATE_1 | _keys("settled"))
_RESULT_3 = _RESULT_1 | _keys(
    "settled",
    counts=_COUNTS_1 | _keys("ungraded unlabelled"),
    cases=_CASES_3,
    gates=_GATES_3,
    exclusions=_EXCLUSIONS_3,
    baseline_exclusions=_EXCLUSIONS_3,
    without_exclusions=_keys(
        "groups verdict",
        cases=_CASES_3,
        pass_rate=_FIGURES_1["pass_rate"],
        dimensions=_RESULT_1["dimensions"],
        gates=_GATES_3,
    ),
    audit=_keys("started restarts"),
    preferences=Each(_PREFERENCES_3),
)
_RESULT_4 = _RESULT_3 | {"disclosures": Each(_keys("kind warns verdict_without"))}

FORMATS: dict[int, ResultFormat] = {
    1: ResultFormat(methods_version=1, result=_RESULT_1, sample=_SAMPLE_1, as_counted=doubted_as_in_release_1),
    2: ResultFormat(methods_version=1, result=_RESULT_1, sample=_SAMPLE_1),
    3: ResultFormat(
        methods_version=2,
        result=_RESULT_3,
        sample=_SAMPLE_1,
        has_win_rates=True,
        tells_settled=True,
        has_exclusions=True,
    ),
    4: ResultFormat(
        methods_version=3,
        result=_RESULT_4,
        sample=_SAMPLE_1,
        has_win_rates=True,
        tells_settled=True,
        has_exclusions=True,
        has_history=True,
    ),
}
"""By the manifest's `rehear_result`.

Format 2 certifies the same figures. Its trials may hold more, and it finds a judge's quote behind JSON's escapes.
Format 3 also certifies what is settled, win rates, exclusions, and how much is unlabelled. Its trials may hold a value
that is off its scale, and all that `model.newer_records` lists.
Format 4 also certifies what is disclosed, and which of that is a warning.
"""
