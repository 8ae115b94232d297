"""Finds what to colour in a block of code."""

import re
from collections.abc import Iterator
from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.token import Token, _TokenType
from pygments.util import ClassNotFound

from inspector.gui.detail.blocks import Block, Style

# The most specific come first.
_ROLES = (
    (Token.Comment.Preproc, "keyword"),
    (Token.Comment, "comment"),
    (Token.Keyword.Constant, "number"),
    (Token.Keyword.Type, "type"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.String, "string"),
    (Token.Number, "number"),
    (Token.Name.Function, "name"),
    (Token.Name.Tag, "name"),
    (Token.Name.Decorator, "name"),
    (Token.Name.Class, "type"),
    (Token.Name.Builtin, "type"),
    (Token.Name.Attribute, "type"),
    (Token.Generic.Heading, "name"),
    (Token.Generic.Subheading, "name"),
)
# Some lexers backtrack badly on minified code, and a match cannot be interrupted.
_MINIFIED = re.compile(r"^.{1000,}", re.MULTILINE)


def coloured_ranges(block: Block) -> Iterator[tuple[int, int, str]]:
    """Yields each token's range and role, empty if it is plain. The caller may stop at any time."""
    if block.share_of:
        yield from _within(*block.share_of, len(block.text))
        return
    lexer = _lexer_for(re.sub(r"(?s).*[/\\]|(?<=.)[^./\\]+(?=\.\w+$)", "", block.language[-200:]))
    if lexer is None:
        return
    characters = list(block.text.text)
    for span in block.spans:
        if span.style in (Style.MUTED, Style.MARK):
            characters[span.start : span.end] = " " * (span.end - span.start)
    text = "".join(characters)
    if lexer.name != "JSON":
        text = _MINIFIED.sub(lambda line: " " * len(line[0]), text)
    # Some lexers restart their offsets inside embedded code, so these are counted here.
    start = 0
    for _, token, value in lexer.get_tokens_unprocessed(text + "\n"):
        yield min(start, len(text)), min(start + len(value), len(text)), _role_of(token)
        start += len(value)


def _within(whole: Block, offset: int, length: int) -> Iterator[tuple[int, int, str]]:
    """The whole block is read, since a string or a comment may have begun ahead of the share."""
    for start, end, role in coloured_ranges(whole):
        if start >= offset + length:
            return
        yield max(start - offset, 0), min(max(end - offset, 0), length), role * (end > offset)


@lru_cache(maxsize=256)
def _lexer_for(name: str) -> Lexer | None:
    if not name:
        return None
    try:
        if "." not in name:
            return get_lexer_by_name(name)
    except ClassNotFound:
        return None
    by_file = find_lexer_class_for_filename(name)
    return by_file() if by_file else None


@lru_cache(maxsize=256)
def _role_of(token: _TokenType) -> str:
    return next((role for family, role in _ROLES if token[: len(family)] == family), "")
