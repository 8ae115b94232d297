"""Tells the user's own words from the context that Codex puts in user messages."""

import re

from inspector.formats.kit.intent.authorship import kind_of_user_text
from inspector.jsonfile.values import JsonObject, as_list, as_object, as_text
from inspector.model.part import Kind

_STANDING = ("# AGENTS.md instructions", "<user_instructions>", "<environment_context>")
_WRAPPED = re.compile(
    r"<(environment_context|user_instructions|skill|user_shell_command|turn_aborted|goal_context"
    r"|subagent_notification|recommended_plugins|hook_prompt|codex_internal_context|external_\w+)"
    r"[ >]"
)
_WARNINGS = (
    "Warning: The maximum number of unified exec",
    "Warning: apply_patch was requested via",
    "Warning: Your account was flagged",
)
_IMAGE_TAG = re.compile(r"<image(?: [^>]*)?>|</image>")
_SUMMARY_OPENING = "Another language model started to solve this problem"
_SETTINGS_UPDATE = re.compile(
    r"\s*<(?:permissions instructions|model_switch|\w+_instructions|\w+_mode|git_attribution|tools"
    r"|realtime_conversation|personality_spec|\w+_budget|context_window\w*)>"
)


def kind_of_text(text: str) -> Kind:
    if is_summary(text):
        return Kind.SUMMARY
    if _is_context(text) or _IMAGE_TAG.fullmatch(text):
        return Kind.INJECTED
    return kind_of_user_text(text)


def is_summary(text: str) -> bool:
    return text.startswith(_SUMMARY_OPENING)


def is_standing_context(text: str) -> bool:
    """Whether a text is context that holds for the whole session.

    The agent sends this once and then only what changes, so it would not replace a cut one.
    """
    return text.lstrip().startswith(_STANDING)


def texts_of(item: JsonObject) -> list[str]:
    return [as_text(as_object(block).get("text")) for block in as_list(item.get("content"))]


def starts_turn(item: JsonObject) -> bool:
    if item.get("type") == "agent_message":
        return True
    return item.get("role") == "user" and not any(map(_is_context, texts_of(item)))


def is_context_update(item: JsonObject) -> bool:
    """Whether the agent added an item ahead of a prompt, and takes it back with that."""
    if item.get("role") == "developer":
        return any(map(_SETTINGS_UPDATE.match, texts_of(item)))
    return item.get("role") == "user" and not starts_turn(item)


def _is_context(text: str) -> bool:
    text = text.strip()
    if wrapped := _WRAPPED.match(text):
        return text.endswith(f"</{wrapped[1]}>")
    is_project_doc = text.startswith(_STANDING[0]) and text.endswith("</INSTRUCTIONS>")
    return is_project_doc or text.startswith(_WARNINGS)
