"""The test kit, run on the built-in formats whose own tests do not run it. All the data is invented."""

from random import Random

import generated_results as generated
import pytest

from rehear.formats.discover import discover
from rehear.formats.improved_readers import NEWEST_VERSIONS
from rehear.formats.registry import formats
from rehear.plugin.testing import check_format

from support import fails, write_lines


def table(folder):
    path = folder / "t.csv"
    path.write_text("id,input,output,verdict,reason\na,Hi,Ho,pass,Kind\nb,Why,No,fail,Curt\n")
    return path


def spans(folder):
    said = {"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": "Hi", "gen_ai.completion.0.content": "Ho"}
    graded = {"gen_ai.evaluation.name": "tone", "gen_ai.evaluation.score.label": "fail"}
    events = [{"name": "gen_ai.evaluation.result", "attributes": graded}]
    span = {"trace_id": "1" * 32, "span_id": "2" * 16, "name": "chat", "attributes": said, "events": events}
    return write_lines(folder / "spans.jsonl", [span])


SAMPLES = {
    "promptfoo": lambda folder: generated.random_promptfoo(Random(1), folder),
    "DeepEval": lambda folder: generated.random_deepeval(Random(1), folder),
    "Agent Skills": lambda folder: generated.random_skills(Random(1), folder),
    "run file": lambda folder: write_lines(folder / "r.jsonl", fails(2)),
    "table": table,
    "OpenTelemetry": spans,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_the_contract(tmp_path, name):
    (tmp_path / "sample").mkdir()
    (found,) = discover([SAMPLES[name](tmp_path / "sample")], {}).found
    assert found.format.name.startswith(name)
    check_format(found.format, found.source.path, damaged_copies=15)


def test_the_list_of_improved_readers_is_whole():
    assert {known.name: known.version for known in formats() if known.version > 1} == NEWEST_VERSIONS
