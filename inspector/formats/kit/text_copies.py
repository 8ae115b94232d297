"""Makes the second renderings of a text follow it when it is shortened or dropped."""

from collections.abc import Callable
from typing import Any

from inspector.formats.kit.builder import Spelling
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import JsonPath, is_json, placed_strings

Follower = Callable[[Patch, str | None], None]
"""Called with a part's new text, or with None when the part is dropped."""

# A shorter string that occurs in a text is as likely to be a name or a status as a copy of it.
_SHORTEST_COPY = 24


def removed(path: JsonPath) -> Follower:
    return lambda patch, _: patch.delete(path)


def removed_on_drop(path: JsonPath) -> Follower:
    return lambda patch, text: patch.delete(path) if text is None else None


def assigned(path: JsonPath, value: Any) -> Follower:
    return lambda patch, _: patch.set(path, value)


def mirrored(path: JsonPath) -> Follower:
    return lambda patch, text: patch.set(path, text or "")


def twinned(holder: JsonPath, path: JsonPath, spelling: Spelling) -> Follower:
    """A follower for a whole second copy of a call, which takes the new input or goes."""

    def follow(patch: Patch, text: str | None) -> None:
        if text is None:
            patch.delete(holder)
        elif spelling is Spelling.JSON:
            patch.set_json(path, text if is_json(text) else "{}")
        else:
            patch.set(path, text)

    return follow


def scrubbed(bookkeeping: Any, path: JsonPath, original: str) -> Follower:
    """Empties the strings that repeat the text, in bookkeeping whose layout we do not know."""

    def follow(patch: Patch, text: str | None) -> None:
        for at, string in placed_strings(bookkeeping, path):
            shorter, longer = sorted((string.strip(), original.strip()), key=len)
            if len(shorter) >= _SHORTEST_COPY and shorter in longer and string not in (text or ""):
                patch.set(at, "")

    return follow
