"""An entry of the session list: whose it is, how it is resumed, and whether it is our copy."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inspector.engine.opened_file import stamp_of
from inspector.formats.kit.agent_folders import Environment, StoredSession, is_plain_id
from inspector.formats.registry import AgentFormat, agent_title
from inspector.store.agent_sessions import Fullness, found_sessions, fullness_of
from inspector.store.commands import command_line, in_folder
from inspector.store.own_copies import OwnCopy, file_key, id_key, own_copies


@dataclass(frozen=True, slots=True)
class Entry:
    agent: AgentFormat
    stored: StoredSession
    fullness: Fullness
    keys: tuple[str, ...]
    """What a copy's record may call it."""
    own_copy: OwnCopy | None

    @property
    def agent_title(self) -> str:
        return agent_title(self.agent)

    @property
    def resume_command(self) -> str | None:
        """It starts in the project's folder, since that is where an agent looks."""
        stored = self.stored
        if not (stored.resume_arguments and is_plain_id(stored.id)):
            return None
        return in_folder(stored.project, command_line(stored.resume_arguments))

    @property
    def own_files(self) -> list[Path]:
        """What we wrote for a copy in its agent's list. It is empty for any other session."""
        path = self.stored.path
        if not (path and self.own_copy):
            return []
        if not _is_uuid(self.stored.id):
            return [path]
        if path.parent.name == self.stored.id:
            return [path.parent]
        beside = path.with_name(self.stored.id)
        return [path, beside] if beside.is_dir() else [path]

    @property
    def is_as_written(self) -> bool:
        """Whether it is our copy, and is known to hold no later work."""
        stamp = self.stored.path and stamp_of(self.stored.path)
        return bool(self.own_copy and stamp and stamp[0] == self.own_copy.size_bytes)


def entries(environment: Environment) -> Iterator[Entry]:
    """Yields the sessions as soon as they are found, about newest first."""
    copies = own_copies()
    for agent, stored in found_sessions(environment):
        by_id = id_key(agent.NAME, stored.id)
        keys = (file_key(stored.path), by_id) if stored.path and copies else (by_id,)
        fullness = fullness_of(agent.NAME, stored, environment)
        yield Entry(agent, stored, fullness, keys, copies.get(keys[0]))


def _is_uuid(text: str) -> bool:
    """Only such a name shows that a folder was made for the copy."""
    try:
        return str(uuid.UUID(text)) == text
    except ValueError:
        return False
