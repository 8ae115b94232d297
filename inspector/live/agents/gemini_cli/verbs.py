"""What Gemini CLI's hooks may ask."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import folder_from
from inspector.formats.kit.agent_settings import project_folder, setting, settings_in
from inspector.jsonfile.values import JsonObject, as_object, as_text, dig
from inspector.live.agents.gemini_cli import NAME, TOOL
from inspector.live.agents.gemini_cli.request import file_name, stamp_of
from inspector.live.connected.command_hooks import session_calling
from inspector.store.connected.records import all_records, records_folder, running_among

# What the chat's file gains when messages leave the conversation.
_REMOVALS = ["<state_snapshot>", '"removeIds"', '"$rewindTo"']
_CHANGES = [*_REMOVALS, '"$patch"']
_NOTHING_CUT: JsonObject = {
    "watched": [],
    "stamp": [],
    "signs": _CHANGES,
    "has_rules": False,
    "note": "",
}


def prepared_folder() -> Path:
    return records_folder() / f"{NAME}-notes"


def _start(fields: JsonObject) -> JsonObject:
    """Deletes the prepared notes, but for those of other sessions that are running."""
    own = session_calling(NAME, fields).job.session
    others = (record.id for record in running_among(all_records(NAME)) if record.id != own)
    kept = set(map(file_name, others))
    for path in prepared_folder().glob("*.json"):
        if path.name not in kept:
            with suppress(OSError):
                path.unlink()
    return {}


def _prepare(fields: JsonObject) -> JsonObject:
    """Gives the note for the next requests, with what tells that it is out of date."""
    connected = session_calling(NAME, fields)
    chat = as_text(connected.job.file)
    # Taken ahead of the work, so that a change made during it is not missed.
    data = Path(chat).read_bytes()
    known = {"chat": chat, "size": data.rfind(b"\n") + 1}
    if not any(sign.encode() in data for sign in _CHANGES):
        return known | _NOTHING_CUT | {"warning": connected.to_tell()}
    from inspector.live.agents.gemini_cli.note import note_for

    watched = _files_of_choices(connected.job.session, connected.record.project)
    stamp = stamp_of(watched)
    note = note_for(connected, as_text(dig(fields, ("llm_request", "messages", 0, "content"))))
    return known | {
        "watched": watched,
        "stamp": stamp,
        "signs": _REMOVALS + note.signs,
        "has_rules": note.has_rules,
        "note": note.text,
        "marks": note.marks,
        "shares_hook": _has_own_hook(connected.job.folder),
        "warning": connected.to_tell(note.warning),
    }


def _files_of_choices(session_id: str, project: str) -> list[str]:
    """How the paths begin of the files that hold a session's pins and redactions."""
    from inspector.store.identity import identity_by_id
    from inspector.store.projects import project_path
    from inspector.store.saved_choices import choices_folder

    own = choices_folder() / identity_by_id(NAME, session_id).family
    return [str(own), *([str(project_path(project))] if project else [])]


def _has_own_hook(project: str | None) -> bool:
    """Whether the user has a hook that may change requests too."""
    folders = (project_folder(project), folder_from(os.environ, "GEMINI_CLI_HOME"))
    layers = (settings_in(folder / ".gemini/settings.json") for folder in folders if folder)
    return any(setting([layer], "hooks", "BeforeModel") for layer in layers)


def _sign(fields: JsonObject) -> JsonObject:
    """Names the session in a call of our tool, since the agent does not tell the MCP server."""
    from inspector.live.connected.batches import Batches

    connected = session_calling(NAME, fields)
    try:
        # The agent may have shortened more output since the note was prepared.
        Batches.of_file(connected, TOOL).archive(is_done=True)
    except InspectorError as error:
        connected.log(f"Could not archive. {error}")
    signed = as_object(fields.get("tool_input")) | {"session": connected.job.session}
    return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": signed}}


VERBS: dict[str, Callable[[JsonObject], object]] = {
    "start": _start,
    "prepare": _prepare,
    "sign": _sign,
}
