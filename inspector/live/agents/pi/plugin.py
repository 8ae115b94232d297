"""Connects pi: our folder is a local package with one extension."""

import os
from typing import TYPE_CHECKING

from inspector.formats.agents.pi.folders import agent_folder
from inspector.formats.kit.agent_settings import settings_in
from inspector.jsonfile.values import as_list, as_text, dig
from inspector.live.agents.pi import NAME, TOOL
from inspector.live.connected.plugin import Obstacles, Plugin, Standing

if TYPE_CHECKING:
    from inspector.engine import OpenedFile


def _is_listed(plugin: Plugin) -> bool:
    home = agent_folder(os.environ)
    packages = as_list(settings_in(home / "settings.json").get("packages"))
    sources = (as_text(package) or as_text(dig(package, ("source",))) for package in packages)
    # The agent stores a folder as seen from its settings.
    folders = (os.path.realpath(home / source) for source in sources if "\0" not in source)
    return os.path.realpath(plugin.folder) in folders


def _uninstall(plugin: Plugin) -> None:
    if _is_listed(plugin):
        plugin.run("remove", str(plugin.folder))


def _obstacles(opened: "OpenedFile") -> Obstacles:
    from inspector.live.agents.pi.edits import Edits

    return Edits(opened).obstacles


PLUGIN: Plugin = Plugin(
    agent=NAME,
    title="pi",
    program="pi",
    gives="The cascade runs at the threshold, also in mid-turn, and for /prune."
    " If pi summarises all the same, the pins follow its summary.",
    prunes=True,
    tested_version="1.10.0",
    next_step="In a session that is already running, type /reload.",
    standing=lambda: Standing(_is_listed(PLUGIN)),
    install=lambda plugin: plugin.run("install", str(plugin.folder)),
    uninstall=_uninstall,
    values=lambda: {"TOOL_NAME": TOOL},
    obstacles=_obstacles,
)
