"""Edits, patches and cuts as lines removed and added."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from inspector.gui.detail.blocks import MOST_BLOCKS, Block, Look, Span, Style, remark
from inspector.gui.detail.traced_text import FOREIGN, Range, Traced, added, displayable, joined
from inspector.model.labels import counted
from inspector.pruning.text.lines import bare_line, without_escapes

# Matching takes time in proportion to the product of the two lengths.
_MOST_LINE_PAIRS = 1_000_000
_CONTEXT_LINES = 3
_SIGNS = {Look.CODE: " ", Look.REMOVED: "-", Look.ADDED: "+"}
_PATCH_HEADING = re.compile(r"\*\*\* |@@|diff --git |index \w+\.\.|--- [a/]|\+\+\+ [b/]")
_PATCHED_PATH = re.compile(r"(?:\*\*\* (?:Add|Update) File: |\+\+\+ )(\S+)")
_PATCH = re.compile(r"^(?:\*\*\* Begin Patch|@@ -\d[\d,]* \+\d[\d,]* @@)", re.MULTILINE)


class Hunk(NamedTuple):
    is_same: bool
    old: slice
    new: slice


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    head, tail = _shared_ends(old, new)
    old_end, new_end = len(old) - tail, len(new) - tail
    middle = [Hunk(False, slice(head, old_end), slice(head, new_end))]
    if (old_end - head) * (new_end - head) <= _MOST_LINE_PAIRS:
        matcher = SequenceMatcher(None, old[head:old_end], new[head:new_end])
        middle = [
            Hunk(tag == "equal", slice(head + a, head + b), slice(head + c, head + d))
            for tag, a, b, c, d in matcher.get_opcodes()
        ]
    first = Hunk(True, slice(0, head), slice(0, head))
    last = Hunk(True, slice(old_end, len(old)), slice(new_end, len(new)))
    return [hunk for hunk in (first, *middle, last) if old[hunk.old] or new[hunk.new]]


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _shared_ends(one: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    head = _shared_start(one, other)
    return head, _shared_start(one[head:][::-1], other[head:][::-1])


def edit_blocks(old: Traced, new: Traced, language: str) -> list[Block]:
    """An agent's edit, whole. Its unchanged lines are traced to the new text."""
    before, after = (displayable(text).lines() if text else [] for text in (old, new))
    blocks: list[Block] = []
    for hunk in hunks(_texts(before), _texts(after)):
        if hunk.is_same:
            blocks.append(_signed(after[hunk.new], Look.CODE, language))
        else:
            blocks += _changed(before[hunk.old], after[hunk.new], language)
    for number, block in enumerate(blocks):
        block.breaks = Look.REMOVED in (block.look, blocks[max(number - 1, 0)].look)
    return blocks


def cut_blocks(original: Traced, pruned: Traced, language: str) -> list[Block]:
    """A cut, with long unchanged stretches folded. Losing a line's number is no change."""
    before, after = (displayable(text).lines() if text else [] for text in (original, pruned))
    blocks: list[Block] = []
    for hunk in hunks(_bare(_texts(before)), _bare(_texts(after))):
        lines = before[hunk.old]
        if not hunk.is_same:
            foreign = [added(line.text, FOREIGN) for line in after[hunk.new]]
            blocks += _changed(lines, foreign, language)
        elif len(lines) > 3 * _CONTEXT_LINES:
            blocks += [
                _signed(lines[:_CONTEXT_LINES], Look.CODE, language),
                remark(f"{counted(len(lines) - 2 * _CONTEXT_LINES, 'line')} kept"),
                _signed(lines[-_CONTEXT_LINES:], Look.CODE, language),
            ]
        else:
            blocks.append(_signed(lines, Look.CODE, language))
    return blocks


def traced_back(original: Traced, pruned: str) -> Traced:
    """The pruned text, with each surviving line traced to where it was."""
    before, after = original.lines(), pruned.split("\n")
    lines = [added(line, FOREIGN) for line in after]
    for hunk in hunks(_bare(_texts(before)), _bare(after)):
        if hunk.is_same:
            for number, line in enumerate(before[hunk.old], hunk.new.start):
                if line.text.endswith(after[number]):
                    lines[number] = line[len(line) - len(after[number]) :]
    return joined(lines, added("\n"))


def cut_ranges(original: str, pruned: str) -> Iterator[Range]:
    """The stretches of the original that the pruned text lacks."""
    before, after = original.split("\n"), pruned.split("\n")
    start = 0
    for hunk in hunks(_bare(before), _bare(after)):
        old = "\n".join(before[hunk.old])
        if old and not hunk.is_same:
            is_one_line = len(before[hunk.old]) == 1
            head, tail = _shared_ends(old, "\n".join(after[hunk.new])) if is_one_line else (0, 0)
            yield start + head, start + len(old) - tail
        start += len(old) + bool(before[hunk.old])


def is_patch(text: str) -> bool:
    return _PATCH.search(text) is not None


def patch_blocks(patch: Traced) -> list[Block]:
    def sign_of(line: str) -> str:
        if _PATCH_HEADING.match(line):
            return "heading"
        return line[:1] if line[:1] in ("+", "-", " ") else "other"

    shown = displayable(patch)
    groups = groupby(shown.text.split("\n"), key=sign_of)
    runs = [(sign, len("\n".join(lines))) for sign, lines in groups]
    if len(runs) > MOST_BLOCKS:
        return [Block(shown, Look.CODE)]
    blocks, language, start = [], "", 0
    for sign, length in runs:
        text, start = shown[start : start + length], start + length + 1
        if sign == "heading":
            language = next(reversed(_PATCHED_PATH.findall(text.text)), language)
            blocks.append(Block(text, Look.CODE, [Span(0, len(text), Style.MARK)]))
        elif sign == "other":
            blocks.append(Block(text, Look.CODE))
        else:
            look = next(look for look, each in _SIGNS.items() if each == sign)
            blocks.append(Block(text, look, _sign_spans(text), language))
    return blocks


def _texts(lines: Sequence[Traced]) -> list[str]:
    return [line.text for line in lines]


def _bare(lines: Sequence[str]) -> list[str]:
    return [bare_line(without_escapes(line.replace("␛", "\x1b"))).rstrip() for line in lines]


def _sign_spans(text: Traced) -> list[Span]:
    return [Span(*sign.span(), Style.MUTED) for sign in re.finditer("(?m)^.", text.text)]


def _signed(lines: Sequence[Traced], look: Look, language: str) -> Block:
    sign = _SIGNS[look]
    text = joined([added(sign), joined(lines, added(f"\n{sign}"))])
    return Block(text, look, _sign_spans(text), language)


def _changed(old: Sequence[Traced], new: Sequence[Traced], language: str) -> list[Block]:
    sides = ((old, Look.REMOVED), (new, Look.ADDED))
    blocks = [_signed(lines, look, language) for lines, look in sides if lines]
    if len(old) == len(new):
        shared = [_shared_ends(a.text, b.text) for a, b in zip(old, new, strict=True)]
        for block, lines in zip(blocks, (old, new), strict=True):
            start = 1
            for line, (head, tail) in zip(lines, shared, strict=True):
                if head + tail > len(line) // 3:
                    block.spans.append(Span(start + head, start + len(line) - tail, Style.CHANGED))
                start += len(line) + 2
    return blocks
