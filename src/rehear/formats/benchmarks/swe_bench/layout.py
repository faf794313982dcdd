"""What a SWE-bench source is: the smallest folder that holds an evaluation and its work, or a report on its own.

Where the work is not in the source, it is looked for in the folder that the harness was run in.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from rehear.files.folders import files_in
from rehear.formats.benchmarks.files import FileTree
from rehear.formats.benchmarks.swe_bench.joining import Joined, joined
from rehear.formats.benchmarks.swe_bench.reports import HARNESS_FILES, Evaluation, evaluations_in
from rehear.formats.benchmarks.swe_bench.work import TrajectoryFolder
from rehear.formats.source import Source, file_digest

_MOST_FILES_NEARBY = 50_000
TELLING_WORDS = ("traj", "pred", "output.jsonl", "report", "result")
"""Outside the source, only files with one of these in their paths are opened."""
_COMPANIONS = ("resolved_by_repo.json", "resolved_by_time.json", "metadata.yaml", "metadata.yml", "metadata.json")
_AGENT_FILE = re.compile(r"(?:exit_statuses|run_batch|minisweagent\.).*|output\.(?:swebench|critic_attempt_\d+)\.jsonl")
"""What SWE-agent, mini-swe-agent and OpenHands write beside their trajectories."""


def folders(files: list[Path]) -> dict[Path, list[Path]]:
    """Return each source among some files, with the files that it accounts for."""
    if len(files) == 1:
        return {}
    evaluations = evaluations_in(files)
    found: dict[Path, list[Path]] = {}
    tree = FileTree(files)
    spans = [(_span(run, tree), _members(run, tree)) for run in joined(evaluations, evaluations, files)]
    for span, members in sorted(spans, key=lambda pair: len(pair[0].parts)):
        # A folder is read with every evaluation in it.
        outer = next((source for source in found if span.is_relative_to(source)), span)
        found.setdefault(outer, []).extend(members)
    return found


def _span(run: Joined, tree: FileTree) -> Path:
    files = [*run.evaluation.files, *run.work_files]
    if len(files) == 1 and run.evaluation.folder and run.evaluation.reports.keys() == {files[0].parent.name}:
        has_fellows = run.evaluation.unreported and tree.reaches_beyond(files[0].parent)
        return run.evaluation.folder if has_fellows else files[0].parent
    return Path(os.path.commonpath(files) or ".")


def _members(run: Joined, tree: FileTree) -> list[Path]:
    """Return a run's files, with the logs, settings and copies that tools leave beside them."""
    evaluation = run.evaluation
    instances = evaluation.ids | evaluation.unreported
    places = {evaluation.home, *(file.parent for file in evaluation.files)}
    holders = {evaluation.folder}
    if work := run.trajectories:
        instances |= work.ids
        holder = work.place if isinstance(work, TrajectoryFolder) else work.place.parent
        holders |= {holder, holder / "llm_completions"}
        places.add(holder)
    own_folders = {holder / instance for holder in holders if holder for instance in instances}
    beside = [file for file in tree.files if _is_companion(file.name) and file.parent in places]
    return [*evaluation.files, *run.work_files, *tree.within(own_folders), *beside]


def _is_companion(name: str) -> bool:
    return name in _COMPANIONS or bool(_AGENT_FILE.fullmatch(name))


def runs_of(source: Source) -> list[Joined]:
    """Return a source's evaluations, each with its work."""
    path = source.path.resolve()
    inside = list(files_in(path, {})) if path.is_dir() else [path]
    evaluations = evaluations_in(inside, strictly=True)
    runs = joined(evaluations, evaluations, inside)
    return [run if run.trajectories else _with_work_nearby(run.evaluation, path, inside) for run in runs]


def unreported_in(source: Source, evaluation: Evaluation) -> set[str]:
    """Return the instances with no report that are part of a source. None are, of a source that is one instance."""
    is_whole = evaluation.folder is not None and evaluation.folder.is_relative_to(source.path.resolve())
    return evaluation.unreported if is_whole else set()


def _with_work_nearby(evaluation: Evaluation, path: Path, inside: list[Path]) -> Joined:
    files = inside
    if not evaluation.home.is_relative_to(path):
        files = list(dict.fromkeys([*inside, *_nearby(evaluation.home)]))
    everyone = evaluations_in(files)
    whole = next((other for other in everyone if evaluation.files[0] in other.files), evaluation)
    # The rest of the evaluation tells which work is its own, even where the source is one report.
    run = joined([whole], everyone, files)[0]
    if evaluation.folder is None:
        evaluation = Evaluation(whole.folder, evaluation.reports, evaluation.summary)
    return Joined(evaluation, run.predictions, run.trajectories)


def _nearby(home: Path) -> Iterator[Path]:
    for file in islice(files_in(home, {}), _MOST_FILES_NEARBY):
        if file.parent == home or any(word in file.relative_to(home).as_posix() for word in TELLING_WORDS):
            yield file


def digest(source: Source) -> str:
    """Return a digest of all that is read for a source, by content alone, as some of it may lie outside."""
    files = set()
    for run in runs_of(source):
        instances = run.evaluation.ids | unreported_in(source, run.evaluation)
        logs = (run.instance_file(instance, name) for instance in instances for name in HARNESS_FILES)
        files |= {*run.evaluation.files, *run.work_files, *filter(None, logs)}
    return hashlib.sha256("".join(sorted(file_digest(Source(file)) for file in files)).encode()).hexdigest()
