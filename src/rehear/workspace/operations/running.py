"""Playing a suite into the store. Trials go to a run file as they finish, so an interrupted run resumes."""

import os
import re
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rehear.client.batch import SpendingTerms, total_cost
from rehear.client.model import CallError, Model, redacted
from rehear.documents import run_file
from rehear.documents.messages import message_from
from rehear.documents.suite_file import read_suite
from rehear.files.atomic import write_text
from rehear.files.json_data import dump_json, parse_json
from rehear.files.text import os_errors
from rehear.model.errors import RehearError
from rehear.model.identity import content_id
from rehear.model.ledger import now
from rehear.model.records import Message, Run, Trial
from rehear.model.text import one_line
from rehear.runner.play import Agent, Chat, Runner
from rehear.workspace.operations.importing import Imported, import_paths
from rehear.workspace.state.open_store import OpenStore


def model_agent(model: Model) -> Agent:
    def answer(messages: Chat, tools: Chat) -> Message:
        reply = model.complete(messages, tools=tools or None)
        return message_from({"role": "assistant"} | reply.message)

    return answer


def function_agent(name: str) -> Agent:
    """`module:function`, looked for in the current folder first."""
    module, _, attribute = name.rpartition(":")
    sys.path.insert(0, str(Path(module).resolve().parent if module.endswith(".py") else Path.cwd()))
    try:
        function = getattr(import_module(Path(module).stem if module.endswith(".py") else module), attribute)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise RehearError(f"--agent {name} cannot be loaded ({error}). Write it as module:function.") from None

    def answer(messages: Chat, tools: Chat) -> Message:
        try:
            reply: Any = function(messages, tools)
            return message_from({"role": "assistant"} | ({"content": reply} if isinstance(reply, str) else reply))
        except Exception as error:  # noqa: BLE001 - the user's code: its failure is a crashed trial
            raise CallError(one_line(redacted(f"{type(error).__name__}: {error}"), 300), unpaid=True) from None

    return answer


@dataclass(frozen=True)
class RunRequest:
    suite: Path
    model: Model | None = None
    agent: str | None = None
    customer: Model | None = None
    repeats: int | None = None
    ceiling: bool = False
    name: str | None = None


def play_suite(store: OpenStore, sitting: RunRequest, spending: SpendingTerms) -> Imported:
    loaded, model = read_suite(sitting.suite, playable=True), sitting.model
    suite, customer = loaded.suite, sitting.customer or model
    if customer is None and (needy := [case.name for case in suite.cases if case.setup and not case.customer]):
        raise RehearError(f"{needy[0]} needs a model to play its customer. Give --customer-model.")
    bench = Runner(
        loaded, model_agent(model) if model else function_agent(sitting.agent or ""), model, customer, sitting.ceiling
    )
    tested = model.name if model else re.sub(r".*[/\\]", "", sitting.agent or "")
    host = {"host": urlsplit(model.api_base).hostname or ""} if model and model.api_base else {}
    subject = {"model": tested, **host, **loaded.versions, **({"arm": "ceiling"} if sitting.ceiling else {})}
    name = (
        sitting.name
        or f"{suite.name}-{tested.rpartition('/')[2]}-{content_id(subject)[:6]}" + "-ceiling" * sitting.ceiling
    )
    journal = store.folder / "played" / f"{content_id(name)[:16]}.jsonl"
    run = Run(
        name=name,
        date=now(),
        subject=subject,
        role="diagnostic" if sitting.ceiling else "scored",
        cases=tuple(c.name for c in suite.cases),
    )
    run, done = _resume(journal, run)
    jobs = [
        bench.job(name, case, repeat)
        for case in suite.cases
        for repeat in range(1, max(case.repeats or 0, sitting.repeats or case.repeats or suite.repeats) + 1)
        if (case.name, repeat) not in done
    ]
    if calls := sum(job.calls for job in jobs):
        spending.agree(calls, total_cost(jobs), about=True)
    done |= {(canary.case, 1): canary for canary in loaded.canary_trials(name)}
    with os_errors(journal):
        journal.parent.mkdir(exist_ok=True)
    write_text(journal, _line(run, name) + "".join(_line(trial, name) for trial in done.values()))

    def keep(trial: Trial) -> bool:
        with os_errors(journal), journal.open("a", encoding="utf-8") as file:
            file.write(_line(trial, name))
            file.flush()
            os.fsync(file.fileno())
        return not trial.error

    spending.run(list({id(m): m for m in (model, customer) if m}.values()), jobs, keep)
    policy = (sitting.suite if sitting.suite.is_dir() else sitting.suite.parent) / "policy.yaml"
    return import_paths(store, [journal], policy=policy if policy.is_file() else None, verify=False)


def _line(record: Run | Trial, name: str) -> str:
    return dump_json(run_file.to_line(record, name)) + "\n"


def _resume(journal: Path, run: Run) -> tuple[Run, dict[tuple[str, int], Trial]]:
    """The trials that an earlier attempt finished. Crashed ones, and a line that was cut off, are played again."""
    with os_errors(journal):
        lines = journal.read_bytes().split(b"\n")[:-1] if journal.exists() else []
    records = list(
        run_file.parse(
            ((f"line {at}", parse_json(line, journal)) for at, line in enumerate(lines, 1)), journal, run.name
        )
    )
    earlier = next((record for record in reversed(records) if isinstance(record, Run)), run)
    if earlier.subject != run.subject:
        raise RehearError(
            f"The run {run.name} tested another model or version of the suite. Give this one another name with --run."
        )
    return earlier, {(r.case, r.repeat): r for r in records if isinstance(r, Trial) and not r.error}
