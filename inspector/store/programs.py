"""Finds the agents' programs, also for a window that lacks the PATH of the user's shell."""

import os
import shutil
import sys
from collections.abc import Mapping

from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import home_of

_UNDER_HOME = (".local/bin", ".claude/local", ".opencode/bin", ".bun/bin", ".npm-global/bin")
_ON_MACOS = ("/opt/homebrew/bin", "/usr/local/bin")


def search_path() -> str:
    """The PATH, and then the folders in which agents' installers put them."""
    usual = [str(home_of(os.environ) / folder) for folder in _UNDER_HOME]
    return os.pathsep.join((*os.get_exec_path(), *usual, *_ON_MACOS * (sys.platform == "darwin")))


def environment_for_agent(variables: Mapping[str, str] | None = None) -> dict[str, str]:
    """What to start an agent's program with, so that it finds its own runtime and tools."""
    return {**os.environ, "PATH": search_path(), **(variables or {})}


def find_program(name: str) -> str | None:
    return shutil.which(name, path=search_path())


def required_program(name: str, title: str) -> str:
    if program := find_program(name):
        return program
    raise InspectorError(f"{title} is not installed: {name} is not on the PATH.")
