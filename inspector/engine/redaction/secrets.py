"""Suggests what looks like a secret. Nothing is checked against any service."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import NamedTuple

from inspector.engine.redaction.haystack import Haystack
from inspector.model.progress import Progress, no_progress
from inspector.pruning.choices.redactions import MARK, Scrubber
from inspector.pruning.text.spellings import readings_of


class Secret(NamedTuple):
    what: str
    value: str


class _Shape(NamedTuple):
    what: str
    cues: tuple[str, ...]
    """In lower case. A text without any of them is passed over, which is far quicker."""
    pattern: str
    """Its last group, if it has one, is the value. Only a private key holds a `_BREAK`."""


_KEY_WORDS = r"(?:api[_-]?key|access[_-]?key|private[_-]?key|secret(?:[_-]?key)?|token)"
_ASSIGNED = r"""["']?[ \t]*[:=][ \t]*"""
_PRIVATE_KEY = _Shape(
    "Private key",
    ("private key",),
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s+((?s:[^-]{60,16000}?))\s*-----END ",
)
_SHAPES = (
    _PRIVATE_KEY,
    _Shape("Anthropic key", ("sk-ant-",), r"\bsk-ant-[\w-]{24,}"),
    _Shape("OpenAI or similar key", ("sk-",), r"(?<![\w-])sk-[\w-]{32,}"),
    _Shape("AWS access key", ("akia", "asia"), r"\bA[KS]IA[A-Z0-9]{16}\b"),
    _Shape("GitHub token", ("gh",), r"\bgh[pousr]_[A-Za-z0-9]{36,}"),
    _Shape("GitHub token", ("github_pat_",), r"\bgithub_pat_\w{40,}"),
    _Shape("GitLab token", ("glpat-",), r"\bglpat-[\w-]{20,}"),
    _Shape("Google API key", ("aiza",), r"\bAIza[\w-]{35}(?![\w-])"),
    _Shape("Slack token", ("xox", "xapp-"), r"\b(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{20,}"),
    _Shape("Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})"),
    _Shape("Stripe key", ("k_live_", "k_test_"), r"\b[sr]k_(?:live|test)_[A-Za-z0-9]{20,}"),
    _Shape("Hugging Face token", ("hf_",), r"\bhf_[A-Za-z0-9]{34,}"),
    _Shape("npm token", ("npm_",), r"\bnpm_[A-Za-z0-9]{36}\b"),
    _Shape("PyPI token", ("pypi-",), r"\bpypi-Ag[\w-]{50,}"),
    _Shape("SendGrid key", ("sg.",), r"\bSG\.[\w-]{22}\.[\w-]{43}"),
    _Shape("Signed web token", ("eyj",), r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}"),
    _Shape("Password in an address", ("://",), r"""://[\w.%+-]{0,64}:([^\s/@"'\\]{6,128})@\w"""),
    _Shape("Authorisation header", ("bearer ", "basic "), r"\b(?:Bearer|Basic) ([\w.~+/-]{20,}=*)"),
    _Shape(
        "Assigned key or token",
        ("key", "secret", "token"),
        rf"""(?i){_KEY_WORDS}{_ASSIGNED}["']?([\w+/.~-]{{16,}}+=*)(?![(\[])""",
    ),
    _Shape(
        "Password",
        ("passw",),
        rf"""(?i)passw(?:or)?d(?:{_ASSIGNED}["']?| is ["'`]?)([^\s"'`\\,;&]{{8,64}}+)""",
    ),
)
_CUES = [(cue, rank) for rank, shape in enumerate(_SHAPES) for cue in shape.cues]
_BREAK = re.compile(r"[\n\\]")
_STRETCH_CHARS = 20_000
_PLACEHOLDER = re.compile(
    r"example|placeholder|redacted|your|dummy|fake|sample|changeme|12345|abcde|(.)\1{5}"
    r"|\.\.\.|…|^[$%]|[<>{}()\[\]]",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[A-Z]+\d*(?:_[A-Z]+\d*)+|[a-z]+\d*(?:_[a-z]+\d*)+"
)


def likely_secrets(
    haystack: Haystack, redacted: Iterable[str] = (), progress: Progress = no_progress
) -> list[Secret]:
    """Finds what looks like a secret and is not redacted: the surest shapes first, each once."""
    found: dict[str, int] = {}
    texts = (*haystack.readable, *haystack.holders)
    for done, text in enumerate(texts):
        report = partial(progress, "Looking for secrets", done / len(texts))
        for rank, match in _candidates(text, report):
            value = haystack.within(text, match) if text in haystack.holders else match
            if value:
                found[value] = min(rank, found.get(value, rank))
    scrubber = Scrubber(redacted)
    left = (value for value in found if scrubber.scrub(value) != MARK)
    ranked = sorted(left, key=lambda value: (found[value], value))
    return [Secret(_SHAPES[found[value]].what, value) for value in ranked]


def _candidates(text: str, report: Callable[[], object]) -> Iterator[tuple[int, str]]:
    """The matches as they are written, with any codes that lie inside them."""
    for reading in readings_of(text, across_lines=False):
        for rank, match in _matches(reading.text, report):
            group = match.lastindex or 0
            start, value = match.start(group), match[group].rstrip(".")
            if "\n" in value or _looks_real(value, has_prefix=not match.lastindex):
                yield rank, text[slice(*reading.written_span(start, start + len(value)))]


def _matches(text: str, report: Callable[[], object]) -> Iterator[tuple[int, re.Match[str]]]:
    """Searches a stretch at a time, each of which ends where no match can go on.

    A search holds the GIL, and a text of 50 MB in one go would stall the window for 5 s.
    """
    start, has_searched_whole = 0, False
    while start < len(text):
        report()
        found = _BREAK.search(text, start + _STRETCH_CHARS)
        end = found.end() if found else len(text)
        lowered = text[start:end].lower()
        for rank in {rank for cue, rank in _CUES if cue in lowered}:
            pattern = re.compile(_SHAPES[rank].pattern)
            if _SHAPES[rank] is not _PRIVATE_KEY:
                yield from zip(repeat(rank), pattern.finditer(text, start, end))
            elif not has_searched_whole:
                has_searched_whole = True
                yield from zip(repeat(rank), pattern.finditer(text))
        start = end


def _looks_real(value: str, *, has_prefix: bool) -> bool:
    if _PLACEHOLDER.search(value):
        return False
    is_mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    if has_prefix:
        return bool(is_mixed or re.search("[A-Z]", value))
    return bool(is_mixed) and not _CODE.fullmatch(value)
