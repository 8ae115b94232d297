"""Connects and disconnects agents, and says how each connection stands."""

import shutil
from collections.abc import Sequence
from contextlib import suppress

from inspector.errors import InspectorError
from inspector.live.agents import AGENTS, module_of
from inspector.live.connected.plugin import Plugin, Standing
from inspector.model.report import Report
from inspector.store.connected.log import write_to_log
from inspector.store.connected.records import Batch, all_records, running_among
from inspector.store.programs import find_program, required_program

_OUTDATED = (
    "Its plug-in is missing, or is from another version or installation of Session Inspector."
    " Connect it again."
)


class Connection(Report):
    agent: str
    title: str
    gives: str
    prunes: bool
    """The cascade runs in place of the agent's summary. If not, the pins outlast that summary."""
    tested_version: str
    installed: bool
    connected: bool
    awaiting_approval: bool
    outdated: bool
    """Connecting again would mend its plug-in."""
    problem: str | None
    """Why the plug-in does not run, or what went wrong in its latest batch."""
    last_ran: str | None
    """When the agent last called the plug-in, in ISO 8601."""
    last_batch: str | None
    running: list[str]
    """The ids of the sessions that are running now."""
    next_step: str
    """What the user has to do after connecting."""

    @property
    def state(self) -> str:
        if not self.connected:
            return "not connected" if self.installed else "not installed"
        return "awaiting approval" if self.awaiting_approval else "connected"


def plugin_for(agent: str) -> Plugin:
    plugin: Plugin = module_of(agent, "plugin").PLUGIN
    return plugin


def connections() -> list[Connection]:
    """Says for each agent that can be connected how it stands. It starts no agent."""
    return list(map(connection_of, AGENTS))


def connection_of(agent: str) -> Connection:
    plugin, records = plugin_for(agent), all_records(agent)
    standing = plugin.standing()
    batches = (batch for record in records for batch in record.batches[-1:])
    last = sorted(batches, key=lambda batch: batch.time)[-1:]
    return Connection(
        agent=agent,
        title=plugin.title,
        gives=plugin.gives,
        prunes=plugin.prunes,
        tested_version=plugin.tested_version,
        installed=find_program(plugin.program) is not None,
        connected=standing.is_connected,
        awaiting_approval=standing.awaits_approval,
        outdated=standing.is_connected and not plugin.has_current_files(),
        problem=problem_with(plugin, standing, last) or None,
        last_ran=records[0].seen.isoformat(timespec="seconds") if records else None,
        last_batch=last[0].describe() if last else None,
        running=[record.id for record in running_among(records)],
        next_step=plugin.next_step,
    )


def problem_with(plugin: Plugin, standing: Standing, last: Sequence[Batch]) -> str:
    """Why a plug-in does not run, or what went wrong in the `last` batch, if there was one."""
    if not standing.is_connected:
        return ""
    problems = (
        standing.problem,
        "" if plugin.has_current_files() else _OUTDATED,
        *(batch.reason for batch in last if batch.is_fault),
    )
    return next(filter(None, problems), "")


def connect(agent: str) -> Connection:
    """Installs our plug-in in an agent, with the agent's own commands. It is safe to repeat."""
    plugin = plugin_for(agent)
    required_program(plugin.program, plugin.title)
    if plugin.standing().is_connected and plugin.has_current_files():
        return connection_of(agent)
    _remove(plugin)
    try:
        plugin.write_files()
        plugin.install(plugin)
    except InspectorError:
        with suppress(InspectorError):
            _remove(plugin)
        raise
    write_to_log(agent, "", "The plug-in was installed.")
    return connection_of(agent)


def disconnect(agent: str) -> Connection:
    """Removes our plug-in from an agent. Its sessions keep their pins and their archives."""
    plugin = plugin_for(agent)
    was_connected = plugin.standing().is_connected
    _remove(plugin)
    if was_connected:
        write_to_log(agent, "", "The plug-in was removed.")
    return connection_of(agent)


def _remove(plugin: Plugin) -> None:
    plugin.uninstall(plugin)
    shutil.rmtree(plugin.folder, ignore_errors=True)
