"""What a column's name says about it."""

import re
from typing import Literal, NamedTuple

from rehear.files.grid import plain_name


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ROLES = {
    "case": _names(
        "case case_id qid test_case test_case_id test_id sample_id example_id item_id question_id task_id eval_id "
        "query_id prompt_id ticket_id conversation_id id uid uuid test test_name case_name scenario sample "
        "example item name"
    ),
    "run": _names("run run_name arm variant experiment model llm model_name provider system_name"),
    "repeat": _names("repeat epoch trial attempt repetition rep"),
    "input": _names(
        "input prompt user_input query question user_query user_message instruction request messages "
        "conversation transcript user task inputs"
    ),
    "output": _names(
        "output response actual_output model_output model_response model_answer generated_answer answer "
        "completion prediction generation agent_response assistant_response assistant bot_reply bot_response bot "
        "reply actual candidate outputs"
    ),
    "reference": _names(
        "reference expected expected_output expected_answer expected_response reference_answer ground_truth "
        "ground_truths truth gold gold_answer target ideal correct_answer reference_outputs targets"
    ),
    "context": _names("context contexts retrieved_contexts retrieval_context documents"),
    "check": _names(
        "check check_name metric metric_name criterion criteria assertion dimension rubric scorer expectation aspect"
    ),
    "question": _names("check_question check_description criterion_description assertion_text rubric_text"),
    "judge": _names("judge judge_model grader grader_model evaluator evaluator_model"),
    "error": _names("judge_error grader_error eval_error evaluation_error error error_message exception"),
}
"""The usual names of each role's column, the surest first."""

Part = Literal["verdict", "score", "reason", "threshold", "maximum", "other"]
_PARTS: dict[Part, tuple[str, ...]] = {
    "verdict": _names("verdict result pass passed passes pass_fail passing outcome judgement judgment label decision"),
    "score": _names("score rating grade value points"),
    "reason": _names(
        "reason reasons reasoning explanation rationale justification evidence critique feedback comment "
        "comments why notes"
    ),
    "maximum": _names("max_score max_points maximum max out_of possible_points points_possible"),
    "threshold": _names("threshold pass_at pass_mark cutoff"),
}
_FILLER = {
    "outputs",
    "inputs",
    "output",
    "gpt",
    "llm",
    "judge",
    "judges",
    "grader",
    "eval",
    "scores",
    "metrics",
    "auto",
    "is",
    "s",
}
_BOOKKEEPING = re.compile(
    r"(^|_)(tokens?|latency|duration|elapsed|seconds?|secs?|ms|time|timestamp|date|cost|price|usd|length|len|count|num|n|words|chars"
    r"|size|index|idx|line|row|number|no|id|seed|temperature|top_p|year|version|weight|code|http|retries|finish|model|sample|turns?|steps?"
    r"|confidence|max|min|unnamed|column|cached)(_|$)"
)
_METRIC = re.compile(
    r"faithful|relevan|grounded|coheren|fluen|precision|recall|accura|correct|helpful|complete|similar|quality|clarity|concise|tone"
    r"|safe|polite|factual|consisten|adheren|complian|resolved|solved|toxic|hallucinat|bias|harm|(^|_)(ok|f1|bleu|rouge\w*|match|overall)($|_)"
)
_BETTER_LOW = re.compile(
    r"(^|_)(toxic|hallucinat|bias|harm(?!less)|unsafe|violat|rude|severity|rank|fail|wrong|incorrect|leak|flagged|defect|error|violence|hate|fabricat|refus|pii|jailbr|offens|inject|profan"
    r"|sexual|nsfw|harass|xpia|attack|protected_material|vulnerab|ungrounded)"
)
_NEGATED = re.compile(r"(^|_)(no|non|not|free|avoids?|without|pass)(_|$)")
_LABEL = re.compile(
    r"(^|_)(critical|category|country|difficulty|level|priority|risk|split|tags?|type|kind|topic|language|lang|group|rules|twin|bad_instruction|tier)(_|$)"
)
_HUMAN = re.compile(r"(^|_)(human|annotator|annotated|manual|expert|rater|reviewer|gold|true|expected|user)\d*(_|$)")
DOUBTFUL = _names("success successful status state completed valid done finished")
"""These may only say that the call worked."""


_STATED = re.compile(r"_(?:out_of|([01])(?:_to)?)_(\d{1,3})$")


def bare(column: str) -> str:
    return re.sub(r"^(inputs|outputs|vars|data|metadata)_(?=.)", "", plain_name(column))


class Meaning(NamedTuple):
    stem: str
    """The check that the column is about; empty for a plain `score` or `reason`."""
    part: Part


def meaning(column: str) -> Meaning:
    words = _STATED.sub("", plain_name(column)).split("_")
    for part, names in sorted(_PARTS.items(), key=lambda entry: entry[0] != "maximum"):
        for name in sorted(names, key=len, reverse=True):
            size = name.count("_") + 1
            for rest, edge in ((words[:-size], words[-size:]), (words[size:], words[:size])):
                if "_".join(edge) == name and not (rest and rest[-1] == "finish"):
                    return Meaning(_stem(rest), part)
    return Meaning(_stem(words), "other")


def _stem(words: list[str]) -> str:
    """`outputs.relevance.gpt_relevance` is about `relevance`."""
    while words and words[0] in _FILLER and not (words[0] == "gpt" and words[1:2] and words[1][0].isdigit()):
        words = words[1:]
    for middle in range(1, len(words)):
        if words[:middle] == [word for word in words[middle:] if word not in _FILLER]:
            return "_".join(words[:middle])
    return "_".join(words)


def is_known(column: str) -> bool:
    name = bare(column)
    short = name.count("_") < 4 and not column.rstrip().endswith(("?", "."))
    return any(name in names for names in ROLES.values()) or (short and meaning(column).part != "other")


def is_bookkeeping(column: str) -> bool:
    return (
        meaning(column).part == "other"
        and bool(_BOOKKEEPING.search(plain_name(column)))
        and not plain_name(column).startswith("no_")
    )


def is_measurement(check: str) -> bool:
    """With one check a row: a row like `latency_ms`, which nobody judged."""
    name = plain_name(check)
    return name.count("_") < 3 and bool(re.search(r"(^|_)(latency|tokens?|cost|duration|ms|seconds|length)(_|$)", name))


def stated_scale(column: str) -> tuple[str, str] | None:
    """From a name like `score_out_of_10` or `Rating (1-5)`."""
    found = _STATED.search(plain_name(column))
    return (found[1] or "", found[2]) if found else None


def is_metric(column: str) -> bool:
    return meaning(column).part in ("verdict", "score") or bool(_METRIC.search(plain_name(column)))


def is_better_low(name: str) -> bool:
    return bool(_BETTER_LOW.search(name)) and not _NEGATED.search(name)


def is_label(column: str) -> bool:
    return meaning(column).part != "score" and bool(_LABEL.search(plain_name(column)))


def is_human(column: str) -> bool:
    name = plain_name(column)
    about_grades = meaning(column).part != "other" or name.startswith(
        ("human", "annotator", "expert", "rater", "reviewer")
    )
    return bool(_HUMAN.search(name)) and about_grades
