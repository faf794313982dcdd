"""A rough guess at how often each model is called in a trial, and what that costs."""

from dataclasses import dataclass

from rehear.client.model import CHARACTERS_A_TOKEN, Model
from rehear.model.bench import Bench
from rehear.model.suite import Case, LoadedSuite
from rehear.runner.customer import needs_customer_model

_TOKENS_A_TURN = 250
_TOKENS_A_RESULT = 600
_IMPROVISED_REPLIES = 2
_FILES_READ = 3
_MOST_SIMULATED_CALLS = 8


@dataclass(frozen=True)
class Turns:
    """How a trial is expected to go."""

    agent: int
    customer: int
    simulated: int
    tokens_read: float
    """From the skill's files."""


def expected_turns(loaded: LoadedSuite, bench: Bench, case: Case, max_turns: int) -> Turns:
    """Guess that the agent answers each thing that the customer says, reads the largest files and tries each tool."""
    replies = _IMPROVISED_REPLIES if needs_customer_model(case) else len(case.customer)
    sizes = sorted(map(len, loaded.skill_files.values()))[-_FILES_READ:]
    simulated = min(len(bench.tools), _MOST_SIMULATED_CALLS, max_turns)
    turns_an_answer = 2 if loaded.suite.tools else 1
    agent = min(max_turns, (1 + replies) * turns_an_answer + len(sizes) + simulated)
    customer = min(agent, (1 + replies) * turns_an_answer)
    return Turns(agent, customer, simulated, tokens_read=sum(sizes) / CHARACTERS_A_TOKEN)


@dataclass(frozen=True)
class Part:
    """One model's part in a trial."""

    model: Model
    calls: int
    tokens_in: float
    tokens_out: float
    """Both are for one call."""

    @property
    def cost(self) -> float | None:
        return self.model.cost(self.calls * self.tokens_in, self.calls * self.tokens_out, calls=self.calls)


# Each call sends its opening again, and on average half of the conversation.


def agents_part(model: Model, turns: Turns, opening: str) -> Part:
    conversation = turns.agent * _TOKENS_A_TURN + turns.simulated * _TOKENS_A_RESULT
    # Files are read early, so nearly every call holds them.
    tokens_in = len(opening) / CHARACTERS_A_TOKEN + turns.tokens_read + conversation / 2
    return Part(model, turns.agent, tokens_in, _TOKENS_A_TURN)


def customers_part(model: Model, turns: Turns, opening: str) -> Part:
    tokens_in = len(opening) / CHARACTERS_A_TOKEN + turns.customer * _TOKENS_A_TURN / 2
    return Part(model, turns.customer, tokens_in, _TOKENS_A_TURN)


def simulators_part(model: Model, turns: Turns, opening: str) -> Part:
    tokens_in = len(opening) / CHARACTERS_A_TOKEN + turns.simulated * (_TOKENS_A_TURN + _TOKENS_A_RESULT) / 2
    return Part(model, turns.simulated, tokens_in, _TOKENS_A_RESULT)
