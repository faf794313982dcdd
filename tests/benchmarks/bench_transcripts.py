"""Opening very long transcripts, beside a short one."""

import statistics
from pathlib import Path

from rehear.workspace import Workspace

import data
from measuring import SIZE, row, until
from support import Terminal


def run():
    with Workspace("long") as space:
        space.import_paths(data.long_transcripts(Path("long.jsonl")))
        cases = [entry["case"] for entry in space.queue()]
    times = {case: [] for case in cases}
    with Terminal("review", "--store", "long", size=SIZE) as terminal:
        terminal.expect("confirm")
        for case in [*cases[1:], cases[0]] * 15:
            times[case].append(until(terminal, "n", f"Question-{case}"))
    short = statistics.median(times["short"])
    for case, work in (("many", "open a transcript of 2,000 messages"), ("huge", "open one message of 5 MB")):
        row(work, statistics.median(times[case]), "ms", beside=short, of="two short messages")
