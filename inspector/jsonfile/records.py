"""A file's records as it spells them, whether they are held or are left in the file."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import IO, Any, overload

from inspector.jsonfile.open_log import Extent, OpenLog, set_aside
from inspector.jsonfile.patcher import Patch, patched_record
from inspector.jsonfile.split_value import SplitValue
from inspector.jsonfile.values import JsonPath, dig, parse

ValueAt = Callable[[JsonPath], Any]


class Records(Sequence[bytes]):
    """The bytes of each record. Paths into them start with the position of a record."""

    def __init__(self, held: Iterable[bytes] = (), log: OpenLog | None = None) -> None:
        self._log = log
        self._held: list[bytes | Extent | SplitValue] = list(held)

    def append(self, raw: bytes | SplitValue, start: int | None = None) -> None:
        """Adds a record, which stays on disk if `start` says where it lies in the log."""
        if self._log and start is not None and isinstance(raw, bytes):
            self._held.append(set_aside(raw, start))
        else:
            self._held.append(raw)

    def copy(self, *, empty: bool = False) -> "Records":
        copy = Records(log=self._log)
        copy._held = [] if empty else self._held.copy()
        return copy

    def __setitem__(self, at: int, raw: bytes) -> None:
        self._held[at] = raw

    def take(self, others: "Records", position: int) -> None:
        """Appends one of theirs, which stays on disk if it is in the same log."""
        self._held.append(others._held[position] if others._log is self._log else others[position])

    def __len__(self) -> int:
        return len(self._held)

    @overload
    def __getitem__(self, at: int) -> bytes: ...
    @overload
    def __getitem__(self, at: slice) -> list[bytes]: ...
    def __getitem__(self, at: int | slice) -> bytes | list[bytes]:
        if isinstance(at, slice):
            return [self[position] for position in range(len(self))[at]]
        held = self._held[at]
        if isinstance(held, bytes):
            return held
        if isinstance(held, SplitValue):
            return b"".join(held.patched(Patch()))
        assert self._log
        return self._log.read(held)

    def value_at(self, path: JsonPath) -> Any:
        return self.lookup()(path)

    def lookup(self) -> ValueAt:
        """A `value_at` for many paths. It keeps what it parsed last, so only read its values."""

        @lru_cache(1)
        def parsed(position: int, piece: int | None) -> Any:
            held = self._held[position]
            if isinstance(held, SplitValue) and piece is not None:
                return held.value_of(piece)
            return parse(self[position])

        def value_at(path: JsonPath) -> Any:
            held = self._held[position := int(path[0])]
            if not isinstance(held, SplitValue):
                return dig(parsed(position, None), path[1:])
            shape, rest = held.holder_of(path[1:])
            holder = parsed(position, shape) if isinstance(shape, int) else held.value_of(shape)
            return dig(holder, rest)

        return value_at

    def write(self, file: IO[bytes], patch: Patch) -> None:
        """Writes the whole file, patched."""
        for position in range(len(self) + 1):
            edits = patch.children.get(position, Patch())
            file.writelines(f"{inserted}\n".encode() for inserted in edits.inserted_before)
            if position < len(self) and not edits.deleted:
                for stretch in self._patched(position, edits):
                    file.write(stretch)
                file.write(b"\n")

    def _patched(self, position: int, patch: Patch) -> Iterable[bytes]:
        if isinstance(held := self._held[position], SplitValue):
            return held.patched(patch)
        untouched = not patch.children and patch.replacement is None
        return (self[position] if untouched else patched_record(self[position], patch),)
