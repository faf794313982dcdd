"""The page of a run's result: verdict, gates and corrected figures. Plain words come first, and figures second."""

from collections.abc import Iterator, Mapping

from rehear.model.text import count, first_few
from rehear.present import words
from rehear.present.exclusions import exclusion_sections, exclusion_sentences
from rehear.present.gates import gate_title, gates_section
from rehear.present.page import Page, Section, Span
from rehear.present.preferences import win_rate_sections
from rehear.present.rates import MOST_GROUPS_SHOWN, label_sections, pass_rate_section, scores_section
from rehear.present.source_totals import source_mismatches
from rehear.scoring.reports.result import RunResult

_MOST_CAUSES_NAMED = 3
_MOST_VERSIONS_NAMED = 4


def verdict_page(result: RunResult, *, tells_settled: bool = True) -> Page:
    """Return a run's result in full. The summary is always the first section.

    Without `tells_settled` it is worded as the pages of published formats 1 and 2 were, so as to check those.
    """
    sections = [_summary_section(result, tells_settled), gates_section(result, tells_settled=tells_settled)]
    sections += exclusion_sections(result)
    if result.figures.judgements:
        sections += win_rate_sections(result)
        sections += [pass_rate_section(result), scores_section(result), *label_sections(result)]
    sections.append(_notes_section(result))
    return [section for section in sections if section.sentences or section.rows]


def not_held(tested: Mapping[str, str], differs: Mapping[str, str]) -> str:
    """List the current versions that a result does not hold for, each beside the one that was tested."""
    versions = [f"{key} {value} (tested: {tested.get(key, 'not recorded')})" for key, value in differs.items()]
    return first_few(versions, _MOST_VERSIONS_NAMED)


def _summary_section(result: RunResult, tells_settled: bool) -> Section:
    """Return the result in a few sentences. The last one says when the run was made and what it tested."""
    sentences = [*_verdict_sentences(result, tells_settled), *_group_sentences(result)]
    if result.differs:
        sentences.append(Span(f"This result does not hold for {not_held(result.subject, result.differs)}.", "bad"))
    sentences += _review_sentences(result)
    if result.cases.total and result.figures.judgements:
        sentences.append(_cases_sentence(result))
    sentences += exclusion_sentences(result)
    sentences.append(Span(_about_the_run(result), "dim"))
    return Section(result.run, sentences)


def _verdict_sentences(result: RunResult, tells_settled: bool) -> Iterator[str | Span]:
    """Yield the verdict with its cause, and the judge's own verdict if the review changed it."""
    if result.role == "diagnostic":
        yield Span("A diagnostic run: it has no verdict, and enters no headline.", "warn")
    elif result.verdict:
        verdict = words.verdict_phrase(result.verdict, settled=result.settled, provisional=result.provisional)
        if not tells_settled:
            verdict = words.outcome(result.verdict)
            verdict = verdict._replace(text=f"{verdict.text}, {'provisional' if result.provisional else 'final'}")
        yield Span(f"{verdict.text}. {_cause_of_verdict(result)}", verdict.tone)
        anything_decided = result.counts.confirmed or result.counts.overturned
        if anything_decided and result.judge_verdict != result.verdict:
            judge_verdict = result.judge_verdict or "undetermined"
            yield f"On the judge's values alone it would be {judge_verdict.upper()}."


def _cause_of_verdict(result: RunResult) -> str:
    if result.canaries and result.canaries.missed:
        missed = first_few(result.canaries.missed, _MOST_CAUSES_NAMED)
        return f"The judge missed a known answer ({missed}), so it cannot be trusted."
    if result.verdict == "pass":
        return "No gate fails." if result.provisional else "Every gate holds."
    titles = [gate_title(gate) for gate in result.gates if gate.outcome == result.verdict]
    gates = first_few(titles, _MOST_CAUSES_NAMED)
    return f"Not met: {gates}." if result.verdict == "fail" else f"Not settled: {gates}."


def _group_sentences(result: RunResult) -> Iterator[str]:
    """Yield each group's verdict, as in `By country: FR FAIL, US PASS.`"""
    for label, groups in result.groups.items():
        if label != "check" and len(groups) <= MOST_GROUPS_SHOWN:
            verdicts = ", ".join(f"{group} {words.outcome(verdict).text}" for group, verdict in groups.items())
            yield f"By {label}: {verdicts}."


def _review_sentences(result: RunResult) -> Iterator[str | Span]:
    """Yield how far the review has got, and what keeps the result provisional."""
    counts = result.counts
    if counts.queued:
        progress = f"{counts.queued - counts.open:,} of {count(counts.queued, 'queued judgement')} decided"
        if counts.open and not result.provisional:
            yield f"The audit has settled every gate, with {progress}."
        elif counts.open:
            disputes = f", {counts.disputed:,} of them disputed" if counts.disputed else ""
            yield Span(f"Provisional: {progress}, {counts.open:,} open{disputes}.", "warn")
        else:
            yield f"The queue is done: {progress}."
    if result.sample.spot_check and result.provisional:
        yield Span("Provisional: this is a spot-check, so some fails stay unreviewed.", "warn")
    elif result.provisional and not counts.open:
        yield Span("Provisional: the baseline's review is not finished.", "warn")
    if counts.confirmed or counts.overturned:
        yield f"People confirmed {count(counts.confirmed, 'verdict')} and overturned {counts.overturned:,}."


def _cases_sentence(result: RunResult) -> str:
    cases = result.cases
    unknown = f"; {cases.undetermined:,} undetermined" if cases.undetermined else ""
    by_judge = "" if result.counts.ungraded else f" (the judge passed {cases.judge_passed:,})"
    return f"{cases.passed:,} of {count(cases.total, 'case')} pass{by_judge}{unknown}."


def _about_the_run(result: RunResult) -> str:
    parts = []
    if result.date:
        parts.append(words.day(result.date))
    parts.append(count(result.counts.trials, "trial"))
    if result.subject:
        tested = ", ".join(f"{key} {value}" for key, value in result.subject.items())
        parts.append(f"tested: {tested}")
    return " · ".join(parts)


def _notes_section(result: RunResult) -> Section:
    return Section("Assumptions and notes", notes_on_result(result))


def notes_on_result(result: RunResult) -> list[str]:
    notes = [*result.notes, *source_mismatches(result.source_figures)]
    for figure in result.source_figures:
        if figure.recounted is None:
            notes.append(f"The source claims {float(figure.claimed):.4g} for {figure.name}, with no rows to recount.")
    if result.sample.seed_by_hand:
        notes.append("The sample's seed was chosen by hand.")
    if result.sample.redrawn:
        notes.append(f"The sample was drawn again, {count(result.sample.redrawn, 'time')}.")
    if result.audit and result.audit.restarts:
        again = count(result.audit.restarts, "time")
        notes.insert(0, f"The audit was started again on the same run, {again}. Each adds 2.5% to the chance of error.")
    if result.figures.judgements and not result.gates and result.role == "scored":
        notes.append("There is no verdict, as no gate applies. Give a policy with `rehear policy FILE`.")
    return notes
