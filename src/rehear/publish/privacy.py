"""What stays out of a published result. Transcripts are evidence, so they go in as they are, or not at all."""

import re

from rehear.model.identity import evidence_id
from rehear.model.records import Run, Trial
from rehear.review.quotes import is_unfounded

_PATH = re.compile(r"""(?:file://|(?<![\w:/.])~?|\b[A-Za-z]:)(?:[/\\][^\s/\\"':]+)+[/\\]([^\s/\\"':]*)""")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+@")
_SECRET = re.compile(r"authorization|cookie|header|api.?key|secret|password|(^|[-_])token$", re.IGNORECASE)


def without_paths(text: str) -> str:
    """A local path becomes its last part."""
    return _PATH.sub(r"\1", _CREDENTIALS.sub("", text))


def public_run(run: Run) -> Run:
    subject = {key: without_paths(value) for key, value in run.subject.items() if not _SECRET.search(key)}
    return run.model_copy(update={"subject": subject, "notes": tuple(map(without_paths, run.notes))})


def public_trial(trial: Trial, run: str, transcripts: bool) -> Trial:
    labels = {key: tuple(map(without_paths, values)) for key, values in trial.labels.items() if not _SECRET.search(key)}
    grades = [grade.model_copy(update={"error": without_paths(grade.error)}) for grade in trial.grades]
    public = trial.model_copy(update={"labels": labels, "error": without_paths(trial.error), "grades": tuple(grades)})
    if transcripts or trial.withheld:
        return public
    # A judge's words quote the transcript, so they go with it.
    silent = {"reason": "", "quote": "", "proposal": ""}
    grades = [
        g.model_copy(update=silent | {"error": g.error and "withheld", "unfounded": is_unfounded(g, trial)})
        for g in grades
    ]
    emptied = {"messages": (), "files": {}, "reference": "", "ratings": (), "error": trial.error and "withheld"}
    return public.model_copy(update=emptied | {"withheld": evidence_id(trial, run), "grades": tuple(grades)})
