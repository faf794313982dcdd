"""A second opinion from another process, so that the app neither waits nor loads litellm."""

import asyncio
import sys
from pathlib import Path


async def second_opinion(folder: Path, run: str, item: str, model: str, api_base: str | None) -> str:
    """Returns what went wrong, or nothing. The grade itself arrives through the store."""
    options = {"store": folder, "run": run, "item": item, "model": model, "api-base": api_base}
    arguments = [f"--{name}={value}" for name, value in options.items() if value]
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "rehear", "judge", "--yes", *arguments),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    complaints = (await process.communicate())[1].decode(errors="replace").strip().splitlines()
    return (complaints[-1] if complaints else "The judge stopped without a word.") if process.returncode else ""
