"""From one Inspect sample to a trial. This runs for every sample of logs with thousands, so it has to stay cheap."""

from collections.abc import Callable, Iterator
from typing import Any

from rehear.documents.messages import earlier_transcripts
from rehear.files.json_data import JsonObject, as_text
from rehear.formats.inspect_log.blanking import TrialWords
from rehear.formats.inspect_log.edits import by_whom_and_why, counted_score, edit_ratings, scorers_score
from rehear.formats.inspect_log.events import Span, events_add_something, span_tree
from rehear.formats.inspect_log.failures import scorer_raised
from rehear.formats.inspect_log.grades import grades_of
from rehear.formats.inspect_log.header import LogHeader
from rehear.formats.inspect_log.outcome import rollup_after_edits
from rehear.formats.inspect_log.questions import rubric_of
from rehear.formats.inspect_log.references import output_of, with_attachments
from rehear.formats.inspect_log.scores import scores_of
from rehear.formats.inspect_log.scoring import MODEL_GRADED_SCORERS, base_name, grading_turns, scoring_of
from rehear.formats.inspect_log.transcript import (
    conversation_of,
    first_readers_transcript,
    input_text,
    task_of,
    transcript_of,
    warnings_of,
)
from rehear.formats.inspect_log.turns import completion_of
from rehear.formats.inspect_log.vocabulary import Vocabulary
from rehear.formats.source import labels_from
from rehear.model.endings import INVALIDATED
from rehear.model.records import Grade, Transcript, Trial
from rehear.model.text import one_line

_MISSHAPEN = (KeyError, TypeError, AttributeError, IndexError, ValueError, RecursionError)
_UNREAD_EVENTS = "its events could not be read, so the turns of sub-agents may be missing"


def trial_from(
    sample: JsonObject,
    header: LogHeader,
    vocabulary: Vocabulary,
    *,
    load_whole: Callable[[], JsonObject],
) -> Trial:
    """Return a sample's trial. A sample that was invalidated has an error and no grades.

    `sample` needs only the outline of its events. `load_whole` gives all of it, and is called if they add something.
    """
    sample = with_attachments(sample)
    try:
        root = span_tree(load_whole()) if events_add_something(sample, _calls_in_scores(sample)) else None
        began = list((root or span_tree(load_whole())).scorers) if scorer_raised(sample) else []
        return _trial(sample, header, vocabulary, root, unfinished=_unfinished(sample, header, began))
    except _MISSHAPEN:
        # Odd events must not make a log unreadable. If the fault lies elsewhere, this raises it again.
        trial = _trial(sample, header, vocabulary, None, unfinished={})
        return trial.model_copy(update={"warnings": (*trial.warnings, _UNREAD_EVENTS)})


def _unfinished(sample: JsonObject, header: LogHeader, began: list[str]) -> dict[str, str]:
    """Return why each scorer gave no score, given those that began before one raised. Inspect runs none after it."""
    scored = [scorer for scorer, score in scores_of(sample).items() if counted_score(score)]
    if not began or began[-1] in scored:
        return {}
    never_ran = [scorer for scorer in header.scorer_names if scorer not in began and scorer not in scored]
    raised = {began[-1]: f"the scorer raised {one_line(_error(sample))}"}
    return raised | dict.fromkeys(never_ran, f"it did not run, as the scorer {began[-1]} raised an error")


def _calls_in_scores(sample: JsonObject) -> int:
    """Return how many scores are by one of Inspect's own graders, which keep their prompt and reply."""
    scores = scores_of(sample)
    return sum(
        base_name(scorer) in MODEL_GRADED_SCORERS and bool(grading_turns(scorers_score(score)))
        for scorer, score in scores.items()
    )


def _trial(
    sample: JsonObject,
    header: LogHeader,
    vocabulary: Vocabulary,
    root: Span | None,
    *,
    unfinished: dict[str, str],
) -> Trial:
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
    scores = scores_of(sample)
    is_valid = not sample.get("invalidation")
    grades = tuple(_grades(sample, header, vocabulary, root, words, unfinished)) if is_valid else ()
    return Trial(
        run=header.run_name,
        case=as_text(sample["id"]),
        repeat=sample.get("epoch", 1),
        labels=labels_from(sample.get("metadata")),
        task=task_of(sample, messages),
        messages=messages,
        reference=reference,
        error="" if unfinished and is_valid else _error(sample),
        grades=grades,
        rollup=rollup_after_edits(scores, grades, vocabulary),
        ratings=tuple(rating for scorer, score in scores.items() for rating in edit_ratings(scorer, score)),
        warnings=tuple(warnings_of(sample, output)),
        earlier_transcripts=earlier,
    )


def _grades(
    sample: JsonObject,
    header: LogHeader,
    vocabulary: Vocabulary,
    root: Span | None,
    words: TrialWords,
    unfinished: dict[str, str],
) -> Iterator[Grade]:
    """Yield the grades that the scorers gave or failed to give, whatever people's opinions of them since."""
    scores = scores_of(sample)
    for scorer in dict.fromkeys([*scores, *unfinished]):
        score = scores.get(scorer, {})
        counted = counted_score(score)
        if counted or scorer in unfinished:
            scoring = scoring_of(scorer, scorers_score(score), header.options(scorer), root)
            models = header.models(scorer, is_model_graded=bool(grading_turns(scoring.score)))
            rubric = rubric_of(scoring, sample, words)
            yield from grades_of(scoring, counted, models, rubric, vocabulary, failure=unfinished.get(scorer, ""))


def _reference(target: Any) -> str:
    if isinstance(target, list):
        return "\n".join(map(as_text, target))
    return as_text(target)


def _error(sample: JsonObject) -> str:
    if invalidation := sample.get("invalidation"):
        return f"{INVALIDATED}{by_whom_and_why(invalidation)}"
    error = sample.get("error")
    if isinstance(error, dict):
        return as_text(error.get("message") or "it crashed")
    return as_text(error)
