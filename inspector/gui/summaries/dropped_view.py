"""The identifiers of a span that its summary does not hold."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QStringListModel, Signal
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTableView

from inspector.gui.widgets.builders import STRETCH, button, column, label, named, row
from inspector.gui.widgets.theme import code_font
from inspector.model import Part
from inspector.model.labels import counted
from inspector.pruning.summary_span import dropped_names, names_of


class DroppedView(QFrame):
    looked_up = Signal(object, str)
    """The part that holds a name, and the name."""
    wanted = Signal(list)

    def __init__(self, folder: str | None) -> None:
        super().__init__()
        self.setProperty("look", "card")
        self._folder = folder
        self._holders: dict[str, Part] = {}
        self.names: list[str] = []
        self._model = QStringListModel(self)
        self.heading = label(look="heading")
        self.add_button = button("&Add to the summary", self._add, "link")
        # Of Qt's views, only a table resets quickly with thousands of rows.
        self.table = named(QTableView(showGrid=False), "Dropped identifiers")
        self.table.setTabKeyNavigation(False)
        self.table.setModel(self._model)
        self.table.setFont(code_font())
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.horizontalHeader().hide()
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.table.activated.connect(self._add)
        self.table.selectionModel().currentChanged.connect(self._look_up)
        self.table.selectionModel().selectionChanged.connect(self._offer_adding)
        top = row(self.heading, STRETCH, self.add_button, margin=4)
        self.setLayout(column(top, self.table, spacing=0, margin=4))

    def show_span(self, span: Sequence[Part]) -> None:
        self._holders = names_of(span)

    def show_summary(self, text: str) -> None:
        names = dropped_names(self._holders, text, self._folder)
        if names != self.names:
            scrolled = self.table.verticalScrollBar().value()
            self.names = names
            self._model.setStringList(names)
            self.table.verticalScrollBar().setValue(scrolled)
        whole = counted(len(self._holders), "identifier")
        self.heading.setText(f"Drops {len(names):,} of {whole}" if names else "Drops no identifier")
        self._offer_adding()

    def _offer_adding(self) -> None:
        self.add_button.setEnabled(self.table.selectionModel().hasSelection())

    def _look_up(self, current: QModelIndex) -> None:
        if current.isValid():
            name = self.names[current.row()]
            self.looked_up.emit(self._holders[name], name)

    def _add(self) -> None:
        rows = sorted(index.row() for index in self.table.selectedIndexes())
        if rows:
            self.wanted.emit([self.names[row_] for row_ in rows])
