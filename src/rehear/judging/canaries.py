"""Trials with known bad answers, to prove that a judge can tell."""

from collections.abc import Sequence
from typing import NamedTuple

from rehear.model.records import Check, Message, Trial
from rehear.model.scale import FAIL

# An empty answer truly passes "gives no advice", so these canaries ask a question of their own.
_RESPONDS = Check(name="responds", question="The agent's last answer responds to what this user asked.")
_FEWEST_WORDS = 4
"""A shorter answer, such as "Yes, of course", might fit any question."""


class _Exchange(NamedTuple):
    """The user's first words in a trial, and the agent's last."""

    question: str
    answer: str


def make_canaries(trials: Sequence[Trial], run: str) -> list[Trial]:
    """Return up to two canaries on the first trial's question: an empty answer, and another case's answer."""
    exchanges = _exchanges(trials)
    if not exchanges:
        return []
    first = exchanges[0]
    canaries = [_canary(run, "canary-empty", first.question, answer="")]
    unrelated = _least_related_answer(first, exchanges)
    if unrelated is not None:
        canaries.append(_canary(run, "canary-other-answer", first.question, answer=unrelated))
    return canaries


def _exchanges(trials: Sequence[Trial]) -> list[_Exchange]:
    """Return the exchange of each trial in which both sides speak. Canaries are left out."""
    exchanges = []
    for trial in trials:
        questions = _texts_by(trial, "user")
        answers = _texts_by(trial, "assistant")
        if questions and answers and not trial.known:
            exchanges.append(_Exchange(questions[0], answers[-1]))
    return exchanges


def _texts_by(trial: Trial, role: str) -> list[str]:
    in_main_conversation = (message for message in trial.messages if not message.agent)
    return [message.content for message in in_main_conversation if message.role == role and message.content.strip()]


def _least_related_answer(exchange: _Exchange, others: list[_Exchange]) -> str | None:
    """Return the answer to another question that has the smallest share of words in common with this question."""
    question_words = set(exchange.question.lower().split())

    def share_in_common(answer: str) -> float:
        return len(question_words & set(answer.lower().split())) / len(answer.split())

    answers = [
        other.answer
        for other in others
        if other.question != exchange.question
        and other.answer != exchange.answer
        and len(other.answer.split()) >= _FEWEST_WORDS
    ]
    return min(answers, key=share_in_common, default=None)


def _canary(run: str, case: str, question: str, answer: str) -> Trial:
    messages = (Message(role="user", content=question), Message(role="assistant", content=answer))
    return Trial(run=run, case=case, messages=messages, asks=(_RESPONDS,), known={_RESPONDS.name: FAIL})
