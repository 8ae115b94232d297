"""Finds the records that Claude Code replays on resume, in the order that it sends them."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise

from inspector.formats.agents.claude_code.envelope import MESSAGE_TYPES, envelope_of
from inspector.jsonfile.document import Document
from inspector.jsonfile.values import JsonObject, as_list, as_object, as_text
from inspector.model.faults import Fault, FaultKind
from inspector.model.labels import counted
from inspector.model.part import Presence

# The agent bridged a missing parent across 3 seconds, and not across 6.
_BRIDGED_SECONDS = 5.0


class Chain:
    """Finds the records that the agent replays.

    Records are named by their position in the document.
    """

    def __init__(self, document: Document) -> None:
        self.records = list(map(as_object, document.values))
        self.envelopes = envelopes = list(map(envelope_of, self.records))
        self.response_ids = [envelope.response for envelope in envelopes]
        self.breaks: dict[int, Fault] = {}
        """By the position of the record whose link is broken."""
        self._relinks = document.options.relink
        self._lines = document.lines
        self._by_uuid = {e.uuid: at for at, e in enumerate(envelopes) if e.is_linked}
        linked = sorted(self._by_uuid.values())
        main = [at for at in linked if not envelopes[at].is_sidechain]
        self.is_subagent_log = bool(linked) and not main
        self._main = main or linked
        self._main_set = set(self._main)
        self.is_cut_off = False
        self._parents = [self._by_uuid.get(envelope.parent) for envelope in envelopes]
        self._boundaries = [at for at in self._main if envelopes[at].is_boundary]
        self._relink_kept_results()
        self._splice_preserved()
        stated = self._by_uuid.get(document.options.leaf or "")
        leaf = self._with_followers(stated) if stated is not None else None
        path = self._path_to(self._leaf() if leaf is None else leaf) if self._main else []
        self._root = path[0] if path else 0
        self.live = self._with_parallel_results(path)
        on_chain = set(self.live)
        self.aside = [at for at, e in enumerate(envelopes) if e.is_linked and at not in on_chain]
        """The linked records that are not replayed."""
        self.unlinked = [at for at, envelope in enumerate(envelopes) if not envelope.is_linked]

    def presence_off_chain(self, position: int) -> Presence:
        if position not in self._main_set:
            superseded = not self.envelopes[position].is_sidechain
            return Presence.ABANDONED if superseded else Presence.SUBAGENT
        if position < self._root and self.envelopes[self._root].is_boundary:
            return Presence.COMPACTED
        return (
            Presence.STRANDED if position < self._root and self.is_cut_off else Presence.ABANDONED
        )

    def _is_prompt(self, position: int) -> bool:
        envelope = self.envelopes[position]
        is_typed = envelope.type == "user" and not envelope.result_ids
        return is_typed and not self.records[position].get("isMeta")

    def _leaf(self) -> int:
        records = zip(reversed(self.records), reversed(self.envelopes), strict=True)
        markers = (record for record, envelope in records if envelope.type == "last-prompt")
        marker = next((record for record in markers if record.get("leafUuid")), {})
        named = self._by_uuid.get(as_text(marker.get("leafUuid")))
        candidates = self._main
        if named in self._main_set and named is not None:
            if marker.get("explicit"):
                return named
            # A compaction after the marker starts a new root, which no link leads to.
            later_roots = [at for at in self._boundaries if at > named]
            candidates = sorted(self._descendants([named, *later_roots]))
        candidates = [
            at for at in candidates if self.envelopes[at].type != "progress"
        ] or candidates
        if candidates[-1] not in self._parents:
            return candidates[-1]
        parents = {self._parents[at] for at in candidates}
        # Records can be written out of order; and one in a circle has a child but no leaf.
        below = self._descendants([candidates[-1]]).intersection(candidates) - parents
        return max(below, default=candidates[-1])

    def _with_followers(self, position: int) -> int:
        """The last of the records that the agent attached to a message."""
        for later in (at for at in self._main if at > position):
            record = self.records[later]
            is_attached = record["type"] not in MESSAGE_TYPES or record.get("isMeta")
            if is_attached and self._parents[later] == position:
                position = later
        return position

    def _descendants(self, roots: list[int]) -> set[int]:
        children: dict[int | None, list[int]] = {}
        for position in self._main:
            children.setdefault(self._parents[position], []).append(position)
        found, pending = set(roots), list(roots)
        while pending:
            fresh = [child for child in children.get(pending.pop(), ()) if child not in found]
            found.update(fresh)
            pending.extend(fresh)
        return found

    def _path_to(self, leaf: int) -> list[int]:
        path = {leaf: None}
        position: int | None = leaf
        while position is not None and not self.envelopes[position].is_boundary:
            parent = self._parents[position]
            position = (
                self._past_break(position, path) if parent is None or parent in path else parent
            )
            if position is not None:
                path[position] = None
        return list(reversed(path))

    def _past_break(self, position: int, taken: dict[int, None]) -> int | None:
        """Where the walk goes on from a record with no usable parent, if anywhere."""
        record = self.records[position]
        earlier = [at for at in self._main if at < position and at not in taken]
        messages = [at for at in earlier if self.envelopes[at].type in MESSAGE_TYPES]
        bridged = None
        if record.get("parentUuid"):
            is_cycle = self._parents[position] is not None
            what = "links in a circle" if is_cycle else "follows a record that is not in the file"
            bridged = None if is_cycle else self._bridge(position, taken)
        elif messages and not self._starts_over(position, messages):
            what = "has no parent"
        else:
            return None
        if bridged is not None:
            effect = "guesses one by its time"
        elif messages:
            effect = f"resumes without the {counted(len(messages), 'record')} before it"
        else:
            effect = "resumes from there"
        line = self._lines[position]
        description = f"Line {line} {what}, so Claude Code {effect}"
        self.breaks[position] = Fault(FaultKind.BROKEN_LINK, description, line)
        if bridged is None and self._relinks and messages:
            return next(at for at in reversed(earlier) if self.envelopes[at].type != "progress")
        self.is_cut_off = bridged is None
        return bridged

    def _starts_over(self, root: int, earlier: list[int]) -> bool:
        """Whether a second root comes from editing the first prompt, which is no fault."""
        is_reply = self.response_ids[root] or self.envelopes[root].result_ids
        return not is_reply and sum(map(self._is_prompt, earlier)) < 2

    def _bridge(self, orphan: int, taken: dict[int, None]) -> int | None:
        time = _seconds(self.records[orphan])
        if time is None:
            return None
        others = ((at, _seconds(self.records[at])) for at in self._main if at not in taken)
        close = [(t, at) for at, t in others if t is not None and 0 <= time - t <= _BRIDGED_SECONDS]
        return max(close)[1] if close else None

    def _relink_kept_results(self) -> None:
        """Links in the results that a plug-in's compaction kept.

        They are written again after its boundary, but still name the old line of their call.
        """
        for boundary, end in pairwise((*self._boundaries, len(self.records))):
            calls: set[str] = set()
            stretch = self._main[bisect_left(self._main, boundary) : bisect_left(self._main, end)]
            for earlier, position in pairwise(stretch):
                calls.update(self.envelopes[earlier].call_ids)
                parent = self._parents[position]
                is_behind = parent is None or parent < boundary
                if is_behind and not calls.isdisjoint(self.envelopes[position].result_ids):
                    self._parents[position] = earlier

    def _splice_preserved(self) -> None:
        """Puts the messages that a compaction kept into the chain.

        Messages that a compaction kept lie before its boundary but follow its summary.
        """
        if not self._boundaries:
            return
        boundary = self._boundaries[-1]
        metadata = as_object(self.records[boundary].get("compactMetadata"))
        kept = as_object(metadata.get("preservedMessages") or metadata.get("preservedSegment"))
        preserved = [at for at in self._preserved(kept) if at < boundary]
        if not preserved:
            return
        anchor = self._by_uuid.get(as_text(kept.get("anchorUuid")), boundary)
        for position in (at for at in self._main if at > max(boundary, anchor)):
            parent = self._parents[position]
            if parent is not None and (
                parent == anchor or (parent < boundary and parent not in preserved)
            ):
                self._parents[position] = preserved[-1]
        for earlier, later in pairwise((anchor, *preserved)):
            self._parents[later] = earlier

    def _preserved(self, kept: JsonObject) -> list[int]:
        if "uuids" in kept:
            listed = [self._by_uuid.get(as_text(uuid)) for uuid in as_list(kept["uuids"])]
            # The agent drops them all when one is missing.
            return [] if None in listed else [at for at in dict.fromkeys(listed) if at is not None]
        head = self._by_uuid.get(as_text(kept.get("headUuid")))
        position = self._by_uuid.get(as_text(kept.get("tailUuid")))
        segment: dict[int, None] = {}
        while position is not None and position not in segment:
            segment[position] = None
            if position == head:
                return list(reversed(segment))
            position = self._parents[position]
        return []

    def _with_parallel_results(self, path: list[int]) -> list[int]:
        """Adds to a path the results of its parallel calls.

        Each result hangs off its own call, so parallel calls leave records beside the path.
        """
        on_path = set(path)
        if on_path >= self._main_set:
            return path
        lines: dict[str, list[int]] = {}
        results: dict[str, int] = {}
        running: set[str] = set()
        # A plug-in's compaction repeats the ids of what it keeps, on the far side of its boundary.
        start = min(path) if self.envelopes[path[0]].is_boundary else 0
        last = max(path)
        end = next((at for at in self._boundaries if at > last), len(self.records))
        for position in (*(at for at in self._main if start <= at < end), *path):
            envelope = self.envelopes[position]
            if envelope.response and position not in on_path:
                lines.setdefault(envelope.response, []).append(position)
            for block in envelope.tool_blocks:
                call = block.call_id
                # A running call's later results stay where they arrived.
                if not (block.is_call or call in running):
                    results[call] = position
                    if block.is_running:
                        running.add(call)
        if not lines and on_path.issuperset(results.values()):
            return path
        live: list[int] = []
        for run in self._runs(path):
            missing = lines.pop(self.response_ids[run[0]], [])
            calls = (call for at in (*run, *missing) for call in self.envelopes[at].call_ids)
            recovered = {*missing, *(results[call] for call in calls if call in results)} - on_path
            on_path |= recovered
            live += _merged(run, sorted(recovered))
        return live

    def _runs(self, path: list[int]) -> Iterator[list[int]]:
        """Splits a path ahead of each new response and each prompt."""
        run: list[int] = []
        for position in path:
            response = self.response_ids[position]
            if run and (
                self._is_prompt(position) or response not in ("", self.response_ids[run[0]])
            ):
                yield run
                run = []
            run.append(position)
        if run:
            yield run


def _merged(run: list[int], recovered: list[int]) -> list[int]:
    if not recovered:
        return run
    return [run[0], *sorted((*run[1:], *recovered))]


def _seconds(record: JsonObject) -> float | None:
    try:
        return datetime.fromisoformat(as_text(record.get("timestamp"))).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
