"""What `claude -p --output-format stream-json` prints: the messages of a run among its events.

https://code.claude.com/docs/en/headless

Traps: there are no parent links; the prompt is left out unless `--replay-user-messages` is given;
each block of a response is a line that repeats its usage, with the output counted only up to there;
a subagent's messages lie among the others. No agent resumes such a file.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

from msgspec import structs

from inspector.formats.kit.builder import Origin
from inspector.formats.kit.list_source import Answers, ListSource, UsageEstimate, call_id_of
from inspector.formats.kit.message_list import MessageList, blocks_of
from inspector.formats.kit.usage import read_usage, usage_like
from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.records import Records
from inspector.jsonfile.values import JsonObject, as_count, as_list, as_object, as_text, dig
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Presence
from inspector.model.session import Compaction, Session, Usage

NAME = "claude-stream"
TITLE = "Claude Code stream"
_RECORDS_PROBED = 50
_SYNTHETIC_MODEL = "<synthetic>"


def score(document: Document) -> int:
    # `--output-format json --verbose` prints the same records as one array.
    records = as_list(dig(document.values, (0,))) or document.values
    if not any("session_id" in as_object(record) for record in islice(records, _RECORDS_PROBED)):
        return 0
    return 85 if any("session_id" in r and _is_said(r) for r in map(as_object, records)) else 0


def is_passed_over(record: JsonObject) -> bool:
    # Cursor prints the same stream, but with its calls in records of their own.
    is_like_one = "role" in as_object(record.get("message")) or "tool_call" in record
    return is_like_one and not _is_said(record)


def read(document: Document) -> Session:
    return _Stream.session_in(document)


def _is_said(record: JsonObject) -> bool:
    return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)


def _is_boundary(record: JsonObject) -> bool:
    return record.get("subtype") == "compact_boundary" and not record.get("parent_tool_use_id")


class _Stream(ListSource):
    name, title = NAME, TITLE

    def __init__(self, records: Records, found: MessageList) -> None:
        super().__init__(records, found)
        self._events = list(map(as_object, found.messages))
        own = (event for event in self._events if not event.get("parent_tool_use_id"))
        said = [as_text(event.get("session_id")) for event in own if _is_said(event)]
        self._session_ids = list(dict.fromkeys(filter(None, reversed(said)))) or [""]
        """Newest first."""
        boundaries = (at for at, event in enumerate(self._events) if _is_boundary(event))
        self._boundary = max(boundaries, default=-1)
        self._lines: defaultdict[str, list[int]] = defaultdict(list)
        """The positions of each response."""
        for position, event in enumerate(self._events):
            if event.get("type") == "assistant":
                self._lines[self._response_at(position)].append(position)
        self._first_of: dict[int, int] = {}
        """The first part of each response."""
        self._late_output = dict(self._count_late_output())

    @staticmethod
    def is_message(fields: JsonObject) -> bool:
        return isinstance(fields.get("type"), str)

    def _response_at(self, position: int) -> str:
        return as_text(dig(self._events[position], ("message", "id"))) or f"line {position}"

    def _presence_at(self, position: int) -> Presence:
        event = self._events[position]
        if event.get("parent_tool_use_id"):
            return Presence.SUBAGENT
        if as_text(event.get("session_id")) not in ("", self._session_ids[0]):
            return Presence.ABANDONED
        if position < self._boundary:
            return Presence.COMPACTED
        is_error = event.get("error") and dig(event, ("message", "model")) == _SYNTHETIC_MODEL
        return Presence.NOT_SENT if is_error else Presence.LIVE

    def read_message(self, position: int, message: JsonObject) -> None:
        if _is_said(message):
            self._read_said(position, message)
        elif _is_boundary(message):
            size = as_count(dig(message, ("compact_metadata", "pre_tokens")))
            self.compactions.append(Compaction(len(self.builder.parts), size or None))

    def _read_said(self, position: int, event: JsonObject) -> None:
        path, message, first = self.path_of(position), event["message"], len(self.builder.parts)
        lines = self._lines[self._response_at(position)] if event["type"] == "assistant" else []
        name, presence = as_text(event.get("uuid")) or f"m{position}", self._presence_at(position)
        reader = self.reader(Origin(name, event["type"], presence, next(iter(lines), None)), path)
        reader.read(message.get("content"), (*path, "message", "content"))
        for part in self.builder.parts[first:] if event.get("isSynthetic") else ():
            if part.kind is Kind.USER:
                self.builder.revise(part.index, kind=Kind.INJECTED)
        if not lines:
            return
        start, model = self._first_of.setdefault(lines[0], first), as_text(message.get("model"))
        if presence is Presence.LIVE and model not in ("", _SYNTHETIC_MODEL):
            self.model = model
        if position != lines[-1]:
            return
        blocks = (b for at in lines for b in blocks_of(as_object(self._events[at].get("message"))))
        if usage := read_usage(message.get("usage"), start, model, event, message, blocks=blocks):
            if rest := self._late_output.get(position):
                late = Usage(start, 0, rest, model=usage.model, sent_at=usage.sent_at)
                usage = structs.replace(usage, other_iterations=(*usage.other_iterations, late))
            self.record_request(position, start, usage)

    def _count_late_output(self) -> Iterator[tuple[int, int]]:
        """The output that only a turn's result reports, with the position of its last reply."""
        outputs: dict[str, int] = {}
        last = None
        for position, event in enumerate(self._events):
            if event.get("type") == "assistant" and not event.get("parent_tool_use_id"):
                output = as_count(dig(event, ("message", "usage", "output_tokens")))
                outputs[self._response_at(position)] = output
                last = position if output else last
            elif event.get("type") == "result":
                rest = as_count(dig(event, ("usage", "output_tokens"))) - sum(outputs.values())
                if last is not None and rest > 0:
                    yield last, rest
                outputs, last = {}, None

    def described(self, session: Session) -> Session:
        folders = (as_text(event.get("cwd")) for event in self._events)
        window_path = ("modelUsage", self.model or "", "contextWindow")
        results = (event for event in reversed(self._events) if "modelUsage" in event)
        several = f"It holds {len(self._session_ids)} sessions, and only the last counts as sent."
        return replace(
            session,
            working_folder=next(filter(None, folders), None),
            window=as_count(dig(next(results, None), window_path)) or None,
            warnings=(several,) if len(self._session_ids) > 1 else (),
            resends_reasoning=True,
            usual_preamble_tokens=20_000,
            omits_prompts=True,
            adapts_failed_results=True,
        )

    def user_message(self, text: str, message_id: str) -> JsonObject:
        content = [{"type": "text", "text": text}]
        return self._user_event(content) | {"uuid": message_id, "isSynthetic": True}

    def _user_event(self, content: list[JsonObject]) -> JsonObject:
        return {
            "type": "user",
            "message": {"role": "user", "content": content},
            "parent_tool_use_id": None,
            "session_id": self._session_ids[0],
        }

    def message_ids(self) -> set[str]:
        return {as_text(event.get("uuid")) for event in self._events}

    def add_answers(self, patch: Patch, position: int, answers: Answers) -> None:
        results = [
            {"type": "tool_result", "tool_use_id": call_id_of(c), "content": text, "is_error": True}
            for c, text in answers
        ]
        end = self._lines[self._response_at(position)][-1] + 1
        patch.insert_before(self.path_of(end), self._user_event(results))

    def restate_usage(self, patch: Patch, position: int, estimate: UsageEstimate | None) -> None:
        new = estimate or UsageEstimate(0, 0, 1.0)
        figures = usage_like({}, new.prompt, new.output, new.scale)
        for line in self._lines[self._response_at(position)]:
            patch.set((*self.path_of(line), "message", "usage"), figures)

    def mend(self, patch: Patch, rewrite: Rewrite) -> None:
        """Deletes what repeats the messages. Partial ones would split a value past a redaction."""
        for position, _ in self.touched(rewrite):
            patch.delete((*self.path_of(position), "tool_use_result"))
        cut = {self.builder.parts[index].text for index in rewrite.overlay}
        for position, event in enumerate(self._events):
            path = self.path_of(position)
            if event.get("type") == "stream_event":
                patch.delete(path)
            elif event.get("type") == "result" and (cut or rewrite.insertions):
                patch.delete((*path, "usage"))
                if as_text(event.get("result")) in cut:
                    patch.set((*path, "result"), "")

    def write_to(self, file: IO[bytes], rewrite: Rewrite) -> tuple[str, ...]:
        remark = "No agent resumes a stream; to go on with the session, prune its own log."
        return (*super().write_to(file, rewrite), remark)
