"""A trial as blocks: one for each message, thought, tool call, picture and file."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import takewhile

from rich.text import Text

from rehear.model.bench import SIMULATED
from rehear.model.details import Attachment
from rehear.model.endings import ending_of
from rehear.model.records import CONTEXT, Message, Trial
from rehear.tui.pictures.cells import picture_rows
from rehear.tui.transcript.blocks import Block, Gutter, Kind
from rehear.tui.transcript.previews import call_preview, result_preview

_PICTURE_ROWS = 14
_MOST_PARALLEL = 100
_ARGUMENTS_SHOWN = 22
_ERROR = re.compile(r'\W{0,4}(?:error|exception|traceback)\b(?!": *(?:null|false|""))', re.IGNORECASE)
_ROLES: dict[str, tuple[Kind, str]] = {
    "assistant": ("agent", "accent"),
    "user": ("user", "user"),
    "system": ("system", "dim"),
}
"""Each role's kind of block, which is also its label, and its tone."""


def blocks_of(trial: Trial, judges_words: str = "", attachments: Sequence[Attachment] = ()) -> list[Block]:
    """Return a trial's messages, files and error. A tool's result previews the fields that `judges_words` name."""
    builder = _Builder(len(trial.messages), judges_words, attachments)
    for turn, message in enumerate(trial.messages, 1):
        builder.add_message(turn, message)
    for name, content in trial.files.items():
        builder.add_file(name, content)
    if trial.error:
        builder.add_note(f"the trial {ending_of(trial.error)}", trial.error, "bad")
    if not builder.blocks:
        builder.add_note("no transcript", "The source holds no messages or output for this trial.", "warn")
    return builder.blocks


class _Builder:
    def __init__(self, turns: int, judges_words: str, attachments: Sequence[Attachment]) -> None:
        self.blocks: list[Block] = []
        self._no_number = " " * max(2, len(str(turns)))
        self._judges_words = judges_words
        self._attachments = attachments
        self._unanswered_calls: list[tuple[str, Block]] = []
        self._numbers: dict[Block, int] = {}
        self._agent = ""

    def add_message(self, turn: int, message: Message) -> None:
        depth = message.agent.count("/") + 1 if message.agent else 0
        if message.agent != self._agent and message.agent:
            lead = f"sub-agent {message.agent}"
            self.blocks.append(Block("note", "", "tool", Gutter("", self._no_number, depth), turn, lead=lead))
        self._agent = message.agent
        number = str(turn).rjust(len(self._no_number))
        if message.role in _ROLES and message.content and not self._has_more_than_text(message):
            # Most messages are only a text, and this opens a transcript of thousands a fifth sooner.
            kind, tone = _ROLES[message.role]
            self.blocks.append(Block(kind, message.content, tone, Gutter(kind, number, depth), turn))
            return
        warning = message.warning
        for label, block in self._parts(message):
            block.turn = turn
            block.gutter = Gutter(label, number, depth)
            block.warning = warning
            self.blocks.append(block)
            number = self._no_number
            warning = ""
        if message.tool_calls:
            self._number_calls()

    def add_file(self, name: str, content: str) -> None:
        gutter = Gutter("file", self._no_number)
        self.blocks.append(Block("file", content, "accent", gutter, lead=name, name=name))
        for picture in self._pictures_in(content):
            picture.gutter = gutter._replace(label="")
            self.blocks.append(picture)

    def add_note(self, lead: str, text: str, tone: str) -> None:
        self.blocks.append(Block("note", text, tone, Gutter("", self._no_number), lead=lead))

    def _has_more_than_text(self, message: Message) -> bool:
        extras = message.tool_calls or message.reasoning or message.name or message.warning
        return bool(extras or self._attachments) or message.content.isspace()

    def _parts(self, message: Message) -> Iterator[tuple[str, Block]]:
        """Yield a message's reasoning, content and tool calls, each with its label. There is always at least one."""
        if message.reasoning:
            yield "thinks", Block("thought", message.reasoning, "dim")
        if message.role == "tool":
            yield "tool", self._result(message)
        elif message.content or not (message.tool_calls or message.reasoning):
            yield self._speech(message)
        for picture in self._pictures_in(message.content):
            yield "", picture
        for call in message.tool_calls:
            summary = partial(call_preview, call.arguments)
            block = Block("call", call.arguments, "tool", lead=f"▸ {call.name}", name=call.name, summary=summary)
            self._unanswered_calls.append((call.id, block))
            yield "agent", block

    def _number_calls(self) -> None:
        """Number the calls that the blocks end with, if there are several. Their results may come in any order."""
        calls = list(takewhile(lambda block: block.kind == "call", reversed(self.blocks[-_MOST_PARALLEL:])))
        for number, call in enumerate(reversed(calls), 1) if len(calls) > 1 else ():
            self._numbers[call] = number
            call.lead = f"▸ #{number} {call.name}"

    def _speech(self, message: Message) -> tuple[str, Block]:
        kind, tone = _ROLES.get(message.role, ("user", "warn"))
        is_known = message.role in _ROLES
        remarks = ["" if is_known else message.role, message.name, "" if message.content.strip() else "empty"]
        lead = ", ".join(filter(None, remarks))
        block = Block(kind, self._captioned(message.content), tone, lead=f"({lead})" if lead else "", name=message.name)
        return kind if is_known else "other", block

    def _result(self, message: Message) -> Block:
        if message.name == CONTEXT and not message.tool_call_id:
            return Block("context", message.content, "tool", lead="retrieved context")
        call = self._call_answered_by(message)
        name = message.name or (call.name if call else "")
        summary = partial(result_preview, message.content, name, call.raw if call else "", self._judges_words)
        block = Block("result", self._captioned(message.content), "tool", name=name, summary=summary)
        block.lead = f"◂ {name}".strip()
        block.answers = call
        block.is_error = message.warning not in ("", SIMULATED) or bool(_ERROR.match(message.content))
        if call and call in self._numbers:
            block.lead = f"◂ #{self._numbers[call]} {name}({call_preview(call.raw, _ARGUMENTS_SHOWN)})"
        elif self.blocks and self.blocks[-1] is call:
            # Straight after its call, a preview need not repeat the tool's name.
            block.short_lead = "◂"
        return block

    def _call_answered_by(self, message: Message) -> Block | None:
        """Return the unanswered call with a result's id, or where it has none, with its name.

        That is the latest such call. Between calls that were made together, nothing is guessed.
        """
        calls = self._unanswered_calls
        matching = [
            (call_id, call)
            for call_id, call in calls[-_MOST_PARALLEL:]
            if (call_id == message.tool_call_id if message.tool_call_id else message.name in ("", call.name))
        ]
        if not matching or (len(matching) > 1 and matching[-1][1] in self._numbers):
            return None
        calls.remove(matching[-1])
        return matching[-1][1]

    def _captioned(self, content: str) -> str:
        """Return a text with an attachment's name in place of its stand-in, which says that it is not shown."""
        for attachment in self._attachments:
            if attachment.stand_in:
                content = content.replace(attachment.stand_in, f"[{attachment.name}]")
        return content

    def _pictures_in(self, content: str) -> Iterator[Block]:
        for attachment in self._attachments:
            if attachment.stand_in and attachment.stand_in in content:
                drawing = cache(partial(_drawn, attachment.data))
                yield Block("picture", "", "dim", lead=attachment.name, name=attachment.name, drawing=drawing)


def _drawn(data: bytes, width: int) -> list[Text]:
    return picture_rows(data, width, _PICTURE_ROWS) or []
