"""What a filter can ask about one run's judgements. It holds only what the reviewer may see, named as it is shown."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from rehear.model.ledger import Decision
from rehear.model.records import Grade
from rehear.model.scale import number
from rehear.review.bitsets import BitSet, bitset_of, slots_of, split_by_key, without
from rehear.review.index import JudgementSummary
from rehear.review.judge_value import JudgeValue
from rehear.review.judged_run import JudgedRun
from rehear.review.resolve import live_answers, live_notes
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import RunState
from rehear.review.split import is_held_out
from rehear.scoring.judge_comparison import differing
from rehear.scoring.judges import sides_by_judge
from rehear.scoring.reports.modes import Remark
from rehear.store.runs import RunsFile
from rehear.workspace.operations.tagging import remarks_in, tags_by_slot
from rehear.workspace.session.view_building import whole_judgement
from rehear.workspace.session.visibility import Revealing, Visibility
from rehear.workspace.state.open_store import OpenStore

SPLITS = ("dev", "test")
_SCORING_EVERY_VERDICT = ("promptfoo",)
"""The formats whose every verdict has a score, which their reader does not keep where it is 1 or 0."""

STATUSES: dict[str, Callable[["RunFacts"], BitSet]] = {
    "open": lambda run: run.state.open,
    "decided": lambda run: run.state.answers.decided,
    "confirmed": lambda run: run.state.confirmed,
    "overturned": lambda run: run.state.overturned,
    "disputed": lambda run: run.state.answers.disputed,
    "queued": lambda run: run.state.queued,
    "unqueued": lambda run: without(run.judged_run.slots, run.state.queued),
    "pass": lambda run: run.judged_run.passes,
    "fail": lambda run: run.judged_run.fails,
    "no-answer": lambda run: run.judged_run.unanswered,
    "suspect": lambda run: run.judged_run.suspects,
    "canary": lambda run: run.judged_run.canaries,
    "noted": lambda run: bitset_of(remark.slot for remark in run.remarks),
    "untagged": lambda run: run.untagged(),
    "excluded": lambda run: run.judged_run.excluded,
}
"""The judgements that each word after `is:` stands for. Part of a word means the first that has it, so add last."""
_BLIND_STATUSES = ("noted", "excluded")
"""Those that say nothing of the judge."""
_TELLING_OF_ANSWERS = ("confirmed", "overturned", "disputed")
"""Those that say what people answered, and not just that they did."""
UNSCORED_STATUSES = ("canary", "excluded")
"""Those of the judgements that no figure counts."""


class Names(NamedTuple):
    """What can follow a key such as `check:`, and the way from some of those names to their judgements."""

    shown: list[str]
    select: Callable[[set[str]], BitSet]


def split_of(case: str) -> str:
    return "test" if is_held_out(case) else "dev"


def score_of(grades: Iterable[Grade], check: str, judged: JudgeValue, source_format: str) -> Fraction | None:
    """Return the judge's value if it is a number, or else the score from which the source drew that verdict."""
    if judged.passes is None:
        return None
    texts = [judged.value or ""]
    for grade in grades:
        if not grade.noise and (grade.check.name, grade.judge, grade.value) == (check, judged.judge, judged.value):
            # A remark may follow the number, as in "0.85 (threshold 0.5)".
            texts.append(grade.raw.partition(" (")[0])
    if source_format in _SCORING_EVERY_VERDICT:
        texts.append("1" if judged.passes else "0")
    return next((score for score in map(number, texts) if score is not None), None)


class RunFacts:
    """One run, as one reviewer may filter it. Whatever could give a hidden judge away raises an error."""

    def __init__(self, store: OpenStore, visibility: Visibility, run: str) -> None:
        self._store = store
        self._visibility = visibility
        self.name = run
        self.state: RunState = store.state(run)
        self.judged_run: JudgedRun = self.state.judged_run
        self.as_shown = visibility.text_masker(run)

    def require_judge(self) -> None:
        self._visibility.require(Revealing.FILTER, self.name)

    def with_status(self, status: str) -> BitSet:
        if status in _BLIND_STATUSES:
            return STATUSES[status](self)
        self.require_judge()
        slots = self._with_judge_on_view(STATUSES[status](self))
        return without(slots, self._with_hidden_decisions) if status in _TELLING_OF_ANSWERS else slots

    def _with_judge_on_view(self, slots: BitSet) -> BitSet:
        """A blind queue may have been emptied by others, so its being done does not put the judge on view."""
        return slots & self._revealed if self._visibility.is_blind(self.name) else slots

    @cached_property
    def _revealed(self) -> BitSet:
        return bitset_of(slot for slot, on_view in self._decisions.items() if on_view and self._hides_nothing(slot))

    @cached_property
    def _with_hidden_decisions(self) -> BitSet:
        if not self._visibility.hides_others(self.name):
            return 0
        every = self._store.decisions_by_slot(self.name)
        return bitset_of(slot for slot, on_view in self._decisions.items() if len(on_view) < len(every[slot]))

    # Names

    def label(self, key: str) -> Names:
        index = self.judged_run.index
        values = [tuple(map(self.as_shown, labels.get(key, ()))) for labels in index.labelsets]

        def select(names: set[str]) -> BitSet:
            keys = [() if names.isdisjoint(its_values) else (key,) for its_values in values]
            return split_by_key(index.labelset_ids, keys).get(key, 0)

        return Names(sorted({value for its_values in values for value in its_values}), select)

    def checks(self) -> Names:
        shown = [self.as_shown(check.name) for check in self.judged_run.index.checks]
        return Names(shown, lambda names: self._where(lambda summary, _: shown[summary.check] in names))

    def cases(self) -> Names:
        shown = list(map(self.as_shown, self.judged_run.index.cases))
        return Names(shown, lambda names: self._in_cases(name in names for name in shown))

    def splits(self) -> Names:
        cases = self.judged_run.index.cases
        return Names(list(SPLITS), lambda names: self._in_cases(split_of(case) in names for case in cases))

    def tools(self) -> Names:
        return self._names_of(self._from_trials.tools)

    def judges(self) -> Names:
        """The judges whose values count. The name of one can tell that a trial was cut off, so has no answer."""
        self.require_judge()
        judges = dict.fromkeys(value.judge for value in self.judged_run.judge_values if value.judge)
        shown = {judge: self._visibility.judge_name(self.name, judge) for judge in judges}

        def select(names: set[str]) -> BitSet:
            return self._with_judge_on_view(self._where(lambda _, value: shown.get(value.judge) in names))

        return Names(list(shown.values()), select)

    def differing_judges(self) -> Names:
        """Every judge, for the judgements on which it contradicts the one that counts, or would count without it."""
        self.require_judge()
        judges = dict.fromkeys(judge for judge, _ in sides_by_judge(self.judged_run))
        shown = {judge: self._visibility.judge_name(self.name, judge) for judge in judges}

        def select(names: set[str]) -> BitSet:
            return reduce(or_, (differing(self.judged_run, judge) for judge in judges if shown[judge] in names), 0)

        return Names(list(shown.values()), select)

    def reviewers(self) -> Names:
        slots: defaultdict[str, list[int]] = defaultdict(list)
        for slot, made in self._decisions.items():
            for decision in (*live_answers(made, self.judged_run.policy.review), *live_notes(made)):
                slots[decision.reviewer].append(slot)
        return self._names_of(slots)

    def _names_of(self, slots: dict[str, list[int]]) -> Names:
        shown = {name: self.as_shown(name) for name in slots}
        return Names(
            sorted(shown.values()),
            lambda names: bitset_of(slot for name in slots if shown[name] in names for slot in slots[name]),
        )

    def _where(self, test: Callable[[JudgementSummary, JudgeValue], bool]) -> BitSet:
        """Return the judgements that pass a test. Unlike `JudgedRun.by_grades`, it takes unscored ones too."""
        index = self.judged_run.index
        pairs = zip(index.summaries, self.judged_run.judge_values, strict=True)
        keys = [(True,) if summary.grades and test(summary, value) else () for summary, value in pairs]
        return split_by_key(index.summary_ids, keys).get(True, 0)

    def _in_cases(self, is_wanted: Iterable[bool]) -> BitSet:
        cases = (case for case, wanted in enumerate(is_wanted) if wanted)
        return bitset_of(slot for case in cases for slot in self.judged_run.case_slots(case))

    # What people said

    @cached_property
    def _decisions(self) -> dict[int, tuple[Decision, ...]]:
        return {slot: self._visibility.decisions(self.state, slot) for slot in self._store.decisions_by_slot(self.name)}

    @cached_property
    def remarks(self) -> list[Remark]:
        return remarks_in(self._store, self.name, self._decisions)

    @cached_property
    def tags(self) -> dict[int, list[str]]:
        """The tags of each judgement that has any."""
        tags = tags_by_slot(self._store, self.name, self.remarks)
        if self._visibility.hides_others(self.name):
            # A model made its modes from the judge's reasons and everyone's notes, so they wait for those.
            typed = {(remark.slot, tag) for remark in self.remarks for tag in remark.tags}
            for slot in tags:
                if not self._hides_nothing(slot):
                    tags[slot] = [tag for tag in tags[slot] if (slot, tag) in typed]
        return {slot: list(dict.fromkeys(map(self.as_shown, names))) for slot, names in tags.items() if names}

    def untagged(self) -> BitSet:
        """Return the final fails in trials that have no tag. Where answers are hidden, the judge's value stands."""
        hidden = self._with_hidden_decisions
        fails = without(self.state.fails, hidden) | (self.judged_run.fails & hidden)
        tagged = map(self.judged_run.place, slots_of(bitset_of(self.tags) & self.judged_run.slots))
        return without(fails, bitset_of(slot for at in tagged for slot in self.judged_run.named(at.case, at.repeat)))

    def _hides_nothing(self, slot: int) -> bool:
        whole = whole_judgement(self._store, self.state, slot, adjudicating=False)
        view = self._visibility.judgement(self.state, whole)
        return view.judge_value is not None and len(view.decisions) == len(whole.decisions)

    # Scores

    @cached_property
    def scores(self) -> dict[int, Fraction]:
        """The judge's score of each judgement that has one on view."""
        self.require_judge()
        slots = slots_of(self._with_judge_on_view(self._where(lambda _, value: value.passes is not None)))
        scores = {slot: number(self.judged_run.value(slot) or "") for slot in slots}
        return {
            slot: found
            for slot, score in scores.items()
            if (found := self._from_trials.scores.get(slot) if score is None else score) is not None
        }

    @cached_property
    def _from_trials(self) -> "_FromTrials":
        stored = self._store.run(self.name)
        return _read_trials(self.judged_run, self._store.runs_file, stored.id, stored.origin.format)

    # Text

    def with_text(self, wanted: str) -> BitSet:
        self.require_judge()
        # A trial's texts include the judge's reasons.
        return self._with_judge_on_view(self._in_trials(wanted)) | self._in_checks(wanted) | self._in_reasons(wanted)

    def _is_in(self, wanted: str, texts: Iterable[str]) -> bool:
        wanted = wanted.lower()
        return any(wanted in self.as_shown(text).lower() for text in texts)

    def _in_trials(self, wanted: str) -> BitSet:
        candidates = self._store.runs_file.texts_of_trials(
            self._store.run(self.name).id, like=wanted, with_ratings=not self._visibility.hides_others(self.name)
        )
        matching = [(case, repeat) for case, repeat, texts in candidates if self._is_in(wanted, texts)]
        return bitset_of(slot for case, repeat in matching for slot in self.judged_run.named(case, repeat))

    def _in_checks(self, wanted: str) -> BitSet:
        matches = [self._is_in(wanted, (check.name, check.question)) for check in self.judged_run.index.checks]
        return self._where(lambda summary, _: matches[summary.check])

    def _in_reasons(self, wanted: str) -> BitSet:
        return bitset_of(
            slot for slot, made in self._decisions.items() if self._is_in(wanted, (each.reason for each in made))
        )


class _FromTrials(NamedTuple):
    """What the index does not hold."""

    tools: dict[str, list[int]]
    """The judgements of the trials that call each tool."""
    scores: dict[int, Fraction]
    """Each judgement's score, where a source drew its verdict from one too."""


@cached_per_run
def _read_trials(judged_run: JudgedRun, runs_file: RunsFile, run_id: int, source_format: str) -> _FromTrials:
    found = _FromTrials({}, {})
    for trial in runs_file.trials(run_id):
        slots = judged_run.named(trial.case, trial.repeat)
        for tool in {call.name for message in trial.messages for call in message.tool_calls}:
            found.tools.setdefault(tool, []).extend(slots)
        for slot in slots:
            score = score_of(trial.grades, judged_run.check(slot).name, judged_run.judge_value(slot), source_format)
            if score is not None:
                found.scores[slot] = score
    return found
