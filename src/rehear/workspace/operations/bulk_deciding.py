"""Recording decisions that name their judgements, from a file or from Python."""

from pathlib import Path

from rehear.documents.decision_file import DecisionRow, read_decisions
from rehear.model.errors import InputError
from rehear.model.ledger import View
from rehear.model.text import suggestion
from rehear.workspace.operations.deciding import new_decision, reviewer_name
from rehear.workspace.state.open_store import OpenStore


def locate(store: OpenStore, run: str, case: str, repeat: int, check: str) -> tuple[str, int]:
    """A judgement's run and slot, or LookupError with the field at fault and the cause."""
    if not run and len(store.runs) == 1:
        run = next(iter(store.runs))
    if run not in store.runs:
        raise LookupError(
            "run",
            f"there is no run {run!r}{suggestion(run, store.runs)}"
            if run
            else "it is needed, as the store has several runs",
        )
    judged_run = store.judged_run(run)
    if case not in judged_run.case_numbers:
        raise LookupError("case", f"{run} has no case {case!r}{suggestion(case, judged_run.index.cases[:2000])}")
    if (slot := judged_run.find(case, repeat, check)) is not None:
        return run, slot
    checks = [judged_run.check(slot).name for slot in judged_run.named(case, repeat)]
    if not checks:
        raise LookupError("repeat", f"{case} has no graded repeat {repeat}")
    raise LookupError("check", f"{case} has no check {check!r}{suggestion(check, checks)}")


def decide_from(
    store: OpenStore, path: Path, reviewer: str | None = None, *, adjudicate: bool = False, blind: bool = False
) -> tuple[int, int]:
    """Record a file's decisions, all or none. Returns how many were new, and how many were there already."""
    rows = read_decisions(path)
    default = reviewer_name(reviewer) if not all(row.reviewer for row in rows) else ""
    return decide_rows(store, rows, path, default, adjudicate=adjudicate, blind=blind)


def decide_rows(
    store: OpenStore,
    rows: list[DecisionRow],
    file: object,
    reviewer: str,
    *,
    adjudicate: bool = False,
    blind: bool = False,
) -> tuple[int, int]:
    wanted: dict[tuple[str, str], tuple[DecisionRow, str, int, str | None]] = {}
    for row in rows:
        try:
            run, slot = locate(store, row.run, row.case, row.repeat, row.check)
            value = None if row.value.lower() == "unsure" else store.judged_run(run).scale(slot).parse(row.value)
        except LookupError as error:
            raise InputError(file, error.args[1], f"{row.place}, field {error.args[0]}") from None
        except ValueError as error:
            raise InputError(file, str(error), f"{row.place}, field value") from None
        first = wanted.setdefault((store.item(run, slot), row.reviewer or reviewer), (row, run, slot, value))
        if first[3] != value:
            cause = f"{first[0].place} gives another value for the same transcript and question, from the same reviewer"
            raise InputError(file, cause, f"{row.place}, field value")
    view = View(judge=False if blind else None, others=adjudicate)
    with store.ledger.writing():
        store.refresh()
        decisions = []
        for (item, name), (row, run, slot, value) in wanted.items():
            judged_run, seen = store.judged_run(run), store.decisions.get(item, [])
            decision = new_decision(
                *(
                    seen,
                    judged_run.policy.review,
                    item,
                    judged_run.place(slot),
                    name,
                    "unsure" if value is None else "answer",
                    value,
                ),
                reason=row.reason,
                correction=row.correction,
                view=view,
                adjudicate=adjudicate,
            )
            replaced = [(d.reviewer, d.value, d.reason, d.correction) for d in seen if d.id in decision.replaces]
            if replaced != [(name, value, decision.reason, decision.correction)]:
                decisions.append(decision)
        store.ledger.append(decisions)
    store.refresh()
    return len(decisions), len(rows) - len(decisions)
