"""Lets the user type a message's new text."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from inspector.engine import text_to_rewrite
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import (
    STRETCH,
    button,
    column,
    framed,
    label,
    named,
    row,
    set_look,
)
from inspector.gui.widgets.keys import key_text
from inspector.gui.widgets.theme import code_font
from inspector.model import Part
from inspector.model.labels import KIND_NAMES, as_unicode
from inspector.pruning import user_cuts

MOST_CHARS = 200_000


class RewriteDialog(QDialog):
    rewritten = Signal(str)

    def __init__(self, parent: QWidget, workspace: Workspace, part: Part) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Rewrite #{part.number}")
        self._weights, self._part = workspace.weights, part
        text = text_to_rewrite(workspace.plan, part)
        self._has_crlf = 0 < text.count("\r\n") == text.count("\n")
        self.text = named(QPlainTextEdit(as_unicode(text)), "New text")
        self.text.setFont(code_font())
        self.text.setTabChangesFocus(True)
        self.status = label(look="muted", wrap=True)
        self.apply = button("Rewrite", self._apply, "primary")
        self.apply.setShortcut("Ctrl+Return")
        self.apply.setToolTip(key_text("Ctrl+Return"))
        footer = row(self.status, STRETCH, button("Cancel", self.reject), self.apply)
        footer.setStretch(0, 1)
        heading = label(f"#{part.number}  {KIND_NAMES[part.kind]}", "heading")
        about = label(
            "The model reads this in place of the original, and is told of edits.", "muted"
        )
        self.setLayout(
            column(heading, about, framed(column(self.text, margin=4)), footer, margin=18)
        )
        self.resize(760, 500)
        self.text.textChanged.connect(self._check)
        self.text.setFocus()
        self._check()

    def _typed(self) -> str:
        """The text as typed, with the no-break spaces and carriage returns that Qt would lose."""
        text = as_unicode(self.text.document().toRawText())
        return text.replace("\u2029", "\r\n" if self._has_crlf else "\n")

    def _check(self) -> None:
        part = self._part
        try:
            after = self._weights.price(part, user_cuts.rewritten(part, self._typed()))
            status, is_valid = f"{self._weights.tokens[part.index]:,} → {after:,} tokens", True
        except user_cuts.UnfitEditError as error:
            status, is_valid = f"It {error}.", False
        self.status.setText(status)
        set_look(self.status, "muted" if is_valid else "bad")
        self.apply.setEnabled(is_valid)

    def _apply(self) -> None:
        self.rewritten.emit(user_cuts.rewritten(self._part, self._typed()))
        self.accept()
