"""Reads a list of Converse messages, and writes its copy."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from inspector.formats.dialects.role_messages import has_role_and_content
from inspector.formats.kit.builder import Origin
from inspector.formats.kit.list_source import Answers, ListSource, UsageEstimate, call_id_of, put
from inspector.formats.kit.message_list import (
    MessageList,
    blocks_in,
    find_lists,
    messages_in,
)
from inspector.formats.kit.usage import estimate_mark, estimated_scale
from inspector.formats.lists.bedrock_converse.alternation import join_neighbours
from inspector.formats.lists.bedrock_converse.blocks import Blocks, is_block
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import JsonObject, JsonPath, as_count, as_object, as_text, dig
from inspector.model.overlay import Replace, Rewrite
from inspector.model.session import Session, Usage

NAME = "bedrock-converse"
TITLE = "Bedrock Converse"
_BLOCKS_PROBED = 200
_USAGE: JsonPath = ("metadata", "usage")


def score(document: Document) -> int:
    messages = messages_in(find_lists(document, has_role_and_content))
    blocks = list(islice(blocks_in(messages), _BLOCKS_PROBED))
    # Above Anthropic, whose `system` it shares, and below Chat, whose roles it lacks.
    return 55 if sum(map(is_block, blocks)) * 2 > len(blocks) else 0


def read(document: Document) -> Session:
    return _Converse.session_in(document)


class _Converse(ListSource):
    name, title = NAME, TITLE
    is_message = staticmethod(has_role_and_content)

    def __init__(self, records: Records, found: MessageList) -> None:
        super().__init__(records, found)
        self._blocks = Blocks()
        self._replies: dict[int, range] = {}
        """The parts of each, by position."""

    def read_preamble(self) -> None:
        body, at = self.found.body, self.found.body_path
        self.model = as_text(body.get("modelId")) or None
        path = (*at, "system")
        self._blocks.read(self.reader(Origin("system", "system"), path), body.get("system"), path)
        tools = dig(body, ("toolConfig", "tools"))
        self.builder.add_tool_definitions("tools", tools, (*at, "toolConfig"))

    def read_message(self, position: int, message: JsonObject) -> None:
        path, first, role = self.path_of(position), len(self.builder.parts), message["role"]
        origin = Origin(f"m{position}", role, response=position if role == "assistant" else None)
        reader = self.reader(origin, path)
        reader.refuses_blanks = True
        self._blocks.read(reader, message.get("content"), (*path, "content"))
        if role == "assistant":
            self._replies[position] = range(first, len(self.builder.parts))
            if figures := as_object(dig(message, _USAGE)):
                self.record_request(position, first, _usage(figures, first))

    def described(self, session: Session) -> Session:
        return replace(session, is_sent_as_it_is=True)

    def user_message(self, text: str, message_id: str) -> JsonObject:
        return {"role": "user", "content": [{"text": text}]}

    def user_block(self, text: str, place: JsonPath) -> JsonObject:
        return {"text": text}

    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None:
        results = [
            {"toolUseId": call_id_of(call), "content": [{"text": text}], "status": "error"}
            for call, text in answers
        ]
        # The message is then joined to the user's next, which these results lead.
        content = [{"toolResult": result} for result in results]
        patch.insert_before(self.path_of(position + 1), {"role": "user", "content": content})

    def restate_usage(self, patch: Patch, position: int, estimate: UsageEstimate | None) -> None:
        message, path = self.found.messages[position], self.path_of(position)
        if estimate is None:
            patch.delete((*path, *_USAGE))
            return
        figures = {
            "inputTokens": estimate.prompt,
            "outputTokens": estimate.output,
            "totalTokens": estimate.prompt + estimate.output,
        }
        put(patch, message, path, _USAGE, figures | estimate_mark(estimate.scale))

    def mend(self, patch: Patch, rewrite: Rewrite) -> None:
        for index, path in self._blocks.not_text.items():
            if isinstance(change := rewrite.overlay.get(index), Replace):
                patch.set(path, {"text": change.text})
        # A citation names its source by position, so none is right once a source has gone.
        if not self._blocks.citable.isdisjoint(rewrite.overlay):
            for index, path in self._blocks.citing.items():
                if not rewrite.drops(index):
                    patch.set(path, {"text": self.builder.parts[index].text})

    def insert_texts(self, patch: Patch, rewrite: Rewrite, ids: Iterator[str]) -> None:
        super().insert_texts(patch, rewrite, ids)
        starts = join_neighbours(self, patch)
        for last in starts.keys() & self._replies.keys():
            # A joined reply starts earlier, and so does the request that its usage tells of.
            if dig(self.found.messages[last], _USAGE) and not self._has_lost_usage(patch, last):
                prompt = rewrite.context_before[self._replies[starts[last]].start]
                output = rewrite.context_before[self._replies[last].stop] - prompt
                self.restate_usage(patch, last, UsageEstimate(prompt, output, rewrite.scale))

    def _has_lost_usage(self, patch: Patch, position: int) -> bool:
        return patch.at((*self.path_of(position), *_USAGE)).deleted


def _usage(figures: JsonObject, before: int) -> Usage | None:
    """Reads a usage. Only its total tells whether the input includes what was cached."""
    prompt, output = as_count(figures.get("inputTokens")), as_count(figures.get("outputTokens"))
    cached = as_count(figures.get("cacheReadInputTokens"))
    written = as_count(figures.get("cacheWriteInputTokens"))
    if prompt + output != as_count(figures.get("totalTokens")) or prompt < cached + written:
        prompt += cached + written
    scale = estimated_scale(figures)
    return Usage(before, prompt, output, scale, cached, written) if prompt else None
