"""Each recorded request with its list price. Prices come from genai-prices, offline."""

from inspector.model.labels import compact_number, counted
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
    """In US dollars; None when the model has no known price."""
    window: int
    remaining_tokens: int | None
    percent_used: float | None
    """Both are None for input beyond the window, as when a file sums a whole run."""


class UsageTotals(Report):
    requests: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    total_tokens: int
    cost: float | None
    """Of the priced requests; None when there are none."""
    unpriced_requests: int


def requests_of(session: Session, window: int) -> list[Request]:
    """The session's recorded requests, each with its price.

    An earlier export's estimate was never a request, so it is left out.
    """
    tagged = [*((u, False) for u in session.history_usage), *((u, True) for u in session.usage)]
    recorded = [(usage, live) for usage, live in tagged if not usage.estimated_at_scale]
    recorded.sort(key=lambda pair: pair[0].before)
    return [_request(session, usage, window, live=live) for usage, live in recorded]


def _request(session: Session, usage: Usage, window: int, *, live: bool) -> Request:
    model, total = usage.model or session.model, usage.prompt_tokens + usage.output_tokens
    fits = usage.prompt_tokens <= window
    return Request(
        message=min(usage.before + 1, len(session.parts)),
        live=live,
        model=model,
        input_tokens=usage.prompt_tokens,
        cached_tokens=usage.cached_tokens,
        output_tokens=usage.output_tokens,
        total_tokens=total,
        cost=list_price(usage, model) if model else None,
        window=window,
        remaining_tokens=max(0, window - total) if fits else None,
        percent_used=round(100 * total / window, 1) if fits else None,
    )


def list_price(usage: Usage, model: str) -> float | None:
    # Its table takes a second to load, which most commands need not pay.
    import genai_prices

    cached = min(usage.cached_tokens, usage.prompt_tokens)
    tokens = genai_prices.Usage(
        input_tokens=usage.prompt_tokens,
        cache_read_tokens=cached,
        cache_write_tokens=min(usage.cache_write_tokens, usage.prompt_tokens - cached),
        output_tokens=usage.output_tokens,
    )
    # A router puts its own name ahead of the model's.
    for name in dict.fromkeys((model, model.rpartition("/")[2])):
        try:
            return float(genai_prices.calc_price(tokens, name).total_price)
        except LookupError:
            continue
    return None


def totals_of(requests: list[Request]) -> UsageTotals:
    costs = [request.cost for request in requests if request.cost is not None]
    return UsageTotals(
        requests=len(requests),
        input_tokens=sum(request.input_tokens for request in requests),
        cached_tokens=sum(request.cached_tokens for request in requests),
        output_tokens=sum(request.output_tokens for request in requests),
        total_tokens=sum(request.total_tokens for request in requests),
        cost=round(sum(costs), 6) if costs else None,
        unpriced_requests=len(requests) - len(costs),
    )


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
        dollars(request.cost),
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
    return f"{counted(totals.requests, 'request')}: {tokens}; {price}."
