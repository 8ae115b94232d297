"""What an agent keeps outside a session's file, under the session's id."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Destination:
    """Where a copy comes from and where it goes."""

    source: Path
    target: Path | None
    """None when the copy goes into an agent's database."""
    new_id: str
    environment: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Folder:
    what: str
    """Its name in a sentence, such as "task list"."""
    root: Path
    """The agent's own folder, which may be a link. Nothing below it may."""
    name: str
    """The way from there to the original's folder, or to a single file."""
    new: Path
    is_cited: bool = False
    """Results give the paths of its files."""
    is_verbatim: bool = False
    """The agent may write its files back into the project, so a redaction cannot mark them."""
    needs_installing: bool = True
    """False when the agent also finds it for a copy that is resumed by its path."""
    without: tuple[str, ...] = ()
    """The names in the folder that do not go along."""
    ids: tuple[str, str] | None = None
    """The original's id and the copy's, where the agent checks the one that its JSON files name."""

    @property
    def old(self) -> Path:
        return self.root / self.name


class Selection(NamedTuple):
    table: str
    column: str
    value: str


@dataclass(frozen=True, slots=True)
class Rows:
    """Rows of an agent's SQLite database."""

    what: str
    database: Path
    selections: tuple[Selection, ...]
    rename: Callable[[str], str]
    """Gives any text in the rows the copy's ids."""
    cited_id: str | None = None
    """The id by which results name these rows."""
    needs_installing: bool = True


Belonging = Folder | Rows
