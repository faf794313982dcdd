"""Opening a store of a million judgements, and deciding in it."""

import sys
from pathlib import Path

import data
from measuring import REHEAR, decide, first_paint, key_latency, measure, row

BARE_APP = (
    "from textual.app import App\nfrom textual.widgets import Static\nclass A(App):\n def compose(self): "
    "yield Static('Painted')\nA().run()"
)


def run():
    Path("policy.yaml").write_text(data.POLICY)
    for store, trials in (("thousand", 200), ("million", 200_000)):
        source = data.run_file(Path(f"{store}.jsonl"), trials)
        measure(*REHEAR, "import", source, "--policy", "policy.yaml", "--store", store)
    decide("million", 10_000)
    row(
        "open 1,000,000 judgements, with 10,000 decisions made",
        first_paint("Check", "review", "--store", "million"),
        "s",
        beside=first_paint("Painted", "-c", BARE_APP, command=[sys.executable]),
        of="a bare Textual app",
        target="ratio at most 2.5",
    )
    row(
        "decision key to the next item painted, p95",
        key_latency("million"),
        "ms",
        beside=key_latency("thousand"),
        of="1,000 judgements",
        target="at most 25 ms",
    )
    row("`report`", measure(*REHEAR, "report", "--store", "million").seconds, "s")
    without_audit = key_latency("million")
    Path("policy.yaml").write_text(data.UNSETTLED_POLICY)
    measure(*REHEAR, "policy", "policy.yaml", "--store", "million")
    row("start an audit of its 50,000 cases", measure(*REHEAR, "sample", "--settle", "--store", "million").seconds, "s")
    row("decision key in that audit, p95", key_latency("million"), "ms", beside=without_audit, of="no audit")
