"""A window that stays open beside its session, and the two texts that some of them compare."""

from collections.abc import Callable
from difflib import SequenceMatcher
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor, QTextFormat
from PySide6.QtWidgets import (
    QDialog,
    QPlainTextEdit,
    QPushButton,
    QSplitter,
    QTextEdit,
    QWidget,
)

from inspector.gui.detail.blocks import text_of
from inspector.gui.detail.layout import arranged
from inspector.gui.detail.traced_text import displayable, traced
from inspector.gui.state.worker import (
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import ElidedLabel, button, column, framed, named
from inspector.gui.widgets.theme import code_font, theme, translucent
from inspector.model import Kind, Part, Progress
from inspector.pruning.text.lines import bare_line

_MOST_COMPARED_LINES = 3000
# Qt takes seconds over megabytes.
_MOST_CHARS = 200_000


class SideWindow(QDialog):
    """A window that belongs to the session's page, and goes when that does."""

    def __init__(self, workspace: Workspace, title: str, height_px: int) -> None:
        page = workspace.parent()
        super().__init__(page if isinstance(page, QWidget) else None)
        self.workspace = workspace
        self._worker = Worker(self)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1120, height_px)

    def work(self, work: Callable[[Progress], object], done: Callable[[Any], None]) -> None:
        """Runs it in the background, in place of any work under way."""
        self._worker.start(work, done, self.show_failure)

    def show_failure(self, error: Exception) -> None:
        self.workspace.problem.emit(str(error))

    def present(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()

    def done(self, result: int) -> None:
        self._worker.cancel()
        super().done(result)


def plain_button(text: str, clicked: Callable[[], object], look: str = "") -> QPushButton:
    """Makes a button that Enter presses only while it has the focus."""
    made = button(text, clicked, look)
    made.setAutoDefault(False)
    return made


class TextPane(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._shown = ""
        self.heading = ElidedLabel("heading")
        self.text = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), name)
        self.text.setFont(code_font())
        self.text.setTabStopDistance(self.text.fontMetrics().horizontalAdvance("    "))
        self.setLayout(column(framed(column(self.heading, self.text, spacing=4, margin=8))))

    def show_text(self, heading: str, text: str, part: Part | None = None) -> None:
        """Shows a text. Given its part, a call's input is shown as one field to a line."""
        shown = traced(text[:_MOST_CHARS])
        if part and part.kind is Kind.TOOL_CALL:
            shown = text_of(arranged(part, shown))
        more = len(text) - _MOST_CHARS
        rest = f"\n\n… and {more:,} more characters, not shown" if more > 0 else ""
        self.heading.setText(heading)
        self.text.setExtraSelections([])
        # A followed file brings the same text again and again, which must not scroll it.
        if (text := displayable(shown).text + rest) != self._shown:
            self._shown = text
            self.text.setPlainText(text)

    def lines(self) -> list[str]:
        return self.text.toPlainText().split("\n")

    def tint(self, runs: list[tuple[int, int]], colour: str) -> None:
        """Tints runs of lines, each given as its first line and the one after its last."""
        selections = []
        for start, end in runs:
            first, last = map(self.text.document().findBlockByNumber, (start, end - 1))
            selection: Any = QTextEdit.ExtraSelection()
            cursor = QTextCursor(first)
            cursor.setPosition(last.position() + last.length() - 1, QTextCursor.MoveMode.KeepAnchor)
            selection.cursor = cursor
            selection.format.setBackground(translucent(colour, 0.2))
            selection.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            selections.append(selection)
        self.text.setExtraSelections(selections)


class TextPair(QSplitter):
    def __init__(self, left_name: str, right_name: str) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=8)
        self.left, self.right = TextPane(left_name), TextPane(right_name)
        self.addWidget(self.left)
        self.addWidget(self.right)

    def tint_differences(self) -> None:
        """Tints the lines that differ. One that only lost its number counts as the same."""
        before, after = (list(map(bare_line, pane.lines())) for pane in (self.left, self.right))
        if len(before) * len(after) > _MOST_COMPARED_LINES**2:
            return
        changes = [c for c in SequenceMatcher(None, before, after).get_opcodes() if c[0] != "equal"]
        self.left.tint([(a, b) for _, a, b, _, _ in changes if b > a], theme().bad)
        self.right.tint([(a, b) for _, _, _, a, b in changes if b > a], theme().good)


def above_and_below(upper: QWidget, lower: QWidget) -> QSplitter:
    halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
    halves.addWidget(framed(column(upper, margin=4)))
    halves.addWidget(lower)
    halves.setSizes([240, 300])
    return halves
