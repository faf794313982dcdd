"""The details of a DeepEval test case: its usage, how each metric was reached, and what the test was given."""

from collections.abc import Iterator
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.deepeval.layout import get_field, metrics_of, turns_of
from rehear.formats.deepeval.rubrics import evaluation_steps, logs_of
from rehear.formats.deepeval.spans import spans_of
from rehear.formats.deepeval.transcript import media_addresses
from rehear.formats.inline_media import attachments_shown
from rehear.formats.marks import MARK_KEY
from rehear.model.details import Detail, Details
from rehear.model.records import Trial

_GIVEN_TO_THE_TEST = {
    "Scenario": "scenario",
    "The user": "userDescription",
    "The agent's role": "chatbotRole",
    "MCP servers": "mcpServers",
    "Test metadata": "metadata",
    "Additional metadata": "additionalMetadata",
}
_OPINIONS = {"Expectations": "expectationsData", "Classifications": "classifications", "Comments": "comments"}
_METRIC_FIELDS_SHOWN_ELSEWHERE = ("name", "reason", "verboseLogs", "verbose_logs", MARK_KEY)


def explain(test_case: JsonObject, trial: Trial) -> Details:
    spans = spans_of(test_case.get("trace") or {})
    sections = [
        *(section for check, metric in metrics_of(test_case).items() for section in _metric_sections(check, metric)),
        *(Detail(title, _field(test_case, key), reveals_judge=False) for title, key in _GIVEN_TO_THE_TEST.items()),
        *(Detail(title, _field(test_case, key)) for title, key in _OPINIONS.items()),
        *_inner_metrics(test_case, spans),
    ]
    return Details(
        facts={name: text for name, text in _facts(test_case, spans).items() if text},
        sections=[section for section in sections if section.text],
        attachments=attachments_shown([test_case, media_addresses(test_case)], trial.messages),
    )


def _facts(test_case: JsonObject, spans: list[JsonObject]) -> dict[str, str]:
    """Return the agent's own usage. `runDuration` and `evaluationCost` are the judge's."""
    counts = {
        word: sum(_number(get_field(span, key)) for span in spans)
        for word, key in (("in", "inputTokenCount"), ("out", "outputTokenCount"))
    }
    cost = _number(get_field(test_case, "tokenCost"))
    seconds = _number(get_field(test_case, "completionTime"))
    return {
        "tokens": ", ".join(f"{count:,.0f} {word}" for word, count in counts.items() if count),
        "cost": f"{cost:g}" if cost else "",
        "time": f"{seconds:,.2f} s" if seconds else "",
    }


def _metric_sections(check: str, metric: JsonObject) -> Iterator[Detail]:
    logs = logs_of(metric)
    # In a decision tree, which steps were taken depends on the judge's answers.
    if logs.startswith("Criteria:"):
        yield Detail("The judge's evaluation steps", evaluation_steps(logs), (check,), reveals_judge=False)
    yield Detail("The judge's logs", logs, (check,))
    rest = {key: value for key, value in metric.items() if key not in _METRIC_FIELDS_SHOWN_ELSEWHERE}
    yield Detail("Score metadata", as_text(rest), (check,))


def _inner_metrics(test_case: JsonObject, spans: list[JsonObject]) -> Iterator[Detail]:
    """Yield the metrics that were taken on one span or one turn. They are no checks of the trial."""
    holders = [(f"the span {as_text(span.get('name'))}", span) for span in spans]
    holders += [(f"turn {number}", turn) for number, turn in enumerate(turns_of(test_case), start=1)]
    for place, holder in holders:
        yield Detail(f"Metrics of {place}", _field(holder, "metricsData"))


def _field(holder: JsonObject, key: str) -> str:
    return as_text(get_field(holder, key) or None)


def _number(value: Any) -> float:
    return value if isinstance(value, int | float) else 0
