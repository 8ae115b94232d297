"""Writes a copy that Claude Code resumes: the live chain alone, relinked, under a new id."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import dropwhile, pairwise
from typing import IO

from inspector.formats.agents.claude_code.belongings import belongings_of
from inspector.formats.agents.claude_code.envelope import Envelope
from inspector.formats.agents.claude_code.folders import copy_path
from inspector.formats.kit.builder import PartBuilder
from inspector.formats.kit.copy_edits import dropped_tail, fresh_ids, overlay_patch, place_within
from inspector.formats.kit.corrections import correct
from inspector.formats.kit.usage import history_remarks, usage_like
from inspector.jsonfile.patcher import patched_record
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import JsonObject, dumps, parse
from inspector.model.belongings import Belonging, Destination
from inspector.model.overlay import DROP, Rewrite
from inspector.model.part import Kind, Presence
from inspector.model.session import Installation, Source

# These point into the original or repeat its text, and the agent needs none of them.
_LEFT_BEHIND = ("last-prompt", "queue-operation", "api-request", "bridge-session", "summary")
_COPIED_KEYS = (
    "isSidechain",
    "userType",
    "entrypoint",
    "cwd",
    "version",
    "gitBranch",
    "timestamp",
)


@dataclass(frozen=True, slots=True)
class ClaudeCodeSource(Source):
    records: Records
    chain: list[int]
    state: list[int]
    """The records off the chain that a copy keeps."""
    envelopes: Mapping[int, Envelope]
    """By position, for the chain and the state."""
    builder: PartBuilder
    working_folder: str | None

    def raw(self, index: int) -> str:
        return dumps(parse(self.records[self.position_of(index)]), indent=True)

    def position_of(self, index: int) -> int:
        return int(self.builder.slots[index].holders[0][0])

    def required_name(self, new_id: str) -> str:
        # Given any other name, the agent carries on in a new file beside it.
        return f"{new_id}.jsonl"

    def resume_arguments(self, path: str) -> tuple[str, ...]:
        return ("claude", "--resume", path)

    def installation(self, new_id: str, environment: Mapping[str, str]) -> Installation:
        path = copy_path(environment, self.working_folder, self.required_name(new_id))
        return Installation(path, ("claude", "--resume", new_id))

    def belongings(self, destination: Destination) -> Iterable[Belonging]:
        return belongings_of(destination)

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        copy = _Copy(self, rewrite)
        for line in copy.lines():
            file.write(line + b"\n")
        return tuple(copy.remarks())


class _Copy:
    def __init__(self, source: ClaudeCodeSource, rewrite: Rewrite) -> None:
        self.source, self.rewrite = source, rewrite
        self.end = len(source.records)
        self.envelopes = source.envelopes
        self.ids = fresh_ids(rewrite.new_id, {record.uuid for record in self.envelopes.values()})
        builder = source.builder
        left_out = {**dict.fromkeys(self._unsent(), DROP), **rewrite.overlay}
        self.patch = overlay_patch(builder.slots, left_out, builder.blank_blocks)
        correct(self.patch, builder.slots, rewrite, source.records.lookup())
        for position in filter(
            self.envelopes.__contains__, map(source.position_of, rewrite.overlay)
        ):
            if (copies := self.envelopes[position].display_copies) and self._survives(position):
                for key in copies:
                    self.patch.delete((position, key))
        self._drop_lone_handovers()
        self._replace_usage()
        self._end_early()
        self.open_goal = self._has_open_goal()

    def _drop_lone_handovers(self) -> None:
        """Drops the marks of a fallback from the responses of which nothing else stays."""
        lines = [(at, self.envelopes[at]) for at in self.source.chain]
        if handovers := [(at, line) for at, line in lines if line.is_handover]:
            kept = {e.response for at, e in lines if not e.is_handover and self._survives(at)}
            for position, line in handovers:
                if line.response not in kept:
                    self.patch.delete((position,))

    def _end_early(self) -> None:
        """Drops the records that follow a cut-off.

        The timings, notices and goals of turns that are cut off would still take effect.
        """
        source = self.source
        if tail := dropped_tail(source.builder.parts, self.rewrite.overlay):
            first = source.position_of(tail[0].index)
            for position in dropwhile(first.__ne__, source.chain):
                record = self.envelopes[position]
                if record.type == "system" or record.is_goal_met is not None:
                    self.patch.delete((position,))

    def _has_open_goal(self) -> bool:
        goals = (
            at for at in reversed(self.source.chain) if self.envelopes[at].is_goal_met is not None
        )
        last = next(filter(self._survives, goals), None)
        return last is not None and not self.envelopes[last].is_goal_met

    def _kept_state(self) -> list[int]:
        """The positions of the records off the chain that the copy keeps.

        The start of a call is recorded with its input, so that goes when the call is cut.
        """
        calls = (p for p in self.source.builder.parts if p.live and p.kind is Kind.TOOL_CALL)
        whole = {p.tool.call_id for p in calls if p.tool and p.index not in self.rewrite.overlay}
        whole.add("")
        return [at for at in self.source.state if self.envelopes[at].started_call in whole]

    def _unsent(self) -> Iterator[int]:
        for part in self.source.builder.parts:
            if part.presence is Presence.NOT_SENT and part.index not in self.rewrite.answers:
                yield part.index

    def lines(self) -> Iterator[bytes]:
        added = self._added_messages()
        on_chain = set(self.source.chain)
        state = self._kept_state()[::-1]
        parent: str | None = None
        for position in (*self.source.chain, self.end):
            while state and state[-1] < position:
                yield self._patched(state.pop())
            for fields in added.get(position, ()):
                record = self._user_record(fields, parent, position)
                yield dumps(record).encode()
                parent = record["uuid"]
            if position in on_chain and self._survives(position):
                self._relink(position, parent)
                yield self._patched(position)
                parent = self.envelopes[position].uuid
        if self.rewrite.title:
            title = {"type": "custom-title", "customTitle": self.rewrite.title}
            yield dumps({**title, "sessionId": self.rewrite.new_id}).encode()

    def remarks(self) -> Iterator[str]:
        yield from history_remarks(self.source.builder.parts)
        if self.open_goal:
            yield "The session's /goal is still open in the copy; `/goal clear` ends it."

    def _added_messages(self) -> dict[int, list[JsonObject]]:
        """The own fields of each user record to add, by the position that it goes ahead of."""
        source, end = self.source, self.end
        added: dict[int, list[JsonObject]] = {}
        following = dict(pairwise((*source.chain, end)))
        last_lines = {self.envelopes[at].response: at for at in source.chain}
        for index, text in self.rewrite.answers.items():
            call = source.builder.parts[index].tool
            result = {
                "type": "tool_result",
                "tool_use_id": call.call_id if call else "",
                "content": text,
                "is_error": True,
            }
            last_line = last_lines[self.envelopes[source.position_of(index)].response]
            added.setdefault(following[last_line], []).append(_saying([result]))
        for insertion in self.rewrite.insertions:
            index, text = insertion.before, insertion.text
            if place := place_within(source.builder, self.rewrite, index):
                self.patch.insert_before(place, {"type": "text", "text": text})
                continue
            position = source.position_of(index) if index < len(source.builder.parts) else end
            # The agent sends such a record, but neither shows it nor offers to rewind to it.
            added.setdefault(position, []).append(_saying(text) | {"isMeta": True})
        return added

    def _survives(self, position: int) -> bool:
        edits = self.patch.children.get(position)
        return self.envelopes[position].type != "progress" and not (edits and edits.deleted)

    def _relink(self, position: int, parent: str | None) -> None:
        record, patch = self.envelopes[position], self.patch.at((position,))
        if parent != record.parent:
            patch.set(("parentUuid",), parent)
        # The agent's picker hides sessions that were started by a program.
        if self.rewrite.title and record.is_from_a_program:
            patch.set(("entrypoint",), "cli")
        if record.is_boundary:
            # The preserved messages are now on the chain itself.
            patch.delete(("compactMetadata", "preservedMessages"))
            patch.delete(("compactMetadata", "preservedSegment"))

    def _patched(self, position: int) -> bytes:
        patch = self.patch.take(position)
        if self.envelopes[position].names_session:
            patch.set(("sessionId",), self.rewrite.new_id)
        return patched_record(self.source.records[position], patch)

    def _user_record(self, fields: JsonObject, parent: str | None, ahead_of: int) -> JsonObject:
        beside = parse(
            self.source.records[ahead_of if ahead_of < self.end else self.source.chain[-1]]
        )
        return {
            "parentUuid": parent,
            **{key: beside[key] for key in _COPIED_KEYS if key in beside},
            "sessionId": self.rewrite.new_id,
            "type": "user",
            **fields,
            "uuid": next(self.ids),
        }

    def _replace_usage(self) -> None:
        """Restates the usage for the copy.

        The agent trusts the last usage that is not zero, and compacts at once if it is high.
        """
        recorded = [at for at in self.source.chain if self.envelopes[at].has_usage]
        nothing = dumps(usage_like({}))
        for position in filter(self._survives, recorded):
            self.patch.set_json((position, "message", "usage"), nothing)
        kept = [
            (part.index, self.source.position_of(part.index))
            for part in self.source.builder.parts
            if part.live and part.response is not None and not self.rewrite.drops(part.index)
        ]
        replies = [(index, at) for index, at in kept if not self.envelopes[at].is_synthetic]
        if not (recorded and replies):
            return
        last_id = self.envelopes[replies[-1][1]].response
        last = [(index, at) for index, at in replies if self.envelopes[at].response == last_id]
        before = self.rewrite.context_before
        output = sum(before[index + 1] - before[index] for index, _ in last)
        usage = usage_like({}, before[last[0][0]], output, self.rewrite.scale)
        for _, position in last:
            self.patch.set((position, "message", "usage"), usage)


def _saying(content: object) -> JsonObject:
    return {"message": {"role": "user", "content": content}}


def is_state(record: Envelope) -> bool:
    """Whether a record lies off the chain and passes through, as a title or an unknown one does."""
    left_behind = record.type in _LEFT_BEHIND or record.type.startswith("api-request-")
    return not record.is_linked and not left_behind
