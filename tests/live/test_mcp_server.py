"""The MCP server, through the official client."""

import asyncio
import os
import sys
from datetime import UTC, datetime

import psutil
from mcp import ClientSession, StdioServerParameters, stdio_client

from inspector import api
from inspector.live.connected.plugin import mcp_server
from inspector.store.connected.processes import AgentProcess
from inspector.store.connected.records import change_record
from tests.live.connected.test_codex import Rollout


def served(command, calls):
    """The tools, and whether each call failed, with its text."""

    async def run():
        server = StdioServerParameters(**command, env=dict(os.environ))
        async with stdio_client(server, sys.__stderr__) as pipes, ClientSession(*pipes) as client:
            await client.initialize()
            tools = (await client.list_tools()).tools
            results = [await client.call_tool("retrieve", given, meta=m) for given, m in calls]
        return tools, [(result.is_error, result.content[0].text) for result in results]

    return asyncio.run(run())


def archived(folder, name):
    rollout = Rollout(folder, name)
    rollout.call(f"The output of {name}")
    rollout.compact()
    return rollout


def test_a_connected_agent_reads_only_the_calling_sessions_archive(tmp_path):
    for name in ("first", "second"):
        archived(tmp_path, name)
    elsewhere = AgentProcess(id=os.getpid(), started=psutil.Process().create_time() - 600)
    facts = {"process": elsewhere, "seen": datetime.now(UTC)}
    change_record("codex", "second", lambda record: record.model_copy(update=facts))
    query, [archive, _] = {"query": "output"}, api.list_archives()

    def by(thread):
        return {"x-codex-turn-metadata": {"thread_id": thread}}

    [tool], [own, *refused] = served(
        mcp_server("codex"),
        [
            (query | {"session": "second"}, by("first")),
            (query, None),
            (query, by("unknown")),
            (query | {"session": "second"}, None),
            (query | {"archive": archive.id}, None),
        ],
    )

    assert (tool.name, tool.annotations.read_only_hint) == ("retrieve", True)
    assert "The output of first" in own[1]
    assert "second" not in own[1]
    assert all(is_error and "cannot tell" in text for is_error, text in refused)
    assert sum(len(api.archive_log(each.id)) for each in api.list_archives()) == 1


def test_registered_by_hand_it_reads_the_archive_that_a_call_names(tmp_path):
    archived(tmp_path, "first")
    [archive], query = api.list_archives(), {"query": "output"}
    names = (archive.id, f"/elsewhere/{archive.id}.db", "", "other.db")
    calls = [(query | {"archive": name}, None) for name in names]
    calls.append(({"archive": archive.id, "query": 5}, None))

    [tool], results = served({"command": sys.executable, "args": ["-m", "inspector", "mcp"]}, calls)

    assert "archive" in tool.input_schema["required"]
    assert [is_error for is_error, _ in results] == [False, False, True, True, True]
    assert all("The output of first" in text for _, text in results[:2])
    assert not any("bug" in text for _, text in results)
