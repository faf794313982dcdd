"""The user's settings file: a theme, and keys of their own."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from rehear.model.base import Record, Texts
from rehear.tui.keys import Keymap, KeymapError


class Settings(NamedTuple):
    theme: str
    keymap: Keymap


class _SettingsFile(Record):
    theme: Literal["dark", "light"] | None = None
    keys: dict[str, Texts] = Field(default_factory=dict)


def settings_path() -> Path:
    config_folder = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(os.environ.get("REHEAR_CONFIG") or Path(config_folder, "rehear", "config.yaml"))


def load_settings() -> Settings:
    """Return the user's settings, with defaults for whatever they have not set."""
    if not settings_path().is_file():
        return Settings(_terminal_theme(), Keymap())
    # Most users have no settings file, and should not wait for the YAML library.
    from rehear.files import yaml_file

    document = yaml_file.load(settings_path())
    settings = document.validate(_SettingsFile)
    try:
        return Settings(settings.theme or _terminal_theme(), Keymap(settings.keys))
    except KeymapError as error:
        raise document.error(("keys", str(error.action)), error.cause) from None


def _terminal_theme() -> str:
    """Many terminals end COLORFGBG with their background's colour, where 7 and 15 are white."""
    return "light" if os.environ.get("COLORFGBG", "").endswith((";15", ";7")) else "dark"
