import pytest

from scenes import SCENES, SNAPSHOTS, scene
from support import screen_text


@pytest.mark.parametrize("name", SCENES)
async def test_the_screen_is_as_pictured(name, tmp_path):
    async with scene(name, tmp_path / "demo") as app:
        assert screen_text(app) + "\n" == (SNAPSHOTS / f"{name}.txt").read_text(), (
            "if this is meant, run make screenshots"
        )
