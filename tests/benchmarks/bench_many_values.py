"""100,000 scores that all differ, and 25,000 checks that do, beside as many pass/fail judgements."""

import random
from pathlib import Path

from measuring import REHEAR, SIZE, first_paint, key_latency, measure, row, until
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


def seconds_of(store, *command):
    return measure(*REHEAR, *command, "--store", store).seconds, "s"


def seconds_to_open(store):
    return first_paint("Check", "review", "--store", store, starts=3), "s"


def costs(file, store):
    """Each piece of work with its figure and unit."""
    figures = {"`import`": seconds_of(store, "import", file)}
    for command in ("queue", "report", "report --json"):
        figures[f"`{command}`"] = seconds_of(store, *command.split())
    figures["open"] = seconds_to_open(store)
    with Terminal("review", "--store", store, size=SIZE) as terminal:
        terminal.expect("confirm")
        figures["the results page"] = until(terminal, "r", "judgements passing"), "ms"
    figures["decision key, p95"] = key_latency(store, presses=20), "ms"

    measure(*REHEAR, "policy", "per-check.yaml", "--store", store)
    figures["`report` with a gate per check"] = seconds_of(store, "report")
    figures["open with a gate per check"] = seconds_to_open(store)
    return figures


def run():
    Path("per-check.yaml").write_text(POLICY)
    for judgements, differing in ((100_000, "scores"), (25_000, "checks")):
        ours, plain = (costs(source(judgements, what), f"{judgements}-{what}") for what in (differing, "nothing"))
        for work, (figure, unit) in ours.items():
            title = f"{work}, {judgements:,} different {differing}"
            row(title, figure, unit, beside=plain[work][0], of="pass/fail", target=TARGET)
