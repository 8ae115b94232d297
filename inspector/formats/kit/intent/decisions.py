"""Recognises what the user decided in a tool's result: an answer, an approval or a refusal."""

import re

from inspector.formats.kit.intent.tool_names import STATES_PLAN, bare_name
from inspector.model.overlay import INTERRUPTED
from inspector.model.part import Action, Kind, Part

_FRAME = (
    r"\s*+(?:\[[^\n]{0,300}\] Result:\s*+|\{\s*+\"(?:output|error)\":\s*+\"|<tool_use_error>)?"
    r"(?:Error: |\[Operation Cancelled\] Reason: |BLOCKED: )?"
)
_REFUSAL = re.compile(
    _FRAME + r"(?:(?:The u|U|u)ser (?:has )?(?:doesn't want to|specified a rule|chose to skip"
    r"|(?:rejected|denied|declined|dismissed|cancell?ed|did not (?:allow|approve))"
    r" (?:this|the|it|permission|execution|operation|tool|to run|MCP|ask_user)\b)"
    r"|The agent proposed a plan that was rejected"
    r"|Permission (?:to use|for this) (?s:.{0,2000}?)(?:has been|was) denied"
    r"|Claude requested permissions to |\[Request interrupted by user for tool use\]"
    r"|(?:Hook )?PreToolUse:\S+ (?:hook (?:blocking )?error|denied)"
    r"|(?:exec command |patch |Plan |Blocked )?(?:rejected )?by (?:the )?user(?:\"|\W*+\Z)"
    r"|(?:Rejected|Denied|Declined|Permission denied) by (?:the )?user\b"
    r"|(?:exec_command|shell|execution error)[^\n]{0,2000}?Rejected\(|patch rejected: "
    r"|`[^\n]{0,2000}?` rejected: |This action was rejected|Command blocked by PreToolUse hook"
    r"|(?:The t|T)ool (?:call|use|execution|call execution)(?: for \"[^\"\n]{0,200}\")? (?:was )?"
    r"(?:denied|blocked|rejected|not approved)|Plan rejected|Action rejected: "
    r"|The action has been rejected by the user|Commands? not executed\. The user rejected"
    r"|Access to [^\n]{0,300}? is blocked by the \.\w+ignore|\{\s*+\"status\":\s*+\"denied\")"
)
_REASON_GIVEN = re.compile(r"(?i:the user said|feedback\"?|following message):|<feedback>")
_QUOTED_USER = re.compile(
    r"User has answered your question|Your questions have been answered"
    r"|Commands? not executed\. The user rejected"
    r"|(?:[^\n]{0,300}+\n){0,4}<(?:feedback|answer|user_message)>"
)
# The call never reached the user, or what they said is no longer there.
_NO_REPLY = re.compile(
    r"\s*+(?:\Z|<tool_use_error>|MCP error -?\d|The tool execution failed|Tool execution aborted"
    r"|(?:Error: )?The \w+ tool was called with invalid|failed to parse function arguments"
    r"|request_user_input (?:is|was|requires) |aborted(?: by user after [\d.]+s)?\Z"
    r"|The user did not answer|\[pruned:|\[Old tool result content cleared\]"
    r"|\[[^\n]*\] Result:\s*+\Z"
    rf"|{re.escape(INTERRUPTED)})"
)
_APPROVAL = re.compile(
    r"(?<!not )(?<!n't )\b(?:approved|accepted)\b(?!\"?: ?false)|switched to ACT MODE"
    r"|exit(?:ed|ing) plan mode",
    re.IGNORECASE,
)
_OPENING_CHARS = 400
_LONGEST_UNFLAGGED_REFUSAL = 4000


def is_refusal(result: Part) -> bool:
    """Whether a result says that its call was refused. A long one must be flagged as an error."""
    may_be_one = result.kind is Kind.ERROR or len(result.text) <= _LONGEST_UNFLAGGED_REFUSAL
    return may_be_one and _REFUSAL.match(result.text) is not None


def approves_plan(result: Part) -> bool:
    is_sound = result.kind is Kind.TOOL_RESULT and not result.refused
    if result.tool and STATES_PLAN.fullmatch(bare_name(result.tool.name)):
        return is_sound
    return is_sound and _APPROVAL.search(result.text, 0, _OPENING_CHARS // 4) is not None


def quotes_user(result: Part, action: Action) -> bool:
    """Whether a result holds the user's words, as any answer to a question does."""
    text = result.text
    if _QUOTED_USER.match(text):
        return True
    if result.refused or (action is Action.PLAN and approves_plan(result)):
        return _REASON_GIVEN.search(text, 0, _OPENING_CHARS) is not None
    return action in (Action.QUESTION, Action.PLAN) and not _NO_REPLY.match(text)
