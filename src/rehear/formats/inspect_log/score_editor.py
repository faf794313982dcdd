"""Turning decisions into Inspect's score edits. Inspect's own code makes the edits and recomputes the totals.

Reading and writing a whole log through Inspect is slow. So it is handed stubs, which are samples with little but their
scores, and what it changes in a stub is copied back into the sample's JSON. Inspect is an optional extra, so its
objects are typed `Any`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rehear.files.json_data import JsonObject, as_text, cleaned, parse_json
from rehear.formats.inspect_log.header import LogHeader
from rehear.formats.inspect_log.layout import SAMPLE_KEYS
from rehear.formats.inspect_log.samples import trial_from
from rehear.formats.inspect_log.scores import Dimension, dimensions, judges_score
from rehear.formats.marks import MARK_KEY, decision_id
from rehear.formats.source import FinalAnswer, Reviewed
from rehear.model.errors import InputError, RehearError
from rehear.model.scale import FAIL, PARTIAL, PASS, number

_LETTER_BY_VERDICT = {PASS: "C", FAIL: "I", PARTIAL: "P"}
_PASS_AND_FAIL_WORDS = (("yes", "no"), ("true", "false"))
_STUB_KEYS = ("id", "epoch", "scores", "metadata", "error")


class ScoreEditor:
    """Edits the samples of one log. It must be given every sample, decided or not, for its totals to be right."""

    def __init__(self, path: Path, header: JsonObject, reviewed: Reviewed) -> None:
        try:
            from inspect_ai import log, scorer
        except ImportError:
            raise RehearError("Writing into an Inspect log needs Inspect: install rehear's `inspect` extra.") from None
        self._log_api = log
        self._scorer_api = scorer
        self._path = path
        self._header = LogHeader(header)
        self._reviewed = reviewed
        header_alone = {key: value for key, value in header.items() if key not in ("samples", "reductions")}
        # Inspect refuses a version newer than its own. This one is never written back.
        self._eval_log = _from_json(log.EvalLog, cleaned(header_alone) | {"version": 2})
        self._stubs: list[Any] = []
        self._summary_scores: dict[tuple[str, int], Any] = {}
        """The scores of each edited sample, shortened as its summary holds them, by id and epoch."""

    @property
    def has_edits(self) -> bool:
        return bool(self._summary_scores)

    def edit_sample(self, sample: JsonObject, *, load_whole: Callable[[], JsonObject]) -> bool:
        """Count a sample in the totals, put its decisions into it in place, and return whether it changed.

        `load_whole` gives the sample with its messages. It is called only for a case that has a decision.
        """
        stub_fields = {key: sample[key] for key in _STUB_KEYS if sample.get(key) is not None}
        stub = _from_json(self._log_api.EvalSample, {"input": "", "target": ""} | cleaned(stub_fields))
        self._stubs.append(stub)
        if as_text(sample["id"]) not in self._reviewed.cases:
            return False
        whole = load_whole()
        # Most of a sample is its events, which are slow to clean and seldom part of its trial.
        outline = cleaned({key: whole[key] for key in SAMPLE_KEYS if key in whole}) | {"events": whole.get("events")}
        finals = self._reviewed.of(trial_from(outline, self._header, load_whole=lambda: cleaned(whole)))
        # Inspect searches the log for the sample to edit, so the log holds only this one.
        self._eval_log.samples = [stub]
        changed = False
        for scorer in list(sample.get("scores") or ()):
            if self._edit_score(stub, scorer, sample["scores"][scorer], finals):
                sample["scores"][scorer] = _as_json(stub.scores[scorer])
                changed = True
        if changed:
            self._summary_scores[str(stub.id), stub.epoch] = _as_json(stub.summary())["scores"]
            _insert_events(sample, [_as_json(event) for event in stub.events])
        return changed

    def _edit_score(self, stub: Any, scorer: str, score: JsonObject, finals: dict[str, FinalAnswer]) -> bool:
        """Edit a stub's score once for each decision that its history lacks, and return whether there was any."""
        judged = judges_score(score)
        if not judged:
            return False
        changed = False
        for dimension in dimensions(scorer, judged.get("value")):
            final = finals.get(dimension.check)
            if final is None or decision_id(final) == _last_decision_id(score, dimension.check):
                continue
            edit = self._score_edit(stub.scores[scorer], dimension, final)
            self._log_api.edit_score(self._eval_log, stub.id, scorer, edit, recompute_metrics=False, epoch=stub.epoch)
            changed = True
        return changed

    def _score_edit(self, current: Any, dimension: Dimension, final: FinalAnswer) -> Any:
        """Return the `ScoreEdit` for one answer. A withdrawn answer puts the judge's value back."""
        value = dimension.value if final.value is None else _inspect_value(final.value, like=dimension.value)
        whole_value = _with_dimension(current.value, dimension.key, value)
        provenance = self._log_api.ProvenanceData(
            author=final.reviewer,
            timestamp=final.time,
            reason=final.reason or None,
            metadata={MARK_KEY: {"check": dimension.check, "decision": decision_id(final)}},
        )
        if whole_value == current.value:
            return self._scorer_api.ScoreEdit(provenance=provenance)
        if current.reason and final.value is not None:
            # A code such as `grader_failed` is not true of a person's value.
            return self._scorer_api.ScoreEdit(provenance=provenance, value=whole_value, reason=None)
        return self._scorer_api.ScoreEdit(provenance=provenance, value=whole_value)

    def recompute_totals(self) -> tuple[JsonObject, list[JsonObject]]:
        """Return the log's new `results` and `reductions`."""
        self._eval_log.samples = sorted(self._stubs, key=_inspect_order)
        earlier = self._eval_log.results
        options = {totals.scorer: totals.params for totals in earlier.scores} if earlier else {}
        try:
            # Never with trust_log: that would run the log's task file.
            self._log_api.recompute_metrics(self._eval_log)
        except (LookupError, ValueError) as error:
            first_sentence = str(error).split(". ")[0]
            raise InputError(
                self._path,
                f"Inspect cannot recompute its metrics ({first_sentence}), and stale totals would mislead. "
                "If a metric is your own, import its module in Python and call Workspace.write_back there",
            ) from None
        # An old log has its scorers' options, and so their rubrics, only here. Inspect's recount leaves them out.
        for totals in self._eval_log.results.scores:
            totals.params = totals.params or options.get(totals.scorer, {})
        results = _as_json(self._eval_log.results)
        reductions = [_as_json(reduction) for reduction in self._eval_log.reductions or ()]
        return results, reductions

    def update_summaries(self, summaries: list[JsonObject]) -> bool:
        """Put the edited samples' scores into their summaries in place, and return whether any was among them."""
        changed = False
        for summary in summaries:
            sample_key = (str(summary["id"]), summary["epoch"])
            if sample_key in self._summary_scores:
                summary["scores"] = self._summary_scores[sample_key]
                changed = True
        return changed


def _from_json(model_class: Any, data: JsonObject) -> Any:
    """Return one of Inspect's objects, validated as Inspect does when it reads a log."""
    return model_class.model_validate(data, context={"deserializing": True})


def _as_json(model: Any) -> Any:
    """Return one of Inspect's objects as the JSON data that Inspect would write for it."""
    return parse_json(model.model_dump_json(exclude_none=True), "an Inspect record")


def _inspect_order(stub: Any) -> tuple[int, str]:
    """Return a key that sorts samples as Inspect does: by epoch and then by id, padding an id that is a number."""
    sample_id = stub.id if isinstance(stub.id, str) else f"{stub.id:020}"
    return stub.epoch, sample_id


def _last_decision_id(score: JsonObject, check: str) -> str | None:
    """Return the decision that was last written into a score for a check, or None if none was or it was withdrawn."""
    for edit in reversed(score.get("history") or ()):
        provenance = edit.get("provenance") or {}
        mark = (provenance.get("metadata") or {}).get(MARK_KEY)
        if mark and mark["check"] == check:
            decision: str | None = mark["decision"]
            return decision
    return None


def _inspect_value(value: str, *, like: Any) -> Any:
    """Return a person's value in the style of the judge's, and in a form that Inspect's metrics count rightly.

    The word "pass" would count as 0.
    """
    if value in _LETTER_BY_VERDICT:
        return _inspect_verdict(value, like=like)
    exact = number(value)
    judge_wrote_number_as_text = isinstance(like, str) and number(like) is not None
    if exact is None or judge_wrote_number_as_text:
        return value
    if exact.denominator == 1 and not isinstance(like, float):
        return int(exact)
    return float(exact)


def _inspect_verdict(verdict: str, *, like: Any) -> str | bool:
    """Return a verdict as a boolean or a word if the judge's was one, and otherwise as Inspect's letter."""
    if verdict == PARTIAL:
        return _LETTER_BY_VERDICT[PARTIAL]
    if isinstance(like, bool):
        return verdict == PASS
    for pass_word, fail_word in _PASS_AND_FAIL_WORDS:
        if isinstance(like, str) and like.lower() in (pass_word, fail_word):
            return pass_word if verdict == PASS else fail_word
    return _LETTER_BY_VERDICT[verdict]


def _with_dimension(whole_value: Any, key: str | int | None, value: Any) -> Any:
    """Return a score's value with one dimension replaced. An edit must give all of a dict or a list."""
    if isinstance(whole_value, dict):
        return {**whole_value, key: value}
    if isinstance(whole_value, list):
        return [value if index == key else entry for index, entry in enumerate(whole_value)]
    return value


def _insert_events(sample: JsonObject, edit_events: list[JsonObject]) -> None:
    """Add the edits' events to a sample where Inspect would: at the end of the last scorers' span, if there is one."""
    events = sample.get("events")
    if not isinstance(events, list):
        return
    scorers_spans = [
        event["id"] for event in events if event.get("event") == "span_begin" and event.get("type") == "scorers"
    ]
    if not scorers_spans:
        events.extend(edit_events)
        return
    span_id = scorers_spans[-1]
    span_end = len(events)
    for position, event in enumerate(events):
        if event.get("event") == "span_end" and event["id"] == span_id:
            span_end = position
    events[span_end:span_end] = [event | {"span_id": span_id} for event in edit_events]
