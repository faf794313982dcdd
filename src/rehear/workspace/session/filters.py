"""The filter line: `check:tone country:FR is:overturned run:v7 refund`."""

import shlex

from rehear.model.errors import RehearError
from rehear.model.text import some, suggestion
from rehear.review.bitsets import Mask, mask_of, without
from rehear.review.run_state import RunState
from rehear.workspace.state.open_store import Store


def statuses(state: RunState) -> dict[str, Mask]:
    sheet, answers = state.sheet, state.answers
    return {
        "open": state.open,
        "decided": answers.settled,
        "confirmed": state.confirmed,
        "overturned": state.overturned,
        "disputed": answers.disputed,
        "queued": state.queued,
        "unqueued": without(sheet.slots, state.queued),
        "pass": sheet.passes,
        "fail": sheet.fails,
        "no-answer": sheet.unanswered,
        "suspect": sheet.suspects,
        "canary": sheet.canaries,
    }


def _terms(query: str) -> list[str]:
    lexer = shlex.shlex(query, posix=True)
    lexer.whitespace_split, lexer.quotes, lexer.commenters, lexer.escape = True, '"', "", ""
    try:
        return list(lexer)
    except ValueError:
        raise RehearError("A quotation mark is not closed.") from None


def _named(wanted: str, names: list[str], kind: str) -> tuple[str, ...]:
    """The name itself, or else every name that contains it."""
    found = [name for name in names if name.lower() == wanted.lower()] or [
        n for n in names if wanted.lower() in n.lower()
    ]
    if not found:
        raise RehearError(f"There is no {kind} {wanted!r}{suggestion(wanted, names[:2000])}. There are: {some(names)}.")
    return tuple(found)


def apply_filter(store: Store, run: str, query: str, *, blind: bool = False) -> tuple[str, Mask]:
    """The run that a query names, and the judgements in it that match every term."""
    terms = [term.partition(":") for term in _terms(query)]
    for key, colon, wanted in terms:
        if colon and key == "run":
            run = _named(wanted, list(store.runs), "run")[0]
    state = store.state(run)
    sheet = state.sheet
    names = {"check": list(sheet.by_check), "case": sheet.index.cases} | {
        k: sorted(v) for k, v in sheet.label_values.items()
    }
    slots = sheet.slots | sheet.canaries
    for key, colon, wanted in terms:
        if colon and key in names:
            slots &= sheet.select({key: _named(wanted, names[key], key)}).slots
        elif colon and key == "run":
            continue
        elif blind:
            raise RehearError(
                "In a blind review, filter by run, check, case or label: a status or text could give the judge away."
            )
        elif colon and key in ("is", "status"):
            known = statuses(state)
            slots &= known[_named(wanted.replace("_", "-"), list(known), "status")[0]]
        else:
            slots &= _with_text(store, state, key + colon + wanted)
    return run, slots


def _with_text(store: Store, state: RunState, text: str) -> Mask:
    sheet, needle = state.sheet, text.lower()
    trials = store.runs_file.search(store.run(state.name).id, text)
    slots = mask_of(slot for case, repeat in trials for slot in sheet.named(case, repeat))
    asked = [needle in check.name.lower() or needle in check.question.lower() for check in sheet.index.checks]
    noted = (
        slot
        for slot, made in store.decisions_by_slot(state.name).items()
        if any(needle in d.reason.lower() for d in made)
    )
    return slots | mask_of(noted) | sheet.by_cell(lambda cell, _: (asked[cell.check],)).get(True, 0)
