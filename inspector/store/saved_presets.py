"""The user's own presets, beside the built-in ones."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from inspector.errors import UsageError
from inspector.model.labels import one_line
from inspector.pruning.presets import PRESET_FIELDS, PRESETS, Preset, preset_named
from inspector.pruning.session_choices import Choices
from inspector.store.saved_choices import up_to_date
from inspector.store.versioned import data_folder, locked, read_versioned, write_versioned

MOST_NAME_CHARS = 40
_WHAT = "saved presets"


class PresetsFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1, 2] = 2
    presets: dict[str, Choices] = {}
    """By title."""


def presets_path() -> Path:
    return data_folder() / "presets.json"


def _stored() -> dict[str, Choices]:
    path = presets_path()
    stored = read_versioned(path, PresetsFile, _WHAT) if path.exists() else PresetsFile()
    return {title: up_to_date(choices, stored.version) for title, choices in stored.presets.items()}


def saved_presets() -> dict[str, Preset]:
    """The user's presets by name, which is the title in lower case."""
    return {
        title.lower(): Preset(title.lower(), title, "Settings that you saved.", choices)
        for title, choices in sorted(_stored().items(), key=lambda item: item[0].lower())
    }


def find_preset(name: str) -> Preset:
    """Finds a preset by name. A built-in one is found even when the store is damaged."""
    return PRESETS.get(name.lower()) or preset_named(name, PRESETS | saved_presets())


def save_preset(title: str, choices: Choices) -> None:
    """Saves the settings, in place of a preset of that name. Pins and edits are left out."""
    title = " ".join(title.split())
    if not title or title != one_line(title, MOST_NAME_CHARS):
        raise UsageError(f"A preset's name has 1 to {MOST_NAME_CHARS} printable characters.")
    if any(title.lower() in (name, preset.title.lower()) for name, preset in PRESETS.items()):
        raise UsageError(f"{title!r} is a built-in preset; choose another name.")
    settings = Choices(**{name: getattr(choices, name) for name in PRESET_FIELDS})
    with locked():
        _write({**_all_but(title), title: settings})


def delete_preset(name: str) -> None:
    with locked():
        _write(_all_but(name))


def _all_but(name: str) -> dict[str, Choices]:
    return {title: saved for title, saved in _stored().items() if title.lower() != name.lower()}


def _write(presets: dict[str, Choices]) -> None:
    write_versioned(presets_path(), PresetsFile(presets=presets), _WHAT)
