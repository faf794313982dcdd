"""Where a DeepEval file keeps its test run, test cases and metrics, under the spellings of its several versions."""

from functools import cache
from typing import Any

from rehear.files.json_data import JsonObject, as_text, cleaned
from rehear.files.shape_errors import reading
from rehear.formats.source import Source
from rehear.model.identity import content_id
from rehear.model.text import numbered_apart

_TEST_CASE_LISTS = ("testCases", "conversationalTestCases", "test_cases", "conversational_test_cases")


def detect(source: Source) -> bool:
    """Whether a file starts like a DeepEval test run, with or without its wrapper."""
    if source.has_keys("testRunData"):
        return True
    return source.has_keys(
        "|".join(_TEST_CASE_LISTS), "metricsData|metrics_data|metricsMetadata|metricsScores|actualOutput"
    )


def digest(source: Source) -> str:
    """Return a hash of the test cases alone, because DeepEval writes one run twice, in different wrappers."""
    with reading(source.path):
        return content_id(list(cases_of(unwrapped(source.json)).values()))


def get_field(holder: JsonObject, camel_name: str) -> Any:
    """Return a field under its camelCase name or else its snake_case name, or None if it has neither."""
    return holder.get(camel_name, holder.get(_snake_case(camel_name)))


@cache
def _snake_case(camel_name: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in camel_name)


def unwrapped(document: JsonObject) -> JsonObject:
    """Return the test run, which is either the whole document or its `testRunData`."""
    return document.get("testRunData") or document


def cases_of(test_run: JsonObject) -> dict[str, JsonObject]:
    """Return every test case by its place in the file, such as `testCases[3]`."""
    test_cases = {}
    for key in _TEST_CASE_LISTS:
        for position, test_case in enumerate(test_run.get(key) or ()):
            test_cases[f"{key}[{position}]"] = test_case
    return test_cases


def metrics_of(holder: JsonObject) -> dict[str, JsonObject]:
    """Return the metrics of a test case or a trace by check name. A name that comes twice is numbered."""
    metrics = get_field(holder, "metricsData") or get_field(holder, "metricsMetadata") or []
    names = [cleaned(as_text(metric.get("name") or metric["metric"])) for metric in metrics]
    return dict(zip(numbered_apart(names), metrics, strict=True))


def turns_of(test_case: JsonObject) -> list[JsonObject]:
    """Return a conversation's turns. Any other test case has none."""
    return test_case.get("turns") or test_case.get("testCases") or []
