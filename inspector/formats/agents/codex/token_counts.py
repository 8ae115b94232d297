"""Reads Codex's `token_count` events, tells which a fork inherited, and writes our estimate.

Traps: an event may repeat the one before it; the count follows its response, except in older
versions, where it comes first; after a compaction it has no input at all.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from inspector.errors import InspectorError
from inspector.formats.agents.codex.records import payload_of, type_of
from inspector.formats.agents.codex.rollout import Rollout, load_parent, parent_files
from inspector.formats.dialects.responses_edits import estimated_request, last_reply
from inspector.formats.kit.billing import epoch_seconds, is_earlier
from inspector.formats.kit.usage import estimate_mark, estimated_scale
from inspector.jsonfile.values import JsonObject, as_count, as_object, as_text, dig
from inspector.model.overlay import Rewrite
from inspector.model.part import Kind, Part
from inspector.model.session import Usage


class UsageLog:
    """Matches each request to its response, as the parts and the counts arrive."""

    def __init__(self) -> None:
        self.live: list[Usage] = []
        self.history: list[Usage] = []
        self.last_prompt_tokens: int | None = None
        self.service_tier = ""
        self.web_searches = 0
        """Since the last count."""
        self._totals: object = None
        self._response: int | None = None
        self._uncounted: Part | None = None
        self._early: Usage | None = None

    def see(self, part: Part) -> None:
        if part.response is not None and part.response != self._response:
            self._response, self._uncounted = part.response, part
            if self._early:
                self._file(structs.replace(self._early, before=part.index), is_live=part.live)
                self._uncounted = self._early = None
        elif part.kind in (Kind.USER, Kind.SUMMARY):
            self.settle()

    def count(
        self,
        record: JsonObject,
        parts: Sequence[Part],
        model: str | None,
        *,
        is_live: bool,
        inherited: bool,
    ) -> None:
        info = as_object(payload_of(record).get("info"))
        last = as_object(info.get("last_token_usage"))
        totals = info.get("total_token_usage") or last
        if not as_count(last.get("input_tokens")) or totals == self._totals:
            return
        self._totals = totals
        usage = Usage(
            before=len(parts),
            prompt_tokens=as_count(last["input_tokens"]),
            output_tokens=as_count(last.get("output_tokens")),
            estimated_at_scale=estimated_scale(info),
            cached_tokens=as_count(last.get("cached_input_tokens")),
            cache_write_tokens=as_count(last.get("cache_write_input_tokens")),
            model=model,
            web_searches=self.web_searches,
            sent_at=epoch_seconds(record.get("timestamp")),
            service_tier=self.service_tier,
            inherited=inherited,
        )
        self.web_searches = 0
        self.last_prompt_tokens = usage.prompt_tokens
        response = self._uncounted
        self.settle()
        if usage.estimated_at_scale:
            if is_live:
                reply = last_reply([part for part in parts if part.live])
                self.live.append(structs.replace(usage, before=reply.start))
        elif response:
            self._file(structs.replace(usage, before=response.index), is_live=response.live)
        else:
            self._early = usage

    def settle(self) -> None:
        """Moves a count that no response has claimed to the history.

        It was still paid for: a compaction, or a lost reply.
        """
        if self._early:
            self.history.append(self._early)
        self._uncounted = self._early = None

    def _file(self, usage: Usage, *, is_live: bool) -> None:
        (self.live if is_live else self.history).append(usage)


def estimate_event(parts: Sequence[Part], rewrite: Rewrite, window: int | None) -> JsonObject:
    prompt, output = estimated_request(parts, rewrite)
    usage = {
        "input_tokens": prompt,
        "cached_input_tokens": 0,
        "output_tokens": output,
        "reasoning_output_tokens": 0,
        "total_tokens": prompt + output,
    }
    info = {
        "total_token_usage": usage,
        "last_token_usage": usage,
        # Otherwise the agent adds its own guess at the size of old reasoning.
        "last_usage_includes_reasoning": True,
        "model_context_window": window,
    }
    return {"type": "token_count", "info": info | estimate_mark(rewrite.scale), "rate_limits": None}


# Such an id starts with the time of its making, so ids sort by age.
_UUID_7 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f-]{21}")
_TIME_DIGITS = 13
_COPYING_SECONDS = 1


def first_own_position(rollout: Rollout, path: Path | None) -> int:
    parent_id = as_text(rollout.header.get("forked_from_id"))
    if not parent_id:
        return 0
    if rollout.header.get("history_base"):
        return 1 + rollout.lines[1:].count(None)
    return _by_turn_ids(rollout) or _by_parent(rollout, parent_id, path) or _by_time(rollout)


def _by_turn_ids(rollout: Rollout) -> int | None:
    """The first turn that is no older than the thread."""
    thread = as_text(rollout.header.get("id"))
    turns = {
        position: as_text(payload_of(record).get("turn_id"))
        for position, record in enumerate(rollout.records)
        if type_of(record) == "task_started"
    }
    if not turns or not all(map(_UUID_7.fullmatch, (thread, *turns.values()))):
        return None
    own = (position for position, turn in turns.items() if turn >= thread[:_TIME_DIGITS])
    return next(own, len(rollout.records))


def _by_parent(rollout: Rollout, parent_id: str, path: Path | None) -> int | None:
    """The first count that the parent's file does not have."""
    with suppress(InspectorError, OSError):
        if file := next(parent_files(parent_id, [path]), None):
            theirs = {_totals_of(as_object(value)) for value in load_parent(file).values} | {""}
            own = (at for at, r in enumerate(rollout.records) if _totals_of(r) not in theirs)
            return next(own, len(rollout.records))
    return None


def _totals_of(record: JsonObject) -> str:
    totals = as_object(dig(record, ("payload", "info", "total_token_usage")))
    return f"{totals.get('input_tokens')} {totals.get('output_tokens')}" if totals else ""


def _by_time(rollout: Rollout) -> int:
    """The first record that was written after the copying."""
    times = (epoch_seconds(record.get("timestamp")) for record in rollout.records)
    if (start := next(times)) is None:
        return 0
    own = (at for at, time in enumerate(times, 1) if is_earlier(start + _COPYING_SECONDS, time))
    return next(own, len(rollout.records))
