"""Opening a store of a million judgements, and deciding in it."""

import sys
from pathlib import Path

import data
from measuring import REHEAR, decide, first_paint, key_latency, measure, release_1, row

BARE_APP = (
    "from textual.app import App\nfrom textual.widgets import Static\nclass A(App):\n def compose(self): "
    "yield Static('Painted')\nA().run()"
)
OPENED = "confirm"
"""It stands in the bottom line, which is painted last, once there is an item to decide."""


def in_release_1():
    """The times of opening and of a key. Release 1 cannot read today's store, so it makes a like one."""
    store, command = "million-1", release_1()
    measure(*command, "import", "million.jsonl", "--policy", "policy.yaml", "--store", store)
    measure(*command, "decide", "--from", "decisions.jsonl", "--as", "earlier", "--store", store)
    return first_paint(OPENED, "review", "--store", store, command=command), key_latency(store, command)


def run():
    Path("policy.yaml").write_text(data.POLICY)
    for store, trials in (("thousand", 200), ("million", 200_000)):
        source = data.run_file(Path(f"{store}.jsonl"), trials)
        measure(*REHEAR, "import", source, "--policy", "policy.yaml", "--store", store)
    decide("million", 10_000)
    opening = first_paint(OPENED, "review", "--store", "million")
    bare = first_paint("Painted", "-c", BARE_APP, command=[sys.executable])
    key = key_latency("million")
    opening_1, key_1 = in_release_1() if release_1() else (None, None)
    work = "open 1,000,000 judgements, with 10,000 decisions made"
    row(work, opening, "s", beside=bare, of="a bare Textual app", target="ratio at most 2.5")
    row("the same", opening, "s", beside=opening_1, of="release 1")
    row(
        "open 1,000 judgements",
        first_paint(OPENED, "review", "--store", "thousand"),
        "s",
        beside=bare,
        of="a bare Textual app",
    )
    row("decision key to the next item painted, p95", key, "ms", beside=key_1, of="release 1", target="at most 25 ms")
    row("the same", key, "ms", beside=key_latency("thousand"), of="1,000 judgements")
    row("`report`", measure(*REHEAR, "report", "--store", "million").seconds, "s")
    without_audit = key_latency("million")
    Path("policy.yaml").write_text(data.UNSETTLED_POLICY)
    measure(*REHEAR, "policy", "policy.yaml", "--store", "million")
    row("start an audit of its 50,000 cases", measure(*REHEAR, "sample", "--settle", "--store", "million").seconds, "s")
    row("decision key in that audit, p95", key_latency("million"), "ms", beside=without_audit, of="no audit")
