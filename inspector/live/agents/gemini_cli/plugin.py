"""Connects Gemini CLI: our folder is an extension."""

import os
import shutil
from pathlib import Path

from inspector.formats.kit.agent_folders import folder_from
from inspector.formats.kit.agent_settings import settings_in
from inspector.jsonfile.values import as_list, as_text, dig
from inspector.live.agents.gemini_cli import NAME, request
from inspector.live.agents.gemini_cli.verbs import prepared_folder
from inspector.live.connected.command_hooks import guarded
from inspector.live.connected.plugin import (
    PLUGIN_NAME,
    Plugin,
    Standing,
    hook_command,
    mcp_server,
    python_running,
)

# The command runs in our own folder. Without this, it would ask, and add that to the trusted ones.
_OWN_FOLDER = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}


def _file(*steps: str) -> Path:
    return folder_from(os.environ, "GEMINI_CLI_HOME").joinpath(".gemini", *steps)


def _is_installed() -> bool:
    return _file("extensions", PLUGIN_NAME, "gemini-extension.json").is_file()


def _standing() -> Standing:
    hooks = dig(settings_in(_file("settings.json")), ("hooksConfig",))
    enablement = settings_in(_file("extensions", "extension-enablement.json"))
    rules = map(as_text, as_list(dig(enablement, (PLUGIN_NAME, "overrides"))))
    problem = ""
    if dig(hooks, ("enabled",)) is False or PLUGIN_NAME in as_list(dig(hooks, ("disabled",))):
        problem = "Gemini CLI's setting hooksConfig keeps the extension's hooks from running."
    elif any(rule.startswith("!") for rule in rules):
        problem = (
            "The extension is disabled, at least in some folders."
            f" Run: gemini extensions enable {PLUGIN_NAME}"
        )
    return Standing(_is_installed(), problem=problem)


def _install(plugin: Plugin) -> None:
    plugin.run("extensions", "install", str(plugin.folder), "--consent", variables=_OWN_FOLDER)


def _uninstall(plugin: Plugin) -> None:
    if _is_installed():
        plugin.run("extensions", "uninstall", PLUGIN_NAME)
    shutil.rmtree(prepared_folder(), ignore_errors=True)


def _values() -> dict[str, object]:
    hook = hook_command(NAME)
    quick = [*python_running(request.__name__), str(prepared_folder()), *hook, "prepare"]
    return {
        "START": guarded([*hook, "start"]),
        "REQUEST": guarded(quick),
        "SIGN": guarded([*hook, "sign"]),
        "SERVER": mcp_server(NAME),
    }


PLUGIN = Plugin(
    agent=NAME,
    title="Gemini CLI",
    program="gemini",
    gives="Its own compression still runs. Pins and open work outlast it, and what it cut is"
    " archived and can be retrieved.",
    prunes=False,
    tested_version="0.72.0",
    next_step="Restart a session that is already running, with gemini --resume.",
    standing=_standing,
    install=_install,
    uninstall=_uninstall,
    values=_values,
)
