"""The next window starts where the last one stopped."""

import shutil

import pytest

from inspector.engine import ReadOptions
from inspector.gui.shell.main_window import MainWindow
from inspector.pruning import PRESETS
from inspector.store.window_settings import change_preferences
from tests.builders import ClaudeLog
from tests.support import SAMPLES

WAIT_MS = 60_000


@pytest.fixture
def files(tmp_path):
    sample = SAMPLES / "pi-incident.jsonl"
    first = ClaudeLog().user("a", "Fix the cart").assistant("b").saved(tmp_path)
    return [first, *(shutil.copy(sample, tmp_path / name) for name in ("b.jsonl", "c.jsonl"))]


def restored(qtbot, **how):
    window = MainWindow()
    qtbot.addWidget(window)
    window.restore_tabs(**how)
    window.show()
    return window


def test_the_tabs_come_back_in_order_and_only_the_front_one_is_read(
    window, open_file, files, qtbot
):
    for file in files:
        open_file(file)
    window.tabs.show_tab(window.session_tabs[1])
    window.tabs.moveTab(1, 3)
    titles = [tab.title for tab in window.session_tabs]
    window.close()
    again = restored(qtbot)
    qtbot.waitUntil(lambda: again.page is not None, timeout=WAIT_MS)
    assert [tab.path for tab in again.session_tabs] == [files[1], files[2], files[0]]
    assert [tab.title for tab in again.session_tabs] == titles
    assert [page.workspace.path for page in again.pages] == [files[1]]
    with qtbot.waitSignal(again.tab_settled, timeout=WAIT_MS):
        again.open_path(files[0], ReadOptions(format="claude-code"))
    assert again.tab.place.options.format == "claude-code"
    assert (len(again.session_tabs), again.page.workspace.path) == (3, files[0])


def test_a_closed_tab_and_a_deleted_file_stay_away(window, open_file, files, qtbot):
    for file in files:
        open_file(file)
    window.close_tab()
    files[1].unlink()
    again = restored(qtbot)
    assert ([tab.path for tab in again.session_tabs], again.tab) == ([files[0]], None)


def test_a_new_session_opens_with_the_last_preset_and_a_known_one_with_its_own(
    window, open_file, files
):
    def choose(page, name):
        page.budget.preset.setCurrentIndex(page.budget.preset.findData(name))
        page.budget.preset.activated.emit(page.budget.preset.currentIndex())

    choose(open_file(files[0]), "light")
    window.close_tab()
    page = open_file(files[1])
    assert page.workspace.choices.budget == PRESETS["light"].choices.budget
    choose(page, "aggressive")
    assert open_file(files[0]).budget.preset.currentText() == "Light"


def test_a_last_preset_that_was_deleted_gives_way_to_the_default(open_file, files):
    change_preferences(preset="gone")
    assert open_file(files[0]).budget.preset.currentText() == "Moderate"


def test_the_last_tucked_panel_keeps_its_tab_but_is_no_first_screen(open_file, files):
    page = open_file(files[0])
    first = page.tabs.front
    page.go_to(page.usage)
    page.go_to(page.replay)
    tabs = open_file(files[1]).tabs
    assert (tabs.front, {"usage", "replay"} & set(tabs.state.order)) == (first, {"replay"})
