"""What happens when a bug raises an exception: the work is saved, and the window carries on."""

import sys
import traceback
from types import TracebackType

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from inspector.errors import unexpected
from inspector.gui.shell.main_window import MainWindow
from inspector.model.labels import printable

_NAME = "unexpected"


def show_unexpected(
    window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    print(f"error: {unexpected(error)}", file=sys.stderr)
    for page in window.pages:
        page.workspace.save_now()
    # A fault in painting comes again with each repaint.
    if any(box.isVisible() for box in window.findChildren(QMessageBox, _NAME)):
        return
    advice = "Your pins, edits and settings are kept, and you can carry on."
    box = QMessageBox(window)
    box.setObjectName(_NAME)
    box.setIcon(QMessageBox.Icon.Warning)
    box.setWindowTitle("Something went wrong")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(printable(f"{unexpected(error)}\n\n{advice}"))
    box.setDetailedText(printable("".join(traceback.format_exception(kind, error, trace))))
    box.setStandardButtons(QMessageBox.StandardButton.Ok)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
