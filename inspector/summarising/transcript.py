"""The text that the summariser is sent, and its division into pieces that fit a window."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from inspector.model.part import Kind, Part
from inspector.pruning.text.lines import head_and_tail, unnumbering, without_escapes

_TOOL_CHARS = 2000
_ERROR_LINES = 5
_SPEAKERS = {Kind.ASSISTANT: "Assistant", Kind.SUMMARY: "Earlier summary"}
_TOOL_LABELS = {Kind.TOOL_CALL: "Call of", Kind.TOOL_RESULT: "Result of", Kind.ERROR: "Error from"}


def transcript_of(span: Sequence[Part]) -> list[str]:
    """A block for each message. Reasoning, media and what the harness injected are left out."""
    blocks = []
    for part in span:
        if not part.text.strip():
            continue
        if part.is_users_words or part.kind in _SPEAKERS:
            blocks.append(f"[{_SPEAKERS.get(part.kind, 'User')}]\n{part.text.strip()}")
        elif part.kind in _TOOL_LABELS:
            unnumber = unnumbering(part.tool) or str
            text = head_and_tail(unnumber(part.text), _TOOL_CHARS, _ERROR_LINES)
            tool = part.tool.name if part.tool else "a tool"
            blocks.append(f"[{_TOOL_LABELS[part.kind]} {tool}]\n{without_escapes(text).strip()}")
    return blocks


def in_pieces(blocks: Iterable[str], most_tokens: int, count: Callable[[str], int]) -> list[str]:
    """Packs the blocks into pieces that fit, in order and with nothing left out.

    Only a block that cannot fit by itself is divided.
    """
    pieces: list[list[str]] = []
    room = 0
    for block in (half for whole in blocks for half in _halved(whole, most_tokens, count)):
        tokens = count(block) + 1
        if tokens > room:
            pieces.append([])
            room = most_tokens
        pieces[-1].append(block)
        room -= tokens
    return ["\n\n".join(piece) for piece in pieces]


def _halved(text: str, most_tokens: int, count: Callable[[str], int]) -> Iterator[str]:
    if count(text) < most_tokens:
        yield text
        return
    middle = text.rfind("\n", len(text) // 4, len(text) // 2) + 1 or len(text) // 2
    yield from _halved(text[:middle], most_tokens, count)
    yield from _halved(text[middle:], most_tokens, count)
