"""Tells the user's own words from what a harness put in their mouth, and errors from output.

A text is the harness's only if all of it is, since some agents put their own ahead of a prompt.
"""

import re

from inspector.model.overlay import is_note, is_trail_line
from inspector.model.part import Kind, Purpose

_TAGS = {
    Purpose.REPORT: "task-notification|subagent_notification|teammate-message|user_shell_command"
    "|bash-std(?:out|err)",
    Purpose.INTERRUPTION: "turn_aborted",
    Purpose.ATTACHMENT: "ide_selection",
    Purpose.INSTRUCTIONS: "user_instructions|system_instruction|INSTRUCTIONS|skill|skill_content"
    "|user-prompt-submit-hook|hook_context|hook_prompt|session_context|goal_context",
    Purpose.NOTICE: "environment_details|environment_context|local-command-[a-z]+|ide_[a-z_]+"
    "|recommended_plugins",
    None: "system[-_]reminder|codex_internal_context",
}
_ELEMENT = re.compile(
    r"\s*+(?:# AGENTS\.md instructions[^\n]*+\s*+)?"
    rf"<({'|'.join(_TAGS.values())})(?: [^<>\n]{{0,1000}}+)?>"
)
_PURPOSE_OF_TAG = {re.compile(tags): purpose for purpose, tags in _TAGS.items()}
# What Claude Code adds to a notification.
_ADVICE = re.compile(r"\s*+(?:(?:Full transcript available at|Read the output file)[^\n]*+\s*+)?")
_WHOLE_TEXTS = {
    Purpose.INTERRUPTION: r"\[Request interrupted by user[a-z ]*\]",
    Purpose.ATTACHMENT: r"<image(?: [^>\n]*+)?>|</image>|\[Image: (?:source:|original) [^\n]*\]"
    r"|Called the Read tool with the following input: \{[^\n]*\}"
    r"|<path>[^\n]*</path>\n<type>\w+</type>\n(?s:.*)</(?:content|entries)>",
    Purpose.INSTRUCTIONS: r"Base directory for this skill: (?:[/~]|\w:)[^\n]*+\n(?s:.*)"
    r"|This is the Gemini CLI\. We are setting up (?s:.*)",
    Purpose.NOTICE: r"Tool loaded\.|System: Please continue\."
    r"|Caveat: The messages below were generated[^\n]*+|\[ERROR\] You did not use a tool(?s:.*)"
    # Rovo Dev adds this to every request.
    r"|You have used \d+ iterations?\b[^\n]*+",
}
_WHOLE_TEXT = re.compile(
    rf"\s*+(?:{'|'.join(f'(?P<{p.name}>{texts})' for p, texts in _WHOLE_TEXTS.items())})\s*+"
)
_SUMMARY_OPENINGS = (
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
)
# A command that only steers the agent's own interface, such as /model or /clear.
_INTERFACE_COMMAND = re.compile(
    r"\s*<command-name>/?(?:clear|compact|context|copy|cost|effort|exit|help|login|mcp|model"
    r"|permissions|plugin|rename|resume|status|usage)</command-name>"
)
_FAILURE = re.compile(
    r"\s*(?:OBSERVATION:\s*|(?:EXECUTION RESULT of )?\[[^\n]{0,300}\](?: Result)?:\s*)?"
    r"(?:The tool execution failed|Interrupted: |Error\b|ERROR\b|error:|fatal:"
    r"|Traceback \(most recent call last\)|(?:apply_patch verification|write_stdin) failed"
    r"|<tool_use_error>|<returncode>-?[1-9]|Exit code:? -?[1-9]|\{\s*\"error\":\s*[\"{])"
    r"|(?:[^\n]{0,200}+\n){0,4}Process exited with code -?[1-9]"
)
_RULES = re.compile(
    r"\b(?:CLAUDE|AGENTS|GEMINI)(?:\.local)?\.md|claudeMd|[Pp]lan mode|hook is now active"
    r"|hook additional context|Instructions from: "
)
_STATUS = re.compile(
    r"<system-reminder>\s*(?:Note: \S+ was modified|<new-diagnostics>|The user opened the file)"
)
_TODO_REMINDER = re.compile(
    r"<system-reminder>\s*"
    r"(?:The task tools|The TodoWrite|Your todo list|This is a reminder that your todo)"
)
_ATTACHED = re.compile(r"<system_instruction>\s*The user has attached")
# How Codex's editor extension wraps a prompt.
_EDITOR_CONTEXT = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_EDITOR_REQUEST = "## My request for Codex:"
_LONGEST_CHATTER = 400


def kind_of_user_text(text: str) -> Kind:
    if is_note(text) or text.startswith(_SUMMARY_OPENINGS):
        return Kind.SUMMARY
    injected = (
        is_trail_line(text)
        or _WHOLE_TEXT.fullmatch(text)
        or _INTERFACE_COMMAND.match(text)
        or _only_harness_elements(text)
    )
    return Kind.INJECTED if injected else Kind.USER


def purpose_of(injected: str) -> Purpose:
    """What injected text is for. An unknown kind is a notice if short, and otherwise rules."""
    if is_trail_line(injected):
        return Purpose.TRAIL
    if whole := _WHOLE_TEXT.fullmatch(injected):
        return Purpose[whole.lastgroup or ""]
    opening = injected[:_LONGEST_CHATTER].lstrip()
    if _ATTACHED.match(opening):
        return Purpose.ATTACHMENT
    if _TODO_REMINDER.match(opening):
        return Purpose.TODO
    if _STATUS.match(opening):
        return Purpose.NOTICE
    if element := _ELEMENT.match(injected):
        # In a teammate's own log, this is its task.
        if 'teammate_id="team-lead"' in element[0]:
            return Purpose.INSTRUCTIONS
        if purpose := next(p for tags, p in _PURPOSE_OF_TAG.items() if tags.fullmatch(element[1])):
            return purpose
    is_rule = len(injected) > _LONGEST_CHATTER or _RULES.search(opening)
    return Purpose.INSTRUCTIONS if is_rule else Purpose.NOTICE


def kind_of_output(text: str, flagged_as_error: bool | None) -> Kind:
    """Whether an output is a result or an error: by the file's flag, or else by its text."""
    failed = _FAILURE.match(text) if flagged_as_error is None else flagged_as_error
    return Kind.ERROR if failed else Kind.TOOL_RESULT


def typed_words(prompt: str) -> str:
    """A prompt without the context that a harness or an editor put ahead of it."""
    if prompt.lstrip().startswith(_EDITOR_CONTEXT):
        return prompt.rpartition(_EDITOR_REQUEST)[2].strip()
    return prompt[_past_harness_elements(prompt) :].strip()


def _past_harness_elements(text: str) -> int:
    position = 0
    while opening := _ELEMENT.match(text, position):
        closing = f"</{opening[1]}>"
        if (end := text.find(closing, opening.end())) < 0:
            break
        position = end + len(closing)
    return position


def _only_harness_elements(text: str) -> bool:
    position = _past_harness_elements(text)
    return position > 0 and _ADVICE.fullmatch(text, position) is not None
