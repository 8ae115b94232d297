"""What a person would miss in the export, with the lost names folded away below it."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from inspector.analysis.losses import NOTHING_LOST, Forgotten, Lost, TaskWarning, forgotten_by
from inspector.errors import InspectorError
from inspector.gui.pins.lost_rows import lost_row
from inspector.gui.pins.pinner import HINT_CHARS, TITLE_CHARS, add_pins, pin_command
from inspector.gui.pins.row_list import Row, RowList
from inspector.gui.state.worker import (
    PAUSE_MS,
    Worker,
)
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import button, column
from inspector.model.labels import counted, describe
from inspector.pruning.choices import PinKind, pin_on

_FIRST_SHOWN = 12
_MORE_SHOWN = 50


class ForgottenPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.forgotten: Forgotten | None = None
        self._missed_shown, self._names_shown = _FIRST_SHOWN, 0
        self.list = RowList("What will be forgotten", "Looking…")
        self.oldest = button("", self._go_to_oldest, "link")
        self.oldest.setToolTip("The oldest message past the protected opening that survives whole")
        self.oldest.hide()
        self.setLayout(column(self.list, self.oldest, spacing=4, margin=4))
        self.setFocusProxy(self.list)
        self._search = Worker(self)
        workspace.plan_changed.connect(self._refresh)
        workspace.session_changed.connect(self._clear)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible() and self._workspace.is_settled:
            search = partial(forgotten_by, self._workspace.plan)
            self._search.start(search, self._take, self._fail, after_ms=PAUSE_MS)
        else:
            self._search.cancel()
            if self.forgotten and not self.isVisible():
                self._clear()

    def _clear(self, saying: str = "Looking…") -> None:
        self.forgotten, self.list.when_empty = None, saying
        self.list.show_rows([])
        self.oldest.hide()

    def _fail(self, error: InspectorError) -> None:
        self._clear(str(error))

    def _take(self, forgotten: Forgotten) -> None:
        self.forgotten = forgotten
        self.list.show_rows(list(self._rows(forgotten)))
        self.oldest.setVisible(forgotten.oldest is not None)
        if forgotten.oldest:
            self.oldest.setText(f"Oldest surviving message: #{forgotten.oldest.number}")

    def _go_to_oldest(self) -> None:
        if self.forgotten and self.forgotten.oldest:
            self._workspace.go_to(self.forgotten.oldest.index)

    def _rows(self, forgotten: Forgotten) -> Iterator[Row]:
        missed, names = self._missed_shown, self._names_shown
        yield from map(self._warning_row, forgotten.task_warnings)
        if not (forgotten.task_warnings or forgotten.missed):
            yield Row(NOTHING_LOST, icon="check", ink="good")
        more = partial(self._show, forgotten, missed + _MORE_SHOWN, names)
        yield from self._first_rows(forgotten.missed, missed, more)
        if forgotten.names:
            yield Row(
                f"{counted(len(forgotten.names), 'name')} that only cut text held",
                icon="chevron-down" if names else "chevron-right",
                activate=partial(self._show, forgotten, missed, 0 if names else _FIRST_SHOWN),
                is_heading=True,
            )
        if names:
            more = partial(self._show, forgotten, missed, names + _MORE_SHOWN)
            yield from self._first_rows(forgotten.names, names, more)

    def _first_rows(self, lost: list[Lost], shown: int, more: Callable[[], None]) -> Iterator[Row]:
        yield from (lost_row(self._workspace, each) for each in lost[:shown])
        if (hidden := len(lost) - shown) > 0:
            yield Row(f"Show {min(hidden, _MORE_SHOWN)} more", activate=more, is_heading=True)

    def _show(self, forgotten: Forgotten, missed: int, names: int) -> None:
        self._missed_shown, self._names_shown = missed, names
        self._take(forgotten)

    def _warning_row(self, warning: TaskWarning) -> Row:
        workspace, part = self._workspace, warning.part
        if part is None:
            advice = "Press N to state it in a note of the kind Task."
            return Row(
                warning.text, advice, icon="alert", ink="warning", hint=(warning.text, advice)
            )
        return Row(
            warning.text,
            describe(part, limit=TITLE_CHARS),
            icon="alert",
            ink="warning",
            hint=(warning.text, describe(part, limit=HINT_CHARS)),
            activate=partial(workspace.go_to, part.index),
            commands=(pin_command(lambda: add_pins(workspace, [pin_on([part], PinKind.TASK)])),),
        )
