import pytest

from inspector.gui.shell.launch import start_application
from inspector.gui.shell.main_window import MainWindow
from tests.support import LONG_RUN


@pytest.fixture(scope="session")
def styled_app(qapp):
    yield start_application("dark")
    # The offscreen clipboard outlives Python, and crashes on freeing data that Python made.
    qapp.clipboard().clear()


@pytest.fixture
def window(styled_app, qtbot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    window = MainWindow()
    qtbot.addWidget(window)
    window.resize(1440, 900)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield window
    window.close()


@pytest.fixture
def open_file(window, qtbot):
    def run(path):
        with qtbot.waitSignal(window.tab_settled, timeout=60_000):
            window.open_path(path)
        qtbot.wait(0)
        return window.page

    return run


@pytest.fixture
def open_table(open_file, qtbot):
    def run(path):
        page = open_file(path)
        page.arrangement.bring_forward(page.table)
        qtbot.wait(1)
        return page

    return run


@pytest.fixture
def page(open_file):
    return open_file(LONG_RUN)


@pytest.fixture
def settle(window, qtbot):
    return lambda: qtbot.waitUntil(lambda: window.page.workspace.is_settled, timeout=30_000)
