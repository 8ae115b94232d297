"""Edits JSON text in place, so that all it does not touch keeps its exact spelling."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import DecodeError, Raw
from msgspec.json import Decoder, encode

from inspector.jsonfile.values import JsonPath, dumps

# Values are only skipped, and Python refuses to convert an integer of over 4,300 digits.
# The frame of a split value has control characters in its strings.
_scan = json.JSONDecoder(parse_int=len, strict=False).raw_decode
_SPACES = " \t\r\n"
_SPACE = re.compile(f"[{_SPACES}]*")
_PLAIN_KEY = re.compile(rf'"([^"\\]*+)":[{_SPACES}]*')
_members_of = Decoder(dict[str, Raw] | list[Raw]).decode
_NO_CHILDREN: Mapping[str | int, "Patch"] = {}


@dataclass(slots=True)
class Unspelt:
    """A string that becomes JSON only when written, since a patch may hold most of a session."""

    text: str

    def __str__(self) -> str:
        return dumps(self.text)


@dataclass(slots=True)
class Patch:
    """A tree of edits to one JSON value. Array positions are those of the unedited value."""

    replacement: str | Unspelt | None = None
    deleted: bool = False
    inserted_before: Sequence[str] = ()
    _children: dict[str | int, "Patch"] | None = None
    """The edits of its members. None in a leaf, since a large session has very many."""

    @property
    def children(self) -> Mapping[str | int, "Patch"]:
        return self._children or _NO_CHILDREN

    def at(self, path: JsonPath) -> "Patch":
        node = self
        for step in path:
            if node._children is None:
                node._children = {}
            if step not in node._children:
                node._children[step] = Patch()
            node = node._children[step]
        return node

    def take(self, step: str | int) -> "Patch":
        """Removes the edits of one member, so that they are freed once it is written."""
        return (self._children or {}).pop(step, None) or Patch()

    def set(self, path: JsonPath, value: Any) -> None:
        """Replaces a value, or adds it to an object that lacks the key."""
        self._replace(path, Unspelt(value) if isinstance(value, str) else dumps(value))

    def set_json(self, path: JsonPath, json_text: str) -> None:
        self._replace(path, json_text)

    def _replace(self, path: JsonPath, replacement: str | Unspelt) -> None:
        node = self.at(path)
        node.replacement, node.deleted = replacement, False

    def delete(self, path: JsonPath) -> None:
        """Removes a value, if it is there."""
        self.at(path).deleted = True

    def insert_before(self, path: JsonPath, value: Any) -> None:
        """Adds a value to an array. The position just past its end appends."""
        self.at(path).add_ahead(dumps(value))

    def add_ahead(self, json_text: str, *, ahead_of_others: bool = False) -> None:
        if not isinstance(self.inserted_before, list):
            self.inserted_before = []
        self.inserted_before.insert(0 if ahead_of_others else len(self.inserted_before), json_text)

    def apply(self, text: str) -> str:
        start = _skip_space(text, 0)
        patched, end = _rewrite(text, start, self)
        return text[:start] + patched + text[end:]


def patched_record(raw: bytes | Raw, patch: Patch) -> bytes:
    """The record with the patch applied.

    Agents write JSON without spaces, which msgspec takes apart and puts together unchanged, three
    times as fast as `Patch.apply`. That handles every other spelling.
    """
    try:
        members = _members_of(raw) if patch.replacement is None else None
    except (DecodeError, UnicodeError):
        members = None
    if members is None or encode(members) != bytes(raw):
        return _encoded(patch.apply(str(raw, "utf-8")))
    if isinstance(members, list):
        return encode(_patched_array(members, patch.children))
    for key, child in patch.children.items():
        if isinstance(key, str):
            if child.deleted:
                members.pop(key, None)
            elif key in members or child.replacement is not None:
                members[key] = _patched_member(members.get(key, Raw()), child)
    return encode(members)


def _patched_array(members: list[Raw], edits: Mapping[str | int, Patch]) -> list[Raw]:
    patched: list[Raw] = []
    beyond = (at for at in edits if isinstance(at, int) and at >= len(members))
    for at in (*range(len(members)), *beyond):
        if at not in edits:
            patched.append(members[at])
            continue
        patched += map(Raw, map(_encoded, edits[at].inserted_before))
        if at < len(members) and not edits[at].deleted:
            patched.append(_patched_member(members[at], edits[at]))
    return patched


def _patched_member(member: Raw, patch: Patch) -> Raw:
    if patch.replacement is not None:
        return Raw(_encoded(str(patch.replacement)))
    return Raw(patched_record(member, patch)) if patch.children else member


def _encoded(json_text: str) -> bytes:
    # Python's escape for a lone surrogate is also JSON's.
    return json_text.encode(errors="backslashreplace")


def _skip_space(text: str, position: int) -> int:
    space = text[position] in _SPACES and _SPACE.match(text, position)
    return space.end() if space else position


def _key_at(text: str, position: int) -> tuple[str, int]:
    """A member's key, and where its value starts."""
    if plain := _PLAIN_KEY.match(text, position):
        return plain[1], plain.end()
    key, position = _scan(text, position)
    return key, _skip_space(text, _skip_space(text, position) + 1)


def _rewrite(text: str, start: int, patch: Patch) -> tuple[str, int]:
    """The new spelling of the value at `start`, and where the old one ends."""
    if patch._children and patch.replacement is None and text[start] in "[{":
        return _rewrite_container(text, start, patch)
    end = _scan(text, start)[1]
    return text[start:end] if patch.replacement is None else str(patch.replacement), end


def _rewrite_container(text: str, start: int, patch: Patch) -> tuple[str, int]:
    is_object, children = text[start] == "{", patch.children
    members: list[tuple[str, str]] = []  # the space ahead of each, and its text
    seen: set[str | int] = set()
    after_member = start + 1
    position = _skip_space(text, after_member)
    opening_space = space = text[after_member:position]
    while text[position] not in "]}":
        member_start = position
        key: str | int = len(seen)
        if is_object:
            key, position = _key_at(text, position)
        seen.add(key)
        if child := children.get(key):
            value, after_member = _rewrite(text, position, child)
            if child.inserted_before:
                members += [(space, inserted) for inserted in child.inserted_before]
            if not child.deleted:
                members.append((space, text[member_start:position] + value))
        else:
            after_member = _scan(text, position)[1]
            members.append((space, text[member_start:after_member]))
        position = _skip_space(text, after_member)
        if text[position] == ",":
            after_comma = position + 1
            position = _skip_space(text, after_comma)
            space = text[after_comma:position]
    for key, child in children.items():
        # Where a key repeats, a patch also meets the shadowed value, which may be of another type.
        if key not in seen and isinstance(key, str) == is_object:
            members.extend((space, inserted) for inserted in child.inserted_before)
            if is_object and child.replacement is not None and not child.deleted:
                members.append((space, f"{dumps(key)}:{child.replacement}"))
    if members:
        members[0] = (opening_space, members[0][1])
    body = ",".join(map("".join, members))
    return f"{text[start]}{body}{text[after_member : position + 1]}", position + 1
