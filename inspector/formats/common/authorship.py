"""Tells the user's own words from what a harness put in their mouth, and errors from output."""

import re

from inspector.model.overlay import is_note, is_trail_line
from inspector.model.part import Kind, Purpose

_HARNESS_TAGS = (
    "system[-_]reminder|environment_details|environment_context|user_instructions|task-notification"
    "|local-command-[a-z]+|bash-std(?:out|err)|ide_[a-z_]+|user-prompt-submit-hook|turn_aborted"
)
_HARNESS_OPENING = re.compile(rf"\s*<({_HARNESS_TAGS})>")
_HARNESS_SENTENCES = (
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "[ERROR] You did not use a tool",
)
# Rovo Dev adds this to every request.
_ITERATION_COUNTER = re.compile(r"\s*You have used \d+ iterations?\b[^\n]*\s*")
_SUMMARY_OPENING = "This session is being continued from a previous conversation"
# A command that only steers the agent's own interface, such as /model or /clear.
_INTERFACE_COMMAND = re.compile(
    r"\s*<command-name>/?(?:clear|compact|context|copy|cost|effort|exit|help|login|mcp|model"
    r"|permissions|plugin|rename|resume|status|usage)</command-name>"
)
_QUOTED_USER = re.compile(
    r"The user doesn't want to proceed.{0,300}?the user said:"
    r"|Command not executed\. The user rejected"
    r"|User has answered your question|Your questions have been answered"
    r"|(?:[^\n]{0,300}+\n){0,4}<(?:feedback|answer|user_message)>",
    re.DOTALL,
)
_FAILURE = re.compile(
    r"\s*(?:OBSERVATION:\s*|(?:EXECUTION RESULT of )?\[[^\n]{0,300}\](?: Result)?:\s*)?"
    r"(?:The tool execution failed|Interrupted: |Error\b|ERROR\b|error:|fatal:"
    r"|Traceback \(most recent call last\)"
    r"|<tool_use_error>|<returncode>-?[1-9]|Exit code:? -?[1-9]|\{\s*\"error\":\s*[\"{])"
    r"|(?:[^\n]{0,200}+\n){0,4}Process exited with code -?[1-9]"
)
_STATUS = re.compile(
    r"\((?:edited \w+ file|diagnostics|task reminder|todo reminder|file|directory)\)"
    r"|<(?:environment_details|ide_opened_file)>"
    r"|<system-reminder>\s*(?:Note: \S+ was modified|<new-diagnostics>|The task tools|The Todo)"
)


def purpose_of(injected: str) -> Purpose:
    if is_trail_line(injected):
        return Purpose.TRAIL
    if injected.lstrip().startswith("<task-notification>"):
        return Purpose.REPORT
    return Purpose.NOTICE if _STATUS.match(injected) else Purpose.INSTRUCTIONS


def kind_of_user_text(text: str) -> Kind:
    if is_note(text) or text.startswith(_SUMMARY_OPENING):
        return Kind.SUMMARY
    injected = (
        text == "Tool loaded."
        or is_trail_line(text)
        or text.startswith(_HARNESS_SENTENCES)
        or _ITERATION_COUNTER.fullmatch(text)
        or _INTERFACE_COMMAND.match(text)
        or _only_harness_elements(text)
    )
    return Kind.INJECTED if injected else Kind.USER


def kind_of_output(text: str, flagged_as_error: bool | None) -> Kind:
    """The file's own flag wins; only without one does the text decide."""
    failed = _FAILURE.match(text) if flagged_as_error is None else flagged_as_error
    return Kind.ERROR if failed else Kind.TOOL_RESULT


def quotes_user(output: str) -> bool:
    return _QUOTED_USER.match(output) is not None


def _only_harness_elements(text: str) -> bool:
    position = 0
    while opening := _HARNESS_OPENING.match(text, position):
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        # A notification is followed by the harness's own advice, never by a prompt.
        if end < 0 or opening[1] == "task-notification":
            return True
        position = end + len(closing)
    return position > 0 and not text[position:].strip()
