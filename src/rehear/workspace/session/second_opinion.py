"""Asking a second judge from another process, so that the app neither waits nor loads litellm."""

import asyncio
import sys
from collections.abc import Awaitable
from pathlib import Path
from typing import NamedTuple


class SecondJudge(NamedTuple):
    model: str
    api_base: str | None = None


class SecondOpinion(NamedTuple):
    """A question to the second judge, with the judge and the case as they are shown."""

    judge: str
    case: str
    problem: Awaitable[str]
    """Awaiting it asks the judge, and gives what went wrong, if anything."""


async def ask_second_judge(judge: SecondJudge, folder: Path, run: str, item: str) -> str:
    """Run `rehear judge` on one item, and return what went wrong, if anything. The grade arrives through the store."""
    arguments = [f"--store={folder}", f"--run={run}", f"--item={item}", f"--model={judge.model}"]
    if judge.api_base:
        arguments.append(f"--api-base={judge.api_base}")
    # -P keeps the current folder off the import path, where a user's own files might shadow a module.
    command = [sys.executable, "-P", "-m", "rehear", "judge", "--yes", *arguments]
    process = await asyncio.create_subprocess_exec(
        *command, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.DEVNULL, stderr=asyncio.subprocess.PIPE
    )
    _, errors = await process.communicate()
    if not process.returncode:
        return ""
    lines = errors.decode(errors="replace").strip().splitlines()
    return lines[-1] if lines else "The judge stopped without a word."
