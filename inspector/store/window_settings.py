"""What the window remembers that belongs to no one session: its layout and its preferences."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, model_validator

from inspector.errors import InspectorError
from inspector.model.labels import as_unicode
from inspector.store.versioned import data_folder, read_versioned, write_versioned

_MOST_RECENT_FILES = 10
_ORDERS = TypeAdapter(dict[str, tuple[str, ...]])
_Pixels = Annotated[int, Field(ge=1, le=100_000)]


class Tabs(BaseModel):
    """The tabs of one area, by the names of their panels."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    order: tuple[str, ...] = ()
    front: str = ""


class Layout(BaseModel):
    """How the window was arranged when it was last closed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[3] = 3
    geometry: str = Field(default="", pattern=r"^(?:[0-9a-f]{2})*$")
    """Qt's own record of the window's place and size, in hexadecimal."""
    splitters: dict[str, tuple[_Pixels, _Pixels]] = {}
    """By the name of a divider, the sizes on either side of it."""
    areas: dict[str, Tabs] = {}
    """By the name of an area."""
    unfolded: dict[str, tuple[str, ...]] = {}
    """By the name of a panel, its groups that are unfolded."""

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, stored: object) -> object:
        """Reads versions 1 and 2. Their dividers all remain, and 2 has an order for each area."""
        if not isinstance(stored, dict) or stored.get("version") not in (1, 2):
            return stored
        fields = {**stored, "version": 3}
        orders = _ORDERS.validate_python(fields.pop("tabs", {}))
        if lists := orders.pop("lists", ()):
            orders["main"] = ("conversation", *lists)
        return {**fields, "areas": {area: Tabs(order=order) for area, order in orders.items()}}


class OpenTab(BaseModel):
    """A session that was open when the window was last used."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: str
    format: str | None = None
    conversation: int = Field(default=0, ge=0)
    export_arguments: tuple[str, ...] = ()
    """For a session in an agent's database, the command that prints it."""
    title: str = ""
    has_own_title: bool = False
    """The title was given on opening, and does not come from the session."""
    is_front: bool = False


class ListOrder(BaseModel):
    """How the session list is sorted."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    column: Literal["session", "project", "agent", "changed", "context"] = "changed"
    descends: bool = True


class Preferences(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[2] = 2
    recent_files: tuple[str, ...] = ()
    theme: Literal["system", "light", "dark"] = "system"
    preset: str = ""
    """The name of the last one chosen, with which a session opens that has no saved choices."""
    open_tabs: tuple[OpenTab, ...] = ()
    list_order: ListOrder = ListOrder()

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, stored: object) -> object:
        """Reads version 1, which had only the recent files and the theme."""
        if isinstance(stored, dict) and stored.get("version") == 1:
            return {**stored, "version": 2}
        return stored

    def with_recent(self, path: Path) -> "Preferences":
        # JSON cannot hold a file name that is not valid Unicode.
        newest = as_unicode(str(path.resolve()))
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


def change_preferences(**changes: object) -> None:
    """Stores the changes beside the other preferences. Nothing depends on it, so it never fails."""
    with suppress(InspectorError):
        stored = load_settings(Preferences)
        if (changed := stored.model_copy(update=changes)) != stored:
            save_settings(changed)


def save_settings(settings: Layout | Preferences) -> None:
    name, what = _FILES[type(settings)]
    write_versioned(data_folder() / name, settings, what)
