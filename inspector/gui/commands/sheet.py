"""Every key on one page."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFrame, QScrollArea, QWidget

from inspector.gui.widgets.actions import Action
from inspector.gui.widgets.builders import STRETCH, button, column, framed, label, named, row

_COLUMNS = 3
_MOST_KEYS = 2
_MARGIN_PX = 60


class ShortcutSheet(QDialog):
    def __init__(self, parent: QWidget, actions: Sequence[Action], remark: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keyboard shortcuts")
        groups: dict[str, list[Action]] = {}
        for action in actions:
            if action.keys:
                groups.setdefault(action.group, []).append(action)
        columns = [column(spacing=10) for _ in range(_COLUMNS)]
        lines = [0] * _COLUMNS
        for name, members in sorted(groups.items(), key=lambda group: -len(group[1])):
            shortest = lines.index(min(lines))
            columns[shortest].addWidget(_card(name, members))
            lines[shortest] += len(members) + 2
        for each in columns:
            each.addStretch()
        content = QWidget()
        content.setLayout(row(*columns, spacing=10))
        area = named(QScrollArea(widgetResizable=True), "Keyboard shortcuts")
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setWidget(content)
        footer = row(label(remark, "muted"), STRETCH, button("Close", self.accept))
        self.setLayout(column(area, footer, spacing=10, margin=14))
        wanted = content.sizeHint()
        self.resize(
            min(wanted.width() + _MARGIN_PX, parent.width() - _MARGIN_PX),
            min(
                wanted.height() + footer.sizeHint().height() + _MARGIN_PX,
                parent.height() - _MARGIN_PX,
            ),
        )


def _card(name: str, actions: Sequence[Action]) -> QFrame:
    lines = (
        row(
            label(action.spec.text.replace("&", "").removesuffix("…")),
            STRETCH,
            *(label(key, "key") for key in action.keys[:_MOST_KEYS]),
            spacing=4,
        )
        for action in actions
    )
    return framed(column(label(name, "heading"), *lines, spacing=4, margin=12))
