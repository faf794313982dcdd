"""What `rehear verify` says, for a reader who has never reviewed with rehear."""

from collections.abc import Iterator, Sequence

from rehear.model.text import count, first_few
from rehear.present import words
from rehear.present.gates import gate_title, requirement, value_text
from rehear.scoring.reports.result import RunResult
from rehear.scoring.reports.verification import Verification

_MOST_PROBLEMS_SHOWN = 25
_MOST_GATES_NAMED = 6


def verification_lines(file: str, checked: Verification) -> Iterator[str]:
    """Yield the answer in one line, then the problems, the warnings, what is only on record, and the verdict."""
    yield _first_line(file, checked)
    yield from _bullets(checked.problems[:_MOST_PROBLEMS_SHOWN])
    if len(checked.problems) > _MOST_PROBLEMS_SHOWN:
        yield f"- and {len(checked.problems) - _MOST_PROBLEMS_SHOWN:,} more"
    for warning in checked.warnings:
        yield f"! {warning.text}"
    if on_record := [disclosure.text for disclosure in checked.disclosures if not disclosure.warns]:
        yield from ("", "On record:", *_bullets(on_record))
    if checked.result and (not checked.problems or checked.under_policy):
        yield from ("", *_result_lines(checked.result))
    if held := checked.under_policy:
        yield from _verdict_lines(f"Under your policy, {held.name}", held.result)
    if origin := [*_publisher_lines(checked), *checked.remarks]:
        yield from ("", *origin)


def _first_line(file: str, checked: Verification) -> str:
    if checked.only_falls_short:
        return f"{file} DOES NOT MEET YOUR POLICY."
    if checked.problems:
        return f"{file} DOES NOT HOLD."
    holds = "holds and meets your policy" if checked.under_policy else "holds"
    if checked.warnings:
        return f"{file} {holds}, but with {count(len(checked.warnings), 'warning').upper()}:"
    return f"{file} {holds}: every digest matches, every figure comes out as stated, and there is no warning."


def _bullets(lines: Sequence[str]) -> list[str]:
    return [f"- {line}" for line in lines]


def _publisher_lines(checked: Verification) -> Iterator[str]:
    if checked.publisher:
        yield f"Published on {words.day(checked.published)} under the name {checked.publisher}."
    elif checked.published:
        yield f"Published on {words.day(checked.published)}. It names no publisher."


def _result_lines(result: RunResult) -> Iterator[str]:
    yield f"Run: {result.run}, {count(result.counts.trials, 'trial')}."
    if result.subject:
        yield f"Tested: {', '.join(f'{key} {value}' for key, value in result.subject.items())}."
    yield from _verdict_lines("Under the publisher's policy", result)


def _verdict_lines(title: str, result: RunResult) -> Iterator[str]:
    """Yield a verdict with the count of cases, and under it the gates that are not met."""
    if result.verdict:
        verdict = words.verdict_phrase(result.verdict, settled=result.settled, provisional=result.provisional).text
    else:
        verdict = "no verdict, as " + ("the run is diagnostic" if result.role == "diagnostic" else "no gate applies")
    cases = result.cases
    unknown = f"; {cases.undetermined:,} undetermined" if cases.undetermined else ""
    yield f"{title}: {verdict}. {cases.passed:,} of {count(cases.total, 'case')} pass{unknown}."
    if result.canaries and result.canaries.missed:
        yield f"- The judge missed a known answer ({first_few(result.canaries.missed)}), so it cannot be trusted."
    unmet = [gate for gate in result.gates if gate.outcome != "pass"]
    for gate in unmet[:_MOST_GATES_NAMED]:
        reason = f" Why: {gate.reason}." if gate.reason else ""
        figures = f"{value_text(gate, gate.value, gate.tally)}, needs {requirement(gate)}"
        yield f"- {words.outcome(gate.outcome).text}: {gate_title(gate)} is {figures}.{reason}"
    if len(unmet) > _MOST_GATES_NAMED:
        yield f"- and {count(len(unmet) - _MOST_GATES_NAMED, 'more gate')}"
