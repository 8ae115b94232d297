"""Writes blocks into a Qt document as plain text with formats, so Qt parses and loads nothing."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np
from PySide6.QtGui import (
    QColor,
    QFont,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextOption,
    QTextTableFormat,
)
from PySide6.QtWidgets import QApplication

from inspector.gui.detail.blocks import Block, Cell, Look, Span, Style, text_of
from inspector.gui.detail.syntax import coloured_ranges
from inspector.gui.detail.traced_text import Offsets, Range
from inspector.gui.widgets.builders import tooltip
from inspector.gui.widgets.theme import blend, code_font, theme, translucent

_INDENT_PX, _HANGING_PX, _GAP_PX, _LEADING_PX = 22, 14, 7, 3
_PROSE_LOOKS = (Look.PROSE, Look.ITEM, Look.QUOTE)
_CODE_LOOKS = (Look.CODE, Look.FENCE, Look.ADDED, Look.REMOVED)
_HEADING_SCALES = {Look.TITLE: 1.2, Look.HEADING: 1.05}


class Sheet:
    """Blocks as written in a document, and the way between its positions and their text."""

    def __init__(self, document: QTextDocument, blocks: Sequence[Block]) -> None:
        self.document, self._cursor, self._blocks = document, QTextCursor(document), blocks
        self._code_font = code_font()
        self._styles: dict[Look, QTextCharFormat] = {}
        self._positions_by_block: list[Offsets] = []
        self._cursor.beginEditBlock()
        for number, block in enumerate(blocks):
            self._open(number)
            self._write(block, blocks[number - 1] if number else None)
        self._cursor.endEditBlock()
        self.text = text_of(blocks)
        self._positions = np.concatenate(self._positions_by_block or [np.zeros(1, np.int64)])

    def offset_at(self, position: int) -> int:
        return min(int(self._positions.searchsorted(position)), len(self.text))

    def cursor_over(self, shown: Range) -> QTextCursor:
        cursor = QTextCursor(self._cursor)
        cursor.setPosition(int(self._positions[shown[0]]))
        cursor.setPosition(int(self._positions[shown[1]]), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def colouring(self) -> Iterator[None]:
        """Colours one token at each step."""
        inks, cursor = _syntax_inks(), self._cursor
        for block, positions in zip(self._blocks, self._positions_by_block, strict=True):
            for start, end, role in coloured_ranges(block) if block.language else ():
                if role:
                    cursor.setPosition(int(positions[start]))
                    cursor.setPosition(int(positions[end]), QTextCursor.MoveMode.KeepAnchor)
                    cursor.mergeCharFormat(inks[role])
                yield
            # A comment or a string of several lines has run over their numbers and signs.
            for span in block.spans if block.language else ():
                self._apply(span, positions, block.look)
                yield

    def _open(self, number: int) -> None:
        cursor, cell = self._cursor, self._blocks[number].cell
        if cell == Cell(0, 0):
            cursor.movePosition(QTextCursor.MoveOperation.End)
            cells = (block.cell for block in self._blocks[number + 1 :])
            *_, last = cell, *takewhile(lambda each: each not in (None, cell), cells)
            rows, columns = last or cell
            cursor.insertTable(rows + 1, columns + 1, _table_format())
        elif cell:
            cursor.setPosition(cursor.position() + 1)
        elif number and self._blocks[number - 1].cell:
            cursor.movePosition(QTextCursor.MoveOperation.End)
        elif number:
            cursor.insertBlock()

    def _write(self, block: Block, earlier: Block | None) -> None:
        cursor, text = self._cursor, block.text.text
        start, layout = cursor.position(), _block_format(block)
        if block.look not in self._styles:
            self._styles[block.look] = self._look_format(block.look)
        cursor.setBlockFormat(layout)
        cursor.setBlockCharFormat(self._styles[block.look])
        # Within an item, a new paragraph would start at the bullet.
        shown = text.replace("\n", "\u2028") if block.look is Look.ITEM else text
        cursor.insertText(shown, self._styles[block.look])
        end = cursor.position()
        # Qt counts in UTF-16 units.
        is_wide = np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32) > 0xFFFF
        positions = start + np.concatenate(([0], np.cumsum(1 + is_wide)))
        self._positions_by_block.append(positions)
        if earlier and (margin_px := gap_px(earlier, block)):
            layout.setTopMargin(margin_px)
            cursor.setPosition(start)
            cursor.setBlockFormat(layout)
        for span in () if block.language else block.spans:
            self._apply(span, positions, block.look)
        cursor.setPosition(end)

    def _apply(self, span: Span, positions: Offsets, look: Look) -> None:
        colours, style = theme(), QTextCharFormat()
        match span.style:
            case Style.BOLD:
                style.setFontWeight(QFont.Weight.DemiBold)
            case Style.ITALIC:
                style.setFontItalic(True)
            case Style.STRUCK:
                style.setFontStrikeOut(True)
            case Style.CODE:
                style.setFontFamilies([self._code_font.family()])
                style.setFontPointSize(self._code_font.pointSizeF())
                style.setBackground(translucent(colours.muted, 0.16))
            case Style.LINK:
                style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
                style.setToolTip(tooltip(span.hint))
            case Style.MUTED:
                style.setForeground(QColor(colours.muted))
            case Style.MARK:
                style.setForeground(QColor(colours.accent))
            case Style.CHANGED:
                tint = colours.good if look is Look.ADDED else colours.bad
                style.setBackground(translucent(tint, 0.28))
        self._cursor.setPosition(int(positions[span.start]))
        self._cursor.setPosition(int(positions[span.end]), QTextCursor.MoveMode.KeepAnchor)
        self._cursor.mergeCharFormat(style)

    def _look_format(self, look: Look) -> QTextCharFormat:
        style, font = QTextCharFormat(), QApplication.font()
        if look in _CODE_LOOKS or look is Look.FIELD:
            font = self._code_font
        elif look in _HEADING_SCALES:
            font.setPointSizeF(font.pointSizeF() * _HEADING_SCALES[look])
            font.setWeight(QFont.Weight.DemiBold)
        style.setFont(font)
        if look in (Look.FIELD, Look.REMARK, Look.QUOTE):
            style.setForeground(QColor(theme().muted))
        return style


def _block_format(block: Block) -> QTextBlockFormat:
    colours, layout = theme(), QTextBlockFormat()
    layout.setLeftMargin(min(block.depth, 8) * _INDENT_PX)
    if block.look in _CODE_LOOKS:
        # A wrapped line hangs, so that it is not taken for the next.
        layout.setLeftMargin(layout.leftMargin() + _HANGING_PX)
        layout.setTextIndent(-_HANGING_PX)
    elif block.look in _PROSE_LOOKS:
        spacing = QTextBlockFormat.LineHeightTypes.LineDistanceHeight
        layout.setLineHeight(_LEADING_PX, spacing.value)
    if block.look is Look.ITEM:
        layout.setTextIndent(-_INDENT_PX)
        layout.setTabPositions([QTextOption.Tab(_INDENT_PX, QTextOption.TabType.LeftTab)])
    elif block.look is Look.FENCE:
        layout.setBackground(QColor(colours.raised))
    elif block.look in (Look.ADDED, Look.REMOVED):
        tint = colours.good if block.look is Look.ADDED else colours.bad
        layout.setBackground(blend(colours.card, tint, 0.14))
    return layout


def gap_px(earlier: Block, block: Block) -> int:
    """The room between two blocks."""
    if block.cell or earlier.cell:
        return 0
    if earlier.look is Look.FIELD or block.look is Look.ITEM:
        return 3
    if block.look in _CODE_LOOKS and earlier.look in _CODE_LOOKS:
        return _GAP_PX if Look.FENCE in (earlier.look, block.look) else 0
    return 2 * _GAP_PX if block.look in _HEADING_SCALES else _GAP_PX


def _table_format() -> QTextTableFormat:
    table = QTextTableFormat()
    table.setBorderCollapse(True)
    table.setBorder(1)
    table.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    table.setBorderBrush(QColor(theme().border))
    table.setCellPadding(4)
    table.setTopMargin(_GAP_PX)
    table.setBottomMargin(_GAP_PX)
    return table


def _syntax_inks() -> dict[str, QTextCharFormat]:
    colours, inks = theme(), {}
    for role, colour in {
        "comment": colours.muted,
        "keyword": blend(colours.categories["hidden_reasoning"], colours.text, 0.25),
        "string": colours.good,
        "number": colours.warning,
        "name": colours.accent,
        "type": blend(colours.good, colours.accent, 0.55),
    }.items():
        inks[role] = QTextCharFormat()
        inks[role].setForeground(QColor(colour))
    return inks
