"""Messages as a running program holds them: plain values, or the objects of an agent library.

A library is imported only when one of its objects turns up, so none of them is a dependency.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import orjson

from inspector.errors import UsageError
from inspector.formats.lists import langchain, pydantic_ai
from inspector.formats.lists.bedrock_converse import objects as converse_objects
from inspector.jsonfile.values import parse


class Codec(NamedTuple):
    dump: Callable[[Any], bytes]
    load: Callable[[Any], Any]
    """From parsed JSON."""
    format: str | None = None
    """None when only the content can tell."""


def codec_for(messages: Sequence[Any]) -> Codec:
    packages = {
        base.__module__.partition(".")[0]
        for kind in set(map(type, messages))
        for base in kind.__mro__
    }
    if "pydantic_ai" in packages:
        adapter = import_module("pydantic_ai.messages").ModelMessagesTypeAdapter
        return Codec(
            lambda message: adapter.dump_json([message], warnings="error")[1:-1],
            lambda value: adapter.validate_json(_dumped([value]))[0],
            pydantic_ai.NAME,
        )
    if "langchain_core" in packages:
        library = import_module("langchain_core.messages")
        return Codec(
            lambda message: _dumped(
                library.message_to_dict(*library.convert_to_messages([message]))
            ),
            lambda value: library.messages_from_dict([value])[0],
            langchain.NAME,
        )
    if messages and converse_objects.is_message(messages[0]):
        return Codec(partial(_dumped, plain=_plain_or_bytes), converse_objects.with_bytes)
    return Codec(_dumped, lambda value: value)


def dumped_messages(codec: Codec, messages: Sequence[Any]) -> list[bytes]:
    dumped = []
    for position, message in enumerate(messages):
        try:
            dumped.append(codec.dump(message))
        except (TypeError, ValueError, NotImplementedError, RecursionError) as error:
            reason = str(error).partition("\n")[0].rstrip(".")
            raise UsageError(f"messages[{position}] cannot be read: {reason}.") from error
    return dumped


def as_array(dumped: Sequence[bytes]) -> bytes:
    return b"[" + b",".join(dumped) + b"]"


def loaded_messages(
    codec: Codec, array: bytes, originals: Sequence[Any], dumped: Sequence[bytes]
) -> list[Any]:
    """Turns pruned messages back into the caller's own types.

    A message that is as it was comes back as the caller's own object.
    """
    known: dict[bytes, list[Any]] = {}
    for message, raw in zip(reversed(originals), reversed(dumped), strict=True):
        known.setdefault(_dumped(parse(raw)), []).append(message)
    return [
        same.pop() if (same := known.get(_dumped(value))) else codec.load(value)
        for value in parse(array)
    ]


def _plain(value: Any) -> Any:
    """Turns a value into plain JSON data.

    OpenAI's and Anthropic's clients return pydantic models, and take them back as dicts.
    """
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_unset=True)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} is not JSON")


def _plain_or_bytes(value: Any) -> Any:
    is_bytes = isinstance(value, bytes | bytearray)
    return converse_objects.spelt_bytes(value) if is_bytes else _plain(value)


def _dumped(value: Any, plain: Callable[[Any], Any] = _plain) -> bytes:
    try:
        return orjson.dumps(value, default=plain)
    except orjson.JSONEncodeError:
        # The standard library also takes half a surrogate pair, or a number as a key.
        return json.dumps(value, default=plain, separators=(",", ":")).encode()
