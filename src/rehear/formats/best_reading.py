"""Reading a transcript in full, without refusing a file whose extra parts have an unexpected shape."""

from collections.abc import Callable
from typing import Any

from rehear.documents.messages import earlier_transcripts
from rehear.files.shape_errors import reading
from rehear.model.errors import InputError
from rehear.model.records import Transcript, Trial

PARTLY_READ = "part of this transcript was not understood, and is only in the raw record"


def improved(trial: Trial, read_in_full: Callable[[], dict[str, Any]]) -> Trial:
    """Return a trial, given as release 1 read it, with the fields that `read_in_full` returns.

    If the transcript changes, the first one is kept, so that its decisions still attach. If the fuller reading
    meets a wrong shape, the trial stays as it is, with a warning.
    """
    try:
        with reading(""):
            better = trial.model_copy(update=read_in_full())
    except (InputError, RecursionError):
        return trial.model_copy(update={"warnings": (PARTLY_READ,)})
    if better.reference != trial.reference:
        earlier: tuple[Transcript, ...] = (Transcript(messages=trial.messages, reference=trial.reference),)
    else:
        earlier = earlier_transcripts(better.messages, trial.messages, trial.files, trial.reference)
    return better.model_copy(update={"earlier_transcripts": earlier}) if earlier else better
