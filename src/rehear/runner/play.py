"""One case, played once: the agent, a customer, and tools that only give canned results."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rehear.client.batch import Job
from rehear.client.model import CallError, Model
from rehear.model.code_checks import arguments_of, grade_by_code, has_argument
from rehear.model.openai_chat import chat_message
from rehear.model.records import Message, ToolCall, Trial
from rehear.model.suite import Case, LoadedSuite

Chat = list[dict[str, Any]]
Agent = Callable[[Chat, Chat], Message]
"""Takes the messages so far and the tools, in OpenAI's shapes. Raises CallError if it cannot answer."""

_DONE = "DONE"
_CUSTOMER = (
    "You play a customer who is talking to an assistant. This is all that you know about yourself:\n{setup}\n\n"
    "Answer in a sentence or two, and invent nothing. When you have nothing more to ask or answer, reply {done}."
)
_TOKENS_A_TURN = 250


@dataclass
class Runner:
    loaded: LoadedSuite
    agent: Agent
    model: Model | None
    """The agent's, if it is a model: for the price."""
    customer: Model | None
    ceiling: bool = False

    def instructions(self, case: Case) -> str:
        suite = self.loaded.suite
        parts = [
            suite.instructions.strip(),
            *(f"<file name={name!r}>\n{text.strip()}\n</file>" for name, text in self.loaded.documents.items()),
        ]
        if self.ceiling:
            rewarded = "\n".join(
                f"- {check.question or check.name} {check.guidance}".rstrip() for check in suite.checks_of(case)
            )
            parts.append(f"Your answer will be graded. This is what the rubric rewards:\n{rewarded}")
        return "\n\n".join(filter(None, parts))

    def _tools(self) -> Chat:
        tools = self.loaded.suite.tools.items()
        return [
            {"type": "function", "function": {"name": name, "description": t.description, "parameters": t.parameters}}
            for name, t in tools
        ]

    def job(self, run: str, case: Case, repeat: int) -> Job[Trial]:
        suite = self.loaded.suite
        turns = min(suite.max_turns, (1 + (len(case.customer) or 2 * bool(case.setup))) * (2 if suite.tools else 1))
        start = (len(self.instructions(case)) + len(case.prompt) + len(str(self._tools()))) / 4
        payers = [model for model in (self.model, self.customer if case.setup and not case.customer else None) if model]
        costs = [model.cost(turns * (start + turns * _TOKENS_A_TURN / 2), turns * _TOKENS_A_TURN) for model in payers]
        return Job(
            lambda: self.play(run, case, repeat),
            turns * len(payers),
            None if None in costs else sum(cost or 0 for cost in costs),
        )

    def play(self, run: str, case: Case, repeat: int) -> Trial:
        system = self.instructions(case)
        messages = [*[Message(role="system", content=system)] * bool(system), Message(role="user", content=case.prompt)]
        error = ""
        try:
            self._converse(case, messages)
        except CallError as failure:
            error = str(failure)
        trial = Trial(
            run=run,
            case=case.name,
            repeat=repeat,
            labels=case.labels,
            messages=tuple(messages),
            reference=case.reference,
            error=error,
        )
        # A failed call is a crashed trial, and says nothing about the agent.
        checks = () if error else self.loaded.suite.checks_of(case)
        grades = tuple(grade_by_code(check, trial) for check in checks if check.tests)
        return trial.model_copy(
            update={"grades": grades, "asks": tuple(check.check for check in checks if not check.tests)}
        )

    def _converse(self, case: Case, messages: list[Message]) -> None:
        script = iter(case.customer)
        for _ in range(self.loaded.suite.max_turns):
            reply = self.agent(
                [chat_message(message.model_copy(update={"reasoning": ""})) for message in messages], self._tools()
            )
            calls = tuple(
                call if call.id else call.model_copy(update={"id": f"call-{len(messages)}-{at}"})
                for at, call in enumerate(reply.tool_calls)
            )
            messages.append(reply.model_copy(update={"role": "assistant", "tool_calls": calls}))
            messages += (
                Message(role="tool", name=call.name, tool_call_id=call.id, content=self._result(case, call))
                for call in calls
            )
            if not calls:
                if not (said := next(script, None) if case.customer else self._improvise(case, messages)):
                    return
                messages.append(Message(role="user", content=said))
        messages.append(
            Message(role="bench", content=f"Stopped at the limit of {self.loaded.suite.max_turns} agent turns.")
        )

    def _result(self, case: Case, call: ToolCall) -> str:
        tool, arguments = self.loaded.suite.tools.get(call.name), arguments_of(call)
        for canned in (*case.results.get(call.name, ()), *tool.results) if tool else ():
            if all(has_argument(arguments, *pair) for pair in canned.when.items()):
                return (
                    canned.result if isinstance(canned.result, str) else json.dumps(canned.result, ensure_ascii=False)
                )
        return json.dumps({"error": "the tool has no result for these arguments" if tool else "there is no such tool"})

    def _improvise(self, case: Case, messages: list[Message]) -> str | None:
        if not case.setup or self.customer is None:
            return None
        swapped = {"user": "assistant", "assistant": "user"}
        heard = [{"role": swapped[m.role], "content": m.content} for m in messages if m.role in swapped and m.content]
        opening = [
            {"role": "system", "content": _CUSTOMER.format(setup=case.setup, done=_DONE)},
            {"role": "user", "content": "How can I help?"},
        ]
        said = str(self.customer.complete([*opening, *heard]).message.get("content") or "").strip()
        return None if said.rstrip(".").endswith(_DONE) else said
