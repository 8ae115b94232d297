"""Chooses the files that the note tells the model to read again before it edits them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inspector.model.labels import one_line, short_path
from inspector.model.part import Action, Part
from inspector.model.session import Session
from inspector.pruning.need.views import file_key
from inspector.pruning.note.entries import NoteEntry, Section
from inspector.pruning.text.outcomes import removed_files

_MOST_FILES = 10
_NAME_CHARS = 160
_NEARLY_ALL = 0.8


class FilesToRead(NamedTuple):
    carried: list[NoteEntry]
    """Those of an earlier note that nothing has shown since."""
    by_part: dict[int, list[NoteEntry]]
    """For each part that shows a recently used file as it stands, the entry naming the file."""


def files_to_read(session: Session, earlier: Iterable[NoteEntry]) -> FilesToRead:
    """Chooses the files that the model should read again.

    Only the most recently used files are named, so the list does not grow over the rounds.
    """
    views = {_entry(session, path): view for path, view in _current_views(session)}
    recent = list(views.items())[-_MOST_FILES:]
    by_part: dict[int, list[NoteEntry]] = {}
    for entry, view in recent:
        for part in _showing(session, view):
            by_part.setdefault(part.index, []).append(entry)
    unseen = [entry for entry in earlier if entry.section is Section.FILES and entry not in views]
    return FilesToRead(unseen[max(0, len(unseen) + len(recent) - _MOST_FILES) :], by_part)


def _entry(session: Session, path: str) -> NoteEntry:
    return NoteEntry(Section.FILES, one_line(short_path(path, session.working_folder), _NAME_CHARS))


def _current_views(session: Session) -> Iterable[tuple[str, list[Part]]]:
    """Each file, with its fullest recent read and all since. The last touched comes last."""
    views: dict[str, tuple[str, list[Part]]] = {}
    for part, tool in session.calls:
        if part.index in session.failed_calls:
            continue
        for path in removed_files(tool):
            views.pop(file_key(path), None)
        for path in tool.paths:
            known, view = views.pop(file_key(path), (path, []))
            is_same = known.endswith(path) or path.endswith(known)
            if not is_same or _supersedes(session, part, view[:1]):
                view = []
            view.append(part)
            views[file_key(path)] = max(known, path, key=len) if is_same else path, view
    return views.values()


def _supersedes(session: Session, call: Part, earlier: list[Part]) -> bool:
    """Whether a call shows about as much of a file as an earlier one. A glance does not."""
    if call.tool is None or call.tool.action is Action.WRITE:
        return False
    now, then = (sum(len(p.text) for p in _showing(session, calls)) for calls in ([call], earlier))
    return now >= then * _NEARLY_ALL


def _showing(session: Session, view: list[Part]) -> Iterator[Part]:
    for call in view:
        is_read = call.tool is not None and call.tool.action is not Action.WRITE
        yield from session.pair_of(call) if is_read else (call,)
