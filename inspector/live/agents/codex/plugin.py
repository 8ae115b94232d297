"""Connects Codex: our folder is a marketplace with one plug-in."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from inspector import __version__
from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import folder_from
from inspector.formats.kit.agent_settings import settings_in
from inspector.jsonfile.values import JsonObject, as_object, dig, parse
from inspector.live.agents.codex import NAME
from inspector.live.connected.command_hooks import guarded
from inspector.live.connected.plugin import (
    PLUGIN_NAME,
    Plugin,
    Standing,
    hook_command,
    mcp_server,
)
from inspector.store.programs import environment_for_agent, required_program

_ID = f"{PLUGIN_NAME}@{PLUGIN_NAME}"
_HOOKS = [f"{_ID}:hooks/hooks.json:{event}:0:0" for event in ("pre_compact", "session_start")]
_SERVER_SECONDS = 60


def _file(*steps: str) -> Path:
    return folder_from(os.environ, "CODEX_HOME", ".codex").joinpath(*steps)


def _setting(*keys: str) -> object:
    return dig(settings_in(_file("config.toml")), keys)


def _standing() -> Standing:
    """Each connection starts without approvals, so any that there is holds for its files."""
    states = [as_object(_setting("hooks", "state", hook)) for hook in _HOOKS]
    problems = [
        f"Codex's setting features.{feature} is off, so the plug-in does not run."
        for feature in ("plugins", "hooks")
        if _setting("features", feature) is False
    ]
    if any(state.get("enabled") is False for state in states):
        problems.append("One of its hooks is switched off. Switch it on under /hooks in Codex.")
    return Standing(
        bool(_setting("plugins", _ID, "enabled")) and _file("plugins/cache", PLUGIN_NAME).is_dir(),
        awaits_approval=bool(_setting("plugins", _ID))
        and not all(state.get("trusted_hash") for state in states),
        problem=" ".join(problems),
    )


def _install(plugin: Plugin) -> None:
    plugin.run("plugin", "marketplace", "add", str(plugin.folder))
    plugin.run("plugin", "add", _ID)


def _uninstall(plugin: Plugin) -> None:
    if _setting("plugins", _ID) is not None:
        plugin.run("plugin", "remove", _ID)
    if _setting("marketplaces", PLUGIN_NAME) is not None:
        plugin.run("plugin", "marketplace", "remove", PLUGIN_NAME)
    shutil.rmtree(_file("plugins/cache", PLUGIN_NAME), ignore_errors=True)
    _forget_approvals(plugin)


def _forget_approvals(plugin: Plugin) -> None:
    """Removing a plug-in leaves them in the settings, and only the app server can delete them."""
    states = as_object(_setting("hooks", "state"))
    ours = [key for key in states if key.startswith(f"{_ID}:")]
    if not ours:
        return
    places = [f"hooks.state.{json.dumps(key)}" for key in ours]
    if len(ours) == len(states):
        places = ["hooks.state" if len(as_object(_setting("hooks"))) > 1 else "hooks"]
    edits = [{"keyPath": place, "mergeStrategy": "replace", "value": None} for place in places]
    if not _ask_app_server(plugin, "config/batchWrite", {"edits": edits}):
        raise InspectorError(
            f"Codex did not remove the plug-in's approvals from {_file('config.toml')}."
            f" Delete the tables there that are named for {_ID}."
        )


def _ask_app_server(plugin: Plugin, method: str, parameters: JsonObject) -> bool:
    """Makes one call, and says whether it succeeded."""
    client = {"name": PLUGIN_NAME, "version": __version__}
    calls = {"initialize": {"clientInfo": client}, method: parameters}
    with (
        suppress(OSError, ValueError),
        subprocess.Popen(
            [required_program(plugin.program, plugin.title), "app-server"],
            cwd=_file(),
            env=environment_for_agent(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as server,
    ):
        assert server.stdin is not None
        watchdog = threading.Timer(_SERVER_SECONDS, server.kill)
        watchdog.daemon = True
        watchdog.start()
        messages = (as_object(parse(line)) for line in server.stdout or ())
        for name, given in calls.items():
            call = {"id": name, "method": name, "params": given}
            server.stdin.write(f"{json.dumps(call)}\n".encode())
            server.stdin.flush()
            if "result" not in next((m for m in messages if m.get("id") == name), {}):
                return False
        return True
    return False


def _values() -> dict[str, object]:
    hooks = {verb.upper(): guarded([*hook_command(NAME), verb]) for verb in ("archive", "start")}
    # A server that is "required" would keep Codex from starting once our program is gone.
    return {**hooks, "SERVER": mcp_server(NAME) | {"startup_timeout_sec": _SERVER_SECONDS}}


PLUGIN = Plugin(
    agent=NAME,
    title="Codex",
    program="codex",
    gives="Its own compaction still runs. The history is archived before it, and pins, open work"
    " and the way to retrieve return after it.",
    prunes=False,
    tested_version="0.177.3",
    next_step="Start Codex, and trust the two hooks when it says that hooks need review, or under"
    " /hooks. Until then it skips them without a word.",
    standing=_standing,
    install=_install,
    uninstall=_uninstall,
    values=_values,
)
