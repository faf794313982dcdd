"""Trials with known answers, to prove that a judge can tell."""

from collections.abc import Iterator, Sequence

from rehear.model.records import Check, Message, Trial
from rehear.model.scale import FAIL

# An empty answer truly passes "gives no advice", so made canaries ask a question of their own.
_RESPONDS = Check(name="responds", question="The agent's last answer responds to what this user asked.")


def made_canaries(trials: Sequence[Trial], run: str) -> Iterator[Trial]:
    """An empty answer, and another case's answer: the one that has the fewest words in common with the question."""
    usable = [
        (asked[0], said[-1])
        for t in trials
        if (asked := _by(t, "user")) and (said := _by(t, "assistant")) and not t.known
    ]
    if not usable:
        return
    prompt, own = usable[0]
    words = set(prompt.lower().split())
    others = [answer for question, answer in usable if question != prompt and answer != own and len(answer.split()) > 3]
    stranger = min(
        others, key=lambda answer: len(words & set(answer.lower().split())) / len(answer.split()), default=None
    )
    for name, answer in {"canary-empty": "", "canary-other-answer": stranger}.items():
        if answer is not None:
            messages = (Message(role="user", content=prompt), Message(role="assistant", content=answer))
            yield Trial(run=run, case=name, messages=messages, asks=(_RESPONDS,), known={_RESPONDS.name: FAIL})


def _by(trial: Trial, role: str) -> list[str]:
    return [message.content for message in trial.messages if message.role == role and message.content.strip()]
