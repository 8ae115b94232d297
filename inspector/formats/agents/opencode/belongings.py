"""What opencode keeps beside a session's messages: its to-do list, and its subagents' sessions.

An export holds neither, and both are deleted with the session. Large outputs are not among them:
those lie in one folder for all sessions.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from inspector.formats.agents.opencode.database import database_path
from inspector.formats.agents.opencode.ids import renamed, session_id
from inspector.formats.kit.agent_folders import id_stated_in, opened_database
from inspector.model.belongings import Destination, Rows, Selection

_STATED_ID = re.compile(rb'"(?:id|sessionID)": ?"(ses\w+)"')
_CHILDREN = "SELECT id FROM session WHERE parent_id = ?"
_OF_A_SESSION = ("message", "part", "todo")


def belongings_of(destination: Destination) -> Iterator[Rows]:
    database, new_id = database_path(destination.environment), destination.new_id
    if not (old_id := id_stated_in(destination.source, _STATED_ID)):
        return
    children: list[str] = []
    with suppress(sqlite3.Error, OSError), opened_database(database) as connection:
        children = [str(child) for (child,) in connection.execute(_CHILDREN, (old_id,))]
    sessions = {child: session_id(f"{new_id} {child}") for child in children}
    sessions[old_id] = session_id(new_id)
    rename = partial(renamed, sessions=sessions, new_id=new_id)
    yield Rows("to-do list", database, (Selection("todo", "session_id", old_id),), rename)
    for child in children:
        own = (Selection(table, "session_id", child) for table in _OF_A_SESSION)
        yield Rows("subagents", database, (Selection("session", "id", child), *own), rename, child)
