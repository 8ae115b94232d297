"""Tunes the interpreter so that the window answers while other threads work."""

import gc
import sys

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from inspector.gui.job import Job

# Qt calls into Python hundreds of times for a frame, and waits this long for the GIL each time.
_SWITCH_SECONDS = 0.0002
_YOUNG_OBJECTS, _NEVER = 5000, 1 << 30
_YOUNG_COLLECTIONS = 5
_FULL_COLLECTION_MS = 20_000


def pace(window: QObject) -> None:
    """A full collection stops every thread, so it waits for a moment when nothing is going on."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS, _NEVER, _NEVER)
    gc.enable()
    timer = QTimer(window, interval=_FULL_COLLECTION_MS)
    timer.timeout.connect(lambda: collect_if_idle(window))
    timer.start()


def collect_if_idle(window: QObject) -> None:
    has_old_objects = gc.get_count()[1] >= _YOUNG_COLLECTIONS
    is_dragging = QApplication.mouseButtons() != Qt.MouseButton.NoButton
    if has_old_objects and not is_dragging and not window.findChildren(Job):
        gc.collect()
