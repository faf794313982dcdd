"""The question that a DeepEval metric asks.

A metric's own settings are recorded only in its `verboseLogs`, a text whose steps are set apart by a blank line:

    Criteria:
    The reply is polite.

    Evaluation Steps:
    ["Look for rudeness.", …]

The logs also hold what the judge made up or answered on that run. None of that may enter a question, which must be
the same on the next run and must not give the verdict away.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from rehear.files.json_data import JsonObject, as_text, cleaned
from rehear.formats.deepeval.built_in_metrics import METRIC_SETTINGS, METRIC_WORDS
from rehear.formats.deepeval.layout import get_field

_BETWEEN_STEPS = " \n \n"
_DAG_NODE = re.compile(
    r"^\| \w*?(?P<kind>(?P<asks>Judgement)|Task)Node \| Level == (?P<level>\d{1,6}) \|\n\*+\nLabel: .*\n\n"
    r"(?:Criteria|Instructions):\n(?P<text>(?s:.*?))"
    # A question ends at its verdict, and a task at the label of its output.
    r"\n\n(?(asks)Verdict: |[^\n]*:\n)",
    re.MULTILINE,
)


def logs_of(metric: JsonObject) -> str:
    text: str = cleaned(as_text(get_field(metric, "verboseLogs")))
    return text


def logged(logs: str, heading: str) -> str:
    """Return the step of the logs that has a heading, or "" if there is none or it was not set."""
    for step in logs.split(_BETWEEN_STEPS):
        if step.startswith(f"{heading}:"):
            text = step.removeprefix(f"{heading}:").strip()
            return "" if text == "None" else text
    return ""


def evaluation_steps(logs: str) -> str:
    """Return G-Eval's steps as a numbered list. They are logged in quotes but not escaped, so they are not JSON."""
    listed = logged(logs, "Evaluation Steps")
    quoted = re.fullmatch(r'\[\s*"(.*)"\s*\]', listed, re.DOTALL)
    if not quoted:
        return listed
    steps = re.split(r'",\n\s*"', quoted[1])
    return "\n".join(
        step if re.match(r"\d+[.)] ", step) else f"{number}. {step}" for number, step in enumerate(steps, start=1)
    )


def shared_rubrics(metrics: Iterable[JsonObject]) -> dict[str, str]:
    """Return the rubric of each metric that has the same one throughout a test run, by the metric's name."""
    rubrics = defaultdict(set)
    for metric in metrics:
        if rubric := _logged_rubric(metric):
            rubrics[_name_of(metric)].add(rubric)
    return {name: found.pop() for name, found in rubrics.items() if len(found) == 1}


def questions_of(metrics: dict[str, JsonObject], shared: dict[str, str]) -> dict[str, str]:
    """Return the question of each of a test case's metrics, by check name.

    A metric that crashed has no logs, so it takes its rubric from the `shared_rubrics` of the other test cases.
    """
    questions = {}
    for check, metric in metrics.items():
        name = _name_of(metric)
        rubric = _logged_rubric(metric) if logs_of(metric) else shared.get(name)
        questions[check] = rubric or METRIC_WORDS.get(name.removesuffix(" (ragas)")) or check
    # Metrics that read alike can differ in settings that are not logged, so one decision must not settle both.
    uses = Counter(questions.values())
    return {check: f"{text} ({check})" if uses[text] > 1 else text for check, text in questions.items()}


def _name_of(metric: JsonObject) -> str:
    name: str = cleaned(as_text(metric.get("name") or metric.get("metric")))
    return name


def _logged_rubric(metric: JsonObject) -> str:
    """Return a question made of what the metric's author wrote, or "" if the logs hold none of that."""
    logs = logs_of(metric)
    name = _name_of(metric)
    if name in METRIC_SETTINGS:
        wording, headings = METRIC_SETTINGS[name]
        settings = [logged(logs, heading) for heading in headings]
        return wording.format(*settings) if all(settings) else ""
    if logs.startswith("Criteria:"):
        return _g_eval_rubric(logs)
    return _dag_rubric(name, logs)


def _g_eval_rubric(logs: str) -> str:
    """Return G-Eval's criteria and score bands.

    Given criteria, G-Eval writes its own steps on each run unless it has some. The logs do not say which it did, so
    the steps count as the rubric only where there are no criteria.
    """
    rubric = logged(logs, "Criteria") or evaluation_steps(logs)
    bands = logged(logs, "Rubric")
    return f"{rubric}\n\nScores:\n{bands}" if bands else rubric


def _dag_rubric(name: str, logs: str) -> str:
    """Return the start of a decision tree, down to its first questions. What comes after depends on the answers."""
    nodes = [(int(node["level"]), node["kind"], node["text"].strip()) for node in _DAG_NODE.finditer(logs)]
    first_level = min((level for level, kind, _ in nodes if kind == "Judgement"), default=None)
    if first_level is None:
        return ""
    # Nodes are logged as they finish, so they are sorted.
    start = sorted(node for node in nodes if node[0] <= first_level)
    asked = "\n".join(text for _, kind, text in start if kind == "Judgement")
    tasks = "".join(f"\nBefore that: {text}" for _, kind, text in start if kind == "Task")
    return f"Passes {name}, a decision tree that first asks: {asked}{tasks}"
