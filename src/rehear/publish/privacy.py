"""What stays out of a published result. Transcripts are evidence, so they go in as they are, or not at all."""

import re

from rehear.model.identity import evidence_id
from rehear.model.records import Grade, Run, Trial
from rehear.review.quotes import is_unfounded

_LOCAL_PATH = re.compile(
    r"""
    (?: file://                     # it starts as a file URL,
      | (?<![\w:/.])~?              # at the root or in a home folder (not inside a word or another URL),
      | \b[A-Za-z]:                 # or on a Windows drive
    )
    (?:[/\\][^\s/\\"':]+)+          # one folder or more
    [/\\](?P<last_part>[^\s/\\"':]*)
    """,
    re.VERBOSE,
)
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+@")
"""Matches the `user:password@` of a URL."""
_SECRET_NAME = re.compile(r"authorization|cookie|header|api.?key|secret|password|(^|[-_])token$", re.IGNORECASE)
"""Matches a key whose value may be a secret, such as `api_key` or `access_token`, but not `max_tokens`."""


def without_paths(text: str) -> str:
    """Return the text with each local path cut to its last part, and with no credentials in its URLs."""
    return _LOCAL_PATH.sub(r"\g<last_part>", _URL_CREDENTIALS.sub("", text))


def public_run(run: Run) -> Run:
    """Return the run with no secrets or local paths in its subject and notes."""
    subject = {key: without_paths(value) for key, value in run.subject.items() if not _SECRET_NAME.search(key)}
    notes = tuple(without_paths(note) for note in run.notes)
    return run.model_copy(update={"subject": subject, "notes": notes})


def public_trial(trial: Trial, run: str, transcripts: bool) -> Trial:
    """Return the trial with no secrets or local paths in its labels and errors.

    Unless `transcripts` is set, its transcript is replaced by a hash, so that decisions still attach to it.
    """
    cleaned = _without_secrets(trial)
    if transcripts or trial.withheld:
        return cleaned
    return cleaned.model_copy(
        update={
            "messages": (),
            "files": {},
            "reference": "",
            "ratings": (),
            "error": "withheld" if trial.error else "",
            "withheld": evidence_id(trial, run),
            "grades": tuple(_without_words(grade, trial) for grade in cleaned.grades),
        }
    )


def _without_secrets(trial: Trial) -> Trial:
    labels = {
        key: tuple(without_paths(value) for value in values)
        for key, values in trial.labels.items()
        if not _SECRET_NAME.search(key)
    }
    grades = tuple(grade.model_copy(update={"error": without_paths(grade.error)}) for grade in trial.grades)
    return trial.model_copy(update={"labels": labels, "error": without_paths(trial.error), "grades": grades})


def _without_words(grade: Grade, trial: Trial) -> Grade:
    """Return the grade with none of the judge's words, as they quote the transcript.

    Whether its quote was in the transcript is recorded, since nobody can check that afterwards.
    """
    return grade.model_copy(
        update={
            "reason": "",
            "quote": "",
            "proposal": "",
            "error": "withheld" if grade.error else "",
            "unfounded": is_unfounded(grade, trial),
        }
    )
