"""The policy that connected agents follow, as the user has set it for all projects or for one."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from inspector.model.labels import as_unicode
from inspector.store.files import project_of
from inspector.store.versioned import data_folder, locked, read_versioned, write_versioned

_WHAT = "policy settings"


class PolicySettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    threshold: float = Field(default=0.9, ge=0.1, le=1)
    """The share of the agent's compaction point past which a batch is due."""
    preserve_recent: int = Field(default=3, ge=1, le=1000)
    aggressiveness: float = Field(default=0.5, ge=0.1, le=0.9)


class PolicyFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    user: PolicySettings = PolicySettings()
    projects: dict[str, PolicySettings] = {}
    """By working folder."""

    def of_project(self, folder: str | None) -> PolicySettings | None:
        return self.projects.get(_key_of(folder)) if folder else None

    def in_force(self, folder: str | None) -> PolicySettings:
        return self.of_project(folder) or self.user


def policy_path() -> Path:
    return data_folder() / "policy.json"


def saved_policies() -> PolicyFile:
    path = policy_path()
    return read_versioned(path, PolicyFile, _WHAT) if path.exists() else PolicyFile()


def save_policy(settings: PolicySettings | None, folder: str | None = None) -> None:
    """Sets the user's policy or a project's. None puts back the one that it stood in for."""
    with locked():
        saved = saved_policies()
        user, projects = saved.user, dict(saved.projects)
        if folder is None:
            user = settings or PolicySettings()
        elif settings:
            projects[_key_of(folder)] = settings
        else:
            projects.pop(_key_of(folder), None)
        write_versioned(policy_path(), PolicyFile(user=user, projects=projects), _WHAT)


def _key_of(folder: str) -> str:
    # JSON cannot hold a file name that is not valid Unicode.
    return as_unicode(project_of(folder))
