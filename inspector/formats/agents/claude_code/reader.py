"""Turns a Claude Code log into parts, marking what the agent would send on resume."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from msgspec import structs

from inspector.formats.agents.claude_code.attachments import (
    read_attachment,
    read_prompt_snapshot,
)
from inspector.formats.agents.claude_code.chain import Chain
from inspector.formats.agents.claude_code.envelope import (
    MESSAGE_TYPES,
    SYNTHETIC_MODEL,
    THINKING,
    blocks_of,
    is_linked,
)
from inspector.formats.agents.claude_code.folders import title_of, window_stated_by
from inspector.formats.agents.claude_code.lookalikes import doubt_about
from inspector.formats.agents.claude_code.subagents import (
    RUN_FILES,
    chosen_run,
    run_links,
    subagent_folder,
    subagent_runs,
)
from inspector.formats.agents.claude_code.writer import ClaudeCodeSource, is_state
from inspector.formats.kit.billing import epoch_seconds
from inspector.formats.kit.builder import Origin, PartBuilder, Slot
from inspector.formats.kit.content import ContentReader
from inspector.formats.kit.provider_errors import closing_error
from inspector.formats.kit.usage import read_usage
from inspector.jsonfile.document import Document
from inspector.jsonfile.values import JsonObject, as_count, as_object, as_text, dig
from inspector.model.faults import ClosingError, Fault, Provider
from inspector.model.part import Kind, Part, Presence, Purpose
from inspector.model.session import Compaction, Session, Usage

NAME = "claude-code"
TITLE = "Claude Code"
_REFUSALS = ("user-rejected", "permission-rule", "automode-blocked")
_LIVE = Presence.LIVE
_OLDER_MODEL = re.compile(r"claude-(?:3|[a-z]+-4)")


def score(document: Document) -> int:
    records = map(as_object, document.values)
    messages = (
        r for r in records if is_linked(r) and r["type"] in MESSAGE_TYPES and "message" in r
    )
    # Qwen Code has the same envelope.
    own = (r for r in messages if "parts" not in as_object(r["message"]))
    # What the agent prints has the same messages, but no links.
    return 100 if any("parentUuid" in r or "session_id" not in r for r in own) else 0


def is_passed_over(record: JsonObject) -> bool:
    is_read = record.get("type") in MESSAGE_TYPES and is_linked(record)
    # A blob is the agent's copy of a message that it has sent.
    is_copy = record.get("type") == "api-request-blob"
    return not is_read and not is_copy and "role" in as_object(record.get("message"))


def read(document: Document) -> Session:
    return _Reader(chosen_run(document)).session()


class _Reader:
    """Takes what it needs of the whole log at the start, since `session` may empty the records."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.chain = Chain(document)
        self.builder = PartBuilder()
        live = [self.chain.records[position] for position in self.chain.live]
        models = (as_text(dig(record, ("message", "model"))) for record in reversed(live))
        self.model = next((name for name in models if name and name != SYNTHETIC_MODEL), None)
        # A fork can keep its parent's id on the records that it took over.
        ids = (as_text(record.get("sessionId")) for record in reversed(live))
        self.id = next(filter(None, ids), None)
        self.folder = next(filter(None, (as_text(record.get("cwd")) for record in live)), None)
        replies = (r for r in reversed(live) if dig(r, ("message", "model")) == self.model)
        self.window = window_stated_by(next(replies, {}))
        self.error_text = _closing_error_text(live)
        self.sent_as_system = {
            record["uuid"] for record in live if record.get("renderedRole") == "system"
        }
        self.doubt, self.run_links = doubt_about(self.chain), run_links(self.chain)
        self.noted: tuple[object, ...] = ()
        """The latest usage that was read, with its response."""
        self.responses: dict[tuple[str, bool], int] = {}
        self.usage: dict[str, Usage] = {}
        self.history_usage: dict[str, Usage] = {}
        self.breaks: list[Fault] = []
        self.compactions: list[Compaction] = []
        self.unsent_blocks = self._unpaired_blocks()
        self.silent_responses = self._responses_without_content()
        attachments = (self.chain.envelopes[at].attachment for at in self.chain.live)
        stripped = [n for n, name in enumerate(attachments) if name == "thinking_stripped"]
        self.stripped_thinking = set(self.chain.live[: stripped[-1]] if stripped else ())

    def session(self) -> Session:
        chain, envelopes = self.chain, self.chain.envelopes
        snapshots = (at for at in chain.live if envelopes[at].attachment == "prompt_snapshot")
        read_prompt_snapshot(self.builder, [(chain.records[at], (at,)) for at in snapshots])
        history = chain.aside[::-1]
        for position in (*chain.live, len(chain.records)):
            while history and history[-1] < position:
                earlier = history.pop()
                self._read_record(earlier, chain.presence_off_chain(earlier))
            if position < len(envelopes):
                self._read_record(position, _LIVE)
        self.builder.finish()
        warnings = [f"{fault.description}." for fault in self.breaks]
        if chain.is_subagent_log:
            warnings.append(
                "This is a subagent's log; Claude Code resumes only its parent session."
            )
        state = [at for at in chain.unlinked if chain.records[at] and is_state(envelopes[at])]
        copied = {at: envelopes[at] for at in (*chain.live, *state)}
        uuids = (envelope.uuid for envelope in envelopes if envelope.is_linked)
        return Session(
            format=NAME,
            format_title=TITLE,
            parts=tuple(self.builder.parts),
            source=ClaudeCodeSource(
                self.document.records, chain.live, state, copied, self.builder, self.folder
            ),
            id=self.id,
            run_id=next(uuids) if chain.is_subagent_log else None,
            model=self.model,
            title=title_of([chain.records[at] for at in chain.unlinked]),
            working_folder=self.folder,
            window=self.window,
            usage=tuple(self.usage.values()),
            history_usage=self._paid_history(),
            file_faults=(*self.breaks, *(fault for fault, _ in self.builder.blank_blocks)),
            compactions=tuple(_with_batches_marked(self.compactions, self.builder.parts)),
            warnings=tuple(warnings),
            doubt=self.doubt,
            subagent_runs=subagent_runs(
                self.run_links, self.builder.parts, self.document.options.path
            ),
            subagent_folder=subagent_folder(self.document.options.path),
            subagent_pattern=RUN_FILES,
            is_subagent_run=chain.is_subagent_log,
            resends_reasoning=True,
            runs_bash_on_windows=True,
            usual_preamble_tokens=20_000,
            is_cut_off=chain.is_cut_off,
            adapts_failed_results=True,
            usual_provider=Provider.ANTHROPIC,
            closing_error=self._closing_error(),
        )

    def _closing_error(self) -> ClosingError | None:
        if (text := self.error_text) is None:
            return None
        parts = self.builder.parts
        system = {part.index for part in parts if part.message_id in self.sent_as_system}
        # Newer models are sent attachments as system messages, and older ones as the user's.
        is_older = _OLDER_MODEL.search(self.model or "")
        layouts = (set(), system) if is_older else (system, set())
        errors = [closing_error(text, parts, system_messages=layout) for layout in layouts]
        return next((error for error in errors if error and error.near is not None), errors[0])

    def _unpaired_blocks(self) -> set[tuple[int, int]]:
        """The calls and results that the agent leaves out, by record and place in it.

        Those are orphan results, open calls in all but the last response, and repeats of an id.
        """
        responses = self.chain.response_ids
        last = next(filter(None, (responses[at] for at in reversed(self.chain.live))), "")
        unsent: set[tuple[int, int]] = set()
        calls: dict[str, tuple[int, int]] = {}
        # For each call that has a result, whether more will follow.
        is_running: dict[str, bool] = {}
        for position in self.chain.live:
            for block in self.chain.envelopes[position].tool_blocks:
                call_id = block.call_id
                if block.is_call and call_id not in calls:
                    calls[call_id] = (position, block.number)
                elif not block.is_call and call_id in calls and is_running.get(call_id, True):
                    is_running[call_id] = block.is_running
                else:
                    unsent.add((position, block.number))
        unanswered = (calls[call_id] for call_id in calls.keys() - is_running.keys())
        return unsent | {place for place in unanswered if responses[place[0]] != last}

    def _responses_without_content(self) -> set[str]:
        """The ids of the responses that have no content to send.

        The agent also leaves out a response that has nothing but thinking.
        """
        responses, spoken = set(), set()
        for position in self.chain.live:
            if (line := self.chain.envelopes[position]).response:
                responses.add(line.response)
                if line.has_other_content:
                    spoken.add(line.response)
                for block in line.tool_blocks:
                    if (position, block.number) not in self.unsent_blocks:
                        spoken.add(line.response)
        return responses - spoken

    def _read_record(self, position: int, presence: Presence) -> None:
        record, envelope = self.chain.records[position], self.chain.envelopes[position]
        if position in self.chain.breaks:
            self.breaks.append(replace(self.chain.breaks[position], near=len(self.builder.parts)))
        if envelope.type == "progress":
            return
        if envelope.type in MESSAGE_TYPES:
            first = len(self.builder.parts)
            self._read_message(position, record, presence)
            if record.get("toolDenialKind") in _REFUSALS:
                for part in self.builder.parts[first:]:
                    self.builder.revise(part.index, refused=part.kind is Kind.ERROR)
            # Reading so peaks a tenth lower. A fallback's mark is read again for the usage.
            if self.document.is_expendable and not envelope.has_fallback:
                record.clear()
            return
        origin = Origin(record["uuid"], "user", presence)
        if record["type"] == "attachment":
            read_attachment(self.builder, origin, record, (position,))
        elif envelope.is_boundary and presence is not Presence.SUBAGENT:
            size = as_count(dig(record, ("compactMetadata", "preTokens")))
            self.compactions.append(Compaction(len(self.builder.parts), size or None))
        elif record.get("subtype") == "local_command" and as_text(record.get("content")):
            self.builder.add(origin, Kind.INJECTED, record["content"], Slot(((position,),)))

    def _read_message(self, position: int, record: JsonObject, presence: Presence) -> None:
        is_live, response = presence is _LIVE, self.chain.response_ids[position]
        message = as_object(record.get("message"))
        if is_live and (record.get("isApiErrorMessage") or response in self.silent_responses):
            presence = Presence.NOT_SENT
        turn = None
        if response:
            turn = self.responses.setdefault((response, is_live), len(self.responses))
            self._note_usage(position, message, presence)
        origin = Origin(record["uuid"], record["type"], presence, turn)
        reader = ContentReader(self.builder, origin, ((position,),), _stated_kind(record))
        content, path = message.get("content"), (position, "message", "content")
        if not is_live or not isinstance(content, list):
            reader.read(content, path)
            return
        # Thinking that the agent has stripped, or that another model wrote, is void.
        is_stale = (
            message.get("model") not in (self.model, None) or position in self.stripped_thinking
        )
        for number, block in enumerate(content):
            is_void = is_stale and as_object(block).get("type") in THINKING
            if is_void or (position, number) in self.unsent_blocks:
                unsent = structs.replace(origin, presence=Presence.NOT_SENT)
                replace(reader, origin=unsent).read_block(block, (*path, number))
            else:
                reader.read_block(block, (*path, number))

    def _note_usage(self, position: int, message: JsonObject, presence: Presence) -> None:
        """Records the usage of a response.

        Each line of a response repeats its usage, and the last has the final output count.
        """
        # A preserved message still carries the usage of the context before the compaction.
        start = self.chain.live[0]
        is_preserved = position < start and self.chain.envelopes[start].is_boundary
        is_current = presence is _LIVE and not is_preserved
        requests = self.usage if is_current else self.history_usage
        response = self.chain.response_ids[position]
        noted = (response, is_current, message.get("usage"), message.get("stop_details"))
        if noted == self.noted:
            return
        self.noted, record = noted, self.chain.records[position]
        before = requests[response].before if response in requests else len(self.builder.parts)
        figures, model = message.get("usage"), as_text(message.get("model"))
        if usage := read_usage(figures, before, model, message, blocks=self._blocks_of(response)):
            # A fork that gives a record its own id keeps the old one beside it.
            maker = as_text(record.get("requestSessionId") or record.get("sessionId"))
            is_parents = maker not in ("", self.id)
            requests[response] = structs.replace(
                usage,
                sent_at=epoch_seconds(record.get("timestamp")),
                inherited="forkedFrom" in record or (is_parents and self.id is not None),
                response_id=response,
            )

    def _blocks_of(self, response: str) -> Iterator[JsonObject]:
        for name, record in zip(self.chain.response_ids, self.chain.records, strict=True):
            yield from blocks_of(record) if name == response else ()

    def _paid_history(self) -> tuple[Usage, ...]:
        """The usage of the requests that are not part of the live conversation.

        A rewind can leave lines of one response on both sides.
        """
        return tuple(u for response, u in self.history_usage.items() if response not in self.usage)


def _closing_error_text(live: Sequence[JsonObject]) -> str | None:
    replies = (record for record in reversed(live) if record["type"] == "assistant")
    if not (last := next(replies, {})).get("isApiErrorMessage"):
        return None
    content = dig(last, ("message", "content"))
    return as_text(content) or as_text(dig(content, (0, "text")))


def _stated_kind(record: JsonObject) -> Kind | None:
    if record.get("isCompactSummary"):
        return Kind.SUMMARY
    return Kind.INJECTED if record["type"] == "user" and record.get("isMeta") else None


def _with_batches_marked(
    compactions: list[Compaction], parts: Sequence[Part]
) -> Iterator[Compaction]:
    """A batch leaves the same boundary as a summary, but our note and no new summary after it."""
    written = [part for part in parts if part.kind is Kind.SUMMARY] if compactions else []
    for compaction, following in zip_longest(compactions, compactions[1:]):
        end = following.before if following else len(parts)
        known = {part.digest for part in written if part.index < compaction.before}
        after = [part for part in written if compaction.before <= part.index < end]
        is_summarised = any(
            not (part.is_note or part.purpose is Purpose.TRAIL or part.digest in known)
            for part in after
        )
        has_note = any(part.is_note for part in after)
        yield replace(compaction, is_batch=has_note and not is_summarised)
