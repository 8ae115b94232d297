import json
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from inspector.engine import derived
from inspector.gui.pins.dialogs import NoteDialog, RuleDialog
from inspector.pruning.choices import pin_rules
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.pins import Pin, PinKind
from inspector.pruning.session_choices import Budget, Strategy
from tests.builders import ClaudeLog, assistant, exchange, user
from tests.gui.gestures import LEFT, PLAIN
from tests.support import LONG_RUN, MIDWAY_RULE

OLD_RULE = "Never deploy <b>on</b> a Friday."


@pytest.fixture
def page(open_file, tmp_path):
    log = ClaudeLog().user("task", f"Port the billing job for OPS-31. {OLD_RULE}").assistant("a")
    log.boundary("b").user("s", "This session is being continued from a previous conversation.")
    log.assistant("c").user("u", "Always run the linter.").assistant("d", "The port is 8443.")
    return open_file(log.saved(tmp_path))


def click(rows, position, on="row"):
    row, box = rows.rows[position], rows.visualItemRect(rows.item(position))
    target = {"row": box, "chip": row.chip_box(box)}.get(on) or row.buttons(box)[-1][1]
    QTest.mouseClick(rows.viewport(), LEFT, PLAIN, target.center())


def titles(rows):
    return [row.title for row in rows.rows]


def note_text(page, settle):
    settle()
    return page.workspace.plan.note.text


def test_a_note_is_typed_edited_rekinded_and_removed(page, qtbot, settle):
    page.go_to(page.suggested)
    page.arrangement.bring_forward(page.keep)
    qtbot.keyClick(page.focusWidget(), Qt.Key.Key_N)
    dialog = page.findChild(NoteDialog)
    assert not dialog.confirm.isEnabled()
    qtbot.keyClicks(dialog.text, "Ask Ops")
    dialog.confirm.click()
    assert "\nAsk Ops\n" in note_text(page, settle)

    rows = page.keep.pins
    click(rows, 0)
    dialog = page.keep.findChild(NoteDialog)
    qtbot.keyClicks(dialog.text, " first")
    dialog.confirm.click()
    click(rows, 0, "chip")
    menu = rows.findChild(QMenu)
    next(action for action in menu.actions() if "decision" in action.text()).trigger()
    menu.close()
    assert page.workspace.choices.pins == (Pin(kind=PinKind.DECISION, note="Ask Ops first"),)

    click(rows, 0, "button")
    assert (page.keep.count, page.workspace.choices.pins) == (0, ())
    page.workspace.undo()
    assert titles(rows) == ["Ask Ops first"]


def test_a_passage_is_pinned_by_key_and_found_again(page, qtbot, settle):
    workspace = page.workspace
    passage = Passage(workspace.session.live[-1], 12, 16)
    workspace.go_to_passage(passage)
    qtbot.keyClick(page, Qt.Key.Key_P, Qt.KeyboardModifier.ShiftModifier)
    assert "\n8443\n" in note_text(page, settle)
    workspace.select(())
    click(page.keep.pins, 0)
    assert workspace.passage == passage


def test_delete_in_the_list_removes_the_pin_and_not_the_message(page, qtbot):
    workspace = page.workspace
    workspace.pin(workspace.session.live[1:2])
    click(page.keep.pins, 0)
    page.keep.pins.setFocus()
    qtbot.keyClick(page.keep.pins, Qt.Key.Key_Delete)
    assert (workspace.choices.pins, workspace.choices.edits) == ((), ())


def test_history_is_pinned_back_by_key(page, qtbot, settle):
    page.workspace.go_to(0)
    qtbot.keyClick(page, Qt.Key.Key_P)
    assert OLD_RULE in note_text(page, settle)
    assert page.keep.pins.rows[0].chip == "Task"


def test_the_rule_dialog_counts_and_refuses(open_file, tmp_path, qtbot, monkeypatch):
    monkeypatch.setattr(pin_rules, "_MATCH_SECONDS", 0.2)
    path = tmp_path / "session.json"
    path.write_text(json.dumps([user("Task"), *exchange("x", "a" * 80 + "!"), assistant("End")]))
    page = open_file(path)
    page.keep.findChild(QMenu).actions()[1].trigger()
    dialog = page.findChild(RuleDialog)
    for pattern, answer in (("(", "not a regular expression"), ("^(a|aa)+$", "takes too long")):
        dialog.value.setText(pattern)
        dialog.accept()
        qtbot.waitUntil(lambda answer=answer: answer in dialog.status.text(), timeout=30_000)
        assert not dialog.confirm.isEnabled()
    assert page.workspace.choices.pins == ()
    dialog.value.setText("a!")
    qtbot.waitUntil(lambda: "Holds 2 messages" in dialog.status.text())
    dialog.confirm.click()
    assert page.workspace.pinned == {1, 2}


def test_suggestions_jump_and_leave_once_accepted(page, qtbot):
    rows, workspace = page.suggested.list, page.workspace
    qtbot.waitUntil(lambda: page.suggested.count == 2)
    page.go_to(page.suggested)
    # "Always run the linter." stays in the copy without a pin.
    assert titles(rows) == [OLD_RULE, "OPS-31"]
    click(rows, 0)
    assert (workspace.passage.text, workspace.shows_history) == (OLD_RULE, True)
    click(rows, 0, "button")
    qtbot.waitUntil(lambda: titles(rows) == ["OPS-31"])
    page.suggested.pin_all.click()
    qtbot.waitUntil(lambda: (page.suggested.count, page.keep.count) == (0, 2))
    workspace.undo()
    qtbot.waitUntil(lambda: page.suggested.count == 1)


def test_pin_all_runs_off_the_windows_thread_and_outlasts_another_choice(page, monkeypatch, settle):
    workspace, threads, run = page.workspace, set(), derived.run_cascade

    def watched(*arguments):
        threads.add(threading.current_thread())
        return run(*arguments)

    monkeypatch.setattr(derived, "run_cascade", watched)
    workspace.pin_suggested()
    workspace.choose(workspace.choices.but(ledger=False), "ledger")
    settle()
    assert (len(workspace.choices.pins), workspace.choices.ledger) == (2, False)
    assert threads
    assert threading.main_thread() not in threads
    workspace.undo()
    assert (workspace.choices.pins, workspace.choices.ledger) == ((), False)


def test_suggestions_follow_the_budget(open_file, qtbot, settle):
    page = open_file(LONG_RUN)
    workspace = page.workspace
    workspace.choose(workspace.choices.but(strategy=Strategy.TRIM_OLDEST), "strategy")
    for share, is_suggested in ((0.2, True), (1, False)):
        workspace.choose(workspace.choices.but(budget=Budget(share=share)), "budget")
        settle()
        qtbot.waitUntil(lambda s=is_suggested: (MIDWAY_RULE in titles(page.suggested.list)) == s)


def test_forgotten_works_only_when_shown_and_follows_the_pins(page, qtbot):
    panel, folded = page.forgotten, "1 name that only cut text held"
    assert panel.forgotten is None
    page.go_to(panel)
    qtbot.waitUntil(lambda: panel.forgotten is not None)
    assert titles(panel.list) == ["The task (#1) is only in history.", OLD_RULE, folded]
    click(panel.list, 2)
    assert titles(panel.list)[2:] == [folded, "OPS-31"]
    click(panel.list, 1, "button")
    qtbot.waitUntil(lambda: OLD_RULE not in titles(panel.list))
    click(panel.list, 0, "button")
    qtbot.waitUntil(lambda: titles(panel.list) == ["Nothing of note is lost."])
