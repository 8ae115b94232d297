"""The text of a span: the messages that left a conversation together, with an index if many."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from inspector.model.labels import counted, gist
from inspector.model.part import Kind
from inspector.store.archive.pages import PAGE_CHARS, page_starts

_GIST_CHARS = 80
_ROLES = {Kind.TOOL_CALL: "input", Kind.TOOL_RESULT: "output", Kind.ERROR: "error"}


class Stored(NamedTuple):
    """An archived message."""

    ref: str
    kind: str
    label: str
    text: str
    path: str | None
    """The file that holds its image or document."""


class Paged(NamedTuple):
    label: str
    text: str
    starts: list[int]
    path: str | None = None


def saved_as(path: str | None) -> str:
    return f"\n[Open this file to see it: {path}]" if path else ""


def span_text(members: Sequence[Stored]) -> Paged:
    """Joins a run's messages. Any index has its own pages, so that a lookup wastes none."""
    label = f"{counted(len(members), 'message')} that were removed together"
    whole = "\n\n".join(f"[{m.label}; ref {m.ref}]\n{m.text}{saved_as(m.path)}" for m in members)
    if len(whole) <= PAGE_CHARS:
        return Paged(label, whole, [0])
    opening = (
        "An index, oldest first. Ask for one ref to get that text; the pages after it have all."
    )
    index = "\n".join([opening, *_index_lines(members), "\n"])
    starts = [*page_starts(index), *(len(index) + start for start in page_starts(whole))]
    return Paged(label, index + whole, starts)


def _index_lines(members: Sequence[Stored]) -> list[str]:
    """Lists a run's messages, with a call and its results on one line."""
    lines: list[str] = []
    unanswered: dict[str, deque[int]] = defaultdict(deque)
    for member in members:
        subject = member.label.partition(", ")[2]
        entry = f"ref {member.ref} ({counted(len(member.text), 'character')})"
        if member.kind not in _ROLES or not subject:
            entry = f"ref {member.ref}" if member.kind == Kind.MEDIA else entry
            lines.append(f"{member.label}: {gist(member.text, _GIST_CHARS)}: {entry}")
        elif member.kind == Kind.TOOL_CALL:
            unanswered[subject].append(len(lines))
            lines.append(f"{subject}: input ref {member.ref}")
        elif waiting := unanswered[subject]:
            lines[waiting.popleft()] += f"; {_ROLES[Kind(member.kind)]} {entry}"
        else:
            lines.append(f"{subject}: {_ROLES[Kind(member.kind)]} {entry}")
    return lines
