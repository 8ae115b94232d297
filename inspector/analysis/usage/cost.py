"""Each recorded request with its list price, and what they come to."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from inspector.analysis.usage.list_prices import price_of
from inspector.analysis.usage.past_requests import past_requests
from inspector.analysis.usage.subagents import subagent_usage
from inspector.model.labels import compact_number, counted
from inspector.model.part import Presence
from inspector.model.progress import Progress, no_progress
from inspector.model.report import Report
from inspector.model.session import Session, Usage

PRICE_NOTE = "API list prices; subscriptions and discounts differ."
REQUEST_HEADINGS = ("#", "Input", "Cached", "Output", "Total", "Cost", "Window", "Left", "Used")


class Request(Report):
    message: int
    """The number of the response's first message."""
    live: bool
    """False for a request behind a compaction, on an abandoned branch or in a subagent's run."""
    model: str | None
    input_tokens: int
    """The whole prompt, cached tokens included."""
    cached_tokens: int
    output_tokens: int
    total_tokens: int
    cost: float | None
    """In US dollars; None when the model has no known price, and 0 for an inherited request."""
    window: int
    remaining_tokens: int | None
    percent_used: float | None
    """Both are None for input beyond the window, as when a file sums a whole run."""
    cache_write_tokens: int = 0
    iteration_tokens: int = 0
    """Billed for the provider's other passes within the request, on top of `total_tokens`."""
    subagent: bool = False
    inherited: bool = False
    """The session that this one was forked from made it, and paid `inherited_cost`."""
    inherited_cost: float | None = None
    lacks_rate: bool = False
    """Its speed or tier has no known price, so the standard one stands in."""


class UsageTotals(Report):
    """The sums include the subagents' requests, and leave out the inherited ones."""

    requests: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    total_tokens: int
    cost: float | None
    """Of the priced requests; None when there are none."""
    unpriced_requests: int
    iteration_tokens: int = 0
    subagent_requests: int = 0
    subagent_cost: float | None = None
    unread_subagent_runs: int = 0
    """Runs whose file is missing or unreadable, and which the sums therefore lack."""
    inherited_requests: int = 0
    inherited_cost: float | None = None
    requests_lacking_rate: int = 0


class Bill(NamedTuple):
    requests: list[Request]
    """Those of `past_requests`, in its order, and then those of runs in other files."""
    totals: UsageTotals


def bill_of(
    session: Session, window: int, as_read: Session | None = None, progress: Progress = no_progress
) -> Bill:
    """Prices the requests of a session and of its subagents.

    `as_read` is the session before a repair or a redaction, which leave its runs behind.
    """
    requests = [
        _request(session, past.usage, window, past.presence) for past in past_requests(session)
    ]
    runs = subagent_usage(as_read or session, progress)
    # A subagent has a context of its own, which takes no room in this one.
    no_room = {"remaining_tokens": None, "percent_used": None}
    requests += (
        _request(session, usage, window, Presence.SUBAGENT).model_copy(update=no_room)
        for usage in runs.requests
    )
    return Bill(requests, _totals(requests, runs.unread_runs))


def _request(session: Session, usage: Usage, window: int, presence: Presence) -> Request:
    model, total = usage.model or session.model, usage.prompt_tokens + usage.output_tokens
    fits = usage.prompt_tokens <= window
    price = price_of(usage, model) if model else None
    cost = None if price is None else price.dollars
    return Request(
        message=min(usage.before + 1, len(session.parts)),
        live=presence is Presence.LIVE,
        model=model,
        input_tokens=usage.prompt_tokens,
        cached_tokens=usage.cached_tokens,
        output_tokens=usage.output_tokens,
        total_tokens=total,
        cost=0.0 if usage.inherited else cost,
        window=window,
        remaining_tokens=max(0, window - total) if fits else None,
        percent_used=round(100 * total / window, 1) if fits else None,
        cache_write_tokens=usage.cache_write_tokens,
        iteration_tokens=sum(u.prompt_tokens + u.output_tokens for u in usage.other_iterations),
        subagent=presence is Presence.SUBAGENT,
        inherited=usage.inherited,
        inherited_cost=cost if usage.inherited else None,
        lacks_rate=price is not None and price.lacks_rate,
    )


def _totals(requests: list[Request], unread_runs: int) -> UsageTotals:
    own = [request for request in requests if not request.inherited]
    delegated = [request for request in own if request.subagent]
    return UsageTotals(
        requests=len(own),
        input_tokens=sum(request.input_tokens for request in own),
        cached_tokens=sum(request.cached_tokens for request in own),
        output_tokens=sum(request.output_tokens for request in own),
        total_tokens=sum(request.total_tokens for request in own),
        cost=_sum(request.cost for request in own or requests),
        unpriced_requests=sum(request.cost is None for request in own),
        iteration_tokens=sum(request.iteration_tokens for request in own),
        subagent_requests=len(delegated),
        subagent_cost=_sum(request.cost for request in delegated),
        unread_subagent_runs=unread_runs,
        inherited_requests=len(requests) - len(own),
        inherited_cost=_sum(request.inherited_cost for request in requests),
        requests_lacking_rate=sum(request.lacks_rate for request in own),
    )


def _sum(costs: Iterable[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return round(sum(known), 6) if known else None


def dollars(cost: float | None) -> str:
    if cost is None:
        return "no price"
    if 0 < cost < 0.0005:
        return "<$0.001"
    return f"${cost:,.2f}" if cost >= 1 else f"${cost:.3f}"


def request_cells(request: Request) -> tuple[str, ...]:
    tokens = (
        request.input_tokens,
        request.cached_tokens,
        request.output_tokens,
        request.total_tokens,
    )
    return (
        str(request.message),
        *(f"{count:,}" for count in tokens),
        "inherited" if request.inherited else dollars(request.cost),
        compact_number(request.window),
        "" if request.remaining_tokens is None else f"{request.remaining_tokens:,}",
        "" if request.percent_used is None else f"{request.percent_used:.0f}%",
    )


def describe_totals(totals: UsageTotals) -> str:
    price = (
        "no list price is known"
        if totals.cost is None
        else f"{dollars(totals.cost)} at list prices"
    )
    if totals.cost is not None and totals.unpriced_requests:
        price += f", without {totals.unpriced_requests:,} whose model has none"
    sent, cached, written, total = map(
        compact_number,
        (totals.input_tokens, totals.cached_tokens, totals.output_tokens, totals.total_tokens),
    )
    tokens = f"{sent} in ({cached} cached), {written} out, {total} in all"
    if totals.iteration_tokens:
        tokens += f", and {compact_number(totals.iteration_tokens)} in further iterations"
    summary = f"{counted(totals.requests, 'request')}: {tokens}; {price}."
    return " ".join((summary, *remarks_on(totals)))


def remarks_on(totals: UsageTotals) -> Iterator[str]:
    """Says what the total includes, and what it leaves out."""
    if totals.subagent_requests:
        share = f"{counted(totals.subagent_requests, 'request')} ({dollars(totals.subagent_cost)})"
        yield f"Subagents account for {share}."
    if totals.inherited_requests:
        share = (
            f"{counted(totals.inherited_requests, 'request')} ({dollars(totals.inherited_cost)})"
        )
        yield f"Not included: {share} inherited from the parent session."
    if totals.unread_subagent_runs:
        runs = counted(totals.unread_subagent_runs, "subagent run")
        yield f"Not included: {runs} that cannot be found or read."
    if totals.requests_lacking_rate:
        requests = counted(totals.requests_lacking_rate, "request")
        yield f"Standard prices stand in for {requests} whose speed or tier has none."
