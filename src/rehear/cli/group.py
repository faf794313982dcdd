"""The `rehear` command. Command files import their work lazily, so that help and completion are instant."""

import gc
import os
import sys
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from rehear import __version__
from rehear.cli.common import notice, store_option
from rehear.cli.streams import set_encodings
from rehear.files.text import reading_as
from rehear.model.errors import RehearError

COMMANDS = (
    "demo",
    "review",
    "import",
    "runs",
    "policy",
    "sample",
    "queue",
    "show",
    "rows",
    "check",
    "decide",
    "exclude",
    "report",
    "compare",
    "history",
    "coverage",
    "modes",
    "claims",
    "write-back",
    "export",
    "merge",
    "sync",
    "publish",
    "verify",
    "judge",
    "corrected",
    "run",
    "completion",
)
BAD_INPUT = 2
CRASH = 70
# A shell's codes for a process that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141
_CRASH_FRAMES = 12


class _Commands(click.Group):
    """Loads a command's file when it is asked for, and turns what a command raises into an exit code."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Before the arguments are read, as that may print help or an error.
        set_encodings()
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name.replace("-", "_")
        command: click.Command = import_module(f"rehear.cli.{module}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            # A command without --encoding must still say when it takes a file for Windows-1252.
            with reading_as(None):
                return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except RehearError as error:
            notice(f"Error: {error}")
            ctx.exit(BAD_INPUT)
        except (KeyboardInterrupt, click.Abort):
            notice("Interrupted.")
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            # Python flushes standard output as it exits, which would fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(_PIPE_CLOSED)
        except Exception as error:  # noqa: BLE001 - the last stop, which must show no transcript or key
            _report_crash(error)
            ctx.exit(CRASH)


def _report_crash(error: Exception) -> None:
    """Print where a crash happened, but not its message, which may quote the data."""
    for frame in traceback.extract_tb(error.__traceback__)[-_CRASH_FRAMES:]:
        short_path = "/".join(Path(frame.filename).parts[-3:])
        notice(f"  {short_path}:{frame.lineno} in {frame.name}")
    cause = f" ({error.strerror})" if isinstance(error, OSError) and error.strerror else ""
    notice(
        f"rehear {__version__} crashed with {type(error).__name__}{cause}. Saved decisions are safe. "
        "REHEAR_DEBUG=1 shows more."
    )
    if os.environ.get("REHEAR_DEBUG"):
        traceback.print_exception(error)


@click.group(
    "rehear",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="\b\nExamples:\n  rehear demo\n  rehear review logs/\n  rehear report --check",
)
@click.version_option(__version__, prog_name="rehear")
@store_option
def main() -> None:
    """Review a judge's verdicts on LLM and agent evaluations, and get a result that reflects the review."""
    # Loading a store makes many small objects and no cycles; collecting as often as usual costs a quarter of the time.
    gc.set_threshold(50_000)
