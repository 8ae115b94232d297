"""The box that applies a preset, and saves the present settings as one."""

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from inspector.errors import InspectorError
from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.gui.widgets.builders import (
    STRETCH,
    button,
    column,
    label,
    named,
    row,
    set_look,
    tooltip,
)
from inspector.gui.widgets.tables import Index
from inspector.gui.widgets.theme import small_font, theme
from inspector.model.labels import printable
from inspector.pruning import PRESETS, Choices, Preset, preset_behind
from inspector.store.saved_presets import MOST_NAME_CHARS, delete_preset, save_preset, saved_presets
from inspector.store.window_settings import change_preferences

_SAVE, _BATCH = "Save as a preset…", "Next batch"
_ABOUT_BATCH = "What the connected agent's next batch will do. A preset only shapes an export."
_ABOUT = Qt.ItemDataRole.AccessibleDescriptionRole
_TEXT_PX, _PADDING_PX = 360, 6


class PresetBox(QComboBox):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(placeholderText="Custom")
        self.setAccessibleName("Preset")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(9)
        self.setItemDelegate(_PresetDelegate(self))
        self.view().setMinimumWidth(_TEXT_PX + 4 * _PADDING_PX)
        self._workspace = workspace
        self._presets: dict[str, Preset] = {}
        self.activated.connect(self._choose)
        workspace.choices_changed.connect(self._follow)
        workspace.link.changed.connect(self._follow_link)
        make_action(self, ActionSpec("Save settings as a &preset…", self.ask_name, menu=Menu.EDIT))
        make_action(self, ActionSpec("Choose a preset", self._open, ("Ctrl+P",), menu=Menu.EDIT))
        self._fill()

    def _open(self) -> None:
        if self.isEnabled():
            self.setFocus(Qt.FocusReason.ShortcutFocusReason)
            self.showPopup()

    def showPopup(self) -> None:
        """Lists the presets afresh, since another tab may have saved one."""
        self._fill()
        super().showPopup()

    def ask_name(self) -> "PresetDialog":
        choices = self._workspace.choices
        behind = preset_behind(choices, self._presets)
        dialog = PresetDialog(
            self, choices, behind.title * (behind.name not in PRESETS) if behind else ""
        )
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(self._fill)
        dialog.open()
        return dialog

    def _fill(self) -> None:
        try:
            # A saved preset comes first, so that it is the one shown when two are alike.
            self._presets = saved_presets() | PRESETS
        except InspectorError as error:
            self._presets = dict(PRESETS)
            self._workspace.problem.emit(str(error))
        with QSignalBlocker(self):
            self.clear()
            self._lists_batch = self._workspace.link.has_next_batch
            if self._lists_batch:
                self.addItem(_BATCH)
                self.setItemData(0, _ABOUT_BATCH, _ABOUT)
            for preset in (PRESETS | self._presets).values():
                self.addItem(printable(preset.title), preset.name)
                self.setItemData(self.count() - 1, printable(preset.description), _ABOUT)
            self.addItem(_SAVE)
        self._follow()

    def _follow_link(self) -> None:
        if self._lists_batch != self._workspace.link.has_next_batch:
            self._fill()
        elif not self.view().isVisible():
            self._follow()

    def _follow(self) -> None:
        if self._lists_batch and self._workspace.link.wants_batch:
            self.setCurrentIndex(0)
            self.setToolTip(tooltip(_ABOUT_BATCH))
            return
        choices = self._workspace.choices
        shown = self._presets.get(self.currentData())
        candidates = {shown.name: shown} | self._presets if shown else self._presets
        preset = preset_behind(choices, candidates)
        self.setCurrentIndex(self.findData(preset.name) if preset else -1)
        self.setToolTip(tooltip(preset.description if preset else "Your own settings."))

    def _choose(self) -> None:
        workspace = self._workspace
        if preset := self._presets.get(self.currentData()):
            workspace.preview(None)
            workspace.adjust(preset.applied_to(workspace.choices), f"{preset.title} preset")
            change_preferences(preset=preset.name)
        elif self._lists_batch and self.currentIndex() == 0:
            workspace.link.show_batch()
        else:
            self._follow()
            self.ask_name()


class _PresetDelegate(QStyledItemDelegate):
    """Paints a preset's title, and under it what the preset does."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        room, about = QRect(0, 0, _TEXT_PX, 0), index.data(_ABOUT) or ""
        taken = QFontMetrics(small_font()).boundingRect(room, Qt.TextFlag.TextWordWrap, about)
        about_px = taken.height() if about else 0
        return QSize(1, option.fontMetrics.height() + about_px + 2 * _PADDING_PX)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        box = option.rect.adjusted(2 * _PADDING_PX, _PADDING_PX, 0, 0)
        box.setWidth(_TEXT_PX)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme().selection))
        painter.setPen(QColor(theme().text))
        painter.drawText(box, Qt.TextFlag.TextSingleLine, index.data())
        box.setTop(box.top() + option.fontMetrics.height())
        painter.setFont(small_font())
        painter.setPen(QColor(theme().muted))
        painter.drawText(box, Qt.TextFlag.TextWordWrap, index.data(_ABOUT) or "")
        painter.restore()


class PresetDialog(QDialog):
    def __init__(self, parent: QWidget, choices: Choices, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save as a preset")
        self._choices = choices
        self.name = named(QLineEdit(title, placeholderText="Name"), "Name of the preset")
        self.name.setMaxLength(MOST_NAME_CHARS)
        self.status = label(look="muted", wrap=True)
        self.save = button("Save", lambda: self._store(deleting=False), "primary")
        self.delete = button("Delete", lambda: self._store(deleting=True))
        about = (
            "Keeps the budget, the protection, the strategy and the stages' settings and order, "
            "for any session and for prune --preset."
        )
        buttons = row(self.delete, STRETCH, button("Cancel", self.reject), self.save)
        self.setLayout(
            column(label(about, "muted", wrap=True), self.name, self.status, buttons, margin=18)
        )
        self.setMinimumWidth(420)
        self.save.setDefault(True)
        self.name.textChanged.connect(self._follow_name)
        self._follow_name()

    def _title(self) -> str:
        return " ".join(self.name.text().split())

    def _follow_name(self) -> None:
        try:
            exists = self._title().lower() in saved_presets()
        except InspectorError as error:
            self._complain(error)
            return
        self.delete.setVisible(exists)
        self.save.setText("Replace" if exists else "Save")
        self.save.setEnabled(bool(self._title()))
        self.status.setText("")

    def _store(self, *, deleting: bool) -> None:
        try:
            if deleting:
                delete_preset(self._title())
            else:
                save_preset(self._title(), self._choices)
        except InspectorError as error:
            self._complain(error)
        else:
            self.accept()

    def _complain(self, error: InspectorError) -> None:
        self.status.setText(printable(str(error)))
        set_look(self.status, "bad")
