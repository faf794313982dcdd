"""Which blocks of a transcript are open on its first screen.

Everything starts as one line. The blocks that the verdict most likely turns on are opened, and then as many others as
there is room for. So a short transcript is shown whole, and a long one as an outline.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from rehear.model.records import GRADED_OUTPUT
from rehear.model.text import count, one_line
from rehear.present.terminal import Styles
from rehear.review.steps import only_looks
from rehear.tui.transcript.blocks import Block

_SHORT_CONVERSATION = 2500
"""In characters. So little is quicker to scroll through than to unfold."""
_LONGEST_MEASURED = 6000
_LONGEST_PREVIEWED = 1000
_LONGEST_GOODBYE = 500
_LEAST_SUBSTANCE = 30
_ENDING = 1500
_PLEASANTRY = re.compile(
    r"welcome|thank|anything else|any (?:other|more|further)|further (?:assistance|help|questions)|feel free"
    r"|hesitate|reach out|let me know|have a (?:great|good|nice|wonderful|safe|pleasant)|safe travels|take care"
    r"|good ?bye|glad|no problem|enjoy your|I understand|I apologize|I'm sorry|de rien|je vous en prie|bonne journée",
    re.IGNORECASE,
)
_NUDGE = re.compile(r"\s*(?:Please proceed to the next step|Your submission was incorrect)")
"""What Inspect says in the user's name, to keep an agent going."""
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_FINAL_ANSWER = re.compile(r"^\W{0,6}(?:final )?answer\W{0,3}:|\\boxed|final answer is|^#### ", re.I | re.MULTILINE)


def deciding_blocks(blocks: Sequence[Block], judges_words: str) -> list[Block]:
    """Return what the agent did that the verdict most likely turns on, the likeliest first. It is never empty."""
    own = dict.fromkeys(block for block in blocks if not (block.gutter and block.gutter.depth))
    # A sub-agent that took over may have had the last word. Otherwise its words were for the agent.
    last_words = [block for block in blocks if block.kind == "agent" and block.raw.strip()]
    said = last_words if last_words and last_words[-1] not in own else [block for block in last_words if block in own]
    if graded := [block for block in said if block.name == GRADED_OUTPUT]:
        return graded[-1:]
    files = [block for block in own if block.kind == "file"]
    if named := [file for file in files if file.name.rpartition("/")[2] in judges_words]:
        return [min(named, key=lambda file: judges_words.index(file.name.rpartition("/")[2]))]
    calls = [block for block in own if block.kind == "call"]
    answer = next((block for block in reversed(said) if not _is_goodbye(block.raw)), said[-1] if said else None)
    acts = [block for block in reversed(calls) if not only_looks(block.name)]
    # Of the acts that came to nothing, only the last tells how things ended.
    refused = {block.answers for block in own if block.is_error}
    acts[1:] = [act for act in acts[1:] if act not in refused]
    if not acts:
        return [answer or (files[0] if files else None) or (calls[-1] if calls else blocks[-1])]
    if answer is None:
        return acts
    # An agent that is asked once is judged on its answer. In a dialogue, its words only report what it did.
    asked = [block for block in own if block.kind == "user" and not _NUDGE.match(block.raw)]
    is_dialogue = len(asked) > 1 and len(own) == len(blocks)
    return [acts[0], answer, *acts[1:]] if is_dialogue or acts[0].turn > answer.turn else [answer, *acts]


def final_answer_in(block: Block) -> int | None:
    """Return the offset of a line such as `ANSWER: 7` near the end of a block, which its working leads up to."""
    start = max(0, len(block.text) - _ENDING)
    matches = list(_FINAL_ANSWER.finditer(block.text, start)) if block.kind == "agent" else []
    return matches[-1].start() if matches else None


def _is_goodbye(text: str) -> bool:
    """Return whether a message has pleasantries, and next to nothing else."""
    if len(text) > _LONGEST_GOODBYE or not _PLEASANTRY.search(text):
        return False
    rest = "".join(sentence for sentence in _SENTENCE_END.split(text) if not _PLEASANTRY.search(sentence))
    return len(rest) < _LEAST_SUBSTANCE and not any(map(str.isdigit, text))


def summary_of_calls(blocks: Sequence[Block], styles: Styles) -> Text:
    """Return one line for some blocks: the calls that may have changed something, and how many only looked."""
    calls = Counter(block.name for block in blocks if block.kind == "call")
    acts = {name: times for name, times in calls.items() if not only_looks(name)}
    parts = [
        Text.assemble((one_line(name, 60), styles["tool"]), f" ×{times}" if times > 1 else "")
        for name, times in acts.items()
    ]
    if look_ups := calls.total() - sum(acts.values()):
        parts.append(Text(count(look_ups, "look-up")))
    line = Text.assemble(" ▲ earlier calls: ", Text(", ").join(parts) if parts else "none")
    line.stylize_before(styles["dim"])
    return line


def fold_to_fit(blocks: Sequence[Block], deciding: Sequence[Block], width: int, height: int) -> None:
    """Fold and open blocks for a first screen of this size. The first of the `deciding` blocks is always shown."""
    for block in blocks:
        block.folded = block.kind != "note" or len(block.raw) > _LONGEST_MEASURED
        block.preview_rows = 1
    spare = height - len(blocks)
    spare -= _show_whole(deciding[0], width)
    # These are worth pushing the earliest turns out of view for, up to half the pane.
    allowance = height // 2
    for block in deciding[1:height]:
        if rows_when_whole(block, width) - 1 <= min(allowance, height // 3):
            added = _show_whole(block, width)
            allowance -= added
            spare -= added
    spoken = [block for block in blocks if block.kind in ("user", "agent")]
    is_short = len(blocks) - len(spoken) <= 2 and sum(len(block.raw) for block in spoken) <= _SHORT_CONVERSATION
    # The first message is the task, which stands above the pane anyway.
    for block in blocks:
        if block.kind == "picture" or (is_short and block in spoken[1:]):
            spare -= _show_whole(block, width)
    for block in _by_interest(blocks) if spare > 0 else ():
        if block.folded and rows_when_whole(block, width) - block.preview_rows <= spare:
            spare -= _show_whole(block, width)


def _by_interest(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield blocks in the order in which they get spare rows. Within a kind, later ones come first."""
    latest_first = blocks[::-1]
    for kind in ("context", "call", "user", "agent", "file", "result", "thought", "system"):
        yield from (block for block in latest_first if block.kind == kind)


def _show_whole(block: Block, width: int) -> int:
    """Show all of a block, and return about how many rows that adds."""
    if not block.folded:
        return 0
    rows = rows_when_whole(block, width)
    added = rows - block.preview_rows
    if _preview_says_all(block):
        # The spare row is in case wrapping needs it.
        block.preview_rows = rows + 1
    else:
        block.folded = False
    return max(0, added)


def _preview_says_all(block: Block) -> bool:
    """Return whether a block's preview, given rows enough, says the same as its text in fewer rows."""
    if block.highlights or block.verbatim or len(block.raw) > _LONGEST_PREVIEWED:
        return False
    if block.kind == "call":
        return "\\n" not in block.raw and "\n" not in block.raw.strip() and "  " not in block.raw
    return block.kind == "result" and "\n" not in block.raw and not block.raw.startswith(("{", "["))


def rows_when_whole(block: Block, width: int) -> int:
    """Return about how many rows a block needs, without laying it out."""
    room = max(8, width - block.margin)
    if block.drawing:
        return 1 + len(block.drawing(room))
    if len(block.raw) > _LONGEST_MEASURED:
        return len(block.raw) // room
    if _preview_says_all(block) and block.summary:
        lines = [f"{block.lead} {block.summary(_LONGEST_MEASURED)}"]
    else:
        lines = [*filter(None, [block.lead or block.warning]), *block.text.split("\n")]
    # Wrapping at words leaves about a tenth of each full row empty.
    return sum(1 if len(line) <= room else -(-len(line) * 10 // (room * 9)) for line in lines)
