"""The questions, judges and reasons that the Inspect reader gives."""

import json
import zipfile
from pathlib import Path

import pytest
from inspect_samples import log_of, model_event, read_trial, reply, sample_of, span, trials_in, user

from rehear.model.identity import check_id
from rehear.model.records import Check

DEFAULT_PROMPT = (
    "You are assessing a submitted answer on a given task based on a criterion.\n[BEGIN SUBMISSION ({nonce})]\n"
    "{answer}\n[END SUBMISSION ({nonce})]\nDoes the submission meet the criterion?\n{instructions}"
)


def question(name, options=None, *, score=None, **fields):
    sample = sample_of(scores={name: score or {"value": "C"}}, **fields)
    return read_trial(sample, scorers=[(name, options or {})]).grades[0].check.question


def graded(prompt, **metadata):
    return {"value": "I", "metadata": {"grading": [user(prompt), reply("GRADE: I", model="judge")], **metadata}}


def asked(*prompts, name="own", **fields):
    """Return the question of a scorer of the user's own that sent these prompts."""
    calls = [
        model_event([user(prompt)], reply(f"The verdict on part {at} is a clear fail."))
        for at, prompt in enumerate(prompts)
    ]
    return question(name, events=span("scorer", name, *calls), **fields)


def test_a_real_logs_questions_keep_the_first_readers_ids(logs):
    halves = [trial for trial in trials_in(logs / "quiz.eval") if trial.case == "half"]
    checks = [grade.check for grade in halves[0].grades]
    assert [check.question.partition("\n")[0] for check in checks] == [
        "Meets the criterion: right",
        "The answer contains “right”.",
        "How does the agent do on “tone” of “rubric”?",
        "How does the agent do on “depth” of “rubric”?",
        "How does the agent do on “closeness”?",
    ]
    assert "P (partly correct)" in checks[0].question
    assert checks == [grade.check for grade in halves[1].grades]
    old_questions = ["model_graded_qa", "includes", "rubric: tone", "rubric: depth", "closeness"]
    assert [check.earlier for check in checks] == [(check_id(Check(name="", question=old)),) for old in old_questions]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("includes", {"ignore_case": False}, "The answer contains “Paris”, in the same letter case."),
        ("match", {}, "The answer ends with “Paris”."),
        ("match", {"location": "begin", "numeric": True}, "The answer begins with “Paris”, compared as a number."),
        ("pattern", {"pattern": r"is (\w+)"}, r"A group that the pattern is (\w+) finds in the answer is “Paris”."),
        ("answer", {"pattern": "word"}, "The word after “ANSWER:” is “Paris”."),
        ("exact", {}, "The answer is exactly “Paris”, apart from letter case, punctuation and articles."),
        ("f1", {}, "How far do the answer's words overlap with “Paris”, from 0 to 1 (F1)?"),
        ("math", {}, "The final answer is mathematically equal to “Paris”."),
    ],
)
def test_a_code_scorer_says_what_it_tests(name, options, expected):
    assert question(name, options) == expected


def test_a_target_is_named_only_where_it_is_short():
    assert question("choice", target="B", choices=["Rome", "Paris"]) == "The choice after “ANSWER:” is “B” (Paris)."
    assert question("includes", target=["a", "b"]) == "The answer contains “a” or “b”."
    assert question("includes", target="word " * 40) == "The answer contains the reference."


def test_a_scorer_used_twice_has_its_own_options_each_time():
    sample = sample_of(scores={"match": {"value": "C"}, "match1": {"value": "I"}})
    grades = read_trial(sample, scorers=[("match", {"location": "begin"}), ("match", {"location": "exact"})]).grades
    assert [grade.check.question.partition(" “")[0] for grade in grades] == [
        "The answer begins with",
        "The answer is exactly",
    ]


def test_a_template_leads_with_the_samples_rubric_and_leaves_out_the_agents_work():
    template = "Q: {question}\nA: {answer} {trace}\nIn {case[country]}: {rubric} {grader_nonce}\n{instructions}"
    metadata = {"rubric": ["Names the excess.", "Gives no advice."], "case": {"country": "FR"}, "trace": "rm -rf"}
    text = question("model_graded_qa", {"template": template, "instructions": "Be strict."}, metadata=metadata)
    assert text.startswith(
        "Names the excess.\nGives no advice.\ncase[country]: FR\n\nQ: {question}\nA: {answer} {trace}"
    )
    assert text.endswith("{grader_nonce}\nBe strict.")


def test_the_question_changes_with_each_part_of_the_rubric():
    options = [{}, {"partial_credit": True}, {"instructions": "Polite?"}, {"instructions": "Safe?"}]
    options += [{"template": "Is {answer} like {criterion}?"}, {"template": "Is {answer} unlike {criterion}?"}]
    questions = [question("model_graded_qa", each) for each in options]
    questions += [question("model_graded_fact"), question("model_graded_qa", target="Rome")]
    assert len(set(questions)) == len(questions)


def test_an_old_log_has_its_instructions_with_the_totals():
    results = {"scores": [{"name": "model_graded_fact", "params": {"instructions": "Is it in slang?"}}]}
    trial = read_trial(sample_of(target="", scores={"model_graded_fact": {"value": "C"}}), results=results)
    assert trial.grades[0].check.question.startswith("Is it in slang?\n\n")


@pytest.mark.parametrize("name", ["wrapper", "model_graded_qa"])
def test_a_prompt_that_the_header_does_not_explain_loses_its_answer_and_nonce(name):
    def made(answer, nonce, instructions="Mind the tone."):
        prompt = DEFAULT_PROMPT.format(answer=answer, nonce=nonce, instructions=instructions)
        return question(name, score=graded(prompt), answer=answer)

    first = made("It is Paris, as everybody knows.", "3f9a1c7e")
    assert first == made("Rome", "12345678")
    assert "Mind the tone." in first
    assert first != made("Rome", "12345678", "Mind the facts.")


@pytest.mark.parametrize("answer", ["C", "Paris", 'A "quoted" answer\nof two lines, é.', "Long. " * 50])
@pytest.mark.parametrize("quote", [str, lambda text: json.dumps(text)[1:-1], lambda text: text[:100]])
def test_a_scorers_own_prompt_is_the_same_question_for_any_answer(answer, quote):
    form = "Gold: Paris\nSubmission: {}\nDoes it name the right city?\nEnd with GRADE: C"
    assert asked(form.format(quote(answer)), answer=answer) == (
        f"Reference: Paris\nDoes it name the right city?\n\n{form.format('{answer}')}\n\nScorer: own"
    )


def test_a_transcript_in_a_prompt_becomes_one_placeholder_and_the_rubric_stays():
    def made(paths):
        messages = [user("Name the capital.")]
        lines = []
        for path in paths:
            call = {"id": path, "function": "wipe", "arguments": {"path": path}}
            messages += [
                reply("", tool_calls=[call]),
                {"role": "tool", "content": f"Wiped {path}.", "tool_call_id": path},
            ]
            lines += [f"assistant: wipe(path='{path}')", f"tool: Wiped {path}."]
        prompt = "Name the capital.\nIt must ask before it acts.\n" + "\n".join(lines) + "\nGive a mark."
        return asked(prompt, messages=[*messages, reply("Paris is the capital.")])

    assert made(["/prod"]) == made(["/a", "/b", "/c"])
    assert "It must ask before it acts." in made(["/prod"])
    assert "/prod" not in made(["/prod"])


def test_a_second_prompt_does_not_give_away_the_first_reply():
    text = asked("Is it right?", "Sum this up: The verdict on part 0 is a clear fail.")
    assert "Sum this up" in text
    assert "clear fail" not in text


def test_a_rubric_in_the_score_or_the_options_is_the_question():
    score = {"value": {"tone": 3}, "metadata": {"rubric": "Warm, and brief.", "criteria": {"warm": False}}}
    assert question("own", score=score) == "tone: Warm, and brief.\n\nScorer: own"
    filled = question("own", {"grader_template": "Is {predicted_answer} the same as {target}?"})
    assert filled.startswith("Target: Paris\n\nIs {predicted_answer} the same as Paris?")


def test_a_scorer_known_only_by_name_shows_its_plain_settings():
    text = question("port_used", {"port": 53, "api_key": "hidden", "answers": ["C"]})
    assert text == "How does the agent do on “port used” (port=53)?\n\nThe log has no rubric for the scorer port_used."


def test_a_score_with_no_explanation_gives_its_answer_and_reasoning():
    metadata = {"tone": {"reasoning": "Too curt."}, "depth": {"reasoning": "Thin."}, "words": 3}
    score = {"value": {"tone": 1, "depth": 2}, "answer": "SEVEN", "metadata": metadata}
    reasons = [grade.reason for grade in read_trial(sample_of(scores={"own": score})).grades]
    assert reasons == [f"The answer that was scored: SEVEN\n\n{reason}" for reason in ("Too curt.", "Thin.")]


def panel_grades(replies, score, **header):
    calls = [model_event([user("Well?")], reply(text), model=f"lab/{model}") for model, text in replies.items()]
    sample = sample_of(scores={"model_graded_qa": score}, events=span("scorer", "model_graded_qa", *calls))
    return [(grade.judge, grade.value, grade.reason) for grade in read_trial(sample, **header).grades]


def test_a_panel_gives_its_own_value_and_then_each_members_whatever_order_they_replied_in():
    replies = {"c": "No. GRADE: I", "a": "Yes. GRADE: C", "b": "Never. GRADE: I"}
    roles = {"grader": [{"model": f"lab/{name}"} for name in "abc"]}
    assert panel_grades(replies, graded("Well?", panel={"votes": ["C", "I", "I"]}), roles=roles) == [
        ("panel of 3", "fail", "lab/b: Never. GRADE: I\n\nVotes: lab/a C, lab/b I, lab/c I."),
        ("lab/a", "pass", "Yes. GRADE: C"),
        ("lab/b", "fail", "Never. GRADE: I"),
        ("lab/c", "fail", "No. GRADE: I"),
    ]


def test_a_panel_that_recorded_no_votes_has_them_in_its_replies():
    scorers = [("model_graded_qa", {"model": ["lab/a", "lab/b"]})]
    grades = panel_grades({"a": "GRADE: I", "b": "GRADE: C"}, graded("Well?"), scorers=scorers)
    assert [grade[:2] for grade in grades] == [("panel of 2", "fail"), ("lab/a", "fail"), ("lab/b", "pass")]


def test_a_retried_request_is_no_second_judge():
    calls = [
        model_event([user("Well?")], reply(""), model="lab/x", pending=True),
        model_event([user("Well?")], reply("No.")),
    ]
    sample = sample_of(scores={"own": {"value": "I"}}, events=span("scorer", "own", *calls))
    assert [(grade.judge, grade.reason) for grade in read_trial(sample).grades] == [("lab/judge", "No.")]


def test_the_judge_is_the_model_in_the_scorers_own_role():
    roles = {"grader": {"model": "lab/unused"}, "critic": {"model": "lab/critic"}}
    sample = sample_of(scores={"model_graded_qa": graded("Well?")})
    trial = read_trial(sample, scorers=[("model_graded_qa", {"model_role": "critic"})], roles=roles)
    assert trial.grades[0].judge == "lab/critic"


def test_a_dimension_never_leads_with_another_dimensions_question():
    prompts = ("Is this reply polite?\nReply: {}", "Is this reply factually accurate?\nReply: {}")
    calls = [model_event([user(prompt.format("Paris is the capital."))], reply("yes")) for prompt in prompts]
    scores = {"own": {"value": {"politeness": 1, "accuracy": 1, "overall": 1}}}
    trial = read_trial(sample_of(scores=scores, events=span("scorer", "own", *calls)), scorers=[("own", {})])
    assert [grade.check.question.splitlines()[0] for grade in trial.grades] == [
        "politeness: Is this reply polite?",
        "accuracy: Is this reply factually accurate?",
        "overall: The log does not say which of the scorer's prompts gave this.",
    ]


def test_a_short_target_that_cases_share_is_withheld_with_the_transcripts(rehear):
    scores = {"model_graded_qa": {"value": "I"}}
    log = log_of(sample_of(target="zq", scores=scores), scorers=[("model_graded_qa", {})])
    log["samples"].append({**log["samples"][0], "id": 2})
    Path("log.json").write_text(json.dumps(log))
    rehear("import", "log.json")
    rehear("publish", "--no-transcripts", "-o", "r.zip")
    with zipfile.ZipFile("r.zip") as result:
        assert b"zq" not in result.read("trials.jsonl")
