"""Request bodies for Anthropic Messages and OpenAI Chat Completions."""

from collections.abc import Iterator

from inspector.formats.conversion.turns import Call, Content, Turn, Turns
from inspector.jsonfile.values import JsonObject, dumps
from inspector.model.part import Media
from inspector.model.session import Session, Written

_NO_OUTPUT = "(no output)"


def _written(session: Session, turns: Turns, body: JsonObject) -> Written:
    named = {"model": session.model} if session.model else {}
    fields = named | {key: value for key, value in body.items() if value}
    return Written(f"{dumps(fields, indent=True)}\n".encode(), turns.remarks())


def to_anthropic_messages(session: Session) -> Written:
    turns = Turns(session)
    messages: list[JsonObject] = []
    for turn in turns.turns:
        uses = [
            {"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments}
            for c in turn.calls
        ]
        results = list(map(_anthropic_result, turn.calls))
        for role, blocks in (
            (turn.role, _anthropic_blocks(turn.content) + uses),
            ("user", results),
        ):
            if blocks and messages and messages[-1]["role"] == role:
                messages[-1]["content"] += blocks
            elif blocks:
                messages.append({"role": role, "content": blocks})
    tools = [
        {"name": t["name"], "description": t["description"], "input_schema": t["parameters"]}
        for t in turns.tools
    ]
    return _written(
        session, turns, {"system": "\n\n".join(turns.system), "tools": tools, "messages": messages}
    )


def _anthropic_blocks(content: Content) -> list[JsonObject]:
    def block(item: str | Media) -> JsonObject:
        if isinstance(item, str):
            return {"type": "text", "text": item}
        source = {"type": "base64", "media_type": item.mime_type, "data": item.base64}
        return {"type": "document" if item.pages else "image", "source": source}

    return [block(item) for item in content if not isinstance(item, str) or item.strip()]


def _anthropic_result(call: Call) -> JsonObject:
    content = _anthropic_blocks(call.result) or _NO_OUTPUT
    return {
        "type": "tool_result",
        "tool_use_id": call.id,
        "content": content,
        "is_error": call.failed,
    }


def to_openai_chat(session: Session) -> Written:
    turns = Turns(session)
    messages = [{"role": "system", "content": text} for text in turns.system]
    messages += [message for turn in turns.turns for message in _chat_messages(turn)]
    if failed := sum(call.failed for turn in turns.turns for call in turn.calls):
        turns.losses["the flag that marks a result as an error"] += failed
    tools = [{"type": "function", "function": tool} for tool in turns.tools]
    return _written(session, turns, {"tools": tools, "messages": messages})


def _chat_messages(turn: Turn) -> Iterator[JsonObject]:
    message: JsonObject = {"role": turn.role, "content": _chat_content(turn.content) or None}
    if turn.calls:
        message["tool_calls"] = [
            {
                "id": c.id,
                "type": "function",
                "function": {"name": c.name, "arguments": dumps(c.arguments)},
            }
            for c in turn.calls
        ]
    yield message
    for call in turn.calls:
        text = "\n".join(item for item in call.result if isinstance(item, str))
        yield {
            "role": "tool",
            "tool_call_id": call.id,
            "content": text if text.strip() else _NO_OUTPUT,
        }
    # A tool message holds text alone.
    if media := [item for call in turn.calls for item in call.result if isinstance(item, Media)]:
        yield {"role": "user", "content": _chat_content(["The tools above also returned:", *media])}


def _chat_content(content: Content) -> str | list[JsonObject]:
    def part(item: str | Media) -> JsonObject:
        if isinstance(item, str):
            return {"type": "text", "text": item}
        url = f"data:{item.mime_type};base64,{item.base64}"
        if item.pages:
            return {"type": "file", "file": {"filename": "document.pdf", "file_data": url}}
        return {"type": "image_url", "image_url": {"url": url}}

    if len(content) == 1 and isinstance(content[0], str):
        return content[0]
    return list(map(part, content))
