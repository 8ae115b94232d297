"""The main job needs no mouse."""

import shlex

from PySide6.QtWidgets import QApplication

from inspector.engine.opened_file import weigh_file
from inspector.gui.export.dialog import ExportDialog
from inspector.pruning import PRESETS
from tests.gui.test_five_tasks import STORED, Newcomer
from tests.store.test_agent_sessions import put
from tests.support import LONG_RUN, MIDWAY_RULE


def tab_stops(window, user):
    stops = []
    while (focus := window.focusWidget()) not in stops:
        stops.append(focus)
        yield focus
        user.press("Tab")


def test_open_choose_pin_export_and_copy_the_command(window, qtbot, throw_away_home):
    put(throw_away_home / STORED, LONG_RUN.read_bytes())
    user = Newcomer(window, qtbot)
    workspace = user.open_from_the_list("webhooks").workspace
    user.press("Ctrl+P")
    for key in ("Down", "Return"):
        user.press(key)
    assert workspace.choices.budget == PRESETS["aggressive"].choices.budget
    # Offscreen, a popup stays the active window once it has closed.
    window.activateWindow()
    user.wait(lambda: QApplication.activeWindow() is window)
    user.press("Ctrl+F")
    user.type(MIDWAY_RULE[:30])
    user.wait(lambda: workspace.selection)
    user.press("P")
    assert [MIDWAY_RULE in workspace.session.parts[n].text for n in workspace.pinned] == [True]
    user.settle()
    user.press("Ctrl+E")
    dialog = user.dialog(ExportDialog)
    user.press("Return")
    user.wait(lambda: dialog.exported)
    copy = dialog.exported.path
    user.press("Return")
    assert shlex.split(QApplication.clipboard().text())[-2:] == ["--resume", copy.stem]
    assert any(MIDWAY_RULE in part.text for part in weigh_file(copy).session.live)


def test_tab_goes_from_the_head_down_and_from_left_to_right(window, page, qtbot):
    page.budget.preset.setFocus()
    stops = list(tab_stops(window, Newcomer(window, qtbot)))
    landmarks = [
        *(page.budget.preset, page.budget.slider, page.head.details, page.export_button),
        *(page.timeline, page.tabs.bar, page.search, page.tabs, page.cascade, page.keep),
    ]
    met = [mark for stop in stops for mark in landmarks if mark.isAncestorOf(stop)]
    assert list(dict.fromkeys(met)) == landmarks
    assert met == sorted(met, key=landmarks.index)


def test_every_stop_shows_that_it_has_the_focus(window, page, qtbot):
    user, unmarked = Newcomer(window, qtbot), []
    user.press("Ctrl+B")
    for stop in tab_stops(window, user):
        focused = stop.grab().toImage()
        stop.clearFocus()
        if stop.grab().toImage() == focused:
            unmarked.append(stop.accessibleName() or type(stop).__name__)
        stop.setFocus()
    assert unmarked == []
