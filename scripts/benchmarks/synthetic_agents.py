"""Tells a log from `synthetic_logs` again in another format. Only Codex and pi keep its history."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from scripts.samples.agents import gemini_cli, opencode
from scripts.samples.formats import (
    ai_sdk_model,
    ai_sdk_ui,
    atif,
    gemini_contents,
    langchain_run,
    openai_responses,
    pydantic_ai_run,
)
from scripts.samples.retelling import story_in

Record = dict[str, Any]
_TIME = "2026-01-01T10:00:00.000Z"
_ID = "00000000-0000-4000-8000-000000000001"
_IMAGES_CARRIED_OVER = 5
_SAMPLES = {
    "ai-sdk-model": ai_sdk_model.build,
    "ai-sdk-ui": ai_sdk_ui.build,
    "atif": atif.build,
    "gemini-cli": gemini_cli.build,
    "gemini-contents": gemini_contents.build,
    "langchain": langchain_run.build,
    "openai-responses": openai_responses.build,
    "opencode": opencode.build,
    "pydantic-ai": pydantic_ai_run.build,
}


def retold(source: Path, name: str) -> Path:
    """A file beside the source, or without a name the source itself."""
    if not name:
        return source
    if name not in (names := (*_TELLERS, "anthropic", *_SAMPLES)):
        raise SystemExit(f"There is no format {name!r}; choose from {', '.join(names)}.")
    target = source.with_stem(name)
    with source.open("rb") as lines, target.open("wb") as file:
        steps = _steps(map(orjson.loads, lines))
        if name in _TELLERS:
            for record in _TELLERS[name](steps):
                file.write(orjson.dumps({"timestamp": _TIME, **record}) + b"\n")
        elif name == "anthropic":
            file.write(orjson.dumps(_request(steps)))
        else:
            file.write(_SAMPLES[name](story_in(_request(steps))).encode())
    return target


def _request(steps: Iterable[tuple[str, Any]]) -> Record:
    messages: list[Record] = []
    for kind, value in steps:
        role = "assistant" if kind == "reply" else "user"
        blocks = [{"type": "text", "text": value}] if isinstance(value, str) else value
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        else:
            messages.append({"role": role, "content": blocks})
    return {"model": "claude-sonnet-4-5", "system": "Be brief.", "tools": [], "messages": messages}


def _steps(records: Iterable[Record]) -> Iterator[tuple[str, Any]]:
    """Thoughts become remarks and notices prompts, so that every format holds all the text."""
    reply: list[Record] = []
    for record in records:
        content = record.get("message", record.get("attachment", {})).get("content")
        if record["type"] == "assistant":
            (block,) = content
            if thought := block.get("thinking"):
                reply.append({"type": "text", "text": thought})
            elif block["type"] != "thinking":
                reply.append(block)
        elif content:
            if reply:
                yield "reply", reply
                reply = []
            said = "summary" if record.get("isCompactSummary") else "prompt"
            yield said if isinstance(content, str) else "result", content


def _codex(steps: Iterable[tuple[str, Any]]) -> Iterator[Record]:
    """Events repeat each output, and each compaction repeats some images."""

    def item(**payload: object) -> Record:
        return {"type": "response_item", "payload": payload}

    def said(role: str, *blocks: Record) -> Record:
        return {"type": "message", "role": role, "content": blocks}

    images: list[Record] = []
    yield {"type": "session_meta", "payload": {"id": _ID, "timestamp": _TIME, "cwd": "/project"}}
    for kind, value in steps:
        if kind == "prompt":
            yield item(**said("user", {"type": "input_text", "text": value}))
        elif kind == "summary":
            history = [said("user", {"type": "input_text", "text": value}, *images)]
            yield {"type": "compacted", "payload": {"message": "", "replacement_history": history}}
        elif kind == "reply":
            for block in value:
                if block["type"] == "text":
                    yield item(**said("assistant", {"type": "output_text", "text": block["text"]}))
                else:
                    call = {"name": block["name"], "call_id": block["id"]}
                    arguments = orjson.dumps(block["input"]).decode()
                    yield item(type="function_call", **call, arguments=arguments)
        else:
            output, call_id = value[0]["content"], value[0]["tool_use_id"]
            if isinstance(output, str):
                event = {"type": "exec_command_end", "call_id": call_id, "stdout": output}
                yield {"type": "event_msg", "payload": event}
            else:
                address = f"data:image/png;base64,{output[0]['source']['data']}"
                output = [{"type": "input_image", "image_url": address}]
                images = [*output, *images][:_IMAGES_CARRIED_OVER]
            yield item(type="function_call_output", call_id=call_id, output=output)


def _pi(steps: Iterable[tuple[str, Any]]) -> Iterator[Record]:
    yield {"type": "session", "version": 3, "id": _ID, "cwd": "/project"}
    for number, (kind, value) in enumerate(steps):
        links = {"id": f"e{number}", "parentId": f"e{number - 1}" if number else None}
        if kind == "summary":
            yield {"type": "compaction", **links, "summary": value, "firstKeptEntryId": links["id"]}
        else:
            yield {"type": "message", **links, "message": _pi_message(kind, value)}


def _pi_message(kind: str, value: Any) -> Record:
    if kind == "prompt":
        return {"role": "user", "content": value}
    if kind == "reply":
        blocks = [
            {"type": "toolCall", "id": b["id"], "name": b["name"], "arguments": b["input"]}
            if b["type"] == "tool_use"
            else b
            for b in value
        ]
        reason = "stop" if blocks[-1]["type"] == "text" else "toolUse"
        return {"role": "assistant", "content": blocks, "stopReason": reason}
    (result,) = value
    if isinstance(output := result["content"], str):
        block = {"type": "text", "text": output}
    else:
        block = {"type": "image", "data": output[0]["source"]["data"], "mimeType": "image/png"}
    return {"role": "toolResult", "toolCallId": result["tool_use_id"], "content": [block]}


_TELLERS: dict[str, Callable[[Iterable[tuple[str, Any]]], Iterator[Record]]] = {
    "codex": _codex,
    "pi": _pi,
}
