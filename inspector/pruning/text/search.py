"""Ranks texts against a query with SQLite's FTS5, for the archive and for choosing what to keep."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing

from inspector.model.labels import as_unicode, is_unicode

# Contentless, since FTS5 could not hand back a NUL or half a surrogate pair.
CREATE_INDEX = (
    "CREATE VIRTUAL TABLE words USING fts5(text, content='', tokenize='porter unicode61')"
)
ADD_TO_INDEX = "INSERT INTO words (rowid, text) VALUES (?, ?)"

_MOST_TERMS = 64
_WORD = re.compile(r"[^\W_]+")


def indexable(text: str) -> str:
    return as_unicode(text).replace("\0", " ")


def is_indexable(text: str) -> bool:
    return "\0" not in text and is_unicode(text)


def terms_of(query: str) -> list[tuple[str, ...]]:
    """The words of each term. A path or a dotted name is one term of several words."""
    terms = dict.fromkeys(tuple(_WORD.findall(term.lower())) for term in query.split())
    # The longest terms of a long query say the most.
    return sorted(filter(None, terms), key=lambda words: -sum(map(len, words)))[:_MOST_TERMS]


def ranked_rows(database: sqlite3.Connection, query: str) -> list[int]:
    """The rows of an index that match a query, best first.

    Each term is quoted, so nothing in a query is FTS5 syntax.
    """
    expression = " OR ".join(f'"{" ".join(words)}"' for words in terms_of(query))
    if not expression:
        return []
    select = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank, rowid DESC"
    return [row for (row,) in database.execute(select, (expression,))]


def rank(texts: Sequence[str], query: str) -> list[int]:
    """The positions of the texts that hold any term of the query, best first by BM25."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(CREATE_INDEX)
        database.executemany(ADD_TO_INDEX, enumerate(map(indexable, texts)))
        return ranked_rows(database, query)
