"""A question, a grade and a rating in full, as plain text."""

from collections.abc import Iterable

from rehear.model.details import Detail
from rehear.model.records import Check, Grade, Rating
from rehear.model.scale import Scale
from rehear.present import words


def labelled(entries: Iterable[tuple[str, str]]) -> str:
    """Return a line for each entry that has a text, as `Label: text`. A text of several lines starts on its own."""
    return "\n".join(f"{label}:\n{text}" if "\n" in text else f"{label}: {text}" for label, text in entries if text)


def question_text(check: Check, scale: Scale | None) -> str:
    """Return a check's question, with its name, the passage that it is about, its scale and its guidance."""
    about = labelled(
        [
            ("Check", check.name),
            ("About", check.about),
            ("Scale", scale.describe() if scale else ""),
            ("Guidance", check.guidance),
        ]
    )
    question = "The question was left out of the published result." if check.withheld else check.question
    return f"{question}\n\n{about}"


def grade_detail(grade: Grade, judge: str, scale: Scale) -> Detail:
    """Return all that a grade holds, under a title with its value and with `judge` as the judge's name."""
    value = words.value_word(grade.value, scale.passes(grade.value))
    remarks = [
        "by code" if grade.kind == "code" else "",
        f"repeat {grade.judge_repeat}" if grade.judge_repeat > 1 else "",
        "" if grade.temperature is None else f"temperature {grade.temperature:g}",
        "to measure noise" if grade.noise else "",
    ]
    about = labelled(
        [
            ("Error", grade.error),
            ("Quote", grade.quote),
            ("Proposed wording", grade.proposal),
            ("The source's own score", grade.raw),
        ]
    )
    text = "\n\n".join(filter(None, (grade.reason, about))) or "The judge gave no reason."
    return Detail(f"Grade by {', '.join(filter(None, (judge, *remarks)))}: {value}", text, (grade.check.name,))


def rating_detail(rating: Rating) -> Detail:
    """Return a person's mark that came inside the source."""
    entries = [("Check", rating.check), ("By", rating.author), ("Value", rating.value), ("Reason", rating.reason)]
    return Detail("Rating in the source, not counted", labelled(entries))
