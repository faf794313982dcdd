"""What the tests, the benchmarks and the screenshots share."""

import contextlib
import fcntl
import json
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest
from textual import events

from rehear.tui.app import Rehear
from rehear.tui.clock import Clock
from rehear.workspace.session.session import Session

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
DATA = SHARED / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not beside this checkout")


def needs(what, is_there):
    """Skip the test if a server or a library is missing. With REHEAR_NO_SKIPS set, as in CI, fail it."""
    if not is_there:
        (pytest.fail if os.environ.get("REHEAR_NO_SKIPS") else pytest.skip)(f"{what} is not installed")


def trial(case, *values, run="r", repeat=1, labels=None, said=None, **more):
    """A run file's line. Each value is a grade of the checks k0, k1…, or a whole grade; None is a judge error."""
    grades = [
        value
        if isinstance(value, dict)
        else {"check": f"k{at}", **({"error": "timeout"} if value is None else {"value": value})}
        for at, value in enumerate(values)
    ]
    messages = [
        {"role": "user", "content": f"Question {case}"},
        {"role": "assistant", "content": said or f"Answer {case} {repeat} of {run}"},
    ]
    return {
        "run": run,
        "case": case,
        "repeat": repeat,
        "labels": labels or {},
        "messages": messages,
        "grades": grades,
        **more,
    }


def score(check, value, **more):
    return {"check": check, "scale": [1, 5], "value": value, **more}


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def screen_text(app):
    return "\n".join(strip.text.rstrip() for strip in app.screen._compositor.render_strips())


class ManualClock(Clock):
    """Moves when a test says so, and by a hair at each reading, so that events keep their order."""

    def __init__(self):
        self.time = 0.0
        self._timers = []

    def now(self):
        self.time += 1e-6
        return self.time

    def time_of(self, key):
        return self.now()

    def later(self, owner, seconds, work):
        self._timers.append((self.time + seconds, owner, work))

    def advance(self, seconds):
        """Let some time pass, and start the work that falls due in it. Returns whether there was any."""
        self.time += seconds
        due = [timer for timer in self._timers if timer[0] <= self.time]
        self._timers = [timer for timer in self._timers if timer[0] > self.time]
        for _, owner, work in due:
            owner.call_later(work)
        return bool(due)


def review_app(space, reviewer="me", keymap=None, theme="dark", **options):
    """The app on a workspace, with a clock that `press` moves. `options` are the session's."""
    return Rehear(Session(space.store, reviewer, **options), keymap, theme, clock=ManualClock())


async def painted(pilot):
    """Wait until the app has handled every message and painted. A message may open a screen that has its own."""
    screen = None
    while pilot.app.return_code is None and screen is not pilot.app.screen:
        screen = pilot.app.screen
        await pilot.pause(0)
        await pilot.pause(0)
        if pilot.app.return_code is None and screen is pilot.app.screen:
            await screen.wait_for_refresh()


async def press(pilot, *keys, gap=1):
    """Press keys as a person would: each once painted, with `gap` seconds after it. A longer string is one packet."""
    named = {"enter", "escape", "tab", "space", "up", "down", "left", "right", "backspace", "end"}
    await painted(pilot)
    if isinstance(pilot.app, Rehear) and pilot.app.clock.advance(gap / 10):
        await painted(pilot)
    for key in keys:
        is_named = key in named or key.startswith("ctrl+")
        for name in [key] if is_named else key:
            pilot.app.post_message(events.Key(name, None if is_named else name))
        await painted(pilot)
        if isinstance(pilot.app, Rehear) and pilot.app.clock.advance(gap):
            await painted(pilot)


async def send(pilot, timed_packets):
    """Send each packet of characters after its gap in seconds, and then let a long pause pass."""
    names = {"\r": "enter", "\t": "tab", "\x1b": "escape", " ": "space"}
    for gap, packet in [*timed_packets, (10, "")]:
        if pilot.app.clock.advance(gap):
            await painted(pilot)
        for character in packet:
            pilot.app.post_message(events.Key(names.get(character, character), character))
        await painted(pilot)


@contextlib.asynccontextmanager
async def opened(space, size=(140, 40), **options):
    """Run the app, and give a function that presses keys and returns the screen's text."""
    app = review_app(space, **options)
    async with app.run_test(size=size) as pilot:
        await painted(pilot)

        async def after(*keys):
            await press(pilot, *keys)
            return screen_text(app)

        after.app, after.pilot = app, pilot
        yield after
    assert app.crash is None


def save_png(app, path):
    import resvg_py

    svg = re.sub(r"@font-face\s*\{.*?\}", "", app.export_screenshot(title="rehear"), flags=re.DOTALL)
    svg = re.sub(r"font-family: [^;]*;", "font-family: 'DejaVu Sans Mono';", svg)
    Path(path).write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))


def report(space, run="r"):
    return space.report(run)["runs"][0]


def decided(space):
    counts = report(space)["counts"]
    return counts["confirmed"], counts["overturned"], counts["disputed"]


def fails(size=5):
    return [
        trial(f"c{n}", {"check": "k", "question": "Is it polite?", "value": "fail", "reason": "Rude."})
        for n in range(size)
    ]


def review(space, entry, truth=None, reviewer=None):
    """Decide a queue's entry: by `truth(entry)` where it gives a value, else as the judge did."""
    place = [entry[key] for key in ("run", "case", "repeat", "check")]
    judged = next(grade.value for grade in space.trial(*place[:3]).grades if grade.check.name == entry["check"])
    space.decide(*place, (truth and truth(entry)) or judged or "pass", reviewer=reviewer)


def review_all(space, truth=None, reviewer=None, run=None):
    while queue := space.queue(run):
        for entry in queue:
            review(space, entry, truth, reviewer)


def counts(data):
    """Trials, passes, fails and no-answers over all the runs of a report."""
    return tuple(
        sum(run["counts"][key] for run in data["runs"]) for key in ("trials", "judge_pass", "judge_fail", "no_answer")
    )


class Terminal:
    """The real command in a real pseudo-terminal."""

    def __init__(self, *arguments, size=(100, 30), command=None, env=None):
        import pty

        self.master, slave = pty.openpty()
        self.resize(*size)
        self.process = subprocess.Popen(
            [*(command or [sys.executable, "-m", "rehear"]), *map(str, arguments)],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={
                **{k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")},
                "TERM": "xterm-256color",
                **(env or {}),
            },
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.output = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            os.close(self.master)

    def resize(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def send(self, keys):
        self.output = b""
        os.write(self.master, keys.encode())

    def _read(self, seconds):
        with contextlib.suppress(OSError):
            if select.select([self.master], [], [], seconds)[0]:
                self.output += os.read(self.master, 1 << 20)
                return True
        return False

    def expect(self, text, timeout=60):
        deadline = time.monotonic() + timeout
        while text.encode() not in self.output:
            assert self._read(0.05) or (time.monotonic() < deadline and self.process.poll() is None), self.output[
                -3000:
            ]

    def settle(self, quiet=0.4):
        while self._read(quiet):
            pass
