"""Reads what a request's price depends on besides its tokens: date, speed, tier, cache and fees."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from msgspec import structs

from inspector.jsonfile.values import JsonObject, JsonPath, as_count, as_text, dig
from inspector.model.session import Usage

_ONE_HOUR = "ephemeral_1h_input_tokens"
_ONE_HOUR_WRITES: tuple[JsonPath, ...] = (
    ("cache_creation", _ONE_HOUR),
    ("prompt_tokens_details", "cache_creation_token_details", _ONE_HOUR),
    ("input_token_details", _ONE_HOUR),
    ("details", _ONE_HOUR),
    ("cache_write_1h_tokens",),
    ("cacheWrite1h",),
)
_WEB_SEARCHES: tuple[JsonPath, ...] = (
    ("server_tool_use", "web_search_requests"),
    ("details", "web_search_requests"),
)
# https://platform.claude.com/docs/en/build-with-claude/refusals-and-fallback/pricing
_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")
_TIMES = ("timestamp", "created", "created_at", "createTime", "ts")
# The years 2020 to 2100. Anything else is a placeholder or damage.
_FIRST_SECOND, _LAST_SECOND = 1_577_836_800, 4_102_444_800


def with_billing(usage: Usage, *holders: JsonObject) -> Usage:
    """Adds what the objects in and around a usage say of its price. The first to say it wins."""
    for holder in holders:
        usage = structs.replace(
            usage,
            one_hour_write_tokens=usage.one_hour_write_tokens
            or first_count(holder, _ONE_HOUR_WRITES),
            web_searches=usage.web_searches or first_count(holder, _WEB_SEARCHES),
            speed=usage.speed or as_text(holder.get("speed")),
            service_tier=usage.service_tier or as_text(holder.get("service_tier")),
            region=usage.region or as_text(holder.get("inference_geo")),
            sent_at=usage.sent_at or _time_in(holder),
            is_free=usage.is_free or (not usage.output_tokens and _is_free_refusal(holder)),
        )
    return usage


def _is_free_refusal(response: JsonObject) -> bool:
    details = response.get("stop_details")
    is_refusal = response.get("stop_reason") == "refusal" and isinstance(details, dict)
    return is_refusal and dig(details, ("category",)) not in _BILLED_REFUSALS


def first_count(figures: JsonObject, paths: tuple[JsonPath, ...]) -> int:
    """One figure that providers and versions store under different names."""
    for path in paths:
        if path[0] in figures and (count := as_count(dig(figures, path))):
            return count
    return 0


def web_searches_in(items: Iterable[JsonObject]) -> int:
    """The Responses items that carry a search's fee. Opening a page or finding in it has none."""
    calls = (item for item in items if item.get("type") == "web_search_call")
    return sum(dig(call, ("action", "type")) in ("search", None) for call in calls)


def billed_attempts(steps: list[JsonObject], blocks: Iterable[JsonObject]) -> list[JsonObject]:
    """The iterations of a request that fell back to another model, less those that are free.

    `blocks` are the response's. A refusal ahead of any output is billed only for some causes.
    """
    declined = [
        dig(block, ("from", "model"))
        for block in blocks
        if dig(block, ("trigger", "category")) in _BILLED_REFUSALS
    ]
    return [
        step
        for step in steps
        if step.get("type") != "message"
        or step.get("output_tokens")
        or step.get("model") in declined
    ]


def epoch_seconds(value: Any) -> float | None:
    """A time that is stored in ISO 8601, in seconds or in milliseconds."""
    if isinstance(value, str):
        try:
            time = datetime.fromisoformat(value)
        except ValueError:
            return None
        value = (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    if isinstance(value, int | float):
        for per_second in (1, 1000):
            if _FIRST_SECOND * per_second <= value < _LAST_SECOND * per_second:
                return value / per_second
    return None


def is_earlier(time: float | None, other: float | None) -> bool:
    return time is not None and other is not None and time < other


def _time_in(holder: JsonObject) -> float | None:
    for key in _TIMES:
        if key in holder:
            return epoch_seconds(holder[key])
    return None
