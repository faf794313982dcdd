"""Picture the demo's main screens, and write the text snapshots that the tests compare with."""

import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from scenes import SCENES, SNAPSHOTS, scene
from support import save_png, screen_text


async def main():
    os.environ.pop("NO_COLOR", None)
    for name in SCENES:
        with TemporaryDirectory() as folder:
            async with scene(name, folder) as app:
                save_png(app, Path(__file__).with_name(f"{name}.png"))
                (SNAPSHOTS / f"{name}.txt").write_text(screen_text(app) + "\n")


asyncio.run(main())
