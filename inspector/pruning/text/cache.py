"""Remembers what follows from a session alone, for as long as the session lives."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast
from weakref import WeakKeyDictionary

from inspector.model.session import Session
from inspector.tokens.weights import Scales

_ResultT = TypeVar("_ResultT")
_Arguments = ParamSpec("_Arguments")
_caches: WeakKeyDictionary[Scales, dict[object, Any]] = WeakKeyDictionary()


def per_session(work: Callable[[Session], _ResultT]) -> Callable[[Session], _ResultT]:
    """Makes `work` remember its result for each session.

    The result must not refer to the session, or neither is ever freed.
    """
    results: WeakKeyDictionary[Session, _ResultT] = WeakKeyDictionary()

    @wraps(work)
    def remembered(session: Session) -> _ResultT:
        if session not in results:
            results[session] = work(session)
        return results[session]

    return remembered


def per_text(
    scales: Scales, work: Callable[_Arguments, _ResultT]
) -> Callable[_Arguments, _ResultT]:
    """Makes `work` remember its results for as long as the session's token counts are remembered.

    A cache of a fixed size would be too small for a large session, and outlive a closed one.
    """
    caches = _caches.setdefault(scales, {})
    if work not in caches:
        caches[work] = cache(work)
    return cast("Callable[_Arguments, _ResultT]", caches[work])


def forget_texts(scales: Scales, *, but: object) -> None:
    """Empties what `per_text` has remembered for all other work."""
    for work, remembering in _caches.get(scales, {}).items():
        if work is not but:
            remembering.cache_clear()
