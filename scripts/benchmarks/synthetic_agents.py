"""Tells a log from `synthetic_logs` again in another format. Only Codex and pi keep its history."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from scripts.samples.formats import (
    ai_sdk_model,
    ai_sdk_ui,
    atif,
    gemini_cli,
    gemini_contents,
    langchain_run,
    openai_responses,
    opencode,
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
        records = map(orjson.loads, lines)
        if name in _TELLERS:
            for record in _TELLERS[name](_steps(records)):
                file.write(orjson.dumps({"timestamp": _TIME, **record}) + b"\n")
        elif name == "anthropic":
            file.write(orjson.dumps(_request(records)))
        else:
            file.write(_SAMPLES[name](story_in(_request(records))).encode())
    return target


def _request(records: Iterable[Record]) -> Record:
    said = (record["message"] for record in records if "message" in record)
    messages = [{"role": message["role"], "content": message["content"]} for message in said]
    return {"model": "claude-sonnet-4-5", "system": "Be brief.", "tools": [], "messages": messages}


def _steps(records: Iterable[Record]) -> Iterator[tuple[str, Any]]:
    for record in records:
        content = record.get("message", {}).get("content")
        if record.get("isCompactSummary"):
            yield "summary", content
        elif isinstance(content, str):
            yield "prompt", content
        elif content:
            yield ("reply", content) if record["type"] == "assistant" else ("result", content[0])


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
            remark, call = value
            yield item(**said("assistant", {"type": "output_text", "text": remark["text"]}))
            arguments = orjson.dumps(call["input"]).decode()
            yield item(
                type="function_call", name=call["name"], call_id=call["id"], arguments=arguments
            )
        else:
            output, call_id = value["content"], value["tool_use_id"]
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
        remark, call = value
        block = {
            "type": "toolCall",
            "id": call["id"],
            "name": call["name"],
            "arguments": call["input"],
        }
        return {"role": "assistant", "content": [remark, block], "stopReason": "toolUse"}
    if isinstance(output := value["content"], str):
        block = {"type": "text", "text": output}
    else:
        block = {"type": "image", "data": output[0]["source"]["data"], "mimeType": "image/png"}
    return {"role": "toolResult", "toolCallId": value["tool_use_id"], "content": [block]}


_TELLERS: dict[str, Callable[[Iterable[tuple[str, Any]]], Iterator[Record]]] = {
    "codex": _codex,
    "pi": _pi,
}
