"""Playing a suite into the store.

Trials go to a journal, which is a run file, as they finish. An interrupted run resumes from it.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rehear.client.batch import SpendingTerms, total_cost
from rehear.client.failures import LONGEST_CAUSE, CallError
from rehear.client.model import Model
from rehear.client.redaction import redacted
from rehear.documents import run_file
from rehear.documents.bench_files import read_bench
from rehear.documents.messages import message_from, stop_warning
from rehear.documents.policy_file import read_policy
from rehear.documents.suite_file import read_suite
from rehear.files.atomic import write_text
from rehear.files.json_data import exported_json, parse_json
from rehear.files.syncing import sync_open_file
from rehear.files.text import os_errors
from rehear.model.bench import Bench
from rehear.model.errors import RehearError
from rehear.model.identity import content_id
from rehear.model.ledger import now
from rehear.model.records import Message, Run, Trial
from rehear.model.suite import Case, LoadedSuite, Suite
from rehear.model.text import count, one_line
from rehear.model.versions import SKILL_FILE_LIST, TOOLS_PLAYED_BY, digests, file_versions, rules_versions, versions_of
from rehear.runner.customer import Customer, needs_customer_model
from rehear.runner.play import Agent, Chat, Runner, Tools
from rehear.runner.simulation import Simulator
from rehear.workspace.operations.importer import Imported
from rehear.workspace.operations.importing import import_paths
from rehear.workspace.operations.watching import watch_suite
from rehear.workspace.state.open_store import OpenStore


@dataclass(frozen=True)
class RunRequest:
    """The options of `rehear run`. Either `model` or `agent` says what is tested."""

    suite: Path
    model: Model | None = None
    agent: str | None = None
    """A Python function, as `module:function`."""
    customer: Model | None = None
    """Plays the customers that have no script. `model` does, if this is None."""
    repeats: int | None = None
    ceiling: bool = False
    """Tell the agent what the rubric rewards, and store a diagnostic run."""
    name: str | None = None
    tools: Path | None = None
    """Defines the tools of an Agent Skill, in place of the skill's own file."""
    no_tools: bool = False
    """Play an Agent Skill without tools, even if its cases speak of them."""
    tools_model: Model | None = None
    """Plays those tools. Whichever model plays the customers does, if this is None."""
    test_data: tuple[Path, ...] = ()
    """Files and folders that the set-ups draw on."""
    max_turns: int | None = None

    @property
    def model_for_tools(self) -> Model | None:
        return self.tools_model or self.customer or self.model


def play_suite(store: OpenStore, request: RunRequest, spending: SpendingTerms, warn: Callable[[str], None]) -> Imported:
    """Play the trials that no earlier attempt finished, and import the run with the suite's policy.

    Before anything is spent, `warn` is told what the agent is given and what it lacks. Afterwards it is told of
    crashes.
    """
    loaded = read_suite(request.suite, playable=True)
    bench = read_bench(loaded, request.tools, request.test_data, no_tools=request.no_tools)
    policy = _policy_beside(request.suite)
    rules = rules_versions(read_policy(policy).policy.subject) if policy else {}
    new_run = _run_to_play(store, loaded, rules, bench, _as_first_named(store, request))
    name = new_run.name
    journal = _journal_of(store, name)
    run, finished = _resume(journal, new_run)
    runner = _make_runner(loaded, bench, request, today=run.date.partition("T")[0])
    for note in bench.notes:
        warn(note)

    jobs = []
    for case in loaded.suite.cases:
        for repeat in range(1, _repeats_of(case, loaded.suite, request) + 1):
            if (case.name, repeat) not in finished:
                jobs.append(runner.job(name, case, repeat))
    if calls := sum(job.calls for job in jobs):
        spending.agree(calls, total_cost(jobs), about=True)

    for canary in loaded.canary_trials(name):
        finished[canary.case, 1] = canary
    _start_journal(journal, name, [run, *finished.values()])
    watch_suite(store, journal, request.suite, loaded.versions)
    keep = partial(_add_to_journal, journal, name)
    spending.run(_distinct_models(request), jobs, keep, error_of=lambda trial: trial.error)
    _warn_of_crashes(_read_journal(journal, name), warn)
    return import_paths(store, [journal], policy=policy, verify=False)


def _warn_of_crashes(records: list[Run | Trial], warn: Callable[[str], None]) -> None:
    if crashed := [record for record in records if isinstance(record, Trial) and record.error]:
        first = f"The first was of {crashed[0].case}: {crashed[0].error}"
        warn(f"{count(len(crashed), 'trial')} crashed, to be played again if you repeat the command. {first}")


def _as_first_named(store: OpenStore, request: RunRequest) -> RunRequest:
    """Return a request under the name that its run was played under, so that a renamed run is resumed, not replayed."""
    known = store.runs.get(request.name or "")
    was_played_here = known and Path(known.origin.path).parent == (store.folder / "played").resolve()
    return replace(request, name=known.origin.key) if known and was_played_here else request


# Agents


def _make_runner(loaded: LoadedSuite, bench: Bench, request: RunRequest, today: str) -> Runner:
    customer = request.customer or request.model
    if customer is None:
        for case in loaded.suite.cases:
            if needs_customer_model(case):
                raise RehearError(f"{case.name} needs a model to play its customer. Give --customer-model.")
    simulator = None
    if bench.tools:
        if request.model_for_tools is None:
            raise RehearError("A model is needed to play the skill's tools. Give --tools-model.")
        simulator = Simulator(bench, loaded.skill_files, request.model_for_tools, today)
    return Runner(
        loaded,
        agent=_model_agent(request.model) if request.model else _function_agent(request.agent or ""),
        agent_model=request.model,
        bench=bench,
        customer=Customer(bench, customer) if customer else None,
        simulator=simulator,
        ceiling=request.ceiling,
        max_turns=request.max_turns,
    )


def _distinct_models(request: RunRequest) -> list[Model]:
    """Return the models that may be called, each once, so that no spending is counted twice."""
    models = (request.model, request.customer, request.tools_model)
    return list({id(model): model for model in models if model}.values())


def _model_agent(model: Model) -> Agent:
    def answer(messages: Chat, tools: Tools) -> Message:
        reply = model.complete(messages, tools=tools or None)
        return _agents_message(reply.message | {"finish_reason": reply.finish})

    return answer


def _agents_message(fields: dict[str, Any]) -> Message:
    """Return a reply in OpenAI's shape as a message, with a warning if its `finish_reason` says that it was cut off."""
    warning = stop_warning(fields.get("finish_reason") or fields.get("stop_reason"))
    return message_from({"role": "assistant"} | fields).model_copy(update={"warning": warning})


def _function_agent(name: str) -> Agent:
    """Return an agent that calls the user's function, which may answer with a text or a message in OpenAI's shape."""
    function = _load_function(name)

    def answer(messages: Chat, tools: Tools) -> Message:
        try:
            reply = function(messages, tools)
            fields = {"content": reply} if isinstance(reply, str) else reply
            return _agents_message(fields)
        except Exception as error:  # noqa: BLE001 - the user's code: its failure is a crashed trial
            cause = redacted(f"{type(error).__name__}: {error}")
            raise CallError(one_line(cause, LONGEST_CAUSE), unpaid=True) from None

    return answer


def _load_function(name: str) -> Callable[[Chat, Tools], Any]:
    """Import `path/to/file.py:function`, or `module:function`, which is looked for in the current folder first."""
    module, _, function_name = name.rpartition(":")
    if module.endswith(".py"):
        folder = Path(module).resolve().parent
        module = Path(module).stem
    else:
        folder = Path.cwd()
    sys.path.insert(0, str(folder))
    try:
        function: Callable[[Chat, Tools], Any] = getattr(import_module(module), function_name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise RehearError(f"--agent {name} cannot be loaded ({error}). Write it as module:function.") from None
    return function


# The run


def _run_to_play(
    store: OpenStore, loaded: LoadedSuite, rules: dict[str, str], bench: Bench, request: RunRequest
) -> Run:
    """Return the record of a run under a policy's `rules`. One that was begun without recording any keeps its name."""
    run = _new_run(loaded, rules, bench, request)
    earlier_name = _new_run(loaded, {}, bench, request).name
    return run.model_copy(update={"name": earlier_name}) if _journal_of(store, earlier_name).exists() else run


def _new_run(loaded: LoadedSuite, rules: dict[str, str], bench: Bench, request: RunRequest) -> Run:
    """Return the run's record. Its default name depends only on what is tested, so that the same command resumes."""
    tested = _tested_name(request)
    subject = {"model": tested}
    if request.model and request.model.api_base:
        subject["host"] = urlsplit(request.model.api_base).hostname or ""
    subject |= loaded.versions | rules
    subject |= _bench_versions(bench, request)
    if request.ceiling:
        subject["arm"] = "ceiling"

    without_provider = tested.rpartition("/")[2]
    default_name = f"{loaded.suite.name}-{without_provider}-{content_id(_identity(subject))[:6]}"
    if request.ceiling:
        default_name += "-ceiling"
    return Run(
        name=request.name or default_name,
        date=now(),
        subject=subject,
        role="diagnostic" if request.ceiling else "scored",
        cases=tuple(case.name for case in loaded.suite.cases),
        notes=bench.notes,
    )


def _identity(subject: dict[str, str]) -> dict[str, str]:
    """Return the part of a subject that tells one run from another.

    The rest changes nothing that the agent is shown. Release 0.3 did not record it, and its runs must still resume.
    """
    stated_versions = file_versions(subject).keys() - digests(subject).keys()
    no_skill_files = versions_of(SKILL_FILE_LIST, []).items()
    return {
        key: value
        for key, value in subject.items()
        if key not in stated_versions and (key, value) not in no_skill_files
    }


def _bench_versions(bench: Bench, request: RunRequest) -> dict[str, str]:
    """Return what else decides how a trial goes, so that trials of two benches never share a run."""
    versions: dict[str, str] = {}
    if bench.tools and request.model_for_tools:
        versions |= versions_of("tools", bench.model_dump(mode="json", include={"tools"}))
        versions[TOOLS_PLAYED_BY] = request.model_for_tools.name
    if bench.test_data:
        versions |= versions_of("test data", bench.test_data)
    if request.max_turns:
        versions["max turns"] = str(request.max_turns)
    return versions


def _tested_name(request: RunRequest) -> str:
    """Return the model's name, or the function's without any folders before it."""
    if request.model:
        return request.model.name
    path = (request.agent or "").replace("\\", "/")
    return path.rpartition("/")[2]


def _repeats_of(case: Case, suite: Suite, request: RunRequest) -> int:
    """Return how often to play a case. A request overrides the suite, but never lowers a case's own number."""
    if request.repeats:
        return max(request.repeats, case.repeats or 0)
    return case.repeats or suite.repeats


def _policy_beside(suite: Path) -> Path | None:
    folder = suite if suite.is_dir() else suite.parent
    policy = folder / "policy.yaml"
    return policy if policy.is_file() else None


# The journal


def _journal_of(store: OpenStore, name: str) -> Path:
    return store.folder / "played" / f"{content_id(name)[:16]}.jsonl"


def _resume(journal: Path, new_run: Run) -> tuple[Run, dict[tuple[str, int], Trial]]:
    """Return the run as an earlier attempt began it, if one did, and its finished trials by case and repeat.

    Crashed trials are left out, so that they are played again.
    """
    run = new_run
    finished = {}
    for record in _read_journal(journal, new_run.name):
        if isinstance(record, Run):
            run = record
        elif isinstance(record, Trial) and not record.error:
            finished[record.case, record.repeat] = record
    not_recorded = rules_versions(new_run.subject).keys() - run.subject.keys()
    now_tested = {key: value for key, value in new_run.subject.items() if key not in not_recorded}
    if _identity(run.subject) != _identity(now_tested):
        raise RehearError(
            f"The run {new_run.name} tested another model or version of the suite. "
            "Give this one another name with --run."
        )
    return run, finished


def _read_journal(journal: Path, name: str) -> list[Run | Trial]:
    with os_errors(journal):
        content = journal.read_bytes() if journal.exists() else b""
    # Whatever follows the last newline is a line that was cut off.
    whole_lines = content.split(b"\n")[:-1]
    placed = ((f"line {number}", parse_json(line, journal)) for number, line in enumerate(whole_lines, 1))
    return list(run_file.parse(placed, journal, name))


def _start_journal(journal: Path, name: str, records: list[Run | Trial]) -> None:
    with os_errors(journal):
        journal.parent.mkdir(exist_ok=True)
    write_text(journal, "".join(_line(record, name) for record in records))


def _add_to_journal(journal: Path, name: str, trial: Trial) -> bool:
    """Append a trial durably, and return whether it was played to its end."""
    with os_errors(journal), journal.open("a", encoding="utf-8") as file:
        file.write(_line(trial, name))
        file.flush()
        sync_open_file(file.fileno())
    return not trial.error


def _line(record: Run | Trial, name: str) -> str:
    return exported_json(run_file.to_line(record, name)) + "\n"
