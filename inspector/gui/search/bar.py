"""The toolbar's search field, with its count, its steps and its filters."""

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QToolTip, QWidget

from inspector.gui.search.filter_menu import FilterMenu, describe_filters
from inspector.gui.search.filters import Filters
from inspector.gui.search.finder import finder_of
from inspector.gui.search.hits import Query
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.gui.widgets.builders import (
    label,
    named,
    on_theme_change,
    row,
    set_look,
    tool_button,
    tooltip,
)
from inspector.gui.widgets.keys import key_text
from inspector.gui.widgets.theme import icon, theme
from inspector.model.labels import counted

_WIDTH_PX = 280
_LONGEST_QUERY = 1000
_PATIENCE_MS = 500


class _Field(QLineEdit):
    stepped = Signal(int)
    left = Signal()

    def event(self, event: QEvent) -> bool:
        """Claims Escape, which would otherwise clear the selection."""
        is_offered = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if is_offered and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.stepped.emit(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self.clear()
            self.left.emit()
        else:
            super().keyPressEvent(event)


class SearchBar(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.finder = workspace, finder_of(workspace)
        self.field = named(
            _Field(placeholderText=f"Search ({key_text('Ctrl+F')})", maxLength=_LONGEST_QUERY),
            "Search",
        )
        self.field.setAcceptDrops(False)
        self.count = label(look="muted")
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._refresh)
        self._add_actions()
        self.menu = FilterMenu(self, workspace, self.finder)
        self.menu.addActions([self.as_pattern, self.match_case])
        self.as_pattern.setIconVisibleInMenu(False)
        self.menu.addSeparator()
        self.menu.addAction(self.clear_filters)
        self._steps = [tool_button(self.previous), tool_button(self.next)]
        self._filter_button = tool_button(self.filter)
        pattern_button = tool_button(self.as_pattern)
        self.setLayout(
            row(
                self.field, self.count, *self._steps, pattern_button, self._filter_button, spacing=1
            )
        )
        self.count.setContentsMargins(5, 0, 3, 0)
        # One width, or the budget's slider would move under the pointer with each count.
        self.setFixedWidth(_WIDTH_PX)
        self.field.textChanged.connect(self._search)
        self.field.stepped.connect(self.finder.enter)
        self.finder.entered.connect(self._leave)
        self.finder.dismissed.connect(self.field.clear)
        self.field.left.connect(self._leave)
        self.finder.changed.connect(self._refresh)
        workspace.passage_changed.connect(self._refresh)
        on_theme_change(self, self._restyle)

    def _add_actions(self) -> None:
        finder = self.finder

        def has_query() -> bool:
            return bool(finder.query.text)

        specs = (
            ActionSpec("Search…", self._focus, ("Ctrl+F", "/"), "magnify"),
            ActionSpec(
                "Next hit", lambda: finder.step(1), ("F3",), "chevron-down", applies=has_query
            ),
            ActionSpec(
                "Previous hit",
                lambda: finder.step(-1),
                ("Shift+F3",),
                "chevron-up",
                applies=has_query,
            ),
            ActionSpec(
                "Select the messages with a hit",
                self._select_hits,
                applies=lambda: bool(len(finder.hits)),
            ),
            ActionSpec(
                "Search by pattern",
                lambda _: self._search(),
                ("Alt+R",),
                "regex",
                "Search by regular expression",
                checkable=True,
            ),
            ActionSpec("Match case", lambda _: self._search(), ("Alt+C",), checkable=True),
            ActionSpec("Filter…", self._show_filters, ("Ctrl+Shift+F",)),
            ActionSpec(
                "Clear the filters",
                lambda: finder.set_filters(Filters()),
                applies=lambda: bool(finder.filters),
            ),
        )
        self._actions = [make_action(self, spec._replace(menu=Menu.VIEW)) for spec in specs]
        self.next, self.previous, self.select_hits = self._actions[1:4]
        self.as_pattern, self.match_case, self.filter, self.clear_filters = self._actions[4:]

    def _focus(self) -> None:
        self.field.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self.field.selectAll()

    def _leave(self) -> None:
        """Gives the keys to the view of the messages that is in front, so that P pins the hit."""
        if isinstance(page := self._workspace.parent(), QWidget):
            next((view for view in self.finder.views if view.isVisible()), page).setFocus()

    def _search(self) -> None:
        self._patience.start()
        self.finder.search(
            Query(self.field.text(), self.as_pattern.isChecked(), self.match_case.isChecked())
        )

    def _select_hits(self) -> None:
        self._workspace.select(self.finder.hits[:, 0].tolist())

    def _show_filters(self) -> None:
        self.menu.popup(self._filter_button.mapToGlobal(QPoint(0, self._filter_button.height())))

    def _restyle(self) -> None:
        self._shown_filters: Filters | None = None
        self._refresh()

    def _refresh(self) -> None:
        finder = self.finder
        text, about = self._count()
        self.count.setText(text)
        self.count.setToolTip(tooltip(about))
        self.count.setAccessibleName(about)
        set_look(self.count, "bad" if finder.error else "muted" if len(finder.hits) else "warning")
        self.count.setVisible(bool(finder.query.text))
        for button in self._steps:
            button.setVisible(bool(len(finder.hits)))
        for action in self._actions:
            action.setEnabled(action.spec.applies is None or action.spec.applies())
        if finder.error and not finder.is_stale and self.field.hasFocus():
            below = self.field.mapToGlobal(self.field.rect().bottomLeft())
            QToolTip.showText(below, tooltip(finder.error), self.field)
        elif QToolTip.isVisible() and self.field.hasFocus():
            QToolTip.hideText()
        if finder.filters != self._shown_filters:
            self._shown_filters = filters = finder.filters
            self.filter.setIcon(
                icon("filter", theme().accent) if filters else icon("filter-outline")
            )
            hint = f"Filter by kind, tool, fate and size ({key_text('Ctrl+Shift+F')})"
            self.filter.setToolTip(tooltip(hint, describe_filters(filters)))

    def _count(self) -> tuple[str, str]:
        """Says how many hits there are, in a few characters and in full."""
        finder, position = self.finder, self.finder.position
        if finder.is_stale:
            return "Searching…", "Searching"
        if finder.error:
            return "Bad pattern", finder.error
        hidden = f"{finder.hidden_hits:,} in history" if finder.hidden_hits else ""
        more = f" And {hidden}; H shows it." if hidden else ""
        if not len(finder.hits):
            among = " among the messages that pass the filters" if finder.filters else ""
            return hidden or "No hits", f"No hits{among}.{more}"
        total = f"{len(finder.hits):,}{'+' * finder.is_capped}"
        messages = counted(int((finder.hit_counts > 0).sum()), "message")
        return (
            total if position is None else f"{position + 1:,}/{total}",
            f"{total} in {messages}.{more}",
        )
