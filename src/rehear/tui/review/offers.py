"""Which keys the review screen offers in its bottom line, the most useful first."""

from rehear.model.preference import is_preference
from rehear.tui.keys import Action, Keymap
from rehear.tui.review.answer_keys import AnswerKeys
from rehear.tui.review.preference_keys import preference_offers
from rehear.tui.transcript.pair_pane import PairPane
from rehear.tui.widgets.key_bar import Offer
from rehear.workspace.session.session import Session

_FEW_FOLDS = 2
"""With no more than these, such as a system prompt and the task, a transcript is not an outline."""


def offers(
    session: Session, keymap: Keymap, transcript: PairPane, zoomed: str | None, *, is_narrow: bool
) -> list[Offer]:
    def offer(action: Action, effect: str, when: object = True) -> list[Offer]:
        return [Offer(keymap[action], effect)] if when else []

    def both_ways(onward: Action, back: Action, effect: str, when: object = True) -> list[Offer]:
        return [Offer(f"{keymap[onward]}/{keymap[back]}", effect)] if when else []

    view = session.view
    whole_queue = offer(Action.BACK, "whole queue", session.selection_title is not None and not is_narrow)
    if zoomed == "queue":
        return [
            Offer("↑/↓", "move"),
            *offer(Action.OPEN, "read it"),
            *offer(Action.FILTER, "filter"),
            *offer(Action.ALL, "all"),
            *offer(Action.RUNS, "runs"),
        ]
    unchecked = offer(Action.UNCHECKED, "read the ungraded", session.unchecked.count(session.run))
    if view is None:
        standing = session.standing()
        return [
            *unchecked,
            *whole_queue,
            *offer(Action.SETTLE, "settle", standing and standing.verdict and not (standing.settled or standing.audit)),
            *offer(Action.RESULTS, "results"),
            *offer(Action.EXTEND, "more passes"),
            *offer(Action.UNDO, "undo"),
            *offer(Action.RUNS, "runs"),
            *both_ways(Action.NEXT, Action.PREVIOUS, "browse"),
        ]
    if is_preference(view.scale):
        answers = preference_offers(view, keymap, has_columns=transcript.has_columns)
    else:
        answers = AnswerKeys(view, keymap).offers()
    unsure = [answer for answer in answers if answer.key == keymap[Action.UNSURE]]
    is_outline = sum(block.folded for block in transcript.blocks) > _FEW_FOLDS
    return [
        # A blind answer does not move on by itself.
        *offer(Action.NEXT_OPEN, "next", session.is_blind and view.judge_value),
        *offer(Action.EDIT, "give a reason", view.lacks_reason(view.own_words)),
        *(answer for answer in answers if answer not in unsure),
        *offer(Action.BACK, "unzoom", zoomed),
        *([] if zoomed else whole_queue),
        *offer(Action.ADD_CHECK, "add a check", view.is_ungraded),
        *offer(Action.DIFF, "diff", view.repeats > 1 and is_outline),
        *offer(Action.UNFOLD, "open all", is_outline),
        *offer(Action.EVIDENCE, "evidence", not is_outline),
        *offer(Action.DETAILS, "details"),
        *offer(Action.DIFF, "diff", view.repeats > 1 and not is_outline),
        *offer(Action.UNDO, "undo"),
        *unsure,
        *both_ways(Action.NEXT_TURN, Action.PREVIOUS_TURN, "turn", is_outline),
        *unchecked,
        *offer(Action.ZOOM, "zoom"),
        *offer(Action.RESULTS, "results"),
        *both_ways(Action.NEXT, Action.PREVIOUS, "next/prev"),
        *offer(Action.SEARCH, "search"),
        *offer(Action.QUEUE, "queue"),
        *offer(Action.FILTER, "filter"),
        *offer(Action.NOTE, "note"),
        *offer(Action.RUNS, "runs"),
    ]
