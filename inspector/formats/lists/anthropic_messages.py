"""Anthropic Messages: a request body or a bare list, as SDK users, Cline and Roo store it.

https://platform.claude.com/docs/en/api/messages

Traps: results must open the user message that follows their calls; a blank text block is refused.
"""

from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from inspector.formats.dialects.plain_turns import NO_OUTPUT, Call, Content, PlainTurns
from inspector.formats.dialects.role_messages import RoleMessages, has_role_and_content, model_of
from inspector.formats.kit.builder import Slot
from inspector.formats.kit.content import ContentReader, is_call
from inspector.formats.kit.list_source import Answers, call_id_of
from inspector.formats.kit.message_list import (
    MessageList,
    blocks_in,
    blocks_of,
    find_lists,
    messages_in,
)
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import JsonObject, JsonPath, as_object, as_text, dig
from inspector.model.faults import Provider
from inspector.model.part import Media, Placement, Shortened
from inspector.model.session import Session, Written

NAME = "anthropic-messages"
TITLE = "Anthropic Messages"
SUFFIX = ".json"
_OWN_BLOCKS = (
    "tool_result",
    "thinking",
    "redacted_thinking",
    "image",
    "document",
    "compaction",
    "search_result",
    "container_upload",
    "tool_addition",
    "tool_removal",
)
_EDITOR_KEYS = frozenset({"ts", "modelInfo"})


def score(document: Document) -> int:
    lists = find_lists(document, has_role_and_content)
    if not lists:
        return 0
    blocks = blocks_in(messages_in(lists))
    if "system" in lists[0].body or any(is_call(b) or b.get("type") in _OWN_BLOCKS for b in blocks):
        return 50
    # Plain text reads and writes alike in both dialects, so hints only choose the name. Chat
    # scores between these two, so the formats never tie.
    return 20 if _is_hinted(lists[0]) else 5


def _is_hinted(found: MessageList) -> bool:
    messages = found.objects
    if {as_text(message.get("role")) for message in messages} - {"user", "assistant", ""}:
        return False
    if any(_EDITOR_KEYS & message.keys() for message in messages):
        return True
    model = model_of(found)
    return "claude" in model if model else any(map(blocks_of, messages))


def read(document: Document) -> Session:
    return replace(_AnthropicMessages.session_in(document), usual_provider=Provider.ANTHROPIC)


class _AnthropicMessages(RoleMessages):
    name, title = NAME, TITLE

    def read_content(self, reader: ContentReader, message: JsonObject, path: JsonPath) -> None:
        reader.refuses_blanks = True
        parts, first = self.builder.parts, len(self.builder.parts)
        reader.read(message.get("content"), (*path, "content"))
        # Only a closing response may be empty.
        is_followed = int(path[-1]) <= self._last_user and message["role"] != "system"
        if message.get("content") == [] and is_followed:
            reader.read_text("", Slot((path,)))
        # A leading one is the system prompt, which libraries move to where it belongs.
        if message["role"] == "system" and any(part.role != "system" for part in parts):
            for index in range(first, len(parts)):
                self.builder.revise(index, placement=Placement.AHEAD_OF_RESPONSE)
        if message.get("clear_at") == "next_user_message" and int(path[-1]) < self._last_user:
            # It has expired, but must still be sent, and in a valid place.
            for index in (index for index in range(first, len(parts)) if not parts[index].fixed):
                self.builder.revise(index, shortened=Shortened("", 0))

    @cached_property
    def _last_user(self) -> int:
        roles = (as_object(message).get("role") for message in self.found.messages)
        return max((at for at, role in enumerate(roles) if role == "user"), default=-1)

    def user_message(self, text: str, message_id: str) -> JsonObject:
        return {"role": "user", "content": [{"type": "text", "text": text}]}

    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None:
        results = [
            {"type": "tool_result", "tool_use_id": call_id_of(c), "content": text, "is_error": True}
            for c, text in answers
        ]
        following = as_object(dig(self.found.messages, (position + 1,)))
        path, blocks = self.path_of(position + 1), blocks_of(following)
        # Results must lead their message.
        answered = list(takewhile(lambda block: block.get("type") == "tool_result", blocks))
        if answered and not patch.at(path).deleted:
            for result in results:
                patch.insert_before((*path, "content", len(answered)), result)
        else:
            patch.insert_before(path, {"role": "user", "content": results})


def convert(session: Session) -> Written:
    """Builds a request body in this format from the live context of any session."""
    turns = PlainTurns(session)
    messages: list[JsonObject] = []
    for turn in turns.turns:
        uses = [
            {"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments}
            for c in turn.calls
        ]
        results = list(map(_result_for, turn.calls))
        for role, blocks in (
            (turn.role, _blocks_for(turn.content) + uses),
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
    return turns.written(
        {"system": "\n\n".join(turns.system), "tools": tools, "messages": messages}
    )


def _blocks_for(content: Content) -> list[JsonObject]:
    def block(item: str | Media) -> JsonObject:
        if isinstance(item, str):
            return {"type": "text", "text": item}
        source = {"type": "base64", "media_type": item.mime_type, "data": item.base64}
        return {"type": "document" if item.pages else "image", "source": source}

    return [block(item) for item in content if not isinstance(item, str) or item.strip()]


def _result_for(call: Call) -> JsonObject:
    content = _blocks_for(call.result) or NO_OUTPUT
    return {
        "type": "tool_result",
        "tool_use_id": call.id,
        "content": content,
        "is_error": call.failed,
    }
