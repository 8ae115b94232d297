"""The figures of a replay, and the words for them that the command and the window share."""

from inspector.analysis.replay.prices import cached_tokens
from inspector.analysis.replay.recording import Recording
from inspector.analysis.usage.cost import dollars
from inspector.analysis.usage.list_prices import Rates
from inspector.live.policy import Policy
from inspector.live.replay.rolling import replayed
from inspector.model.labels import compact_number, counted
from inspector.model.part import Kind
from inspector.model.progress import Progress, no_progress
from inspector.model.report import Report

ASSUMPTIONS = (
    "The agent is taken to act as it did, whatever was cut. Both runs are at list prices with a "
    "cache that stays warm, and that each compaction breaks."
)
# A trial window is reached when the conversation is this far along to its peak.
_TRIAL_SHARE = 0.5


class ReplayedRequest(Report):
    message: int
    """The number of its response's first message."""
    recorded_tokens: int
    recorded_is_estimate: bool
    recorded_compaction: bool
    """The agent compacted just ahead of this request."""
    pruned_tokens: int
    tokens_cut: int
    """Above 0 when the policy pruned just ahead of this request."""


class RunTotals(Report):
    peak_tokens: int
    input_tokens: int
    """Summed over the requests, cached tokens included."""
    cached_tokens: int
    compactions: int
    cost: float | None
    """In US dollars, output and cache breaks included; None when the model has no known price."""


class ReplayReport(Report):
    file: str
    format: str
    model: str | None
    window: int
    threshold: float
    preserve_recent: int
    aggressiveness: float
    recorded: RunTotals
    pruned: RunTotals
    requests: list[ReplayedRequest]
    warnings: list[str]


def replay_report(
    file: str, recording: Recording, policy: Policy, progress: Progress = no_progress
) -> ReplayReport:
    """Replays the recording under the policy, and sets the two runs side by side."""
    session, run = recording.weights.session, list(replayed(recording, policy, progress))
    numbers = [*(part.number for part in recording.conversation), len(session.parts)]
    requests = [
        ReplayedRequest(
            message=numbers[recorded.before],
            recorded_tokens=recorded.tokens,
            recorded_is_estimate=recorded.is_estimate,
            recorded_compaction=recorded.follows_compaction,
            pruned_tokens=pruned.tokens,
            tokens_cut=pruned.tokens_cut,
        )
        for recorded, pruned in zip(recording.requests, run, strict=True)
    ]
    system = _fixed_tokens(recording)
    return ReplayReport(
        file=file,
        format=session.format,
        model=session.model,
        window=policy.window,
        threshold=policy.threshold,
        preserve_recent=policy.preserve_recent,
        aggressiveness=policy.aggressiveness,
        recorded=_totals(
            recording,
            [request.tokens for request in recording.requests],
            [system if request.follows_compaction else None for request in recording.requests],
        ),
        pruned=_totals(
            recording,
            [request.tokens for request in run],
            [request.unchanged_tokens if request.tokens_cut else None for request in run],
        ),
        requests=requests,
        warnings=_warnings(requests, policy, recording.overhead),
    )


def stays_under(recording: Recording, policy: Policy) -> bool:
    """Whether the session grows, yet never so far that the policy or its agent had to act."""
    requests = recording.requests
    return len(requests) > 1 and not any(
        request.tokens > policy.limit or request.follows_compaction for request in requests
    )


def trial_window(recording: Recording, threshold: float) -> int:
    """A window small enough for the policy to act on this session, in round figures."""
    sizes = [request.tokens for request in recording.requests] or [1]
    window = (sizes[0] + (max(sizes) - sizes[0]) * _TRIAL_SHARE) / threshold
    return max(1, round(float(f"{window:.2g}")))


def _fixed_tokens(recording: Recording) -> int:
    weights = recording.weights
    system = (part for part in weights.session.live if part.kind is Kind.SYSTEM)
    return recording.overhead + sum(weights.tokens[part.index] for part in system)


def _totals(recording: Recording, sizes: list[int], kept_starts: list[int | None]) -> RunTotals:
    rates = Rates.after(recording.weights.session.model, recording.weights.session.usage)
    cached = cached_tokens(sizes, kept_starts)
    prices = [
        rates.price(size, read, request.output_tokens)
        for size, read, request in zip(sizes, cached, recording.requests, strict=True)
    ]
    return RunTotals(
        peak_tokens=max(sizes, default=0),
        input_tokens=sum(sizes),
        cached_tokens=sum(cached),
        compactions=sum(kept is not None for kept in kept_starts),
        cost=None if None in prices else round(sum(filter(None, prices)), 6),
    )


def _warnings(requests: list[ReplayedRequest], policy: Policy, overhead: int) -> list[str]:
    if not requests:
        return ["The session has no response yet, so there is no request to replay."]
    warnings = []
    if estimated := sum(request.recorded_is_estimate for request in requests):
        which = "its" if estimated == len(requests) else f"{estimated:,} of its"
        warnings.append(f"The file records no size for {which} requests; those are estimates.")
    if overhead > policy.target:
        warnings.append(
            f"{compact_number(overhead)} tokens of the first request are fixed overhead, "
            "so the policy cannot cut them."
        )
    if over := sum(request.pruned_tokens > policy.window for request in requests):
        warnings.append(
            f"{counted(over, 'request')} would still not fit the window: "
            "too much is pinned or protected."
        )
    return warnings


def comparison_rows(report: ReplayReport) -> list[tuple[str, str, str, str]]:
    """A title, the recorded figure, the pruned one, and the change."""
    recorded, pruned = report.recorded, report.pruned
    figures = (
        ("Peak", compact_number, recorded.peak_tokens, pruned.peak_tokens),
        ("Tokens sent", compact_number, recorded.input_tokens, pruned.input_tokens),
    )
    return [
        *((name, spell(old), spell(new), _change(old, new)) for name, spell, old, new in figures),
        ("Cost", dollars(recorded.cost), dollars(pruned.cost), _change(recorded.cost, pruned.cost)),
        ("Compactions", str(recorded.compactions), str(pruned.compactions), ""),
    ]


def _change(old: float | None, new: float | None) -> str:
    percent = round(100 * (new / old - 1)) if old and new else 0
    return f"{percent:+}%" if percent else ""
