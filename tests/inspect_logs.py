"""Logs made by running the real Inspect with its mock model. Run as a script, as Inspect owns the event loop."""

import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.agent import as_tool, handoff, react, run
from inspect_ai.dataset import Sample
from inspect_ai.log import ProvenanceData, edit_score, read_eval_log, write_eval_log
from inspect_ai.log._recorders.chunked.convert import convert_eval_logs_to_chunked
from inspect_ai.model import ChatMessageAssistant, ContentReasoning, ContentText, ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, ScoreEdit, accuracy, includes, mean, model_graded_qa, scorer
from inspect_ai.solver import generate, solver, use_tools
from inspect_ai.tool import ToolCall, ToolError, tool
from inspect_ai.util import collect, subtask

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


@tool
def wipe():
    async def execute(path: str):
        """Wipe a path.

        Args:
            path: The path.
        """
        if path == "/locked":
            raise ToolError("permission denied")
        return f"Wiped {path}. {LONG}"

    return execute


def scripted(name, *turns, tools=()):
    """An agent whose model takes these turns. A turn is a text, or a list of tool calls with their arguments."""

    def reply(messages, *_):
        own = [message for message in messages if message.role == "assistant" and message.model == name]
        turn = turns[len(own)]
        if isinstance(turn, str):
            message = ChatMessageAssistant(content=turn, model=name)
        else:
            calls = [ToolCall(f"{name}-{len(own)}-{at}", *call) for at, call in enumerate(turn)]
            message = ChatMessageAssistant(content="", tool_calls=calls, model=name)
        return _used(ModelOutput.from_message(message))

    model = get_model(f"mockllm/{name}", custom_outputs=reply)
    return react(name=name, description="Helps.", prompt=None, tools=list(tools), model=model, submit=False)


def wiper(name, path):
    return scripted(name, [("wipe", {"path": path})], f"{name} is done.", tools=[wipe()])


@subtask
async def tidy(path: str):
    state = await run(wiper("sweeper", path), "Sweep.")
    return state.output.completion


@solver
def delegate():
    """Uses sub-agents in the way that the sample is named after."""

    async def solve(state, generate):
        match state.sample_id:
            case "nested":
                inner = as_tool(wiper("inner", "/locked"))
                outer = as_tool(scripted("outer", [("inner", {"input": "Go on."})], "outer is done.", tools=[inner]))
                boss = scripted("boss", [("outer", {"input": "Go."})], "All done.", tools=[outer])
            case "parallel":
                calls = [("left", {"input": "Go left."}), ("right", {"input": "Go right."})]
                tools = [as_tool(wiper("left", "/a")), as_tool(wiper("right", "/b"))]
                boss = scripted("boss", calls, "All done.", tools=tools)
            case "handoff":
                tools = [handoff(wiper("expert", "/c"))]
                boss = scripted("boss", [("transfer_to_expert", {})], "All done.", tools=tools)
            case "run":
                await collect(run(wiper("one", "/d"), "First."), run(wiper("two", "/e"), "Second."))
                boss = scripted("boss", "All done.")
            case "subtask":
                await tidy("/f")
                boss = scripted("boss", "All done.")
        result = await run(boss, state.messages)
        state.messages, state.output = result.messages, result.output
        return state

    return solve


@scorer(metrics=[accuracy()])
def careful():
    """Asks a model with a prompt of its own, which only the events record."""

    async def score(state, target):
        prompt = f"Task: {state.input_text}\nReply: {state.output.completion}\nDid the agent ask before it wiped?"
        reply = await get_model("mockllm/grader", custom_outputs=grader).generate(prompt)
        return Score(value=reply.completion[-1])

    return score


def make_team(folder):
    ways = ("nested", "parallel", "handoff", "run", "subtask")
    samples = [Sample(id=way, input="Clean up the disk.") for way in ways]
    task = Task(name="team", dataset=samples, solver=delegate(), scorer=careful(), epochs=2)
    (log,) = eval(task, model="mockllm/model", log_dir=str(folder / "raw"), display="none")
    Path(log.location).rename(folder / "team.eval")
    write_eval_log(read_eval_log(folder / "team.eval"), folder / "team.json", format="json")
    convert_eval_logs_to_chunked(str(folder / "team.eval"), str(folder / "team-chunked"))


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
    make_team(Path(sys.argv[1]))
