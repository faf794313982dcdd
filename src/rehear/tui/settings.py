"""The user's theme and keys."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field

from rehear.model.base import Record, Texts
from rehear.tui.keys import Keymap


class _SettingsFile(Record):
    theme: Literal["dark", "light"] | None = None
    keys: dict[str, Texts] = Field(default_factory=dict)


def settings_path() -> Path:
    home = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(os.environ.get("REHEAR_CONFIG") or Path(home, "rehear", "config.yaml"))


def load_settings() -> tuple[str, Keymap]:
    """The theme and the keys. Many terminals state their background in COLORFGBG."""
    guess = "light" if os.environ.get("COLORFGBG", "").endswith((";15", ";7")) else "dark"
    if not settings_path().is_file():
        return guess, Keymap()
    from rehear.files import yaml_file

    document = yaml_file.load(settings_path())
    settings = document.validate(_SettingsFile)
    try:
        return settings.theme or guess, Keymap(settings.keys)
    except ValueError as error:
        raise document.error(("keys", error.args[0]), error.args[1]) from None
