"""The stored plans of agents that keep their history whole, and have each request changed.

The agent's plug-in reads these files itself, and its format says what a plan holds.
"""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict

from inspector.errors import InspectorError
from inspector.store.files import make_private_folder, write_atomically
from inspector.store.versioned import data_folder, read_versioned


class _PlanFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    sha256: str
    """A plug-in cannot judge a plan, and a damaged one would fail the agent's turn."""
    plan: str


def plans_folder(agent: str) -> Path:
    return data_folder() / "plans" / agent


def plan_path(agent: str, session_id: str) -> Path:
    return plans_folder(agent) / f"{quote(session_id, safe='')}.json"


def stored_plan(agent: str, session_id: str) -> str | None:
    """None also if the file is damaged, since the plug-in then applies none."""
    with suppress(InspectorError):
        stored = read_versioned(plan_path(agent, session_id), _PlanFile, "plan")
        return stored.plan if stored.sha256 == _digest(stored.plan) else None
    return None


def store_plan(agent: str, session_id: str, plan: str) -> None:
    """Replaces even a file that cannot be read, since a plan can be made again."""
    # The write that follows names the cause.
    with suppress(OSError):
        make_private_folder(plans_folder(agent))
    data = _PlanFile(sha256=_digest(plan), plan=plan).model_dump_json().encode()
    write_atomically(plan_path(agent, session_id), data, replace=True)


def _digest(plan: str) -> str:
    return hashlib.sha256(plan.encode()).hexdigest()
