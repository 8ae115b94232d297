"""A summary's text, which stays exact until the user changes it."""

import re

from PySide6.QtGui import QColor, QFont, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from inspector.gui.widgets.theme import theme
from inspector.model.labels import printable
from inspector.pruning.note.summary import GAP, Lead

_NAMES_LEAD = "- Names: "
_FENCE = re.compile("`{3,}")
_LEAD = re.compile(rf"- (?:{'|'.join(Lead)}|Names)[ -9;-_a-~]*")


class SummaryEditor(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName("Summary")
        self._exact = self._shown = ""
        self._outliner = _Outliner(self.document())

    def text(self) -> str:
        """The text, exactly as given unless it was edited: Qt changes line ends and controls."""
        shown = self._raw_text()
        return self._exact if shown == self._shown else shown

    def set_text(self, text: str, *, undoable: bool = False) -> None:
        shown = printable(text.replace("\r\n", "\n"))
        if undoable:
            self.selectAll()
            self.insertPlainText(shown)
            self.moveCursor(QTextCursor.MoveOperation.Start)
        else:
            self.setPlainText(shown)
        self._exact, self._shown = text, self._raw_text()

    def add_names(self, names: list[str]) -> None:
        last_line = self.document().lastBlock().text()
        lead = ", " if last_line.startswith(_NAMES_LEAD) else "\n" * bool(last_line) + _NAMES_LEAD
        self.moveCursor(QTextCursor.MoveOperation.End)
        self.insertPlainText(lead + ", ".join(names))
        self.ensureCursorVisible()

    def _raw_text(self) -> str:
        # toPlainText would turn no-break spaces into plain ones.
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")


class _Outliner(QSyntaxHighlighter):
    """Lets the eye find each entry among the quotations. A block's state is its open fence."""

    def highlightBlock(self, text: str) -> None:
        fence = max(0, self.previousBlockState())
        is_fence = _FENCE.fullmatch(text) is not None and fence in (0, len(text))
        self.setCurrentBlockState(len(text) - fence if is_fence else fence)
        if is_fence or text == GAP:
            self.setFormat(0, len(text), QColor(theme().muted))
        elif not fence and (lead := _LEAD.match(text)):
            look = QTextCharFormat()
            look.setFontWeight(QFont.Weight.DemiBold)
            look.setForeground(QColor(theme().accent if Lead.USER in lead[0] else theme().muted))
            self.setFormat(0, lead.end(), look)
