"""Opens the real window for a script, apart from the user's own choices and preferences."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from inspector.gui.shell.launch import start_application
from inspector.gui.shell.main_window import MainWindow
from inspector.gui.shell.session_page import SessionPage
from inspector.gui.state.interpreter import pace
from scripts.own_home import throw_away_home


def pause(milliseconds: int) -> None:
    """Unlike QTest.qWait, this lets the window's jobs run at full speed."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


@contextmanager
def staged(path: Path, theme: str = "dark") -> Iterator[tuple[MainWindow, SessionPage]]:
    with throw_away_home():
        start_application(theme)
        window = MainWindow(remembers=False)
        window.resize(1440, 900)
        window.open_path(path)
        window.show()
        pace(window)
        while window.page is None or not window.page.workspace.is_settled:
            if error := window.session_tabs[0].error:
                raise SystemExit(str(error))
            pause(20)
        pause(300)
        yield window, window.page
        window.close()
