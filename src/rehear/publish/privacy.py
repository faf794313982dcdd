"""The secrets and paths that stay out of every published result. Transcripts are evidence, so they are not changed."""

import re

from rehear.model.records import Run, Trial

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


def public_trial(trial: Trial) -> Trial:
    """Return the trial with no secrets or local paths in its labels, errors and warnings."""
    labels = {
        key: tuple(without_paths(value) for value in values)
        for key, values in trial.labels.items()
        if not _SECRET_NAME.search(key)
    }
    grades = tuple(grade.model_copy(update={"error": without_paths(grade.error)}) for grade in trial.grades)
    warnings = tuple(map(without_paths, trial.warnings))
    return trial.model_copy(
        update={"labels": labels, "error": without_paths(trial.error), "warnings": warnings, "grades": grades}
    )
