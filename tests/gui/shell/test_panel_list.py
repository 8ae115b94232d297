"""A panel is one module and one line in a list."""

import json

import pytest
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit

from inspector.gui.shell import session_page
from inspector.gui.shell.main_window import MainWindow
from inspector.gui.shell.panels import PANELS, Area, Panel
from inspector.store.versioned import data_folder
from tests.support import LONG_RUN


class ToyPanel(QLineEdit):
    """Counts the selected messages."""

    count_changed = Signal(int)

    def __init__(self, workspace):
        super().__init__()
        self.workspace = workspace
        workspace.selection_changed.connect(lambda: self.count_changed.emit(self.count))

    @property
    def count(self):
        return len(self.workspace.selection)


TOY = Panel("toy", "Toy", "Ctrl+J", Area.KEEP, f"{__name__}:ToyPanel")


@pytest.fixture
def add_line(monkeypatch):
    return lambda line: monkeypatch.setattr(session_page, "PANELS", [*PANELS, line])


@pytest.fixture
def restart(qtbot, styled_app):
    """Opens a new window from the saved layout."""

    def run():
        qtbot.addWidget(window := MainWindow())
        window.restore_layout()
        window.resize(1440, 900)
        window.show()
        with qtbot.waitSignal(window.tab_settled, timeout=30_000):
            window.open_path(LONG_RUN)
        return window

    return run


def titles(page, area=Area.KEEP):
    tabs = page.arrangement.tabs[area].bar
    return [tabs.tabText(position).split(" (")[0] for position in range(tabs.count())]


def write_layout(**fields):
    data_folder().mkdir(parents=True, exist_ok=True)
    (data_folder() / "layout.json").write_text(json.dumps(fields))


def saved_layout():
    return json.loads((data_folder() / "layout.json").read_text())


def test_its_line_gives_a_panel_a_tab_with_a_count(add_line, open_file):
    add_line(TOY)
    page = open_file(LONG_RUN)
    assert titles(page) == ["Pins", "Suggested", "What goes", "Toy"]
    page.workspace.select([3, 4])
    assert page.arrangement.tabs[Area.KEEP].bar.tabText(3) == "Toy (2)"


@pytest.mark.parametrize("area", Area)
def test_its_line_gives_a_panel_a_go_action_and_a_key(add_line, window, open_file, qtbot, area):
    add_line(TOY._replace(area=area))
    page = open_file(LONG_RUN)
    [go] = (entry.menu() for entry in window.menuBar().actions() if entry.text() == "&Go")
    assert ("Toy", "Ctrl+J") in [(a.text(), a.shortcut().toString()) for a in go.actions()]
    page.go_to(page.breakdown)
    page.enlarge.setChecked(True)
    assert not page.toy.isVisible()
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_J, Qt.KeyboardModifier.ControlModifier)
    assert page.toy.isVisible()
    assert page.toy.hasFocus()


def test_the_detail_shows_only_beside_a_panel_that_asks_for_it(add_line, open_file):
    add_line(TOY._replace(area=Area.MAIN))
    page = open_file(LONG_RUN)
    page.go_to(page.toy)
    assert not page.detail.isVisible()
    page.go_to(page.table)
    assert page.detail.isVisible()


def test_its_line_gives_a_panel_a_place_in_the_saved_layout(add_line, restart):
    add_line(TOY)
    window = restart()
    window.page.arrangement.tabs[Area.KEEP].bar.moveTab(3, 1)
    window.close()
    assert saved_layout()["areas"]["keep"]["order"] == ["keep", "toy", "suggested", "forgotten"]
    window = restart()
    assert titles(window.page) == ["Pins", "Toy", "Suggested", "What goes"]
    window.reset_layout()
    assert titles(window.page) == ["Pins", "Suggested", "What goes", "Toy"]
    window.close()
    assert saved_layout()["areas"] == {}


def test_a_saved_layout_may_name_lost_panels_and_lack_new_ones(restart):
    areas = {"keep": {"order": ["forgotten", "toy", "forgotten"], "front": "toy"}, "attic": {}}
    write_layout(version=3, areas=areas)
    assert titles(restart().page) == ["What goes", "Pins", "Suggested"]


def test_a_version_1_layout_still_opens(add_line, restart):
    add_line(TOY)
    write_layout(version=1, geometry="", splitters={"side": [902, 512]})
    window = restart()
    assert window.page.arrangement.splitters["side"].sizes() == [902, 512]
    assert titles(window.page) == ["Pins", "Suggested", "What goes", "Toy"]
    window.close()
    assert (saved_layout()["version"], saved_layout()["splitters"]) == (3, {"side": [902, 512]})
