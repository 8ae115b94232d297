"""What the window remembers that belongs to no one session: its layout and its preferences."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from inspector.errors import InspectorError
from inspector.store.versioned import data_folder, read_versioned, write_versioned

_MOST_RECENT_FILES = 10
_Pixels = Annotated[int, Field(ge=1, le=100_000)]


class Layout(BaseModel):
    """How the window was arranged when it was last closed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1, 2] = 2
    """Version 1 has no `tabs`."""
    geometry: str = Field(default="", pattern=r"^(?:[0-9a-f]{2})*$")
    """Qt's own record of the window's place and size, in hexadecimal."""
    splitters: dict[str, tuple[_Pixels, _Pixels]] = {}
    """By the name of a divider, the sizes on either side of it."""
    tabs: dict[str, tuple[str, ...]] = {}
    """By the name of an area, the names of its panels in the order of their tabs."""


class Preferences(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    recent_files: tuple[str, ...] = ()
    theme: Literal["system", "light", "dark"] = "system"

    def with_recent(self, path: Path) -> "Preferences":
        # JSON cannot hold a file name that is not valid Unicode.
        newest = str(path.resolve()).encode(errors="replace").decode()
        recent = tuple(dict.fromkeys((newest, *self.recent_files)))[:_MOST_RECENT_FILES]
        return self.model_copy(update={"recent_files": recent})


_FILES = {
    Layout: ("layout.json", "window layout"),
    Preferences: ("preferences.json", "preferences"),
}
_SettingsT = TypeVar("_SettingsT", Layout, Preferences)


def load_settings(kind: type[_SettingsT]) -> _SettingsT:
    """Reads them, or gives the defaults if they were never saved."""
    name, what = _FILES[kind]
    path = data_folder() / name
    return read_versioned(path, kind, what) if path.exists() else kind()


def usable_settings(kind: type[_SettingsT]) -> _SettingsT:
    """Reads them, or gives the defaults if their file cannot be read, which is left alone."""
    try:
        return load_settings(kind)
    except InspectorError:
        return kind()


def save_settings(settings: Layout | Preferences) -> None:
    name, what = _FILES[type(settings)]
    write_versioned(data_folder() / name, settings, what)
