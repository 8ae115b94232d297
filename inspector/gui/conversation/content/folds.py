"""Which rows of the conversation are open. No Qt."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from inspector.model import Part


@dataclass
class Folds:
    """A row is named by the index of its first part, and the note by `NOTE`."""

    _opened: set[int] = field(default_factory=set)
    shut: set[int] = field(default_factory=set)
    """Folded by the user, which matters for those that start open."""
    listed: set[int] = field(default_factory=set)
    """The run around each of these shows its rows."""
    revealed: int | None = None
    """Open only until something else is revealed, so that stepping leaves nothing open behind."""
    as_plain: Part | None = None
    """Shown without its formatting, which would hide the passage."""

    @property
    def opened(self) -> set[int]:
        return self._opened if self.revealed is None else self._opened | {self.revealed}

    def set_open(self, lead: int, is_open: bool) -> None:
        self.forget([lead])
        (self._opened if is_open else self.shut).add(lead)

    def forget(self, leads: Iterable[int]) -> None:
        forgotten = set(leads)
        for each in (self._opened, self.shut, self.listed):
            each -= forgotten
        if self.revealed in forgotten:
            self.revealed = None

    def renumbered(self, new_index: Callable[[int], int | None]) -> "Folds":
        """The same folds, for the session after a repair or with more of its file."""
        sets = (self._opened, self.shut, self.listed)
        opened, shut, listed = ({n for n in map(new_index, s) if n is not None} for s in sets)
        revealed = None if self.revealed is None else new_index(self.revealed)
        return Folds(opened, shut, listed, revealed)
