"""What the benchmarks share: timing a command or a key, release 1 to compare with, and the table's rows.

Each benchmark runs in one temporary folder, which is the current one.
"""

import contextlib
import functools
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from rehear.workspace import Workspace

from support import ROOT, Terminal, write_lines

REHEAR = [sys.executable, "-m", "rehear"]
RELEASE_1_COMMIT = "4849e69"
SIZE = (160, 48)
# A child starts with its parent's peak memory, so each command is started from a small process.
MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (1024 if sys.platform == "linux" else 2**20))
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the command and all its child processes together."""


def measure(*command):
    """Run a command to its end, and return its `Cost`."""
    together = 0
    arguments = [sys.executable, "-c", MEASURE, *map(str, command)]
    with psutil.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as timer:
        while True:
            try:
                figures, errors = timer.communicate(timeout=0.2)
                break
            except subprocess.TimeoutExpired:
                with contextlib.suppress(psutil.NoSuchProcess):
                    together = max(together, sum(child.memory_info().rss for child in timer.children(recursive=True)))
    assert timer.returncode == 0, errors
    seconds, largest_alone = map(float, figures.split())
    return Cost(seconds, max(largest_alone, together / 2**20))


@functools.cache
def release_1():
    """The command line that runs release 1, to use like `REHEAR`. None where git cannot give its source."""
    folder = Path("release-1").absolute()
    folder.mkdir()
    try:
        source = subprocess.run(["git", "archive", RELEASE_1_COMMIT, "src"], cwd=ROOT, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        print(f"Release 1 is left out, as git cannot give commit {RELEASE_1_COMMIT} here.", file=sys.stderr)
        return None
    subprocess.run(["tar", "-x", "-C", folder], input=source.stdout, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    return ["env", f"PYTHONPATH={folder / 'src'}", *REHEAR]


def print_header():
    print("| Work | rehear | Beside it | Ratio | Target |\n|---|---|---|---|---|", flush=True)


def row(work, ours, unit, *, beside=None, of="", target=""):
    """Print our figure, the one that it is compared with (`of` says whose that is), their ratio and the target.

    For example: row("open it", 0.5, "s", beside=0.25, of="a bare Textual app", target="ratio at most 2.5")
    """
    other, ratio = ("", "") if beside is None else (f"{_figure(beside, unit)} for {of}", f"{ours / beside:.3g}")
    print(f"| {work} | {_figure(ours, unit)} | {other} | {ratio} | {target} |", flush=True)


def _figure(number, unit):
    decimals = 0 if unit != "s" else 2 if number < 10 else 1
    return f"{number:,.{decimals}f} {unit}"


def decide(store, how_many):
    """Decide the first judgements of the queue, and leave the decisions in decisions.jsonl."""
    with Workspace(store) as space:
        rows = [
            entry | {"value": "pass" if at % 5 == 0 or entry["check"] == "includes" else "fail"}
            for at, entry in enumerate(space.queue()[:how_many])
        ]
        space.decide_from(write_lines(Path("decisions.jsonl"), rows), reviewer="earlier")


def first_paint(text, *arguments, starts=5, **options):
    """Seconds until an app shows `text`, as the median of several starts."""
    times = []
    for _ in range(starts):
        start = time.perf_counter()
        with Terminal(*arguments, size=SIZE, **options) as terminal:
            terminal.expect(text)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def until(terminal, keys, text):
    """Milliseconds from pressing `keys` until `text` is painted."""
    # Any sooner, and the key would be taken for a held one.
    terminal.settle(0.3)
    start = time.perf_counter()
    terminal.send(keys)
    terminal.expect(text)
    return (time.perf_counter() - start) * 1000


def key_latency(store, command=None, presses=100):
    """Milliseconds from a decision key until the next item is painted, at the 95th percentile."""
    with Terminal("review", "--store", store, "--as", "bench", size=SIZE, command=command) as terminal:
        terminal.expect("confirm")
        terminal.settle(1)
        # The message line is below the header and the panes, and is drawn after the commit.
        times = [until(terminal, "c", "Saved: confirmed") for _ in range(presses)]
    return statistics.quantiles(times, n=20)[-1]
