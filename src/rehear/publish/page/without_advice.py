"""Turning a note that was written for a reviewer into one for a reader: the fact stays, and the advice goes.

A note may have been stored by any release, or written by a person. So only what is plainly rehear's advice is taken
out, and whatever is not recognised stays as it is.
"""

import re

_NAMES_A_CONTROL = r"--(?:map|run|encoding)\b|`rehear |\bpolicy's `|` in a policy\b|`where[`:]"
"""Matches an option, a command or a key of the policy."""
_ASIDE = re.compile(rf" \((?=[^()]*(?:{_NAMES_A_CONTROL}|did you mean '))[^()]*\)")
_ENDING = re.compile(
    r"; (?:review more (?:passes|fails)|extend the sample|grade both runs with one|is it mistyped\?)"
    r"|, and write-back leaves it alone"
    r"|: add --map .*, or the true scale"
    r"|(?<=\.) (?:To keep them apart, name each file|Name a folder that holds both the reports[^.]*"
    r"|To review it as one run, use `inspect [^`]*`|They belong in [^.]*)\."
)
"""Matches advice that names no control, or that shares a clause with its fact."""
_CLAUSE_START = re.compile(r"(?=; )|(?<=\.)(?= [A-Z`])")
_PAST_READ = re.compile(r"^Read (?=the sheet |.+ as (?:pass|fail)\b)")
"""Matches a `Read` that tells what an import did, and would be taken for an order."""
_PLAINER = {
    "all that the gate selects is excluded": "all that this requirement covers is excluded",
    "the gate selects nothing": "this requirement covers no case",
    "which the gate does not select": "which this requirement does not cover",
    "the policy names no baseline": "there is no earlier run to compare with",
    "the policy sets no required score": "no required score is set",
    "the interval spans the line": "the possible range lies on both sides of the limit",
    "its interval spans the line": "the possible range lies on both sides of the limit",
    "A gate asks only for": "A requirement asks only for",
    "A gate's mean is": "A requirement's mean is",
    "The policy's judge ": "The chosen judge ",
    "The policy names checks that": "The publisher's settings name checks that",
    "`lower_is_better` changes nothing": "the setting that lower is better changes nothing",
    "too: suspect the rubric": "too, which casts doubt on the checks",
    " by code are taken as right": " that a program marked are taken as right",
    " counts, having graded first": " is the judge whose marks count, as it marked first",
    "with no --test-data a model invents it": "a model invented it, as none was supplied",
    "Nothing to review: ": "Nothing was judged: ",
}


def without_advice(note: str) -> str:
    """Return a note or a gate's reason as a sentence, less its advice. It is empty if it was all advice."""
    clauses = _CLAUSE_START.split(_ENDING.sub("", _ASIDE.sub("", note)))
    text = ""
    for clause in clauses:
        if not re.search(_NAMES_A_CONTROL, clause):
            text += clause
        elif text and clause.endswith(".") and not text.endswith("."):
            text += "."
    for term, plainer in _PLAINER.items():
        text = text.replace(term, plainer)
    text = _PAST_READ.sub("The import read ", text.strip("; "))
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."
