"""What an earlier export left of a value: all of it in the archive, and pieces in the copy."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from inspector.model.session import Session
from inspector.pruning.choices.redactions import spellings_of
from inspector.pruning.note.entries import Section, parse_note
from inspector.store.archive.folder import stored_archive
from inspector.store.retrieval import inherited_id

_TELLING_CHARS = 6
_CLIPPED = "…"


def archived_texts(session: Session, path: Path) -> list[str]:
    """What the session's agent can still retrieve."""
    archive_id = inherited_id(session, path)
    archive = stored_archive(archive_id) if archive_id else None
    return archive.texts() if archive else []


def pieces_left(session: Session, values: Sequence[str]) -> Iterator[str]:
    """Finds the pieces of the values that an earlier export left in the session.

    The ledger splits a value at its punctuation, and a stub or a summary may end inside one.
    """
    if session.note is None:
        return
    values = spellings_of(values)
    entries = (entry for entry in parse_note(session.note.text) if entry.section is Section.NAMES)
    for entry in entries:
        names = entry.text.rpartition(": ")[2].split()
        yield from (name for name in names if any(name in value for value in values))
    clipped = [text for part in session.live for text in part.text.split(_CLIPPED)[:-1]]
    for value in values:
        for text in clipped:
            start = text.rfind(value[:_TELLING_CHARS])
            if start >= 0 and value.startswith(text[start:]) and text[start:] != value:
                yield text[start:] + _CLIPPED
