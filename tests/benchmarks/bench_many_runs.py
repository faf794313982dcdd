"""400 runs of 20 trials beside 40, and beside release 1: with no policy, and with one run as the others' baseline."""

import random
import shutil
from pathlib import Path

from measuring import REHEAR, first_paint, key_latency, measure, release_1, row
from support import score, trial, write_lines

FEW, MANY = 40, 400
POLICY = "baseline: v000\ngates: [{measure: pass_share, at_least: 0.5}, {measure: drop, at_most: 0.1}]"
COMMANDS = ("sample", "report", "history", "queue")
IN_STEP = f"ratio at most {MANY // FEW}"


def sources(runs):
    """A file for each run. A trial has a pass/fail check and a score."""
    rng = random.Random(0)
    folder = Path(f"{runs}-runs")
    folder.mkdir()
    for name in (f"v{number:03}" for number in range(runs)):
        lines = [
            trial(f"case-{case}", rng.choice(["pass", "pass", "fail"]), score("tone", rng.randint(1, 5)), run=name)
            for case in range(20)
        ]
        write_lines(folder / f"{name}.jsonl", lines)
    return folder


def seconds_of_commands(rehear, folder, store, commands, *options):
    shutil.rmtree(store, ignore_errors=True)
    seconds = {"import": measure(*rehear, "import", folder, "--store", store, *options).seconds}
    return seconds | {command: measure(*rehear, command, "--store", store).seconds for command in commands}


def run():
    folders = {runs: sources(runs) for runs in (FEW, MANY)}
    Path("baseline.yaml").write_text(POLICY)
    for title, options in (("", ()), (" with a baseline", ("--policy", "baseline.yaml"))):
        few, many = (seconds_of_commands(REHEAR, folders[runs], f"s{runs}", COMMANDS, *options) for runs in folders)
        work = f"{MANY} runs{title}"
        for command, seconds in many.items():
            row(f"`{command}`, {work}", seconds, "s", beside=few[command], of=f"{FEW} runs", target=IN_STEP)
        few_paint, paint = (first_paint("Check", "review", "--store", f"s{runs}", starts=3) for runs in folders)
        row(f"open {work}", paint, "s", beside=few_paint, of=f"{FEW} runs", target=IN_STEP)
        if options:
            few_key, key = (key_latency(f"s{runs}", presses=20) for runs in folders)
            row(f"decision key, p95, {work}", key, "ms", beside=few_key, of=f"{FEW} runs", target="ratio about 1")
        elif release_1():
            # Release 1 takes minutes over the many runs, or with a baseline.
            earlier = seconds_of_commands(release_1(), folders[FEW], "earlier", ("sample", "report", "queue"))
            for command, seconds in earlier.items():
                row(f"`{command}`, {FEW} runs", few[command], "s", beside=seconds, of="release 1")
