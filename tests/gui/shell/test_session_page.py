"""The timeline shows first, and can be used while the other panels are made."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inspector.gui.shell.main_window import MainWindow
from inspector.gui.shell.panels import Area
from inspector.gui.shell.session_page import SessionPage
from tests.store.support import saved_choices
from tests.support import LONG_RUN


@pytest.fixture
def half_built(window, qtbot, monkeypatch):
    """The page with its timeline alone, and a way to let it finish."""
    complete = SessionPage.complete

    def finish():
        with qtbot.waitSignal(window.tab_settled, timeout=30_000):
            complete(window.tab.currentWidget())

    monkeypatch.setattr(SessionPage, "complete", lambda page: None)
    window.open_path(LONG_RUN)
    qtbot.waitUntil(lambda: isinstance(window.tab.currentWidget(), SessionPage), timeout=30_000)
    qtbot.wait(10)
    return window.tab.currentWidget(), finish


def test_what_is_done_on_the_first_timeline_reaches_the_later_panels(window, half_built, settle):
    page, finish = half_built
    view, workspace = page.timeline.view, page.workspace
    place = view.mapTo(window, view.rect().topLeft()), view.size()
    assert view.isVisible()
    assert QApplication.focusWidget() is view
    part = workspace.session.live[len(workspace.session.live) // 2]
    workspace.select([part.index])
    workspace.pin([part])
    finish()
    settle()
    assert (view.mapTo(window, view.rect().topLeft()), view.size()) == place
    assert QApplication.focusWidget() is view
    assert (
        len(page.table.selectionModel().selection().indexes()) == page.table.model().columnCount()
    )
    assert page.arrangement.tabs[Area.KEEP].bar.tabText(0) == "Pins (1)"
    assert window.undo_action.isEnabled()


def test_closing_meanwhile_keeps_a_pin(window, half_built):
    workspace = half_built[0].workspace
    workspace.pin([workspace.session.live[9]])
    window.close_tab()
    assert len(saved_choices(LONG_RUN).pins) == 1


def test_the_toolbar_comes_first_in_the_tab_order(window, page):
    page.budget.slider.setFocus()
    reached = []
    while (focused := QApplication.focusWidget()) is not page.timeline.view:
        assert len(reached) < 40
        reached.append(focused)
        QTest.keyClick(focused, Qt.Key.Key_Tab)
    assert page.export_button in reached
    assert not any(page.tabs.isAncestorOf(widget) for widget in reached)
    assert window.tabs not in reached


def test_after_a_launch_with_a_file_the_first_screen_is_made_when_asked_for(styled_app, qtbot):
    window = MainWindow()
    qtbot.addWidget(window)
    with qtbot.waitSignal(window.tab_settled, timeout=30_000), qtbot.waitActive(window):
        window.open_path(LONG_RUN)
        window.show()
    assert window.welcome.layout() is None
    window.close_tab()
    assert window.welcome.try_button.isVisible()
    assert window.welcome.recent.isVisible()
    assert window.welcome.recent.count() == 1
    recent = window.welcome.recent
    assert recent.visualItemRect(recent.item(0)).height() == recent.sizeHintForRow(0)
    window.close()
