"""A stage's settings as a small popup, built from the fields that the stage declares."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from inspector.gui.state.workspace import Workspace
from inspector.gui.widgets.builders import column, label
from inspector.gui.widgets.popup import Popup
from inspector.pruning import Stage


class StageForm(Popup):
    def __init__(self, parent: QWidget, workspace: Workspace, stage: Stage[Any]) -> None:
        super().__init__(parent, f"Settings of {stage.title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._stage = workspace, stage
        self.fields: dict[str, QCheckBox | QSpinBox] = {}
        form, settings = QFormLayout(), workspace.settings.settings(stage.name)
        for name, field in stage.settings.model_fields.items():
            if not field.title:
                continue
            value = getattr(settings, name)
            if isinstance(value, bool):
                box = self.fields[name] = QCheckBox(field.title)
                box.setChecked(value)
                box.toggled.connect(partial(self._change, name))
                form.addRow(box)
            else:
                bounds = {
                    key: getattr(b, key)
                    for b in field.metadata
                    for key in ("ge", "le")
                    if hasattr(b, key)
                }
                spin = self.fields[name] = QSpinBox(minimum=bounds["ge"], maximum=bounds["le"])
                spin.setValue(value)
                spin.setKeyboardTracking(False)
                spin.valueChanged.connect(partial(self._change, name))
                form.addRow(field.title, spin)
        description = label(stage.description, "muted", wrap=True)
        self.setLayout(column(label(stage.title, "heading"), description, form, margin=14))
        self.setFixedWidth(max(340, form.sizeHint().width() + 28))
        self.adjustSize()

    def _change(self, name: str, value: bool | int) -> None:
        choices = self._workspace.choices.with_setting(self._stage.name, name, value)
        stream = None if isinstance(value, bool) else False
        self._workspace.adjust(choices, f"{self._stage.title} settings", dragging=stream)
