"""The agents that can be connected, a package for each.

Its `plugin` module has a `PLUGIN`, which connects it. Its `verbs` module has the `VERBS` that the
plug-in may call beyond the common ones. A call imports only that, so it must be quick to load.
"""

from importlib import import_module
from types import ModuleType

from inspector.errors import UsageError

AGENTS = (
    "claude-code",
    "opencode",
    "pi",
    "codex",
    "gemini-cli",
)


def checked_name(agent: str) -> str:
    if agent not in AGENTS:
        raise UsageError(f"{agent!r} cannot be connected; choose from {', '.join(AGENTS)}.")
    return agent


def package_of(agent: str) -> ModuleType:
    return import_module(f"{__name__}.{checked_name(agent).replace('-', '_')}")


def module_of(agent: str, name: str) -> ModuleType:
    return import_module(f"{package_of(agent).__name__}.{name}")
