"""What Claude Code's `attachment` records add to the context.

Recent versions store the text as sent, in `rendered`. For older records the agent words the
payload anew on resume; we show the payload, and count a typical length for that wording.
"""

from inspector.formats.kit.builder import Origin, PartBuilder, Slot
from inspector.formats.kit.content import ContentReader
from inspector.formats.kit.intent.authorship import kind_of_user_text
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_list,
    as_object,
    as_text,
    strings_in,
)
from inspector.model.part import Kind, Preamble, Purpose

# The agent adds these again, or loses track of its own state, when they are missing.
_STATE = frozenset({
    "agent_listing_delta", "auto_mode", "auto_mode_exit", "date", "date_change",
    "deferred_tools_delta", "environment", "instructions", "invoked_skills",
    "mcp_instructions_delta", "model", "nested_memory", "output_style", "plan_mode",
    "plan_mode_exit", "remote_session_change", "session_context", "skill_listing",
    "ultra_effort_enter", "ultra_effort_exit",
})  # fmt: skip
_NEVER_SENT = frozenset({
    "command_permissions", "goal_status", "hook_cancelled", "hook_non_blocking_error",
    "hook_permission_decision", "hook_system_message", "structured_output", "thinking_stripped",
})  # fmt: skip
_WORDING_TOKENS = 70
_REMINDERS = frozenset({"task_reminder", "todo_reminder"})
_PURPOSES = {
    name: purpose
    for purpose, names in {
        Purpose.TODO: "task_reminder todo_reminder",
        Purpose.PLAN: "plan_file_reference",
        Purpose.ATTACHMENT: "file directory pdf_reference selected_lines_in_ide mcp_resource",
        Purpose.REPORT: "task_status teammate_mailbox async_hook_response hook_blocking_error",
        Purpose.INSTRUCTIONS: "instructions invoked_skills nested_memory output_style skill_listing"
        " relevant_memories mcp_instructions_delta hook_additional_context plan_mode auto_mode",
        Purpose.NOTICE: "diagnostics edited_text_file edited_image_file opened_file_in_ide"
        " compact_file_reference already_read_file date date_change environment",
    }.items()
    for name in names.split()
}
_PREAMBLE = {
    "output_style": Preamble.SYSTEM_PROMPT,
    "agent_listing_delta": Preamble.TOOLS,
    "deferred_tools_delta": Preamble.TOOLS,
    "mcp_instructions_delta": Preamble.TOOLS,
    "skill_listing": Preamble.SKILLS,
    "instructions": Preamble.MEMORY,
    "nested_memory": Preamble.MEMORY,
}
_PAYLOAD_KEYS = ("filename", "path", "content", "text", "snippet", "planContent", "addedLines",
                 "addedBlocks", "removedNames", "skills", "files", "newDate")  # fmt: skip


def attachment_type(record: JsonObject) -> str:
    return as_text(as_object(record.get("attachment")).get("type"))


def read_attachment(builder: PartBuilder, origin: Origin, record: JsonObject, at: JsonPath) -> None:
    payload, name = as_object(record.get("attachment")), attachment_type(record)
    if name == "queued_command":
        _read_queued(builder, origin, payload, at)
        return
    rendered = _rendered(record)
    if text := rendered or _from_payload(name, payload):
        wording = 0 if rendered else _WORDING_TOKENS
        part = builder.add(
            origin, Kind.INJECTED, text, Slot((at,)), implied_tokens=wording, fixed=name in _STATE
        )
        if purpose := _PURPOSES.get(name):
            builder.revise(part.index, purpose=purpose)
        if section := _PREAMBLE.get(name):
            builder.revise(part.index, preamble=section)


def read_prompt_snapshot(
    builder: PartBuilder, snapshots: list[tuple[JsonObject, JsonPath]]
) -> None:
    """Adds the parts for the system prompt and the tools.

    The system prompt and tools are stored many times over and sent once.
    """
    newest_first = [(as_object(record.get("attachment")), at) for record, at in reversed(snapshots)]
    for payload, at in newest_first:
        if text := "\n".join(strings_in(payload.get("systemPrompt"))):
            builder.add(Origin("system", "system"), Kind.SYSTEM, text, Slot((at,)), fixed=True)
            break
    for payload, at in newest_first:
        if tools := [as_object(tool).get("schema", tool) for tool in as_list(payload.get("tools"))]:
            builder.add_tool_definitions("tools", tools, at)
            break


def _read_queued(builder: PartBuilder, origin: Origin, payload: JsonObject, at: JsonPath) -> None:
    """Reads what the user typed, or a task reported, while the agent was at work."""
    prompt = payload.get("prompt")
    typed = payload.get("commandMode", "prompt") == "prompt"
    if isinstance(prompt, str):
        kind = kind_of_user_text(prompt) if typed else Kind.INJECTED
        builder.add(origin, kind, prompt, Slot((at,)), implied_tokens=_WORDING_TOKENS)
        return
    first = len(builder.parts)
    reader = ContentReader(builder, origin, (at,), None if typed else Kind.INJECTED)
    reader.read(prompt, (*at, "attachment", "prompt"))
    for index in range(first, len(builder.parts)):
        # An edit would not reach the `rendered` copy, which is what the agent sends.
        builder.revise(index, editable=False)


def _rendered(record: JsonObject) -> str:
    contents = (as_object(entry).get("content") for entry in as_list(record.get("rendered")))
    texts = (
        as_text(block) or as_text(as_object(block).get("text"))
        for content in contents
        for block in (as_list(content) or [content])
    )
    return "\n".join(filter(None, texts))


def _from_payload(name: str, payload: JsonObject) -> str:
    if name in _NEVER_SENT:
        return ""
    if name in _REMINDERS:
        tasks = map(as_object, as_list(payload.get("content")))
        lines = [
            f"[{t.get('status', '')}] {t.get('subject') or t.get('content', '')}" for t in tasks
        ]
    elif _is_binary_file(payload):
        lines = [as_text(payload.get("filename"))]
    else:
        lines = [text for key in _PAYLOAD_KEYS for text in strings_in(payload.get(key)) if text]
        if not lines:
            return ""
    return "\n".join([f"({name.replace('_', ' ')})", *lines])


def _is_binary_file(payload: JsonObject) -> bool:
    """Whether an attachment is a binary file.

    An attached image or PDF is base64, which must not be counted as text.
    """
    return as_object(payload.get("content")).get("type") in ("image", "pdf")
