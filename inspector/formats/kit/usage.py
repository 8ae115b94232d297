"""Reads what a file records of each request, and makes the estimate that replaces it in a copy."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from inspector.formats.kit.billing import billed_attempts, first_count, with_billing
from inspector.formats.kit.builder import Origin
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_count,
    as_list,
    as_object,
    as_text,
)
from inspector.model.labels import counted
from inspector.model.overlay import Rewrite
from inspector.model.part import Part, Presence
from inspector.model.session import Usage

# Usage is never sent to a model, so it is a safe place for a key of our own.
_ESTIMATE_KEY = "session_inspector_estimate"
_ESTIMATE_VERSION = 1
_ANTHROPIC_CACHE_KEYS = ("cache_creation_input_tokens", "cache_read_input_tokens")
_REPLY_STEPS = ("message", "fallback_message")
_CACHE_READS: tuple[JsonPath, ...] = (
    ("cache_read_input_tokens",),
    ("prompt_tokens_details", "cached_tokens"),
    ("input_tokens_details", "cached_tokens"),
    ("prompt_cache_hit_tokens",),
)
_CACHE_WRITES: tuple[JsonPath, ...] = (
    ("cache_creation_input_tokens",),
    ("prompt_tokens_details", "cache_write_tokens"),
    ("prompt_tokens_details", "cache_creation_tokens"),
    ("input_tokens_details", "cache_write_tokens"),
)


def read_usage(
    value: Any,
    before: int,
    model: str | None = None,
    *around: JsonObject,
    blocks: Iterable[JsonObject] = (),
) -> Usage | None:
    """Reads a provider's own usage. `around` are objects that may hold its date and tier.

    `blocks` are those of the response, and are looked at only after a fallback.
    """
    if not (fields := as_object(value)):
        return None
    steps = list(map(as_object, as_list(fields.get("iterations"))))
    last = next((step for step in reversed(steps) if step.get("type") in _REPLY_STEPS), None)
    usage = _tokens_in(last or fields, before, model, estimated_scale(fields))
    if not usage.prompt_tokens:
        return None
    if last and last["type"] == "fallback_message":
        steps = billed_attempts(steps, blocks)
    if others := [step for step in steps if step is not last]:
        passes = (with_billing(_tokens_in(s, before, as_text(s.get("model"))), s) for s in others)
        usage = structs.replace(usage, other_iterations=tuple(passes))
    if last is None:
        return with_billing(usage, fields, *around)
    if others and "cache_creation" in last:
        # The outer figure is a sum, and would stand in for a last pass that wrote nothing.
        fields = fields | {"cache_creation": None}
    return with_billing(usage, last, fields, *around)


def _tokens_in(
    figures: JsonObject, before: int, model: str | None, scale: float | None = None
) -> Usage:
    cached, written = first_count(figures, _CACHE_READS), first_count(figures, _CACHE_WRITES)
    if "prompt_tokens" in figures:
        prompt = as_count(figures["prompt_tokens"])
        # Older versions of LiteLLM leave cache writes out of the total.
        if cached <= prompt < cached + written:
            prompt += written
        output = as_count(figures.get("completion_tokens"))
    else:
        prompt = sum(as_count(figures.get(key)) for key in ("input_tokens", *_ANTHROPIC_CACHE_KEYS))
        output = as_count(figures.get("output_tokens"))
    return Usage(before, prompt, output, scale, cached, written, model or None)


def estimated_scale(usage: JsonObject) -> float | None:
    scale = as_object(usage.get(_ESTIMATE_KEY)).get("scale")
    return float(scale) if isinstance(scale, int | float) and 0.1 <= scale <= 10 else None


def estimate_mark(scale: float) -> JsonObject:
    return {_ESTIMATE_KEY: {"version": _ESTIMATE_VERSION, "scale": scale}}


def usage_like(stale: Any, prompt: int = 0, output: int = 0, scale: float = 1.0) -> JsonObject:
    """A whole new usage in the same dialect, since a stale breakdown would override the totals."""
    if "prompt_tokens" in as_object(stale):
        fresh = {
            "prompt_tokens": prompt,
            "completion_tokens": output,
            "total_tokens": prompt + output,
        }
    else:
        cache = dict.fromkeys(_ANTHROPIC_CACHE_KEYS, 0)
        fresh = {"input_tokens": prompt, **cache, "output_tokens": output}
    return fresh | estimate_mark(scale) if prompt else fresh


def unsent(origin: Origin) -> Origin:
    """Marks a live origin as not sent. History keeps its own reason."""
    is_live = origin.presence is Presence.LIVE
    return structs.replace(origin, presence=Presence.NOT_SENT) if is_live else origin


@dataclass(slots=True)
class Requests:
    live: list[Usage] = field(default_factory=list)
    history: list[Usage] = field(default_factory=list)

    def add(self, usage: Usage, *, describes_context: bool) -> None:
        """Files a usage. That of a reply which outlived a compaction describes the old context."""
        if usage.prompt_tokens and describes_context:
            self.live.append(usage)
        elif usage.prompt_tokens and not usage.estimated_at_scale:
            self.history.append(usage)


@dataclass(frozen=True, slots=True)
class LastRequestEstimate:
    part: int
    """Index of a part of the copy's last response."""
    prompt_tokens: int
    output_tokens: int


def closing_estimate(parts: Sequence[Part], rewrite: Rewrite) -> LastRequestEstimate | None:
    written = [p for p in parts if p.live and p.response is not None and not rewrite.drops(p.index)]
    if not written:
        return None
    last = [part.index for part in written if part.response == written[-1].response]
    before = rewrite.context_before
    return LastRequestEstimate(
        last[0], before[last[0]], sum(before[at + 1] - before[at] for at in last)
    )


def history_remarks(parts: Sequence[Part]) -> tuple[str, ...]:
    """Says how much history a copy leaves out, where it keeps what the agent only shows."""
    current = (Presence.LIVE, Presence.NOT_SENT, Presence.IN_SCRIPT)
    history = sum(part.presence not in current for part in parts)
    remark = f"The copy leaves out {counted(history, 'message')} that the model is not sent."
    return (remark,) if history else ()
