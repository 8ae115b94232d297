"""Gives a copy its own identity: a new thread that has no parent and shows in the agent's list."""

import re

from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import JsonObject, as_text, dig

_LINEAGE = (
    "history_base",
    "forked_from_id",
    "forked_from_ordinal_exclusive",
    "parent_thread_id",
    "subagent_history_start_ordinal",
)
_SUBAGENT_KEYS = ("thread_source", "agent_nickname", "agent_role", "agent_path")
_LISTED_SOURCES = ("cli", "vscode")
_THREAD_ID = re.compile(rb'("(?:thread_id|session_id|threadId)": ?")[0-9a-f-]{36}"')


def renew_header(header: JsonObject, patch: Patch, new_id: str, started: str, folder: str) -> None:
    """Patches a header's payload so that it names a new thread without a parent."""
    patch.set(("id",), new_id)
    if "session_id" in header:
        patch.set(("session_id",), new_id)
    for key in (*_LINEAGE, *(_SUBAGENT_KEYS if dig(header, ("source", "subagent")) else ())):
        patch.delete((key,))
    if header.get("source") not in _LISTED_SOURCES:
        patch.set(("source",), "cli")
    required = {
        "timestamp": f"{started}.000Z",
        "cwd": folder or ".",
        "originator": "codex_cli_rs",
        "cli_version": "0.0.0",
        "model_provider": "openai",
    }
    for key, fallback in required.items():
        if not as_text(header.get(key)):
            patch.set((key,), fallback)


def with_thread_id(record: bytes, new_id: str) -> bytes:
    """Puts the new thread's id into a record.

    Inside a string the quotes are escaped, so no text can match.
    """
    return _THREAD_ID.sub(lambda found: found[1] + new_id.encode() + b'"', record)
