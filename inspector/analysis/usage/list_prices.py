"""The list price of one request. Prices come from genai-prices, offline.

Its table takes a second to load, which most commands need not pay, so each function imports it.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs

from inspector.model.session import Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

_STANDARD = ("", "standard", "default", "auto", "on_demand", "unspecified")
# The library lacks the fast mode of these, which Anthropic has withdrawn.
_FAST_MODE_FACTORS = {"claude-opus-4-6": 6, "claude-opus-4-7": 6}
# https://platform.claude.com/docs/en/manage-claude/data-residency
_US_ONLY_FACTOR = 1.1
_BEDROCK_NAME = re.compile(r"(?:[a-z-]+\.){1,2}([a-z].*?)(?:-v\d+(?::\d+)?)?")
_LONGEST_NAME = 300


class Price(NamedTuple):
    dollars: float
    lacks_rate: bool = False
    """The request's speed or tier has no known price, so the standard one stands in."""


class Rates(NamedTuple):
    """The terms on which a session's further requests are priced."""

    model: str | None
    speed: str = ""
    service_tier: str = ""
    caches_for_an_hour: bool = False
    region: str = ""

    @classmethod
    def after(cls, model: str | None, recorded: Sequence[Usage]) -> "Rates":
        """Takes the terms of the latest recorded requests."""
        latest = recorded[-1] if recorded else Usage(0, 0)
        writer = next((usage for usage in reversed(recorded) if usage.cache_write_tokens), latest)
        for_an_hour = writer.one_hour_write_tokens * 2 > writer.cache_write_tokens
        return cls(model, latest.speed, latest.service_tier, for_an_hour, latest.region)

    def price(self, prompt: int, cached: int, output: int = 0) -> float | None:
        """The list price of a request. What is not read from the cache is written to it."""
        usage = Usage(
            0,
            prompt,
            output,
            cached_tokens=cached,
            cache_write_tokens=prompt - cached,
            one_hour_write_tokens=prompt - cached if self.caches_for_an_hour else 0,
            speed=self.speed,
            service_tier=self.service_tier,
            region=self.region,
        )
        return list_price(usage, self.model) if self.model else None


def list_price(usage: Usage, model: str) -> float | None:
    price = price_of(usage, model)
    return None if price is None else price.dollars


def price_of(usage: Usage, model: str) -> Price | None:
    """What a request costs at its own date, speed and tier, with all of its iterations."""
    terms = {"sent_at": usage.sent_at, "service_tier": usage.service_tier, "region": usage.region}
    prices = [_price_of_iteration(usage, model)]
    for other in usage.other_iterations:
        # An advisor is another model, which the request's speed does not apply to.
        speed = usage.speed if other.model in (None, model) else ""
        other = structs.replace(other, speed=other.speed or speed, **terms)
        prices.append(_price_of_iteration(other, other.model or model))
    known = [price for price in prices if price is not None]
    if len(known) < len(prices):
        return None
    return Price(sum(price.dollars for price in known), any(price.lacks_rate for price in known))


def _price_of_iteration(usage: Usage, name: str) -> Price | None:
    import genai_prices

    if usage.is_free:
        return Price(0.0)
    if (found := _listed(name[:_LONGEST_NAME].lower())) is None:
        return None
    provider, model = found
    cached = min(usage.cached_tokens, usage.prompt_tokens)
    written = min(usage.cache_write_tokens, usage.prompt_tokens - cached)
    counts = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        cache_read_tokens=cached,
        cache_write_tokens=written,
        cache_write_1h_tokens=min(usage.one_hour_write_tokens, written),
        output_tokens=usage.output_tokens,
        web_searches=usage.web_searches,
        storage_searches=usage.file_searches,
    )
    terms = _special_terms(usage)
    date = datetime.fromtimestamp(usage.sent_at, UTC) if usage.sent_at else datetime.now(UTC)
    # The library dates a tier's price from the day on which it was checked, not from its launch.
    listed_from = _first_listing(model, provider, terms)
    price = model.calc_price(
        counts,
        provider,
        genai_request_timestamp=max(date, listed_from or date),
        price_context=terms,
    )
    is_listed = bool(listed_from or not terms)
    own_rate = _FAST_MODE_FACTORS.get(model.id) if usage.speed == "fast" and not is_listed else None
    factor = (own_rate or 1) * (_US_ONLY_FACTOR if usage.region == "us" else 1)
    # The factors are on tokens, and not on the fees of tools.
    surcharge = (factor - 1) * float(price.input_price + price.output_price)
    return Price(float(price.total_price) + surcharge, lacks_rate=not (is_listed or own_rate))


def _special_terms(usage: Usage) -> dict[str, str]:
    """A request's speed and tier as the library names them, where they are not the standard."""
    tier = "processing" if usage.service_tier == "batch" else "service_tier"
    terms = {"speed": usage.speed, tier: usage.service_tier}
    return {name: value for name, value in terms.items() if value not in _STANDARD}


def _first_listing(
    model: "ModelInfo", provider: "Provider", terms: dict[str, str]
) -> datetime | None:
    """The first day for which the library has a price on these terms."""
    # A reseller that borrows a model's prices from its maker gets only the standard ones.
    if not terms or not any(model is own for own in provider.models):
        return None
    days = [
        getattr(variant.constraint, "start_date", datetime.min)
        for variant in model.price_variants or ()
        if variant.when.items() <= terms.items()
    ]
    return min((datetime.combine(day, time(), UTC) for day in days), default=None)


@lru_cache(maxsize=256)
def _listed(name: str) -> "tuple[Provider, ModelInfo] | None":
    from genai_prices.data_snapshot import get_snapshot

    for provider, model in _readings(name.removesuffix("[1m]")):
        with suppress(LookupError):
            return get_snapshot().find_provider_model(model, None, provider, None)
    return None


def _readings(name: str) -> Iterator[tuple[str | None, str]]:
    """The providers and models that a name may stand for, likeliest first.

    Routers and frameworks put their own names ahead of the model's, with a slash or a colon.
    """
    joints = list(re.finditer("[/:]", name))
    tails = [name, *(name[joint.end() :] for joint in joints)]
    on_bedrock = [found for tail in tails if (found := _BEDROCK_NAME.fullmatch(tail))]
    yield from (("aws", found[0]) for found in on_bedrock)
    if joints:
        yield name[: joints[0].start()], tails[1]
    yield from ((None, tail) for tail in tails)
    yield from ((None, found[1]) for found in on_bedrock)
