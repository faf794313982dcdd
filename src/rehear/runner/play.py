"""One case, played once: the agent, a customer, and tools whose results are canned or made up."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rehear.client.batch import Job
from rehear.client.failures import CallError
from rehear.client.model import Model
from rehear.model.bench import READ_SKILL_FILE, SIMULATED, Bench
from rehear.model.code_checks import arguments_of, grade_by_code, has_argument
from rehear.model.endings import CUT_OFF_JUDGE
from rehear.model.openai_chat import chat_message
from rehear.model.records import Grade, Message, ToolCall, Trial
from rehear.model.suite import Case, LoadedSuite, SuiteCheck
from rehear.runner import estimate, skill_reading
from rehear.runner.customer import Customer, needs_customer_model
from rehear.runner.simulation import Simulator

Chat = list[dict[str, Any]]
Tools = list[dict[str, Any]]
Agent = Callable[[Chat, Tools], Message]
"""Takes the messages so far and the tools, in OpenAI's shapes. Raises CallError if it cannot answer.

A reply that was cut off has a `warning`.
"""

_TURNS_WITH_A_SKILL = 40
"""An evals.json sets no limit, and each file read and each tool called takes a turn."""


def _as_cut_off(trial: Trial, checks: Sequence[SuiteCheck]) -> Trial:
    """Return a trial whose last reply was cut off, with no answer to any check, so that only a person can pass it.

    What is missing might have broken a check, or met one.
    """
    warning = f"the last reply was {trial.messages[-1].warning}"
    grades = []
    for check in checks:
        so_far = grade_by_code(check, trial) if check.tests else None
        reason = f"On what is there, it would {so_far.value}. {so_far.reason}" if so_far else ""
        grades.append(Grade(check=check.check, judge=CUT_OFF_JUDGE, kind="code", error=warning, reason=reason))
    return trial.model_copy(update={"grades": tuple(grades), "warnings": (warning,)})


@dataclass
class Runner:
    """Plays a suite's cases against one agent."""

    loaded: LoadedSuite
    agent: Agent
    agent_model: Model | None
    """The model behind the agent, if there is one. It is needed for the price."""
    bench: Bench
    customer: Customer | None
    simulator: Simulator | None
    """Plays the bench's tools, if it has any."""
    ceiling: bool = False
    """Tell the agent what the rubric rewards."""
    max_turns: int | None = None
    """Overrides the suite's."""

    def job(self, run: str, case: Case, repeat: int) -> Job[Trial]:
        """Return the job of playing a case once, with a rough guess at its calls and cost."""
        turns = estimate.expected_turns(self.loaded, self.bench, case, self._turn_limit())
        parts = []
        if self.agent_model:
            opening = self._instructions(case) + case.prompt + str(self._tools())
            parts.append(estimate.agents_part(self.agent_model, turns, opening))
        if self.customer and needs_customer_model(case):
            parts.append(estimate.customers_part(self.customer.model, turns, self.customer.prompt(case) + case.prompt))
        if self.simulator:
            longest = max((self.simulator.prompt(case, tool) for tool in self.bench.tools), key=len)
            parts.append(estimate.simulators_part(self.simulator.model, turns, longest))
        costs = [part.cost for part in parts]
        total = None if None in costs else sum(cost or 0 for cost in costs)
        return Job(work=lambda: self.play(run, case, repeat), calls=sum(part.calls for part in parts), cost=total)

    def play(self, run: str, case: Case, repeat: int) -> Trial:
        """Play a case, and return the trial with its checks by code graded and its other checks still to ask."""
        messages = []
        if instructions := self._instructions(case):
            messages.append(Message(role="system", content=instructions))
        messages.append(Message(role="user", content=case.prompt))
        error = ""
        try:
            self._converse(case, messages)
        except CallError as failure:
            error = str(failure)
        if self.simulator and case.setup:
            # Added only now, so that a reviewer can hold the made-up results to it.
            setup = f"The set-up, which the agent was not shown: {self.bench.setups[case.name]}"
            messages.insert(0, Message(role="bench", content=setup))
        trial = Trial(
            run=run,
            case=case.name,
            repeat=repeat,
            labels=case.labels,
            messages=tuple(messages),
            reference=case.reference,
            error=error,
        )
        if error:
            # A failed call is a crashed trial, and says nothing about the agent.
            return trial
        checks = self.loaded.suite.checks_of(case)
        if messages[-1].warning:
            return _as_cut_off(trial, checks)
        grades = tuple(grade_by_code(check, trial) for check in checks if check.tests)
        asks = tuple(check.check for check in checks if not check.tests)
        return trial.model_copy(update={"grades": grades, "asks": asks})

    def _turn_limit(self) -> int:
        uses_the_bench = self.loaded.skill_files or self.bench.tools
        return self.max_turns or (_TURNS_WITH_A_SKILL if uses_the_bench else self.loaded.suite.max_turns)

    def _instructions(self, case: Case) -> str:
        """Return the agent's system prompt: the suite's instructions, and its skill and rules files."""
        suite = self.loaded.suite
        parts = []
        if instructions := suite.instructions.strip():
            parts.append(instructions)
        for name, text in self.loaded.documents.items():
            parts.append(f"<file name={name!r}>\n{text.strip()}\n</file>")
        if self.loaded.skill_files:
            parts.append(skill_reading.invitation(self.loaded))
        if self.simulator:
            # Results bear dates, which the agent may have to hold against today's.
            parts.append(f"Today is {self.simulator.today}.")
        if self.ceiling:
            bullets = [f"- {check.question or check.name} {check.guidance}".rstrip() for check in suite.checks_of(case)]
            parts.append("Your answer will be graded. This is what the rubric rewards:\n" + "\n".join(bullets))
        return "\n\n".join(parts)

    def _tools(self) -> Tools:
        functions = [
            {"name": name, "description": tool.description, "parameters": tool.parameters}
            for tools in (self.loaded.suite.tools, self.bench.tools)
            for name, tool in tools.items()
        ]
        if self.loaded.skill_files:
            functions.append(skill_reading.DEFINITION)
        return [{"type": "function", "function": function} for function in functions]

    def _converse(self, case: Case, messages: list[Message]) -> None:
        """Add turns until the customer is done, a reply is cut off, or the limit is reached.

        If a call fails, the turns so far remain.
        """
        max_turns = self._turn_limit()
        script = iter(case.customer)
        for _ in range(max_turns):
            reply = self._ask_agent(messages)
            messages.append(reply)
            if reply.warning:
                # It was cut off, so its tool calls may be too, and a customer would answer half a sentence.
                return
            for call in reply.tool_calls:
                messages.append(self._answer(case, messages, call))
            if reply.tool_calls:
                continue
            customer_reply = next(script, None) if case.customer else self._improvise(case, messages)
            if not customer_reply:
                return
            messages.append(Message(role="user", content=customer_reply))
        messages.append(Message(role="bench", content=f"Stopped at the limit of {max_turns} agent turns."))

    def _ask_agent(self, messages: list[Message]) -> Message:
        """Return the agent's next message, with an id on every tool call. Its earlier reasoning is not sent back."""
        chat = [chat_message(message.model_copy(update={"reasoning": ""})) for message in messages]
        reply = self.agent(chat, self._tools())
        calls = tuple(
            call.model_copy(update={"id": call.id or f"call-{len(messages)}-{position}"})
            for position, call in enumerate(reply.tool_calls)
        )
        return reply.model_copy(update={"role": "assistant", "tool_calls": calls})

    def _answer(self, case: Case, messages: list[Message], call: ToolCall) -> Message:
        """Return a tool's message. It is marked if a model made it up."""
        warning = ""
        if call.name == READ_SKILL_FILE and self.loaded.skill_files:
            result = skill_reading.read(self.loaded, call)
        elif self.simulator and call.name in self.bench.tools:
            result, warning = self.simulator.result(case, messages, call), SIMULATED
        else:
            result = self._canned_result(case, call)
        return Message(role="tool", name=call.name, tool_call_id=call.id, content=result, warning=warning)

    def _canned_result(self, case: Case, call: ToolCall) -> str:
        """Return the first canned result that fits a call. The case's own are tried before the tool's."""
        tool = self.loaded.suite.tools.get(call.name)
        if tool is None:
            return json.dumps({"error": "there is no such tool"})
        arguments = arguments_of(call)
        for canned in case.results.get(call.name, ()) + tool.results:
            if all(has_argument(arguments, name, value) for name, value in canned.when.items()):
                if isinstance(canned.result, str):
                    return canned.result
                return json.dumps(canned.result, ensure_ascii=False)
        return json.dumps({"error": "the tool has no result for these arguments"})

    def _improvise(self, case: Case, messages: list[Message]) -> str | None:
        """Return what a model in the customer's part says next, or None if it is done or there is no such part."""
        return self.customer.reply(case, messages) if case.setup and self.customer else None
