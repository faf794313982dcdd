"""Naming checks, for one trial or for all the transcripts that came with no grades, and removing them again."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from rehear.model.errors import RehearError, RunReplacedError
from rehear.model.identity import Evidence, check_id, evidence_id
from rehear.model.ledger import AddedCheck, now
from rehear.model.records import Check, Trial
from rehear.model.scale import Scale
from rehear.model.text import count, first_few, storable, suggestion
from rehear.review.ungraded import unchecked_trials
from rehear.workspace.state.open_store import OpenStore

_NAMED = re.compile(
    r"(?P<name>\w[\w.-]*(?: \w[\w.-]*){0,2}?)(?: +(?P<low>[0-9]{1,3})-(?P<high>[0-9]{1,3}))?"
    r"(?: *[:=](?P<question>.*))?",
    re.DOTALL,
)
"""A name of up to three words, perhaps a range, and perhaps a question after a colon."""
_WORDS_IN_A_NAME = 4
_TYPO_LIKENESS = 0.75


def check_from(text: str) -> Check:
    """Return the check that `polite: The reply is polite.` stands for. `tone 1-5: …` is scored on that range.

    A name alone is its own question, and a question alone is named after its first words.
    """
    text = storable(text.strip())
    named = _NAMED.fullmatch(text)
    if named is None:
        name = "-".join(re.findall(r"\w+", text.lower())[:_WORDS_IN_A_NAME])
        if not name:
            raise RehearError("Give the check a name and a question, such as `polite: The reply is polite.`")
        return Check(name=name, question=text)
    scale = None
    if named["low"]:
        low, high = int(named["low"]), int(named["high"])
        if low >= high:
            raise RehearError("A range goes from the lowest score to the highest, such as 1-5.")
        scale = Scale(bounds=(str(low), str(high)))
    return Check(name=named["name"], question=(named["question"] or "").strip() or named["name"], scale=scale)


class NewCheck(NamedTuple):
    """A check as it is to be added to a run."""

    entry: AddedCheck
    is_new: bool
    """False if the ledger has it for this run already."""

    @property
    def sentence(self) -> str:
        name, trials = self.entry.check.name, count(len(self.entry.evidence), "transcript")
        return f"Added the check {name} to {trials}." if self.is_new else f"The check {name} is there already."


def ungraded_trials(store: OpenStore, run: str) -> list[Trial]:
    """Return the trials of a run that its source gave no grade. They are the ones that take a person's checks."""
    additions = store.ledger.additions
    trials = store.runs_file.trials(store.run(run).id)
    return [trial for trial in trials if additions.came_ungraded(trial, Evidence.of(trial, run))]


def ungraded_trial(store: OpenStore, run: str, case: str, repeat: int) -> Trial | None:
    """Return a trial, if the run has it and its source gave it no grade."""
    try:
        trial = store.runs_file.trial(store.run(run).id, case, repeat)
    except RunReplacedError:
        return None
    return trial if store.ledger.additions.came_ungraded(trial, Evidence.of(trial, run)) else None


def runs_to_label(store: OpenStore, runs: list[str]) -> list[str]:
    """Return those of some runs that have ungraded transcripts. If none has, the error says so."""
    found = [run for run in runs if ungraded_trials(store, run)]
    if not found:
        raise RehearError(
            f"{first_few(runs)} has no transcript without grades. To add a check to one trial, give --case."
        )
    return found


def plan_check(store: OpenStore, run: str, check: Check, reviewer: str, planned: Iterable[Check] = ()) -> NewCheck:
    """Return the entry that gives a check to a run's ungraded transcripts. It is not stored.

    A bare name that the run knows stands for that check, with its question and scale.
    """
    trials = ungraded_trials(store, run)
    if not trials:
        raise RehearError("A check can be added only to transcripts with no grades, and this run has none.")
    asked = (ask for trial in trials for ask in trial.asks)
    check = _among_known(check, [*store.judged_run(run).index.checks, *asked, *planned])
    evidence = tuple(sorted({evidence_id(trial, run) for trial in trials}))
    entry = AddedCheck(time=now(), check=check, reviewer=reviewer, run=run, evidence=evidence)
    live = store.ledger.additions.checks.live
    return NewCheck(
        entry, is_new=not any((known.run, known.check, known.for_one_trial) == (run, check, False) for known in live)
    )


def _among_known(check: Check, known: list[Check]) -> Check:
    """Return the known check that a name stands for, or else the new one. One that clashes is refused."""
    is_bare_name = check.question == check.name and check.scale is None
    namesakes = [other for other in known if other.name == check.name]
    if is_bare_name and len(set(map(check_id, namesakes))) > 1:
        # Each trial has its own wording, and none of those is about another trial.
        return check
    for other in namesakes:
        if is_bare_name or check_id(other) == check_id(check):
            return other.model_copy(update={"earlier": ()})
    if namesakes:
        raise RehearError(
            f"The check {check.name} asks something else already. Choose another name. "
            f"If a person added it, `rehear check --remove {check.name}` frees this one."
        )
    if twin := next((other for other in known if check_id(other) == check_id(check)), None):
        raise RehearError(f"The check {twin.name} asks that already.")
    return check


def add_check(store: OpenStore, run: str, check: Check, reviewer: str) -> NewCheck:
    """Give a check to a run's ungraded transcripts, durably."""
    store.refresh()
    planned = plan_check(store, run, check, reviewer)
    if planned.is_new:
        store.append([planned.entry])
    _store_runs_again(store)
    return planned


def add_check_to_trial(store: OpenStore, run: str, case: str, repeat: int, check: Check, reviewer: str) -> NewCheck:
    """Give a check to one trial, durably. It follows the transcript, so an identical repeat in this run gets it too."""
    store.refresh()
    judged_run = store.judged_run(run)
    if not judged_run.named(case, repeat):
        hint = f"no graded repeat {repeat} of" if case in judged_run.case_numbers else "no case"
        raise RehearError(f"{run} has {hint} {case!r}{suggestion(case, set(judged_run.index.cases) - {case})}.")
    trial = store.runs_file.trial(store.run(run).id, case, repeat)
    check = _among_known(check, judged_run.index.checks)
    evidence = (evidence_id(trial, run),)
    entry = AddedCheck(time=now(), check=check, reviewer=reviewer, run=run, evidence=evidence, for_one_trial=True)
    is_new = all(grade.check.name != check.name for grade in trial.grades)
    if is_new:
        store.append([entry])
        _store_runs_again(store)
    return NewCheck(entry, is_new)


def added_checks(store: OpenStore, run: str) -> list[AddedCheck]:
    """Return the checks that people gave to a run's ungraded transcripts, or to single trials of it."""
    return [entry for entry in store.ledger.additions.checks.live if entry.run == run]


def remove_check(store: OpenStore, runs: list[str], name: str, reviewer: str) -> None:
    """Take a check that a person named off some runs. Its answers are kept, and count again if it is added again."""
    added = [entry for run in runs for entry in added_checks(store, run)]
    named = [entry for entry in added if entry.check.name == name]
    if not named:
        raise RehearError(f"Nobody has added a check {name!r}{suggestion(name, (one.check.name for one in added))}.")
    for entry in named:
        trials = store.runs_file.trials(store.run(entry.run).id)
        its_own = (trial for trial in trials if evidence_id(trial, entry.run) in entry.evidence)
        trials_with_it = its_own if entry.for_one_trial else ungraded_trials(store, entry.run)
        grades = (grade for trial in trials_with_it for grade in trial.grades)
        if any(grade.check.name == name and not grade.is_blank for grade in grades):
            raise RehearError(f"A judge has graded {name} in {entry.run}, so it stays.")
    store.append(entry.changed(time=now(), reviewer=reviewer, removed=True, replaces=(entry.id,)) for entry in named)
    _store_runs_again(store)


def likely_meant(name: str, names: Iterable[str]) -> str | None:
    """Return the name of which a new name is probably a misspelling. `step-2` is none of `step-1`."""
    known = {other.casefold(): other for other in names}
    if name in known.values():
        return None
    numbers = re.findall(r"\d+", name)
    alike = [other for other in known if re.findall(r"\d+", other) == numbers]
    return next((known[near] for near in get_close_matches(name.casefold(), alike, 1, _TYPO_LIKENESS)), None)


def unchecked_places(store: OpenStore, run: str) -> list[tuple[str, int]]:
    """Return the case and repeat of each trial that ran to its end and has no check."""
    if not unchecked_trials(store.judged_run(run)):
        return []
    summaries = store.runs_file.trial_summaries(store.run(run).id)
    return [(trial.case, trial.repeat) for trial in summaries if not (trial.grades or trial.error or trial.known)]


def _store_runs_again(store: OpenStore) -> None:
    # It brings in every format, which opening the app should not wait for.
    from rehear.workspace.operations.importing import take_in_additions

    take_in_additions(store)
