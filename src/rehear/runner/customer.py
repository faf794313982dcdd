"""A model that plays the customer from a case's set-up."""

from collections.abc import Sequence
from dataclasses import dataclass

from rehear.client.failures import CallError
from rehear.client.model import Model
from rehear.documents.messages import stop_warning
from rehear.model.bench import Bench
from rehear.model.records import Message
from rehear.model.suite import Case
from rehear.runner.simulation import files_text, refuse_leak

_DONE = "DONE"
_PROMPT = (
    "You play a customer who is talking to an assistant. This is all that you know about yourself:\n{setup}\n\n"
    "Answer in a sentence or two, and invent nothing. When you have nothing more to ask or answer, reply {done}."
)
_PROMPT_AMONG_TOOLS = (
    "You play a customer who is talking to an assistant, in a test. This is the set-up:\n{setup}\n\n"
    "Much of it is about the systems that the assistant uses. A customer would not know that, so never tell or hint "
    "at it, and never coach the assistant. Go on with what you first asked for, and make any choice that is yours. "
    "If you are asked for a detail about yourself that is not given, invent a plain one and keep to it. "
    "If you are given a page to act on, do as the set-up says, or else go ahead, and say that you have.\n\n"
    "Answer in a sentence or two. When you have nothing more to ask or answer, reply {done}."
)
"""For a set-up that describes the tools too, and may say next to nothing of the customer."""
_ROLES = {"user": "assistant", "assistant": "user"}
"""The model that plays the customer is the assistant of its own chat."""


def needs_customer_model(case: Case) -> bool:
    """Return whether a case describes its customer but gives no script, so that a model must play them."""
    return bool(case.setup) and not case.customer


@dataclass
class Customer:
    """Plays the customers that have no script."""

    bench: Bench
    model: Model

    def prompt(self, case: Case) -> str:
        setup = self.bench.setups.get(case.name, case.setup)
        if self.bench.test_data:
            setup += f"\n\nTest data, which the set-up overrides:\n{files_text(self.bench.test_data)}"
        return (_PROMPT_AMONG_TOOLS if self.bench.tools else _PROMPT).format(setup=setup, done=_DONE)

    def reply(self, case: Case, messages: Sequence[Message]) -> str | None:
        """Return what the customer says next, or None if they are done."""
        chat = [{"role": "system", "content": self.prompt(case)}, {"role": "user", "content": "How can I help?"}]
        for message in messages:
            if message.role in _ROLES and message.content:
                chat.append({"role": _ROLES[message.role], "content": message.content})
        reply = self.model.complete(chat)
        if warning := stop_warning(reply.finish):
            raise CallError(f"the customer's reply was {warning}", unpaid=False)
        text = str(reply.message.get("content") or "").strip()
        if text.rstrip(".").endswith(_DONE):
            return None
        if self.bench.tools:
            if not text:
                raise CallError("the customer's reply was empty", unpaid=False)
            refuse_leak(case, text, "the customer")
        return text
