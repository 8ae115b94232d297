"""Answers a query from an open archive: a ref with its text, and anything else with matches."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Mapping
from math import ceil
from pathlib import Path
from sqlite3 import Connection

from inspector.errors import UsageError
from inspector.model.labels import counted
from inspector.model.part import REF_DIGITS
from inspector.pruning.text.search import ranked_rows
from inspector.store.archive.database import from_blob, to_blob
from inspector.store.archive.pages import best_position, excerpt_at, page_starts
from inspector.store.archive.reports import Match, Retrieved
from inspector.store.archive.spans import Paged, Stored, span_text

MATCHES_PER_PAGE = 8
NOTE_LABEL = "Earlier context note"
TRAIL_LABEL = "Earlier line for pruned calls"

_MOST_QUERY_CHARS = 2000
# A model may copy the end of the mark along with the ref.
_REF = re.compile(rf"\[?(?:ref[: ] ?)?([0-9a-f]{{{REF_DIGITS},16}})\]?", re.IGNORECASE)
_REF_ENDING_A_LINE = re.compile(rf"; ref ([0-9a-f]{{{REF_DIGITS}}})\]\Z")


def ref_in(query: str) -> str | None:
    found = _REF.fullmatch(query.strip())
    return found[1].lower() if found else None


class Contents:
    """An archive while it is open for reading."""

    def __init__(self, database: Connection, files: Mapping[str, Path]) -> None:
        self._database, self._files = database, files

    def holds(self, ref: str) -> bool:
        return bool(self._texts_called(ref) or self._span_called(ref))

    def text_called(self, ref: str) -> Paged | None:
        """The text or run that a ref names; None if two texts share it, which a search lists."""
        rows = self._texts_called(ref)
        if len(rows) == 1:
            found = self._stored(rows[0])
            return Paged(found.label, found.text, page_starts(found.text), found.path)
        members = [] if rows else list(self._members(ref))
        return span_text(members) if members else None

    def answer(self, query: str, page: int, archive: str | None) -> Retrieved:
        query = query.strip()[:_MOST_QUERY_CHARS]
        if not query:
            raise UsageError("Give a ref, or words to look for.")
        asked = Retrieved(query=query, archive=archive, page=page, pages=1)
        ref = ref_in(query)
        if ref and (found := self.text_called(ref)):
            return _page_of_text(asked, ref, found)
        rows = self._search(query)
        pages = _checked(page, ceil(len(rows) / MATCHES_PER_PAGE) or 1)
        shown = rows[(page - 1) * MATCHES_PER_PAGE : page * MATCHES_PER_PAGE]
        matches = [self._match(row, query) for row in shown]
        facts = {"pages": pages, "matches": matches, "total_matches": len(rows)}
        return asked.model_copy(update=facts)

    def browse(
        self, query: str, most: int, among: Container[str] | None
    ) -> tuple[list[Match], int]:
        """The first matches and the number of all. Without a query, every text matches."""
        query = query.strip()[:_MOST_QUERY_CHARS]
        rows = self._search(query) if query else self._rows("SELECT id FROM texts ORDER BY id")
        if among is not None:
            digests = dict(self._database.execute("SELECT id, digest FROM texts"))
            rows = [row for row in rows if digests[row][:REF_DIGITS] in among]
        return [self._match(row, query) for row in rows[:most]], len(rows)

    def _search(self, query: str) -> list[int]:
        """Finds the matching rows. Literal matches lead, since the index sees no punctuation."""
        if (ref := ref_in(query)) and (called := self._texts_called(ref)):
            return called
        ranked = dict.fromkeys(ranked_rows(self._database, query))
        select = "SELECT id FROM texts WHERE instr(body, ?1) OR instr(label, ?1) ORDER BY id DESC"
        literal = dict.fromkeys(self._rows(select, to_blob(query)))
        found = dict.fromkeys((*(row for row in ranked if row in literal), *literal, *ranked))
        # Our own texts list many names, and so would outrank the texts that those came from.
        select = "SELECT id FROM texts WHERE label IN (?, ?)"
        ours = set(self._rows(select, to_blob(NOTE_LABEL), to_blob(TRAIL_LABEL)))
        return sorted(found, key=ours.__contains__)

    def _match(self, row: int, query: str) -> Match:
        found = self._stored(row)
        position, starts = best_position(found.text, query), page_starts(found.text)
        select = "SELECT digest FROM spans WHERE text_id = ? ORDER BY rowid DESC"
        span = self._database.execute(select, (row,)).fetchone()
        return Match(
            ref=found.ref,
            kind=found.kind,
            label=found.label,
            excerpt=excerpt_at(found.text, position),
            page=bisect_right(starts, position),
            pages=len(starts),
            span=span[0][:REF_DIGITS] if span else None,
            path=found.path,
        )

    def _members(self, ref: str) -> Iterator[Stored]:
        """Yields a run's texts, with each earlier trail line replaced by what it stands for."""
        pending, seen = self._span_called(ref)[::-1], set()
        while pending:
            if (row := pending.pop()) in seen:
                continue
            seen.add(row)
            member = self._stored(row)
            inner = _REF_ENDING_A_LINE.search(member.text) if member.label == TRAIL_LABEL else None
            if inner and (rows := self._texts_called(inner[1]) or self._span_called(inner[1])):
                pending += reversed(rows)
            else:
                yield member

    def _stored(self, row: int) -> Stored:
        select = "SELECT digest, kind, label, body FROM texts WHERE id = ?"
        digest, kind, label, body = self._database.execute(select, (row,)).fetchone()
        is_unique = len(self._texts_called(digest[:REF_DIGITS])) == 1
        path = str(self._files[digest]) if digest in self._files else None
        ref = digest[:REF_DIGITS] if is_unique else digest
        return Stored(ref, kind, from_blob(label), from_blob(body), path)

    def _texts_called(self, ref: str) -> list[int]:
        select = "SELECT id FROM texts WHERE digest BETWEEN ?1 AND ?1 || 'g' ORDER BY id"
        return self._rows(select, ref)

    def _span_called(self, ref: str) -> list[int]:
        digest = "SELECT digest FROM spans WHERE digest BETWEEN ?1 AND ?1 || 'g'"
        select = f"SELECT text_id FROM spans WHERE digest = ({digest}) ORDER BY position"
        return self._rows(select, ref)

    def _rows(self, select: str, *values: str | bytes) -> list[int]:
        return [row for (row,) in self._database.execute(select, values)]


def _checked(page: int, pages: int) -> int:
    if not 1 <= page <= pages:
        raise UsageError(f"There is no page {page}: the answer has {counted(pages, 'page')}.")
    return pages


def _page_of_text(asked: Retrieved, ref: str, found: Paged) -> Retrieved:
    bounds = [*found.starts, len(found.text)]
    pages = _checked(asked.page, len(found.starts))
    piece = found.text[bounds[asked.page - 1] : bounds[asked.page]]
    facts = {"pages": pages, "ref": ref, "label": found.label, "text": piece, "path": found.path}
    return asked.model_copy(update=facts)
