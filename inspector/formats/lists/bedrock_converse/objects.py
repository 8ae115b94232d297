"""Converse messages in a running program, where media is `bytes`, to JSON and back.

Bytes are spelt as Strands spells them in its own files.
"""

import base64
from typing import Any

from inspector.formats.lists.bedrock_converse.blocks import is_block
from inspector.jsonfile.values import as_list, as_object

_MARK = "__bytes_encoded__"


def is_message(value: Any) -> bool:
    return any(map(is_block, as_list(as_object(value).get("content"))))


def spelt_bytes(data: bytes | bytearray) -> dict[str, Any]:
    return {_MARK: True, "data": base64.b64encode(data).decode()}


def with_bytes(value: Any) -> Any:
    """Parsed JSON with its bytes restored."""
    if isinstance(value, list):
        return list(map(with_bytes, value))
    if not isinstance(value, dict):
        return value
    if value.get(_MARK) is True and isinstance(value.get("data"), str):
        return base64.b64decode(value["data"])
    return {key: with_bytes(member) for key, member in value.items()}
