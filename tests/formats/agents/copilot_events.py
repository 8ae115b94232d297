"""Builds Copilot CLI's events."""

import hashlib
import uuid

from tests.support import as_lines

TIME = "2026-04-14T18:58:00.000Z"
SESSION_ID = "0c9d1f6e-2b3a-4c5d-8e7f-a1b2c3d4e5f6"


def event(kind, /, **data):
    return {"type": kind, "data": data}


def prompt(text, **data):
    return event("user.message", content=text, **data)


def reply(text, *call_ids, **data):
    calls = [{"toolCallId": c, "name": "view", "arguments": {"path": f"{c}.py"}} for c in call_ids]
    return event("assistant.message", messageId=text, content=text, toolRequests=calls, **data)


def result(call_id, text, **more):
    held = {"content": text, **more}
    return event("tool.execution_complete", toolCallId=call_id, success=True, result=held)


def log(*events, cwd="/work"):
    versions = {"version": 1, "producer": "copilot-agent", "copilotVersion": "1.0.102"}
    start = event(
        "session.start", sessionId=SESSION_ID, startTime=TIME, context={"cwd": cwd}, **versions
    )
    ids = [None, *(str(uuid.UUID(int=n, version=4)) for n in range(len(events) + 1))]
    return as_lines(
        each | {"id": ids[n + 1], "parentId": ids[n], "timestamp": TIME}
        for n, each in enumerate((start, *events))
    )


_RULE = {"contentId": f"sha256:{hashlib.sha256(b'Rule').hexdigest()}", "source": "skill-s"}
# Each is a way in which what the agent sends is not simply the file's messages in order.
STORIES = {
    "compaction": [
        prompt("Old"),
        event("skill.invoked", name="s", path="/s/SKILL.md", content="Rule"),
        reply("Older"),
        event("session.compaction_start"),
        prompt("Meanwhile"),
        reply("Kept"),
        event("session.compaction_complete", success=True, summaryContent="So far"),
        prompt("Next"),
        reply("End"),
    ],
    "clearing": [
        prompt("Old"),
        reply("Older"),
        event("session.context_cleared", messagesCleared=2, initialMessage="Afresh"),
        prompt("Afresh"),
        reply("End"),
    ],
    "late results": [
        prompt("Go"),
        reply("Both", "a", "b"),
        result("b", "B"),
        prompt("Steer"),
        reply("Inner") | {"agentId": "helper"},
        result("a", "A"),
        result("lost", "Orphan"),
        reply("End", reasoningText="Thought"),
    ],
    "built messages": [
        prompt("Go"),
        event("skill.invoked", name="s", path="/s/SKILL.md", content="Rule"),
        event("skill.context_delivered_ref", prefix="<s>", suffix="</s>", **_RULE),
        reply("Fine"),
        event(
            "tool.user_requested",
            toolCallId="u",
            toolName="local_shell",
            arguments={"command": "ls"},
        ),
        event(
            "tool.execution_complete",
            toolCallId="u",
            success=True,
            isUserRequested=True,
            result={"content": "a.py"},
        ),
        reply("End"),
    ],
}
