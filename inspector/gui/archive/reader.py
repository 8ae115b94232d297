"""One archived text, a page at a time, with the query's words lit."""

from itertools import islice

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QTextEdit, QWidget

from inspector.errors import InspectorError
from inspector.gui.widgets.builders import (
    ElidedLabel,
    button,
    column,
    label,
    named,
    on_theme_change,
    row,
)
from inspector.gui.widgets.theme import code_font, theme, translucent
from inspector.store.archive import (
    Archive,
    Retrieved,
    best_position,
    readable,
    saved_as,
    term_pattern,
)

_MOST_LIT = 300


class Reader(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._archive: Archive | None = None
        self._shown: Retrieved | None = None
        self._query = ""
        self.title = ElidedLabel("heading")
        self.position = label(look="muted")
        self.earlier = named(button("‹", lambda: self._turn(-1)), "Previous page")
        self.later = named(button("›", lambda: self._turn(1)), "Next page")
        self.copy = button("Copy", self._copy)
        self.copy.setToolTip("Copy the whole text, exactly as it was")
        self.text = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Archived text")
        self.text.setFont(code_font())
        header = row(self.title, self.position, self.earlier, self.later, self.copy, spacing=6)
        header.setStretchFactor(self.title, 1)
        layout = column(header, self.text, spacing=4)
        layout.setContentsMargins(6, 0, 0, 0)
        self.setLayout(layout)
        self.say("")
        on_theme_change(self, self._light)

    def say(self, text: str) -> None:
        self._shown = None
        self.title.setText("")
        self.text.setPlainText(readable(text))
        self.text.setExtraSelections([])
        for control in (self.position, self.earlier, self.later, self.copy):
            control.hide()

    def show_answer(self, archive: Archive, asked: str, page: int, query: str = "") -> None:
        """Shows what `retrieve` answers to `asked`, without logging the query again."""
        try:
            shown = archive.retrieve(asked, page, log=False)
        except InspectorError as error:
            self.say(str(error))
            return
        self._archive, self._shown, self._query = archive, shown, query.strip()
        is_text = shown.text is not None
        self.title.setText(
            f"ref {shown.ref}  ·  {shown.label}" if is_text else f"The answer now to: {shown.query}"
        )
        text = readable((shown.text or "") + saved_as(shown.path))
        self.text.setPlainText(text if is_text else shown.as_text("--page"))
        self.position.setText(f"Page {shown.page} of {shown.pages}")
        for control in (self.position, self.earlier, self.later):
            control.setVisible(shown.pages > 1)
        self.earlier.setEnabled(shown.page > 1)
        self.later.setEnabled(shown.page < shown.pages)
        self.copy.setVisible(is_text)
        self._light()
        if self._query:
            text = self.text.toPlainText()
            self.text.setTextCursor(self._cursor(text, *[best_position(text, self._query)] * 2))
            self.text.centerCursor()

    def _turn(self, pages: int) -> None:
        if self._archive and (shown := self._shown):
            self.show_answer(self._archive, shown.query, shown.page + pages, self._query)

    def _copy(self) -> None:
        if self._archive and self._shown and self._shown.ref:
            try:
                QApplication.clipboard().setText(self._archive.whole_text(self._shown.ref))
            except InspectorError as error:
                self.say(str(error))

    def _light(self) -> None:
        text, lit = self.text.toPlainText(), []
        hits = term_pattern(self._query).finditer(text) if self._query and self._shown else iter(())
        for hit in islice(hits, _MOST_LIT):
            selection = QTextEdit.ExtraSelection()
            selection.cursor = self._cursor(text, *hit.span())
            selection.format.setBackground(translucent(theme().warning, 0.35))
            lit.append(selection)
        self.text.setExtraSelections(lit)

    def _cursor(self, text: str, start: int, end: int) -> QTextCursor:
        """Selects a stretch of the text, in the UTF-16 units that Qt counts."""
        cursor = QTextCursor(self.text.document())
        cursor.setPosition(len(text[:start].encode("utf-16-le")) // 2)
        cursor.setPosition(len(text[:end].encode("utf-16-le")) // 2, cursor.MoveMode.KeepAnchor)
        return cursor
