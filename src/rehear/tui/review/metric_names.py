"""What well-known metrics ask, for a table that gives only their names. It is shown, and is no part of a question."""

import re

_MEANINGS = {
    "groundedness": "the context supports what the answer says.",
    "faithfulness": "the context supports what the answer says.",
    "relevance": "the answer addresses the question.",
    "answer relevancy": "the answer addresses the question.",
    "answer correctness": "the answer agrees with the reference.",
    "similarity": "the answer means the same as the reference.",
    "context precision": "the passages that matter are ranked first in the context.",
    "context recall": "the context holds what the reference says.",
    "retrieval": "the context is relevant to the question.",
    "coherence": "the answer is orderly, and its parts follow from each other.",
    "fluency": "the answer is grammatical and reads well.",
}


def usual_meaning(question: str) -> str:
    """Return what a question usually means if it is only a metric's name, such as `gpt_groundedness`."""
    words = re.sub(r"[\W_]+", " ", question[:60].lower()).strip()
    return _MEANINGS.get(words.removeprefix("gpt ").removesuffix(" score"), "")
