"""What Claude Code keeps under a session's id.

A plan file is not among it: that is named by the records' `slug`, which a copy shares.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from inspector.formats.agents.claude_code.folders import config_folder
from inspector.formats.kit.agent_folders import Environment, id_stated_in
from inspector.model.belongings import Destination, Folder

_BESIDE_THE_LOG = {
    "subagents": "subagents",
    "workflows": "workflows",
    "stored outputs": "tool-results",
}
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
# An absolute path, as the agent spells it in the name of a folder.
_PROJECT = re.compile(r"(?:[A-Za-z]-)?-[A-Za-z0-9-]*")
_STATED_ID = re.compile(rf'"sessionId": ?"({_UUID})"'.encode())


def belongings_of(destination: Destination) -> Iterator[Folder]:
    source, target = destination.source, destination.target
    old_id = _id_named_by(source) or id_stated_in(source, _STATED_ID)
    if not old_id or not target:
        return
    new_id = _id_named_by(target) or destination.new_id
    folder = partial(Folder, needs_installing=False)
    for what, name in _BESIDE_THE_LOG.items():
        new = target.parent / new_id / name
        yield folder(what, source.parent, f"{old_id}/{name}", new, is_cited=name == "tool-results")
    old, new = (_config_of(path, destination.environment) for path in (source, target))
    yield folder("task list", old / "tasks", old_id, new / "tasks" / new_id)
    name = "file-history"
    yield folder("file checkpoints", old / name, old_id, new / name / new_id, is_verbatim=True)


def _id_named_by(log: Path) -> str | None:
    """The session id that a log's name gives.

    The agent goes by the file's name, if that is an id.
    """
    name = log.name.partition(".")[0]
    return name if re.fullmatch(_UUID, name) else None


def _config_of(log: Path, environment: Environment) -> Path:
    """The folder that a log is listed in, if any, or else the one that the agent would use."""
    projects = log.parent.parent
    is_listed = projects.name == "projects" and _PROJECT.fullmatch(log.parent.name)
    return projects.parent if is_listed else config_folder(environment)
