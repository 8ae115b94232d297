import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from inspector.gui.pins.drag import PinData
from inspector.gui.state.fates import passages_in
from tests.builders import assistant, exchange, log_lines, user
from tests.gui.conversation.screen import click, find, point_at, press, screen_text
from tests.gui.gestures import LEFT, PLAIN, drag, drop

REPLY = "The port is **8443** for now 😀.\n\nNever touch the `main` branch."


@pytest.fixture
def page(open_messages):
    output = f"{log_lines(80)}\nthe needle is here"
    return open_messages(
        *exchange("a", output, command="make"), assistant(REPLY), user("A needle?")
    )


def select(page, first, last):
    drag(page.conversation.viewport(), point_at(page, first), point_at(page, last, end=True))


def pinned_texts(page):
    parts = page.workspace.session.parts
    return [passage.text for part in parts for passage in passages_in(page.workspace, part)]


def test_dragging_selects_a_passage_which_is_copied_as_it_is_shown(page):
    select(page, "port", "main")
    assert page.workspace.passage.text == REPLY[REPLY.index("port") : REPLY.index("` branch")]
    press("Ctrl+C")
    assert QApplication.clipboard().text() == "port is 8443 for now 😀.\nNever touch the main"
    QTest.mouseDClick(page.conversation.viewport(), LEFT, PLAIN, point_at(page, "ouch").toPoint())
    assert page.workspace.passage.text == "touch"


def test_a_selection_over_several_rows_is_copied_but_is_no_passage(page):
    select(page, "task", "port")
    press("Ctrl+C")
    assert QApplication.clipboard().text() == "task\n\nBash make\n\nThe port"
    assert page.workspace.passage is None


def test_a_pin_lands_on_a_row_or_on_the_selected_passage(page):
    workspace, viewport = page.workspace, page.conversation.viewport()
    drop(viewport, point_at(page, "Bash make"), PinData(workspace))
    assert workspace.pinned == {1, 2}
    select(page, "Never", "touch")
    drop(viewport, point_at(page, "ever"), PinData(workspace, workspace.session.parts[1:3]))
    assert (pinned_texts(page), workspace.pinned) == (["Never touch"], set())
    workspace.undo()
    assert (pinned_texts(page), workspace.pinned) == ([], {1, 2})
    drop(viewport, point_at(page, "port"), PinData(workspace))
    assert (pinned_texts(page), workspace.pinned) == ([], {1, 2, 3})


def test_a_click_in_the_gutter_pins_and_unpins(page):
    for pinned in ({3}, set()):
        gutter = find(page, "port").box.topLeft().toPoint() + QPoint(-18, 8)
        QTest.mouseClick(page.conversation.viewport(), LEFT, PLAIN, gutter)
        assert page.workspace.pinned == pinned


def test_rows_are_added_to_the_selection_with_shift_and_control(page):
    click(page, "task")
    click(page, "port", Qt.KeyboardModifier.ShiftModifier)
    assert page.workspace.selection == {0, 1, 2, 3}
    click(page, "Bash make", Qt.KeyboardModifier.ControlModifier)
    assert page.workspace.selection == {0, 3}


def test_the_keyboard_reads_opens_selects_and_pins(page):
    workspace, view = page.workspace, page.conversation
    press("Down")
    assert view.accessibleDescription().startswith("Turn 1")
    press("Down", "Down")
    assert workspace.selection == {1, 2}
    assert view.accessibleDescription().endswith("folded")
    press("Right")
    for _ in range(40):
        if "the needle is here" not in screen_text(page):
            press("Down")
    assert ("the needle is here" in screen_text(page), workspace.selection) == (True, {1, 2})
    press("Left", "Down")
    assert view.accessibleDescription().startswith("Assistant\nThe port is 8443")
    press("Alt+Down", "Alt+Down")
    assert workspace.passage.text == "Never touch the `main` branch."
    press("Alt+Up", "Alt+Right", "Shift+Right", "Shift+P")
    assert pinned_texts(page) == ["Never touch"]
    press("Ctrl+Down", "P")
    assert workspace.pinned == {4}
    press("Shift+Up", "Shift+Up")
    assert workspace.selection == {3, 4}


def test_enter_goes_from_the_search_to_the_hit_where_p_pins_it(page, qtbot):
    workspace, finder = page.workspace, page.search.finder
    press("Ctrl+F")
    qtbot.keyClicks(page.search.field, "needle")
    qtbot.waitUntil(lambda: len(finder.hits) == 2, timeout=30_000)
    assert "1 hit" in find(page, "Bash make").strip.spoken
    assert "the needle is here" in screen_text(page)
    assert "step" not in screen_text(page)
    page.conversation.viewport().grab()
    assert [shown for shown, _ in find(page, "A needle?").strip.marks[1]] == [(2, 8)]

    press("Return")
    assert page.conversation.hasFocus()
    assert "step" in find(page, "the needle is here").strip.piece.text.text + screen_text(page)
    press("Return", "P", "Shift+Return", "Shift+P")
    assert (workspace.pinned, pinned_texts(page)) == ({4}, ["needle"])
    assert page.search.field.text() == "needle"
    press("Esc")
    assert (page.search.field.text(), workspace.selection) == ("", {2})


def test_enter_without_a_hit_stays_in_the_search(page, qtbot):
    press("Ctrl+F")
    qtbot.keyClicks(page.search.field, "absent")
    press("Return")
    qtbot.waitUntil(lambda: not page.search.finder.is_searching, timeout=30_000)
    assert page.search.field.hasFocus()


def menu_at(page, words):
    viewport, point = page.conversation.viewport(), point_at(page, words).toPoint()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, viewport.mapToGlobal(point))
    QApplication.sendEvent(viewport, event)
    [menu] = (each for each in page.conversation.findChildren(QMenu) if each.isVisible())
    menu.hide()
    return {action.iconText(): action for action in menu.actions()}


def test_the_context_menu_acts_on_what_it_is_opened_on(page):
    select(page, "Never", "touch")
    menu_at(page, "ever")["Pin or unpin the passage"].trigger()
    assert pinned_texts(page) == ["Never touch"]
    entries = menu_at(page, "Bash make")
    assert "Its turn" in entries
    assert "Pin or unpin the passage" not in entries
    entries["Pin or unpin"].trigger()
    assert page.workspace.pinned == {1, 2}
    assert "Drop the turn" in menu_at(page, "Turn 2")
    assert page.workspace.selection == {4}
