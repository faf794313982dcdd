"""From a DeepEval test run to records.

The source is one JSON file, often a dot-file, which may wrap all of this in `{"testRunData": …}`:

    {"testCases": [{"name": "test_refund", "input": "…", "actualOutput": "…", "success": false,
                    "metricsData": [{"name": "Bias", "success": false, "score": 0.9, "threshold": 0.5}]}],
     "testPassed": 0, "testFailed": 1, "metricsScores": […]}

A test case is a trial, and each of its metrics a grade. The verdict is the metric's `success` and not its score,
because some metrics are better low. Conversations are in `conversationalTestCases`, and have `turns`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from rehear.files.json_data import JsonObject, as_text, cleaned
from rehear.files.shape_errors import reading
from rehear.formats import marks
from rehear.formats.chat import exchange
from rehear.formats.deepeval.layout import cases_of, get_field, metrics_of, unwrapped
from rehear.formats.source import RATED_TOTALS, Source, case_name, labels_from
from rehear.model.records import Check, Figure, Grade, Message, Rating, Run, ToolCall, Trial
from rehear.model.scale import verdict

_DEFAULT_FILE_STEMS = ("latest_test_run", "latest_run_full", "temp_test_run_data", "deepeval")
"""The names that DeepEval gives its files, which say nothing about the run."""


def read(source: Source) -> Iterator[Run | Trial]:
    """Yield the file's one run, and then its trials."""
    with reading(source.path):
        test_run = unwrapped(source.json)
        trials = [trial for _, trial in read_trials(source, test_run)]
        run = _run(_run_name(source), test_run, has_ratings=any(trial.ratings for trial in trials))
    yield run
    yield from trials


def _run_name(source: Source) -> str:
    return "deepeval" if source.stem in _DEFAULT_FILE_STEMS else source.stem


def _run(name: str, test_run: JsonObject, *, has_ratings: bool) -> Run:
    figures = []
    notes = []
    passed = get_field(test_run, "testPassed")
    if passed is not None:
        if has_ratings:
            notes.append(RATED_TOTALS)
        else:
            figures.append(Figure(name="testPassed", measure="passing_trials", value=as_text(passed)))
    hyperparameters = labels_from(get_field(test_run, "hyperparameters"))
    return Run(
        name=name,
        subject={key: as_text(value) for key, value in hyperparameters.items()},
        figures=tuple(figures),
        notes=tuple(notes),
    )


def read_trials(source: Source, test_run: JsonObject) -> Iterator[tuple[JsonObject, Trial]]:
    """Yield each test case, as it stands in the document, with its trial.

    A test case whose name is missing, or is also used for another input, is named by its first message too.
    """
    test_cases = cases_of(test_run)
    ambiguous_names = _names_with_several_inputs(test_cases.values())
    repeats = Counter[str]()
    for place, original in test_cases.items():
        with reading(source.path, place):
            test_case = cleaned(original)
            messages = tuple(_messages(test_case))
            case = as_text(test_case.get("name"))
            if not case or as_text(original.get("name")) in ambiguous_names:
                opening = messages[0].content if messages else ""
                case = case_name(f"{case} {opening}")
            repeats[case] += 1
            trial = _trial(test_case, run=_run_name(source), case=case, repeat=repeats[case], messages=messages)
        yield original, trial


def _names_with_several_inputs(test_cases: Iterable[JsonObject]) -> set[str]:
    names_and_inputs = {(as_text(test_case.get("name")), as_text(test_case.get("input"))) for test_case in test_cases}
    input_counts = Counter(name for name, _ in names_and_inputs)
    return {name for name, inputs in input_counts.items() if inputs > 1}


def _trial(test_case: JsonObject, *, run: str, case: str, repeat: int, messages: tuple[Message, ...]) -> Trial:
    grades = []
    ratings: list[Rating] = []
    for check, metric in metrics_of(test_case).items():
        grades.append(_grade(check, marks.as_judged(metric)))
        ratings += marks.ratings_from(check, metric)
    labels = labels_from(get_field(test_case, "additionalMetadata")) | labels_from({"tags": test_case.get("tags")})
    return Trial(
        run=run,
        case=case,
        repeat=repeat,
        labels=labels,
        messages=messages,
        reference=as_text(get_field(test_case, "expectedOutput") or get_field(test_case, "expectedOutcome")),
        grades=tuple(grades),
        ratings=tuple(ratings),
    )


def _grade(check: str, metric: JsonObject) -> Grade:
    success = metric.get("success")
    error = as_text(metric.get("error"))
    if not error and not isinstance(success, bool):
        error = "the metric gave no verdict"
    model = get_field(metric, "evaluationModel")
    score = metric.get("score")
    return Grade(
        check=Check(name=check, question=check),
        judge=as_text(model) or "deepeval",
        kind="model" if model else "code",
        value=None if error else verdict(bool(success)),
        error=error,
        reason=as_text(metric.get("reason")),
        raw="" if score is None else f"{score} (threshold {metric.get('threshold')})",
    )


def _messages(test_case: JsonObject) -> Iterator[Message]:
    """Yield the transcript of a test case, or of one turn of a conversation.

    A turn has either a `role` and `content`, or an input and output like any test case.
    """
    passages = [*(get_field(test_case, "context") or ()), *(get_field(test_case, "retrievalContext") or ())]
    context = "\n\n".join(map(as_text, passages))
    yield from exchange(prompt=test_case.get("input"), output=None, context=context)
    for call in get_field(test_case, "toolsCalled") or ():
        yield from _tool_messages(call)
    if role := as_text(test_case.get("role")):
        yield Message(role=role, content=as_text(test_case.get("content")))
    else:
        yield from exchange(prompt=None, output=get_field(test_case, "actualOutput"))
    for turn in test_case.get("turns") or test_case.get("testCases") or ():
        yield from _messages(turn)


def _tool_messages(call: Any) -> Iterator[Message]:
    """Yield a tool call, and its result if that was recorded. A call may be only the tool's name."""
    if not isinstance(call, dict):
        call = {"name": call}
    name = as_text(call["name"])
    arguments = as_text(get_field(call, "inputParameters"))
    yield Message(role="assistant", tool_calls=(ToolCall(name=name, arguments=arguments),))
    if call.get("output") is not None:
        yield Message(role="tool", name=name, content=as_text(call["output"]))
