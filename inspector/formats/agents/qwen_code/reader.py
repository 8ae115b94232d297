"""Turns a Qwen Code log into parts, marking what the agent would send on resume.

Traps: the envelope is Claude Code's, but a message holds `parts`; a `system` record is never
sent, though it is a link in the chain; a compression's messages lie inside its own record.
"""

from collections.abc import Iterator
from pathlib import Path

from inspector.formats.agents.qwen_code.chain import (
    COMPRESSED_HISTORY,
    MESSAGE_TYPES,
    Chain,
    is_compression,
    is_record,
    title_in,
)
from inspector.formats.agents.qwen_code.folders import subagents_folder, tokens_of
from inspector.formats.agents.qwen_code.writer import QwenSource
from inspector.formats.dialects.gemini_parts import GeminiParts, located
from inspector.formats.kit.agent_folders import is_plain_id
from inspector.formats.kit.billing import with_billing
from inspector.formats.kit.builder import Origin
from inspector.formats.kit.provider_errors import closing_error
from inspector.formats.kit.usage import Requests, estimated_scale
from inspector.jsonfile.document import Document
from inspector.jsonfile.values import JsonObject, JsonPath, as_count, as_object, as_text, dig
from inspector.model.part import Action, Kind, Part, Presence
from inspector.model.session import Compaction, Session, SubagentRun, Usage

NAME = "qwen-code"
TITLE = "Qwen Code"
_RECORDS_PROBED = 200
_NOT_TYPED = ("notification", "goal_runtime")
_SUMMARY_TRAILER = "Resume the prior task using the summary above."
_RESTORED_OPENINGS = ("The following files were recently accessed", "Recently accessed file")


def score(document: Document) -> int:
    records = filter(is_record, map(as_object, document.values[:_RECORDS_PROBED]))
    has_parts = (is_compression(r) or "parts" in as_object(r.get("message")) for r in records)
    return 100 if any(has_parts) else 0


def is_passed_over(record: JsonObject) -> bool:
    return isinstance(record.get("message"), dict) and not is_record(record)


def read(document: Document) -> Session:
    chain = Chain(document)
    reader = _Reader(chain)
    for position in chain.in_order():
        reader.read_record(position)
    reader.gemini.builder.finish()
    first = chain.values[chain.path[0]] if chain.path else {}
    replies = (chain.values[at] for at in reversed(chain.path))
    last = next((record for record in replies if record["type"] == "assistant"), {})
    folder = subagents_folder(document.options.path)
    return Session(
        format=NAME,
        format_title=TITLE,
        parts=tuple(reader.gemini.builder.parts),
        source=QwenSource(
            chain, reader.gemini, as_text(first.get("cwd")), as_text(first.get("sessionId"))
        ),
        id=as_text(first.get("sessionId")) or None,
        run_id=as_text(first.get("agentId")) or None,
        model=as_text(last.get("model")) or None,
        title=next(filter(None, map(title_in, reversed(chain.values))), None),
        working_folder=as_text(first.get("cwd")) or None,
        window=as_count(last.get("contextWindowSize")) or None,
        usage=tuple(reader.requests.live),
        history_usage=tuple(reader.requests.history),
        compactions=tuple(reader.compactions),
        file_faults=tuple(chain.file_faults),
        usual_preamble_tokens=13_000,
        is_cut_off=bool(chain.file_faults),
        closing_error=closing_error(_last_error(chain), reader.parts),
        subagent_runs=tuple(_subagent_runs(reader.parts, folder)),
        subagent_folder=folder,
        subagent_pattern="agent-*.jsonl",
    )


def _last_error(chain: Chain) -> str:
    """The error of the last request, which only the agent's telemetry records."""
    for record in (chain.values[at] for at in reversed(chain.path)):
        if record["type"] == "assistant" or is_compression(record):
            break
        event = as_object(dig(record, ("systemPayload", "uiEvent")))
        # The requests of subagents and of side tasks are named otherwise.
        is_own = "########" in as_text(event.get("prompt_id")) and not event.get("subagent_name")
        if is_own and event.get("event.name") == "qwen-code.api_error":
            return as_text(event.get("error_message") or event.get("error"))
    return ""


def _subagent_runs(parts: list[Part], folder: Path | None) -> Iterator[SubagentRun]:
    """The runs whose files are named for the calls that started them."""
    for part in parts if folder else ():
        tool = part.tool if part.kind is Kind.TOOL_CALL else None
        if tool and tool.action is Action.SUBAGENT and is_plain_id(tool.call_id):
            run = SubagentRun(part.index, folder, (f"agent-*-{tool.call_id}.jsonl",))
            if run.file():
                yield run


class _Reader:
    def __init__(self, chain: Chain) -> None:
        self.chain, self.gemini, self.requests = chain, GeminiParts(sends_thoughts=True), Requests()
        self.parts = self.gemini.builder.parts
        self.compactions: list[Compaction] = []
        self.responses: dict[str, int] = {}

    def read_record(self, position: int) -> None:
        record, presence = self.chain.values[position], self.chain.presence_of(position)
        if record["type"] in MESSAGE_TYPES:
            self._note_usage(record, presence)
            for part in self._content(record["uuid"], presence, (position,), ("message",)):
                if part.kind is Kind.USER and record.get("subtype") in _NOT_TYPED:
                    self.gemini.builder.revise(part.index, kind=Kind.INJECTED)
        elif is_compression(record) and presence is not Presence.ABANDONED:
            before = as_count(dig(record, ("systemPayload", "info", "originalTokenCount")))
            self.compactions.append(Compaction(len(self.parts), before or None))
            for number in range(len(dig(record, COMPRESSED_HISTORY))):
                holder = (position, *COMPRESSED_HISTORY, number)
                for part in self._content(f"{record['uuid']}-{number}", presence, holder):
                    self._class_compressed(part)

    def _class_compressed(self, part: Part) -> None:
        if part.kind is Kind.USER and _SUMMARY_TRAILER in part.text:
            self.gemini.builder.revise(part.index, kind=Kind.SUMMARY)
        elif part.kind is Kind.USER and part.text.startswith(_RESTORED_OPENINGS):
            self.gemini.builder.revise(part.index, kind=Kind.INJECTED)

    def _content(
        self, name: str, presence: Presence, holder: JsonPath, within: JsonPath = ()
    ) -> list[Part]:
        path, first = (*holder, *within), len(self.parts)
        content = as_object(dig(self.chain.values, path))
        origin = Origin(name, "user", presence)
        if content.get("role") == "model":
            response = self.responses.setdefault(name, len(self.responses))
            origin = Origin(name, "assistant", presence, response)
        self.gemini.read(origin, (holder,), located(content.get("parts"), (*path, "parts")))
        return self.parts[first:]

    def _note_usage(self, record: JsonObject, presence: Presence) -> None:
        if figures := as_object(record.get("usageMetadata")):
            usage = Usage(
                len(self.parts),
                *tokens_of(record),
                estimated_at_scale=estimated_scale(figures),
                cached_tokens=as_count(figures.get("cachedContentTokenCount")),
                model=as_text(record.get("model")) or None,
                inherited="forkedFrom" in record,
            )
            self.requests.add(
                with_billing(usage, record), describes_context=presence is Presence.LIVE
            )
