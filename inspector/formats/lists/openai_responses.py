"""OpenAI's Responses API, as SDKs, the Agents SDK and NeMo Gym save it (observed in 2025-2026).

https://platform.openai.com/docs/api-reference/responses

The items may be the whole file, one to a line, or lie in a request, a response or a listing; a
file may hold one such holder to a line. Traps: a listing is newest first unless asked otherwise;
NeMo Gym's usage is the sum over a run, not the size of a request; `previous_response_id` means
that the history is on the server.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from msgspec import structs

from inspector.errors import InspectorError
from inspector.formats.dialects.responses_edits import (
    bereft_of_reasoning,
    compaction_remarks,
    estimated_request,
    failed_outputs,
    item_path,
    items_patch,
    last_reply,
    text_block,
    text_message,
)
from inspector.formats.dialects.responses_holders import Holder, find_holders, has_own_items
from inspector.formats.dialects.responses_items import (
    COMPACTIONS,
    NEEDS_ID,
    ItemReader,
    item_type,
    response_numbers,
)
from inspector.formats.kit.billing import web_searches_in, with_billing
from inspector.formats.kit.builder import Origin, PartBuilder, Slot
from inspector.formats.kit.copy_edits import place_within
from inspector.formats.kit.corrections import correct
from inspector.formats.kit.text_tools import link_text_results
from inspector.formats.kit.usage import estimate_mark, read_usage
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import JsonObject, JsonPath, as_object, as_text, dumps
from inspector.model.overlay import Replace, Rewrite
from inspector.model.part import Kind, Part, Placement, Presence
from inspector.model.session import Compaction, Session, Source, Usage

NAME = "openai-responses"
TITLE = "OpenAI Responses"
# NeMo Gym's record of the exact tokens, which would keep the text that was cut.
_TOKEN_KEYS = ("prompt_token_ids", "generation_token_ids", "generation_log_probs")


def score(document: Document) -> int:
    holders = find_holders(document)
    if any(map(has_own_items, holders)):
        return 66
    # Plain messages are ours only where they lie under one of this API's keys.
    return 33 if any(holder.is_api_object for holder in holders) else 0


def read(document: Document) -> Session:
    holders = find_holders(document)
    if not holders:
        raise InspectorError(f"it holds no list of items, so it is not {TITLE}")
    chosen = document.options.conversation
    if not 0 <= chosen < len(holders):
        raise InspectorError(f"it has no conversation {chosen + 1}")
    holder, builder = holders[chosen], PartBuilder()
    _read_preamble(builder, holder)
    compactions = _read_items(builder, holder)
    model = as_text(holder.field("model")[1]) or None
    usage = _usage(builder, holder, model)
    builder.finish()
    return Session(
        format=NAME,
        format_title=TITLE,
        parts=tuple(builder.parts),
        source=_ResponsesSource(document.records, holder, builder),
        model=model,
        usage=() if holder.is_whole_run else usage,
        history_usage=usage if holder.is_whole_run else (),
        compactions=tuple(compactions),
        warnings=(*_warnings(holder), *builder.stranger_warnings(TITLE)),
        continues_on_server=_continues_on_server(holder),
        conversations=tuple(each.label for each in holders) if len(holders) > 1 else (),
        conversation=chosen,
    )


def _read_preamble(builder: PartBuilder, holder: Holder) -> None:
    path, instructions = holder.field("instructions")
    if instructions and (text := as_text(instructions) or dumps(instructions)).strip():
        builder.add(Origin("instructions", "system"), Kind.SYSTEM, text, Slot((path,)), fixed=True)
    path, tools = holder.field("tools")
    builder.add_tool_definitions("tools", tools, path)
    if holder.prompt:
        path, prompt = holder.prompt
        builder.add(Origin("input", "user"), Kind.USER, prompt, Slot((path,), path))


def _read_items(builder: PartBuilder, holder: Holder) -> list[Compaction]:
    reader, compactions = ItemReader(builder), []
    items = [as_object(item) for _, item in holder.items]
    numbers = response_numbers(items)
    reply: list[Part] = []
    for position, (path, value) in enumerate(holder.items):
        first, kind = len(builder.parts), item_type(items[position])
        parts = reader.read(value, path, f"i{position}", Presence.LIVE, numbers[position])
        role = items[position].get("role")
        if reply and role == "user":
            link_text_results(builder, reply, parts, always_output=False)
        reply = parts if role == "assistant" else []
        if kind in COMPACTIONS:
            compactions.append(Compaction(first))
        elif kind in NEEDS_ID and items[position].get("id"):
            builder.revise(first, placement=Placement.AFTER_REASONING)
    return compactions


def _usage(builder: PartBuilder, holder: Holder, model: str | None) -> tuple[Usage, ...]:
    recorded = holder.field("usage")[1]
    usage = read_usage(recorded, last_reply(builder.parts).start, model)
    if usage and not usage.estimated_at_scale:
        paths = (slot.holders[0] for slot in builder.slots)
        output = (index for index, path in enumerate(paths) if path[:-1] == holder.output_path)
        usage = read_usage(recorded, next(output, len(builder.parts)), model)
    if usage is None:
        return ()
    written = [as_object(item) for path, item in holder.items if path[:-1] == holder.output_path]
    terms = {key: holder.field(key)[1] for key in ("created_at", "service_tier")}
    in_files = sum(item.get("type") == "file_search_call" for item in written)
    usage = structs.replace(usage, web_searches=web_searches_in(written), file_searches=in_files)
    return (with_billing(usage, terms),)


def _continues_on_server(holder: Holder) -> bool:
    return bool(holder.field("previous_response_id")[1] or holder.field("conversation")[1])


def _warnings(holder: Holder) -> Iterator[str]:
    if _continues_on_server(holder):
        yield "Earlier turns are stored on the server, so they can be neither shown nor pruned."
    if holder.field("has_more")[1] is True:
        yield "This is one page of a longer listing."


@dataclass(frozen=True, slots=True)
class _ResponsesSource(Source):
    records: Records
    holder: Holder
    builder: PartBuilder

    def raw(self, index: int) -> str:
        return dumps(self.records.value_at(item_path(self.builder, index)), indent=True)

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        lookup = self.records.lookup()
        patch = items_patch(self.builder, rewrite.overlay, lookup)
        self._respell_replies(patch, rewrite)
        correct(patch, self.builder.slots, rewrite, lookup)
        for path, output in failed_outputs(self.builder, rewrite, lookup):
            self._insert(patch, path, output, after=True)
        self._insert_texts(patch, rewrite)
        if rewrite.overlay or rewrite.insertions or rewrite.answers:
            self._refresh(patch, rewrite)
        self.records.write(file, patch)
        return tuple(compaction_remarks(self.builder.parts, rewrite))

    def _respell_replies(self, patch: Patch, rewrite: Rewrite) -> None:
        """Gives each reply that loses its id the form that needs none: one text to a message."""
        builder, items = self.builder, dict(self.holder.items)
        replies: dict[JsonPath, list[Part]] = {}
        for part in bereft_of_reasoning(builder.parts, rewrite.overlay):
            if not rewrite.drops(part.index):
                replies.setdefault(item_path(builder, part.index), []).append(part)
        for path, parts in replies.items():
            item = as_object(items.get(path))
            if not item.get("id") or any(part.kind is not Kind.ASSISTANT for part in parts):
                continue
            changes = (rewrite.overlay.get(part.index, part) for part in parts)
            first, *others = (new.text for new in changes if isinstance(new, Replace | Part))
            patch.set((*path, "content"), first)
            patch.delete((*path, "status"))
            fields = {key: item[key] for key in ("type", "role", "phase") if key in item}
            for text in others:
                self._insert(patch, path, fields | {"content": text}, after=True)

    def _insert(self, patch: Patch, path: JsonPath, item: Any, *, after: bool) -> None:
        newest_first = self.holder.newest_first
        gap = patch.at((*path[:-1], int(path[-1]) + (after != newest_first)))
        gap.add_ahead(dumps(item), ahead_of_others=newest_first)

    def _insert_texts(self, patch: Patch, rewrite: Rewrite) -> None:
        """Adds the note and the trail's lines.

        Each joins the item ahead of it, so that it lies in the input rather than the output.
        """
        builder, holder = self.builder, self.holder
        paths = {path for path, _ in holder.items}
        listed = [p.index for p in builder.parts if item_path(builder, p.index) in paths]
        leading: list[JsonObject] = []
        for insertion in rewrite.insertions:
            message = text_message(insertion.text)
            if place := place_within(builder, rewrite, insertion.before):
                patch.insert_before(place, text_block(insertion.text))
            elif ahead := bisect_left(listed, insertion.before):
                path = item_path(builder, listed[ahead - 1])
                is_own = ahead < len(listed) and path == item_path(builder, listed[ahead])
                self._insert(patch, path, message, after=not is_own)
            elif holder.items:
                self._insert(patch, holder.items[0][0], message, after=False)
            else:
                leading.append(message)
        if leading and holder.prompt:
            path, prompt = holder.prompt
            patch.set(path, [text_message(prompt), *leading])

    def _refresh(self, patch: Patch, rewrite: Rewrite) -> None:
        """Brings up to date all that describes the items or repeats them."""
        holder = self.holder
        for path, item in holder.items:
            for key in filter(as_object(item).get, _TOKEN_KEYS):
                patch.set((*path, key), [])
        path, stale = holder.field("usage")
        if stale and not holder.is_whole_run:
            prompt, output = estimated_request(self.builder.parts, rewrite)
            usage = {
                "input_tokens": prompt,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": output,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": prompt + output,
            }
            patch.set(path, usage | estimate_mark(rewrite.scale))
        path, repeated = holder.field("output_text")
        changed = {item_path(self.builder, index)[:-1] for index in rewrite.overlay}
        if repeated and holder.output_path in changed:
            patch.delete(path)
