"""The assertions of one promptfoo row, as a tree.

A row's `gradingResult.componentResults` is a flat list of components, each the outcome of one assertion:

    {"pass": false, "score": 0, "reason": "…", "assertion": {"type": "llm-rubric", "value": "Is polite"}}

An assert-set is a component with `componentResults` of its own, and its members are listed again right after it. A
person's rating of the whole row is a component too, of the type `human`; it is no part of the tree.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rehear.files.json_data import JsonObject, as_text, cleaned
from rehear.formats import marks
from rehear.model.records import Rollup
from rehear.model.text import numbered_apart, one_line

_LONGEST_CHECK_NAME = 80


@dataclass
class Assertion:
    """A single assertion, which is a leaf of the tree and a check, or an assert-set."""

    copies: list[JsonObject]
    """Its components in the row: a set's member has one inside the set and another after it."""
    members: list["Assertion"] = field(default_factory=list)
    check_name: str = ""
    """Set on leaves only, by `name_checks`."""

    @property
    def component(self) -> JsonObject:
        """The copy to read. A writer must change them all."""
        return self.copies[0]

    @property
    def config(self) -> JsonObject:
        """What the test's author wrote: `type`, `value`, `metric`, `weight`, `threshold` and so on."""
        metadata = self.component.get("metadata") or {}
        return metadata.get("assertionSet") or self.component.get("assertion") or {}

    @property
    def weight(self) -> Any:
        return self.config.get("weight", 1)

    def leaves(self) -> Iterator["Assertion"]:
        if not self.members:
            yield self
        for member in self.members:
            yield from member.leaves()

    def rollup(self) -> Rollup:
        """Return how this assertion counts towards its row's outcome, with the scores that the judge gave."""
        if self.members:
            members = tuple(member.rollup() for member in self.members)
            return Rollup(members=members, threshold=self.config.get("threshold"), weight=self.weight)
        score = component_as_judged(self.component).get("score")
        has_score = isinstance(score, int | float) and math.isfinite(score)
        return Rollup(check=self.check_name, weight=self.weight, score=str(score) if has_score else None)


def object_at(holder: JsonObject, *keys: str) -> JsonObject:
    """Return the object under a path of keys, or an empty one. Providers and graders put what they like in a row."""
    for key in keys:
        value = holder.get(key)
        holder = value if isinstance(value, dict) else {}
    return holder


def components_of(row: JsonObject) -> list[JsonObject]:
    """Return a row's components. A grading result that lists none but names an assertion is its own only component."""
    grading = row.get("gradingResult") or {}
    if components := grading.get("componentResults"):
        return [component for component in components if component]
    return [grading] if grading.get("assertion") else []


def assertion_tree(components: list[JsonObject]) -> list[Assertion]:
    """Return the top-level assertions, with each repeated member of a set taken as a copy and not as a new one."""
    assertions = []
    members_to_repeat: list[Assertion] = []
    for component in components:
        if is_human(component):
            continue
        if members_to_repeat and members_to_repeat[0].component.get("assertion") == component.get("assertion"):
            members_to_repeat.pop(0).copies.append(component)
            continue
        members = assertion_tree(component.get("componentResults") or [])
        assertions.append(Assertion(copies=[component], members=members))
        members_to_repeat = members.copy()
    return assertions


def name_checks(leaves: list[Assertion]) -> None:
    """Give each of a row's leaves a name of its own: its metric, or else the start of its question."""
    names = []
    for leaf in leaves:
        name = as_text(leaf.config.get("metric")) or one_line(question_of(leaf.config), _LONGEST_CHECK_NAME)
        names.append(cleaned(name))
    for leaf, name in zip(leaves, numbered_apart(names), strict=True):
        leaf.check_name = name


def question_of(config: JsonObject) -> str:
    """Return an assertion as written: a rubric's own words, or else its type and value, as in `contains: refund`.

    Check names and release 1's decisions come from this, so it cannot change. `rubrics` gives the question shown.
    """
    kind = as_text(config.get("type")) or "assertion"
    value = as_text(config.get("value"))
    if not value:
        return kind
    return value if kind == "llm-rubric" else f"{kind}: {value}"


def component_as_judged(component: JsonObject) -> JsonObject:
    """Return a component as it was before any write-back, whose mark is kept in its metadata."""
    return marks.as_judged(component, holder=component.get("metadata") or {})


def is_human(component: JsonObject) -> bool:
    """Whether a component is a rating of the whole row, made in promptfoo's viewer or by write-back."""
    config = component.get("assertion") or {}
    return config.get("type") == "human"


def viewer_rating(human_component: JsonObject) -> JsonObject | None:
    """Return the rating that a person made in promptfoo's viewer, if any.

    A row has room for one human component, so write-back's own keeps the one that it replaced inside its mark.
    """
    if marks.MARK_KEY not in human_component:
        return human_component
    earlier: JsonObject | None = human_component[marks.MARK_KEY].get("earlier")
    return earlier
