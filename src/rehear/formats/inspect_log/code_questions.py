"""What each of Inspect's own code scorers tests, in plain words."""

from rehear.files.json_data import JsonObject, as_text

CODE_SCORERS = ("match", "includes", "pattern", "answer", "exact", "f1", "choice", "math")
"""Inspect's own scorers that ask no model."""
_LONGEST_TARGET = 80
_MATCH_VERBS = {"begin": "begins with", "end": "ends with", "any": "contains", "exact": "is exactly"}


def code_question(scorer: str, options: JsonObject, targets: list[str], choices: list[str]) -> str:
    """Return the statement that one of `CODE_SCORERS` tests, with the target in it where that is short."""
    target = _target_words(targets)
    case = "" if options.get("ignore_case", True) else ", in the same letter case"
    match scorer:
        case "includes":
            return f"The answer contains {target}{case}."
        case "match":
            verb = _MATCH_VERBS.get(options.get("location", "end"), "matches")
            numeric = ", compared as a number" if options.get("numeric") else ""
            return f"The answer {verb} {target}{numeric}{case}."
        case "exact":
            return f"The answer is exactly {target}, apart from letter case, punctuation and articles."
        case "pattern":
            groups = "Every group" if options.get("match_all") else "A group"
            pattern = as_text(options.get("pattern")) or "of the scorer"
            return f"{groups} that the pattern {pattern} finds in the answer is {target}{case}."
        case "answer":
            # Early versions call the option `type`.
            unit = as_text(options.get("pattern") or options.get("type")) or "text"
            return f"The {unit} after “ANSWER:” is {target}."
        case "choice":
            return f"The choice after “ANSWER:” is {target}{_choice_words(targets, choices)}."
        case "f1":
            stop_words = ", ".join(map(as_text, options.get("stop_words") or ()))
            ignored = f" These words do not count: {stop_words}." if stop_words else ""
            return f"How far do the answer's words overlap with {target}, from 0 to 1 (F1)?{ignored}"
        case _:
            return f"The final answer is mathematically equal to {target}."


def _target_words(targets: list[str]) -> str:
    words = " or ".join(f"“{target.strip()}”" for target in targets)
    if not words:
        return "the reference (which is empty)"
    return words if len(words) <= _LONGEST_TARGET and "\n" not in words else "the reference"


def _choice_words(targets: list[str], choices: list[str]) -> str:
    """Return the text of the choice that a target's letter stands for, in brackets, if it is short."""
    by_letter = {chr(ord("A") + position): as_text(choice) for position, choice in enumerate(choices)}
    choice = by_letter.get(targets[0].strip(), "") if len(targets) == 1 else ""
    return f" ({choice})" if choice and len(choice) <= _LONGEST_TARGET and "\n" not in choice else ""
