"""Takes redacted values out of the texts that go along with a copy."""

import re

from inspector.jsonfile.values import dumps, parse
from inspector.pruning.choices.redactions import MARK, Scrubber

_JSON_STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"')


class UnredactableError(Exception):
    """A value cannot be taken out of a text, so what holds the text must stay behind."""


def redacted(text: str, scrubber: Scrubber, *, is_json: bool) -> str:
    """Takes the values out of a text.

    In JSON only the strings change, so that it still parses. Raises UnredactableError.
    """

    def clean_string(found: re.Match[str]) -> str:
        try:
            old = parse(found[0])
        except ValueError:
            return found[0]
        return found[0] if (new := scrubber.scrub(old)) == old else dumps(new)

    if not scrubber.forms:
        return text
    clean = _JSON_STRING.sub(clean_string, text) if is_json else scrubber.scrub(text)
    if any(map(scrubber.holds, clean.split(MARK))):
        raise UnredactableError
    return clean
