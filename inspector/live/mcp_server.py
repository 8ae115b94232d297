"""The MCP server on the standard streams. Its one tool reads an archive, and none makes a pin."""

import asyncio
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from inspector import __version__
from inspector.errors import InspectorError, UsageError, unexpected
from inspector.jsonfile.values import JsonObject, as_object, as_text, dig, parse
from inspector.live.connected.session import RETRIEVAL_TOOL, ConnectedSession, Query, job_from
from inspector.model.labels import as_unicode
from inspector.store.connected.log import write_to_log
from inspector.store.connected.processes import calling_process
from inspector.store.connected.records import record_of

_NAME = "retrieve"
_ARCHIVE = {"type": "string", "description": "What follows --archive in the context note."}
_UNTOLD = (
    "Session Inspector cannot tell which conversation this is, so it reads no archive."
    " If a context note gives a command to get cut text back, run that."
)


def serve(agent: str | None) -> None:
    """Serves until the input ends.

    For a connected `agent`, it answers only from the calling session's archive. Otherwise each
    call names the archive, as the command in an exported copy's note does.
    """

    async def list_tools(context: object, parameters: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(names_archive=agent is None)])

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            text, is_error = _answer(agent, call.name, call.arguments or {}, call.meta or {}), False
        except Exception as error:
            problem = error if isinstance(error, InspectorError) else unexpected(error)
            text, is_error = str(problem), True
            if agent:
                write_to_log(agent, "", f"Could not retrieve. {text}")
        content = types.TextContent(text=as_unicode(text))
        return types.CallToolResult(content=[content], is_error=is_error)

    async def run() -> None:
        server = Server(
            "session-inspector",
            version=__version__,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())


def _tool(*, names_archive: bool) -> types.Tool:
    schema = as_object(RETRIEVAL_TOOL["schema"])
    if names_archive:
        properties = schema["properties"] | {"archive": _ARCHIVE}
        schema = schema | {"properties": properties, "required": [*schema["required"], "archive"]}
    return types.Tool(
        name=_NAME,
        description=as_text(RETRIEVAL_TOOL["description"]),
        input_schema=schema,
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )


def _answer(agent: str | None, name: str, arguments: JsonObject, meta: Mapping[str, Any]) -> str:
    if name != _NAME:
        raise UsageError(f"There is no tool {name!r}; the only one is {_NAME}.")
    session = _calling_session(agent, arguments, meta) if agent is not None else "-"
    asked = {"query": arguments.get("query"), "page": arguments.get("page") or 1}
    job = job_from({"session": session, **asked}, Query)
    if agent is not None:
        return ConnectedSession(agent, job).retrieve(job.query, job.page)
    from inspector.store.archive.folder import archive_named

    # A note may give the archive's file, but no call may have a file outside our folder read.
    if not (archive := PureWindowsPath(as_text(arguments.get("archive"))).stem):
        raise UsageError("Give the archive: the id that follows --archive in the context note.")
    return archive_named(archive.partition(".")[0]).retrieve(job.query, job.page).as_text()


def _calling_session(agent: str, arguments: JsonObject, meta: Mapping[str, Any]) -> str:
    """Codex names it beside the arguments. Elsewhere a hook of ours adds it to them.

    A model could write that argument too, so it must name a session of the calling process.
    """
    stated = meta.get("x-codex-turn-metadata")
    stated = parse(stated.encode()) if isinstance(stated, str) else stated
    vouched = as_text(dig(stated, ("thread_id",)))
    session = vouched or as_text(arguments.get("session"))
    record = record_of(agent, session) if session else None
    if record and (vouched or (record.process and record.process == calling_process())):
        return record.id
    raise InspectorError(_UNTOLD)
