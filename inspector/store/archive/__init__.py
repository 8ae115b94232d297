"""The text that exports cut, kept so that it can be retrieved: a database for each session."""

from inspector.store.archive.archive import Archive
from inspector.store.archive.cut_text import Copy, CutText, cut_text_of, parts_cut_by
from inspector.store.archive.pages import best_position, term_pattern
from inspector.store.archive.reports import (
    ArchiveReport,
    LoggedQuery,
    Match,
    Retrieved,
    local_time,
    readable,
)
from inspector.store.archive.spans import saved_as

__all__ = [
    "Archive",
    "ArchiveReport",
    "Copy",
    "CutText",
    "LoggedQuery",
    "Match",
    "Retrieved",
    "best_position",
    "cut_text_of",
    "local_time",
    "parts_cut_by",
    "readable",
    "saved_as",
    "term_pattern",
]
