"""Applies redactions off the window's thread, since the session is read again for them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.engine import Cleaner, Haystack
from inspector.errors import InspectorError
from inspector.gui.state.worker import (
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.model.labels import counted
from inspector.pruning import Choices, user_cuts
from inspector.pruning.choices import MARK, Redaction

Finder = Callable[[Haystack], list[str]]


class Redactor(QObject):
    done = Signal(str)
    failed = Signal(str)

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._worker = Worker(self)

    def start(self, find: Finder, removed: Sequence[Redaction] = ()) -> None:
        workspace = self._workspace
        workspace.settle()
        cleaner, choices = workspace.derived.cleaner, workspace.choices
        work = workspace.engine.redacting(find, removed)
        again = partial(self.start, find, removed)
        self._worker.start(work, partial(self._take, cleaner, choices, again), self._fail)

    def cancel(self) -> None:
        self._worker.cancel()

    def _take(
        self, cleaner: Cleaner, basis: Choices, again: Callable[[], None], choices: Choices
    ) -> None:
        workspace = self._workspace
        if workspace.derived.cleaner is not cleaner or workspace.choices is not basis:
            again()
            return
        workspace.choose(choices, "redaction")
        workspace.settle()
        self.done.emit(self._outcome())

    def _fail(self, error: InspectorError) -> None:
        self.failed.emit(str(error))

    def _outcome(self) -> str:
        workspace = self._workspace
        if not workspace.derived.redacted:
            return "Nothing is redacted now."
        marked = counted(sum(MARK in part.text for part in workspace.session.parts), "message")
        voided = sum(cut.stage is user_cuts.REDACTION for cut in workspace.cascade.cuts)
        signed = (
            f" That drops {counted(voided, 'message')} that cannot be changed." if voided else ""
        )
        return (
            f"{counted(len(workspace.derived.redacted), 'value')} redacted, in {marked}.{signed} "
            "The source file still holds the original."
        )
