"""The one table of keys. The key bar, the help, the command palette and the docs all come from it."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.keys import key_to_character


class Key(NamedTuple):
    action: str
    keys: tuple[str, ...]
    group: str
    help: str


def _group(group: str, *rows: tuple[str, str, str]) -> list[Key]:
    return [Key(action, tuple(keys.split()), group, help) for action, keys, help in rows]


TABLE = [
    *_group(
        "Decide",
        ("confirm", "c", "Confirm the judge"),
        ("overturn", "o", "Overturn the judge, with a reason"),
        ("pass", "p", "Answer pass"),
        ("fail", "f", "Answer fail"),
        ("value", "v", "Type a score or a label (a digit gives a score at once)"),
        ("reword", "w", "Correct a claim with new wording"),
        ("unsure", "x", "Unsure: send it to the disputes"),
        ("note", "m", "Add a note without deciding"),
        ("undo", "u", "Undo your latest decision"),
    ),
    *_group(
        "Move",
        ("next", "n right", "Next judgement in the list"),
        ("previous", "N left", "Previous judgement in the list"),
        ("next_open", "tab", "Next undecided judgement"),
        ("queue", "l", "Show or hide the queue"),
        ("filter", "F", "Filter by run, check, case, label, status or text"),
        ("all", "a", "List every judgement, queued or not"),
        ("runs", "R", "Choose a run"),
        ("back", "escape", "Close, or clear the search or filter"),
    ),
    *_group(
        "Read",
        ("down", "j down", "Scroll down"),
        ("up", "k up", "Scroll up"),
        ("page_down", "space pagedown", "Page down"),
        ("page_up", "b pageup", "Page up"),
        ("top", "g home", "Go to the start"),
        ("bottom", "G end", "Go to the end"),
        ("judge_down", "J", "Scroll the judge's pane down"),
        ("judge_up", "K", "Scroll the judge's pane up"),
        ("evidence", "e", "Jump to the judge's quote"),
        ("search", "/", "Search the transcript"),
        ("next_match", "]", "Next match"),
        ("previous_match", "[", "Previous match"),
        ("open", "enter", "Open the fold in view, or the chosen row"),
        ("unfold", "z", "Open or close every fold"),
        ("history", "h", "Every decision about this judgement"),
    ),
    *_group(
        "Review",
        ("results", "r", "Results: gates, agreement, comparison, history"),
        ("extend", "+", "Sample more passes"),
        ("suspects", "!", "Queue the suspect passes"),
        ("second_opinion", "S", "Ask a second judge about this judgement, in the background"),
        ("write_back", "W", "Write the decisions back into the source, after a preview"),
        ("theme", "t", "Switch between dark and light"),
        ("palette", "ctrl+p", "Command palette"),
        ("help", "?", "Help"),
        ("quit", "q ctrl+c", "Quit; every decision is saved already"),
    ),
]


class Keymap:
    def __init__(self, rebound: Mapping[str, tuple[str, ...]] | None = None) -> None:
        """Raises ValueError with the action at fault and the cause."""
        rebound = rebound or {}
        self.table = [key._replace(keys=rebound.get(key.action, key.keys)) for key in TABLE]
        self._keys = {key.action: key.keys for key in self.table}
        self._actions: dict[str, str] = {}
        for action in sorted({*self._keys, *rebound}, key=rebound.__contains__):
            if action not in self._keys or not self._keys[action]:
                raise ValueError(action, "it needs a key" if action in self._keys else "there is no such action")
            for name in self._keys[action]:
                name = (key_to_character(name) or name) if name not in ("space", "tab", "enter", "escape") else name
                decides = any(key.action == action and key.group == "Decide" for key in TABLE)
                if name.isdigit() or (decides and name in ("enter", "escape")):
                    raise ValueError(
                        action,
                        f"{name} cannot be used: digits give scores, and Enter and Escape never decide",
                    )
                if self._actions.setdefault(name, action) != action:
                    raise ValueError(action, f"{name} is the key for {self._actions[name]}; rebind that too")

    def action(self, key: str, character: str | None) -> str | None:
        return self._actions.get(key) or (
            self._actions.get(character) if character and character.isprintable() else None
        )

    def __getitem__(self, action: str) -> str:
        """The key to show for an action."""
        return {"escape": "Esc", "enter": "Enter", "tab": "Tab", "right": "→", "left": "←"}.get(
            name := self._keys[action][0], name
        )
