"""tiktoken encodings built from the bundled vocabularies, so that counting needs no network."""

import gzip
import hashlib
import re
import threading
import zlib
from binascii import a2b_base64
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice, repeat
from typing import TYPE_CHECKING, NamedTuple

from inspector.bundled import bundled_folder
from inspector.errors import InspectorError

if TYPE_CHECKING:
    from tiktoken import Encoding

O200K = "o200k_base"
CL100K = "cl100k_base"


class Vocabulary(NamedTuple):
    sha256: str
    pattern: str


_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"

# tiktoken only hands these out together with a download. A test compares them with its own.
# The one change is o200k's outer group, which lets one quick search try five branches.
VOCABULARIES = {
    O200K: Vocabulary(
        "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
        rf"(?:{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+)|\s+(?!\S)|\s+",
    ),
    CL100K: Vocabulary(
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
        r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    ),
}

# tiktoken panics on about a megabyte of spaces, and holds the GIL while it builds a long result.
_PIECE_CHARS = 1 << 16
# No token spans a newline that is followed by a word character.
_LAST_SAFE_CUT = re.compile(r".*\n(?=[A-Za-z0-9_])", re.DOTALL)
# Our one special token. It parts the texts of a batch, and means nothing anywhere else.
# Each other token has a zero among its four bytes, so no two of them spell this one.
_SEPARATOR, _SEPARATOR_BYTES = "\x1f", b"\xf0" * 4

_encodings: dict[str, "Encoding"] = {}
_loading = threading.Lock()


def count_tokens(text: str, vocabulary: str = O200K) -> int:
    """Counts the tokens of a text.

    Special-token text and lone surrogates count as ordinary text.
    """
    encode = _encoding(vocabulary).encode_ordinary
    if len(text) <= _PIECE_CHARS:
        return len(encode(text))
    return sum(len(encode(piece)) for piece in pieces_of(text))


def count_each(texts: Sequence[str], vocabulary: str = O200K) -> list[int]:
    """Counts each text as `count_tokens` would, but in one call, during which other threads can
    run.
    """
    if len(texts) == 1:
        return [count_tokens(texts[0], vocabulary)]
    pieces = [(text,) if len(text) <= _PIECE_CHARS else tuple(pieces_of(text)) for text in texts]
    joined = _SEPARATOR.join(chain.from_iterable(pieces))
    # A text may hold a lone surrogate, which raises, or the separator itself.
    with suppress(ValueError):
        tokens = _encoding(vocabulary).encode_to_numpy(joined, allowed_special="all")
        # Unlike numpy's searches, this keeps the GIL, which is slow to get back.
        runs = tokens.tobytes().split(_SEPARATOR_BYTES)
        if len(runs) == sum(map(len, pieces)):
            sizes = map(len, runs)
            by_text = map(sum, map(islice, repeat(sizes), map(len, pieces)))
            return [size // tokens.itemsize for size in by_text]
    return [count_tokens(text, vocabulary) for text in texts]


def pieces_of(text: str) -> Iterator[str]:
    """Divides a text into pieces whose sizes add up to its own."""
    start = 0
    while len(text) - start > _PIECE_CHARS:
        safe = _LAST_SAFE_CUT.match(text, start, start + _PIECE_CHARS)
        end = safe.end() if safe else start + _PIECE_CHARS
        yield text[start:end]
        start = end
    yield text[start:]


def _encoding(name: str) -> "Encoding":
    with _loading:
        if name not in _encodings:
            _encodings[name] = load_encoding(name)
        return _encodings[name]


def load_encoding(name: str) -> "Encoding":
    from tiktoken import Encoding

    path = bundled_folder("resources") / "vocab" / f"{name}.tiktoken.gz"
    advice = "reinstall Session Inspector."
    try:
        table = gzip.decompress(path.read_bytes())
    except (OSError, EOFError, zlib.error) as error:
        raise InspectorError(f"The vocabulary {path} cannot be read ({error}); {advice}") from error
    if hashlib.sha256(table).hexdigest() != VOCABULARIES[name].sha256:
        raise InspectorError(f"The vocabulary {path} is damaged; {advice}")
    # Each line is a token and its rank, and the ranks count up from 0.
    ranks = dict(zip(map(a2b_base64, table.split()[::2]), count()))
    encoding = Encoding(
        name,
        pat_str=VOCABULARIES[name].pattern,
        mergeable_ranks=ranks,
        special_tokens={_SEPARATOR: int.from_bytes(_SEPARATOR_BYTES)},
    )
    # tiktoken counts with its own copy, and keeps this one only to pickle itself.
    ranks.clear()
    return encoding
