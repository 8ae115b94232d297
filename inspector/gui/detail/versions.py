"""The four views of a message, a page at a time."""

from enum import IntEnum
from typing import NamedTuple

from inspector.gui.detail.blocks import Block, code, remark, text_of
from inspector.gui.detail.diffs import cut_blocks, cut_ranges, traced_back
from inspector.gui.detail.layout import PAGE_CHARS, arranged, paged_language
from inspector.gui.detail.traced_text import FOREIGN, Range, added, traced
from inspector.model import Kind, Part

# Past these, comparing a message with its pruned text would stall the window.
_MOST_COMPARED_CHARS, _MOST_COMPARED_LINES = 2 * PAGE_CHARS, 4000
_NOT_EXPORTED = "This message is not in the export."


class Version(IntEnum):
    ORIGINAL = 0
    PRUNED = 1
    DIFF = 2
    RAW = 3


class Showing(NamedTuple):
    """All that decides what the pane's text is."""

    part: Part
    view: Version
    text: str | None
    """The part's own, its pruned text (None when it is dropped), or its JSON."""
    is_plain: bool = False
    page: int = 0
    trail_line: str | None = None
    """What the copy says in place of a dropped part."""

    @property
    def pages(self) -> int:
        return 1 if self.view is Version.DIFF else max(1, -(-len(self.text or "") // PAGE_CHARS))

    def blocks(self) -> list[Block]:
        part, start = self.part, self.page * PAGE_CHARS
        if self.view is Version.DIFF:
            return _difference(part, self.text)
        if self.trail_line:
            told = remark(f"{_NOT_EXPORTED} In its place, the model reads:")
            return [told, code(added(self.trail_line, FOREIGN), "")]
        if not self.text:
            return [remark(_NOT_EXPORTED if self.text is None else why_blank(part))]
        text = self.text[start : start + PAGE_CHARS]
        if self.view is Version.RAW:
            return [code(added(text, FOREIGN), "" if self.page else "json")]
        if self.text == part.text:
            source = traced(text, start)
        elif _is_comparable(part.text, self.text):
            source = traced_back(traced(part.text), self.text)[start : start + PAGE_CHARS]
        else:
            source = added(text, FOREIGN)
        if self.is_plain or self.pages > 1:
            return [code(source, "" if self.is_plain else paged_language(part))]
        return arranged(part, source)


def cut_stretches(part: Part, pruned: str | None) -> list[Range]:
    """The stretches that pruning removes; none if all stays or all goes, as the reason says so."""
    if pruned is None or pruned == part.text or not _is_comparable(part.text, pruned):
        return []
    stretches = list(cut_ranges(part.text, pruned))
    return [] if stretches == [(0, len(part.text))] else stretches


def _is_comparable(*texts: str) -> bool:
    return all(
        len(t) <= _MOST_COMPARED_CHARS and t.count("\n") <= _MOST_COMPARED_LINES for t in texts
    )


def why_blank(part: Part) -> str:
    return "The file holds this only in encrypted form." if part.sealed_chars else "Empty."


def _difference(part: Part, pruned: str | None) -> list[Block]:
    if pruned == part.text:
        return [remark("Unchanged.")]
    if not _is_comparable(part.text, pruned or ""):
        return [remark("This message is too long to compare. See Original and Pruned.")]
    before, after = traced(part.text), added(pruned or "", FOREIGN)
    if part.kind is Kind.TOOL_CALL:
        # Its input is one line of JSON, which would differ as a whole.
        before, after = (text_of(arranged(part, text)) for text in (before, after))
    return cut_blocks(before, after, paged_language(part)) or [remark("Dropped.")]
