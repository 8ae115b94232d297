"""Tells when a file only resembles the format that scored best, so that it is not misread."""

from collections import Counter
from contextlib import suppress

from inspector.jsonfile.values import as_object, as_text, parse
from inspector.model.labels import one_line
from inspector.model.part import Kind, Part
from inspector.model.session import Session

# A provider's own blocks that are kept whole as Other. A sound request may hold little else.
_KEPT_WHOLE = frozenset(
    {
        "additional_tools",
        "container_upload",
        "document",
        "executableCode",
        "codeExecutionResult",
        "image_generation_call",
        "item_reference",
        "mcp_approval_request",
        "mcp_approval_response",
        "mcp_list_tools",
        "program",
        "program_output",
        "refusal",
        "search_result",
        "searchResult",
        "text-plain",
        "tool_reference",
    }
)
_FEWEST_BY_SIZE = 4
_KINDS_NAMED = 3


def doubt_about(session: Session, lines_passed_over: int) -> str | None:
    """A clause that says what the file looks like, if most of it was not understood."""
    if session.doubt:
        return session.doubt
    looks = f"it looks like {session.format_title}, but"
    if lines_passed_over > len(session.parts):
        return f"{looks} {lines_passed_over:,} of its messages have an unknown type or no id"
    # Pruning spares unknown blocks, so they may make up most of a copy.
    if (blocks := _unknown_blocks(session)) and not session.note:
        return f"{looks} {blocks}"
    return None


def _unknown_blocks(session: Session) -> str | None:
    unknown = Kind.UNKNOWN
    # A tool may return anything.
    opaque = [part for part in session.live if part.kind is unknown and part.tool is None]
    if not opaque:
        return None
    said = [part for part in session.live if part.kind is not Kind.SYSTEM]
    if not _is_most(opaque, said):
        return None
    named = [(part, name) for part in opaque if (name := _name_of(part))]
    foreign = [(part, name) for part, name in named if name not in _KEPT_WHOLE]
    if not _is_most([part for part, _ in foreign], said):
        return None
    commonest = Counter(name for _, name in foreign).most_common(_KINDS_NAMED)
    names = ", ".join(repr(one_line(name, 40)) for name, _ in commonest)
    return f"most of it is blocks that are not known ({len(foreign):,} of {len(said):,}: {names})"


def _is_most(some: list[Part], whole: list[Part]) -> bool:
    """Whether they are the greater part by number, or by size while not being rare."""
    if len(some) * 2 > len(whole):
        return True
    is_common = len(some) >= _FEWEST_BY_SIZE and len(some) * 4 >= len(whole)
    return is_common and 2 * sum(len(p.text) for p in some) > sum(len(p.text) for p in whole)


def _name_of(part: Part) -> str:
    """A block's type, or else its first key. Empty for the plain text of an unknown role."""
    with suppress(ValueError):
        block = as_object(parse(part.text))
        return as_text(block.get("type")) or next(iter(block), "")
    return ""
