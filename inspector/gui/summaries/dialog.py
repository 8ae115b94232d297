"""Shows a summary beside the messages that it replaces, and makes it one undoable choice."""

from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QComboBox, QDialog, QPushButton, QRadioButton, QSplitter, QWidget

from inspector.gui.state.workspace import Workspace
from inspector.gui.summaries.dropped_view import DroppedView
from inspector.gui.summaries.editor import SummaryEditor
from inspector.gui.summaries.model_form import ModelForm
from inspector.gui.summaries.scopes import Scope
from inspector.gui.summaries.span_view import SpanView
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
from inspector.model.labels import counted
from inspector.pruning.summary_span import quotation_for, with_summary, without_summary

_SIZE_PX = (1120, 660)
_TYPING_PAUSE_MS = 120


class _Wording(NamedTuple):
    text: str
    written_by: str | None = None


class SummaryDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, scopes: list[Scope]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Summarise")
        self._workspace, self._scopes = workspace, scopes
        self._written_by: str | None = None
        self._shown: tuple[int, bool] | None = None
        """The scope's position, and whether the model's wording of it is shown."""
        self._put_aside: dict[tuple[int, bool], _Wording] = {}
        self._would_lose_work = False
        self.scope = named(QComboBox(), "What to summarise")
        self.scope.addItems([scope.title for scope in scopes])
        self.sizes, self.facts = label(look="figure"), label(look="muted", wrap=True)
        self.span = SpanView(workspace.weights)
        self.quoted = QRadioButton("&Quoted from the messages")
        self.by_model = QRadioButton("Written by a &model")
        self.quote_button = button("Quote afresh", self._quote_afresh, "link")
        self.form = ModelForm(workspace)
        self.editor = SummaryEditor()
        self.dropped = DroppedView(workspace.session.working_folder)
        self.caution = label(look="warning")
        self.remove_button = button("&Remove this summary", self._remove)
        self.cancel_button = button("Cancel", self.reject)
        self.use_button = button("&Use this summary", self._use, "primary")
        self.use_button.setToolTip(key_text("Ctrl+Return"))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._arrange()
        self._connect()
        self._show_scope()
        self.editor.setFocus()

    @property
    def _scope(self) -> Scope:
        return self._scopes[self.scope.currentIndex()]

    def _arrange(self) -> None:
        writing = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        writing.addWidget(framed(column(self.editor, margin=4)))
        writing.addWidget(self.dropped)
        writing.setSizes([330, 150])
        right = QWidget()
        kinds = row(self.quoted, self.by_model, STRETCH, self.quote_button, spacing=16)
        right_layout = column(kinds, self.form, writing)
        right_layout.setStretch(2, 1)
        right.setLayout(right_layout)
        sides = QSplitter(childrenCollapsible=False, handleWidth=12)
        sides.addWidget(self.span)
        sides.addWidget(right)
        sides.setSizes([460, 620])
        ending = row(self.remove_button, STRETCH, self.caution, self.cancel_button, self.use_button)
        layout = column(row(self.sizes, STRETCH, self.scope), self.facts, sides, ending, margin=16)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.resize(*_SIZE_PX)
        # Enter in a field must neither send the messages nor close the dialog.
        for push_button in self.findChildren(QPushButton):
            push_button.setAutoDefault(False)

    def _connect(self) -> None:
        self.scope.currentIndexChanged.connect(self._show_scope)
        self.by_model.toggled.connect(self._show_wording)
        self.editor.textChanged.connect(self._note_change)
        self._pause.timeout.connect(self._measure)
        self.form.written.connect(self._take_written)
        self.form.busy_changed.connect(self._enable)
        self.dropped.looked_up.connect(self.span.show_name)
        self.dropped.wanted.connect(self.editor.add_names)
        QShortcut("Ctrl+Return", self).activated.connect(self.use_button.click)

    def _show_scope(self) -> None:
        scope = self._scope
        self.span.show_scope(scope)
        self.dropped.show_span(scope.span)
        self.form.show_span(scope.span)
        self.remove_button.setVisible(scope.existing is not None)
        is_models = scope.existing is not None and scope.existing.written_by is not None
        (self.by_model if is_models else self.quoted).setChecked(True)
        self._show_wording()

    def _show_wording(self) -> None:
        """Shows the chosen wording. The others are kept, so that comparing them loses nothing."""
        if self._shown:
            self._put_aside[self._shown] = _Wording(self.editor.text(), self._written_by)
        by_model = self.by_model.isChecked()
        self._shown = (self.scope.currentIndex(), by_model)
        text, self._written_by = self._put_aside.get(self._shown) or self._first_wording(by_model)
        would_lose_work = self._would_lose_work
        self.editor.set_text(text)
        self._would_lose_work = would_lose_work
        self.editor.setPlaceholderText(
            "The model's summary appears here, for you to check and edit."
            if by_model
            else "Type what the agent should know in place of these messages."
        )
        self.form.setVisible(by_model)
        self.quote_button.setVisible(not by_model)
        self._measure()

    def _first_wording(self, by_model: bool) -> _Wording:
        existing = self._scope.existing
        if existing and (existing.written_by is not None) == by_model:
            return _Wording(existing.text, existing.written_by)
        return _Wording("" if by_model else self._quotation())

    def _quotation(self) -> str:
        return quotation_for(self._workspace.weights, self._workspace.choices, self._scope.span)

    def _span_tokens(self) -> int:
        return sum(self._workspace.weights.tokens[part.index] for part in self._scope.span)

    def _quote_afresh(self) -> None:
        self.editor.set_text(self._quotation(), undoable=True)

    def _take_written(self, text: str, model: str) -> None:
        self._written_by = model
        self.editor.set_text(text, undoable=True)

    def _note_change(self) -> None:
        self._would_lose_work = True
        self.caution.clear()
        self.cancel_button.setText("Cancel")
        self._enable()
        self._pause.start()

    def _measure(self) -> None:
        self._pause.stop()
        scope, text, weights = self._scope, self.editor.text(), self._workspace.weights
        tokens = weights.size_of_draft(text)
        before = self._span_tokens()
        self.sizes.setText(f"{before:,} → {tokens:,} tokens" if text else f"{before:,} tokens")
        facts = [
            f"The summary replaces {counted(len(scope.span), 'message')}, whatever the budget."
            if scope.span
            else "There is nothing here that a summary may replace.",
            scope.staying_sentence if scope.staying else "",
            "It is longer than what it replaces." if scope.span and tokens > before else "",
        ]
        self.facts.setText(" ".join(filter(None, facts)))
        set_look(self.facts, "muted" if scope.span and tokens <= before else "warning")
        self.dropped.show_summary(text)
        self._enable()

    def _enable(self) -> None:
        is_idle, has_span = not self.form.is_busy, bool(self._scope.span)
        for control in (self.scope, self.quoted, self.by_model, self.remove_button):
            control.setEnabled(is_idle)
        self.editor.setReadOnly(not (is_idle and has_span))
        self.use_button.setEnabled(is_idle and has_span and bool(self.editor.text().strip()))

    def _use(self) -> None:
        workspace, scope = self._workspace, self._scope
        others = without_summary(workspace.choices, scope.existing)
        text = self.editor.text().strip()
        choices = with_summary(workspace.session, others, scope.span, text, self._written_by)
        workspace.choose(choices, "edit summary" if scope.existing else "summarise")
        self.accept()

    def _remove(self) -> None:
        choices = without_summary(self._workspace.choices, self._scope.existing)
        self._workspace.choose(choices, "remove summary")
        self.accept()

    def reject(self) -> None:
        """Closes the dialog, but does not let a stray Esc throw away what was typed or paid for."""
        self.form.stop()
        if self._would_lose_work and not self.caution.text():
            self.caution.setText("This text has not been used.")
            self.cancel_button.setText("Discard it")
        else:
            super().reject()
