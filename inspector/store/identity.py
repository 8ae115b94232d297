"""What tells one session from another, wherever its file lies and however far it has grown.

An agent's session has an id, and each copy or fork has a new one. A bare list of messages has
only its content. Its opening finds the candidates, and its messages then decide among them.
"""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inspector.formats.kit.agent_folders import is_plain_id
from inspector.jsonfile.input import STANDARD_INPUT
from inspector.model.part import Kind, Part
from inspector.model.session import Session
from inspector.store.database_exports import export_path

KEY_DIGITS = 16


@dataclass(frozen=True, slots=True)
class Identity:
    family: str
    """Names the session if it has an id, and otherwise all conversations that open as it does.

    It is empty for a copy that only its path tells from its source.
    """
    messages: tuple[str, ...]
    """The refs of its parts in order. Empty when it has an id, which settles the matter."""
    first_reply: int
    """How many of `messages` come before the model's first word."""
    path: Path | None
    fetched_to: Path | None
    """Where the window puts the session if it fetches it from its agent's database."""
    conversation: int
    shared_file: str
    """Names the file by its content, if other conversations may lie in it too."""
    has_neighbours: bool

    @property
    def place(self) -> str:
        """Names the file by its path."""
        return _place_of(self.path) if self.path else ""

    @property
    def former_places(self) -> list[str]:
        """Where choices of versions 1 and 2, which went by the path, may have been filed."""
        return [_place_of(path) for path in (self.path, self.fetched_to) if path]


def _place_of(path: Path) -> str:
    return hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:32]


def identity_of(session: Session, path: Path, conversation: int = 0) -> Identity:
    """Identifies a session as it was read, before any repair or redaction."""
    said = [] if session.id else _said(session)
    replies = (at for at, part in enumerate(said) if part.response is not None)
    if session.id:
        shared_file = key_of((session.format, session.id))
    else:
        # Files of this sort grow at their end.
        shared_file = key_of(session.conversations[:2]) if session.conversations else ""
    has_runs_within = any(run.conversation for run in session.subagent_runs)
    own_id = session.id if session.id and is_plain_id(session.id) else None
    return Identity(
        family=family_of(session),
        messages=tuple(part.ref for part in said),
        first_reply=next(replies, len(said)),
        path=None if path == STANDARD_INPUT else path,
        fetched_to=export_path((session.format, own_id)) if own_id else None,
        conversation=conversation,
        shared_file=shared_file,
        has_neighbours=bool(conversation or session.conversations or has_runs_within),
    )


def identity_by_id(agent: str, session_id: str) -> Identity:
    """Identifies an agent's session without reading it. Its file need not exist yet."""
    family, shared_file = key_of((agent, session_id, "")), key_of((agent, session_id))
    return Identity(family, (), 0, None, None, 0, shared_file, has_neighbours=False)


def family_of(session: Session) -> str:
    """Gives the `family` of a session's identity."""
    if session.id:
        return key_of((session.format, session.id, session.run_id or ""))
    # A pruned copy opens as its source does, but for the note.
    notes = (p for p in session.parts if p.is_note)
    return key_of(part.digest for part in (*_said(session)[:1], *notes))


def _said(session: Session) -> list[Part]:
    """The parts without the system's, which many programs write anew for each request."""
    return [part for part in session.parts if part.kind is not Kind.SYSTEM] or [*session.parts]


def key_of(texts: Iterable[str], digits: int = KEY_DIGITS) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()[:digits]
