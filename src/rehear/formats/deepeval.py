"""DeepEval test runs. A metric's `success` is its verdict, as some metrics are better low."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rehear.files.json_data import as_text, cleaned, dump_json, read_json
from rehear.files.shape_errors import reading
from rehear.formats import marks
from rehear.formats.chat import exchange
from rehear.formats.marks import Data
from rehear.formats.source import RATED_TOTALS, FinalAnswer, Format, Reviewed, Source, case_name, labels_from
from rehear.model.identity import content_id
from rehear.model.records import Check, Figure, Grade, Message, Run, ToolCall, Trial
from rehear.model.scale import verdict
from rehear.model.text import numbered_apart

_LISTS = ("testCases", "conversationalTestCases", "test_cases", "conversational_test_cases")
_BETTER_LOW = ("bias", "toxicity", "hallucination", "misuse")
_GENERIC = ("latest_test_run", "latest_run_full", "temp_test_run_data", "deepeval")


def detect(source: Source) -> bool:
    return source.has_keys("testRunData") or source.has_keys(
        "|".join(_LISTS), "metricsData|metrics_data|metricsMetadata|metricsScores|actualOutput"
    )


def _get(entry: Data, name: str) -> Any:
    """A field under its camelCase or its snake_case name."""
    return entry.get(name, entry.get("".join(f"_{c.lower()}" if c.isupper() else c for c in name)))


def _run(document: Data) -> Data:
    return document.get("testRunData") or document


def _cases(run: Data) -> list[tuple[str, Data]]:
    return [(f"{key}[{at}]", case) for key in _LISTS for at, case in enumerate(run.get(key) or ())]


def _metrics(case: Data) -> dict[str, Data]:
    metrics = _get(case, "metricsData") or _get(case, "metricsMetadata") or []
    names = numbered_apart([cleaned(as_text(metric.get("name") or metric["metric"])) for metric in metrics])
    return dict(zip(names, metrics, strict=True))


def _grade(name: str, metric: Data) -> Grade:
    success, score, error = metric.get("success"), metric.get("score"), as_text(metric.get("error"))
    answered = isinstance(success, bool) and not error
    return Grade(
        check=Check(name=name, question=name),
        judge=as_text(_get(metric, "evaluationModel")) or "deepeval",
        kind="model" if _get(metric, "evaluationModel") else "code",
        value=verdict(bool(success)) if answered else None,
        error="" if answered else error or "the metric gave no verdict",
        reason=as_text(metric.get("reason")),
        raw="" if score is None else f"{score} (threshold {metric.get('threshold')})",
    )


def _exchange(case: Data) -> Iterator[Message]:
    context = "\n\n".join(map(as_text, [*(_get(case, "context") or ()), *(_get(case, "retrievalContext") or ())]))
    spoken = as_text(case.get("role"))
    yield from exchange(case.get("input"), None, context)
    for call in _get(case, "toolsCalled") or ():
        name = as_text(call["name"] if isinstance(call, dict) else call)
        arguments, output = (
            (_get(call, "inputParameters"), call.get("output")) if isinstance(call, dict) else (None, None)
        )
        yield Message(role="assistant", tool_calls=(ToolCall(name=name, arguments=as_text(arguments)),))
        if output is not None:
            yield Message(role="tool", name=name, content=as_text(output))
    yield from (
        [Message(role=spoken, content=as_text(case.get("content")))]
        if spoken
        else exchange(None, _get(case, "actualOutput"))
    )
    for turn in case.get("turns") or case.get("testCases") or ():
        yield from _exchange(turn)


def _trials(source: Source, run: Data) -> Iterator[tuple[Data, Trial]]:
    cases, repeats = _cases(run), Counter[str]()
    asked = {(as_text(case.get("name")), as_text(case.get("input"))) for _, case in cases}
    inputs = Counter(name for name, _ in asked)
    for place, raw in cases:
        with reading(source.path, place):
            case = cleaned(raw)
            name, messages = as_text(case.get("name")), tuple(_exchange(case))
            if not name or inputs[as_text(raw.get("name"))] > 1:
                name = case_name(f"{name} {messages[0].content if messages else ''}")
            repeats[name] += 1
            trial = Trial(
                run=_name(source),
                case=name,
                repeat=repeats[name],
                labels=labels_from(_get(case, "additionalMetadata")) | labels_from({"tags": case.get("tags")}),
                messages=messages,
                reference=as_text(_get(case, "expectedOutput") or _get(case, "expectedOutcome")),
                grades=tuple(_grade(check, marks.as_judged(metric)) for check, metric in _metrics(case).items()),
                ratings=tuple(
                    rating for check, metric in _metrics(case).items() for rating in marks.rating_from(check, metric)
                ),
            )
        yield raw, trial


def _name(source: Source) -> str:
    return "deepeval" if source.stem in _GENERIC else source.stem


def read(source: Source) -> Iterator[Run | Trial]:
    with reading(source.path):
        run = _run(source.json)
        trials = [trial for _, trial in _trials(source, run)]
        passed = _get(run, "testPassed")
        claimed = passed is not None and not any(trial.ratings for trial in trials)
        parameters = _get(run, "hyperparameters")
        yield Run(
            name=_name(source),
            subject={key: as_text(value) for key, value in labels_from(parameters).items()},
            figures=(Figure(name="testPassed", measure="passing_trials", value=as_text(passed)),) if claimed else (),
            notes=(RATED_TOTALS,) * (passed is not None and not claimed),
        )
    yield from trials


def digest(source: Source) -> str:
    """Of the run alone, as DeepEval writes one run twice, in different wrappers."""
    with reading(source.path):
        return content_id([case for _, case in _cases(_run(source.json))])


def _changes(metric: Data, final: FinalAnswer) -> Data:
    """An overturned metric gets the score at the end of its range, so that it agrees with `success`."""
    score, threshold, success = metric.get("score"), metric.get("threshold"), metric.get("success")
    if success == final.passes and not metric.get("error"):
        return {}
    better_low = as_text(metric.get("name")).lower() in _BETTER_LOW
    if (
        isinstance(score, int | float)
        and isinstance(threshold, int | float)
        and score != threshold
        and not metric.get("error")
    ):
        better_low = (score < threshold) == success
    cleared = {"error": None} if metric.get("error") else {}
    return {
        "success": final.passes,
        "score": float(final.passes != better_low),
        "reason": marks.explained(final),
        **cleared,
    }


def _move_totals(run: Data, before: Data, after: Data) -> None:
    """The totals hold the scores of traced spans too, so they are moved and not recounted."""
    for totals in _get(run, "metricsScores") or ():
        if totals.get("metric") != (before.get("name") or before.get("metric")):
            continue
        for metric, step in ((before, -1), (after, 1)):
            key = (
                "errors"
                if metric.get("error") or metric.get("score") is None
                else "passes"
                if metric.get("success")
                else "fails"
            )
            totals[key] = totals.get(key, 0) + step
        scores = totals.setdefault("scores", [])
        at = scores.index(before.get("score")) if before.get("score") in scores else len(scores)
        scores[at : at + 1] = [after["score"]] if after.get("score") is not None else []


def write(source: Source, target: Path, reviewed: Reviewed) -> None:
    document, changed = read_json(source.path, faithful=True), False
    run = _run(document)
    for case, trial in list(_trials(source, run)):
        metrics, traced = _metrics(case), _metrics(case.get("trace") or {})
        for name, final in reviewed.of(trial).items():
            before, changes = dict(metrics[name]), _changes(marks.as_judged(metrics[name]), final)
            if marks.apply(metrics[name], final, changes):
                changed = True
                _move_totals(run, before, metrics[name])
                case["success"] = all(metric.get("success") for metric in metrics.values())
                if traced.get(name) == before:
                    marks.apply(traced[name], final, changes)
    passed = sum(bool(case.get("success")) for _, case in _cases(run))
    totals = {
        "testPassed": passed,
        "test_passed": passed,
        **dict.fromkeys(("testFailed", "test_failed"), len(_cases(run)) - passed),
    }
    run.update({key: value for key, value in totals.items() if key in run})
    target.write_bytes((dump_json(document, 2) + "\n").encode() if changed else source.path.read_bytes())


FORMAT = Format("DeepEval", detect, read, write, digest)
