"""Reads the error that a log ends in, and finds the message that it names.

A provider counts the messages of the request, which the agent has put together in its own way. So
a call's id is trusted before a position, and a position only as far as the part there fits.
"""

import re
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from itertools import groupby

from inspector.jsonfile.values import as_text, dig, parse_from
from inspector.model.faults import ClosingError, Provider
from inspector.model.part import Kind, Part

_LONGEST_ERROR = 4000
_ANTHROPIC_PLACE = re.compile(r"\bmessages\.(\d{1,6})\b(?:\.content\.(\d{1,6}))?")
_OPENAI_PLACE = re.compile(r"\binput\[(\d{1,6})\](?:\.(\w+))?")
_CHAT_PLACE = re.compile(r"\bmessages\[(\d{1,6})\](?:\.tool_calls\[(\d{1,6})\])?")
_GEMINI_PLACE = re.compile(r"\bcontents\[(\d{1,6})\](?:\.parts\[(\d{1,6})\])?")
_ID = re.compile(r"[\w-]{8,}")
# By a word of the error, the parts that it can be about. The first that occurs counts.
_SUBJECTS: dict[str, Callable[[Part], bool]] = {
    "image": lambda part: bool(part.media and not part.media.pages),
    "pdf": lambda part: bool(part.media and part.media.pages),
    "document": lambda part: bool(part.media and part.media.pages),
    "thinking": lambda part: part.kind is Kind.REASONING,
    ".tool_use.": lambda part: part.kind is Kind.TOOL_CALL,
    ".tool_result": lambda part: bool(part.tool and part.response is None),
}
_ITEM_FIELDS: dict[str, Callable[[Part], bool]] = {
    **dict.fromkeys(("name", "arguments", "input"), lambda part: part.kind is Kind.TOOL_CALL),
    "call_id": lambda part: part.tool is not None,
    "output": _SUBJECTS[".tool_result"],
    "content": lambda part: part.tool is None,
    "encrypted_content": lambda part: part.sealed_chars > 0,
}


def closing_error(
    stored: str,
    parts: Sequence[Part],
    *,
    is_item_list: bool = False,
    system_messages: Container[int] = (),
) -> ClosingError | None:
    """The error with this text, which came after these parts.

    `is_item_list` says that each stored message is one item of a Responses request.
    `system_messages` are the indexes of parts that the agent sends under a role of their own.
    """
    if not (text := _unwrapped(stored[:_LONGEST_ERROR]).strip()):
        return None
    live = [part for part in parts if part.live]
    provider, named = None, None
    if found := _ANTHROPIC_PLACE.search(text):
        provider, named = Provider.ANTHROPIC, _in_turns(found, text, live, system_messages)
    elif found := _OPENAI_PLACE.search(text):
        provider, named = Provider.OPENAI, _in_items(found, live) if is_item_list else None
    elif found := _CHAT_PLACE.search(text):
        named = _in_chat(found, live)
    elif found := _GEMINI_PLACE.search(text):
        named = _in_turns(found, text, live, system_messages)
    words = set(_ID.findall(text))
    named = next((part for part in live if part.tool and part.tool.call_id in words), named)
    return ClosingError(text, named.index if named else None, provider)


def _unwrapped(text: str) -> str:
    """The text, with the provider's message in place of the JSON around it."""
    with suppress(ValueError):
        start = text.index("{")
        body, _ = parse_from(text, start)
        if message := as_text(dig(body, ("error", "message"))):
            return text[:start] + message
    return text


def _in_items(place: re.Match[str], live: list[Part]) -> Part | None:
    sent = (part for part in live if not part.id.startswith("instructions."))
    items = [next(item) for _, item in groupby(sent, lambda part: part.message_id)]
    # Older versions of an agent send the instructions as a field, and newer ones as the first item.
    position = int(place[1])
    likely = (
        (position - 1, position) if items and items[0] is not live[0] else (position, position - 1)
    )
    candidates = [items[at] for at in likely if 0 <= at < len(items)]
    if place[2] in ("id", "content"):
        candidates.sort(key=lambda part: part.oddity is None)
    return next(filter(_ITEM_FIELDS.get(place[2]), candidates), None)


def _in_chat(place: re.Match[str], live: list[Part]) -> Part | None:
    """In Chat Completions each result is a message, and so is the system prompt."""
    sent = (part for part in live if part.kind is not Kind.SYSTEM)
    messages = [list(message) for _, message in groupby(sent, _chat_message_key)]
    position = int(place[1]) - 1
    if place[2] is None:
        return messages[position][0] if 0 <= position < len(messages) else None
    # What the agent adds to the request moves a message on, so the nearest ahead is the likeliest.
    for message in reversed(messages[: position + 1]):
        if calls := [part for part in message if part.kind is Kind.TOOL_CALL]:
            return calls[min(int(place[2]), len(calls) - 1)]
    return None


def _chat_message_key(part: Part) -> object:
    if part.response is not None:
        return part.response
    return ("result", part.call) if part.tool else part.message_id


def _in_turns(
    place: re.Match[str], text: str, live: list[Part], system_messages: Container[int]
) -> Part | None:
    turns = _turns([part for part in live if part.kind is not Kind.SYSTEM], system_messages)
    if (position := int(place[1])) >= len(turns):
        return None
    # The parts of one result are one block.
    blocks = [list(block) for _, block in groupby(turns[position], _block_key)]
    number = int(place[2] or 0)
    candidates = [*(blocks[number] if number < len(blocks) else ()), *turns[position]]
    fits = next((fits for word, fits in _SUBJECTS.items() if word in text.lower()), None)
    return next(filter(fits, candidates), None)


def _turns(parts: list[Part], system_messages: Container[int]) -> list[list[Part]]:
    """The request's messages: neighbours of one role merge, and system text follows the user's."""
    turns = []
    for _, run in groupby(parts, lambda part: part.role == "assistant"):
        own: list[Part] = []
        system: list[Part] = []
        for part in run:
            (system if part.index in system_messages else own).append(part)
        turns += [turn for turn in (own, system) if turn]
    return turns


def _block_key(part: Part) -> object:
    return ("result", part.call) if part.tool and part.response is None else part.index
