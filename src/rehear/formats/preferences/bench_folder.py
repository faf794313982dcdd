"""The questions and answers that lie beside the judgements of MT-Bench and Arena-Hard.

BENCH/question.jsonl
BENCH/model_answer/MODEL.jsonl
BENCH/model_judgment/…/FILE.jsonl
"""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.files.text import read_text
from rehear.formats.json_records import lines
from rehear.formats.preferences.json_results import name_in

JUDGEMENTS = "model_judgment"
_QUESTIONS = "question.jsonl"
_ANSWERS = "model_answer"
_LEVELS_SEARCHED = 4
_BASELINE_SETTING = re.compile(r"^baseline_model: *['\"]?([^\s'\"#]+)", re.MULTILINE)


def is_input_of(result: Path, file: Path) -> bool:
    """Return whether a file holds the questions, answers or references of the benchmark that a result is in."""
    bench = file.parent if file.name == _QUESTIONS else file.parent.parent
    is_input = file.name == _QUESTIONS or file.parent.name in (_ANSWERS, "reference_answer")
    return is_input and result.is_relative_to(bench / JUDGEMENTS)


class BenchFolder:
    """The benchmark's folder that a file of judgements lies in. Where there is none, nothing is found."""

    def __init__(self, judgements: Path) -> None:
        above = judgements.absolute().parents[:_LEVELS_SEARCHED]
        bench = next((folder.parent for folder in above if folder.name == JUDGEMENTS), above[0])
        self.questions_file = bench / _QUESTIONS
        self.config_file = bench.parent.parent / "config" / "judge_config.yaml"
        self.answers_folder = bench / _ANSWERS
        self._answer_files = {file.stem: file for file in sorted(self.answers_folder.glob("*.jsonl"))}
        self._answers: dict[str, dict[str, list[str]]] = {}

    @property
    def files(self) -> list[Path]:
        return [file for file in (self.questions_file, *self._answer_files.values()) if file.is_file()]

    @cached_property
    def _questions(self) -> dict[str, JsonObject]:
        questions = {}
        for record in lines(self.questions_file) if self.questions_file.is_file() else ():
            with record.reading():
                questions[name_in(record.data, "question_id", "uid")] = record.data
        return questions

    def question(self, question_id: str) -> list[str]:
        """Return a question's turns."""
        question = self._questions.get(question_id, {})
        turns = question.get("turns") or question.get("prompt") or []
        return list(map(_text_of, turns if isinstance(turns, list) else [turns]))

    def category(self, question_id: str) -> str:
        return name_in(self._questions.get(question_id, {}), "category")

    def answer(self, model: str, question_id: str) -> list[str]:
        """Return a model's answer to each turn of a question."""
        if model not in self._answers:
            file = self._answer_files.get(model) or self._answer_files.get(model.rpartition("/")[2])
            self._answers[model] = _answers_in(file) if file else {}
        return self._answers[model].get(question_id, [])

    def baseline_for(self, model: str) -> str:
        """Return the baseline that Arena-Hard's settings name, or else the only other model with answers, or ""."""
        named = _BASELINE_SETTING.search(read_text(self.config_file)) if self.config_file.is_file() else None
        if named and named[1] in self._answer_files:
            return named[1]
        others = [name for name in self._answer_files if name != model]
        return others[0] if len(others) == 1 and model in self._answer_files else ""


def _answers_in(file: Path) -> dict[str, list[str]]:
    answers = {}
    for record in lines(file):
        with record.reading():
            row = record.data
            if "choices" in row:
                turns = row["choices"][0]["turns"]
            else:
                turns = [message for message in row["messages"] if message["role"] == "assistant"]
            answers[name_in(row, "question_id", "uid")] = list(map(_text_of, turns))
    return answers


def _text_of(turn: Any) -> str:
    """Return the text of `"…"`, `{"content": "…"}` or `{"content": {"answer": "…"}}`."""
    for key in ("content", "answer"):
        if isinstance(turn, dict) and key in turn:
            turn = turn[key]
    return as_text(turn)
