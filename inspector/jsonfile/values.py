"""Parsing and writing JSON, and reading values whose shape cannot be trusted."""

import json
from collections.abc import Iterator
from typing import Any, Self

import orjson

from inspector import limits
from inspector.jsonfile.open_log import LeftInLog

JsonPath = tuple[str | int, ...]
JsonObject = dict[str, Any]

# From here on orjson reads an integer as a float.
_INEXACT_FROM = float(1 << 63)
_LONGEST_PLAIN_INTEGER = 18


class TooDeepError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"nested too deeply (the limit is {limits.NESTING} levels)")


class _SpeltNumber(float):
    """A number that must be written as it was read: NaN, 1e999, or an integer past 64 bits."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __getnewargs__(self) -> tuple[Any]:
        return (self.spelling,)


def _integer(digits: str) -> int | float:
    is_plain = len(digits) <= _LONGEST_PLAIN_INTEGER or abs(float(digits)) < _INEXACT_FROM
    return int(digits) if is_plain else _SpeltNumber(digits)


def _fraction(spelling: str) -> float:
    number = float(spelling)
    return number if abs(number) < _INEXACT_FROM else _SpeltNumber(spelling)


# The standard library takes lone surrogates and NaN; orjson won't.
_EXACT = json.JSONDecoder(parse_int=_integer, parse_float=_fraction, parse_constant=_SpeltNumber)


def parse(raw: bytes | str, depth: int = 0) -> Any:
    """Parses JSON so that `dumps` gives back every string and number. Raises ValueError.

    `depth` is how deeply the value is itself nested.
    """
    try:
        value = orjson.loads(raw)
        if not _survey(value, depth):
            return value
    except orjson.JSONDecodeError:
        pass
    try:
        value = _EXACT.decode(raw.decode() if isinstance(raw, bytes) else raw)
    except RecursionError:
        raise TooDeepError from None
    _survey(value, depth)
    return value


def is_json(raw: bytes | str) -> bool:
    try:
        parse(raw)
    except ValueError:
        return False
    return True


def parse_from(text: str, start: int) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends. Raises ValueError."""
    try:
        value, end = _EXACT.raw_decode(text, start)
    except RecursionError:
        raise TooDeepError from None
    _survey(value)
    return value, end


def _survey(value: Any, depth: int = 0) -> bool:
    """Whether it holds a float that may have been an integer. Raises TooDeepError."""
    found = False
    level = [value]
    for _ in range(depth, limits.NESTING + 1):
        below: list[Any] = []
        is_container = False
        for member in level:
            kind = type(member)
            if kind is str:
                continue
            if kind is dict or kind is list:
                below += member.values() if kind is dict else member
                is_container = True
            elif kind is float and abs(member) >= _INEXACT_FROM:
                found = True
        if not is_container:
            return found
        level = below
    raise TooDeepError


def dumps(value: Any, *, indent: bool = False) -> str:
    # A subclass is refused, and so spelt out: it may stand for more than it holds.
    option = orjson.OPT_PASSTHROUGH_SUBCLASS | (orjson.OPT_INDENT_2 if indent else 0)
    try:
        return orjson.dumps(value, option=option).decode()
    except orjson.JSONEncodeError:
        return orjson.dumps(_spelt_out(value), option=option).decode()


def _spelt_out(value: Any) -> Any:
    """The value, with all that orjson refuses to write turned into ready JSON."""
    if isinstance(value, _SpeltNumber):
        return orjson.Fragment(value.spelling)
    if isinstance(value, LeftInLog):
        value = value.whole()
    if isinstance(value, str | int):
        # Python's escape for a lone surrogate is also JSON's.
        text = json.dumps(value, ensure_ascii=False)
        return orjson.Fragment(text.encode(errors="backslashreplace"))
    if isinstance(value, list | tuple):
        return [_spelt_out(member) for member in value]
    if not isinstance(value, dict):
        return value
    members = {key: _spelt_out(member) for key, member in value.items()}
    if all(key.isprintable() for key in members):
        return members
    pairs = (f"{dumps(key)}:{dumps(member)}" for key, member in members.items())
    return orjson.Fragment(f"{{{','.join(pairs)}}}")


def as_object(value: Any) -> JsonObject:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: Any) -> int:
    """A token count, or 0 for anything that cannot be one."""
    if type(value) is int:
        return value if 0 < value < 1e10 else 0
    if isinstance(value, str) and value.isascii() and value.isdecimal() and len(value) <= 10:
        return int(value)
    return int(value) if isinstance(value, float) and 0 < value < 1e10 else 0


def dig(value: Any, path: JsonPath) -> Any:
    """The value at a path, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def strings_in(value: Any) -> list[str]:
    found: list[str] = []
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, dict | list):
            pending.extend(reversed(item.values() if isinstance(item, dict) else item))
    return found


def share_strings(value: Any, known: dict[str, str]) -> Any:
    """Puts the known string in place of each that equals it. The others become known."""
    root = [value]
    pending: list[Any] = [root]
    while pending:
        holder = pending.pop()
        for key, member in holder.items() if type(holder) is dict else enumerate(holder):
            if (kind := type(member)) is dict or kind is list:
                pending.append(member)
            elif kind is str:
                holder[key] = known.setdefault(member, member)
    return root[0]


def placed_strings(root: Any, root_path: JsonPath) -> Iterator[tuple[JsonPath, str]]:
    pending = [(root_path, root)]
    while pending:
        path, value = pending.pop()
        if isinstance(value, str):
            yield path, value
        elif isinstance(value, dict | list):
            members = value.items() if isinstance(value, dict) else enumerate(value)
            pending.extend(((*path, key), member) for key, member in members)
