"""The dividers between a page's panels, by name, so that their places can be remembered."""

from collections.abc import Mapping
from typing import cast

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QLayout, QSplitter, QWidget

from inspector.gui.widgets.builders import column, framed

SplitterSizes = Mapping[str, tuple[int, int]]
_HANDLE_PX = 8


class Arrangement(QObject):
    moved = Signal(str, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.splitters: dict[str, QSplitter] = {}
        self._defaults: dict[str, list[int]] = {}

    def split(self, name: str, orientation: Qt.Orientation, *sizes_px: int) -> QSplitter:
        """It is empty, and the sizes apply from the next `restore`."""
        splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=_HANDLE_PX)
        self.splitters[name], self._defaults[name] = splitter, list(sizes_px)
        splitter.splitterMoved.connect(lambda: self.moved.emit(name, tuple(splitter.sizes())))
        return splitter

    def hold_places(self, name: str, count: int) -> None:
        """Adds empty cards, for panels that are yet to be made."""
        for _ in range(count):
            self.splitters[name].addWidget(framed(column(margin=4)))

    def fill_place(self, name: str, position: int, panel: QWidget) -> QWidget:
        """Returns the card: the panel itself if it is one, else the one that it is put in."""
        card = cast(QWidget, self.splitters[name].widget(position))
        if panel.property("look") != "card":
            cast(QLayout, card.layout()).addWidget(panel)
            return card
        self.splitters[name].replaceWidget(position, panel)
        card.deleteLater()
        return panel

    def restore(self, sizes_px: SplitterSizes) -> None:
        for name, splitter in self.splitters.items():
            splitter.setSizes(list(sizes_px.get(name, self._defaults[name])))
