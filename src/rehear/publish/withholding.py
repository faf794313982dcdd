"""Leaving transcripts out of a published result, with everything else that quotes one.

A transcript and a question are each replaced by their hash, so that decisions still attach and figures stay the same.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter

from rehear.model.identity import check_id, evidence_id
from rehear.model.ledger import Decision, Draw, Exclusion, Fingerprint
from rehear.model.policy import Policy
from rehear.model.records import BROKEN_HARNESS, Check, Grade, Run, Trial
from rehear.model.rules import RULES_LABEL
from rehear.publish.quoting import IN_A_NAME, QUOTE, QuoteFinder

WITHHELD = "withheld"
_LABEL_OF_A_PROMPT = re.compile(r"original_?(?:text|prompt)|goal|prompt|input|output|response", re.IGNORECASE)
"""Such a label may hold what a transcript has only in another form, as a red-team attack is sent encoded."""


class Withholder:
    """Takes the transcripts out of one result, in three steps.

    Give every record to a `watch` method, then every trial to `read`, and then ask for each record without them.
    """

    def __init__(self, policy: Policy, draws: Iterable[Draw]) -> None:
        """The policy and the draws are published as they are, so the labels that they name stay too."""
        selections = [*policy.review.always, *(gate.where for gate in policy.gates)]
        selections += (case.labels for case in policy.cases)
        selections += (where for draw in draws for where in draw.certain)
        self._selected_values = {value for where in selections for values in where.values() for value in values}
        self._kept_labels = {RULES_LABEL} if policy.rules else set()
        self._finder = QuoteFinder(QUOTE)
        self._name_finder = QuoteFinder(IN_A_NAME)
        self._notes: list[str] = []
        self._names: dict[str, None] = {}
        """The texts that figures depend on, in the order in which they were met."""
        self._cases_asked: defaultdict[str, set[str]] = defaultdict(set)
        """For each question that a reader filled in, the cases that have it."""
        self._with_reference: set[str] = set()
        """Those of them that hold a reference answer, however short."""
        self._label_numbers: dict[str, int] = {}

    @property
    def quoting_names(self) -> list[str]:
        """The names and values that quote a transcript, and are published all the same."""
        return [name for name in self._names if name in self._name_finder.quoting]

    def watch_run(self, run: Run) -> None:
        self._notes += (run.description, *run.notes)
        for text in (run.description, *run.notes, *run.subject.values()):
            self._finder.watch(text)
        for case in run.cases:
            self._watch_name(case)

    def watch_trial(self, trial: Trial) -> None:
        for text in _wording_of(trial):
            self._finder.watch(text)
        for name in _names_of(trial):
            self._watch_name(name)
        for check in _checks_of(trial):
            if check.earlier:
                self._cases_asked[check.question].add(trial.case)
                if any(line in check.question for line in map(str.strip, trial.reference.splitlines()) if line):
                    self._with_reference.add(check.question)

    def watch_reason(self, entry: Decision | Exclusion) -> None:
        self._finder.watch(entry.reason)

    def read(self, trial: Trial, earlier_texts: Iterable[str], said: Iterable[Decision | Exclusion]) -> None:
        """Look for quotes of a trial's transcript, and of what earlier readers took to be its transcript."""
        reasons = (entry.reason for entry in said)
        transcript = [*trial.transcript.texts(), trial.task, *trial.warnings, *earlier_texts]
        self._finder.read(transcript, own_texts=[*_wording_of(trial), *reasons, *self._notes])
        self._name_finder.read(transcript, own_texts=_names_of(trial))

    def run(self, run: Run) -> Run:
        """Return a run without the notes and descriptions that quote a transcript."""
        # That note repeats an output or a judge's reason, perhaps cut off inside a word.
        notes = [f"{BROKEN_HARNESS}." if note.startswith(BROKEN_HARNESS) else note for note in run.notes]
        return run.model_copy(
            update={
                "description": self._unless_quoting(run.description),
                "subject": {key: self._unless_quoting(value) for key, value in run.subject.items()},
                "notes": tuple(note for note in notes if note not in self._finder.quoting),
            }
        )

    def trial(self, trial: Trial, run: str) -> Trial:
        """Return a trial as it can be counted. It is built anew, so that a field added to `Trial` stays out."""
        return Trial(
            run=trial.run,
            case=trial.case,
            repeat=trial.repeat,
            labels={
                key: values if key in self._kept_labels else tuple(self._label(key, value) for value in values)
                for key, values in trial.labels.items()
            },
            error=WITHHELD if trial.error else "",
            grades=tuple(map(self._grade, trial.grades)),
            rollup=trial.rollup,
            known=trial.known,
            asks=tuple(map(self._check, trial.asks)),
            withheld=evidence_id(trial, run),
            earlier_evidence=trial.earlier_evidence,
        )

    def decisions(self, decisions: Iterable[Decision]) -> list[Decision]:
        """Return decisions without corrections, which reword a report, and without reasons that quote a transcript.

        A decision's id is a hash of its content, so those that replace a changed one are changed to name its new id.
        """
        by_id = {decision.id: decision for decision in decisions}
        replaced_first = TopologicalSorter({id_: decision.replaces for id_, decision in by_id.items()}).static_order()
        public: dict[str, Decision] = {}
        for decision in (by_id[id_] for id_ in replaced_first if id_ in by_id):
            public[decision.id] = decision.changed(
                reason=self._unless_quoting(decision.reason),
                correction=WITHHELD if decision.correction else "",
                replaces=tuple(public[old].id if old in public else old for old in decision.replaces),
            )
        return list(public.values())

    def exclusion(self, exclusion: Exclusion, evidence: Iterable[str]) -> Exclusion:
        """Return an exclusion that knows its test by the `evidence` of the published trials to which it applies.

        Its own digests of references could not be checked, and a short reference could be guessed from one.
        """
        test = Fingerprint(evidence=tuple(sorted(evidence)), questions=exclusion.test.questions)
        return exclusion.changed(reason=self._unless_quoting(exclusion.reason), test=test)

    def _watch_name(self, name: str) -> None:
        self._names[name] = None
        self._name_finder.watch(name)

    def _unless_quoting(self, text: str) -> str:
        return WITHHELD if text in self._finder.quoting else text

    def _label(self, key: str, value: str) -> str:
        """Return a label's value, or a numbered stand-in, so that cases still fall into the same groups."""
        is_private = value in self._finder.quoting or _LABEL_OF_A_PROMPT.fullmatch(key)
        if value in self._selected_values or not is_private:
            return value
        return f"{WITHHELD} {self._label_numbers.setdefault(value, len(self._label_numbers) + 1)}"

    def _check(self, check: Check) -> Check:
        """Return a check without the passage that it is about, and without any wording that quotes a transcript."""
        # A question that was filled in for one case may hold any of that case's data, in the transcript or not.
        is_particular = len(self._cases_asked.get(check.question, ())) == 1 or check.question in self._with_reference
        public = {
            "question": WITHHELD if is_particular else self._unless_quoting(check.question),
            "about": WITHHELD if check.about else "",
            "guidance": self._unless_quoting(check.guidance),
        }
        if (public["question"], public["about"]) != (check.question, check.about):
            public["withheld"] = check_id(check)
        return check.model_copy(update=public)

    def _grade(self, grade: Grade) -> Grade:
        """Return a grade with none of the judge's words, as they quote the transcript.

        It must say already whether it is `unfounded`, since nobody can check that afterwards.
        """
        return grade.model_copy(
            update={
                "check": self._check(grade.check),
                "reason": "",
                "quote": "",
                "proposal": "",
                "raw": self._unless_quoting(grade.raw),
                "error": WITHHELD if grade.error else "",
            }
        )


def _checks_of(trial: Trial) -> list[Check]:
    return [*(grade.check for grade in trial.grades), *trial.asks]


def _label_values(trial: Trial) -> Iterator[str]:
    return (value for values in trial.labels.values() for value in values)


def _names_of(trial: Trial) -> Iterator[str]:
    """Yield a trial's texts that are always published: its names, and any value that is a phrase."""
    yield trial.case
    yield from (check.name for check in _checks_of(trial))
    yield from (grade.value for grade in trial.grades if grade.value and " " in grade.value)


def _wording_of(trial: Trial) -> Iterator[str]:
    """Yield a trial's texts that are published unless they quote a transcript."""
    for check in _checks_of(trial):
        yield from (check.question, check.guidance)
    yield from (grade.raw for grade in trial.grades)
    yield from _label_values(trial)
