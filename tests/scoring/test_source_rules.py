"""A source's own threshold for a trial, under any decisions."""

import random

from support import report, trial

CHECKS = ("k0", "k1", "k2")
TWO_OF_THREE = {"threshold": 0.6, "members": [{"check": name} for name in CHECKS]}


def test_cases_follow_the_sources_threshold_through_every_decision(space, load):
    rng = random.Random(3)
    values = {f"c{n}": [rng.choice(["pass", "pass", "fail", None]) for _ in CHECKS] for n in range(24)}
    ruled = set(list(values)[:18])
    load([trial(case, *given, rollup=TWO_OF_THREE if case in ruled else None) for case, given in values.items()])
    for _ in range(60):
        case, at, value = rng.choice(list(values)), rng.randrange(3), rng.choice(["pass", "fail"])
        space.decide("r", case, 1, CHECKS[at], value)
        values[case][at] = value
        allowed = {name: int(name in ruled) for name in values}
        failed = [name for name, given in values.items() if given.count("fail") > allowed[name]]
        passed = [name for name, given in values.items() if 3 - given.count("pass") <= allowed[name]]
        cases = report(space)["cases"]
        assert (cases["failed_cases"], cases["passed"]) == (sorted(failed), len(passed))
