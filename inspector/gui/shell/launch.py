"""Starts Qt and the window, and keeps it going after a bug's exception."""

import ctypes
import os
import signal
import sys
import traceback
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import cast

from PySide6.QtCore import (
    QBuffer,
    QLibraryInfo,
    QMessageLogContext,
    QSize,
    Qt,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from inspector.bundled import bundled_folder
from inspector.engine import ReadOptions
from inspector.errors import InspectorError, unexpected
from inspector.formats.kit.agent_folders import StoredSession
from inspector.gui.shell.main_window import MainWindow
from inspector.gui.state.interpreter import pace
from inspector.gui.state.place import Place
from inspector.gui.widgets.focus_ring import ring_the_focus
from inspector.gui.widgets.fonts import install_fonts
from inspector.gui.widgets.theme import apply_theme, follow_system_theme
from inspector.model.labels import printable
from inspector.qt_support import has_display, missing_library_advice, no_display_advice
from inspector.store.files import write_atomically
from inspector.store.window_settings import Preferences, usable_settings

_SIZE = QSize(1440, 900)
# The title bar and borders, whose real size is not known until the window shows.
_FRAME = QSize(16, 48)
_NAME = "unexpected"


def launch(
    sessions: list[Path | StoredSession],
    options: ReadOptions,
    screenshot: Path | None,
    theme: str | None,
) -> int:
    if not has_display():
        if screenshot is None:
            raise InspectorError(no_display_advice())
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = start_application(theme)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = MainWindow(remembers=screenshot is None)
    window.resize(_SIZE)
    if screenshot is None:
        fit_screen(window, window.screen().availableSize())
        window.restore_layout()
        pace(window)
        window.restore_tabs(to_front=not sessions)
    for session in sessions:
        window.open_place(Place.of(session, options))
    window.show()
    if screenshot:
        _save_once_counted(app, window, screenshot)
        return 0
    sys.excepthook = partial(show_unexpected, window)
    return app.exec()


def fit_screen(window: MainWindow, screen: QSize) -> None:
    fitting = window.size().boundedTo(screen - _FRAME)
    if fitting != window.size():
        window.resize(fitting)
        window.setWindowState(Qt.WindowState.WindowMaximized)


def start_application(theme: str | None = None) -> QApplication:
    app = cast(QApplication | None, QApplication.instance())
    if app is None:
        qInstallMessageHandler(_explain_failure_to_start)
        app = QApplication(["session-inspector"])
        qInstallMessageHandler(None)
    app.styleHints().colorSchemeChanged.connect(follow_system_theme)
    app.focusChanged.connect(ring_the_focus)
    app.setApplicationName("Session Inspector")
    app.setWindowIcon(QIcon(str(bundled_folder("resources") / "icons" / "app.svg")))
    app.setStyle("Fusion")
    # On macOS, Tab would else pass over buttons and sliders.
    app.styleHints().setTabFocusBehavior(Qt.TabFocusBehavior.TabFocusAllControls)
    install_fonts()
    apply_theme(theme or usable_settings(Preferences).theme)
    return app


def _explain_failure_to_start(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    """Turns Qt's fatal message into advice, and exits before Qt can abort."""
    if kind != QtMsgType.QtFatalMsg:
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "xcb")
    if sys.platform != "linux" or platform not in ("xcb", "wayland"):
        advice = f"Qt cannot start with the platform {platform!r}: {message.splitlines()[0]}"
    else:
        missing = _missing_library(platform)
        advice = missing_library_advice(missing) if missing else no_display_advice()
    print(f"error: {advice}", file=sys.stderr, flush=True)
    os._exit(1)


def _missing_library(platform: str) -> str | None:
    plugins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms")
    try:
        for plugin in plugins.glob(f"libq{platform}.so"):
            ctypes.CDLL(str(plugin))
    except OSError as error:
        return str(error).partition(":")[0]
    return None


def _save_once_counted(app: QApplication, window: MainWindow, path: Path) -> None:
    def quit_when_settled() -> None:
        if all(tab.is_settled for tab in window.session_tabs):
            # One more turn of the event loop lays the page out.
            QTimer.singleShot(50, app.exit)

    window.tab_settled.connect(quit_when_settled)
    quit_when_settled()
    app.exec()
    picture = QBuffer()
    window.grab().save(picture, "PNG")
    errors = [tab.error for tab in window.session_tabs if tab.error]
    is_source = path.exists() and any(
        tab.page and path.samefile(tab.path) for tab in window.session_tabs
    )
    window.close()
    if is_source:
        raise InspectorError(f"Cannot write {path}: it is the source, which is never changed.")
    if errors:
        raise errors[0]
    write_atomically(path, bytes(picture.data().data()), replace=True, mode=0o644)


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
