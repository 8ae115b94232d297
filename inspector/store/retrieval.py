"""Which archive a session's cut text goes to, and how its agent gets at it."""

import hashlib
import os
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from weakref import WeakKeyDictionary

from inspector.errors import InspectorError
from inspector.model.overlay import is_note
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.note.entries import Retrieval, Section, parse_note
from inspector.pruning.session_choices import Choices
from inspector.store.archive.folder import (
    ID_DIGITS,
    ID_PATTERN,
    archive_path,
    is_archiving,
    stored_archive,
)
from inspector.store.commands import command_line
from inspector.store.versioned import is_usual_data_folder

_PROGRAM = "session-inspector"
_content_ids: WeakKeyDictionary[Session, str] = WeakKeyDictionary()


def retrieval_for(
    session: Session, path: Path, as_read: Session | None = None, choices: Choices | None = None
) -> Retrieval | None:
    """None while archiving is switched off. `as_read` is the session before any redaction."""
    if not may_archive():
        return None
    archive_id = inherited_id(as_read or session, path) or _new_id(session, choices)
    return Retrieval(archive_id, f"Run `{retrieve_command(archive_id)} 'REF or words'`")


def _new_id(session: Session, choices: Choices | None) -> str:
    """An export from before a deletion may have archived the text, so it gets another archive."""
    edits = choices.edits if choices else ()
    places = [e.anchor for e in edits if e.kind in (EditKind.DROP, EditKind.REWRITE)]
    places += [choices.ends_after] if choices and choices.ends_after else []
    digests = sorted(place.digest for place in places)
    return _hash((content_id(session), *digests))[:ID_DIGITS] if digests else content_id(session)


def may_archive() -> bool:
    try:
        return is_archiving()
    except InspectorError:
        # The export reports this. Until it is mended, storing nothing is the safe reading.
        return False


def content_id(session: Session) -> str:
    """Known before any export, and only to someone who has the whole session."""
    if session not in _content_ids:
        digests = (part.digest for part in session.live)
        _content_ids[session] = _hash((session.working_folder or "", *digests))[:ID_DIGITS]
    return _content_ids[session]


def inherited_id(session: Session, path: Path) -> str | None:
    """The archive that an earlier note names, if that archive knows the session as its own.

    Any file or tool output can claim an id. Were that enough, it could have another project's
    text served to this agent, and plant its own text there.
    """
    archive_id = _id_in(session.note) if session.note else None
    archive = stored_archive(archive_id) if archive_id else None
    try:
        copies = archive.copies() if archive else []
    except InspectorError:
        # A new archive would hide the damage, which the export is to report.
        return archive_id
    seal, file = seal_of(session), os.path.realpath(path)
    return archive_id if any(c.seal == seal or c.output == file for c in copies) else None


def named_ids(session: Session) -> set[str]:
    """What any note claims, those behind a compaction included."""
    notes = (part for part in session.parts if part.kind is Kind.SUMMARY and is_note(part.text))
    return set(filter(None, map(_id_in, notes)))


def seal_of(session: Session) -> str:
    """It survives resuming, moving and converting, but not quoting the note in another session."""
    task = next((part.text for part in session.live if part.kind is Kind.USER), "")
    return _hash((task, session.note.text if session.note else ""))


def retrieve_command(archive_id: str) -> str:
    """Paths appear only where the agent's shell could not do without them."""
    archive = archive_id if is_usual_data_folder() else str(archive_path(archive_id))
    words = [*_program(), "retrieve", "--archive", archive]
    # Agents on Windows run bash or PowerShell, and both take forward slashes.
    return command_line([word.replace(os.sep, "/") for word in words])


def _program() -> list[str]:
    own = shutil.which(_PROGRAM, path=sysconfig.get_path("scripts"))
    if own is None:
        # -P keeps a package of the same name in the agent's project from being run.
        return [sys.executable, "-P", "-m", "inspector"]
    # A virtual environment is on the PATH only in the shell that activated it.
    folders = (f for f in os.get_exec_path() if sys.prefix == sys.base_prefix or _is_outside(f))
    found = shutil.which(_PROGRAM, path=os.pathsep.join(folders))
    return [_PROGRAM if found and Path(found).samefile(own) else own]


def _is_outside(folder: str) -> bool:
    return not Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(sys.prefix))


def _id_in(note: Part) -> str | None:
    entries = (entry for entry in parse_note(note.text) if entry.section is Section.RETRIEVAL)
    ids = [found for entry in entries for found in ID_PATTERN.findall(entry.text)]
    return ids[-1] if ids else None


def _hash(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()
