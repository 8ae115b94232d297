"""Scrubs the strings of a JSON text, and of the JSON inside them, and leaves the rest as it is."""

import re

from inspector.errors import InspectorError
from inspector.jsonfile.values import dumps, parse
from inspector.pruning.choices.redactions import MARK, Scrubber

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|-?\d[\d.eE+-]*', re.DOTALL)
_WORD = re.compile("[A-Za-z0-9]+")
# An escaped letter or digit, a terminal code, or a carriage return within a line.
_SPLITS_WORDS = re.compile(r"\\(?:u00[013-7]|r(?!\\+n))")
_FIELD_NAME = re.compile("[A-Za-z_]+")
_NAMING_KEY = re.compile("(?i:name|id)$")
_NAME = re.compile(r"[\w.-]+", re.ASCII)
_STRUCTURAL_KEYS = ("type", "subtype", "role", "kind", "part_kind")
_STAMP = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.+-]+Z?")
_PAYLOAD = re.compile(r"(?:data:[\w/+.-]+;base64,)?[\w+/=-]{256,}+", re.ASCII)
# A shorter value turns up by chance in an image, and a shorter number among the token counts.
_TELLING_CHARS = 8


class StructureError(InspectorError):
    def __init__(self) -> None:
        super().__init__(
            "That text is part of the file's own structure, so no agent could read a copy "
            "without it; choose a longer or more exact text."
        )


def nested_json(text: str) -> object | None:
    """The value that a string holds, as a call's input or an encoded list of messages does."""
    if not text.lstrip().startswith(("{", "[", '"')):
        return None
    try:
        value: object = parse(text)
    except ValueError:
        return None
    return value


def is_payload(text: str) -> bool:
    """Whether the text is an image or a signature, which nobody reads."""
    return _PAYLOAD.fullmatch(text) is not None


def is_stamp(text: str) -> bool:
    """Whether the text is an id or a time, which the agent must be able to parse."""
    return _STAMP.fullmatch(text) is not None


class JsonScrubber:
    def __init__(self, scrubber: Scrubber) -> None:
        self._scrubber = scrubber
        self._telling = Scrubber(form for form in scrubber.forms if len(form) >= _TELLING_CHARS)
        # Little else changes a run of letters and digits, so most records are passed over.
        words = {max(_WORD.findall(form), key=len, default="") for form in scrubber.forms}
        self._hint = re.compile("|".join(words))

    def record(self, text: str) -> str:
        """Scrubs one of the file's records. Raises StructureError."""
        return self._json(text, is_nested=False)

    def nested(self, text: str) -> str:
        """Scrubs JSON that is content, whose keys and numbers are nobody's structure."""
        return self._json(text, is_nested=True)

    def _may_hold(self, text: str) -> bool:
        return bool(self._hint.search(text) or _SPLITS_WORDS.search(text))

    def _json(self, text: str, *, is_nested: bool) -> str:
        key = ""

        def scrubbed(token: re.Match[str]) -> str:
            nonlocal key
            if token[1] is None:
                return self._number(token[0], is_nested=is_nested)
            if token[2]:
                key = token[1][1:-1]
            if not self._may_hold(token[1]):
                return token[0]
            old = parse(token[1])
            new = self._string(old, is_name=not is_nested and bool(_NAMING_KEY.search(key)))
            if new == old:
                return token[0]
            if (
                not is_nested
                and _FIELD_NAME.fullmatch(old)
                and (token[2] or key in _STRUCTURAL_KEYS)
            ):
                raise StructureError
            return dumps(new) + (token[2] or "")

        return _TOKEN.sub(scrubbed, text) if self._may_hold(text) else text

    def _number(self, digits: str, *, is_nested: bool) -> str:
        is_secret = self._scrubber.holds(digits) if is_nested else digits in self._telling.forms
        return dumps(self._scrubber.scrub(digits)) if is_secret else digits

    def _string(self, text: str, *, is_name: bool) -> str:
        if text in self._scrubber.forms and not is_name:
            return MARK
        if nested_json(text) is not None:
            return self.nested(text)
        if is_stamp(text) and text not in self._scrubber.forms:
            return text
        if is_payload(text):
            return self._telling.scrub(text)
        # A provider refuses brackets in the name of a tool or the id of a call.
        return self._scrubber.scrub(text, MARK[1:-1] if is_name and _NAME.fullmatch(text) else MARK)
