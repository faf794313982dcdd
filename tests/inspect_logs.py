"""Logs made by running the real Inspect with its mock model. Run as a script, as Inspect owns the event loop."""

import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import ProvenanceData, edit_score, read_eval_log, write_eval_log
from inspect_ai.log._recorders.chunked.convert import convert_eval_logs_to_chunked
from inspect_ai.model import ChatMessageAssistant, ContentReasoning, ContentText, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, ScoreEdit, accuracy, includes, mean, model_graded_qa, scorer
from inspect_ai.solver import generate, solver, use_tools
from inspect_ai.tool import tool

LONG = "A result long enough to be stored as an attachment. " * 20


def _used(output):
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


def agent(messages, *_):
    if messages[-1].role == "user":
        return _used(ModelOutput.for_tool_call("mockllm/model", "lookup", {"word": messages[-1].text}))
    content = [ContentReasoning(reasoning="Let me think."), ContentText(text=f"It is {messages[0].text}.")]
    return _used(ModelOutput.from_message(ChatMessageAssistant(content=content)))


def grader(messages, *_):
    asked = messages[0].text
    reply = (
        "No idea."
        if "It is junk" in asked
        else "Half. GRADE: P"
        if "It is half" in asked
        else "GRADE: C"
        if "It is right" in asked
        else "GRADE: I"
    )
    return _used(ModelOutput.from_content("mockllm/grader", reply))


@tool
def lookup():
    async def execute(word: str):
        """Look a word up.

        Args:
            word: The word.
        """
        return LONG

    return execute


@solver
def sometimes_crash():
    async def solve(state, generate):
        if state.sample_id == "crash":
            raise RuntimeError("the sandbox died")
        state.messages.append(ChatMessageAssistant(content=f"Epoch {state.epoch}."))
        return state

    return solve


@scorer(metrics={"*": [mean()]})
def rubric():
    async def score(state, target):
        return Score(value={"tone": 4, "depth": 2}, explanation="Shallow.")

    return score


@scorer(metrics=[accuracy()])
def closeness():
    async def score(state, target):
        return Score(value=0.25)

    return score


def make(folder):
    samples = [
        Sample(id=word, input=word, target="right", metadata={"country": "FR"})
        for word in ("right", "wrong", "half", "junk", "crash")
    ]
    judge = model_graded_qa(model=get_model("mockllm/grader", custom_outputs=grader), partial_credit=True)
    scorers = [judge, includes(), rubric(), closeness()]
    task = Task(
        name="quiz",
        dataset=samples,
        solver=[use_tools(lookup()), generate(), sometimes_crash()],
        scorer=scorers,
        epochs=2,
    )
    model = get_model("mockllm/model", custom_outputs=agent)
    (log,) = eval(task, model=model, log_dir=str(folder / "raw"), fail_on_error=False, display="none")
    Path(log.location).rename(folder / "quiz.eval")
    log = read_eval_log(folder / "quiz.eval")
    write_eval_log(log, folder / "quiz.json", format="json")
    edit_score(
        log,
        "wrong",
        "includes",
        ScoreEdit(value="C", provenance=ProvenanceData(author="earlier", reason="close")),
        epoch=1,
    )
    write_eval_log(log, folder / "edited.eval")
    convert_eval_logs_to_chunked(str(folder / "quiz.eval"), str(folder / "chunked"))


if __name__ == "__main__":
    make(Path(sys.argv[1]))
