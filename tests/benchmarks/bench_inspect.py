"""Importing a large Inspect log and writing decisions back to it, beside Inspect itself."""

import statistics
import sys
from pathlib import Path

import data
from measuring import REHEAR, decide, measure, row

PEER_READ = "import sys; from inspect_ai.log import read_eval_log; read_eval_log(sys.argv[1])"
PEER_WRITE = """
import json, sys
from inspect_ai.log import ProvenanceData, edit_score, read_eval_log, recompute_metrics, write_eval_log
from inspect_ai.scorer import ScoreEdit
log = read_eval_log(sys.argv[1])
for row in map(json.loads, open(sys.argv[2])):
    edit = ScoreEdit(value="C", provenance=ProvenanceData(author="bench"))
    edit_score(log, int(row["case"]), row["check"], edit, recompute_metrics=False, epoch=row["repeat"])
recompute_metrics(log)
write_eval_log(log, "peer.eval")
"""


def run():
    log = data.inspect_log(Path("big.eval").absolute())
    turns = [
        (measure(*REHEAR, "import", log, "--store", store), measure(sys.executable, "-c", PEER_READ, log))
        for store in ("first", "second", "inspect")
    ]
    ours, peer = map(statistics.median_low, zip(*turns, strict=True))
    work = f"import a 5,000-sample Inspect log ({data.kilobytes_a_sample(log):.0f} KB a sample)"
    row(work, ours.seconds, "s", beside=peer.seconds, of="Inspect", target="ratio at most 0.1")
    row("its memory", ours.megabytes, "MB", beside=peer.megabytes, of="Inspect")
    decide("inspect", 600)
    ours = measure(*REHEAR, "write-back", log, "-o", "ours.eval", "--store", "inspect")
    peer = measure(sys.executable, "-c", PEER_WRITE, log, "decisions.jsonl")
    row("write 600 decisions back to it", ours.seconds, "s", beside=peer.seconds, of="Inspect")
