"""One sentence on how two trials differ."""

from rehear.model.records import Trial
from rehear.model.text import first_few
from rehear.review.alignment import Alignment, Pair, Weight
from rehear.review.steps import Step
from rehear.tui.diff.data_text import differing_fields
from rehear.tui.diff.entries import title_of


def summary(alignment: Alignment, trials: tuple[Trial, Trial], names: tuple[str, str]) -> str:
    """Return where two trials part and in what, given what each of them is called."""
    empty = [name for trial, name in zip(trials, names, strict=True) if not trial.messages and not trial.files]
    if empty:
        return f"The store holds no transcript of {' or '.join(empty)}."
    if alignment.parting is None:
        return "The two transcripts are identical."
    pair = alignment.pairs[alignment.parting]
    if pair.own and pair.other:
        difference = _difference(pair.own, pair.other, pair.weight)
    else:
        difference = _lone_step(pair, alignment.pairs, names)
    turn = alignment.parting_turn
    return f"They part at turn {turn}: {difference}." if turn else f"They part where {difference}."


def _lone_step(pair: Pair, pairs: list[Pair], names: tuple[str, str]) -> str:
    step = pair.steps[0]
    name = names[0] if pair.own else names[1]
    if step.kind == "call":
        opposite = (each.other if pair.own else each.own for each in pairs)
        if any(each and each.sort == step.sort for each in opposite):
            return f"{name} has a further {step.name} call"
        return f"only {name} {'tries' if step.failed else 'calls'} {step.name}"
    if step.kind == "ending":
        return f"only {name} ends early"
    return f"only {name} writes {step.name}" if step.kind == "file" else f"only {name} has this {title_of(step)} turn"


def _difference(own: Step, other: Step, weight: Weight) -> str:
    if own.kind == "file":
        return f"{own.name} differs"
    if own.kind == "ending":
        return "they end differently"
    if own.kind != "call":
        return f"the {title_of(own)}'s words differ" if own.kind == "said" else "the agent's reasoning differs"
    if weight is Weight.OUTCOME:
        return f"the same {own.name} call has another result"
    fields = differing_fields(own.text, other.text)
    return f"{own.name} differs in {first_few(fields[0], 3) if fields else 'its arguments'}"
