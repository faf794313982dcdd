"""From one Inspect sample to a trial. This runs for every sample of logs with thousands, so it has to stay cheap."""

from collections.abc import Callable, Iterator
from typing import Any

from rehear.documents.messages import earlier_transcripts
from rehear.files.json_data import JsonObject, as_text
from rehear.formats.inspect_log.blanking import TrialWords
from rehear.formats.inspect_log.events import Span, events_add_something, span_tree
from rehear.formats.inspect_log.grades import grades_of
from rehear.formats.inspect_log.header import LogHeader
from rehear.formats.inspect_log.questions import rubric_of
from rehear.formats.inspect_log.references import output_of, with_attachments
from rehear.formats.inspect_log.scores import edit_ratings, judges_score
from rehear.formats.inspect_log.scoring import MODEL_GRADED_SCORERS, Scoring, base_name, exchanges_of, grading_turns
from rehear.formats.inspect_log.transcript import (
    conversation_of,
    first_readers_transcript,
    input_text,
    task_of,
    transcript_of,
    warnings_of,
)
from rehear.formats.inspect_log.turns import completion_of
from rehear.formats.source import labels_from
from rehear.model.records import Grade, Transcript, Trial

_MISSHAPEN = (KeyError, TypeError, AttributeError, IndexError, ValueError, RecursionError)
_UNREAD_EVENTS = "its events could not be read, so the turns of sub-agents may be missing"


def trial_from(
    sample: JsonObject, header: LogHeader, *, load_whole: Callable[[], JsonObject], record: bytes = b""
) -> Trial:
    """Return a sample's trial. A sample that was marked invalid has an error and no grades.

    `sample` needs only the outline of its events. `load_whole` gives all of it, and is called if they add something.
    """
    sample = with_attachments(sample)
    try:
        root = span_tree(load_whole()) if events_add_something(sample, _calls_in_scores(sample)) else None
        return _trial(sample, header, root, record)
    except _MISSHAPEN:
        # Odd events must not make a log unreadable. If the fault lies elsewhere, this raises it again.
        trial = _trial(sample, header, None, record)
        return trial.model_copy(update={"warnings": (*trial.warnings, _UNREAD_EVENTS)})


def _calls_in_scores(sample: JsonObject) -> int:
    """Return how many scores are by one of Inspect's own graders, which keep their prompt and reply."""
    scores = sample.get("scores") or {}
    return sum(
        base_name(scorer) in MODEL_GRADED_SCORERS and bool(grading_turns(judges_score(score) or {}))
        for scorer, score in scores.items()
    )


def _trial(sample: JsonObject, header: LogHeader, root: Span | None, record: bytes) -> Trial:
    output = output_of(sample)
    conversation = conversation_of(sample, output)
    messages = transcript_of(conversation, output, root)
    reference = _reference(sample.get("target"))
    words = TrialWords(input_text(sample), completion_of(output), conversation, reference)
    earlier: tuple[Transcript, ...]
    if root is None and conversation is sample.get("messages"):
        # Nearly always so. The first reader's messages are then these, without any graded output at the end.
        own = messages[: len(conversation)]
        earlier = (Transcript(messages=own, reference=reference),) if len(own) < len(messages) else ()
    else:
        earlier = earlier_transcripts(messages, first_readers_transcript(sample), {}, reference)
    scores = sample.get("scores") or {}
    return Trial(
        run=header.run_name,
        case=as_text(sample["id"]),
        repeat=sample.get("epoch", 1),
        labels=labels_from(sample.get("metadata")),
        task=task_of(sample, messages),
        messages=messages,
        reference=reference,
        error=_error(sample),
        grades=() if sample.get("invalidation") else tuple(_grades(sample, header, root, words)),
        ratings=tuple(rating for scorer, score in scores.items() for rating in edit_ratings(scorer, score)),
        warnings=tuple(warnings_of(sample, output)),
        earlier_transcripts=earlier,
        record=record,
    )


def _grades(sample: JsonObject, header: LogHeader, root: Span | None, words: TrialWords) -> Iterator[Grade]:
    """Yield the grades that the scorers gave, whatever people have made of them since."""
    for scorer, score in (sample.get("scores") or {}).items():
        if (judged := judges_score(score)) is not None:
            scoring = Scoring(scorer, judged, header.options(scorer), exchanges_of(scorer, judged, root))
            models = header.models(scorer, is_model_graded=bool(grading_turns(judged)))
            yield from grades_of(scoring, models, rubric_of(scoring, sample, words))


def _reference(target: Any) -> str:
    if isinstance(target, list):
        return "\n".join(map(as_text, target))
    return as_text(target)


def _error(sample: JsonObject) -> str:
    if sample.get("invalidation"):
        return "the sample was marked invalid"
    error = sample.get("error")
    if isinstance(error, dict):
        return as_text(error.get("message") or "it crashed")
    return as_text(error)
