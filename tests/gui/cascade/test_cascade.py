"""Stages are folded into their groups, and a chosen one leads through its cuts."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from inspector.gui.cascade.stage_tree import NAME, SAVING
from inspector.model.labels import compact_number
from inspector.pruning import Pass
from inspector.store.window_settings import Layout, load_settings
from tests.builders import ClaudeLog, call, log_lines, result
from tests.gui.gestures import LEFT
from tests.support import LONG_RUN

Key = Qt.Key


def click(qtbot, page, item, x=60):
    tree = page.cascade.tree
    qtbot.mouseClick(tree.viewport(), LEFT, pos=QPoint(x, tree.visualItemRect(item).center().y()))


def press(qtbot, key, modifier=Qt.KeyboardModifier.NoModifier):
    """Sends a key where a keyboard would."""
    popup = QApplication.activePopupWidget()
    target = (popup.focusWidget() or popup) if popup else QApplication.focusWidget()
    qtbot.keyClick(target, key, modifier)


def unfolded(page):
    return [name for name, group in page.cascade.groups.items() if group.isExpanded()]


def test_groups_start_folded_and_their_folding_is_remembered(window, page, open_file, qtbot):
    assert unfolded(page) == []
    click(qtbot, page, page.cascade.groups[Pass.OLDER])
    window.close_tab()
    assert unfolded(open_file(LONG_RUN)) == [Pass.OLDER]
    window.close()
    assert load_settings(Layout).unfolded == {"cascade": ("older",)}


def test_a_group_adds_up_its_stages_and_switches_them_in_one_step(window, page, qtbot, settle):
    workspace, group = page.workspace, page.cascade.groups[Pass.WHOLE]
    before, noise = workspace.choices, {"tidy", "repeats", "reasoning"}
    rounds = (each for each in workspace.cascade.rounds if each.stage.name in noise)
    assert group.text(SAVING) == f"−{compact_number(sum(map(workspace.plan.saved_in, rounds)))}"
    click(qtbot, page, group, x=9)
    settle()
    assert (group.text(SAVING), unfolded(page)) == ("off", [])
    assert not any(workspace.choices.settings(name).enabled for name in noise)
    window.undo_action.trigger()
    assert (workspace.choices, group.checkState(NAME)) == (before, Qt.CheckState.Checked)
    assert page.cascade.groups[Pass.LATE].checkState(NAME) == Qt.CheckState.PartiallyChecked


def test_a_chosen_stage_says_what_it_does_and_leads_through_all_its_cuts(page, qtbot):
    workspace, panel, item = page.workspace, page.cascade, page.cascade.items[1]
    cut = sorted({each.part for each in workspace.plan.cuts if each.stage is item.stage})
    panel.unfold(["whole"])
    with qtbot.waitSignal(workspace.reveal_requested) as revealed:
        click(qtbot, page, item)
    assert revealed.args == [cut[0]]
    assert panel.about.isVisible()
    assert panel.about.text() == item.stage.description
    total, visited = int(panel.stepper.position.text().removeprefix("Cut 1 of ")), []
    for _ in range(total):
        visited += sorted(workspace.selection)
        press(qtbot, Key.Key_F8)
    assert (visited, workspace.current) == (cut, cut[0])
    press(qtbot, Key.Key_F8, Qt.KeyboardModifier.ShiftModifier)
    assert cut[-1] in workspace.selection
    assert panel.stepper.position.text() == f"Cut {total} of {total}"
    press(qtbot, Key.Key_Escape)
    assert (workspace.previewed, panel.about.isVisible()) == (None, False)


def test_calls_made_at_once_are_visited_with_their_results(open_file, tmp_path):
    log = (
        ClaudeLog()
        .user("p")
        .assistant(
            "a", call("x"), call("y", "TodoWrite", todos=[{"content": "Ship", "status": "pending"}])
        )
    )
    log.user("r", result("x", log_lines(20)), result("y"))
    for n in range(8):
        log.assistant(f"a{n}").user(f"p{n}")
    page = open_file(log.saved(tmp_path))
    page.cascade.tree.setCurrentItem(next(i for i in page.cascade.items if i.stage.name == "thin"))
    assert (page.workspace.selection, page.cascade.stepper.position.text()) == (
        {1, 3},
        "Cut 1 of 1",
    )


def test_a_preview_past_the_budget_says_so(page):
    page.budget.tokens.setValue(160_000)
    page.cascade.tree.setCurrentItem(page.cascade.items[6])
    assert page.cascade.about.text().endswith("Your budget needs none of these cuts.")


def open_settings(page, qtbot, position):
    page.go_to(page.cascade)
    page.cascade.tree.setCurrentItem(page.cascade.items[position])
    press(qtbot, Key.Key_Return)


def test_a_stage_is_tuned_by_keyboard_alone_and_the_keys_work_afterwards(page, qtbot):
    workspace = page.workspace
    before = workspace.choices.settings("trim").over_tokens
    open_settings(page, qtbot, 3)
    for key in (Key.Key_Up, Key.Key_Escape, Key.Key_P):
        press(qtbot, key)
    assert workspace.choices.settings("trim").over_tokens == before + 1
    assert workspace.current in workspace.pinned


@pytest.mark.parametrize(
    "show",
    [
        lambda window, qtbot: open_settings(window.page, qtbot, 3),
        lambda window, qtbot: open_settings(window.page, qtbot, 8),
        lambda window, qtbot: window.page.head.show_details(),
        lambda window, qtbot: window.commands.palette.trigger(),
        lambda window, qtbot: window.page.budget.preset.showPopup(),
        lambda window, qtbot: window.page.search.menu.popup(QPoint(50, 50)),
    ],
    ids=["settings", "settings without fields", "details", "palette", "presets", "filters"],
)
def test_esc_closes_a_popup_and_nothing_else(window, page, qtbot, show):
    page.setFocus()
    page.workspace.select([5])
    show(window, qtbot)
    before = page.workspace.previewed, page.workspace.selection
    assert QApplication.activePopupWidget()
    press(qtbot, Key.Key_Escape)
    assert QApplication.activePopupWidget() is None
    assert (page.workspace.previewed, page.workspace.selection) == before
