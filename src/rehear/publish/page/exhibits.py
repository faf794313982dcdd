"""The appendix: the transcripts behind the judgements that failed, were reversed or had an answer changed."""

from collections.abc import Iterator

from rehear.model.records import Trial
from rehear.model.text import count, first_few
from rehear.publish.page.answers import answers_said, said
from rehear.publish.page.contents import Contents, Exhibit, Judgement
from rehear.publish.page.figures import value_word
from rehear.publish.page.markup import Html, definitions, paragraph, section, sentences, tag
from rehear.publish.turns import speaker_of, text_of
from rehear.publish.withholding import WITHHELD

_LONGEST_TURN = 8000
"""A turn or a file is cut short after this many characters."""
_MOST_CHECKS_NAMED = 3


def exhibits_section(contents: Contents) -> Html:
    if not contents.exhibits:
        return Html()
    shown = sum(len(exhibit.judgements) for exhibit in contents.exhibits)
    total = shown + contents.exhibits_left_out
    cut_short = f"Only {shown:,} shown here, to keep the page short, with reversals first. The zip file holds all."
    return section(
        "Appendix: fails and reversals",
        sentences(
            f"{count(total, 'judgement')} failed, had the judge's mark reversed, or had a person's answer changed.",
            cut_short if contents.exhibits_left_out else "",
            "" if contents.manifest.transcripts else "The transcripts and the judge's reasons are withheld.",
        ),
        paragraph("They are not printed. They can be read on a screen, in this page's file.", css="on-paper"),
        tag("div", *map(_exhibit, contents.exhibits), css="on-screen"),
    )


def _exhibit(exhibit: Exhibit) -> Html:
    trial = exhibit.trial
    checks = first_few((f"{each.place.check}: {_ending(each)}" for each in exhibit.judgements), _MOST_CHECKS_NAMED)
    summary = tag("summary", tag("b", f"{trial.case}, repeat {trial.repeat}"), " ", tag("span", checks, css="quiet"))
    turns = [(speaker, _cut_short(text)) for speaker, text in _turns(trial)] if not trial.withheld else []
    transcript = definitions(turns, css="transcript") if turns else ""
    return tag("details", summary, *(_marks(trial, judgement) for judgement in exhibit.judgements), transcript)


def _ending(judgement: Judgement) -> str:
    value = value_word(judgement.value, judgement.scale)
    by_judge = judgement.scale.passes(judgement.judge_value)
    is_reversed = by_judge is not None and by_judge != judgement.scale.passes(judgement.value)
    return f"reversed to {value}" if is_reversed else value


def _marks(trial: Trial, judgement: Judgement) -> Html:
    """Return a check's question, and what the judges and people said of it."""
    grades = [grade for grade in trial.grades if grade.check.name == judgement.place.check and not grade.noise]
    by_judges = [
        said(grade.judge, value_word(grade.value, judgement.scale), "automatic judge", grade.reason or grade.error)
        for grade in grades
        if not grade.is_blank
    ]
    passage = grades[0].check.about if grades else ""
    return tag(
        "div",
        paragraph(judgement.question, css="question"),
        paragraph("About the passage: ", tag("q", passage)) if passage not in ("", WITHHELD) else "",
        *by_judges,
        answers_said(judgement, judgement.answers),
        css="marks",
    )


def _turns(trial: Trial) -> Iterator[tuple[str, str]]:
    if trial.task:
        yield "task", trial.task
    yield from ((speaker_of(message), text_of(message)) for message in trial.messages)
    yield from trial.files.items()
    if trial.reference:
        yield "expected answer", trial.reference
    if trial.error:
        yield "error", trial.error
    yield from (("warning", warning) for warning in trial.warnings)


def _cut_short(text: str) -> str:
    rest = len(text) - _LONGEST_TURN
    return f"{text[:_LONGEST_TURN]} [and {count(rest, 'more character')}, in the zip file]" if rest > 0 else text
