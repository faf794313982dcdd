"""100,000 scores that all differ, and 25,000 checks that do, beside as many pass/fail judgements."""

import random
import shutil
from pathlib import Path

from measuring import REHEAR, SIZE, first_paint, key_latency, measure, release_1, row, until
from support import Terminal, trial, write_lines

POLICY = "gates: [{measure: mean, at_least: 0.6}, {measure: mean, per: check, at_least: 0.6}]"
TARGET = "ratio at most 2"
CHECKS_A_TRIAL = 5


def source(judgements, differing):
    """One judgement in ten fails."""
    rng = random.Random(0)

    def grade(case, number):
        passes = rng.random() >= 0.1
        score = round(rng.uniform(0.5, 1) if passes else rng.uniform(0, 0.49), 9)
        return {
            "check": f"check-{case}-{number}" if differing == "checks" else f"check-{number}",
            "value": score if differing == "scores" else "pass" if passes else "fail",
        }

    cases = range(judgements // CHECKS_A_TRIAL)
    lines = [trial(f"case-{case}", *(grade(case, number) for number in range(CHECKS_A_TRIAL))) for case in cases]
    return write_lines(Path(f"{judgements}-{differing}.jsonl"), lines)


def seconds_of_commands(rehear, file, *options):
    shutil.rmtree("values", ignore_errors=True)
    commands = {
        "`import`": ("import", file, *options),
        "`queue`": ("queue",),
        "`report`": ("report",),
        "`report --json`": ("report", "--json"),
    }
    return {work: measure(*rehear, *command, "--store", "values").seconds for work, command in commands.items()}


def costs(file, *options):
    """Each piece of work with its figure and unit."""
    figures = {work: (seconds, "s") for work, seconds in seconds_of_commands(REHEAR, file, *options).items()}
    figures["open"] = first_paint("Check", "review", "--store", "values", starts=3), "s"
    with Terminal("review", "--store", "values", size=SIZE) as terminal:
        terminal.expect("confirm")
        figures["the results page"] = until(terminal, "r", "judgements passing"), "ms"
    figures["decision key, p95"] = key_latency("values", presses=20), "ms"
    return figures


def run():
    Path("per-check.yaml").write_text(POLICY)
    for judgements, differing in ((100_000, "scores"), (25_000, "checks")):
        file, plain_file = source(judgements, differing), source(judgements, "nothing")
        for gates, options in (("", ()), (", with gates", ("--policy", "per-check.yaml"))):
            title = f"{judgements:,} different {differing}{gates}"
            ours, plain = costs(file, *options), costs(plain_file, *options)
            for work, (figure, unit) in ours.items():
                row(f"{work}, {title}", figure, unit, beside=plain[work][0], of="pass/fail", target=TARGET)
            # With a gate for each of 25,000 checks, release 1 takes many minutes.
            if not options and release_1():
                for work, seconds in seconds_of_commands(release_1(), file).items():
                    row(f"{work}, {title}", ours[work][0], "s", beside=seconds, of="release 1")
