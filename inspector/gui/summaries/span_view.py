"""The messages that a summary stands for, and the text of one of them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QTextDocument
from PySide6.QtWidgets import (
    QHeaderView,
    QPlainTextEdit,
    QSplitter,
    QTreeWidget,
    QTreeWidgetItem,
)

from inspector.gui.summaries.scopes import Scope
from inspector.gui.widgets.builders import column, framed, named
from inspector.gui.widgets.tables import swatch
from inspector.gui.widgets.theme import code_font, theme
from inspector.model import Part
from inspector.model.labels import KIND_NAMES, describe, printable
from inspector.tokens.weights import Weights

# Qt takes seconds over megabytes, or over one very long line.
_MOST_CHARS = 40_000
_KIND, _WHAT, _TOKENS = 1, 2, 3


class SpanView(QSplitter):
    def __init__(self, weights: Weights) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        self._weights = weights
        self._parts: list[Part] = []
        self.messages = named(QTreeWidget(), "Messages in the range")
        self.messages.setHeaderLabels(["#", "Kind", "What", "Tokens"])
        self.messages.setRootIsDecorated(False)
        self.messages.setUniformRowHeights(True)
        self.messages.setStyleSheet("QTreeView::item { padding: 3px 4px; }")
        header = self.messages.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(_WHAT, QHeaderView.ResizeMode.Stretch)
        self.text = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Message text")
        self.text.setFont(code_font())
        self.text.setPlaceholderText("This message has no text that can be read.")
        for widget in (self.messages, self.text):
            self.addWidget(framed(column(widget, margin=4)))
        self.setSizes([300, 180])
        self.messages.currentItemChanged.connect(lambda: self._show_text(""))

    def show_scope(self, scope: Scope) -> None:
        self.messages.clear()
        self._parts = sorted((*scope.span, *scope.staying), key=lambda part: part.index)
        self.messages.addTopLevelItems([self._row(p, scope.staying.get(p)) for p in self._parts])
        self._go_to_row(0)

    def show_name(self, part: Part, name: str) -> None:
        self._go_to_row(self._parts.index(part))
        self._show_text(name)

    def _go_to_row(self, row: int) -> None:
        self.messages.setCurrentIndex(self.messages.model().index(row, 0))

    def _row(self, part: Part, why_it_stays: str | None) -> QTreeWidgetItem:
        what = describe(part, self._weights.session.working_folder)
        size = f"{self._weights.tokens[part.index]:,}"
        what = f"Stays, {why_it_stays}: {what}" if why_it_stays else what
        row = QTreeWidgetItem([str(part.number), KIND_NAMES[part.kind], what, size])
        row.setTextAlignment(_TOKENS, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        row.setIcon(_KIND, swatch(part.kind))
        if why_it_stays:
            row.setForeground(_WHAT, QColor(theme().accent))
        return row

    def _show_text(self, name: str) -> None:
        row = self.messages.currentIndex().row()
        text = self._parts[row].text if row >= 0 else ""
        start = 0 if text.find(name) + len(name) < _MOST_CHARS else text.find(name) - 1000
        end = start + _MOST_CHARS
        shown = f"{'…' * bool(start)}{text[start:end]}{'…' * (end < len(text))}"
        self.text.setPlainText(printable(shown.replace("\r\n", "\n")))
        if name:
            self.text.find(name, QTextDocument.FindFlag.FindCaseSensitively)
