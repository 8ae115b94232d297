"""The kinds of Copilot CLI's events, and the texts that the agent builds from them."""

from collections.abc import Sequence

from inspector.jsonfile.values import JsonObject, as_object, as_text, dig

START, PROMPT, REPLY = "session.start", "user.message", "assistant.message"
CALL_START, RESULT = "tool.execution_start", "tool.execution_complete"
USAGE, ASSET = "session.usage_record", "session.binary_asset"
COMPACTION, CLEARING = "session.compaction_complete", "session.context_cleared"
ERROR = "session.error"
SKILL_TEXT = "skill.context_delivered"
NOTICES = ("system.notification", SKILL_TEXT, "session.mode_notice_delivered")
"""Their `content` is sent on the user's side."""
SUMMARY_OPENING = "Some of the conversation history has been summarized to free up context.\n\n"


def type_of(event: JsonObject) -> str:
    return as_text(event.get("type"))


def data_of(event: JsonObject) -> JsonObject:
    return as_object(event.get("data"))


def is_subagents(event: JsonObject) -> bool:
    return bool(event.get("agentId") or data_of(event).get("parentToolCallId"))


def typed_prompt(event: JsonObject) -> str:
    """What the user wrote, if the event is a prompt. The agent's own messages have a source."""
    is_typed = type_of(event) == PROMPT and not data_of(event).get("source")
    return as_text(data_of(event).get("content")) if is_typed and not is_subagents(event) else ""


def summary_text(compaction: JsonObject, prompts: Sequence[str], skill: JsonObject) -> str:
    """The message that stands for what a compaction removed, from the data of its events."""
    listed = "".join(f"<user_message>\n{prompt}\n</user_message>\n" for prompt in prompts)
    text = (
        f"{SUMMARY_OPENING}You were originally given instructions from a user over one or more"
        f" turns. Here were the user messages:\n{listed}\nHere is a summary of the prior"
        f" context:\n<summary>\n{as_text(compaction.get('summaryContent'))}\n</summary>\n"
    )
    if skill:
        name, path, content = (as_text(skill.get(key)) for key in ("name", "path", "content"))
        text += (
            f"\n\n<invoked_skills>\n## Most recent skill: {name}\nPath: {path}\n\n"
            f"Continue to follow these instructions:\n\n{content}\n</invoked_skills>"
        )
    workflow = as_text(compaction.get("activeWorkflowSummary"))
    return f"{text}\n\n{workflow}" if workflow else text


def shell_text(request: JsonObject, outcome: JsonObject) -> str:
    """The message about a command that the user ran, from the data of its events."""
    output = as_text(dig(outcome, ("result", "content")) or dig(outcome, ("error", "message")))
    status = dig(outcome, ("shellExecution", "exitCode")) or int(not outcome.get("success"))
    return (
        "<user_shell_command_output>\nThe user executed a shell command directly in their terminal"
        f" (exit code {status}).\n\nCommand:\n{as_text(dig(request, ('arguments', 'command')))}"
        f"\n\nOutput:\n{output}\n</user_shell_command_output>"
    )
