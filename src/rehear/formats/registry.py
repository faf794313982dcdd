"""The formats that results can be read from. Loading them all is slow, so each is loaded when its turn comes."""

from collections.abc import Iterator
from pkgutil import resolve_name

from rehear.formats.source import Format

FORMATS: list[Format | str] = [
    "published:FORMAT",
    "inspect_log:FORMAT",
    "promptfoo:FORMAT",
    "deepeval:FORMAT",
    "agent_skills:FORMAT",
    # In this order, as a folder of one may hold files of a later one: a Harbor trial may have a SWE-bench report.
    "benchmarks.tau:TAU_BENCH",
    "benchmarks.tau:TAU2_BENCH",
    "benchmarks.harbor:FORMAT",
    "benchmarks.terminal_bench:FORMAT",
    "benchmarks.swe_bench:FORMAT",
    "benchmarks.lone_trajectories:FORMAT",
    "lm_eval:FORMAT",
    "healthbench:FORMAT",
    "adk:FORMAT",
    "azure_eval:FORMAT",
    "azure_eval.red_team:FORMAT",
    "openai_evals:FORMAT",
    "otel:FORMAT",
    "preferences.mt_bench:FORMAT",
    "preferences.alpaca_eval:FORMAT",
    "preferences.arena_hard:FORMAT",
    "preferences.judge_bench:FORMAT",
    "run_file:FORMAT",
    "preferences.winner_table:FORMAT",
    "table:FORMAT",
]
"""Tried in this order, the most particular first. Each is a format, or where in this package to find one."""


def formats() -> Iterator[Format]:
    """Yield the formats in their order, loading no more of them than the caller takes."""
    for entry in FORMATS:
        yield resolve_name(f"rehear.formats.{entry}") if isinstance(entry, str) else entry
