"""The program behind every plug-in: `hook AGENT VERB`, with JSON in and JSON out."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import msgspec

from inspector.errors import InspectorError, UsageError, unexpected
from inspector.jsonfile.values import JsonObject, as_object, as_text, dumps, parse
from inspector.live.agents import module_of
from inspector.live.connected.session import ConnectedSession, Job, Query, Typed, job_from
from inspector.store.connected.log import write_to_log

_DATA_HOME = "--data-home="


def main(arguments: Sequence[str]) -> int:
    """Answers one call. Every failure has status 1, since 2 would make some agents stop a turn."""
    agent, verb, *_ = *_after_data_home(arguments), "", ""
    fields: JsonObject = {}
    try:
        with suppress(ValueError):
            fields = as_object(parse(sys.stdin.buffer.read()))
        output = dumps(answer(agent, verb, fields))
    except Exception as error:
        problem = error if isinstance(error, InspectorError) else unexpected(error)
        write_to_log(agent, as_text(fields.get("session")), f"Could not {verb}. {problem}")
        sys.stderr.buffer.write(f"{problem}\n".encode(errors="replace"))
        return 1
    sys.stdout.buffer.write(output.encode())
    return 0


def serve_plugin(arguments: Sequence[str]) -> None:
    """Runs `mcp --agent=AGENT`. Each session starts it, so it does without the command line."""
    from inspector.live.mcp_server import serve

    serve(_after_data_home(arguments)[-1].partition("=")[2])


def _after_data_home(arguments: Sequence[str]) -> Sequence[str]:
    """Moves the data folder if the first argument says so, and gives the others."""
    if not (arguments and arguments[0].startswith(_DATA_HOME)):
        return arguments
    os.environ["XDG_DATA_HOME"] = arguments[0].removeprefix(_DATA_HOME)
    return arguments[1:]


def answer(agent: str, verb: str, fields: JsonObject) -> object:
    common = {name: partial(work, agent) for name, work in _COMMON.items()}
    verbs: dict[str, Callable[[JsonObject], object]] = common | module_of(agent, "verbs").VERBS
    if verb not in verbs:
        raise UsageError(f"The plug-in is of another version; run “connect {agent}” again.")
    return verbs[verb](fields)


def _check(agent: str, fields: JsonObject) -> object:
    connected = ConnectedSession(agent, job_from(fields, Job))
    return {**msgspec.structs.asdict(connected.check()), "told": connected.to_tell()}


def _retrieve(agent: str, fields: JsonObject) -> object:
    job = job_from(fields, Query)
    return {"text": ConnectedSession(agent, job).retrieve(job.query, job.page)}


def _pin(agent: str, fields: JsonObject) -> object:
    job = job_from(fields, Typed)
    ConnectedSession(agent, job).pin_note(job.text)
    return {
        "text": "Pinned. It will outlast pruning and summaries, word for word.",
        # An agent does not show its model what was typed after a plug-in's command.
        "context": [
            f"The user has pinned this note. Keep to it from now on:\n\n{job.text.strip()}"
        ],
    }


_COMMON = {"check": _check, "retrieve": _retrieve, "pin": _pin}
