"""How the window was arranged when it was last closed."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from inspector.store.versioned import data_folder, read_versioned, write_versioned

_WHAT = "window layout"
_Pixels = Annotated[int, Field(ge=1, le=100_000)]


class Layout(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1, 2] = 2
    """Version 1 has no `tabs`."""
    geometry: str = Field(default="", pattern=r"^(?:[0-9a-f]{2})*$")
    """Qt's own record of the window's place and size, in hexadecimal."""
    splitters: dict[str, tuple[_Pixels, _Pixels]] = {}
    """By the name of a divider, the sizes on either side of it."""
    tabs: dict[str, tuple[str, ...]] = {}
    """By the name of an area, the names of its panels in the order of their tabs."""


def _path() -> Path:
    return data_folder() / "layout.json"


def load_layout() -> Layout:
    return read_versioned(_path(), Layout, _WHAT) if _path().exists() else Layout()


def save_layout(layout: Layout) -> None:
    write_versioned(_path(), layout, _WHAT)
