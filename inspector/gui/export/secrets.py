"""Tells of likely secrets before a copy is written, and offers to redact them."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from inspector.engine import Secret, likely_secrets
from inspector.errors import InspectorError
from inspector.gui.edits.redact_dialog import RedactDialog
from inspector.gui.edits.redactor import Redactor
from inspector.gui.state.worker import Worker
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import button, label, row
from inspector.model.labels import counted, printable

_MOST_KINDS = 3
# The search would compete with the dialog's first paint.
_FIRST_PAINT_MS = 50


class SecretsOffer(QFrame):
    """It stays hidden if there are none."""

    busy_changed = Signal(bool)
    redacted = Signal()
    searched = Signal(bool)
    """The search has ended, and says whether there is anything to tell."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setProperty("look", "banner")
        self._workspace = workspace
        self._values: list[str] = []
        self._finder, self._redactor = Worker(self), Redactor(self, workspace)
        self.text = label(wrap=True)
        self.redact = button("", self._redact)
        self.review = button("Re&view…", self._review)
        self.setLayout(layout := row(self.text, self.review, self.redact, margin=10))
        layout.setStretch(0, 1)
        self.hide()
        self._redactor.done.connect(self._show_done)
        self._redactor.failed.connect(self._show_failure)
        self._look()

    @property
    def is_searching(self) -> bool:
        return self._finder.is_busy

    def cancel(self) -> None:
        """Ends its work without waiting, since reading a large file again takes seconds."""
        self._finder.cancel()
        self._redactor.cancel()

    def _look(self) -> None:
        derived = self._workspace.derived
        self._finder.start(
            lambda progress: likely_secrets(derived.cleaner.haystack, derived.redacted, progress),
            self._offer,
            self._show_unsearched,
            after_ms=_FIRST_PAINT_MS,
        )

    def _show_unsearched(self, error: InspectorError) -> None:
        self._say(f"It could not be searched for secrets. {error}")
        self.searched.emit(True)

    def _offer(self, secrets: list[Secret]) -> None:
        self._values = [secret.value for secret in secrets]
        if secrets:
            self._tell_of(secrets)
        else:
            self.hide()
        self.searched.emit(bool(secrets))

    def _tell_of(self, secrets: list[Secret]) -> None:
        kinds = list(dict.fromkeys(secret.what for secret in secrets))
        named = ", ".join(kinds[:_MOST_KINDS]) + " and others" * (len(kinds) > _MOST_KINDS)
        them = "it" if len(secrets) == 1 else "them"
        self.redact.setText(f"&Redact {them}")
        self._say(
            f"This session holds {counted(len(secrets), 'likely secret')} ({named}). "
            f"Unless you redact {them}, the copy or the archive may hold {them} too."
        )

    def _say(self, text: str) -> None:
        self.text.setText(printable(text))
        for offer in (self.redact, self.review):
            offer.setVisible(bool(self._values))
        self.show()

    def _redact(self) -> None:
        values = self._values
        self.busy_changed.emit(True)
        self._redactor.start(lambda _: values)

    def _review(self) -> None:
        dialog = RedactDialog(self, self._workspace)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(self._look_again)
        dialog.open()

    def _look_again(self) -> None:
        self._look()
        self.redacted.emit()

    def _show_done(self, outcome: str) -> None:
        self._values = []
        self._say(outcome)
        self.busy_changed.emit(False)
        self.redacted.emit()

    def _show_failure(self, reason: str) -> None:
        self._say(f"Nothing was redacted. {reason}")
        self.busy_changed.emit(False)
