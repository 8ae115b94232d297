"""Chooses how to show a message: as Markdown, code, a diff, fields, or the text as it is."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from inspector.gui.detail.blocks import MOST_BLOCKS, Block, Look, Span, Style, code
from inspector.gui.detail.diffs import edit_blocks, hunks, is_patch, patch_blocks
from inspector.gui.detail.json_text import indented, is_json, is_string, members, unquoted
from inspector.gui.detail.traced_text import Traced, added, displayable, joined
from inspector.model import OUTPUT_KINDS, Action, Kind, Part
from inspector.model.labels import command_fields

PAGE_CHARS = 60_000
"""A longer message is shown as it is, one page at a time."""
_MOST_PARSED_CHARS = 24_000
_MOST_MARKDOWN_MARKS = 900
_MOST_INLINE_CHARS = 80
_DEEPEST_FIELDS = 3

_ALWAYS_MARKDOWN = (Kind.ASSISTANT, Kind.REASONING, Kind.SUMMARY, Kind.SYSTEM)
_MARKDOWN_SIGN = re.compile(r"^(?:```|#{2,4} \w)|\*\*\w[^*\n]{1,80}\*\*", re.MULTILINE)
_INLINE_CODE = re.compile(r"(?<![`\w\\])`([^`\s](?:[^`\n]{0,300}[^`\s])?)`(?!`)")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
# What some agents put ahead of a command's output: its status, its time and its size.
_PREAMBLE = re.compile(r"(?:[A-Z].{1,300}\n){1,7}?Output:\n")
_OLD_KEY = re.compile(r"old_?(?:str(?:ing)?|text|source)|search", re.IGNORECASE)
_NEW_KEY = re.compile(r"new_?(?:str(?:ing)?|text|source)|replace", re.IGNORECASE)
_PATH_KEY = re.compile("path$|^workdir$", re.IGNORECASE)
_PATCH_SIGN = re.compile(r"^(?!\+\+\+ |--- )[+-]", re.MULTILINE)
_COMMAND_KEYS = ("command", "cmd", "keystrokes")
_PROSE_KEYS = ("prompt", "plan", "thought", "result", "message")


def language_of(part: Part) -> str:
    """The name of the file that a call writes or a result shows."""
    tool = part.tool
    if tool is None or part.kind is Kind.ERROR:
        return ""
    is_call = part.kind is Kind.TOOL_CALL
    return tool.paths[0] if tool.paths and is_call == (tool.action is Action.WRITE) else ""


def paged_language(part: Part) -> str:
    """The language of a text that is too long to arrange, which for a call is still its JSON."""
    return "" if part.kind is Kind.TOOL_CALL else language_of(part)


def arranged(part: Part, text: Traced) -> list[Block]:
    """Arranges a text in blocks. It is the part's own, or what pruning leaves of it."""
    language = language_of(part)
    if part.kind is Kind.TOOL_CALL and is_json(text.text):
        return list(_fields(text, language)) or [code(text)]
    if part.kind in OUTPUT_KINDS or part.kind is Kind.TOOL_CALL:
        return _output(part, text, language)
    if fields := command_fields(text.text):
        typed = joined((text[start:end] for start, end in fields), added(" "))
        return [code(typed, look=Look.PROSE)]
    if part.kind is Kind.UNKNOWN:
        return [_json(text) if is_json(text.text) else code(text)]
    return _prose(text, is_markdown=part.kind in _ALWAYS_MARKDOWN)


def line_changes(call: Part) -> tuple[int, int]:
    """How many lines an edit or a patch adds and removes; none for a very long one."""
    if not call.tool or call.tool.action is not Action.WRITE or len(call.text) > _MOST_PARSED_CHARS:
        return 0, 0
    counts = list(_changes_in(json.loads(call.text) if is_json(call.text) else call.text))
    return sum(added for added, _ in counts), sum(removed for _, removed in counts)


def _changes_in(value: object, depth: int = 0) -> Iterator[tuple[int, int]]:
    if isinstance(value, str) and is_patch(value):
        signs = _PATCH_SIGN.findall(value)
        yield signs.count("+"), signs.count("-")
    elif isinstance(value, dict | list) and depth < _DEEPEST_FIELDS:
        fields = value if isinstance(value, dict) else {}
        old, new = (
            next((v for k, v in fields.items() if name.fullmatch(k) and isinstance(v, str)), None)
            for name in (_OLD_KEY, _NEW_KEY)
        )
        if old is not None and new is not None:
            before, after = (text.split("\n") if text else [] for text in (old, new))
            changed = (hunk for hunk in hunks(before, after) if not hunk.is_same)
            yield from ((len(after[hunk.new]), len(before[hunk.old])) for hunk in changed)
        else:
            for inner in fields.values() or value:
                yield from _changes_in(inner, depth + 1)


def _prose(text: Traced, *, is_markdown: bool) -> list[Block]:
    is_quick = len(text) <= _MOST_PARSED_CHARS and _is_light(text)
    if is_quick and (is_markdown or _MARKDOWN_SIGN.search(text.text)):
        # Imported late, to keep it out of the launch.
        from inspector.gui.detail.markdown import markdown_blocks

        return markdown_blocks(text)
    return [_with_inline_code(text) if is_quick else code(text, look=Look.PROSE)]


def _with_inline_code(text: Traced) -> Block:
    """Shows text as it was typed, but for its inline code.

    Markdown would take a pasted `__init__.py` for bold, and a comment for a heading.
    """
    pieces, spans, at = [], [], 0
    shown = displayable(text)
    for number, found in enumerate(_INLINE_CODE.finditer(shown.text)):
        pieces += [shown[at : found.start()], shown[found.start(1) : found.end(1)]]
        start, at = found.start() - 2 * number, found.end()
        spans.append(Span(start, start + len(found[1]), Style.CODE))
    block = code(joined([*pieces, shown[at:]]), look=Look.PROSE)
    block.spans += spans
    return block


def _is_light(markdown: Traced) -> bool:
    """Whether it is quick to parse: the time goes on lines, cells and marks, hardly on words."""
    count = markdown.text.count
    return sum(map(count, "\n|[")) + sum(map(count, "*`")) // 6 <= _MOST_MARKDOWN_MARKS


def _json(text: Traced) -> Block:
    return code(indented(text) if len(text) <= _MOST_PARSED_CHARS else text, "json")


def _output(part: Part, text: Traced, language: str) -> list[Block]:
    if not language and is_json(text.text):
        wraps_text = "\\n" in text.text and text.text.startswith("{")
        return list(_fields(text, "")) if wraps_text else [_json(text)]
    text = text.collapsed(_TERMINAL_COLOUR, lambda escape: "")
    if preamble := _PREAMBLE.match(text.text):
        head = code(text[: preamble.end() - 1])
        head.spans = [Span(0, len(head.text), Style.MUTED)]
        return [head, *_printed(part, text[preamble.end() :], language)]
    return _printed(part, text, language)


def _printed(part: Part, text: Traced, language: str) -> list[Block]:
    if is_patch(text.text):
        return patch_blocks(text)
    if part.tool and part.tool.action is Action.OTHER and text.text.count("\n## ") > 1:
        return _prose(text, is_markdown=True)
    return [code(text, language)]


def _fields(source: Traced, language: str, depth: int = 0) -> Iterator[Block]:
    fields = list(islice(members(source), MOST_BLOCKS))
    if len(fields) == MOST_BLOCKS:
        yield _json(source)
        return
    old, new = (
        next(
            (value for key, value in fields if name.fullmatch(key.text) and is_string(value)), None
        )
        for name in (_OLD_KEY, _NEW_KEY)
    )
    for key, value in fields:
        if old is not None and new is not None and (value is old or value is new):
            if value is old:
                yield Block(added("Change"), Look.FIELD)
                yield from edit_blocks(unquoted(old), unquoted(new), language)
        elif is_string(value):
            yield from _text_field(key, unquoted(value), language)
        elif depth < _DEEPEST_FIELDS and value.text[0] in "{[" and "\\n" in value.text:
            if key:
                yield Block(displayable(key), Look.FIELD)
            yield from _fields(value, language, depth + 1)
        elif len(value) <= _MOST_INLINE_CHARS:
            yield _inline_field(key, value)
        else:
            yield from (Block(displayable(key), Look.FIELD), _json(value))


def _text_field(key: Traced, text: Traced, language: str) -> Iterator[Block]:
    is_command = key.text in _COMMAND_KEYS
    is_short = "\n" not in text.text and len(text) <= _MOST_INLINE_CHARS
    if not is_command and (is_short or _PATH_KEY.search(key.text)):
        yield _inline_field(key, text)
        return
    if key:
        yield Block(displayable(key), Look.FIELD)
    if is_patch(text.text):
        yield from patch_blocks(text)
    elif key.text in _PROSE_KEYS:
        yield from _prose(text, is_markdown=True)
    else:
        yield code(text, "bash" if is_command else language, Look.FENCE)


def _inline_field(key: Traced, value: Traced) -> Block:
    label = displayable(joined([key, added(": " if key else "")]))
    return Block(joined([label, displayable(value)]), Look.CODE, [Span(0, len(label), Style.MUTED)])
