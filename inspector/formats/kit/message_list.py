"""Finds the lists of messages in a file, for the formats that have no envelope of their own.

A list may be the whole file, be written one message to a line, or lie inside a request body, a
harness's log or a benchmark's results. A file with several lists holds several conversations.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from inspector.jsonfile.document import Document
from inspector.jsonfile.patcher import Patch
from inspector.jsonfile.values import (
    JsonObject,
    JsonPath,
    as_list,
    as_object,
    dumps,
    parse,
)

IsMessage = Callable[[JsonObject], bool]

_LIST_KEYS = (
    "messages",
    "history",
    "message_history",
    "chat_history",
    "all_messages",
    "conversation",
    "traj",
    "trajectory",
    "steps",
)
_ENCODED_KEYS = ("input", "output", "messages")
_DEEPEST = 7
# Every format searches every file, so a container is given up once this many members show nothing.
_MEMBERS_PROBED = 20


@dataclass(frozen=True, slots=True)
class Casing:
    """JSON that a file stores as a string, as Langfuse does once or twice over."""

    path: JsonPath
    layers: int
    text: str

    def refilling(self, inner: Patch) -> Patch:
        """The patch of the file that amounts to a patch of this text."""
        text = inner.at((0,)).apply(self.text)
        outer = Patch()
        outer.set(self.path, text if self.layers == 1 else dumps(text))
        return outer


@dataclass(frozen=True, slots=True)
class MessageList:
    messages: list[Any]
    path: JsonPath
    """Empty when each message is a record of its own."""
    body: JsonObject
    """The object that holds the list, if one does."""
    casing: Casing | None = None
    """When set, its text is the one record that `path` leads into."""

    @property
    def body_path(self) -> JsonPath:
        return self.path[:-1]

    @property
    def objects(self) -> list[JsonObject]:
        return [message for message in self.messages if isinstance(message, dict)]


def find_lists(
    document: Document, is_message: IsMessage, *, in_strings: bool = False
) -> list[MessageList]:
    return list(_Search(is_message, in_strings).within(document.values, ()))


def is_list_of(value: Any, is_member: IsMessage) -> bool:
    """Whether most of its first members pass."""
    opening = as_list(value)[: _MEMBERS_PROBED * 10]
    return sum(isinstance(item, dict) and is_member(item) for item in opening) * 2 > len(opening)


def messages_in(lists: list[MessageList]) -> Iterator[JsonObject]:
    return (message for found in lists for message in found.objects)


def blocks_of(message: JsonObject, key: str = "content") -> list[JsonObject]:
    blocks = message.get(key)
    return list(map(as_object, blocks)) if isinstance(blocks, list) else []


def blocks_in(messages: Iterable[JsonObject]) -> Iterator[JsonObject]:
    """The content blocks of all the messages. Every format scans them, so it makes few calls."""
    contents = (message.get("content") for message in messages)
    return (b for c in contents if isinstance(c, list) for b in c if isinstance(b, dict))


def keys_in(values: Iterable[Any]) -> set[str]:
    return set().union(*(value for value in values if isinstance(value, dict)))


@dataclass(frozen=True, slots=True)
class _Search:
    is_message: IsMessage
    opens_strings: bool = False

    def within(self, value: Any, path: JsonPath) -> Iterator[MessageList]:
        if isinstance(value, str):
            yield from self._within_string(value, path)
        elif isinstance(value, dict):
            if key := next((k for k in _LIST_KEYS if self._holds_messages(value.get(k))), None):
                yield MessageList(value[key], (*path, key), value)
            else:
                # In a trace, the output has the whole conversation and the input only its start.
                members = sorted(value.items(), key=lambda member: member[0] != "output")
                yield from self._among(members, path)
        elif not self._holds_messages(value):
            yield from self._among(enumerate(value), path)
        elif not path or isinstance(path[-1], int):
            yield MessageList(value, path, {})

    def _among(self, members: Iterable[tuple[Any, Any]], path: JsonPath) -> Iterator[MessageList]:
        if len(path) >= _DEEPEST:
            return
        searches = (
            self.within(value, (*path, key))
            for key, value in members
            if isinstance(value, dict | list)
            or (self.opens_strings and isinstance(value, str) and key in _ENCODED_KEYS)
        )
        probed = [found for search in islice(searches, _MEMBERS_PROBED) for found in search]
        if probed:
            yield from probed
            yield from (found for search in searches for found in search)

    def _within_string(self, text: str, path: JsonPath) -> Iterator[MessageList]:
        for layers in (1, 2):
            try:
                value = parse(text) if text.startswith(("[", "{", '"')) else None
            except ValueError:
                return
            if not isinstance(value, str):
                casing = Casing(path, layers, text)
                inside = _Search(self.is_message).within([value], ())
                yield from (replace(found, casing=casing) for found in inside if found.path)
                return
            text = value

    def _holds_messages(self, value: Any) -> bool:
        return is_list_of(value, self.is_message)
