"""Reads the user's settings for an agent. What is missing or broken counts as not set."""

import math
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from stat import S_ISREG
from typing import Any

from inspector.jsonfile.values import JsonObject, as_object, dig, parse

# opencode's catalogue of models is the largest of these files, at a few megabytes.
_MOST_BYTES = 1 << 25
# The lenient parser is slow.
_MOST_COMMENTED_CHARS = 1 << 18
_MOST_TOKENS = 10**9


def settings_in(path: Path) -> JsonObject:
    """The settings in a TOML or JSON file. An unchanged file is not read a second time."""
    with suppress(OSError, ValueError):
        status = path.stat()
        if S_ISREG(status.st_mode) and status.st_size <= _MOST_BYTES:
            return _remembered(path, status.st_size, status.st_mtime_ns)
    return {}


@lru_cache(maxsize=1000)
def _remembered(path: Path, *stamp: int) -> JsonObject:
    with suppress(ValueError, RecursionError):
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text) if path.suffix == ".toml" else parsed_settings(text)
    return {}


def parsed_settings(text: str) -> JsonObject:
    """Parses JSON that may have comments and trailing commas."""
    with suppress(ValueError, RecursionError):
        return as_object(parse(text.encode()))
    with suppress(ValueError, RecursionError):
        if text and len(text) <= _MOST_COMMENTED_CHARS:
            import json5

            return as_object(json5.loads(text))
    return {}


def project_folder(working_folder: str | None) -> Path | None:
    """A session's working folder, if its settings may be read.

    The session names it, so a share on another machine is refused.
    """
    if not working_folder or working_folder.replace("\\", "/").startswith("//"):
        return None
    return folder if (folder := Path(working_folder)).is_absolute() else None


def setting(layers: Iterable[JsonObject], *keys: str) -> Any:
    """A setting from the first of the layers that has it."""
    values = (dig(layer, keys) for layer in layers)
    return next((value for value in values if value is not None), None)


def as_amount(value: object) -> float | None:
    """A number that is not negative, from a setting or from the text of a variable."""
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            if math.isfinite(amount := float(value)) and 0 <= amount <= _MOST_TOKENS:
                return amount
    return None


def as_tokens(value: object) -> int | None:
    return None if (amount := as_amount(value)) is None else int(amount)


def is_switched_on(value: object) -> bool:
    """Whether an environment variable says yes."""
    return str(value).strip().lower() in ("1", "true", "yes", "on")
