"""Reads what opencode records of a request, in an export or in its database."""

import os
import sqlite3
from contextlib import suppress

from inspector.formats.agents.opencode.database import database_path
from inspector.formats.agents.opencode.messages import Transcript
from inspector.formats.kit.agent_folders import opened_database, records_in
from inspector.formats.kit.billing import epoch_seconds
from inspector.jsonfile.values import JsonObject, as_count, as_object, as_text, dig
from inspector.model.session import Usage

_MOST_CHARS_PER_TOKEN = 10
_MESSAGES_OF_RUN = """
    WITH RECURSIVE run(id) AS (
        SELECT ? UNION SELECT session.id FROM session JOIN run ON session.parent_id = run.id
    )
    SELECT CAST(data AS BLOB) FROM message WHERE session_id IN run ORDER BY time_created
"""


def model_of(info: JsonObject) -> str:
    return as_text(info.get("modelID") or dig(info, ("model", "modelID")))


def usage_of(info: JsonObject, before: int, scale: float | None = None) -> Usage:
    tokens = as_object(info.get("tokens"))
    cache = as_object(tokens.get("cache"))
    read, written = as_count(cache.get("read")), as_count(cache.get("write"))
    prompt = as_count(tokens.get("input")) + read + written
    output = as_count(tokens.get("output"))
    # Older versions count OpenAI's reasoning inside the output too, which the total reveals.
    if as_count(tokens.get("total")) != prompt + output:
        output += as_count(tokens.get("reasoning"))
    model, time = model_of(info) or None, epoch_seconds(dig(info, ("time", "created")))
    return Usage(before, prompt, output, scale, read, written, model, sent_at=time)


def without_usage_after_a_fall(export: JsonObject) -> JsonObject:
    """Forgets the sizes of the requests that may have been pruned, by a plan that is now gone.

    They start where a request was smaller than the one before and its output, since any summary.
    """
    messages, transcript = list(export["messages"]), Transcript(export)
    least, has_fallen = 0, False
    for message in transcript.messages[
        transcript.summary.position + 1 if transcript.summary else 0 :
    ]:
        if not (size := usage_of(message.info, 0).prompt_tokens):
            continue
        has_fallen |= size < least
        outputs = (as_text(dig(part, ("state", "output"))) for part in message.parts)
        least = size + sum(map(len, outputs)) // _MOST_CHARS_PER_TOKEN
        if has_fallen:
            messages[message.position] = {
                "info": message.info | {"tokens": {}},
                "parts": message.parts,
            }
    return export | {"messages": messages}


def stored_usage(session_id: str) -> list[Usage]:
    """The requests of a session and of those that it started. Empty if the database lacks it."""
    with suppress(sqlite3.Error, OSError), opened_database(database_path(os.environ)) as connection:
        rows = connection.execute(_MESSAGES_OF_RUN, (session_id,)).fetchall()
        found = (usage_of(info, 0) for info in records_in(data for (data,) in rows if data))
        return [usage for usage in found if usage.prompt_tokens]
    return []
