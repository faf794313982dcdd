"""The filter line: `check:tone country:FR is:overturned run:v7 refund`."""

import shlex

from rehear.model.errors import RehearError
from rehear.model.text import first_few, suggestion
from rehear.review.bitsets import BitSet, bitset_of, without
from rehear.review.run_state import RunState
from rehear.workspace.state.open_store import OpenStore


def statuses(state: RunState) -> dict[str, BitSet]:
    judged_run, answers = state.judged_run, state.answers
    return {
        "open": state.open,
        "decided": answers.decided,
        "confirmed": state.confirmed,
        "overturned": state.overturned,
        "disputed": answers.disputed,
        "queued": state.queued,
        "unqueued": without(judged_run.slots, state.queued),
        "pass": judged_run.passes,
        "fail": judged_run.fails,
        "no-answer": judged_run.unanswered,
        "suspect": judged_run.suspects,
        "canary": judged_run.canaries,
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
        raise RehearError(
            f"There is no {kind} {wanted!r}{suggestion(wanted, names[:2000])}. There are: {first_few(names)}."
        )
    return tuple(found)


def apply_filter(store: OpenStore, run: str, query: str, *, blind: bool = False) -> tuple[str, BitSet]:
    """The run that a query names, and the judgements in it that match every term."""
    terms = [term.partition(":") for term in _terms(query)]
    for key, colon, wanted in terms:
        if colon and key == "run":
            run = _named(wanted, list(store.runs), "run")[0]
    state = store.state(run)
    judged_run = state.judged_run
    names = {"check": list(judged_run.by_check), "case": judged_run.index.cases} | {
        k: sorted(v) for k, v in judged_run.label_values.items()
    }
    slots = judged_run.slots | judged_run.canaries
    for key, colon, wanted in terms:
        if colon and key in names:
            slots &= judged_run.select({key: _named(wanted, names[key], key)}).slots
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


def _with_text(store: OpenStore, state: RunState, text: str) -> BitSet:
    judged_run, needle = state.judged_run, text.lower()
    trials = store.runs_file.search(store.run(state.name).id, text)
    slots = bitset_of(slot for case, repeat in trials for slot in judged_run.named(case, repeat))
    asked = [needle in check.name.lower() or needle in check.question.lower() for check in judged_run.index.checks]
    noted = (
        slot
        for slot, made in store.decisions_by_slot(state.name).items()
        if any(needle in d.reason.lower() for d in made)
    )
    return slots | bitset_of(noted) | judged_run.by_summary(lambda summary, _: (asked[summary.check],)).get(True, 0)
