"""A tab's life: loading with progress and cancel, then the session or the reason why not."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLayout, QProgressBar, QStackedWidget, QWidget

from inspector.engine import ChooseFormatError, Phrase, ReadOptions
from inspector.errors import InspectorError
from inspector.formats.registry import format_named
from inspector.gui.shell.session_page import SessionPage
from inspector.gui.state.loaded import Loaded, load
from inspector.gui.state.place import Place
from inspector.gui.state.worker import (
    Worker,
    stop_workers,
)
from inspector.gui.widgets.builders import STRETCH, button, column, label, row
from inspector.model.labels import one_line, plain_title, telling_prompt
from inspector.pruning.choices import prompts_of
from inspector.store.window_settings import Layout

_CARD_PX = 520


class SessionTab(QStackedWidget):
    shown = Signal()
    """The whole page is on screen, or the error is. The timeline shows a moment sooner."""
    settled = Signal()
    """Follows `shown`, once any estimate has been refined."""
    changed = Signal()
    """It has begun to load anew."""
    close_requested = Signal()

    def __init__(
        self, place: Place, export: QAction, layout: Callable[[], Layout], known_as: str = ""
    ) -> None:
        """Makes an empty tab, which reads its session at `wake`."""
        super().__init__()
        self.place = place
        self._export, self._saved_layout, self._known_as = export, layout, known_as
        self.page: SessionPage | None = None
        self.error: InspectorError | None = None
        self._building: SessionPage | None = None
        self._worker = Worker(self)
        self._worker.progressed.connect(self._show_progress)

    def wake(self, place: Place | None = None) -> None:
        """Starts to read, once. `place` replaces a remembered one, whose options may differ."""
        if not self.count():
            self.place = place or self.place
            self._load(self.place.options)

    @property
    def path(self) -> Path:
        return self.place.path

    @property
    def title(self) -> str:
        if self.page is None:
            return self.place.title or self._known_as or self.path.name
        workspace = self.page.workspace
        given = "" if workspace.derived.redacted else self.place.title
        task = telling_prompt(part.text for part in prompts_of(workspace.session))
        # An agent names its files by an id.
        asked = plain_title(task, 120) if workspace.session.working_folder else ""
        return given or workspace.session.title or asked or self.path.name

    @property
    def is_settled(self) -> bool:
        return not self.page.workspace.is_estimate if self.page else self.error is not None

    def go_to_phrase(self, text: str) -> None:
        """Selects the phrase and searches for it, as soon as the page is there."""
        self.place = replace(self.place, phrase="" if self.page else text)
        if self.page and text and (found := Phrase(text).best_in(self.page.workspace.session)):
            self.page.search.field.setText(found.text if found.text.isprintable() else text)
            self.page.workspace.go_to_passage(found)

    def shut(self) -> None:
        self._stop()
        self.place.release()

    def reload(self) -> None:
        if self.page:
            self.page.follower.read_now()
        elif self.error:
            self._load(self.place.options)
            self.changed.emit()

    def _stop(self) -> None:
        if page := self.page or self._building:
            page.shut()
        stop_workers(self)
        if self._building:
            self._building.deleteLater()
            self._building = None

    def _load(self, options: ReadOptions) -> None:
        self._stop()
        self.place, self.page, self.error = replace(self.place, options=options), None, None
        self._step = label("Reading", "muted")
        self._bar = QProgressBar(maximum=100, textVisible=False)
        self.cancel = button("Cancel", self.close_requested.emit)
        heading = label(f"Opening {one_line(self.title, 80)}", "heading", wrap=True)
        self._show(_centred(heading, self._bar, row(self._step, STRETCH, self.cancel)))
        self._worker.start(partial(load, self.place), self._show_session, self._show_error)

    def _show(self, widget: QWidget) -> None:
        if earlier := self.currentWidget():
            self.removeWidget(earlier)
            earlier.deleteLater()
        self.addWidget(widget)

    def _show_progress(self, step: str, share: float) -> None:
        self._step.setText(f"{step}…")
        self._bar.setValue(round(share * 100))

    def _show_session(self, loaded: Loaded) -> None:
        self._building = page = SessionPage(loaded, self._export, self)
        page.timeline_made.connect(partial(self._show_timeline, page))
        page.completed.connect(partial(self._adopt, page))
        page.begin()

    def _show_timeline(self, page: SessionPage) -> None:
        page.arrangement.restore(self._saved_layout())
        self._show(page)
        if self.isVisible():
            page.setFocus()
        page.complete()

    def _adopt(self, page: SessionPage) -> None:
        self.page, self._building = page, None
        page.conversation_chosen.connect(self._choose_conversation)
        page.workspace.counted.connect(self.settled)
        page.workspace.counting_failed.connect(self._show_error)
        self.shown.emit()
        self.go_to_phrase(self.place.phrase)
        if not page.workspace.is_estimate:
            self.settled.emit()
        # Counting would hold up the first paint.
        QTimer.singleShot(1, page.workspace, page.workspace.count)

    def _choose_conversation(self, conversation: int) -> None:
        self._load(replace(self.place.options, conversation=conversation))
        self.changed.emit()

    def _show_error(self, error: InspectorError) -> None:
        self._stop()
        self.page, self.error = None, error
        message = label(str(error), wrap=True)
        message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        names = error.candidates if isinstance(error, ChooseFormatError) else ()
        choices = [
            button(f"Open as {format_named(name).TITLE}", partial(self._choose_format, name))
            for name in names
        ]
        heading = label("This file did not open", "figure")
        self._show(
            _centred(
                heading,
                message,
                *choices,
                row(
                    STRETCH,
                    button("Try again", self.reload),
                    button("Close", self.close_requested.emit),
                ),
            )
        )
        self.shown.emit()
        self.settled.emit()

    def _choose_format(self, name: str) -> None:
        self._load(replace(self.place.options, format=name))


def _centred(*items: QWidget | QLayout) -> QWidget:
    card, page = QWidget(), QWidget()
    card.setFixedWidth(_CARD_PX)
    card.setLayout(column(*items, spacing=12))
    page.setLayout(column(STRETCH, row(STRETCH, card, STRETCH), STRETCH))
    return page
