"""Finds the entries that pi replays on resume, in the order that it sends them.

The last entry is the leaf. The first layout has no ids: it is one line of descent, and its
compactions point back by position. A compaction's summary is sent ahead of the entries it keeps.
"""

from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch, patched_record
from inspector.jsonfile.values import (
    JsonObject,
    as_count,
    as_list,
    as_object,
    as_text,
    dig,
    dumps,
    parse,
)
from inspector.model.faults import Fault, FaultKind
from inspector.model.part import Presence

CONTEXT_TYPES = ("message", "custom_message", "branch_summary", "compaction")
OURS = "session-inspector"
"""The `customType` of a text that we add."""
_MESSAGE_TO_WRITE = ("role", "timestamp", "stopReason")


def is_header(entry: JsonObject) -> bool:
    return entry.get("type") == "session" and isinstance(entry.get("id"), str)


def role_of(entry: JsonObject) -> str:
    return as_text(dig(entry, ("message", "role"))) if entry.get("type") == "message" else ""


class Tree:
    """Finds the entries that the agent replays.

    Entries are named by their position in the document.
    """

    boundaries: tuple[str, ...] = ("compaction",)
    """The types of the entries ahead of which only what they keep is sent."""

    def __init__(self, document: Document) -> None:
        self.records = document.records.copy()
        self.entries = [as_object(value) for value in document.values]
        self.file_faults: list[Fault] = []
        self._document = document
        self.header = next((at for at, e in enumerate(self.entries) if is_header(e)), None)
        if self.header is None:
            what = "The header is missing, so pi cannot load the file"
            self.file_faults.append(Fault(FaultKind.BAD_RECORD, what, line=1))
        self.body = [at for at, e in enumerate(self.entries) if e and e.get("type") != "session"]
        self.is_linked = self._has_links()
        named = ((as_text(self.entries[at].get("id")), at) for at in self.body)
        self._by_id = {name: at for name, at in named if name}
        self.is_cut_off = False
        self.last_edit = -1
        """The position of the last context edit that changed what had been sent."""
        self.hosts: dict[int, int] = {}
        """For each of our texts that lay within an edited entry, the position of that entry."""
        self.path = self._path_to_leaf() if self.is_linked else self.body
        compactions = [at for at in self.path if self.entries[at].get("type") in self.boundaries]
        self.compaction = compactions[-1] if compactions else None
        self.kept, self.recent = self._split_at_compaction()
        self._on_path, self._sent = set(self.path), {*self.kept, *self.recent, self.compaction}
        self._apply_edits()

    def in_order(self) -> list[int]:
        """Every entry: the path as it is sent, and the rest where the file has it."""
        path = list(self.path)
        if self.compaction is not None:
            at = path.index(self.compaction)
            path.insert(at - len(self.kept), path.pop(at))
        aside = [at for at in reversed(self.body) if at not in self._on_path]
        ordered: list[int] = []
        for position in path:
            while (
                aside
                and aside[-1] < self.hosts.get(position, position)
                and position != self.compaction
            ):
                ordered.append(aside.pop())
            ordered.append(position)
        return ordered + aside[::-1]

    def presence_of(self, position: int) -> Presence:
        entry = self.entries[position]
        if position not in self._on_path:
            stranded = self.is_cut_off and position < self.path[0]
            return Presence.STRANDED if stranded else Presence.ABANDONED
        if dig(entry, ("message", "stopReason")) in ("aborted", "error"):
            return Presence.ABANDONED
        # The latest compaction has its own summary and its own copy of the system prompt.
        superseded = (entry.get("type") == "compaction" and position != self.compaction) or (
            role_of(entry) == "system" and position in self.kept
        )
        return Presence.LIVE if position in self._sent and not superseded else Presence.COMPACTED

    def shed(self, position: int) -> None:
        """Frees what the writer has no use for, once an entry is read."""
        entry = self.entries[position]
        if role := role_of(entry):
            keys = (*_MESSAGE_TO_WRITE, "content") if role == "assistant" else _MESSAGE_TO_WRITE
            message = {key: entry["message"][key] for key in keys if key in entry["message"]}
            self.entries[position] = {**entry, "message": message}

    @property
    def is_running(self) -> bool:
        """Whether it is read for a running agent, which takes edits of content and of no id."""
        return self._document.options.leaf is not None

    def is_on_path(self, position: int) -> bool:
        return position in self._on_path

    def _has_links(self) -> bool:
        version = 0 if self.header is None else as_count(self.entries[self.header].get("version"))
        return version >= 2 if version else any("parentId" in entry for entry in self.entries)

    def _path_to_leaf(self) -> list[int]:
        linked = sorted(self._by_id.values())
        if linked and linked[-1] != self.body[-1]:
            self._report(FaultKind.BAD_RECORD, self.body[-1], "has no id, so pi finds no history")
        path: dict[int, None] = {}
        position = self._by_id.get(
            self._document.options.leaf or "", linked[-1] if linked else None
        )
        while position is not None:
            path[position] = None
            named = as_text(self.entries[position].get("parentId"))
            parent = self._by_id.get(named)
            if named and (parent is None or parent in path):
                earlier = (at for at in reversed(linked) if at < position and at not in path)
                parent = self._bridge(position, next(earlier, None), is_cycle=parent is not None)
            position = parent
        return list(reversed(path))

    def _bridge(self, position: int, earlier: int | None, *, is_cycle: bool) -> int | None:
        if self._document.options.relink:
            return earlier
        self.is_cut_off = True
        missing = "follows an entry that is not in the file, so pi resumes from that line"
        what = "links in a circle, so pi cannot resume" if is_cycle else missing
        self._report(FaultKind.BROKEN_LINK, position, what)
        return None

    def _report(self, kind: FaultKind, position: int, what: str) -> None:
        line = self._document.lines[position]
        self.file_faults.append(Fault(kind, f"Line {line} {what}", line=line))

    def _split_at_compaction(self) -> tuple[list[int], list[int]]:
        if self.compaction is None:
            return [], self.path
        entry, at = self.entries[self.compaction], self.path.index(self.compaction)
        first = entry.get("firstKeptEntryIndex")
        if self.is_linked:
            first = self._by_id.get(as_text(entry.get("firstKeptEntryId")))
        earlier = self.path[:at]
        return earlier[earlier.index(first) :] if first in earlier else [], self.path[at + 1 :]

    def _apply_edits(self) -> None:
        """Applies the context edits that the file records.

        A `context_edit` hides an earlier entry or replaces its content. The last one wins.
        """
        edits = {
            self._by_id.get(as_text(self.entries[at].get("targetId"))): at
            for at in (*self.kept, *self.recent)
            if self.entries[at].get("type") == "context_edit"
        }
        guests: dict[int, list[int]] = {}
        for target, at in edits.items():
            if target is None or self.presence_of(target) is not Presence.LIVE:
                continue
            self.last_edit = max(self.last_edit, at)
            if (replacement := self.entries[at].get("replacement")) is None:
                self._sent.discard(target)
            else:
                guests[target] = self._replace_content(target, dig(replacement, ("content",)))
        self.kept, self.recent, self.path = (
            [each for at in entries for each in guests.get(at, [at])]
            for entries in (self.kept, self.recent, self.path)
        )
        self._on_path.update(self.hosts)
        self._sent.update(self.hosts)

    def _replace_content(self, position: int, content: object) -> list[int]:
        """Gives the entry's position, between those of the texts that it was the host of.

        An edit cannot add an entry, so a batch puts its note and its trail into their neighbours.
        """
        role, patch = role_of(self.entries[position]), Patch()
        if isinstance(content, str) and role in ("assistant", "toolResult"):
            content = [{"type": "text", "text": content}]
        places = [
            self._add_guest(position, block) if dig(block, ("customType",)) == OURS else position
            for block in as_list(content)
        ]
        if isinstance(content, list):
            content = [block for block, at in zip(content, places, strict=True) if at == position]
        patch.set(("message", "content") if role else ("content",), content)
        self.records[position] = patched_record(self.records[position], patch)
        self.entries[position] = parse(self.records[position])
        return list(dict.fromkeys((*places, position)))

    def _add_guest(self, host: int, block: JsonObject) -> int:
        position, beside = len(self.entries), self.entries[host]
        name = f"{beside.get('id')}-{sum(at == host for at in self.hosts.values())}"
        entry = {"type": "custom_message", "id": name, "timestamp": beside.get("timestamp")}
        entry |= {"customType": OURS, "content": as_text(block.get("text")), "display": False}
        self.entries.append(entry)
        self.records.append(dumps(entry).encode())
        self.hosts[position] = host
        return position
