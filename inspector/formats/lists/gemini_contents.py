"""Gemini's `contents`: a request body, a bare list, or a checkpoint that Gemini CLI saved.

Traps: the first call of each step in the current turn needs a signature, which may lie on the
thought ahead of it; Vertex refuses unknown fields, so a content gets no key of ours.
https://ai.google.dev/gemini-api/docs/thought-signatures
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import IO, Any

from inspector.errors import InspectorError
from inspector.formats.dialects.gemini_parts import (
    STAND_IN_SIGNATURE,
    GeminiParts,
    failed_response,
    located,
    member,
    spelled,
    text_of,
)
from inspector.formats.kit.billing import epoch_seconds
from inspector.formats.kit.builder import Origin
from inspector.formats.kit.copy_edits import place_within
from inspector.formats.kit.message_list import is_list_of
from inspector.formats.kit.usage import estimate_mark, estimated_scale
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records, ValueAt
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_count,
    as_list,
    as_object,
    as_text,
    dig,
    dumps,
    parse,
)
from inspector.model.faults import Fault, FaultKind
from inspector.model.labels import one_line
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Part
from inspector.model.session import Session, Source, Usage

NAME = "gemini-contents"
TITLE = "Gemini contents"
# A checkpoint names no model, yet the family decides how it counts and how signatures behave.
_FAMILY = "gemini"
_LIST_PATHS: tuple[JsonPath, ...] = (
    (),
    ("contents",),
    ("clientHistory",),
    ("history",),
    ("request", "contents"),
)
_ROLES = {"model": "assistant", "system": "system"}
# Other libraries' messages have `parts` too, and tag each one.
_FOREIGN_TAGS = frozenset({"type", "kind", "part_kind"})


@dataclass(frozen=True, slots=True)
class _Conversation:
    contents: list[Any]
    path: JsonPath
    """Empty when each content is a record of its own."""


def _is_content(value: Any) -> bool:
    fields = as_object(value)
    parts = fields.get("parts")
    return (
        parts is not None
        and "kind" not in fields
        and fields.get("role") in ("user", "model", "function", "tool", "system", None)
        and _FOREIGN_TAGS.isdisjoint(as_object(parts[0] if as_list(parts) else parts))
    )


def _holds_contents(value: Any) -> bool:
    return is_list_of(value, _is_content)


def _conversations(document: Document) -> Iterator[_Conversation]:
    if _holds_contents(document.values):
        yield _Conversation(document.values, ())
        return
    for position, value in enumerate(document.values):
        path = next((path for path in _LIST_PATHS if _holds_contents(dig(value, path))), None)
        if path is not None:
            yield _Conversation(dig(value, path), (position, *path))


def score(document: Document) -> int:
    return 65 if next(_conversations(document), None) else 0


def read(document: Document) -> Session:
    found = list(_conversations(document))
    if not found:
        raise InspectorError(f"it holds no list of contents, so it is not {TITLE}")
    chosen = min(document.options.conversation, len(found) - 1)
    contents, path = found[chosen].contents, found[chosen].path
    body = as_object(dig(document.values, path[:-1]))
    record = as_object(dig(document.values, path[:1]))
    gemini = GeminiParts(sends_thoughts=True)
    _read_preamble(gemini, body, path[:-1])
    _read_contents(gemini, contents, path)
    _hold_step_signatures(gemini)
    model = as_text(body.get("model") or record.get("model")).removeprefix("models/") or _FAMILY
    usage_path = _usage_path(record, path[:1])
    response = as_object(dig(document.values, usage_path[:-1])) if usage_path else {}
    usage = _usage(response, len(gemini.builder.parts), model)
    gemini.builder.finish()
    return Session(
        format=NAME,
        format_title=TITLE,
        parts=tuple(gemini.builder.parts),
        source=ContentsSource(document.records, gemini, (*path, len(contents)), usage_path),
        model=model,
        usage=(usage,) if usage.prompt_tokens else (),
        warnings=gemini.builder.stranger_warnings(TITLE),
        file_faults=tuple(fault for fault, _ in gemini.builder.blank_blocks),
        conversations=tuple(map(_opening_line, found)) if len(found) > 1 else (),
        conversation=chosen,
    )


def _opening_line(conversation: _Conversation) -> str:
    parts = (part for c in conversation.contents for part, _ in located(dig(c, ("parts",)), ()))
    return one_line(next(filter(None, map(text_of, parts)), "No text"), 80)


def _read_preamble(gemini: GeminiParts, body: JsonObject, body_path: JsonPath) -> None:
    # The SDKs keep these in `config`; the REST body has them at its top.
    for holder, path in (body, body_path), (as_object(body.get("config")), (*body_path, "config")):
        key = spelled(holder, "systemInstruction")
        instruction, place = holder.get(key), (*path, key)
        if "parts" in as_object(instruction):
            instruction, place = holder[key]["parts"], (*place, "parts")
        gemini.read(Origin("system", "system"), ((*path, key),), located(instruction, place))
        gemini.builder.add_tool_definitions("tools", holder.get("tools"), (*path, "tools"))


def _read_contents(gemini: GeminiParts, contents: list[Any], list_path: JsonPath) -> None:
    builder, response = gemini.builder, None
    for position, content in enumerate(contents):
        path = (*list_path, position)
        role = _ROLES.get(as_text(as_object(content).get("role")), "user")
        # A streamed reply is stored as one content for each chunk.
        response = None if role != "assistant" else position if response is None else response
        origin = Origin(f"m{position}", role, response=response)
        if not _is_content(content):
            builder.add_stranger(origin, content, path)
            continue
        parts = located(content["parts"], (*path, "parts"))
        near = max(len(builder.parts) - 1, 0)
        gemini.read(origin, (path,), parts)
        blanks = [place for part, place in parts if part in ("", {}, {"text": ""})]
        for place in blanks if parts else [path]:
            what = f"Content {position + 1} has an empty part or none, which Gemini may refuse"
            builder.blank_blocks.append((Fault(FaultKind.EMPTY_BLOCK, what, near=near), place))


def _hold_step_signatures(gemini: GeminiParts) -> None:
    """Keeps the signatures that Gemini requires from being cut.

    In the current turn, a step's only signature must stay, even when a thought carries it.
    """
    parts = gemini.builder.parts
    turn_start = max((part.index for part in parts if part.kind is Kind.USER), default=0)
    for step in _steps(parts[turn_start:]):
        calls = [part for part in step if part.kind is Kind.TOOL_CALL]
        if calls and not calls[0].sealed_chars:
            for part in step:
                if part.sealed_chars:
                    gemini.builder.revise(part.index, fixed=True)


def _steps(parts: list[Part]) -> list[list[Part]]:
    runs = groupby(parts, key=lambda part: part.response)
    return [list(step) for response, step in runs if response is not None]


def _usage_path(record: JsonObject, record_path: JsonPath) -> JsonPath | None:
    for holder, path in (record, ()), (as_object(record.get("response")), ("response",)):
        if member(holder, "usageMetadata"):
            return (*record_path, *path, spelled(holder, "usageMetadata"))
    return None


def _usage(response: JsonObject, before: int, model: str) -> Usage:
    figures = as_object(member(response, "usageMetadata"))
    prompt, cached, answer, thoughts = (
        as_count(member(figures, f"{name}TokenCount"))
        for name in ("prompt", "cachedContent", "candidates", "thoughts")
    )
    first = as_object(dig(response, ("candidates", 0)))
    queries = as_list(member(as_object(member(first, "groundingMetadata")), "webSearchQueries"))
    searches, scale = sum(map(bool, queries)), estimated_scale(figures)
    traffic = as_text(member(figures, "trafficType")).partition("ON_DEMAND_")[2]
    return Usage(
        before,
        prompt,
        answer + thoughts,
        scale,
        cached,
        model=model,
        # Gemini 2 charges for a grounded prompt, and later models for each query.
        web_searches=min(searches, 1) if "gemini-2" in model else searches,
        sent_at=epoch_seconds(member(response, "createTime")),
        service_tier=(traffic or as_text(member(figures, "serviceTier"))).lower(),
    )


@dataclass(frozen=True, slots=True)
class ContentsSource(Source):
    records: Records
    gemini: GeminiParts
    end: JsonPath
    """The position just past the last content."""
    usage_path: JsonPath | None

    def raw(self, index: int) -> str:
        return dumps(self.records.value_at(self._holders(index)[0]), indent=True)

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        patch = self.gemini.patch_for(rewrite)
        value_at = self.records.lookup()
        self._answer(patch, rewrite, value_at)
        for insertion in rewrite.insertions:
            part = {"text": insertion.text}
            if place := place_within(self.gemini.builder, rewrite, insertion.before):
                patch.insert_before(place, part)
            else:
                content = {"role": "user", "parts": [part]}
                patch.insert_before(self._content_at(insertion.before), content)
        if self.usage_path:
            stale = as_object(value_at(self.usage_path))
            keys = (spelled(stale, "promptTokenCount"), spelled(stale, "totalTokenCount"))
            fresh = dict.fromkeys(keys, rewrite.context_before[-1])
            patch.set(self.usage_path, fresh | estimate_mark(rewrite.scale))
        remarks = self._stand_in_for_signatures(patch, rewrite, value_at)
        self._join_model_turns(patch, value_at)
        self.records.write(file, patch)
        return remarks

    def _join_model_turns(self, patch: Patch, value_at: ValueAt) -> None:
        """Joins the model's contents that a cut has brought together.

        A turn with a call is refused unless it follows a user's turn or a turn of results.
        """
        *list_path, count = self.end
        edits = patch.at(tuple(list_path))
        roles = {self._holders(part.index)[0]: part.role for part in self.gemini.builder.parts}
        runs: list[list[JsonPath]] = [[]]
        for position in range(int(count)):
            path, edit = (*list_path, position), edits.children.get(position) or Patch()
            if edit.inserted_before or not (edit.deleted or roles.get(path) == "assistant"):
                runs.append([])
            if not edit.deleted and roles.get(path) == "assistant":
                runs[-1].append(path)
        for run in runs:
            if run and int(run[-1][-1]) - int(run[0][-1]) >= len(run):
                kept = [parse(patch.at(path).apply(dumps(value_at(path)))) for path in run]
                parts = [part for content in kept for part, _ in located(content["parts"], ())]
                patch.set((*run[0], "parts"), parts)
                for path in run[1:]:
                    patch.delete(path)

    def _holders(self, index: int) -> tuple[JsonPath, ...]:
        return self.gemini.builder.slots[index].holders

    def _content_at(self, index: int) -> JsonPath:
        return self._holders(index)[0] if index < len(self.gemini.builder.parts) else self.end

    def _answer(self, patch: Patch, rewrite: Rewrite, value_at: ValueAt) -> None:
        """Adds the failed results for unanswered calls.

        All the results of a step must lie in one content, in the order of their calls.
        """
        parts = self.gemini.builder.parts
        results = {p.call: p.index for p in reversed(parts) if p.response is None and p.tool}
        for step in _steps(parts):
            calls = [part.index for part in step if part.kind is Kind.TOOL_CALL]
            answered = [c for c in calls if c in results and not rewrite.drops(results[c])]
            added = {
                call: _failure(value_at(self._holders(call)[-1]), rewrite.answers[call])
                for call in calls
                if call in rewrite.answers
            }
            if added and not answered:
                content = {"role": "user", "parts": list(added.values())}
                patch.insert_before(self._content_at(step[-1].index + 1), content)
                continue
            for call, failure in added.items():
                later = next((other for other in answered if other > call), None)
                *holder, position = self._holders(results[later or answered[-1]])[1]
                if isinstance(position, int):
                    patch.insert_before((*holder, position + (later is None)), failure)
                else:
                    lone = value_at((*holder, position))
                    patch.set((*holder, position), [lone, *added.values()])

    def _stand_in_for_signatures(
        self, patch: Patch, rewrite: Rewrite, value_at: ValueAt
    ) -> tuple[str, ...]:
        """Gives a stand-in signature to each step that loses its signed call.

        Only the first of parallel calls is signed, and a signature may not move to another.
        """
        remarks: tuple[str, ...] = ()
        for step in _steps(self.gemini.builder.parts):
            calls = [part for part in step if part.kind is Kind.TOOL_CALL]
            first = next((call for call in calls if not rewrite.drops(call.index)), None)
            if first is None or first is calls[0] or first.sealed_chars:
                continue
            dropped = value_at(self._holders(calls[0].index)[-1])
            if member(dropped, "thoughtSignature"):
                key = spelled(dropped, "thoughtSignature")
                patch.set((*self._holders(first.index)[-1], key), STAND_IN_SIGNATURE)
                remarks = ("A call whose signed sibling was cut has Gemini's stand-in signature.",)
        return remarks


def _failure(call: JsonObject, text: str) -> JsonObject:
    key = "functionResponse" if "functionCall" in call else "function_response"
    return {key: failed_response(member(call, "functionCall"), text)}
