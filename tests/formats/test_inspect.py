import json
import zipfile

import pytest

from rehear.files.archive import Archive

from support import counts, report


def repack(source, target, keep=lambda name: True, extra=()):
    """The same log with deflate, as older versions of Inspect wrote it."""
    with Archive(source) as archive, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in (*((name, archive.read(name)) for name in archive.members if keep(name)), *extra):
            packed.writestr(name, data)
    return target


def test_every_layout_gives_the_same_items(logs, rehear, tmp_path):
    with Archive(logs / "quiz.eval") as archive:
        assert archive.members["header.json"].compress_type == 93
    queues = []
    deflated = repack(logs / "quiz.eval", tmp_path / "deflated.eval")
    for at, path in enumerate(
        (logs / "quiz.eval", logs / "quiz.json", logs / "edited.eval", logs / "chunked", deflated)
    ):
        rehear("import", path, "--store", at)
        rehear("sample", "--seed", "x", "--store", at)
        assert counts(rehear("report", "--json", "--store", at).data) == (10, 12, 26, 2)
        queues.append(rehear("queue", "--json", "--store", at).data)
    assert all(queue == queues[0] for queue in queues)


def test_what_a_sample_holds(logs, space):
    space.import_paths(logs / "quiz.eval")
    trial = space.trial("quiz", "half", 2)
    _, call, result, answer, _ = trial.messages
    assert (call.tool_calls[0].name, call.tool_calls[0].arguments, result.name) == (
        "lookup",
        '{"word": "half"}',
        "lookup",
    )
    assert result.content.startswith("A result long enough")
    assert (answer.reasoning, answer.content, trial.reference, trial.labels) == (
        "Let me think.",
        "It is half.",
        "right",
        {"country": ("FR",)},
    )
    assert [(g.check.name, g.value, g.kind) for g in trial.grades] == [
        ("model_graded_qa", "partial", "model"),
        ("includes", "fail", "code"),
        ("rubric.tone", "4", "model"),
        ("rubric.depth", "2", "model"),
        ("closeness", "0.25", "model"),
    ]
    assert space.trial("quiz", "junk").grades[0].value is None
    assert "the sandbox died" in space.trial("quiz", "crash").error
    result = report(space, "quiz")
    assert result["cases"]["undetermined_cases"] == ["crash"]
    assert [figure["agrees"] for figure in result["source_figures"]] == [True] * 5


def test_a_persons_edit_is_shown_and_the_judges_value_counted(logs, space):
    space.import_paths(logs / "edited.eval")
    trial = space.trial("quiz", "wrong")
    assert (trial.grades[1].value, trial.ratings[0].author, trial.ratings[0].value) == ("fail", "earlier", "pass")
    assert report(space, "quiz")["counts"]["overturned"] == 0


def test_a_killed_evaluation_has_only_its_journal(logs, space, tmp_path):
    space.import_paths(
        repack(
            logs / "quiz.eval",
            tmp_path / "killed.eval",
            lambda name: name.startswith(("_journal/start", "samples/right")),
        )
    )
    result = report(space, "quiz")
    assert (result["counts"]["trials"], result["cases"]["total"], result["cases"]["undetermined"]) == (2, 5, 4)
    assert "status is 'started'" in result["notes"][0]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_of_two_members_with_one_name_the_last_wins(logs, space, tmp_path):
    again = (
        "samples/crash_epoch_1.json",
        json.dumps({"id": "crash", "epoch": 1, "scores": {"includes": {"value": "C"}}}),
    )
    space.import_paths(repack(logs / "quiz.eval", tmp_path / "retried.eval", extra=[again]))
    assert space.trial("quiz", "crash").grades[0].value == "pass"


@pytest.mark.parametrize("name", ["quiz.eval", "quiz.json"])
def test_a_cut_off_log_is_refused(logs, rehear, tmp_path, name):
    (tmp_path / name).write_bytes((logs / name).read_bytes()[:20_000])
    assert "cut off" in rehear("import", name, code=2).stderr


def test_a_log_with_nothing_to_review_says_why(logs, rehear, tmp_path):
    repack(logs / "quiz.eval", tmp_path / "header.eval", lambda name: name == "header.json")
    assert "holds no trials" in rehear("review", "header.eval", code=2).stderr


def test_a_member_past_the_limit_is_refused_unread(logs, rehear, tmp_path):
    repack(logs / "quiz.eval", tmp_path / "big.eval", extra=[("samples/big_epoch_1.json", b" " * (2**28 + 1))])
    assert "larger than the limit of 256 MB" in rehear("import", "big.eval", code=2).stderr


@pytest.mark.parametrize("name", ["quiz.eval", "quiz.json", "edited.eval"])
def test_inspect_reads_the_written_log_and_recomputes_the_same(logs, space, name):
    from inspect_ai import log as inspect

    space.import_paths(logs / name)
    decisions = [
        ("wrong", "model_graded_qa", "pass"),
        ("junk", "model_graded_qa", "fail"),
        ("right", "includes", "pass"),
        ("half", "rubric.depth", 5),
    ]
    for case, check, value in decisions:
        space.decide("quiz", case, 2, check, value, reviewer="ana", reason="Looked")
    space.write_back(logs / name, name)
    log, original = inspect.read_eval_log(name), inspect.read_eval_log(logs / name)
    scores = {sample.id: sample.scores for sample in log.samples if sample.epoch == 2}
    edited = scores["wrong"]["model_graded_qa"]
    assert (
        edited.value,
        edited.history[0].value,
        edited.history[1].provenance.author,
        edited.history[1].provenance.reason,
    ) == ("C", "I", "ana", "Looked")
    assert (scores["junk"]["model_graded_qa"].value, scores["half"]["rubric"].value) == ("I", {"tone": 4, "depth": 5})
    assert scores["right"]["includes"].history[1].value == "UNCHANGED"
    assert sum(event.event == "score_edit" for s in log.samples for event in s.events) == 4 + (name == "edited.eval")
    assert [s.messages for s in log.samples] == [s.messages for s in original.samples]
    summary = next(s for s in inspect.read_eval_log_sample_summaries(name) if (s.id, s.epoch) == ("wrong", 2))
    assert summary.scores["model_graded_qa"].value == "C"
    written = log.results.model_dump_json(), [r.model_dump_json() for r in log.reductions]
    inspect.recompute_metrics(log)
    assert written == (log.results.model_dump_json(), [r.model_dump_json() for r in log.reductions])
    assert written[0] != original.results.model_dump_json()


def test_a_logs_task_file_is_never_run(logs, space, rehear, tmp_path):
    log = json.loads((logs / "quiz.json").read_text())
    (tmp_path / "task.py").write_text("open('ran', 'w')")
    log["eval"]["task_file"] = str(tmp_path / "task.py")
    log["eval"]["scorers"][1]["metrics"][0]["name"] = "my_own_metric"
    (tmp_path / "own.json").write_text(json.dumps(log))
    space.import_paths("own.json")
    space.decide("quiz", "wrong", 1, "includes", "pass")
    assert "cannot recompute" in rehear("write-back", "own.json", "-o", "out.json", code=2).stderr
    assert not (tmp_path / "ran").exists() and not (tmp_path / "out.json").exists()
