"""One session's archive."""

import os
from collections.abc import Callable, Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection

from msgspec import structs

from inspector.errors import InspectorError
from inspector.model.labels import KIND_NAMES, describe
from inspector.model.part import Kind, Part, Purpose
from inspector.pruning.choices.redactions import Scrubber
from inspector.pruning.text.search import is_indexable
from inspector.store.archive import answers, word_index
from inspector.store.archive.cut_text import Copy, CutText
from inspector.store.archive.database import (
    Database,
    add_source_marks,
    from_blob,
    source_marks,
    to_blob,
)
from inspector.store.archive.media import MediaFolder, archived_text
from inspector.store.archive.reports import ArchiveReport, LoggedQuery, Match, Retrieved


class Archive:
    """A session's cut text, in the file at `path` or in memory. Processes may share it."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = None if path is None else Path(path)
        self.id = self.path.stem if self.path else None
        self._database = Database(self.path)
        self._media = MediaFolder(self.path) if self.path else None

    def store(self, cut: CutText, copy: Copy | None = None) -> None:
        """Stores all of the cut text or none. Storing a text again adds nothing."""
        with self.storing(cut) as note_copy:
            if copy:
                note_copy(copy)

    @contextmanager
    def storing(self, cut: CutText) -> Iterator[Callable[[Copy], None]]:
        """As `store`, while the block runs. If that raises, nothing is stored."""
        media = self._media.storing(cut.parts, Scrubber(cut.redacted)) if self._media else None
        with (
            self._database.writing(create=True) as database,
            media or nullcontext(),
            ThreadPoolExecutor(1) as pool,
        ):
            _store_marks(database, cut)
            rows, unindexed = _store_parts(database, cut)
            _store_spans(database, cut, rows)
            indexing = pool.submit(word_index.index_rows, database, unindexed)
            copies: list[Copy] = []
            try:
                yield copies.append
            except BaseException:
                database.interrupt()
                raise
            indexing.result()
            for copy in copies:
                fields = (copy.time, copy.seal, *map(to_blob, copy[2:]))
                database.execute("INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?, ?)", fields)

    def take_over(self, other: "Archive", but: Container[str]) -> None:
        """Adds another archive's texts, runs and media, except those with the given digests."""
        with self._database.writing(create=True) as database, other._database.reading() as earlier:
            for digest, kind, label, body in earlier.execute(
                "SELECT digest, kind, label, body FROM texts ORDER BY id"
            ):
                if digest not in but and _row_of(database, digest) is None:
                    insert = "INSERT INTO texts VALUES (NULL, ?, ?, ?, ?)"
                    row = database.execute(insert, (digest, kind, label, body)).lastrowid or 0
                    word_index.index_text(database, row, from_blob(label), from_blob(body))
            database.executemany(
                "INSERT OR IGNORE INTO spans SELECT ?, ?, id FROM texts WHERE digest = ?",
                earlier.execute(
                    "SELECT spans.digest, position, texts.digest"
                    " FROM spans JOIN texts ON id = text_id ORDER BY spans.rowid"
                ),
            )
            if self._media and other._media:
                self._media.take_over(other._media, but)

    def marks(self) -> set[str]:
        """What its exports were made from, and the digest of each text that it holds."""
        with self._database.reading() as database:
            digests = database.execute("SELECT digest FROM texts")
            return source_marks(database).union(digest for (digest,) in digests)

    @contextmanager
    def _contents(self) -> Iterator[answers.Contents]:
        with self._database.reading() as database:
            yield answers.Contents(database, self._media.files() if self._media else {})

    def retrieve(self, query: str, page: int = 1, *, log: bool = True) -> Retrieved:
        """Answers a query and logs it, if the log can be written: a sandbox may forbid that."""
        with self._contents() as contents:
            found = contents.answer(query, page, self.id)
        return found.model_copy(update={"logged": log and self._log(found)})

    def whole_text(self, ref: str) -> str:
        with self._contents() as contents:
            if found := contents.text_called(ref):
                return found.text
        raise InspectorError(f"The archive does not hold ref {ref}.")

    def texts(self) -> list[str]:
        with self._database.reading() as database:
            return [from_blob(body) for (body,) in database.execute("SELECT body FROM texts")]

    def browse(
        self, query: str, most: int, among: Container[str] | None = None
    ) -> tuple[list[Match], int]:
        """Searches for the archive's owner, so with more than a page and without logging.

        `among` narrows it to the texts with those refs.
        """
        with self._contents() as contents:
            return contents.browse(query, most, among)

    def _log(self, found: Retrieved) -> bool:
        refs = [found.ref] if found.ref else [match.ref for match in found.matches]
        chars = len(found.text or "") + sum(len(match.excerpt) for match in found.matches)
        fields = (now(), to_blob(found.query), found.page, " ".join(refs), chars)
        try:
            with self._database.writing() as database:
                database.execute("INSERT INTO queries VALUES (?, ?, ?, ?, ?)", fields)
        except InspectorError:
            return False
        return True

    def queries(self) -> list[LoggedQuery]:
        """The log, newest first."""
        with self._database.reading() as database:
            rows = database.execute("SELECT * FROM queries ORDER BY rowid DESC").fetchall()
        return [
            LoggedQuery(time=time, query=from_blob(query), page=page, refs=refs.split(), chars=n)
            for time, query, page, refs, n in rows
        ]

    def holds(self, ref: str) -> bool:
        with self._contents() as contents:
            return contents.holds(ref)

    def copies(self) -> list[Copy]:
        """The exports that point at the archive, oldest first."""
        with self._database.reading() as database:
            rows = database.execute("SELECT * FROM copies ORDER BY rowid")
            return [Copy(time, seal, *map(from_blob, fields)) for time, seal, *fields in rows]

    def scrub(self, values: Sequence[str]) -> bool:
        """Takes the values out of the texts, the documents, the index, the log and free pages."""
        with self._database.writing() as database:
            changed = word_index.scrub(database, values)
            changed += self._media.scrub(Scrubber(values)) if self._media else 0
        if changed:
            self._database.compact()
        return bool(changed)

    def report(self) -> ArchiveReport:
        """Describes the archive for a list, or says why it cannot be read."""
        size = self.path.stat().st_size if self.path and self.path.exists() else 0
        report = ArchiveReport(
            id=self.id or "",
            file=str(self.path or ""),
            size_bytes=size + (self._media.size_bytes() if self._media else 0),
            media_files=len(self._media.files()) if self._media else 0,
        )
        try:
            copies = self.copies()
            with self._database.reading() as database:
                texts, queries, exported = database.execute(
                    "SELECT (SELECT count(*) FROM texts), (SELECT count(*) FROM queries),"
                    " (SELECT max(time) FROM copies)"
                ).fetchone()
        except InspectorError as error:
            return report.model_copy(update={"error": str(error)})
        facts = {"texts": texts, "queries": queries, "exported": exported}
        if copies:
            first = copies[0]
            facts |= {
                "title": first.title,
                "project": first.project or None,
                "source": first.source,
            }
        return report.model_copy(update=facts)


def _store_marks(database: Connection, cut: CutText) -> None:
    known = source_marks(database)
    if cut.check_marks:
        cut.check_marks(known)
    if added := cut.marks - known:
        add_source_marks(database, added)


def _row_of(database: Connection, digest: str) -> int | None:
    found = database.execute("SELECT id FROM texts WHERE digest = ?", (digest,)).fetchone()
    return int(found[0]) if found else None


def _store_parts(database: Connection, cut: CutText) -> tuple[dict[int, int], list[int]]:
    """Stores the texts. Gives each part's row, and the rows that are yet to be indexed."""
    rows, unindexed, restored = {}, [], False
    known: dict[str, int] = dict(database.execute("SELECT digest, id FROM texts"))
    for part in cut.parts:
        text = archived_text(part)
        body, row = to_blob(text), known.get(part.digest)
        if row is None:
            label = _label(part, cut.working_folder)
            row = known[part.digest] = _insert(database, part, label, body)
            if is_indexable(label) and is_indexable(text):
                unindexed.append(row)
            else:
                word_index.index_text(database, row, label, text)
        elif database.execute("SELECT body FROM texts WHERE id = ?", (row,)).fetchone() != (body,):
            # It was scrubbed for a redaction that this export does without.
            database.execute("UPDATE texts SET body = ? WHERE id = ?", (body, row))
            restored = True
        rows[part.index] = row
    if restored:
        word_index.rebuild_index(database)
    return rows, [] if restored else unindexed


def _insert(database: Connection, part: Part, label: str, body: bytes) -> int:
    fields = (part.digest, part.kind, to_blob(label))
    insert = "INSERT INTO texts VALUES (NULL, ?, ?, ?, ?)"
    return database.execute(insert, (*fields, body)).lastrowid or 0


def _store_spans(database: Connection, cut: CutText, rows: dict[int, int]) -> None:
    held = (
        (digest, at, rows[part.index])
        for digest, span in cut.spans.items()
        for at, part in enumerate(span)
        if part.index in rows
    )
    database.executemany("INSERT OR IGNORE INTO spans VALUES (?, ?, ?)", held)


def _label(part: Part, folder: str | None) -> str:
    if part.is_note:
        return answers.NOTE_LABEL
    if part.purpose is Purpose.TRAIL:
        return answers.TRAIL_LABEL
    kind = "User" if part.kind is Kind.USER else KIND_NAMES[part.kind]
    # An image is best known by the call that showed it.
    subject = structs.replace(part, kind=Kind.TOOL_RESULT) if part.media else part
    return f"{kind}, {describe(subject, folder, 80)}" if part.tool else kind


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
