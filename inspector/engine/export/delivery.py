"""Puts a verified copy where it is wanted: in a file, in its agent's own list, or in memory."""

import os
import tempfile
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TypeVar

from inspector.engine.export.archive_entry import Archiving, archiving_remarks, title_of
from inspector.engine.export.belongings import Carrying, belongings_of
from inspector.engine.export.copy_file import CopyFile, copy_file
from inspector.engine.export.verification import (
    hold_against_plan,
    previewed_content,
    verify_conversion,
    verify_copy,
    verify_redaction,
)
from inspector.errors import InspectorError
from inspector.formats.registry import AGENTS, READABLE, conversion_named
from inspector.jsonfile.input import STANDARD_INPUT
from inspector.model.progress import Progress, no_progress
from inspector.model.session import Installation, Session
from inspector.pruning.choices.redactions import MARK, Scrubber
from inspector.pruning.note.supplement import Room, Supplement, supplement_for, taken_by_summary
from inspector.pruning.plan import Plan
from inspector.pruning.session_choices import Choices
from inspector.store.agent_sessions import run_import
from inspector.store.archive import Archive, CutText, cut_text_of
from inspector.store.commands import command_line
from inspector.store.files import check_target, write_atomically
from inspector.store.own_copies import note_copy

CopyT = TypeVar("CopyT")


@dataclass(frozen=True, slots=True)
class Exported:
    path: Path | None
    """None when the copy went into an agent's database."""
    checks: list[str]
    remarks: list[str]
    resume_command: str | None


def new_session_id() -> str:
    return str(uuid.uuid4())


def kept_name(session: Session, source: Path, new_id: str, to: str | None = None) -> str:
    """The source's name, unless the format ties it to the id. A copy is never compressed."""
    plain = Path(source.name.removesuffix(".gz").removesuffix(".zst"))
    suffix = ".jsonl" if session.is_one_record_to_a_line else ".json"
    if source == STANDARD_INPUT or not plain.name:
        plain = Path(f"session{suffix}")
    elif not plain.suffix and not source.exists():
        # A session from a database has its id for a path.
        plain = plain.with_suffix(suffix)
    if to:
        return plain.stem + conversion_named(to).SUFFIX
    return session.source.required_name(new_id) or plain.name


def free_name(
    session: Session, source: Path, new_id: str, folder: Path, to: str | None = None
) -> str:
    kept = Path(kept_name(session, source, new_id, to))
    if kept.name == session.source.required_name(new_id):
        return kept.name
    names = (f"{kept.stem}.pruned{f'-{n}' if n > 1 else ''}{kept.suffix}" for n in count(1))
    return next(name for name in names if not os.path.lexists(folder / name))


def export_plan(
    plan: Plan,
    source: Path,
    target: Path,
    new_id: str,
    *,
    to: str | None = None,
    overwrite: bool = False,
    redacted: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Exported:
    """Writes the copy to `target`. No `redacted` value may be in it, or in the archives."""
    # The real path also sees through "new/../source", whose folder the write would create.
    with suppress(OSError):
        if Path(os.path.realpath(target)).samefile(source):
            raise InspectorError(
                f"Cannot write {target}: it is the source, which is never changed."
            )
    check_target(target, replace=overwrite)
    session = plan.session
    # An agent goes by the file's name, so a name that is an id becomes the id.
    with suppress(ValueError):
        if session.source.required_name(str(uuid.UUID(target.stem))) == target.name != source.name:
            new_id = target.stem
    progress("Writing", 0)
    listed = session.source.installation(new_id, os.environ)
    belongings = [] if to else belongings_of(plan, source, target, new_id)
    carrying = Carrying(plan, belongings, redacted, installs=bool(listed and listed.path == target))
    rewrite = carrying.applied_to(plan.rewrite(new_id))
    with (
        Archiving(plan, redacted) as archiving,
        copy_file(session.source, rewrite, target, in_memory=bool(redacted)) as file,
    ):
        copy, checks = verify_copy(plan, file, progress, carrying.repointed)
        remarks, resume, converted = [*file.remarks, *carrying.remarks()], None, b""
        if to:
            conversion = conversion_named(to)
            written = conversion.convert(copy)
            remarks, converted = list(written.remarks), written.data
            if to in READABLE:
                checks.append(verify_conversion(copy, converted, to))
        else:
            resume = session.source.resume_arguments(str(target.resolve()))
            remarks += _naming_remarks(session, target, new_id, resumable_in_place=bool(resume))
        if redacted:
            checks.append(verify_redaction(plan, copy, converted if to else file.whole(), redacted))
        progress("Archiving", 0)
        with carrying.written(overwrite=overwrite):
            checks += archiving.finish(copy, source, target)
            write_atomically(target, converted if to else file.pieces(), replace=overwrite)
    if not to:
        note_copy(session, source, copy, target)
    remarks += archiving_remarks()
    return Exported(target, checks, remarks, command_line(resume) if resume else None)


def _naming_remarks(
    session: Session, target: Path, new_id: str, *, resumable_in_place: bool
) -> list[str]:
    agent, required = session.format_title, session.source.required_name(new_id)
    if not resumable_in_place and session.source.installation(new_id, os.environ):
        return [f"{agent} resumes only sessions in its own list; install the copy to put it there."]
    if required and required != target.name:
        return [f"{agent} names a session by its id, so it may carry on in a new file, {required}."]
    return []


def install_plan(
    plan: Plan,
    source: Path,
    new_id: str,
    *,
    redacted: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Exported:
    """Puts the copy into its agent's list. It has a new id, and never replaces a file."""
    session = plan.session
    installation = session.source.installation(new_id, os.environ)
    if installation is None:
        reason = f"{session.format_title} belongs to no agent that lists sessions"
        if session.format in AGENTS:
            reason = f"this version of {session.format_title} takes no session from outside"
        raise InspectorError(f"Cannot install {source}: {reason}; export it to a file instead.")
    progress("Writing", 0)
    belongings = belongings_of(plan, source, installation.path, new_id)
    carrying = Carrying(plan, belongings, redacted, installs=True)
    title = f"[pruned] {title_of(plan)}"
    rewrite = replace(carrying.applied_to(plan.rewrite(new_id)), title=title)
    with (
        Archiving(plan, redacted) as archiving,
        copy_file(session.source, rewrite, installation.path, in_memory=bool(redacted)) as file,
    ):
        copy, checks = verify_copy(plan, file, progress, carrying.repointed)
        if redacted:
            checks.append(verify_redaction(plan, copy, file.whole(), redacted))
        progress("Archiving", 0)
        with carrying.written():
            checks += archiving.finish(copy, source, installation.path)
            _install(file, installation, session.working_folder)
    note_copy(session, source, copy, installation.path)
    if installation.path:
        for name, data in session.source.listing_files(new_id, title).items():
            write_atomically(installation.path.with_name(name), data, replace=False)
    remarks = [*file.remarks, *carrying.remarks(), *archiving_remarks()]
    return Exported(installation.path, checks, remarks, command_line(installation.resume_arguments))


def hand_over(
    plan: Plan,
    source: Path,
    read_back: Callable[[bytes], tuple[CopyT, Session]],
    archive: Archive | None,
    redacted: Sequence[str],
) -> CopyT:
    """Verifies a copy that stays in memory, and archives what it lacks.

    That goes to `archive`, or else to the data folder if the plan's note says so.
    """
    # The same conversation gives the same bytes, in whichever process it is pruned.
    written = plan.session.source.write(plan.rewrite(plan.session.id or "loop")).data
    with Archiving(plan, redacted) as archiving:
        handed, copy = read_back(written)
        hold_against_plan(plan, copy, previewed_content(plan), "Nothing was pruned")
        if redacted:
            verify_redaction(plan, copy, written, redacted)
        archiving.finish(copy, source, None)
    if archive:
        archive.store(replace(cut_text_of(plan), redacted=redacted))
    return handed


def supplement_summary(
    plan: Plan,
    choices: Choices,
    source: Path,
    redacted: Sequence[str],
    room: Room,
    *,
    is_done: bool,
    archives: bool = True,
) -> Supplement:
    """Archives what an agent's own summary takes, and gives the note that goes with it."""
    weights, retrieval = plan.cascade.weights, plan.cascade.retrieval if archives else None
    taken = taken_by_summary(plan.session, choices.edits, is_done=is_done)
    supplement = supplement_for(weights, choices.pins, retrieval, taken, room)
    if Scrubber(redacted).holds(supplement.text.replace(MARK, "\0")):
        raise InspectorError("No pins were added, because a redacted value is still in them.")
    if archives:
        cut = CutText(tuple(taken), working_folder=plan.session.working_folder)
        with Archiving(plan, redacted, cut) as archiving:
            archiving.finish(plan.session, source, None)
    return supplement


def _install(file: CopyFile, installation: Installation, project: str | None) -> None:
    if installation.path:
        write_atomically(installation.path, file.pieces(), replace=False)
        return
    with tempfile.TemporaryDirectory() as folder:
        write_atomically(path := Path(folder, "copy.json"), file.pieces(), replace=False)
        run_import(installation.import_arguments, path, project)
