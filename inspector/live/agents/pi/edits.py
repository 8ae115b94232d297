"""Turns a pruned copy into the entries that make pi's own session the same.

A context edit replaces or hides the content of an entry, and cannot add one. So the note and each
trail line become a marked block of the message beside them, which the reader takes out again.
"""

from collections.abc import Iterable, Iterator
from itertools import count

from inspector.engine import OpenedFile, ReadOptions
from inspector.errors import InspectorError
from inspector.formats.agents.pi.tree import CONTEXT_TYPES, OURS, role_of
from inspector.formats.agents.pi.writer import PiSource
from inspector.formats.registry import read_session
from inspector.jsonfile.values import JsonObject, as_list, as_object, as_text, dig, dumps, parse
from inspector.live.agents.pi import NAME
from inspector.model.overlay import is_note
from inspector.model.part import Part, Presence
from inspector.model.session import Session
from inspector.pruning.plan import Plan

_FIRST_KEPT = "firstKeptEntryId"


class Edits:
    def __init__(self, opened: OpenedFile) -> None:
        source = opened.weights.session.source
        assert isinstance(source, PiSource)
        tree, leaf = source.tree, opened.options.leaf
        if leaf is not None and all(tree.entries[at].get("id") != leaf for at in tree.path):
            raise InspectorError("The session's file lacks entries that pi holds.")
        self._source = source
        sent = (at for at in tree.in_order() if tree.presence_of(at) is Presence.LIVE)
        self._entries = {
            at: as_object(parse(tree.records[at]))
            for at in sent
            if tree.entries[at].get("type") in CONTEXT_TYPES
        }
        self._stored = {e["id"]: e for at, e in self._entries.items() if at not in tree.hosts}

    def obstacles(self, plan: Plan) -> Iterator[Part]:
        """What is cut in entries that take no edit, such as summaries and the user's commands."""
        for part in plan.session.live:
            entry = self._stored.get(part.message_id)
            if entry and not _is_editable(entry) and plan.text_of(part) != part.text:
                yield part

    def read_back(self, copy: bytes) -> tuple[list[JsonObject], Session]:
        """Reads the edits as they will stand in the file, after the entries that they apply to."""
        drafts, homeless = self._drafts(_entries_in(copy))
        tree = self._source.tree
        path = (at for at in tree.path if at not in tree.hosts)
        entries = [self._source.header, *(as_object(parse(tree.records[at])) for at in path)]
        entries += (draft | {"id": f"new-{n}"} for draft, n in zip(drafts, count(), strict=False))
        for text, following in homeless:
            # It is checked in its planned place, and stored at the end.
            place = next((n for n, e in enumerate(entries) if e["id"] == following), len(entries))
            entries.insert(place, our_message(text) | {"id": f"new-{len(entries)}"})
            if following and (last := _last_compaction(entries)).get(_FIRST_KEPT) == following:
                last[_FIRST_KEPT] = entries[place]["id"]
        parents = [None, None, *(entry["id"] for entry in entries[1:])]
        lines = (
            dumps(e | {"parentId": parent}) for e, parent in zip(entries, parents, strict=False)
        )
        session = read_session("\n".join(lines).encode(), ReadOptions(format=NAME))
        return [*drafts, *(our_message(text) for text, _ in homeless)], session

    def without_note(self, copy: bytes) -> list[JsonObject]:
        """The edits for a copy whose note the caller replaces with one of its own."""
        entries = [e for e in _entries_in(copy) if not is_note(as_text(e.get("content")))]
        drafts, homeless = self._drafts(entries)
        return [*drafts, *(our_message(text) for text, _ in homeless)]

    def _drafts(self, copy: list[JsonObject]) -> tuple[list[JsonObject], list[tuple[str, str]]]:
        """The entries to store, and our texts that no neighbour can hold, each with the next id."""
        (wanted, homeless), (present, _) = map(self._contents, (copy, self._entries.values()))
        drafts = [
            {"type": "context_edit", "targetId": name, "replacement": wanted.get(name)}
            for name, entry in self._stored.items()
            if _is_editable(entry) and wanted.get(name) != present.get(name)
        ]
        for entry in copy:
            stored = self._stored.get(entry["id"], entry)
            if dig(entry, ("message", "toolCallId")) != dig(stored, ("message", "toolCallId")):
                raise InspectorError("A call would need a new id, which pi cannot give it.")
            if entry["type"] == "compaction" and entry["summary"] != stored["summary"]:
                # Only a redaction changes a summary.
                kept = {key: stored.get(key) for key in (_FIRST_KEPT, "systemMessage")}
                drafts.append({"type": "compaction", "summary": entry["summary"], **kept})
        return drafts, homeless

    def _contents(
        self, entries: Iterable[JsonObject]
    ) -> tuple[dict[str, JsonObject], list[tuple[str, str]]]:
        """By id, what each stored entry is to hold, with our texts in it."""
        contents: dict[str, JsonObject] = {}
        homeless: list[tuple[str, str]] = []
        waiting: list[str] = []
        host = None
        for entry in entries:
            if entry["id"] not in self._stored:
                text = as_text(entry.get("content"))
                if host:
                    host["content"] = [*_blocks(host["content"]), _our_block(text)]
                else:
                    waiting.append(text)
                continue
            own = contents[entry["id"]] = {"content": entry.get("message", entry).get("content")}
            host = own if _is_editable(entry) and role_of(entry) != "assistant" else None
            if host and waiting:
                host["content"] = [*map(_our_block, waiting), *_blocks(host["content"])]
            else:
                homeless += ((text, entry["id"]) for text in waiting)
            waiting = []
        return contents, [*homeless, *((text, "") for text in waiting)]


def our_message(text: str) -> JsonObject:
    return {"type": "custom_message", "customType": OURS, "content": text, "display": False}


def _our_block(text: str) -> JsonObject:
    return {"type": "text", "text": text, "customType": OURS}


def _blocks(content: object) -> list[object]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else as_list(content)


def _is_editable(entry: JsonObject) -> bool:
    is_message = role_of(entry) in ("user", "assistant", "toolResult")
    return is_message or entry["type"] == "custom_message"


def _entries_in(copy: bytes) -> list[JsonObject]:
    """A copy's messages in the order in which they are sent, which a summary leads."""
    entries = [
        e for e in map(as_object, map(parse, copy.splitlines())) if e["type"] in CONTEXT_TYPES
    ]
    return sorted(entries, key=lambda entry: entry["type"] != "compaction")


def _last_compaction(entries: list[JsonObject]) -> JsonObject:
    return next((entry for entry in reversed(entries) if entry["type"] == "compaction"), {})
