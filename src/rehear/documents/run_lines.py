"""The shapes of a run file's lines.

The published JSON Schema, `store/run-file.schema.json`, is made from these classes, docstrings included.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, WrapValidator
from pydantic_core.core_schema import ValidatorFunctionWrapHandler

from rehear.files.json_data import as_text
from rehear.model.base import Text, Texts
from rehear.model.records import Check, Figure, Rating, Rollup
from rehear.model.scale import Number

Name = Annotated[Text, Field(min_length=1)]
Prose = Annotated[str, BeforeValidator(as_text, json_schema_input_type=Any)]
"""Free text. Any other JSON value is taken as its JSON."""
Count = Annotated[int, Field(ge=0, lt=2**31)]
Hash = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]


def _none_if_invalid(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


_IF_VALID = WrapValidator(_none_if_invalid)
"""For a key that release 1 ignored. A user's file may have it with another meaning, and must still import."""


class Line(BaseModel):
    """Keeps unknown keys, so that an import can name them in a note, and keep their line."""

    model_config = ConfigDict(extra="allow", use_attribute_docstrings=True)


class GradeLine(Line):
    """One judge's answer to one check. It has a `value` or an `error`."""

    check: Name
    question: Text | None = None
    """Defaults to the check's name."""
    about: Prose = ""
    """The passage that the question is about."""
    scale: list[Text] | None = Field(default=None, min_length=2)
    """`[lowest, highest]`, or a list of labels. Without it: pass/fail, or guessed from the numbers."""
    assumed_scale: tuple[Number, Number] | None = None
    """A range that someone assumed. Changing it later detaches no decision."""
    guidance: Prose = ""
    """What the rubric rewards, for a judge."""
    unfounded: bool = False
    pass_at: Number | None = None
    lower_is_better: bool | None = None
    passing: Texts = ()
    """The labels that pass."""
    judge: Name = "judge"
    kind: Literal["model", "code"] = "model"
    judge_repeat: Count = 1
    temperature: float | None = None
    noise: bool = False
    """A repeat made only to measure the judge's spread."""
    value: Any = None
    """`pass`, `fail`, `partial`, a boolean, a number or a label."""
    error: Prose = ""
    reason: Prose = ""
    quote: Prose = ""
    """The judge's evidence from the transcript."""
    raw: Prose = ""
    """The score from which the value was drawn."""
    proposal: Prose = ""
    """New wording that the judge proposes for the passage."""
    earlier_checks: Annotated[tuple[Hash, ...] | None, _IF_VALID] = None
    """In a published result: the hashes of this check as earlier releases read it."""
    withheld: Annotated[Hash | None, _IF_VALID] = None
    """In a published result that leaves the question out: the hash of the check."""


class TrialLine(Line):
    """One attempt at a case."""

    run: Name | None = None
    """Defaults to the file's stem."""
    case: Name
    repeat: Count = 1
    labels: dict[str, Texts] | None = None
    task: Annotated[str | None, _IF_VALID] = None
    """What the agent was asked. Defaults to the first user message."""
    messages: list[dict[str, Any]] | None = None
    """OpenAI chat messages or Responses items, or Anthropic messages. One may name its `agent` and have a `warning`."""
    files: dict[str, Prose] | None = None
    reference: Prose = ""
    error: Prose = ""
    """What ended the trial early."""
    warnings: Annotated[tuple[str, ...] | None, _IF_VALID] = None
    """What a reviewer should know of how it ended, such as a limit that it reached."""
    grades: list[GradeLine] | None = None
    known: dict[str, Any] | None = None
    """The right value by check. It makes the trial a canary, which tests the judge and is not scored."""
    ratings: tuple[Rating, ...] = ()
    rollup: Rollup | None = None
    asks: tuple[Check, ...] = ()
    """Checks for `rehear judge` to grade."""
    withheld: str = ""
    """In a published result without transcripts: the hash of this one."""
    earlier_evidence: Annotated[tuple[Hash, ...] | None, _IF_VALID] = None
    """In a published result: the hashes of this transcript as earlier releases read it."""


class RunLine(Line):
    """A line without `case` describes its run."""

    run: Name | None = None
    date: Text = ""
    subject: dict[str, Prose] = Field(default_factory=dict)
    """What was tested: model, host, versions."""
    role: Literal["scored", "diagnostic"] = "scored"
    description: Prose = ""
    repeats: Count | None = None
    checks: tuple[str, ...] = ()
    """The checks that every trial should have."""
    cases: tuple[Text, ...] = ()
    """The cases that the run should have."""
    figures: tuple[Figure, ...] = ()
    """Totals that the source claims."""
    notes: tuple[str, ...] = ()


_LATER_KEYS = frozenset(("task", "warnings", "earlier_evidence", "earlier_checks", "withheld"))
"""The keys that are read only if they are valid."""
SURE_GRADE_KEYS = frozenset(GradeLine.model_fields) - _LATER_KEYS
"""The keys of a grade that are always read."""


def unread_keys(line: Line, data: dict[str, Any]) -> list[str]:
    """Return the keys of a line, or of one grade on it, that were not read. `data` is what it was made from."""
    keys = list(line.model_extra or ())
    if not _LATER_KEYS.isdisjoint(data):
        keys += [key for key in data if key in _LATER_KEYS and data[key] and getattr(line, key) is None]
    return keys


def json_schema() -> dict[str, Any]:
    return {"title": "A line of a rehear run file", **TypeAdapter(TrialLine | RunLine).json_schema()}


FINAL_KEYS = ("final_verdict", "final_value", "final_reviewer", "final_reason", "final_time")
"""The keys that write-back adds to a grade, or the columns that it adds to a table."""
