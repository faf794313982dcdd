"""From promptfoo's rows to records."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rehear.files.json_data import as_text, cleaned, json_lines, parse_json, read_json
from rehear.files.shape_errors import reading
from rehear.formats import marks
from rehear.formats.chat import exchange, is_chat
from rehear.formats.marks import MARK, Data
from rehear.formats.source import RATED_TOTALS, Source, case_name, judge_failed, labels_from
from rehear.model.errors import InputError
from rehear.model.records import Check, Figure, Grade, Rating, Rollup, Run, Trial
from rehear.model.scale import verdict
from rehear.model.text import numbered_apart, one_line

_BY_MODEL = (
    "llm-rubric",
    "model-graded",
    "g-eval",
    "factuality",
    "answer-relevance",
    "context-",
    "select-best",
    "moderation",
    "promptfoo:redteam",
    "conversation-",
    "search-rubric",
)
ASSERTION, ERROR = 1, 2
"""The values of `failureReason`."""


def detect(source: Source) -> bool:
    rows = source.has_keys("gradingResult|promptIdx", "vars|testCase|testIdx")
    return rows or source.has_keys("results", "evalId|testPassCount")


def load_rows(source: Source, *, faithful: bool = False) -> tuple[Data | None, list[tuple[str, Data]]]:
    """The document, if there is one round the rows, and each row with its place."""
    path, first = source.path, source.start.partition("\n")[0].rstrip()
    if path.suffix == ".jsonl" or (
        first.endswith("}") and '"success"' in first and '"stats"' not in first and '"evalId"' not in first
    ):
        return None, list(json_lines(path, faithful=faithful))
    document = read_json(path, faithful=faithful)
    with reading(path):
        return document, [(f"results[{at}]", row) for at, row in enumerate(summary_of(document)["results"])]


def summary_of(document: Any) -> Data:
    if isinstance(document, list):
        return {"results": document}
    return document["results"] if isinstance(document["results"], dict) else document


def is_human(component: Data) -> bool:
    return bool((component.get("assertion") or {}).get("type") == "human")


def components_of(row: Data) -> list[Data]:
    grading = row.get("gradingResult") or {}
    return [
        component
        for component in grading.get("componentResults") or ([grading] if grading.get("assertion") else ())
        if component
    ]


def as_judged(component: Data) -> Data:
    return marks.as_judged(component, component.get("metadata") or {})


@dataclass
class Node:
    """An assertion, or a set of them. A set's members appear inside it and again after it."""

    copies: list[Data]
    members: list["Node"] = field(default_factory=list)
    name: str = ""

    @property
    def spec(self) -> Data:
        component = self.copies[0]
        return (component.get("metadata") or {}).get("assertionSet") or component.get("assertion") or {}

    def leaves(self) -> Iterator["Node"]:
        yield from (leaf for member in self.members for leaf in member.leaves()) if self.members else [self]

    def rule(self) -> Rollup:
        weight = self.spec.get("weight", 1)
        if self.members:
            return Rollup(
                members=tuple(member.rule() for member in self.members),
                threshold=self.spec.get("threshold"),
                weight=weight,
            )
        score = as_judged(self.copies[0]).get("score")
        return Rollup(
            check=self.name,
            weight=weight,
            score=str(score) if isinstance(score, int | float) and math.isfinite(score) else None,
        )


def _tree(components: list[Data]) -> list[Node]:
    nodes, pending = [], list[Node]()
    for component in components:
        if is_human(component):
            continue
        if pending and pending[0].copies[0].get("assertion") == component.get("assertion"):
            pending.pop(0).copies.append(component)
            continue
        nodes.append(Node([component], _tree(component.get("componentResults") or [])))
        pending = nodes[-1].members.copy()
    return nodes


def _provider_name(provider: Any) -> str:
    """A script goes by its file's name: the rest of its path is nobody's business."""
    name = as_text(provider.get("label") or provider.get("id") if isinstance(provider, dict) else provider)
    return name.rpartition("/")[2] if name.startswith("file://") else name


def _question(spec: Data) -> str:
    kind, value = as_text(spec.get("type")) or "assertion", as_text(spec.get("value"))
    return value if value and kind == "llm-rubric" else f"{kind}: {value}" if value else kind


class Row:
    def __init__(self, row: Data) -> None:
        self.data, self.test = row, row.get("testCase") or {}
        self.nodes = _tree(components_of(row))
        self.leaves = [leaf for node in self.nodes for leaf in node.leaves()]
        names = [
            cleaned(as_text(leaf.spec.get("metric")) or one_line(_question(leaf.spec), 80)) for leaf in self.leaves
        ]
        for leaf, name in zip(self.leaves, numbered_apart(names), strict=True):
            leaf.name = name
        provider, prompt = row.get("provider") or {}, row.get("prompt") or {}
        self.provider = _provider_name(cleaned(provider))
        self.arm = (self.provider, as_text(row.get("promptIdx", prompt.get("label") or prompt.get("display"))))
        self.description = cleaned(as_text(self.test.get("description") or row.get("description")))
        self.inputs = cleaned(as_text(row.get("vars") or self.test.get("vars") or {}))
        self.asserts = cleaned(as_text(self.test.get("assert")))

    @property
    def rule(self) -> Rollup:
        # promptfoo takes a threshold of 0 as none.
        return Rollup(members=tuple(node.rule() for node in self.nodes), threshold=self.test.get("threshold") or None)

    def trial(self, run: str, case: str, repeat: int) -> Trial:
        row = cleaned(self.data)
        response, prompt = row.get("response") or {}, (row.get("prompt") or {}).get("raw") or self.inputs
        with suppress(InputError):
            prompt = chat if prompt.lstrip().startswith("[") and is_chat(chat := parse_json(prompt, "")) else prompt
        crashed = not self.leaves and (
            row.get("failureReason") == ERROR or response.get("error") or (row.get("error") and not response)
        )
        rule = self.rule
        plain = rule.threshold is None and all(node.weight != "0" and node.threshold is None for node in _all(rule))
        return Trial(
            run=run,
            case=case,
            repeat=repeat,
            labels=labels_from(cleaned(self.test.get("metadata"))),
            messages=exchange(prompt, response.get("output")),
            error=as_text(row.get("error") or response.get("error") or "the provider failed") if crashed else "",
            grades=tuple(self._grade(leaf) for leaf in self.leaves),
            ratings=tuple(self._ratings()),
            rollup=None if plain else rule,
        )

    def _grade(self, leaf: Node) -> Grade:
        component, spec = cleaned(as_judged(leaf.copies[0])), cleaned(leaf.spec)
        reason, passed = as_text(component.get("reason")), component["pass"]
        erred = (
            not isinstance(passed, bool)
            or (component.get("metadata") or {}).get("graderError")
            or (not passed and judge_failed(reason))
        )
        by_model = as_text(spec.get("type")).removeprefix("not-").startswith(_BY_MODEL)
        grader = spec.get("provider") or cleaned((self.test.get("options") or {}).get("provider"))
        return Grade(
            check=Check(name=leaf.name, question=_question(spec)),
            judge=(_provider_name(grader) or "grader") if by_model else "promptfoo",
            kind="model" if by_model else "code",
            value=None if erred else verdict(passed),
            error=(reason or "the grader failed") if erred else "",
            reason="" if erred else reason,
            raw="" if component.get("score") in (None, 0, 1) else as_text(component["score"]),
        )

    def _ratings(self) -> Iterator[Rating]:
        for leaf in self.leaves:
            yield from marks.rating_from(leaf.name, cleaned(leaf.copies[0].get("metadata")))
        for component in cleaned([c for c in components_of(self.data) if is_human(c)]):
            if rating := component if MARK not in component else component[MARK].get("earlier"):
                yield Rating(value=verdict(bool(rating.get("pass"))), reason=as_text(rating.get("comment")))


def _all(rule: Rollup) -> Iterator[Rollup]:
    for member in rule.members:
        yield from (member, *_all(member))


def trials_of(source: Source, raw: list[tuple[str, Data]]) -> list[tuple[Row, Trial]]:
    rows = []
    for place, data in raw:
        with reading(source.path, place):
            rows.append((int(data.get("testIdx") or 0), place, Row(data)))
    rows.sort(key=lambda entry: entry[0])
    arms = sorted({row.arm for _, _, row in rows})
    shared = Counter(provider for provider, _ in arms)
    names = {
        arm: (arm[0] or source.stem)
        + f"/prompt-{[a for a in arms if a[0] == arm[0]].index(arm) + 1}" * (shared[arm[0]] > 1)
        for arm in arms
    }
    variants = defaultdict(set)
    for _, _, row in rows:
        variants[row.description or row.inputs].add((row.inputs, row.asserts))
    repeats, found = Counter[tuple[str, str]](), []
    for _, place, row in rows:
        unique = len(variants[row.description or row.inputs]) == 1
        case = (
            row.description
            if row.description and unique
            else case_name(" ".join((row.description, row.inputs, "" if unique else row.asserts)))
        )
        repeats[names[row.arm], case] += 1
        with reading(source.path, place):
            found.append((row, row.trial(names[row.arm], case, repeats[names[row.arm], case])))
    return found


def read(source: Source) -> Iterator[Run | Trial]:
    document, raw = load_rows(source)
    trials = trials_of(source, raw)
    with reading(source.path):
        summary = cleaned({**summary_of(document), "results": None}) if document else {}
        prompts = summary.get("prompts") or (summary.get("table") or {}).get("head", {}).get("prompts") or []
        rated = {trial.run for _, trial in trials if trial.ratings}
        for name, row in {t.run: row for row, t in sorted(trials, key=lambda pair: pair[0].arm[::-1])}.items():
            at = row.data.get("promptIdx")
            metrics = (
                prompts[at].get("metrics") or {}
                if isinstance(at, int) and at < len(prompts) and name not in rated
                else {}
            )
            claimed = (
                [Figure(name="testPassCount", measure="passing_trials", value=as_text(metrics["testPassCount"]))]
                if "testPassCount" in metrics
                else []
            )
            source_id = as_text(document.get("evalId")).removeprefix("eval-") if isinstance(document, dict) else ""
            subject = {"model": row.provider} if row.provider else {}
            yield Run(
                name=name,
                date=as_text(summary.get("timestamp")),
                subject=subject,
                figures=tuple(claimed),
                notes=(RATED_TOTALS,) * (name in rated and bool(prompts)),
                source_id=source_id,
            )
    yield from (trial for _, trial in trials)
