"""Copies the files of a session's folders for its copy, and can take them away again."""

import os
import re
import sqlite3
import stat
from collections.abc import Container, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, takewhile
from pathlib import Path

from inspector import limits
from inspector.engine.export.carried_database import SIDE_FILES, database_image, is_database
from inspector.engine.export.carried_text import UnredactableError, redacted
from inspector.model.belongings import Folder
from inspector.pruning.choices.redactions import Scrubber
from inspector.store.files import write_atomically

# A path opens a line or follows a space or a quote. It may hold spaces, but none ahead of a slash.
_ABSOLUTE = r"""(?<![^\s"'`(])(?:[A-Za-z]:)?[/\\](?:(?!\s[/\\])[^\n"]){0,1000}?"""
_FILE_NAME = r"[\w-]+(?:\.\w+)*"


@dataclass(frozen=True, slots=True)
class _File:
    old: Path
    new: Path
    changed: bytes | None

    def pieces(self) -> Iterator[bytes]:
        if self.changed is not None:
            yield self.changed
            return
        with self.old.open("rb") as file:
            yield from iter(partial(file.read, limits.MIB), b"")


class CarriedFiles:
    """The files of a folder that go along with a copy.

    What is copied depends on the folder's listing alone, never on a path in the session.
    """

    def __init__(self, folder: Folder, deleted: Container[str], scrubber: Scrubber) -> None:
        """Lists what is to be copied.

        `deleted` holds the names that only messages which the user deleted mention.
        """
        self.folder = folder
        self.left_out = 0
        """The files that cannot be read, or be freed of a redacted value."""
        self._files: dict[str, _File] = {}
        for old in _ordinary_files(folder):
            name = old.relative_to(folder.old).as_posix()
            if old.name.partition(".")[0].removeprefix("agent-") in deleted:
                continue
            try:
                self._files[name] = _File(old, folder.new / name, self._changed(old, scrubber))
            except (OSError, sqlite3.Error, UnredactableError):
                self.left_out += 1
        # Whatever leads up to the folder, since the agent's home may have moved.
        ending = r"[/\\]".join(map(re.escape, folder.old.parts[-2:]))
        self._cited = re.compile(rf"{_ABSOLUTE}{ending}[/\\]({_FILE_NAME})")

    def __bool__(self) -> bool:
        return bool(self._files)

    def _changed(self, path: Path, scrubber: Scrubber) -> bytes | None:
        """The file with the copy's id and no redacted value; None when it can go as it is."""
        if scrubber.holds(str(path.relative_to(self.folder.old))):
            raise UnredactableError
        if is_database(path) and not self.folder.is_verbatim:
            return database_image(path, scrubber)
        is_json = path.suffix in (".json", ".jsonl")
        ids = self.folder.ids if is_json else None
        with path.open("rb") as file:
            text = file.read().decode(errors="surrogateescape") if scrubber.forms or ids else ""
        clean = redacted(text, scrubber, is_json=is_json)
        if clean != text and (self.folder.is_verbatim or "\0" in text):
            raise UnredactableError
        clean = clean.replace(*ids) if ids else clean
        return None if clean == text else clean.encode(errors="surrogateescape")

    def repointed(self, text: str) -> str:
        """The text with each path of a carried file leading to its copy."""

        def new_path(found: re.Match[str]) -> str:
            return str(file.new) if (file := self._files.get(found[1])) else found[0]

        may_cite = self.folder.is_cited and all(name in text for name in self.folder.old.parts[-2:])
        return self._cited.sub(new_path, text) if may_cite else text

    def write(self, undo: ExitStack, finish: ExitStack, *, overwrite: bool) -> None:
        """Writes the copies.

        A file that is replaced cannot be brought back, so that waits for `finish`.
        """
        for file in self._files.values():
            if overwrite and os.path.lexists(file.new):
                finish.callback(write_atomically, file.new, file.pieces(), replace=True)
                continue
            missing = takewhile(lambda folder: not os.path.lexists(folder), file.new.parents)
            for folder in reversed(list(missing)):
                undo.callback(_remove, folder)
            write_atomically(file.new, file.pieces(), replace=False)
            undo.callback(_remove, file.new)


def _ordinary_files(folder: Folder) -> Iterator[Path]:
    """Lists the files under a folder.

    No link is followed, so none leads out of the session's own folder.
    """
    old, real = folder.old, os.path.realpath
    if Path(real(old)) != Path(real(folder.root), folder.name) or real(old) == real(folder.new):
        return
    below = (Path(parent, name) for parent, _, names in os.walk(old) for name in sorted(names))
    for path in chain([old], below):
        is_left = any(name in folder.without for name in path.relative_to(old).parts[:1])
        with suppress(OSError):
            is_passing = path.name.endswith((".lock", ".hold", *SIDE_FILES))
            if not (is_left or is_passing) and stat.S_ISREG(path.lstat().st_mode):
                yield path


def _remove(path: Path) -> None:
    """Removes files, and the folders that are empty then."""
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()
