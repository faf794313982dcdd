"""Which files a reader opens besides the one that it is given, so that those can be fetched from an object store too.

A reader that starts to look at another neighbour needs it named here.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from rehear.files.archive import first_member
from rehear.files.json_data import as_text, read_json
from rehear.files.limits import MEGABYTE
from rehear.formats import agent_skills, inspect_log, lm_eval
from rehear.formats.agent_skills.layout import suite_file, suite_places
from rehear.formats.benchmarks import harbor, lone_trajectories, swe_bench, tau, terminal_bench
from rehear.formats.benchmarks.swe_bench.layout import TELLING_WORDS, runs_of
from rehear.formats.benchmarks.swe_bench.reports import HARNESS_FILES
from rehear.formats.discover import FoundSource
from rehear.formats.lm_eval.layout import is_results
from rehear.formats.preferences import arena_hard, mt_bench
from rehear.formats.preferences.bench_folder import BenchFolder
from rehear.formats.source import Source
from rehear.model.errors import InputError

_ALL = ".*"
_LARGEST_OF_UNKNOWN_KIND = 16 * MEGABYTE
_RESULT_SUFFIXES = re.compile(r"\.(eval|jsonl?|ndjson|csv|tsv|tab|xls[xm]|parquet|pq|zip|traj|txt|log|diff|patch)")
_OTHER_SUFFIXES = re.compile(
    r"\.(png|jpe?g|gif|webp|bmp|tiff?|svg|ico|pdf|wav|mp[34]|flac|ogg|mov|avi|mkv|webm"
    r"|safetensors|ckpt|pth?|bin|gguf|onnx|h5|np[yz]|pkl|tfrecords?|tar|tgz|whl|so|pyc)"
)
_INSPECT_TIME = r"\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d"
_INSPECT_HEADERS = ("header.json", "_journal/start.json")
_JSON_START = 256 * 1024


class Nearby(NamedTuple):
    """Some files that a reader may open."""

    place: Path
    reach: Literal["file", "folder", "tree"] = "file"
    """Whether it means the file at `place`, the files in that folder, or all the files under it."""
    pattern: str = _ALL
    """What their paths within the folder match."""
    of_any_kind: bool = False
    """Whether files that cannot be results are meant too, such as pictures."""
    excerpt: Callable[[BinaryIO], bytes] | None = None
    """Returns a small file that tells the reader as much as the whole one would."""

    def covers(self, file: Path, size: int) -> bool:
        if self.reach == "file":
            return file == self.place
        is_in_reach = file.parent == self.place or (self.reach == "tree" and self.place in file.parents)
        if not is_in_reach or not (self.of_any_kind or may_be_results(file, size)):
            return False
        return bool(re.fullmatch(self.pattern, file.relative_to(self.place).as_posix(), re.DOTALL))


def may_be_results(file: Path, size: int) -> bool:
    """Tell by its name and size whether a file is worth fetching to look at. Formats are told by their content."""
    suffix = file.suffix.lower()
    if _RESULT_SUFFIXES.fullmatch(suffix):
        return True
    return size <= _LARGEST_OF_UNKNOWN_KIND and not _OTHER_SUFFIXES.fullmatch(suffix)


def surroundings(found: FoundSource) -> list[Nearby]:
    """Return what is read with a source, as far as the files at hand tell. Once that is there, there may be more."""
    return list(_BY_FORMAT.get(found.format.name, _whole_folder)(found.source))


def _whole_folder(source: Source) -> Iterator[Nearby]:
    if source.path.is_dir():
        yield Nearby(source.path, "tree", of_any_kind=True)


def _inspect(source: Source) -> Iterator[Nearby]:
    folder = source.path.parent
    yield Nearby(folder, "folder", rf"{_INSPECT_TIME}.*\.eval", excerpt=_eval_header)
    yield Nearby(folder, "folder", rf"{_INSPECT_TIME}.*\.json", excerpt=_json_start)
    if folder.parent.suffix == ".shards":
        yield Nearby(folder.parent.with_suffix(".eval"), excerpt=_eval_header)


def _eval_header(log: BinaryIO) -> bytes:
    excerpt = io.BytesIO()
    with zipfile.ZipFile(excerpt, "w") as archive:
        if member := first_member(log, _INSPECT_HEADERS):
            archive.writestr(*member)
    return excerpt.getvalue()


def _json_start(log: BinaryIO) -> bytes:
    return log.read(_JSON_START)


def _agent_skills(source: Source) -> Iterator[Nearby]:
    yield Nearby(source.path, "tree", of_any_kind=True)
    yield from map(Nearby, suite_places(source.path))
    if suite := suite_file(source.path):
        # An input's path is written from the suite's folder, or from the skill's above it.
        for name in _inputs_listed_in(suite):
            paths = ((start / name).resolve() for start in (suite.parent, suite.parent.parent))
            yield from (Nearby(path) for path in paths if suite.parent in path.parents)


def _inputs_listed_in(suite: Path) -> list[str]:
    """Return the input files of a suite's cases. What is wrong with a broken suite is for its reader to say."""
    with suppress(InputError, AttributeError, TypeError):
        cases = read_json(suite).get("evals")
        lists = [case.get("files") for case in cases if isinstance(case, dict)]
        names = [as_text(name) for files in lists if isinstance(files, list) for name in files]
        return [name for name in names if "\0" not in name]
    return []


def _lm_eval(source: Source) -> Iterator[Nearby]:
    if source.path.is_file() and is_results(source):
        # A run's files end in its time, or else it has none.
        time = re.search(r"_\d{4}-\d\d-\d\dT.*", source.path.stem)
        yield Nearby(source.path.parent, "folder", rf".*{re.escape(time[0])}\.jsonl?" if time else r".*\.jsonl")


def _bench(source: Source) -> Iterator[Nearby]:
    bench = BenchFolder(source.path)
    yield from (Nearby(bench.questions_file), Nearby(bench.config_file), Nearby(bench.answers_folder, "folder"))


def _tau2(source: Source) -> Iterator[Nearby]:
    if source.path.is_dir() or source.path.name == "results.json":
        yield Nearby((source.path if source.path.is_dir() else source.path.parent) / "simulations", "tree")


def _job(source: Source) -> Iterator[Nearby]:
    yield from _whole_folder(source)
    if source.path.name in ("result.json", "results.json"):
        yield Nearby(source.path.parent, "tree")


def _swe_bench(source: Source) -> Iterator[Nearby]:
    words = "|".join(map(re.escape, (*TELLING_WORDS, *HARNESS_FILES)))
    # What is wrong with a broken report is for its reader to say.
    with suppress(InputError):
        yield from (Nearby(run.evaluation.home, "tree", rf"[^/]*|.*({words}).*") for run in runs_of(source))


def _trajectory(source: Source) -> Iterator[Nearby]:
    # An ATIF trajectory may go on in other files.
    if source.path.is_file() and source.has_keys("step_id", "source"):
        yield Nearby(source.path.parent, "folder")


_BY_FORMAT: dict[str, Callable[[Source], Iterator[Nearby]]] = {
    inspect_log.FORMAT.name: _inspect,
    agent_skills.FORMAT.name: _agent_skills,
    lm_eval.FORMAT.name: _lm_eval,
    arena_hard.FORMAT.name: _bench,
    mt_bench.FORMAT.name: _bench,
    tau.TAU2_BENCH.name: _tau2,
    harbor.FORMAT.name: _job,
    terminal_bench.FORMAT.name: _job,
    swe_bench.FORMAT.name: _swe_bench,
    lone_trajectories.FORMAT.name: _trajectory,
}
