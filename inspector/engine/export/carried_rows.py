"""Adds a session's rows to its agent's database again for its copy. No row there is changed."""

import sqlite3
from collections.abc import Container
from contextlib import ExitStack, closing, suppress
from typing import Any

from inspector.engine.export.carried_database import quoted
from inspector.engine.export.carried_text import UnredactableError, redacted
from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import opened_database
from inspector.model.belongings import Rows
from inspector.pruning.choices.redactions import Scrubber


class CarriedRows:
    def __init__(self, rows: Rows, deleted: Container[str], scrubber: Scrubber) -> None:
        self.rows, self._scrubber = rows, scrubber
        self.left_out = 0
        """1 if the rows cannot be read, or be freed of a redacted value."""
        self._added: list[tuple[str, dict[str, Any]]] = []
        """Each with its table."""
        is_renamed = all(rows.rename(value) != value for _, _, value in rows.selections)
        if rows.cited_id in deleted or not is_renamed or not rows.database.is_file():
            return
        try:
            self._added = self._read()
        except (sqlite3.Error, UnredactableError):
            self.left_out = 1

    def __bool__(self) -> bool:
        return bool(self._added)

    def _read(self) -> list[tuple[str, dict[str, Any]]]:
        with opened_database(self.rows.database) as database:
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            database.row_factory = sqlite3.Row
            return [
                (table, {key: self._carried(value) for key, value in dict(row).items()})
                for table, column, wanted in self.rows.selections
                if table in tables
                for row in database.execute(f"SELECT * FROM {table} WHERE {column} = ?", (wanted,))
            ]

    def _carried(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return redacted(self.rows.rename(value), self._scrubber, is_json=value.startswith('{"'))

    def repointed(self, text: str) -> str:
        """The text with the id of the rows replaced by that of their copy."""
        old = self.rows.cited_id
        return text.replace(old, self.rows.rename(old)) if old else text

    def write(self, undo: ExitStack, finish: ExitStack, *, overwrite: bool) -> None:
        """Adds the rows in one transaction. Their ids are new, so nothing is overwritten."""
        try:
            with closing(sqlite3.connect(self.rows.database)) as database, database:
                for table, row in self._added:
                    columns = ", ".join(quoted(column) for column in row)
                    insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})"
                    database.execute(insert, tuple(row.values()))
        except sqlite3.Error as error:
            what = f"the session's {self.rows.what} in {self.rows.database}"
            raise InspectorError(
                f"Nothing was written, because {what} cannot be copied: {error}."
            ) from error
        undo.callback(self._remove)

    def _remove(self) -> None:
        tables = {table for table, _ in self._added}
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(self.rows.database)) as database,
            database,
        ):
            for table, column, old in self.rows.selections:
                if table in tables:
                    database.execute(
                        f"DELETE FROM {table} WHERE {column} = ?", (self.rows.rename(old),)
                    )
