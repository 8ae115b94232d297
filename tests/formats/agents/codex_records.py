"""Small synthetic rollouts and Responses items."""

import json

THREAD = "11111111-1111-4111-8111-111111111111"
TIME = "2026-03-03T09:12:00.000Z"


def message(role, *texts, **fields):
    kind = "output_text" if role == "assistant" else "input_text"
    content = [{"type": kind, "text": text} for text in texts]
    return {"type": "message", "role": role, "content": content, **fields}


def call(call_id, name="exec_command", **fields):
    arguments = json.dumps({"cmd": f"run {call_id}"})
    item = {"type": "function_call", "name": name, "arguments": arguments, "call_id": call_id}
    return item | fields


def output(call_id, text="done"):
    return {"type": "function_call_output", "call_id": call_id, "output": text}


def reasoning(item_id="rs_1"):
    return {"type": "reasoning", "id": item_id, "summary": [], "encrypted_content": "e" * 900}


def record(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def items(*values):
    return [record("response_item", **value) for value in values]


def event(kind, **fields):
    return record("event_msg", type=kind, **fields)


def header(**fields):
    usual = {"id": THREAD, "timestamp": TIME, "cwd": "/project", "source": "cli"}
    client = {"originator": "codex_cli_rs", "cli_version": "0.130.0", "model_provider": "openai"}
    return record("session_meta", **(usual | client | fields))


def turn(number, *middle):
    return [
        event("task_started", turn_id=f"t{number}"),
        *items(message("user", f"u{number}")),
        event("user_message", message=f"u{number}"),
        *middle,
        event("agent_message", message=f"a{number}"),
        *items(message("assistant", f"a{number}")),
        event("task_complete", turn_id=f"t{number}", last_agent_message=f"a{number}"),
    ]


def compacted(*history, **fields):
    return record("compacted", message="", replacement_history=list(history), **fields)


def rolled_back(turns):
    return event("thread_rolled_back", num_turns=turns)


def token_count(tokens, total=None):
    def usage(count):
        figures = {"input_tokens": count, "cached_input_tokens": count // 2, "output_tokens": 10}
        return figures | {"reasoning_output_tokens": 0, "total_tokens": count + 10}

    info = {"total_token_usage": usage(total or tokens), "last_token_usage": usage(tokens)}
    return event("token_count", info=info | {"model_context_window": 258_400})


def numbered(records, ordinals=None):
    ordinals = ordinals or range(len(records))
    return [r | {"ordinal": ordinal} for r, ordinal in zip(records, ordinals, strict=True)]


_SUMMARY = message("user", "summary")
_ENVIRONMENT = "<environment_context>x</environment_context>"
# Each with the texts that the real agent sends for it.
REPLAYS = {
    "compaction": (
        [*turn(1), compacted(message("user", "u1"), _SUMMARY), *turn(2)],
        ["u1", "summary", "u2", "a2"],
    ),
    "metadata of another length": (
        [*turn(1), compacted(_SUMMARY, replacement_history_metadata=[{}, {}]), *turn(2)],
        ["u1", "a1", "u2", "a2"],
    ),
    "malformed item in a compaction": (
        [*turn(1), compacted(_SUMMARY, {"type": "message"}), *turn(2)],
        ["u1", "a1", "u2", "a2"],
    ),
    "compaction with only a message": (
        [*items(message("user", _ENVIRONMENT)), *turn(1), record("compacted", message="summary")],
        ["u1", "summary"],
    ),
    "rollback": (
        [*turn(1), *turn(2), *turn(3), rolled_back(2), *turn(4)],
        ["u1", "a1", "u4", "a4"],
    ),
    "rollback over context": (
        [
            *turn(1),
            *items(message("developer", "own"), message("developer", "<model_switch>x")),
            *items(message("user", _ENVIRONMENT)),
            *turn(2, *items(message("user", "<turn_aborted>x</turn_aborted>"))),
            rolled_back(1),
        ],
        ["u1", "a1", "own"],
    ),
    "rollback over a compaction": (
        [*turn(1), *turn(2, compacted(_SUMMARY)), rolled_back(1)],
        ["u1", "a1"],
    ),
    "rollback after a compaction": (
        [*turn(1, compacted(_SUMMARY)), *turn(2), rolled_back(1)],
        ["summary", "a1"],
    ),
    "items that are skipped": (
        turn(
            1,
            *items(output("orphan"), message("system", "s"), {"type": "novel"}),
            *items({"type": "message", "role": "user", "content": "a string"}),
        ),
        ["u1", "a1"],
    ),
    "output over the limit": (
        turn(1, *items(call("c", arguments="{}"), output("c", "é" * 30_000))),
        ["u1", "{}", "é" * 12_000 + "…3000 tokens truncated…" + "é" * 12_000, "a1"],
    ),
}
