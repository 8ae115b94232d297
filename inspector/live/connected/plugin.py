"""What an agent's plug-in must state, and how its files are made from those that we ship."""

import hashlib
import json
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector import __version__
from inspector.bundled import bundled_folder
from inspector.errors import InspectorError
from inspector.live.connected.session import RETRIEVAL_TOOL
from inspector.model.labels import one_line
from inspector.store.commands import command_line
from inspector.store.files import make_private_folder, reason_for, write_atomically
from inspector.store.programs import environment_for_agent, required_program
from inspector.store.versioned import data_folder, is_usual_data_folder

if TYPE_CHECKING:
    from inspector.engine import OpenedFile
    from inspector.model.part import Part
    from inspector.pruning.plan import Plan

Obstacles = Callable[["Plan"], Iterable["Part"]]

PLUGIN_NAME = "session-inspector"
_COMMAND_SECONDS = 120


class Standing(NamedTuple):
    """What an agent's own settings say of our plug-in."""

    is_connected: bool
    awaits_approval: bool = False
    problem: str = ""
    """Why it will not run although it is connected, and what to do, in whole sentences."""


@dataclass(frozen=True, slots=True)
class Plugin:
    agent: str
    """The name of its format, and of its folder under `resources/plugins`."""
    title: str
    program: str
    gives: str
    """What connecting gives, in a sentence."""
    prunes: bool
    """The cascade runs in place of the agent's summary. If not, the pins outlast that summary."""
    tested_version: str
    next_step: str
    """What the user has to do after connecting, in a sentence."""
    standing: Callable[[], Standing]
    """Reads files and starts no program, since the window asks often."""
    install: Callable[["Plugin"], None]
    """Finds the files in `folder`, and nothing left of an earlier connection."""
    uninstall: Callable[["Plugin"], None]
    """Removes whatever there is of a connection, which may be nothing."""
    values: Callable[[], Mapping[str, object]] = field(default=dict)
    """Further values for the shipped files, in which `"@NAME@"` stands for one."""
    obstacles: Callable[["OpenedFile"], Obstacles] | None = None
    """Its editor's `obstacles`, from the file alone, for a preview of the next batch."""

    @property
    def folder(self) -> Path:
        return data_folder() / "plugins" / self.agent

    def files(self) -> dict[Path, bytes]:
        """The plug-in for this installation, by place in `folder`."""
        shipped = bundled_folder("resources") / "plugins" / self.agent
        paths = sorted(path for path in shipped.rglob("*") if path.is_file())
        texts = {path.relative_to(shipped): path.read_text(encoding="utf-8") for path in paths}
        values = {"PROGRAM": hook_command(self.agent), "TOOL": RETRIEVAL_TOOL, **self.values()}
        # An agent keeps its copy of a plug-in for as long as the version is the same.
        build = hashlib.sha256(json.dumps([*texts.values(), values]).encode()).hexdigest()[:8]
        values["VERSION"] = f"{__version__}-b{build}"
        for name, value in values.items():
            texts = {p: text.replace(f'"@{name}@"', json.dumps(value)) for p, text in texts.items()}
        return {path: text.encode() for path, text in texts.items()}

    def write_files(self) -> None:
        try:
            make_private_folder(self.folder)
        except OSError as error:
            raise InspectorError(f"Cannot write {self.folder}: {reason_for(error)}.") from error
        for path, data in self.files().items():
            write_atomically(self.folder / path, data, replace=True)

    def has_current_files(self) -> bool:
        try:
            return all((self.folder / p).read_bytes() == data for p, data in self.files().items())
        except OSError:
            return False

    def run(self, *arguments: str, variables: Mapping[str, str] | None = None) -> None:
        """Runs one of the agent's own commands, outside any project."""
        program = required_program(self.program, self.title)
        shown = command_line([self.program, *arguments])
        try:
            done = subprocess.run(
                [program, *arguments],
                cwd=self.folder.parent if self.folder.parent.is_dir() else None,
                env=environment_for_agent(variables),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_COMMAND_SECONDS,
                check=False,
            )
        except OSError as error:
            raise InspectorError(f"Cannot run “{shown}”: {reason_for(error)}.") from error
        except subprocess.TimeoutExpired:
            raise InspectorError(f"“{shown}” did not answer in time.") from None
        if done.returncode:
            said = one_line((done.stderr + done.stdout).decode(errors="replace"), 300)
            raise InspectorError(f"“{shown}” failed: {said}")


def hook_command(agent: str) -> list[str]:
    """How a plug-in starts us. It adds a verb, and writes the job to the standard input."""
    return [*_our_command("hook"), agent]


def mcp_server(agent: str) -> dict[str, object]:
    """The entry for our MCP server in a plug-in's settings."""
    program, *arguments = *_our_command("mcp"), f"--agent={agent}"
    return {"command": program, "args": arguments}


def python_running(module: str) -> list[str]:
    # Without -E and -P, the agent's project could have its own code run in place of ours.
    return [sys.executable, "-E", "-P", "-m", module]


def _our_command(name: str) -> list[str]:
    # The agent may lack the variable that moved the data folder.
    moved = [] if is_usual_data_folder() else [f"--data-home={data_folder().parent}"]
    return [*python_running("inspector"), name, *moved]
