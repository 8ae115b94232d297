"""Finds the records that Qwen Code replays on resume.

The last record is the leaf. Records that share a `uuid` are pieces of one message. A compression
holds the whole history that replaces all before it.
"""

from inspector.jsonfile.document import Document
from inspector.jsonfile.values import JsonObject, as_list, as_object, as_text, dig
from inspector.model.faults import Fault, FaultKind
from inspector.model.part import Presence

MESSAGE_TYPES = ("user", "assistant", "tool_result")
COMPRESSED_HISTORY = ("systemPayload", "compressedHistory")
_BESIDE_THE_CHAIN = ("session_artifact_", "session_sources_", "managed_session_")


def is_record(record: JsonObject) -> bool:
    return record.get("type") in (*MESSAGE_TYPES, "system") and bool(as_text(record.get("uuid")))


def is_compression(record: JsonObject) -> bool:
    is_named = record.get("subtype") == "chat_compression"
    return is_named and isinstance(dig(record, COMPRESSED_HISTORY), list)


def title_in(record: JsonObject) -> str:
    is_title = record.get("subtype") == "custom_title"
    return as_text(dig(record, ("systemPayload", "customTitle"))) if is_title else ""


class Chain:
    """The path to the leaf. Records are named by their position in the document."""

    def __init__(self, document: Document) -> None:
        self.records = document.records
        self.values = [as_object(value) for value in document.values]
        self.file_faults: list[Fault] = []
        self.pieces: dict[str, list[int]] = {}
        leaf = ""
        for position, record in enumerate(self.values):
            is_beside = as_text(record.get("subtype")).startswith(_BESIDE_THE_CHAIN)
            if is_record(record) and not is_beside:
                self.pieces.setdefault(leaf := record["uuid"], []).append(position)
        self.path = [at for name in self._walk(leaf, document) for at in self.pieces[name]]
        compressions = [at for at in self.path if is_compression(self.values[at])]
        self.compression = compressions[-1] if compressions else None
        start = self.path.index(compressions[-1]) if compressions else 0
        self._presence = dict.fromkeys(self.path[:start], Presence.COMPACTED)
        self._presence |= dict.fromkeys(self.path[start:], Presence.LIVE)
        self._mark_unsent(self.path[start:])

    def presence_of(self, position: int) -> Presence:
        is_stranded = self.file_faults and position < self.path[0]
        off_path = Presence.STRANDED if is_stranded else Presence.ABANDONED
        return self._presence.get(position, off_path)

    def in_order(self) -> list[int]:
        """Every record: the path as it is sent, and the rest where the file has it."""
        linked = (at for pieces in self.pieces.values() for at in pieces)
        aside = sorted((at for at in linked if at not in self._presence), reverse=True)
        ordered: list[int] = []
        for position in self.path:
            while aside and aside[-1] < position:
                ordered.append(aside.pop())
            ordered.append(position)
        return ordered + aside[::-1]

    def _walk(self, leaf: str, document: Document) -> list[str]:
        path: dict[str, None] = {}
        name = leaf
        while name:
            path[name] = None
            position = self.pieces[name][0]
            name = as_text(self.values[position].get("parentUuid"))
            if name and (name in path or name not in self.pieces):
                name = self._bridge(position, path, document)
        return list(reversed(path))

    def _bridge(self, position: int, path: dict[str, None], document: Document) -> str:
        if document.options.relink:
            earlier = (as_text(self.values[at].get("uuid")) for at in reversed(range(position)))
            return next((name for name in earlier if name in self.pieces and name not in path), "")
        line = document.lines[position]
        what = f"Line {line} follows no earlier record, so Qwen Code resumes from that line"
        self.file_faults.append(Fault(FaultKind.BROKEN_LINK, what, line=line))
        return ""

    def _mark_unsent(self, recent: list[int]) -> None:
        """Marks spoken messages, and commands that the agent answered without the model."""
        previous = None
        for position in recent:
            record = self.values[position]
            if record.get("subtype") == "realtime_message":
                self._presence[position] = Presence.NOT_SENT
            elif record["type"] != "system":
                previous = position
            elif record.get("subtype") == "slash_command" and previous is not None:
                if _answers(as_object(record.get("systemPayload")), self.values[previous]):
                    self._presence[previous] = Presence.NOT_SENT
                previous = None


def _answers(command: JsonObject, prompt: JsonObject) -> bool:
    shown = as_list(command.get("outputHistoryItems"))
    return (
        command.get("phase") == "result"
        and command.get("sentToModel") is not True
        and {as_text(dig(item, ("type",))) for item in shown} == {"assistant"}
        and (prompt["type"], prompt.get("subtype")) == ("user", None)
        and dig(prompt, ("message", "parts")) == [{"text": command.get("rawCommand")}]
    )
