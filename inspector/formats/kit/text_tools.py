"""Recognises tool calls written in assistant text and answered in user text.

Cline, Roo, SWE-agent, mini-swe-agent and OpenHands work this way with some models. Only
position ties such an answer to its call.
"""

import re
from collections.abc import Sequence

from inspector.formats.kit.builder import PartBuilder
from inspector.formats.kit.intent.authorship import kind_of_output
from inspector.formats.kit.intent.tool_names import action_named
from inspector.formats.kit.intent.tool_use import tool_use
from inspector.model.overlay import is_trail_line
from inspector.model.part import Action, Kind, Part, Purpose, ToolUse

_RESULT_HEADING = re.compile(
    r"\[(?P<bracketed>[\w.-]+)(?: for '(?P<target>[^\n]*?)'(?: in '[^\n]*')?| [^\n]*)?\] Result:"
    r"|\[(?P<over_lines>\w+) (?:for|in) (?s:.{0,8000}?)\] Result:"
    r"|EXECUTION RESULT of \[(?P<executed>[\w.-]+)\]"
    r"|<returncode>|OBSERVATION:\n|<tool_response>"
)
# An earlier export may have replaced a result, heading and all.
_CLEARED_RESULT = re.compile(
    r"\[(?:pruned(?!: (?:Image|Document|Audio))|lines \d)[^\n]*\](?:\n|\Z)"
)
_FENCED_BLOCK = re.compile(r"```(\w*)\n(.*?)\n```", re.DOTALL)
_SHELL_LANGUAGES = ("", "bash", "sh", "mswea_bash_command")
_FUNCTION = re.compile(r"<function=([\w.-]+)>")
_PARAMETER = re.compile(r"<parameter=(\w+)>([^<]*)")
_CLOSING_TAG = re.compile(r"</(\w+)>\Z")
_SUBJECT_TAG = re.compile(r"<(path|command|question|regex|message|skill)>([^<]*)")
_USERS_OPENING = re.compile(
    r"\s*(?:New instructions for task|<task>|\[TASK RESUMPTION\]"
    r"|Interrupted by user:|The user added a new task:)"
)
_USERS_REMARK = re.compile(r"<(?:feedback|answer|user_message)>|The user denied")
_ANSWERED_BY_USER = (Action.QUESTION, Action.PLAN, Action.FINISH)


def link_text_results(
    builder: PartBuilder, reply: Sequence[Part], answer: Sequence[Part], *, always_output: bool
) -> None:
    """Turns the parts of a user message into results of the reply before it, where they are."""
    answered = {part.call for part in (*reply, *answer) if part.call not in (None, part.index)}
    open_calls = [p for p in reply if p.kind is Kind.TOOL_CALL and p.index not in answered]
    if not open_calls and any(part.call is not None for part in answer):
        return
    call: Part | None = None
    awaits_body = False
    for part in answer:
        if is_trail_line(part.text):
            call = None
        if part.call is not None or part.kind not in (Kind.USER, Kind.MEDIA):
            continue
        if part.kind is Kind.USER and _USERS_OPENING.match(part.text):
            call = None
            continue
        heading = _RESULT_HEADING.match(part.text)
        opens_result = part.kind is Kind.USER and bool(
            heading
            or (_CLEARED_RESULT.match(part.text) and not awaits_body)
            or (always_output and part is answer[0])
        )
        if opens_result and open_calls:
            call = open_calls.pop(0)
        elif opens_result and call is None:
            call = text_as_call(builder, reply, heading)
        awaits_body = heading is not None and not part.text[heading.end() :].strip()
        if call is None and awaits_body:
            builder.revise(part.index, kind=Kind.INJECTED)
        elif call is not None:
            builder.revise(
                part.index,
                kind=part.kind if part.media else kind_of_output(part.text, None),
                tool=call.tool,
                call=call.index,
                # A heading alone says whose result follows, and is no output.
                editable=part.editable and not awaits_body,
            )


def mark_stray_results(builder: PartBuilder, answer: Sequence[Part]) -> None:
    """Takes for reports the results whose call a summary has replaced."""
    awaits_body = False
    for part in answer:
        heading = _RESULT_HEADING.match(part.text)
        name = heading and (heading["bracketed"] or heading["over_lines"])
        is_output = action_named(name) not in _ANSWERED_BY_USER if name else awaits_body
        awaits_body = bool(is_output and heading and not part.text[heading.end() :].strip())
        is_users = _USERS_OPENING.match(part.text) or _USERS_REMARK.search(part.text)
        if is_output and part.kind is Kind.USER and not is_users:
            builder.revise(part.index, kind=Kind.INJECTED, purpose=Purpose.REPORT)


def mark_waiting_call(builder: PartBuilder) -> None:
    """Makes a call of a closing text that spells one, though no result shows it to be one."""
    if not builder.parts or (last := builder.parts[-1]).kind is not Kind.ASSISTANT:
        return
    closing = _CLOSING_TAG.search(last.text.rstrip()[-100:])
    if not closing or (action := action_named(closing[1])) in _ANSWERED_BY_USER:
        return
    written = {part.tool.name for part in builder.parts if part.tool and not part.tool.call_id}
    is_tool = action is not Action.OTHER or closing[1] in (*written, "execute_command")
    if written and is_tool:
        text_as_call(builder, [last])


def text_as_call(
    builder: PartBuilder, reply: Sequence[Part], heading: re.Match[str] | None = None
) -> Part | None:
    """Makes a call of the reply's last text."""
    text = next((part for part in reversed(reply) if part.kind is Kind.ASSISTANT), None)
    if text is None:
        return None
    tool = _tool(text.text, heading)
    return builder.revise(
        text.index, kind=Kind.TOOL_CALL, tool=tool, call=text.index, editable=False
    )


def _tool(reply: str, heading: re.Match[str] | None) -> ToolUse:
    if function := _FUNCTION.search(reply):
        parameters = {key: value.strip() for key, value in _PARAMETER.findall(reply)}
        return tool_use(function[1], "", parameters)
    if heading and (name := heading["bracketed"] or heading["over_lines"] or heading["executed"]):
        key = "command" if name == "execute_command" else "path"
        fields = dict(_SUBJECT_TAG.findall(reply))
        target = heading["target"] or fields.get(key, "")
        subjects = {tag: body for tag, body in fields.items() if tag not in ("path", "command")}
        return tool_use(name, "", {key: target, **subjects, "text": reply})
    if closing := _CLOSING_TAG.search(reply.rstrip()[-100:]):
        return tool_use(closing[1], "", {**dict(_SUBJECT_TAG.findall(reply)), "text": reply})
    commands = [body for tag, body in _FENCED_BLOCK.findall(reply) if tag in _SHELL_LANGUAGES]
    return tool_use("shell", "", {"command": commands[-1] if commands else ""})
