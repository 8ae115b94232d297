"""The first screen: the agents' sessions, recent files and samples."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QWidget,
)

from inspector.bundled import sample_files
from inspector.formats.registry import READABLE
from inspector.gui.connections.chip import open_connections
from inspector.gui.state.place import Place
from inspector.gui.widgets.builders import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    directed,
    framed,
    label,
    named,
    row,
    tooltip,
)
from inspector.model.labels import printable

_FEATURED_SAMPLE = "claude-code"
_PATH = Qt.ItemDataRole.UserRole
_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly
_SIDE_PX = 260
_PITCH = "See what fills your agent's context, pin what must survive, and prune the rest."


class Welcome(QWidget):
    chosen = Signal(object)
    sorted = Signal(object)

    def __init__(self, open_action: QAction) -> None:
        """Leaves the screen empty until it first shows: a launch with a file may not need it."""
        super().__init__()
        self._open_action = open_action
        self._recent_files: Sequence[str] = ()

    def showEvent(self, event: QShowEvent) -> None:
        if self.layout() is None:
            had_focus = self.window().focusWidget() is self
            self._fill()
            self.show_recent(self._recent_files)
            for child in self.findChildren(QWidget, options=_DIRECT):
                child.setVisible(not child.isWindow())
            self._recent_card.setVisible(bool(self._recent_files))
            # Its rows were measured before the style sheet had reached it.
            self._title_recent()
            if had_focus:
                self.setFocus()

    def _fill(self) -> None:
        from inspector.gui.sessions.session_list import SessionList

        self.samples, self.recent = QMenu(self), self._list("Recent files")
        samples = sample_files()
        for known in READABLE.values():
            for path in (path for path in samples if path.name.startswith(f"{known.NAME}-")):
                story = path.name.split(".")[0].removeprefix(f"{known.NAME}-").replace("-", " ")
                self.samples.addAction(f"{known.TITLE}: {story}", partial(self._choose_path, path))
        featured = next(path for path in samples if path.name.startswith(_FEATURED_SAMPLE))
        self.try_button = button("Try a sample", lambda: self._choose_path(featured))
        self.sessions = SessionList(
            button("Try a long coding run", lambda: self._choose_path(featured), "primary")
        )
        self.sessions.chosen.connect(self.chosen)
        self.sessions.sorted.connect(self.sorted)
        self.sessions.rows.finished.connect(self._title_recent)
        self._recent_card = framed(column(label("Recent", "heading"), self.recent, margin=12))
        self._recent_card.setFixedWidth(_SIDE_PX)
        cards = row(self.sessions, self._recent_card, spacing=12)
        layout = column(self._header(self._open_action), cards, spacing=18)
        layout.setContentsMargins(24, 18, 24, 0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.sessions)

    def show_recent(self, files: Sequence[str]) -> None:
        self._recent_files = files
        if self.layout() is None:
            return
        self.recent.clear()
        for path in map(Path, files):
            _add(self.recent, f"{path.name}  ·  {path.parent.name}", path)
        self._recent_card.setVisible(bool(files))
        self._title_recent()

    def _title_recent(self) -> None:
        """Agents name their files by an id. Titles are session text, so we store none."""
        items = map(self.recent.item, range(self.recent.count()))
        by_path = {item.data(_PATH): item for item in items}
        for found in self.sessions.rows.found if by_path else ():
            if found.title and (item := by_path.get(str(found.stored.path))):
                item.setText(directed(found.title))
        self.recent.doItemsLayout()

    def _header(self, open_action: QAction) -> QWidget:
        logo, pitch, header = label(), ElidedLabel("muted"), QWidget()
        logo.setPixmap(QApplication.windowIcon().pixmap(52))
        pitch.setText(_PITCH)
        words = column(STRETCH, label("Session Inspector", "figure"), pitch, STRETCH, spacing=2)
        opener = button("Open a file…", open_action.trigger)
        opener.setToolTip(f"{open_action.toolTip()}, or drop it on this window")
        samples = QPushButton("All samples")
        samples.setToolTip("A synthetic session in each format")
        samples.setMenu(self.samples)
        self.connect_button = button("Connect agents…", lambda: open_connections(self))
        self.connect_button.setToolTip("Prune inside the running agent, with pins that bind")
        layout = row(logo, words, self.try_button, samples, opener, self.connect_button, spacing=12)
        layout.setStretch(1, 1)
        header.setLayout(layout)
        return header

    def _list(self, name: str) -> QListWidget:
        made = named(QListWidget(), name)
        made.setUniformItemSizes(True)
        made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        made.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (made.itemClicked, made.itemActivated):
            signal.connect(lambda item: self._choose_path(Path(item.data(_PATH))))
        return made

    def _choose_path(self, path: Path) -> None:
        self.chosen.emit(Place(path))


def _add(files: QListWidget, text: str, path: Path) -> None:
    item = QListWidgetItem(printable(text), files)
    item.setData(_PATH, str(path))
    item.setToolTip(tooltip(str(path)))
