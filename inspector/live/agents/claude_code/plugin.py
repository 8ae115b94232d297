"""Connects Claude Code: our folder is a marketplace with one plug-in."""

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.formats.agents.claude_code.folders import config_folder
from inspector.formats.kit.agent_settings import settings_in
from inspector.jsonfile.values import dig
from inspector.live.agents.claude_code import NAME
from inspector.live.connected.plugin import PLUGIN_NAME, Obstacles, Plugin, Standing, hook_command
from inspector.store.commands import Shell, command_line

if TYPE_CHECKING:
    from inspector.engine import OpenedFile

_ID = f"{PLUGIN_NAME}@{PLUGIN_NAME}"


def _file(*steps: str) -> Path:
    return config_folder(os.environ).joinpath(*steps)


def _is_installed() -> bool:
    return bool(dig(settings_in(_file("plugins", "installed_plugins.json")), ("plugins", _ID)))


def _standing() -> Standing:
    settings = settings_in(_file("settings.json"))
    is_enabled = bool(dig(settings, ("enabledPlugins", _ID)))
    problem = "Claude Code's setting disableAllHooks keeps every plug-in's hooks from running."
    return Standing(
        is_enabled and _is_installed(), problem=problem if settings.get("disableAllHooks") else ""
    )


def _install(plugin: Plugin) -> None:
    plugin.run("plugin", "marketplace", "add", str(plugin.folder))
    plugin.run("plugin", "install", _ID, "--scope", "user")


def _uninstall(plugin: Plugin) -> None:
    if _is_installed():
        plugin.run("plugin", "uninstall", _ID, "--scope", "user")
    if PLUGIN_NAME in settings_in(_file("plugins", "known_marketplaces.json")):
        plugin.run("plugin", "marketplace", "remove", PLUGIN_NAME)
    # The agent only marks its copy of a plug-in as an orphan.
    shutil.rmtree(_file("plugins", "cache", PLUGIN_NAME), ignore_errors=True)


def _values() -> dict[str, str]:
    # Claude Code runs a command hook with bash on Windows too.
    restore = command_line([*hook_command(NAME), "restore"], Shell.POSIX)
    return {"RESTORE": f'[ -n "$SESSION_INSPECTOR_MODULE" ] || {restore}'}


def _obstacles(opened: "OpenedFile") -> Obstacles:
    from inspector.live.agents.claude_code.rows import Rows

    return Rows(None, opened).obstacles


PLUGIN = Plugin(
    agent=NAME,
    title="Claude Code",
    program="claude",
    gives="The cascade runs in place of its summary, also for /compact and in mid-turn."
    " Versions before 2.1.287 keep their summary, and get the pins back after it.",
    prunes=True,
    tested_version="2.1.358",
    next_step="In a session that is already running, type /reload-plugins.",
    standing=_standing,
    install=_install,
    uninstall=_uninstall,
    values=_values,
    obstacles=_obstacles,
)
