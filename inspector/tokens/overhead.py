"""Tells what an agent sends with every request from history that the file has lost.

Both show as a remainder: a recorded request less the parts that it held. A resume sends the first
again and not the second.
"""

from collections.abc import Sequence
from enum import StrEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from inspector.model.part import Kind, Part, Presence
from inspector.model.session import Session, Usage

# The largest system prompt and tools in 47 public sessions of five agents come to 83,000 tokens.
_MOST_OVERHEAD = 100_000
_MOST_PROVEN_OVERHEAD = 150_000
# Tools that load on demand, and the error of our own count, move the remainder by less than these.
_SLACK_TOKENS, _SLACK_SHARE = 20_000, 0.15
# Without a cache to tell by, one leap of this size passes for the tools of a new server.
_NEW_TOOLS_TOKENS = range(_SLACK_TOKENS, 40_000)


class Evidence(StrEnum):
    """The ways in which lost history shows, each as a clause."""

    LOST_START = "the start of the conversation is missing"
    TOO_LARGE = "no fixed overhead is that large"
    GROWTH = "the requests grew by more than the messages did"


class Overhead(NamedTuple):
    tokens: int
    lost_tokens: int = 0
    """What the last request held beyond that and the file's parts."""
    evidence: Evidence | None = None
    is_usual: bool = False
    """No request shows the overhead, so what the agent usually sends stands in for it."""


class _Request(NamedTuple):
    usage: Usage
    remainder: int


def overhead_of(session: Session, sizes: Sequence[int], tokens: Sequence[int]) -> Overhead:
    """Works out what the last request held beyond the file's parts.

    `sizes` has every part's size, and `tokens` has 0 for those that are not sent.
    """
    if not session.usage:
        return Overhead(0)
    ahead = list(accumulate(tokens, initial=0))
    remainders = [
        max(0, u.prompt_tokens - ahead[min(u.before, len(tokens))]) for u in session.usage
    ]
    if session.continues_on_server:
        return Overhead(remainders[-1])
    requests = _since_last_reload(list(map(_Request, session.usage, remainders)))
    start = _at_start(session, sizes, requests[0])
    explained = sum(_explained_growth(session, old, new) for old, new in pairwise(requests))
    last = requests[-1]
    lost = last.remainder - start.tokens - explained
    # With the start in doubt, a share of the prompt would excuse just what is in question.
    slack = max(_SLACK_TOKENS, 0 if start.evidence else _SLACK_SHARE * last.usage.prompt_tokens)
    if lost <= slack:
        return Overhead(last.remainder)
    return Overhead(last.remainder - lost, lost, start.evidence or Evidence.GROWTH, start.is_usual)


def _since_last_reload(requests: list[_Request]) -> list[_Request]:
    """The requests since the agent last resumed from the file.

    Once an agent has resumed from the file, its requests hold no history but the file's.
    """
    for position in range(len(requests) - 1, 0, -1):
        old, new = requests[position - 1 : position + 1]
        has_fallen = old.remainder - new.remainder > max(_SLACK_TOKENS, new.remainder / 2)
        if has_fallen or old.usage.estimated_at_scale or new.usage.estimated_at_scale:
            return requests[position:]
    return requests


def _at_start(session: Session, sizes: Sequence[int], first: _Request) -> Overhead:
    usage, remainder = first
    earlier = [part for part in session.live if part.index < usage.before]
    if usage is session.usage[0] and not usage.estimated_at_scale and _lacks_start(session):
        evidence = Evidence.LOST_START
    elif remainder <= _most_overhead(session, usage, earlier) or any(map(_is_unmeasured, earlier)):
        return Overhead(remainder)
    else:
        evidence = Evidence.TOO_LARGE
    if (opening := _opening_remainder(session, sizes)) is not None:
        return Overhead(min(opening, remainder), evidence=evidence)
    stored = sum(sizes[part.index] for part in session.live if part.kind is Kind.SYSTEM)
    usual = max(0, session.usual_preamble_tokens - stored)
    return Overhead(min(usual, remainder), evidence=evidence, is_usual=True)


def _lacks_start(session: Session) -> bool:
    """Whether the opening of the conversation is missing from the file.

    A program may have its model speak first, but an agent waits for a prompt.
    """
    first = next((p for p in session.live if p.kind not in (Kind.SYSTEM, Kind.INJECTED)), None)
    if session.is_cut_off or first is None:
        return session.is_cut_off
    if first.response is not None:
        return session.usual_preamble_tokens > 0 and first is session.live[0]
    return first.tool is not None


def _most_overhead(session: Session, usage: Usage, earlier: Sequence[Part]) -> int:
    """The most that the system prompt and the tools can have taken.

    History would have come from the cache, and an earlier export has judged its own figure.
    """
    is_opening = all(part.response is None for part in earlier)
    is_cold = usage.cached_tokens < usage.prompt_tokens / 2
    is_proven = (is_opening and is_cold) or any(u.estimated_at_scale for u in session.usage)
    return _MOST_PROVEN_OVERHEAD if is_proven else _MOST_OVERHEAD


def _opening_remainder(session: Session, sizes: Sequence[int]) -> int | None:
    """What the parts leave unexplained of the first request in the file, where that lies behind a
    compaction or a broken link.
    """
    own = (
        usage
        for usage in session.history_usage
        if 0 < usage.before <= min(session.usage[0].before, len(session.parts) - 1)
        and session.parts[usage.before].presence is not Presence.SUBAGENT
    )
    first = min(own, key=lambda usage: usage.before, default=None)
    remainder = first.prompt_tokens - sum(sizes[: first.before]) if first else -1
    return remainder if 0 <= remainder <= _MOST_OVERHEAD else None


def _explained_growth(session: Session, old: _Request, new: _Request) -> int:
    """The growth between two requests that is no lost history.

    A leap that stays in the context: new tools, another model, or a part of unknown size.
    """
    growth = new.remainder - old.remainder
    if growth <= _SLACK_TOKENS / 4:
        return 0
    added = session.parts[old.usage.before : new.usage.before]
    has_new_model = len({old.usage.model, new.usage.model} - {None}) > 1
    is_unmeasured = any(part.live and _is_unmeasured(part) for part in added)
    return growth if _has_new_tools(old, new) or has_new_model or is_unmeasured else 0


def _has_new_tools(old: _Request, new: _Request) -> bool:
    """Whether the tools changed between two requests.

    Tools come first in a request, so a change to them leaves nothing to read from the cache.
    """
    if new.remainder > _MOST_OVERHEAD:
        return False
    if was_cached := old.usage.cached_tokens + old.usage.cache_write_tokens:
        return new.usage.cached_tokens < min(was_cached, old.remainder) / 2
    return not new.usage.cached_tokens and new.remainder - old.remainder in _NEW_TOOLS_TOKENS


def _is_unmeasured(part: Part) -> bool:
    """Whether the size of an attachment cannot be told.

    A document or a recording can be of any size. An image cannot, even if we cannot read it.
    """
    return part.media is not None and bool(part.media.pages or part.media.is_recording)
