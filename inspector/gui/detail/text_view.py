"""The detail pane's text: it says which stretch of the message is selected, and marks others."""

import time
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QTextCursor
from PySide6.QtWidgets import QTextEdit

from inspector.gui.detail.blocks import Block
from inspector.gui.detail.rich_text import Sheet
from inspector.gui.detail.traced_text import Range
from inspector.gui.widgets.theme import code_font

_SLICE_SECONDS = 0.008
_MOST_MARKS = 400


class TextView(QTextEdit):
    user_selected = Signal()

    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName("Message text")
        self.setAcceptDrops(False)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
            | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.setTabStopDistance(4 * QFontMetricsF(code_font()).horizontalAdvance(" "))
        # A scroll bar that comes and goes has the whole text laid out again.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        bar = self.verticalScrollBar()
        bar.rangeChanged.connect(lambda least, most: bar.setEnabled(most > least))
        bar.setEnabled(False)
        self.sheet = Sheet(self.document(), [])
        self._is_placing = False
        self._colouring: Iterator[None] = iter(())
        self._timer = QTimer(self, singleShot=True, interval=1)
        self._timer.timeout.connect(self._colour_some)
        self.selectionChanged.connect(self._announce)

    @property
    def is_coloured(self) -> bool:
        return not self._timer.isActive()

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        self._is_placing = True
        self.setExtraSelections([])
        self.clear()
        self.sheet = Sheet(self.document(), blocks)
        self.setTextCursor(QTextCursor(self.document()))
        self.verticalScrollBar().setValue(0)
        self._is_placing = False
        self._colouring = self.sheet.colouring()
        self._colour_some()

    def selected_stretch(self) -> Range | None:
        """The stretch of the message that is selected; None for a block of table cells."""
        if self.textCursor().hasComplexSelection():
            return None
        return self.sheet.text.origin_of(*self._selected())

    def select_stretch(self, stretch: Range | None) -> bool:
        """Scrolls to a stretch of the message and selects it, if this text shows any of it."""
        shown = self.sheet.text.showing([stretch])[0] if stretch else []
        cursor = self.textCursor()
        cursor.clearSelection()
        self._is_placing = True
        scrolled = self.verticalScrollBar().value()
        self.setTextCursor(self.sheet.cursor_over(shown[0]) if shown else cursor)
        self._is_placing = False
        if not shown:
            self.verticalScrollBar().setValue(scrolled)
        elif self.verticalScrollBar().value() != scrolled:
            top = self.cursorRect(self.sheet.cursor_over((shown[0][0],) * 2)).top()
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + top - self.viewport().height() // 3)
        return bool(shown)

    def mark(self, layers: Sequence[tuple[Sequence[Range], QColor]]) -> None:
        """Shades stretches of the message; later layers lie on top."""
        marks = []
        for stretches, colour in layers:
            for ranges in self.sheet.text.showing(stretches[:_MOST_MARKS]) if stretches else ():
                for shown in ranges:
                    mark = QTextEdit.ExtraSelection()
                    mark.cursor = self.sheet.cursor_over(shown)
                    mark.format.setBackground(colour)
                    marks.append(mark)
        self.setExtraSelections(marks)

    def createMimeDataFromSelection(self) -> QMimeData:
        """Qt's own copy would add HTML, and the breaks that we put in long lines."""
        start, end = self._selected()
        data = QMimeData()
        data.setText(self.sheet.text[start:end].unwrapped())
        return data

    def _selected(self) -> Range:
        cursor, sheet = self.textCursor(), self.sheet
        return sheet.offset_at(cursor.selectionStart()), sheet.offset_at(cursor.selectionEnd())

    def _announce(self) -> None:
        if not self._is_placing:
            self.user_selected.emit()

    def _colour_some(self) -> None:
        deadline, cursor = time.perf_counter() + _SLICE_SECONDS, QTextCursor(self.document())
        self._timer.stop()
        cursor.beginEditBlock()
        for _ in self._colouring:
            if time.perf_counter() > deadline:
                self._timer.start()
                break
        cursor.endEditBlock()
