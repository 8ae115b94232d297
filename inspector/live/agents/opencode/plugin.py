"""Connects opencode: it loads each file in a folder, and ours there names the plug-in."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import folder_from
from inspector.live.agents.opencode import NAME, TOOL
from inspector.live.connected.plugin import PLUGIN_NAME, Plugin, Standing
from inspector.store.connected.plans import plans_folder
from inspector.store.files import reason_for, write_atomically


def _loader_path() -> Path:
    settings = folder_from(os.environ, "XDG_CONFIG_HOME", ".config") / "opencode"
    return settings / "plugins" / f"{PLUGIN_NAME}.js"


def _loader(plugin: Plugin) -> bytes:
    module = json.dumps(str(plugin.folder / "index.js"))
    return f"export {{ SessionInspector }} from {module};\n".encode()


def _standing() -> Standing:
    try:
        return Standing(_loader_path().read_bytes() == _loader(PLUGIN))
    except OSError:
        return Standing(is_connected=False)


def _install(plugin: Plugin) -> None:
    write_atomically(_loader_path(), _loader(plugin), replace=True)


def _uninstall(_: Plugin) -> None:
    path = _loader_path()
    if os.path.lexists(path):
        try:
            path.unlink()
        except OSError as error:
            raise InspectorError(f"Cannot delete {path}: {reason_for(error)}.") from error
        with suppress(OSError):
            path.parent.rmdir()
            path.parent.parent.rmdir()
    # Without the plug-in, the model is sent the whole history, and so the window must show that.
    shutil.rmtree(plans_folder(NAME), ignore_errors=True)


PLUGIN = Plugin(
    agent=NAME,
    title="opencode",
    program="opencode",
    gives="The cascade prunes its requests at the threshold, also in mid-turn."
    " Its own summary, as for /compact, stays a real one, and gets the pins.",
    prunes=True,
    tested_version="1.19.5",
    next_step="If opencode is running, start it again.",
    standing=_standing,
    install=_install,
    uninstall=_uninstall,
    values=lambda: {"PLANS": str(plans_folder(NAME)), "TOOL_NAME": TOOL},
)
