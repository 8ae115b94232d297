"""New ids for a copy. opencode's import silently skips any message or part whose id it has."""

import hashlib
import re
from collections.abc import Mapping

# An id is a prefix, 12 hex digits of milliseconds and a counter, and 14 random characters.
_TICKS_PER_MS = 0x1000
_TICKS = 1 << 48
_ID = re.compile(r"\b(?:ses_\w+|((?:msg|prt)_[0-9a-f]{12})\w{14}\b)", re.ASCII)


def session_id(new_id: str) -> str:
    return f"ses_{_digest(new_id)[:26]}"


def renamed(text: str, sessions: Mapping[str, str], new_id: str) -> str:
    """Gives those sessions, and every message and part, another id. Their order stays."""

    def successor(found: re.Match[str]) -> str:
        if found[1]:
            return found[1] + _digest(f"{new_id} {found[0]}")[:14]
        return sessions.get(found[0], found[0])

    return _ID.sub(successor, text)


class AscendingIds:
    """Makes the ids of a copy.

    The agent sorts by id, so each id follows the one before, near the time of its message.
    """

    def __init__(self, new_id: str) -> None:
        self._new_id = new_id
        self._tick = 0

    def next(self, prefix: str, created_ms: int) -> str:
        self._tick = max(self._tick + 1, created_ms * _TICKS_PER_MS)
        return f"{prefix}_{self._tick % _TICKS:012x}{_digest(f'{self._new_id} {self._tick}')[:14]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
