"""Harbor's Agent Trajectory Interchange Format: a record of a run, which no agent resumes.

Observed: ATIF-v1.5 to v1.7. https://github.com/laude-institute/harbor/tree/main/docs/rfcs

Traps: a step holds its calls and their results; most results name no call, and one may answer
several; step ids must count up from 1; unknown keys are refused outside `extra`; the token ids in
`metrics` spell out the whole prompt; the steps ahead of a summarisation stay in the file.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from glob import escape
from typing import Any

from inspector.formats.kit.billing import with_billing
from inspector.formats.kit.builder import Origin, Slot
from inspector.formats.kit.content import ContentReader
from inspector.formats.kit.copy_edits import place_within, texts_by_place
from inspector.formats.kit.list_source import (
    Answers,
    ListSource,
    UsageEstimate,
    call_id_of,
    is_emptied,
    put,
)
from inspector.formats.kit.message_list import MessageList, blocks_of, find_lists
from inspector.formats.kit.text_copies import removed, scrubbed
from inspector.formats.kit.text_tools import text_as_call
from inspector.formats.kit.usage import estimate_mark, estimated_scale
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_count,
    as_object,
    as_text,
    dig,
    dumps,
    parse,
)
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Compaction, Session, SubagentRun, Usage

NAME = "atif"
TITLE = "ATIF trajectory"
_ROLES = {"system": "system", "user": "user", "agent": "assistant"}
# Before version 1.7 gave it a field, Terminus marked a summarisation only in words.
_TERMINUS_HANDOFF = "Performed context summarization"
_RESULTS: JsonPath = ("observation", "results")
# A trajectory may point only at files beside it or below.
_NEIGHBOUR = re.compile(r"(?:\w[\w.-]*/)*\w[\w.-]*")


def score(document: Document) -> int:
    return 80 if find_lists(document, _Trajectory.is_message) else 0


def read(document: Document) -> Session:
    session, path = _Trajectory.session_in(document), document.options.path
    if path and isinstance(session.source, _Trajectory):
        named = session.source.subagent_files
        runs = (SubagentRun(part, path.parent, (escape(name),)) for part, name in named)
        return replace(session, subagent_runs=tuple(runs))
    return session


def _replaces_context(step: Any) -> bool:
    return dig(step, ("source",)) == "system" and (
        dig(step, ("extra", "context_management", "boundary")) == "replace"
        or as_text(step.get("message")).startswith(_TERMINUS_HANDOFF)
    )


class _Trajectory(ListSource):
    name, title = NAME, TITLE

    def __init__(self, records: Records, found: MessageList) -> None:
        super().__init__(records, found)
        steps = found.messages
        self._boundaries = [n for n, step in enumerate(steps) if _replaces_context(step)]
        spoken = (n for n, step in enumerate(steps) if dig(step, ("source",)) != "system")
        self._task = next(spoken, len(steps))
        self.subagent_files: list[tuple[int, str]] = []
        """Each with the part that started it."""

    @staticmethod
    def is_message(fields: JsonObject) -> bool:
        return "step_id" in fields and as_text(fields.get("source")) in _ROLES

    def read_preamble(self) -> None:
        agent = as_object(self.found.body.get("agent"))
        self.model = as_text(agent.get("model_name")) or None
        path = (*self.found.body_path, "agent", "tool_definitions")
        self.builder.add_tool_definitions("tools", agent.get("tool_definitions"), path)

    def read_message(self, position: int, message: JsonObject) -> None:
        path, first = self.path_of(position), len(self.builder.parts)
        role = _ROLES[message["source"]]
        is_opening = position <= self._task and role != "assistant"
        is_live = is_opening or position >= max(self._boundaries, default=0)
        presence = Presence.LIVE if is_live else Presence.COMPACTED
        origin = Origin(f"m{position}", role, presence, position if role == "assistant" else None)
        reader = self.reader(origin, path)
        reader.text_kind = self._kind_at(position, role)
        if as_text(message.get("reasoning_content")).strip():
            slot = Slot((path, (*path, "reasoning_content")))
            self.builder.add(origin, Kind.REASONING, message["reasoning_content"], slot)
        reader.read(message.get("message"), (*path, "message"))
        calls = [
            self._read_call(origin, call, (*path, "tool_calls", number))
            for number, call in enumerate(blocks_of(message, "tool_calls"))
        ]
        if role == "assistant":
            self._read_metrics(position, message, first)
        self._read_results(reader, message, calls, first)
        if position in self._boundaries:
            self.compactions.append(Compaction(first))
        for part in self.builder.parts[first:]:
            # Without the boundary, all that it hides would count again.
            if position in self._boundaries:
                self.builder.revise(part.index, fixed=True)
            if extra := message.get("extra"):
                self.followers[part.index].append(scrubbed(extra, (*path, "extra"), part.text))

    def read_stranger(self, position: int, value: Any) -> None:
        # Its id changes in a copy, so that is no part of its text.
        if isinstance(value, dict):
            value = {key: member for key, member in value.items() if key != "step_id"}
        super().read_stranger(position, value)

    def _kind_at(self, position: int, role: str) -> Kind | None:
        if role == "user" and position - 1 in self._boundaries:
            handoff = as_text(self.found.messages[position - 1].get("message"))
            return Kind.SUMMARY if handoff.startswith(_TERMINUS_HANDOFF) else None
        return Kind.INJECTED if role == "system" and position > self._task else None

    def _read_call(self, origin: Origin, call: JsonObject, at: JsonPath) -> Part:
        slot = Slot((at[:-2], at[:-1], at), (*at, "arguments"))
        name, call_id = call.get("function_name"), call.get("tool_call_id")
        part = self.add_call(origin, name, call_id, call.get("arguments"), slot)
        self.followers[part.index].append(removed((*at[:-2], "extra", "raw_arguments")))
        return part

    def _read_results(
        self, reader: ContentReader, step: JsonObject, calls: list[Part], first: int
    ) -> None:
        path, results = reader.holders[0], blocks_of(as_object(step.get("observation")), "results")
        named = [as_text(result.get("source_call_id")) for result in results]
        answered = set(named)
        waiting = [call for call in calls if call_id_of(call) not in answered]
        if "" in named and named.count("") != len(waiting):
            # One screen of output for a batch of commands: they stand or fall together.
            for call in waiting[1:]:
                self.builder.revise(call.index, call=waiting[0].index)
            waiting = waiting[:1]
        written = None
        if not calls and reader.origin.response is not None and any(map(_has_content, results)):
            written = text_as_call(self.builder, self.builder.parts[first:])
        origin = reader.origin.of_result()
        for number, result in enumerate(results):
            at, start = (*path, *_RESULTS, number), len(self.builder.parts)
            output = self.reader(origin, path, at[:-2], at)
            if calls and not named[number]:
                call = waiting.pop(0) if len(waiting) > 1 else (waiting or calls)[0]
                self.builder.begin_result_of(call)
                output = output.answering(call_id_of(call))
            elif named[number] or (written and _has_content(result)):
                self.builder.begin_result(origin, named[number], may_repeat=True)
                output = output.answering(named[number])
            else:
                is_summary = _replaces_context(step)
                output = replace(output, text_kind=Kind.SUMMARY if is_summary else Kind.INJECTED)
            output.read(result.get("content"), (*at, "content"))
            self._note_subagents(result, first)
            for part in self.builder.parts[start:]:
                if written:
                    self.builder.revise(part.index, tool=written.tool, call=written.index)
                if extra := result.get("extra"):
                    self.followers[part.index].append(scrubbed(extra, (*at, "extra"), part.text))

    def _note_subagents(self, result: JsonObject, first: int) -> None:
        if not (references := blocks_of(result, "subagent_trajectory_ref")):
            return
        step, call_id = self.builder.parts[first:], as_text(result.get("source_call_id"))
        starters = [part for part in step if call_id and call_id_of(part) == call_id] or step
        for reference in references:
            name = as_text(reference.get("trajectory_path"))
            if starters and _NEIGHBOUR.fullmatch(name):
                self.subagent_files.append((starters[0].index, name))

    def _read_metrics(self, position: int, step: JsonObject, first: int) -> None:
        model = as_text(step.get("model_name")) or None
        self.model = model or self.model
        if metrics := as_object(step.get("metrics")):
            keys = ("prompt_tokens", "completion_tokens", "cached_tokens")
            prompt, output, cached = (as_count(metrics.get(key)) for key in keys)
            extra = as_object(metrics.get("extra"))
            written = as_count(extra.get("cache_creation_input_tokens"))
            usage = Usage(first, prompt, output, estimated_scale(extra), cached, written, model)
            self.record_request(
                position, first, with_billing(usage, extra, step) if prompt else None
            )

    def user_message(self, text: str, message_id: str) -> JsonObject:
        return {"source": "user", "message": text}

    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None:
        step, path = self.found.messages[position], self.path_of(position)
        results = [{"source_call_id": call_id_of(call), "content": text} for call, text in answers]
        stored = dig(step, _RESULTS)
        if patch.at((*path, "observation")).deleted:
            patch.set((*path, "observation"), {"results": results})
        elif isinstance(stored, list):
            for result in results:
                patch.insert_before((*path, *_RESULTS, len(stored)), result)
        else:
            put(patch, step, path, _RESULTS, results)

    def restate_usage(self, patch: Patch, position: int, estimate: UsageEstimate | None) -> None:
        cost = dig(self.found.messages[position], ("metrics", "cost_usd"))
        metrics = {} if cost is None else {"cost_usd": cost}
        if estimate:
            metrics |= {"prompt_tokens": estimate.prompt, "completion_tokens": estimate.output}
            metrics["extra"] = estimate_mark(estimate.scale)
        patch.set((*self.path_of(position), "metrics"), metrics)

    def mend(self, patch: Patch, rewrite: Rewrite) -> None:
        for position, step in self.touched(rewrite):
            path = (*self.path_of(position), "message")
            if is_emptied(patch, path, step.get("message")):
                patch.set(path, "")
        if "session_id" in self.found.body:
            patch.set((*self.found.body_path, "session_id"), rewrite.new_id)

    def insert_texts(self, patch: Patch, rewrite: Rewrite, ids: Iterator[str]) -> None:
        """Numbers the steps as well, since each new one moves all that follow."""
        added, steps, count = self._added_steps(patch, rewrite, ids), self.found.messages, 0
        for position in range(len(steps) + 1):
            path = self.path_of(position)
            for step in added.get(position, ()):
                count += 1
                patch.insert_before(path, {"step_id": count, **step})
            if dig(steps, (position, "step_id")) is not None and not patch.at(path).deleted:
                count += 1
                patch.set((*path, "step_id"), count)
        total: JsonPath = ("final_metrics", "total_steps")
        if dig(self.found.body, total) is not None and (rewrite.overlay or added):
            patch.set((*self.found.body_path, *total), count)

    def _added_steps(
        self, patch: Patch, rewrite: Rewrite, ids: Iterator[str]
    ) -> dict[int, list[JsonObject]]:
        """The steps to add, by the position that they go ahead of."""
        added: dict[int, list[JsonObject]] = {}
        for index, texts in texts_by_place(rewrite.insertions, int).items():
            position = max(0, self.position_of(index))
            place = place_within(self.builder, rewrite, index)
            if place and place[-2] == "message":
                self.insert_within(patch, place, texts)
                continue
            steps = [self.user_message(text, next(ids)) for text in texts]
            if place:
                steps += self._moved_results(patch, place)
            added.setdefault(position + bool(place), []).extend(steps)
        return added

    def _moved_results(self, patch: Patch, first: JsonPath) -> list[JsonObject]:
        """Moves results into steps of their own.

        An observation that answers no call gets a step of its own, so that text can precede.
        """
        results, edits = self.stored_at(first[:-1]), patch.at(first[:-1])
        moved = []
        for number in range(int(first[-1]), len(results)):
            if not (edit := edits.at((number,))).deleted:
                moved.append(parse(edit.apply(dumps(results[number]))))
            edit.deleted = True
        step = {"source": "system", "message": "", "observation": {"results": moved}}
        return [step] if moved else []


def _has_content(result: JsonObject) -> bool:
    return bool(result.get("content"))
