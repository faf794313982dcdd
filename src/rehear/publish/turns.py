"""A transcript's turn as the published pages of every format give it. Rewording it here changes them all."""

from rehear.model.records import CONTEXT, GRADED_OUTPUT, Message


def speaker_of(message: Message) -> str:
    speaker = f"{message.role} ({message.name})" if message.name in (CONTEXT, GRADED_OUTPUT) else message.role
    return f"{speaker}, in the sub-agent {message.agent}" if message.agent else speaker


def text_of(message: Message) -> str:
    # The warning comes first, as a long turn is cut short.
    lines = [f"[warning: {message.warning}]"] if message.warning else []
    lines += [message.content] if message.content else []
    lines += [f"{call.name}({call.arguments})" for call in message.tool_calls]
    return "\n".join(lines)
