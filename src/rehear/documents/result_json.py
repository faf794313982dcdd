"""Every result as the JSON that commands print and that a published result holds.

The keys written here are public: add to them, and never rename or drop one. They are spelt out
so that the classes behind them can change. What is not known is null.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from rehear.documents.modes_json import modes_json
from rehear.model.ledger import Exclusion, Place
from rehear.model.preference import LOSS, TIE, WIN
from rehear.review.audit.auditor import Cost
from rehear.scoring.estimators.intervals import Interval, WrongCount
from rehear.scoring.gates.verdicts import GateResult
from rehear.scoring.judges import Canaries
from rehear.scoring.lead import Shift
from rehear.scoring.reports.claims.finding import Finding
from rehear.scoring.reports.compare import CaseMovement, Comparison
from rehear.scoring.reports.coverage import Coverage, RuleGaps, SuiteCoverage
from rehear.scoring.reports.history import PastRun, last_failure, ranked
from rehear.scoring.reports.judge_cards import JudgeCard
from rehear.scoring.reports.noise import Noise
from rehear.scoring.reports.people import ByView, Pairwise, People
from rehear.scoring.reports.preferences import Preferences
from rehear.scoring.reports.questions import SpotCheck
from rehear.scoring.reports.recount import Recount
from rehear.scoring.reports.result import CaseCounts, Counts, Dimension, Headline, PassFailFigures, RunResult
from rehear.scoring.reports.sample import SampleProgress

Json = dict[str, Any]


def report_json(results: Sequence[RunResult]) -> Json:
    """What `rehear report --json` prints."""
    return {
        "runs": [result_json(result) for result in results],
        "ranking": [result.run for result in ranked(results)],
    }


def result_json(result: RunResult) -> Json:
    """One run of a report, which is also a published result's `result.json`."""
    return {
        "run": result.run,
        "date": result.date,
        "role": result.role,
        "subject": dict(result.subject),
        "differs": result.differs,
        "counts": _counts(result.counts),
        "cases": _cases(result.cases),
        **_figures(result.figures),
        "confusion": {name: {"count": cell.count} for name, cell in result.confusion.items()},
        "gates": [_gate(gate) for gate in result.gates],
        "groups": result.groups,
        "verdict": result.verdict,
        "judge_verdict": result.judge_verdict,
        "provisional": result.provisional,
        "settled": result.settled,
        "audit": result.audit and {"started": result.audit.is_started, "restarts": result.audit.restarts},
        "to_settle": _cost(result.cost),
        "sample": _sample(result.sample),
        "by_check": _figures_by_check(result.by_check),
        "by_label": {
            label: {value: _figures(figures) for value, figures in groups.items()}
            for label, groups in result.by_label.items()
        },
        "dimensions": [_dimension(dimension) for dimension in result.dimensions],
        "preferences": [_preferences(figures) for figures in result.preferences],
        "judges": [_judge(card) for card in result.judges],
        "canaries": _canaries(result.canaries),
        "people": _people(result.people),
        "comparison": _comparison(result.comparison) if result.comparison else None,
        "coverage": _coverage(result.coverage) if result.coverage else None,
        "source_figures": [_source_figure(figure) for figure in result.source_figures],
        "provenance": result.provenance and result.provenance._asdict(),
        "exclusions": [_exclusion(entry) for entry in result.exclusions],
        "baseline_exclusions": [_exclusion(entry) for entry in result.baseline_exclusions],
        "lapsed_exclusions": [{**_exclusion(entry), "changed": changed} for entry, changed in result.lapsed],
        "without_exclusions": _headline(result.without_exclusions) if result.without_exclusions else None,
        "notes": result.notes,
        **modes_json(result.modes),
    }


def queue_entry_json(item: str, place: Place, why: str) -> Json:
    """One entry of what `rehear queue --json` prints."""
    return {
        "item": item,
        "run": place.run,
        "case": place.case,
        "repeat": place.repeat,
        "check": place.check,
        "why": why,
    }


def comparison_json(comparison: Comparison, cases: Sequence[CaseMovement]) -> Json:
    """What `rehear compare --json` prints."""
    return {**_comparison(comparison), "cases": [_case_movement(move) for move in cases]}


def history_json(past: list[PastRun]) -> Json:
    """What `rehear history --json` prints."""
    failed = last_failure(past)
    return {"runs": [_past_run(run) for run in past], "last_failed": _past_run(failed) if failed else None}


def claims_json(checks: Sequence[SpotCheck]) -> Json:
    """What `rehear claims --json` prints."""
    return {"runs": [_spot_check(check) for check in checks]}


def _number(value: Fraction | None) -> float | None:
    return None if value is None else float(value)


def _interval(interval: Interval) -> Json:
    return {"estimate": interval.estimate, "low": interval.low, "high": interval.high}


def _wrong_count(wrong: WrongCount) -> Json:
    return {"estimate": _number(wrong.estimate), "low": wrong.low, "high": wrong.high}


def _counts(counts: Counts) -> Json:
    return {
        "trials": counts.trials,
        "judge_pass": counts.judge_pass,
        "judge_fail": counts.judge_fail,
        "no_answer": counts.no_answer,
        "confirmed": counts.confirmed,
        "overturned": counts.overturned,
        "disputed": counts.disputed,
        "open": counts.open,
        "queued": counts.queued,
        "answered": counts.answered,
        "waiting": counts.waiting,
        "suspects": counts.suspects,
        "crashed": counts.crashed,
        "ungraded": counts.ungraded,
        "unlabelled": counts.unlabelled,
    }


def _cases(cases: CaseCounts) -> Json:
    return {
        "total": cases.total,
        "judge_passed": cases.judge_passed,
        "passed": cases.passed,
        "failed": cases.failed,
        "undetermined": cases.undetermined,
        "low": cases.low,
        "high": cases.high,
        "failed_cases": cases.failed_cases,
        "undetermined_cases": cases.undetermined_cases,
        "excluded": cases.excluded,
    }


def _exclusion(entry: Exclusion) -> Json:
    return {"case": entry.case, "check": entry.check or None, "reviewer": entry.reviewer, "reason": entry.reason}


def _headline(headline: Headline) -> Json:
    rate = headline.pass_rate
    return {
        "cases": _cases(headline.cases),
        "pass_rate": {**_interval(rate), "judge": rate.judge, "final": rate.final},
        "dimensions": [_dimension(dimension) for dimension in headline.dimensions],
        "gates": [_gate(gate) for gate in headline.gates],
        "groups": headline.groups,
        "verdict": headline.verdict,
    }


def _figures(figures: PassFailFigures) -> Json:
    rate = figures.pass_rate
    return {
        "judgements": figures.judgements,
        "reviewed": figures.reviewed,
        "pass_rate": {**_interval(rate), "judge": rate.judge, "final": rate.final},
        "agreement": _interval(figures.agreement),
        "kappa": _interval(figures.kappa),
        "true_pass_rate": _interval(figures.true_pass_rate),
        "true_fail_rate": _interval(figures.true_fail_rate),
        "passes_upheld": _interval(figures.passes_upheld),
        "fails_upheld": _interval(figures.fails_upheld),
        "false_passes": _wrong_count(figures.false_passes),
        "false_fails": _wrong_count(figures.false_fails),
        "interval": figures.interval,
    }


def _figures_by_check(by_check: dict[str, PassFailFigures]) -> Json:
    # Thousands of checks may share a few objects.
    distinct = {id(figures): figures for figures in by_check.values()}
    as_json = {key: _figures(figures) for key, figures in distinct.items()}
    return {check: as_json[id(figures)] for check, figures in by_check.items()}


def _gate(gate: GateResult) -> Json:
    return {
        "measure": gate.measure,
        "name": gate.name,
        "per": gate.per,
        "where": {key: list(values) for key, values in gate.where.items()},
        "group": gate.group,
        "value": _number(gate.value),
        "limit": _number(gate.limit),
        "outcome": gate.outcome,
        "provisional": gate.provisional,
        "settled": gate.settled,
        "judge_value": _number(gate.judge_value),
        "judge_outcome": gate.judge_outcome,
        "estimate": _number(gate.estimate),
        "low": _number(gate.low),
        "high": _number(gate.high),
        "supported": gate.supported,
        "reason": gate.reason,
        "cases": gate.cases,
        "undetermined_cases": gate.undetermined_cases,
        "tally": gate.tally,
        "judge_tally": gate.judge_tally,
    }


def _sample(sample: SampleProgress) -> Json:
    return {
        "seed": sample.seed,
        "seed_by_hand": sample.seed_by_hand,
        "redrawn": sample.redrawn,
        "passes": sample.passes,
        "fails": sample.fails,
        "spot_check": sample.spot_check,
        "fixed": sample.fixed,
        "reviewed_passes": sample.reviewed_passes,
        "bound": float(sample.bound),
        "more_passes": sample.more_passes,
    }


def _dimension(dimension: Dimension) -> Json:
    return {
        "check": dimension.check,
        "scale": dimension.scale,
        "judge": _number(dimension.judge),
        "final": _number(dimension.final),
        "corrected": _interval(dimension.corrected),
        "error": _interval(dimension.error),
        "bias": _interval(dimension.bias),
        "weighted_kappa": dimension.weighted_kappa,
    }


def _preferences(figures: Preferences) -> Json:
    rate = figures.win_rate
    order = figures.order
    return {
        "check": figures.check,
        "tested": figures.tested or None,
        "opponent": figures.opponent or None,
        "judge": _tally(figures.judge_counts),
        "final": _tally(figures.final_counts),
        "win_rate": {**_interval(rate), "judge": rate.judge, "final": rate.final},
        "order": order and {"pairs": order.pairs, "changed": order.changed, "towards_first": order.towards_first},
    }


def _tally(counts: Counter[str | None]) -> Json:
    return {"wins": counts[WIN], "ties": counts[TIE], "losses": counts[LOSS], "no_answer": counts[None]}


def _judge(card: JudgeCard) -> Json:
    return {
        "judge": card.judge,
        "primary_on": card.primary_on,
        "passes": card.passes,
        "fails": card.fails,
        "no_answer": card.no_answer,
        "agreement": _interval(card.agreement),
        "kappa": _interval(card.kappa),
        "true_pass_rate": _interval(card.true_pass_rate),
        "true_fail_rate": _interval(card.true_fail_rate),
        "scores": [
            {
                "check": score.check,
                "judge_mean": score.judge_mean,
                "error": _interval(score.error),
                "bias": _interval(score.bias),
                "weighted_kappa": score.weighted_kappa,
            }
            for score in card.scores
        ],
        "against_primary": [
            {"kind": kind.kind, "judgements": kind.judgements, "same": kind.same} for kind in card.against_primary
        ],
        "mends": card.mends,
        "breaks": card.breaks,
        "noise": [_noise(noise) for noise in card.noise],
        "canaries": _canaries(card.canaries),
    }


def _noise(noise: Noise) -> Json:
    return {
        "scale": noise.scale,
        "answers": noise.answers,
        "mean_sd": noise.mean_sd,
        "median_sd": noise.median_sd,
        "worst_sd": noise.worst_sd,
        "mean_range": noise.mean_range,
        "worst_range": noise.worst_range,
        "off_zero": noise.off_zero,
    }


def _canaries(canaries: Canaries | None) -> Json | None:
    return {"total": canaries.total, "missed": canaries.missed} if canaries else None


def _people(people: People) -> Json:
    return {
        "items": people.items,
        "percent": people.percent,
        "kappa": people.kappa,
        "alpha": people.alpha,
        "alpha_by_check": people.alpha_by_check,
        "pairs": [_pair(pair) for pair in people.pairs],
        "judge": [_pair(pair) for pair in people.judge],
        "reviewers": [
            {
                "reviewer": progress.reviewer,
                "roles": list(progress.roles),
                "answers": progress.answers,
                "overturns": progress.overturns,
                "unsure": progress.unsure,
                "adjudications": progress.adjudications,
            }
            for progress in people.reviewers
        ],
        "blind": _by_view(people.blind),
        "sighted": _by_view(people.sighted),
    }


def _pair(pair: Pairwise) -> Json:
    return {
        "first": pair.first,
        "second": pair.second,
        "items": pair.items,
        "percent": pair.percent,
        "kappa": pair.kappa,
    }


def _by_view(view: ByView | None) -> Json | None:
    if view is None:
        return None
    return {"answers": view.answers, "agreement": _interval(view.agreement), "kappa": _interval(view.kappa)}


def _cost(cost: Cost | None) -> Json | None:
    return cost and {"roughly": cost.roughly, "at_most": cost.at_most}


def _shift(shift: Shift) -> Json:
    return {"fell": shift.fell, "rose": shift.rose, "same": shift.same, "unknown": shift.unknown, "p": shift.chance}


def _comparison(comparison: Comparison) -> Json:
    verdict = comparison.verdict
    return {
        "run": comparison.run,
        "baseline": comparison.baseline,
        "outcome": verdict.outcome,
        "settled": verdict.settled,
        "leader": {"after": comparison.run, "before": comparison.baseline}.get(verdict.leader or ""),
        "doubt": verdict.doubt or None,
        "fell": verdict.as_reviewed.fell,
        "rose": verdict.as_reviewed.rose,
        "as_reviewed": _shift(verdict.as_reviewed),
        "by_judge": _shift(verdict.by_judge),
        "reviewed_in_one": verdict.reviewed_in_one,
        "to_settle": _cost(verdict.cost),
        "dimensions": [
            {
                "check": move.check,
                "before": _number(move.before),
                "after": _number(move.after),
                "change": _number(move.change),
                "audited": _interval(move.corrected),
                "better": move.better,
                "claimed": move.beyond_noise,
            }
            for move in comparison.dimensions
        ],
        "notes": comparison.notes,
    }


def _case_movement(move: CaseMovement) -> Json:
    return {
        "case": move.case,
        "check": move.check,
        "before": float(move.before),
        "after": float(move.after),
        "gain": float(move.gain),
    }


def _coverage(coverage: Coverage) -> Json:
    return {
        "covered": [
            {
                "rule": rule.rule,
                "text": rule.text,
                "cases": rule.cases,
                "passed": rule.passed,
                "failed_cases": rule.failed_cases,
                "outcome": rule.outcome,
            }
            for rule in coverage.covered
        ],
        **_rule_gaps(coverage),
    }


def suite_coverage_json(coverage: SuiteCoverage, not_counted: list[str]) -> Json:
    """Return what `rehear coverage --json` prints."""
    return {
        "covered": [
            {"rule": rule.rule, "text": rule.text, "cases": len(rule.cases), "case_names": rule.cases}
            for rule in coverage.covered
        ],
        **_rule_gaps(coverage),
        "not_counted": not_counted,
    }


def _rule_gaps(coverage: RuleGaps) -> Json:
    return {
        "uncovered": coverage.uncovered,
        "unknown": coverage.unknown,
        "unchecked": coverage.unchecked,
        "ambiguous": coverage.ambiguous,
        "files": [{"file": file.file, "rules": file.rules, "covered": file.covered} for file in coverage.files],
    }


def _source_figure(figure: Recount) -> Json:
    return {
        "name": figure.name,
        "claimed": float(figure.claimed),
        "recounted": _number(figure.recounted),
        "final": _number(figure.final),
        "agrees": figure.agrees,
        "ends": [float(end) for end in figure.ends] if figure.ends else None,
        "of_one_case": figure.of_one_case,
    }


def _past_run(run: PastRun) -> Json:
    return {
        "run": run.run,
        "date": run.date,
        "verdict": run.verdict,
        "provisional": run.provisional,
        "settled": run.settled,
        "failed_gates": [_gate(gate) for gate in run.failed_gates],
        "means": {check: float(mean) for check, mean in run.means.items()},
        "subject": dict(run.subject),
        "differs": run.differs,
        "exclusions": [_exclusion(entry) for entry in run.exclusions],
    }


def _spot_check(check: SpotCheck) -> Json:
    return {
        "run": check.run,
        "findings": [_finding(finding) for finding in check.findings],
        "left_out": check.left_out,
        "notes": check.notes,
        "reach": [
            {"side": reach.side, "sampled": reach.sampled, "size": reach.size, "bound": reach.bound}
            for reach in check.reach
        ],
        "answers": [
            {"question": answer.question, "answer": answer.answer, "worrying": answer.worrying, "run": answer.run}
            for answer in check.answers
        ],
    }


def _finding(finding: Finding) -> Json:
    reviewed = finding.reviewed
    return {
        "kind": finding.kind,
        "about": finding.about,
        "claimed": finding.claimed,
        "recounted": finding.recounted,
        "reviewed": _interval(reviewed) if isinstance(reviewed, Interval) else reviewed,
        "status": finding.status,
        "why": finding.why,
        "basis": finding.basis,
        "with_overrides": finding.with_overrides,
    }
