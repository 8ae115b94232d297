"""OpenAI Chat Completions, and the many providers and harnesses that copy it.

https://platform.openai.com/docs/api-reference/chat

Traps: `arguments` is JSON inside a string, and need not be valid; an empty `tool_calls` list is
refused, so the key goes with its last call; SWE-agent names the call in `tool_call_ids`; gateways
store one piece of reasoning under several keys.
"""

from collections.abc import Iterator

from inspector.formats.dialects.harness_logs import bookkeeping_for
from inspector.formats.dialects.plain_turns import NO_OUTPUT, Content, PlainTurn, PlainTurns
from inspector.formats.dialects.role_messages import RoleMessages, has_role_and_content
from inspector.formats.kit.builder import Slot
from inspector.formats.kit.content import ContentReader, seal_length
from inspector.formats.kit.list_source import Answers, call_id_of
from inspector.formats.kit.message_list import blocks_in, blocks_of, find_lists, messages_in
from inspector.formats.kit.text_copies import removed
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import JsonObject, JsonPath, as_object, as_text, dig, dumps
from inspector.model.part import Kind, Media
from inspector.model.session import Session, Written

NAME = "openai-chat"
TITLE = "OpenAI Chat Completions"
SUFFIX = ".json"
_RESULT_ROLES = ("tool", "function")
_REASONING_KEYS = ("reasoning_content", "reasoning", "thinking_blocks", "reasoning_details")


def score(document: Document) -> int:
    lists = find_lists(document, has_role_and_content)
    if not lists:
        return 0
    is_only_chat = any(
        m.get("role") in _RESULT_ROLES or m.get("tool_calls") or m.get("function_call")
        for m in messages_in(lists)
    ) or any(block.get("type") == "image_url" for block in blocks_in(messages_in(lists)))
    return 60 if is_only_chat else 10


def read(document: Document) -> Session:
    return _Chat.session_in(document)


class _Chat(RoleMessages):
    name, title = NAME, TITLE

    def read_content(self, reader: ContentReader, message: JsonObject, path: JsonPath) -> None:
        if message["role"] in _RESULT_ROLES:
            names = (("tool_call_id",), ("tool_call_ids", 0), ("name",))
            ids = (as_text(dig(message, name)) for name in names)
            call_id = next(filter(None, ids), "")
            self.builder.begin_result(reader.origin, call_id)
            reader.answering(call_id).read(message.get("content"), (*path, "content"))
            return
        self._read_reasoning(reader, message, path)
        reader.read(message.get("content"), (*path, "content"))
        for number, call in enumerate(blocks_of(message, "tool_calls")):
            at = (*path, "tool_calls", number)
            kind, key = ("custom", "input") if "custom" in call else ("function", "arguments")
            function = as_object(call.get(kind))
            slot = Slot((path, at[:-1], at), (*at, kind, key))
            sealed = seal_length(call.get("extra_content"))
            name, stored = function.get("name"), function.get(key)
            self.add_call(reader.origin, name, call.get("id"), stored, slot, sealed)
        if legacy := as_object(message.get("function_call")):
            at, name = (*path, "function_call"), legacy.get("name")
            slot = Slot((path, at), (*at, "arguments"))
            self.add_call(reader.origin, name, name, legacy.get("arguments"), slot)

    def _read_reasoning(self, reader: ContentReader, message: JsonObject, path: JsonPath) -> None:
        keys = [key for key in _REASONING_KEYS if message.get(key)]
        blocks = [block for key in keys for block in blocks_of(message, key)]
        texts = (as_text(b.get(key)) for b in blocks for key in ("thinking", "text", "summary"))
        text = next(filter(None, (as_text(message[key]) for key in keys)), "") or "".join(texts)
        sealed = seal_length(blocks) + sum(len(as_text(block.get("data"))) for block in blocks)
        if text.strip() or sealed:
            slot = Slot((path, (*path, keys[0])))
            part = self.builder.add(reader.origin, Kind.REASONING, text, slot, sealed_chars=sealed)
            self.followers[part.index] += [removed((*path, key)) for key in keys]

    def user_message(self, text: str, message_id: str) -> JsonObject:
        return {"role": "user", "content": text, **bookkeeping_for(self.found)}

    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None:
        messages, bookkeeping = self.found.messages, bookkeeping_for(self.found)
        end = position + 1
        while dig(messages, (end, "role")) in _RESULT_ROLES:
            end += 1
        for call, text in answers:
            link: JsonObject = {"role": "tool", "tool_call_id": call_id_of(call)}
            if not messages[position].get("tool_calls"):
                link = {"role": "function", "name": call_id_of(call)}
            elif bookkeeping and "action" in messages[position]:
                link = {"role": "tool", "tool_call_ids": [call_id_of(call)]}
            patch.insert_before(self.path_of(end), {**link, "content": text, **bookkeeping})


def convert(session: Session) -> Written:
    """Builds a request body in this format from the live context of any session."""
    turns = PlainTurns(session)
    messages = [{"role": "system", "content": text} for text in turns.system]
    messages += [message for turn in turns.turns for message in _chat_messages(turn)]
    if failed := sum(call.failed for turn in turns.turns for call in turn.calls):
        turns.losses["the flag that marks a result as an error"] += failed
    tools = [{"type": "function", "function": tool} for tool in turns.tools]
    return turns.written({"tools": tools, "messages": messages})


def _chat_messages(turn: PlainTurn) -> Iterator[JsonObject]:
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
            "content": text if text.strip() else NO_OUTPUT,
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
