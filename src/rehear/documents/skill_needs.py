"""What the cases of an Agent Skill seem to need. `evals.json` says so only in prose, so this goes by its words."""

import re
from collections.abc import Iterator

from rehear.documents.skill_folder import SCRIPTS
from rehear.model.suite import Case, SkillSuite
from rehear.model.text import first_few

_IDENTIFIER = r"`?\b([a-z][a-z0-9]*(?:_[a-z0-9]+)+)\b(?!\.\w)`?"
_CALLS = (
    re.compile(rf"{_IDENTIFIER} (?:is|was|gets|must be|should be) (?:not |never )?(?:called|invoked)\b"),
    re.compile(rf"\b(?:[Cc]alls?(?: to| of)?|[Ii]nvokes?) (?:the )?(?:tool )?{_IDENTIFIER}"),
    re.compile(rf"{_IDENTIFIER} (?:tool|returns)\b"),
)
_SCRIPT = "|".join(re.escape(suffix) for suffix in sorted(SCRIPTS))
_WITHIN_A_SENTENCE = r"(?:(?!\. ).){0,60}?"
_ATTACHMENT = re.compile(
    r"\b(?:here(?: is|'s| are)|attached(?: is| are)?) (?:an?|the|my|some) "
    r"(?:photo|picture|image|screenshot|scan|recording|pdf)s?\b",
    re.IGNORECASE,
)
_EARLIER_TURNS = re.compile(r"\bthe (?:agent|assistant) (?:has|already|knows)\b", re.IGNORECASE)
_TEST_DATA = re.compile(r"\b(?:example|sample|seed|test) data\b|\bfixtures?\b", re.IGNORECASE)
_ACTS = {
    "run a script": rf"\b(?:runs?|ran|executes?|executed|invokes?)\b{_WITHIN_A_SENTENCE}(?:\bscript|\w(?:{_SCRIPT})\b)",
    "write a file": (
        rf"\b(?:saves?|saved|writes?|wrote|creates?|created|produces?|generates?)\b{_WITHIN_A_SENTENCE}"
        r"(?:\bfiles?\b|\w\.(?:csv|docx|html|json|md|pdf|png|pptx|svg|txt|xlsx|zip)\b)"
        rf"|(?:\bfiles?|\w\.[a-z]{{2,4}})\b{_WITHIN_A_SENTENCE}\b(?:exists?|(?:is|are|was) (?:created|saved|written))\b"
    ),
    "reach the web": (
        r"\b(?:search(?:es)?|brows(?:es?|ing)) (?:the web|the internet|online)\b|\bweb ?(?:search|fetch)"
        rf"|\b(?:fetch(?:es)?|downloads?|scrapes?)\b{_WITHIN_A_SENTENCE}https?://"
    ),
}
"""What the agent cannot do on the bench, and the words that ask for it."""


def tools_called_for(case: Case) -> list[str]:
    """Return the names that a case with a set-up speaks of as tools, as in "find_book is called"."""
    # Without a set-up, such a name is as likely to be a function in code that the agent is to write.
    if not case.setup:
        return []
    text = "\n".join((case.setup, *_expectations(case)))
    return sorted({name for pattern in _CALLS for name in pattern.findall(text)})


def unmet_needs(suite: SkillSuite, *, has_tools: bool, has_test_data: bool) -> Iterator[str]:
    """Yield a sentence for each thing that some cases seem to need and the bench cannot give, with their names."""
    cases_by_need: dict[str, list[str]] = {}
    for case in suite.cases:
        needs = list(_beyond_any_bench(case, suite))
        if tools_called_for(case) and not has_tools:
            needs.append("the test speaks of tools, and rehear gives the agent none of them")
        if _TEST_DATA.search(case.setup) and has_tools and not has_test_data:
            needs.append("the set-up speaks of data, and with no --test-data a model invents it")
        for need in needs:
            cases_by_need.setdefault(need, []).append(case.name)
    for need, names in cases_by_need.items():
        yield f"A fail may not be the agent's fault in {first_few(names, 20)}: {need}."


def _beyond_any_bench(case: Case, suite: SkillSuite) -> Iterator[str]:
    request = case.prompt.partition("\n\n<file name=")[0]
    text = "\n".join((request, *_expectations(case)))
    for act, words in _ACTS.items():
        if re.search(words, text, re.IGNORECASE):
            yield f"the test seems to ask the agent to {act}, and rehear gives it no means to"
    if _ATTACHMENT.search(request) and not suite.inputs.get(case.name):
        yield "the prompt speaks of an attachment, and the test has none"
    if _EARLIER_TURNS.search(case.setup):
        yield "the set-up says what the agent already has, and the agent starts with only the prompt"


def _expectations(case: Case) -> list[str]:
    return [case.reference, *(check.question for check in case.checks)]
