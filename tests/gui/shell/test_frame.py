"""What holds for the whole window: keys, names, sizes, themes, the layout and faults."""

from functools import partial

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QLabel, QMenu, QMessageBox, QWidget

from inspector.gui.commands.palette import CommandPalette
from inspector.gui.commands.sheet import ShortcutSheet
from inspector.gui.shell.launch import fit_screen, show_unexpected
from inspector.gui.shell.main_window import MainWindow
from inspector.gui.widgets.actions import Menu, actions_of
from inspector.gui.widgets.theme import DARK, LIGHT, apply_theme, theme
from inspector.store.versioned import data_folder
from inspector.store.window_settings import Layout, load_settings
from tests.gui.gestures import panels_of
from tests.store.support import saved_choices
from tests.support import SAMPLES

SAMPLE = SAMPLES / "pi-incident.jsonl"
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def page(open_file):
    return open_file(SAMPLE)


def test_every_control_has_an_accessible_name(window, page):
    seen = set()
    for show in (
        *(partial(page.go_to, panel) for panel in panels_of(page)),
        partial(window.tabs.step, 1),
    ):
        show()
        seen.update(widget for widget in window.findChildren(QWidget) if widget.isVisible())
    controls = [
        widget
        for widget in seen
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and widget.window() is window
        and not widget.focusProxy()
        and not isinstance(widget.parent(), QAbstractSpinBox | QComboBox)
    ]
    unnamed = [
        f"{type(widget).__name__} {widget.objectName()} in {type(widget.parent()).__name__}"
        for widget in controls
        if not widget.accessibleName()
        and not QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
    ]
    assert len(controls) > 20
    assert unnamed == []


def test_every_panel_is_a_key_away_and_fits_a_small_screen(window, page, qtbot):
    window.resize(1280, 720)
    page.notices.add("A warning")
    keys = zip(
        ["1", "Shift+M", *"234567890DGBL"],
        (*panels_of(page), page.detail, page.cascade, page.budget, page.timeline),
        strict=True,
    )
    for key, panel in keys:
        qtbot.keySequence(window.focusWidget(), f"Ctrl+{key}")
        qtbot.wait(0)
        assert panel.isVisible()
        assert panel.isAncestorOf(window.focusWidget()), key
        # Less a title bar and a task bar, and with a warning on show.
        assert window.minimumSizeHint().boundedTo(QSize(1280, 650)) == window.minimumSizeHint(), key


def test_the_palette_runs_only_what_applies(window, page, qtbot):
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_K, CONTROL)
    palette = window.findChild(CommandPalette)
    assert palette.list.topLevelItemCount() == len(window.commands.all) - 1
    qtbot.keyClicks(palette.query, "jump between")
    qtbot.keyClick(palette.query, Qt.Key.Key_Return)
    assert (palette.isVisible(), "does not apply" in palette.hint.text()) == (True, True)
    palette.query.setText("usage")
    qtbot.keyClick(palette.query, Qt.Key.Key_Return)
    qtbot.waitUntil(page.usage.isVisible)


def test_the_sheet_and_the_menus_hold_what_the_actions_offer(window, page, qtbot):
    in_menus = {a for menu in window.menuBar().findChildren(QMenu) for a in menu.actions()}
    assert {action for name in Menu for action in actions_of(page, name)} <= in_menus
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_F1)
    shown = {label.text() for label in window.findChild(ShortcutSheet).findChildren(QLabel)}
    assert {action.keys[0] for action in window.commands.all if action.keys} <= shown


def test_the_theme_follows_the_system_until_one_is_chosen(window, styled_app, monkeypatch):
    hints = styled_app.styleHints()

    def system_turns(scheme):
        monkeypatch.setattr(hints, "colorScheme", lambda: scheme)
        hints.colorSchemeChanged.emit(scheme)
        return theme()

    window.choose_theme("system")
    assert system_turns(Qt.ColorScheme.Light) is LIGHT
    apply_theme("dark")
    assert system_turns(Qt.ColorScheme.Light) is DARK


def test_the_layout_is_remembered_and_can_be_reset(window, page, qtbot):
    divider = page.arrangement.splitters["side"]
    usual = divider.sizes()
    divider.moveSplitter(usual[0] - 40, 1)
    moved = divider.sizes()
    window.close()
    assert list(load_settings(Layout).splitters["side"]) == moved != usual
    again = MainWindow()
    qtbot.addWidget(again)
    again.restore_layout()
    again.resize(window.size())
    again.show()
    with qtbot.waitSignal(again.tab_settled, timeout=30_000):
        again.open_path(SAMPLE)
    qtbot.waitUntil(lambda: again.page.arrangement.splitters["side"].sizes() == moved)
    again.reset_layout()
    assert again.page.arrangement.splitters["side"].sizes() == usual


def test_a_layout_from_a_newer_version_is_left_alone(window):
    data_folder().mkdir(parents=True, exist_ok=True)
    (data_folder() / "layout.json").write_text('{"version": 99}')
    window.restore_layout()
    window.close()
    assert (data_folder() / "layout.json").read_text() == '{"version": 99}'


def test_an_unexpected_exception_saves_the_work_and_shows_one_dialog(window, page):
    page.workspace.pin([page.workspace.session.live[5]])
    for _ in range(2):
        show_unexpected(window, KeyError, KeyError("<b>oops"), None)
    [box] = window.findChildren(QMessageBox)
    assert "KeyError: '<b>oops'" in box.text()
    assert saved_choices(SAMPLE).pins == page.workspace.choices.pins != ()
    box.close()


@pytest.mark.parametrize(
    ("screen", "is_maximised"), [((1366, 768), True), ((1440, 900), True), ((1920, 1080), False)]
)
def test_a_first_window_leaves_room_for_its_title_bar(styled_app, qtbot, screen, is_maximised):
    window = MainWindow(remembers=False)
    qtbot.addWidget(window)
    window.resize(1440, 900)
    fit_screen(window, QSize(*screen))
    assert window.height() <= screen[1] - 30
    assert window.isMaximized() == is_maximised
