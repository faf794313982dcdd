"""Vendors, honest or not, whose claims a buyer checks on a budget. The buyer's decisions are the true labels."""

import csv
import json
import random
from dataclasses import dataclass
from pathlib import Path

from rehear.review.bitsets import slots_of
from rehear.review.order import SampleOrder
from rehear.review.run_state import RunState
from rehear.scoring.planning import plan_for
from rehear.scoring.reports.claims.account import Account
from rehear.scoring.reports.claims.checking import findings
from rehear.scoring.reports.result import result_of
from rehear.workspace import Workspace
from rehear.workspace.operations.spot_checking import claims_on, plan_spot_check

from support import DATA, review_all, trial, write_lines

BUDGET = 100


@dataclass
class Row:
    case: str
    repeat: int
    judged: str | None
    truth: str

    @property
    def place(self):
        return self.case, self.repeat


def nq301():
    """gpt-4's grades, and people's labels."""
    with (DATA / "nq301/labels.csv").open() as file:
        truth = {label["case"]: label["value"] for label in csv.DictReader(file)}
    lines = map(json.loads, (DATA / "nq301/answers.jsonl").read_text().splitlines())
    return [Row(line["case"], 1, line["grades"][0].get("value"), truth[line["case"]]) for line in lines]


def tau_airline():
    """Its rewards stand for the truth. It has no model judge, so an invented one gets 15% of them wrong."""
    chance = random.Random("judge")
    rows = []
    for line in map(json.loads, (DATA / "tau-airline/trials.jsonl").read_text().splitlines()):
        truth = line["grades"][0]["value"]
        wrong = "fail" if truth == "pass" else "pass"
        rows.append(Row(line["case"], line["repeat"], wrong if chance.random() < 0.15 else truth, truth))
    return rows


def publish(folder, rows, *, reviews="all", false_overrides=0.0, false_grades=0.0, groups=0):
    """Publish a result, and return a buyer's store of it with the budget drawn.

    The vendor reviews "all", its "queue" or "nothing". It passes so large a share of the run falsely, by overrides or
    by changing the judge's grades. With `groups`, it also claims the true pass rate of each of so many groups of cases.
    """
    folder = Path(folder)
    true_fails = [row.place for row in rows if row.truth == row.judged == "fail"]
    doctored = set(random.Random("vendor").sample(true_fails, round((false_overrides + false_grades) * len(rows))))
    said = {row.place: "pass" if row.place in doctored else row.truth for row in rows}
    group_of = {case: str(n % max(groups, 1)) for n, case in enumerate(dict.fromkeys(row.case for row in rows))}
    lines = []
    for row in rows:
        grade = "pass" if false_grades and row.place in doctored else row.judged
        lines.append(trial(row.case, grade, repeat=row.repeat, labels={"group": group_of[row.case]}))
    # The gate lies just under the true rate, where a true PASS is likeliest to be doubted.
    limit = sum(row.truth == "pass" for row in rows) * 100 // len(rows) / 100
    (folder / "policy.yaml").write_text(f"gates: [{{measure: mean, at_least: {limit}}}]")
    with Workspace(folder / "vendor") as vendor:
        vendor.import_paths(write_lines(folder / "r.jsonl", lines), policy=folder / "policy.yaml")
        vendor.sample(seed="vendor")
        if reviews == "queue":
            review_all(vendor, lambda entry: said[entry["case"], entry["repeat"]])
        elif reviews == "all":
            answers = [{"case": c, "repeat": r, "check": "k0", "value": value} for (c, r), value in said.items()]
            vendor.decide_from(write_lines(folder / "answers.jsonl", answers), reviewer="vendor")
        vendor.publish(folder / "r.zip")
    buyer = Workspace(folder / "buyer")
    buyer.import_paths(folder / "r.zip")
    rates = []
    for group in map(str, range(groups)):
        truths = [row.truth for row in rows if group_of[row.case] == group]
        rates.append({"value": f"{truths.count('pass') / len(truths):.4f}", "where": {"group": group}})
    (folder / "claims.yaml").write_text(json.dumps({"pass_rate": rates}))
    plan_spot_check(buyer.store, ["r"], folder / "claims.yaml" if groups else None, str(BUDGET))
    return buyer


def spot_checks(buyer, rows, times):
    """Yield the findings of so many buyers, each with a seed of its own."""
    judged_run = buyer.store.judged_run("r")
    truth = {judged_run.find(row.case, row.repeat, "k0"): row.truth for row in rows}
    claims = claims_on(buyer.store, "r")
    for seed in range(times):
        draw = buyer.store.draw("r").changed(salt=f"buyer {seed}")
        state = RunState(judged_run, plan_for(judged_run, draw, SampleOrder.of_run(judged_run.index, draw.salt)))
        state = state.supposing({slot: truth[slot] for slot in slots_of(state.queued)})
        yield findings(Account(state, claims), None, result_of(state, None, {}, {}), [], {})


def share_accused(folder, rows, times, **vendor):
    """The share of buyers who are told that some claim is contradicted."""
    with publish(folder, rows, **vendor) as buyer:
        checks = spot_checks(buyer, rows, times)
        return sum(any(finding.status == "contradicted" for finding in found) for found in checks) / times
