"""Small Inspect logs written by hand, for shapes that the installed Inspect does not write or is slow to."""

import json
from pathlib import Path

from rehear.formats.details import details_of
from rehear.formats.inspect_log import FORMAT
from rehear.formats.source import Source
from rehear.model.records import Trial


def trials_in(path):
    return [record for record in FORMAT.read(Source(Path(path))) if isinstance(record, Trial)]


def log_of(sample, *, scorers=(), roles=None, results=None):
    """Return a log of one sample. `scorers` are pairs of a name and its options."""
    spec = {
        "task": "quiz",
        "created": "2026-01-01",
        "model": "lab/tested",
        "model_roles": roles,
        "scorers": [{"name": name, "options": options} for name, options in scorers],
    }
    return {"version": 2, "status": "success", "eval": spec, "results": results, "samples": [sample]}


def read_trial(sample, **header):
    """Return the trial of a sample, read from a log in the working directory."""
    Path("log.json").write_text(json.dumps(log_of(sample, **header)))
    (trial,) = trials_in("log.json")
    return trial


def details(trial):
    return details_of(FORMAT.name, trial.record, trial)


def user(content, **more):
    return {"role": "user", "content": content, **more}


def reply(content, **more):
    return {"role": "assistant", "content": content, "source": "generate", **more}


def output(message, stop_reason="stop", **more):
    return {"choices": [{"message": message, "stop_reason": stop_reason}], **more}


def sample_of(answer="Paris is the capital.", *, task="Name the capital.", **more):
    messages = [user(task), reply(answer)]
    return {
        "id": 1,
        "epoch": 1,
        "input": task,
        "target": "Paris",
        "messages": messages,
        "output": output(messages[1]),
    } | more


def model_event(sent, answer, *, model="lab/judge", stop_reason="stop", **more):
    return {"event": "model", "model": model, "input": sent, "output": output(answer, stop_reason), **more}


def span(kind, name, *events):
    """Return the events of a span. Each is an event, or the list of an inner span's."""
    inner = [event for entry in events for event in (entry if isinstance(entry, list) else [entry])]
    span_id = f"{kind}-{name}"
    begin = {"event": "span_begin", "id": span_id, "type": kind, "name": name}
    owned = [{"parent_id" if event["event"] == "span_begin" else "span_id": span_id} | event for event in inner]
    return [begin, *owned, {"event": "span_end", "id": span_id}]
