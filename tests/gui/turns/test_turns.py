import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inspector import api
from inspector.analysis.usage import Grouping
from inspector.gui.commands.palette import matching
from inspector.gui.edits.toast import Toast
from inspector.gui.summaries.dialog import SummaryDialog
from inspector.gui.turns.selection import Verb
from inspector.gui.widgets.actions import actions_of
from inspector.pruning.choices.protection import Protection
from inspector.pruning.session_choices import Budget
from tests.builders import exchange
from tests.engine.decisions.test_turn_edits import turn
from tests.gui.gestures import LEFT, PLAIN
from tests.support import LONG_RUN

Key, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def page(open_file, tmp_path):
    """Six turns, of which the second ends in a commit. The budget cuts nothing."""
    commit = exchange("commit", "1 file changed", command="git commit -am 'Do b'")
    turns = (turn(name, *(commit if name == "b" else ())) for name in "abcdef")
    (path := tmp_path / "work.json").write_text(json.dumps([m for each in turns for m in each]))
    page = open_file(path)
    changes = {"budget": Budget(share=1), "protection": Protection(recent_responses=2)}
    page.workspace.choose(page.workspace.choices.but(**changes), "budget")
    page.workspace.settle()
    return page


def middle_of(page, number):
    view = page.turns.list
    view.scrollTo(index := view.rows.index(number - 1))
    return view.visualRect(index).center()


def click(page, number, modifier=PLAIN):
    QTest.mouseClick(page.turns.list.viewport(), LEFT, modifier, middle_of(page, number))


def press(page, key, modifier=PLAIN):
    page.go_to(page.turns)
    QTest.keyClick(page.turns.list, key, modifier)
    page.workspace.settle()


def part_with(page, words):
    return next(part for part in page.workspace.session.live if words in part.text)


def left_of(page, name):
    """Which of a turn's prompt, work and answer the copy holds."""
    page.workspace.settle()
    words = {"prompt": f"Do {name}", "work": f"source of {name}", "answer": f"Did {name}"}
    plan = page.workspace.plan
    return [what for what, text in words.items() if plan.text_of(part_with(page, text))]


def states(page):
    page.workspace.settle()
    return [str(state) for state in page.turns.list.rows.states]


WHOLE, REDUCED = ["prompt", "work", "answer"], ["prompt", "answer"]


def test_a_run_is_reduced_in_three_clicks_and_one_undo_and_prune_does_the_same(page, tmp_path):
    workspace = page.workspace
    click(page, 3)
    click(page, 4, SHIFT)
    QTest.mouseClick(page.turns.buttons[Verb.REDUCE], LEFT)
    assert [left_of(page, name) for name in "bcde"] == [WHOLE, REDUCED, REDUCED, WHOLE]
    assert page.findChild(Toast).text.text().startswith("Reduced turns 3–4: ")
    rows = page.turns.list.rows
    assert rows.after[2] < 100 < 2000 < rows.before[2]
    workspace.save_now()
    assert api.prune(workspace.path, output=tmp_path / "copy.json").saved_edits == 1
    copy = (tmp_path / "copy.json").read_text()
    assert [f"source of {name}" in copy for name in "bcde"] == [True, False, False, True]
    workspace.undo()
    assert states(page) == [""] * 6


def test_finished_work_ends_once_though_a_turn_within_it_is_settled(open_file):
    page = open_file(LONG_RUN)
    click(page, 3)
    press(page, Key.Key_R, SHIFT)
    rows = page.turns.list.rows
    assert [at + 1 for at in rows.finished if rows.ends_finished_work(at)] == [11]


def test_finished_work_is_offered_with_a_true_saving_until_it_is_reduced(page):
    panel, before = page.turns, page.workspace.plan
    assert panel.finished.text() == "Turns 1–2 look finished"
    promised = panel.list.rows.finished[0].saving
    QTest.mouseClick(panel.reduce_finished, LEFT)
    assert [left_of(page, name) for name in "abc"] == [REDUCED, REDUCED, WHOLE]
    saved = before.tokens_after - page.workspace.plan.tokens_after
    assert saved == pytest.approx(promised, rel=0.05)
    assert not panel.reduce_finished.isVisible()


def test_del_on_prompts_drops_their_turns_and_offers_the_prompts_alone(page):
    workspace = page.workspace
    workspace.select(part_with(page, f"Do {name}").index for name in "bc")
    press(page, Key.Key_Delete)
    assert [left_of(page, name) for name in "abcd"] == [WHOLE, [], [], WHOLE]
    press(page, Key.Key_Backspace)
    assert states(page) == [""] * 6
    press(page, Key.Key_Delete)
    offer = page.findChild(Toast).offer
    assert offer.text().startswith("Drop only the prompts")
    offer.click()
    assert left_of(page, "b") == left_of(page, "c") == ["work", "answer"]


def test_each_verb_has_a_key_that_acts_on_the_turn_of_any_message(page):
    page.workspace.select([part_with(page, "build of c").index])
    for key, state in ((Key.Key_K, "kept"), (Key.Key_R, "reduced"), (Key.Key_D, "dropped")):
        press(page, key, SHIFT)
        assert states(page) == ["", "", state, "", "", ""]
    press(page, Key.Key_E, SHIFT)
    assert left_of(page, "c") == WHOLE
    press(page, Key.Key_K, SHIFT)
    press(page, Key.Key_S, SHIFT)
    dialog = page.findChild(SummaryDialog)
    assert dialog.scope.currentText().startswith("Turn 3, ")
    dialog.editor.set_text("C was built.")
    dialog.use_button.click()
    assert (states(page)[2], left_of(page, "c")) == ("summarised", [])
    assert "C was built." in page.workspace.plan.note.text


def test_the_menu_and_the_palette_offer_the_verbs(page):
    viewport, point = page.turns.list.viewport(), middle_of(page, 4)
    reason = QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(viewport, QContextMenuEvent(reason, point, viewport.mapToGlobal(point)))
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.objectName() == "Drop").trigger()
    menu.close()
    assert left_of(page, "d") == []
    matching(actions_of(page), "reduce turn")[0].trigger()
    assert left_of(page, "d") == REDUCED


def test_one_call_of_a_reduced_turn_can_be_kept(page):
    click(page, 3)
    press(page, Key.Key_R, SHIFT)
    page.workspace.select([part_with(page, "source of c").index])
    press(page, Key.Key_K)
    assert left_of(page, "c") == WHOLE
    assert page.workspace.plan.text_of(part_with(page, "build of c")) is None


def test_what_protection_holds_back_is_named_with_the_way_through(page):
    click(page, 6)
    press(page, Key.Key_R, SHIFT)
    toast, build = page.findChild(Toast), part_with(page, "build of f")
    assert "What stays: the protected recent responses" in toast.text.text()
    assert page.workspace.plan.text_of(build)
    toast.offer.click()
    page.workspace.settle()
    assert page.workspace.plan.text_of(build) is None


def test_the_outline_shares_the_selection_and_follows_the_reader(page, qtmodeltester):
    workspace, view = page.workspace, page.turns.list
    qtmodeltester.check(view.rows)
    workspace.select([part_with(page, "build of d").index])
    assert [index.row() for index in view.selectedIndexes()] == [3]
    click(page, 4)
    first, last = part_with(page, "Do d").index, part_with(page, "Did d").index
    assert (workspace.selection, workspace.current) == (set(range(first, last + 1)), first)
    press(page, Key.Key_Down)
    press(page, Key.Key_BraceRight)
    assert workspace.current == part_with(page, "Do f").index
    workspace.set_in_view(range(part_with(page, "Did a").index, part_with(page, "Did b").index))
    assert view.being_read == range(2)


def test_the_breakdown_groups_by_turn_and_sorts_amounts_as_amounts(page):
    page.go_to(page.breakdown)
    view, rows = page.breakdown.view, page.turns.list.rows
    view.buttons[Grouping.TURN].click()
    view.table.sort_by(0)
    turns = [(group.name, group.tokens) for group in view.table.rows if group.members]
    assert turns == [(f"{at + 1} Do {name}", rows.before[at]) for at, name in enumerate("abcdef")]
    view.table.sort_by(1)
    assert (view.table.rows[0].name, view.table.rows[0].remark) == ("2 Do b", "3 calls")
