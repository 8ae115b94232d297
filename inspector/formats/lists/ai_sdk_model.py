"""The Vercel AI SDK's `ModelMessage[]`, and `CoreMessage[]` before it.

Observed with ai 7.1. https://ai-sdk.dev/docs/reference/ai-sdk-core/model-message

Traps: `output` is a typed wrapper, whose type must match its value; an approval is not sent to the
model, but the SDK throws on one whose call is gone; a provider's own tool has its result in the
assistant message; version 4 says `args` and `result`.
"""

from dataclasses import replace
from itertools import chain, filterfalse

from inspector.formats.dialects.ai_sdk_parts import AiSdkSource, seal_of
from inspector.formats.dialects.role_messages import has_role_and_content
from inspector.formats.dialects.roo_history import RooHistory
from inspector.formats.kit.builder import Slot
from inspector.formats.kit.content import ContentReader
from inspector.formats.kit.list_source import Answers, call_id_of, is_emptied, tool_name_of
from inspector.formats.kit.message_list import (
    MessageList,
    blocks_in,
    blocks_of,
    find_lists,
    messages_in,
)
from inspector.formats.kit.text_copies import assigned, removed, removed_on_drop
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import JsonObject, JsonPath, as_object, as_text, dig
from inspector.model.overlay import Rewrite
from inspector.model.session import Compaction, Session

NAME = "ai-sdk-model"
TITLE = "Vercel AI SDK ModelMessage"
_OWN_KEYS = frozenset({"toolCallId", "providerOptions", "mediaType", "image"})
_AS_TEXT = {"json": "text", "error-json": "error-text"}


def score(document: Document) -> int:
    lists = find_lists(document, has_role_and_content)
    holders = chain(blocks_in(messages_in(lists)), messages_in(lists))
    marked = filterfalse(_OWN_KEYS.isdisjoint, holders)
    return 65 if any("type" in holder or "providerOptions" in holder for holder in marked) else 0


def read(document: Document) -> Session:
    return _ModelMessages.session_in(document)


class _ModelMessages(AiSdkSource):
    name, title = NAME, TITLE
    is_message = staticmethod(has_role_and_content)

    def __init__(self, records: Records, found: MessageList) -> None:
        super().__init__(records, found)
        self._roo = RooHistory.of(found.messages)
        self._calls_by_approval: dict[str, int | None] = {}

    def read_message(self, position: int, message: JsonObject) -> None:
        path, first = self.path_of(position), len(self.builder.parts)
        reader = self.reader(self._roo.origin(position, message["role"]), path)
        if position in self._roo.markers:
            reader = replace(reader, text_kind=self._roo.markers[position])
            self.compactions.append(Compaction(first))
        if isinstance(content := message.get("content"), list):
            for number, value in enumerate(content):
                at = (*path, "content", number)
                match as_object(value).get("type"):
                    case "tool-call":
                        self._read_call(reader, value, at)
                    case "tool-result":
                        self._read_result(reader, value, at)
                    case "tool-approval-request" | "tool-approval-response":
                        self._read_approval(reader, value, at)
                    case _:
                        self.read_plain_part(reader, value, at)
        else:
            reader.read(content, (*path, "content"))
        self._roo.hold_marker(self.builder, position, first)

    def _read_call(self, reader: ContentReader, part: JsonObject, at: JsonPath) -> None:
        key = "args" if "args" in part else "input"
        slot = Slot((*reader.holders, at), None if part.get("providerExecuted") else (*at, key))
        name, call_id = part.get("toolName"), part.get("toolCallId")
        call = self.add_call(reader.origin, name, call_id, part.get(key), slot, seal_of(part))
        self.note_item_id(call.index, part, at)

    def _read_result(self, reader: ContentReader, part: JsonObject, at: JsonPath) -> None:
        output, holders = as_object(part.get("output")), (*reader.holders, at)
        kind = as_text(output.get("type"))
        failed = kind.startswith(("error-", "execution-denied")) or part.get("isError") is True
        call_id = as_text(part.get("toolCallId"))
        self.builder.begin_result(reader.origin, call_id, may_repeat=True)
        reader = reader.answering(call_id, failed or None, holders)
        if reader.origin.response is not None:
            reader.read_sealed_result(output.get("value", part.get("result")), Slot(holders))
        elif "result" in part:
            result = reader.read_result(part["result"], Slot(holders, (*at, "result")))
            self.followers[result.index].append(removed((*at, "experimental_content")))
        elif kind == "content":
            reader.read(output.get("value"), (*at, "output", "value"))
        elif kind == "execution-denied":
            result = reader.read_result(output.get("reason"), Slot(holders))
            self.builder.revise(result.index, refused=True, quotes_user=bool(result.text))
        elif "value" in output:
            result = reader.read_result(output["value"], Slot(holders, (*at, "output", "value")))
            if kind in _AS_TEXT:
                self.followers[result.index].append(
                    assigned((*at, "output", "type"), _AS_TEXT[kind])
                )
        else:
            reader.read_result(part.get("output"), Slot(holders))

    def _read_approval(self, reader: ContentReader, part: JsonObject, at: JsonPath) -> None:
        approval = as_text(part.get("approvalId"))
        if "toolCallId" in part:
            _, call = self.builder.call_for(reader.origin, as_text(part["toolCallId"]))
            self._calls_by_approval[approval] = call
        if (call := self._calls_by_approval.get(approval)) is not None:
            self.followers[call].append(removed_on_drop(at))

    def user_message(self, text: str, message_id: str) -> JsonObject:
        # The empty options keep the copy recognisable when it has lost all of its calls.
        return {"role": "user", "content": text, "providerOptions": {}}

    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None:
        is_old = any("args" in part for part in blocks_of(self.found.messages[position]))
        results = [
            {"type": "tool-result", "toolCallId": call_id_of(call), "toolName": tool_name_of(call)}
            | (
                {"result": text, "isError": True}
                if is_old
                else {"output": {"type": "error-text", "value": text}}
            )
            for call, text in answers
        ]
        end = position + 1
        while dig(self.found.messages, (end, "role")) == "tool":
            end += 1
        patch.insert_before(self.path_of(end), {"role": "tool", "content": results})

    def mend(self, patch: Patch, rewrite: Rewrite) -> None:
        # A message of approvals holds no part, so nothing else notices when it is emptied.
        for position, value in enumerate(self.found.messages):
            path = self.path_of(position)
            if is_emptied(patch, (*path, "content"), as_object(value).get("content")):
                patch.delete(path)
