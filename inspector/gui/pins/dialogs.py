"""Typing a note, and making a rule."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from inspector.errors import InspectorError
from inspector.gui.pins.pinner import add_pins, replace_pin
from inspector.gui.state.worker import (
    PAUSE_MS,
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    framed,
    label,
    named,
    row,
    set_look,
    tooltip,
)
from inspector.gui.widgets.keys import key_text
from inspector.gui.widgets.theme import code_font
from inspector.model import Part
from inspector.model.labels import (
    KIND_NAMES,
    as_unicode,
    compact_number,
    counted,
    describe,
    printable,
)
from inspector.pruning.choices import (
    Pin,
    PinKind,
    PinOrigin,
    Rule,
    RuleBasis,
    checked_rule,
    held_parts,
)

_WIDTH_PX = 520
_MATCHES_SHOWN = 4
_BASES: dict[RuleBasis, tuple[str, str]] = {
    "pattern": ("Text matches", r"A regular expression: (?i)deadline|OPS-\d+"),
    "tool": ("Tool is named", "TodoWrite, or mcp__linear__*"),
    "path": ("File path is", "src/db.py, migrations, or *.sql"),
}


class _PinDialog(QDialog):
    """Adds a pin, or replaces `edited`."""

    def __init__(self, parent: QWidget, workspace: Workspace, edited: Pin | None) -> None:
        super().__init__(parent)
        self._workspace, self._edited = workspace, edited
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(_WIDTH_PX)
        self.status = label(look="muted", wrap=True)
        self.confirm = button("Save" if edited else "Pin", self.accept, "primary")
        self.kind = named(QComboBox(), "Kind of pin")
        self.kind.addItems([kind.title() for kind in PinKind])
        self.kind.setCurrentText((edited.kind if edited else PinKind.CONSTRAINT).title())
        self.standing = QCheckBox("For the whole project")
        self.standing.setChecked(bool(edited and edited.is_standing))
        folder = workspace.engine.project
        self.standing.setEnabled(bool(folder))
        self.standing.setToolTip(
            tooltip(
                f"Holds for every session in {folder}" if folder else "The session names no project"
            )
        )

    def _lay_out(self, explanation: str, *items: QWidget | QLayout) -> None:
        cancel = button("Cancel", self.reject)
        footer = row(label("Kind"), self.kind, self.standing, STRETCH, cancel, self.confirm)
        self.setLayout(column(label(explanation, wrap=True), *items, footer, spacing=10, margin=16))
        self.confirm.setDefault(True)

    def _say(self, text: str, look: str = "muted") -> None:
        self.status.setText(printable(text))
        set_look(self.status, look)

    def _finish(self, *, note: str | None = None, rule: Rule | None = None) -> None:
        edited = self._edited
        origin = edited.origin if edited and not edited.is_standing else PinOrigin.SESSION
        pin = Pin(
            kind=PinKind(self.kind.currentText().lower()),
            note=note,
            rule=rule,
            origin=PinOrigin.PROJECT if self.standing.isChecked() else origin,
        )
        if self._edited in self._workspace.choices.pins and self._edited:
            replace_pin(self._workspace, self._edited, pin)
        else:
            add_pins(self._workspace, [pin])
        super().accept()


class NoteDialog(_PinDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, edited: Pin | None = None) -> None:
        super().__init__(parent, workspace, edited)
        self.setWindowTitle("Edit the note" if edited else "Pin a note")
        self.text = named(QPlainTextEdit((edited and edited.note) or ""), "The note")
        self.text.setPlaceholderText("Staging is read-only until Friday. Ask before migrating.")
        self.text.setTabChangesFocus(True)
        self.text.moveCursor(self.text.textCursor().MoveOperation.End)
        self._lay_out(
            "The agent reads this word for word in every export, however often it is pruned again.",
            framed(column(self.text, margin=4)),
            self.status,
        )
        self.confirm.setToolTip(key_text("Ctrl+Return"))
        QShortcut(QKeySequence("Ctrl+Return"), self, self.accept)
        self.text.textChanged.connect(self._count)
        self.text.setFocus()
        self._count()

    @property
    def _note(self) -> str:
        """Qt's editor changes line ends and some spaces, so an untouched note is not read back."""
        if self._edited and self._edited.note and not self.text.document().isModified():
            return self._edited.note
        return as_unicode(self.text.toPlainText().strip())

    def _count(self) -> None:
        weights, note = self._workspace.weights, self._note
        self._say(counted(weights.scaled(weights.scales.count(note)), "token"))
        self.confirm.setEnabled(bool(note))

    def accept(self) -> None:
        if self._note:
            self._finish(note=self._note)


class RuleDialog(_PinDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, edited: Pin | None = None) -> None:
        super().__init__(parent, workspace, edited)
        self.setWindowTitle("Edit the rule" if edited else "Pin by rule")
        self._checked: Rule | None = None
        self._accepts_once_checked = False
        self.basis = named(QComboBox(), "What the rule looks at")
        self.basis.addItems([title for title, _ in _BASES.values()])
        self.value = named(QLineEdit(), "What it must match")
        self.value.setFont(code_font())
        if edited and edited.rule:
            self.basis.setCurrentText(_BASES[edited.rule.by][0])
            self.value.setText(edited.rule.value)
        self.matches = [ElidedLabel("muted") for _ in range(_MATCHES_SHOWN)]
        self._lay_out(
            "Keeps every message that matches, also in the turns that the agent adds to the copy.",
            row(self.basis, self.value),
            framed(column(self.status, *self.matches, spacing=3, margin=10)),
        )
        self._check = Worker(self)
        self.basis.currentIndexChanged.connect(self._start_check)
        self.value.textChanged.connect(self._start_check)
        self.value.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._start_check()

    def _start_check(self) -> None:
        session, by = self._workspace.session, list(_BASES)[self.basis.currentIndex()]
        value = self.value.text() if by == "pattern" else self.value.text().strip()
        self.value.setPlaceholderText(_BASES[by][1])
        self._checked, self._accepts_once_checked = None, False
        self.confirm.setEnabled(bool(value))
        self._say("Matching…" if value else "The messages that match will show here.")
        self._list([])
        self._check.cancel()
        if value:
            self._check.start(
                lambda _: checked_rule(session, by, value),
                self._show_matches,
                self._refuse,
                after_ms=PAUSE_MS,
            )

    def _show_matches(self, rule: Rule) -> None:
        self._checked, workspace = rule, self._workspace
        held = held_parts(workspace.session, [Pin(rule=self._checked)])
        tokens = sum(workspace.weights.tokens[index] for index in held)
        size = f"Holds {counted(len(held), 'message')}, {compact_number(tokens)} tokens"
        if not held:
            self._say("Nothing matches yet.", "warning")
        elif tokens > (workspace.budget_plan.budget or tokens):
            self._say(f"{size}: more than the whole budget.", "warning")
        else:
            self._say(f"{size}.", "heading")
        self._list([workspace.session.parts[index] for index in sorted(held)])
        if self._accepts_once_checked:
            self.accept()

    def _list(self, parts: list[Part]) -> None:
        folder = self._workspace.session.working_folder
        lines = [
            f"#{p.number}  {KIND_NAMES[p.kind]}: {describe(p, folder)}"
            for p in parts[:_MATCHES_SHOWN]
        ]
        if len(parts) > _MATCHES_SHOWN:
            lines[-1] = f"and {len(parts) - _MATCHES_SHOWN + 1:,} more"
        for position, shown in enumerate(self.matches):
            shown.setText(lines[position] if position < len(lines) else "")

    def _refuse(self, error: InspectorError) -> None:
        self._say(str(error), "bad")
        self.confirm.setEnabled(False)

    def accept(self) -> None:
        self._accepts_once_checked = True
        if self._checked:
            self._finish(rule=self._checked)

    def done(self, result: int) -> None:
        self._check.cancel()
        super().done(result)
