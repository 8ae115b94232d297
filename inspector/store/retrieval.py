"""Which archive a session's cut text goes to, and how its agent gets at it."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Collection, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, count
from pathlib import Path
from weakref import WeakKeyDictionary

from inspector.errors import InspectorError
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.pruning.choices.edits import DELETIONS
from inspector.pruning.choices.redactions import MARK
from inspector.pruning.note.entries import Retrieval, Section, parse_note
from inspector.pruning.session_choices import Choices
from inspector.pruning.user_cuts import end_of
from inspector.store.archive import Archive
from inspector.store.archive.folder import (
    ID_DIGITS,
    ID_PATTERN,
    all_archives,
    archive_path,
    archives_filed_under,
    is_archiving,
    stored_archive,
)
from inspector.store.commands import Shell, agents_shell, command_line
from inspector.store.identity import family_of, key_of
from inspector.store.versioned import is_usual_data_folder

_PROGRAM = "session-inspector"
_SEAL_DIGITS = 64
_DELETED, _FAMILY = "-", "@"
_content_ids: WeakKeyDictionary[Session, str] = WeakKeyDictionary()


@dataclass(frozen=True)
class ArchiveRetrieval(Retrieval):
    """Retrieval from an archive in the data folder, with what an export must record there."""

    family: str
    marks: frozenset[str]
    """The family, and the digest of each part, with a sign on those that the user deleted."""
    is_inherited: bool = False
    starts_from: str | None = None
    """The archive whose texts it takes over, but for those that the user deleted."""

    @property
    def deleted(self) -> set[str]:
        """The digests of the parts that the user deleted."""
        return {mark[1:] for mark in self.marks if mark[0] == _DELETED}

    def check_marks(self, known: Collection[str]) -> None:
        """Refuses an archive that an export with other deletions has used since it was chosen."""
        opposites = (mark[1:] if mark[0] == _DELETED else _DELETED + mark for mark in known)
        if not (self.is_inherited or self.marks.isdisjoint(opposites)):
            raise InspectorError(
                "Since this preview, another export has used the archive with other messages"
                " deleted, so the session must be opened again."
            )


def retrieval_for(
    session: Session,
    path: Path,
    as_read: Session | None = None,
    choices: Choices | None = None,
    *,
    redacts: bool = False,
) -> ArchiveRetrieval | None:
    """Chooses the archive for an export, and writes nothing. None while archiving is off.

    `as_read` is the session before any repair or redaction.
    """
    if not may_archive():
        return None
    as_read, choices = as_read or session, choices or Choices()
    family, deleted = family_of(as_read), _deleted_digests(session, choices)
    # Many programs write the system's text anew for each request.
    said = (
        p
        for p in session.live
        if p.kind is not Kind.SYSTEM or p.digest in deleted or MARK in p.text
    )
    marks = _marks_of(said, family, deleted)
    inherited, starts_from = inherited_id(as_read, path), None
    archive_id = inherited or _shared_id(session, family, deleted)
    if inherited and (deleted or (redacts and _has_several_copies(inherited))):
        # Another copy may have put that text into the inherited archive, or may yet do so.
        starts_from = inherited
        archive_id = key_of((inherited, family, *_deletions(choices)), ID_DIGITS)
    command = retrieve_command(archive_id, agents_shell(session.runs_bash_on_windows))
    instruction = f"Run `{command} 'REF or words'`"
    return ArchiveRetrieval(archive_id, instruction, family, marks, bool(inherited), starts_from)


def connected_archive_id(agent: str, session_id: str) -> str:
    """Names the one archive of a connected session, which no other session's batch adds to."""
    return key_of(("connected", agent, session_id), ID_DIGITS)


def connected_retrieval(session: Session, path: Path, tool: str) -> ArchiveRetrieval | None:
    """As `retrieval_for`, for a batch in a running agent that has `tool` to retrieve with.

    A fork or an exported copy brings along what its note's archive holds.
    """
    if not may_archive():
        return None
    own, family = connected_archive_id(session.format, session.id or ""), family_of(session)
    inherited = inherited_id(session, path)
    command = retrieve_command(own, agents_shell(session.runs_bash_on_windows))
    instruction = (
        f"Call the tool {tool} with a ref or words. Without it, run `{command} 'REF or words'`"
    )
    marks, starts_from = frozenset([family_mark(family)]), None if inherited == own else inherited
    return ArchiveRetrieval(own, instruction, family, marks, True, starts_from)


def _has_several_copies(archive_id: str) -> bool:
    with suppress(InspectorError):
        return len({copy.seal for copy in Archive(archive_path(archive_id)).copies()}) > 1
    return False


def _deletions(choices: Choices) -> list[str]:
    """The digests of what is dropped or rewritten, and of the message that ends the session."""
    end = choices.ends_after
    return [*sorted(_edited_out(choices)), end.digest if end else ""]


def _edited_out(choices: Choices) -> set[str]:
    return {e.anchor.digest for e in choices.edits if e.kind in DELETIONS}


def _deleted_digests(session: Session, choices: Choices) -> set[str]:
    cut_off = session.parts[end_of(session, choices) :]
    return _edited_out(choices).union(part.digest for part in cut_off)


def _marks_of(parts: Iterable[Part], family: str, deleted: Container[str]) -> frozenset[str]:
    """Says whose session it is, which parts it has, and which of them the user deleted."""
    digests = (part.digest for part in parts)
    return frozenset((family_mark(family), *(_DELETED + d if d in deleted else d for d in digests)))


def family_mark(family: str) -> str:
    return _FAMILY + family


def _shared_id(session: Session, family: str, deleted: Container[str]) -> str:
    """The session's earlier archive if it may share that, and otherwise a new one.

    It may if it has every part that the earlier exports had, with the same ones deleted. So no
    session gains a text that it lacks, has redacted or has deleted, whatever id it states.
    """
    offered = cache(lambda: _marks_of(session.parts, family, deleted))

    def may_share(archive: Archive | None) -> bool:
        try:
            return archive is None or archive.marks() <= offered()
        except InspectorError:
            # A new archive would hide the damage, which the export is to report.
            return True

    # Two exports that start at once must differ here if they could not share.
    unique = (
        content_id(session),
        family,
        *sorted(p.digest for p in session.live if p.digest in deleted),
    )
    earlier = [archive.id or "" for archive in archives_filed_under(family)]
    if not deleted and stored_archive(content_id(session)):
        earlier.append(content_id(session))
    fresh = (key_of((*unique, str(attempt)), ID_DIGITS) for attempt in count())
    return next(name for name in chain(earlier, fresh) if may_share(stored_archive(name)))


def own_archives(session: Session, path: Path) -> list[Archive]:
    """Every archive that holds text of this session, whether or not it may still add to it."""
    file, mark = os.path.realpath(path), family_mark(family_of(session))
    digests = {part.digest for part in session.parts}

    def is_own(archive: Archive) -> bool:
        if any(file in (copy.source, copy.output) for copy in archive.copies()):
            return True
        marks = archive.marks()
        known = {each.removeprefix(_DELETED) for each in marks if each[0] != _FAMILY}
        if session.id and any(each[0] == _FAMILY for each in marks):
            return mark in marks
        return 2 * len(known & digests) > min(len(known), len(digests))

    found = []
    for archive in all_archives():
        with suppress(InspectorError):
            found += [archive] if is_own(archive) else []
    return found


def may_archive() -> bool:
    """Whether archiving is switched on."""
    try:
        return is_archiving()
    except InspectorError:
        # The export reports this. Until it is mended, storing nothing is the safe reading.
        return False


def content_id(session: Session) -> str:
    """A hash of the whole context, which is what an archive of version 1 was named by."""
    if session not in _content_ids:
        digests = (part.digest for part in session.live)
        _content_ids[session] = key_of((session.working_folder or "", *digests), ID_DIGITS)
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
    """The archives that any note claims, those behind a compaction included."""
    notes = (part for part in session.parts if part.is_note)
    return set(filter(None, map(_id_in, notes)))


def seal_of(session: Session) -> str:
    """Hashes a copy's task and note, by which its archive knows it.

    That survives resuming, moving and converting, but not quoting the note in another session.
    """
    task = next((part.text for part in session.live if part.kind is Kind.USER), "")
    return key_of((task, session.note.text if session.note else ""), _SEAL_DIGITS)


def retrieve_command(archive_id: str, shell: Shell = Shell.POSIX) -> str:
    """The command for the agent's shell, with paths only where it could not do without them."""
    archive = archive_id if is_usual_data_folder() else str(archive_path(archive_id))
    words = [*_program(), "retrieve", "--archive", archive]
    # Agents on Windows run bash or PowerShell, and both take forward slashes.
    return command_line([word.replace(os.sep, "/") for word in words], shell)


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
