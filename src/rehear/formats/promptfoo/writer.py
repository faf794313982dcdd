"""Decisions into promptfoo results. promptfoo recomputes nothing on import, so every total is redone here."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rehear.files.json_data import as_text, dump_json
from rehear.files.shape_errors import reading
from rehear.formats import marks
from rehear.formats.marks import MARK, Data
from rehear.formats.promptfoo.reader import (
    ASSERTION,
    ERROR,
    Node,
    Row,
    as_judged,
    components_of,
    is_human,
    load_rows,
    summary_of,
    trials_of,
)
from rehear.formats.source import FinalAnswer, Reviewed, Source
from rehear.model.records import Rollup
from rehear.model.rollup import roll_up


def _rescore(node: Node) -> tuple[bool, float]:
    """A node's outcome from its leaves as they now stand, written into every copy of it."""
    if node.members:
        outcome = _combined(node.members, node.spec.get("threshold"))
        for copy in node.copies:
            if (copy.get("pass"), copy.get("score")) != outcome:
                copy.update({"pass": outcome[0], "score": outcome[1], "reason": "Recomputed after review"})
    return bool(node.copies[0]["pass"]), node.copies[0].get("score") or 0


def _combined(nodes: list[Node], threshold: Any) -> tuple[bool, float]:
    outcomes = [_rescore(node) for node in nodes]
    members = tuple(
        Rollup(check=str(at), weight=n.spec.get("weight", 1), score=str(o[1]))
        for at, (n, o) in enumerate(zip(nodes, outcomes, strict=True))
    )
    rolled = roll_up(
        Rollup(members=members, threshold=threshold), {str(at): outcome[0] for at, outcome in enumerate(outcomes)}
    )
    return rolled.passes, float(rolled.score)


def _named_scores(nodes: list[Node]) -> Iterator[tuple[str, float, float]]:
    for node in nodes:
        if metric := node.spec.get("metric"):
            yield metric, node.copies[0].get("score") or 0, node.spec.get("weight", 1)
        yield from _named_scores(node.members)


def _tallies(row: Row) -> Counter[str]:
    """What a row adds to its prompt's metrics."""
    data, grading = row.data, row.data.get("gradingResult") or {}
    outcome = "Pass" if data.get("success") else "Error" if data.get("failureReason") == ERROR else "Fail"
    tallies = Counter({f"test{outcome}Count": 1, "score": data.get("score") or 0})
    tallies.update(
        f"assert{'Pass' if c.get('pass') else 'Fail'}Count" for c in grading.get("componentResults") or () if c
    )
    for name, score in (data.get("namedScores") or {}).items():
        tallies[f"named {name}"] = score * (grading.get("namedScoreWeights") or {}).get(name, 1)
    return tallies


def _review(row: Row, finals: dict[str, FinalAnswer]) -> bool:
    changed = False
    for leaf in row.leaves:
        if (final := finals.get(leaf.name)) is None:
            continue
        for copy in leaf.copies:
            judged = as_judged(copy)
            erred = (copy.get("metadata") or {}).get("graderError")
            changes = (
                {}
                if judged["pass"] == final.passes and not erred
                else {"pass": final.passes, "score": int(bool(final.passes)), "reason": marks.explained(final)}
            )
            changed |= marks.apply(copy, final, changes, copy.setdefault("metadata", {}))
    if not changed:
        return False
    data, grading = row.data, row.data["gradingResult"]
    passes, score = _combined(row.nodes, row.test.get("threshold") or None)
    components = [dict(grading) if component is grading else component for component in components_of(data)]
    earlier = next((c[MARK].get("earlier") if MARK in c else c for c in components if is_human(c)), None)
    written = [(leaf.name, mark) for leaf in row.leaves if (mark := (leaf.copies[0].get("metadata") or {}).get(MARK))]
    comment = "\n".join(
        f"{name}: {m['value']} ({m['reviewer']}, {m['time'][:10]}) {m['reason']}".strip() for name, m in written
    )
    human: Data = {
        "pass": passes,
        "score": score,
        "reason": "Reviewed in rehear",
        "comment": comment,
        "assertion": {"type": "human"},
        MARK: {"earlier": earlier},
    }
    if not written:
        human, comment = earlier or {}, (earlier or {}).get("comment", "")
        passes, score = human.get("pass", passes), human.get("score", score)
    failing = [as_text(node.copies[0].get("reason")) for node in row.nodes if not node.copies[0]["pass"]]
    reason = (
        "All assertions passed"
        if passes
        else failing[-1]
        if failing
        else f"Aggregate score {score:.2f} is under the threshold"
    )
    grading.update({"pass": passes, "score": score, "reason": reason, "comment": comment})
    grading["componentResults"] = [c for c in components if not is_human(c)] + [human] * bool(human)
    data.update(success=passes, score=score, failureReason=0 if passes else ASSERTION, error=reason)
    if passes:
        del data["error"]
    named = defaultdict(list)
    for metric, value, weight in _named_scores(row.nodes):
        named[metric].append((value, weight))
    for metric, scores in named.items():
        # Older versions add a metric's scores up; those that record weights take the weighted mean.
        weight = sum(weight for _, weight in scores) if "namedScoreWeights" in grading else 0
        value = sum(v * w for v, w in scores) / weight if weight else sum(v for v, _ in scores)
        for holder in (data, grading):
            if metric in (holder.get("namedScores") or {}):
                holder["namedScores"][metric] = value
    return True


def _update_totals(summary: Data, rows: list[Row]) -> None:
    table = summary.get("table") or {}
    prompts = summary.get("prompts") or (table.get("head") or {}).get("prompts") or []
    arms = list(dict.fromkeys(row.arm for row in rows))
    totals, places = defaultdict[int, Counter[str]](Counter), Counter[int]()
    for row in rows:
        at = row.data.get("promptIdx", arms.index(row.arm))
        totals[at].update(_tallies(row))
        lines = table.get("body") or []
        if (line := row.data.get("testIdx", places[at])) < len(lines) and at < len(lines[line]["outputs"]):
            copied = {key: row.data[key] for key in ("score", "gradingResult", "namedScores") if key in row.data}
            lines[line]["outputs"][at].update(copied | {"pass": row.data["success"]})
        places[at] += 1
    for at, prompt in enumerate(prompts):
        metrics = prompt.get("metrics") or {}
        metrics.update(
            {
                key: totals[at][key]
                for key in metrics
                if key == "score" or key.endswith(("PassCount", "FailCount", "ErrorCount"))
            }
        )
        metrics.get("namedScores", {}).update(
            {name: totals[at][f"named {name}"] for name in metrics.get("namedScores", {})}
        )
    stats = summary.get("stats") or {}
    passed, failed, erred = (
        sum(tally[f"test{outcome}Count"] for tally in totals.values()) for outcome in ("Pass", "Fail", "Error")
    )
    stats.update(
        {"successes": passed, "failures": failed, "errors": erred}
        if "errors" in stats
        else {"successes": passed, "failures": failed + erred}
    )


def write(source: Source, target: Path, reviewed: Reviewed) -> None:
    document, raw = load_rows(source, faithful=True)
    trials = trials_of(source, raw)
    with reading(source.path):
        changed = sum(_review(row, reviewed.of(trial)) for row, trial in trials)
        if changed and document is not None:
            _update_totals(summary_of(document), [row for row, _ in trials])
    text = dump_json(document, 2) + "\n" if document is not None else "".join(dump_json(row) + "\n" for _, row in raw)
    target.write_bytes(text.encode() if changed else source.path.read_bytes())
