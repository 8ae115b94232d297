import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from inspector import api
from inspector.engine.opened_file import weigh_file
from inspector.gui.cascade.panel import NAME, SAVING
from inspector.gui.edits.choice_files import load_from, save_to
from inspector.gui.edits.redact_dialog import VALUE, WHAT, RedactDialog
from inspector.gui.edits.rewrite_dialog import RewriteDialog
from inspector.gui.edits.toast import Toast
from inspector.gui.widgets.actions import actions_of
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.pins import Pin
from inspector.pruning.choices.redactions import MARK
from inspector.pruning.session_choices import Budget, Strategy
from tests.builders import ClaudeLog, call, log_lines, result
from tests.engine.decisions.support import SECRET
from tests.engine.decisions.test_stored_choices import FIXTURES
from tests.gui.gestures import drag
from tests.store.support import choices_path, saved_choices
from tests.support import ROOT

Key, ALT = Qt.Key, Qt.KeyboardModifier.AltModifier


@pytest.fixture
def page(open_file, tmp_path):
    log = ClaudeLog().user("task", f"Deploy it with {SECRET}")
    for n in range(16):
        log.assistant(f"a{n}", f"Reply {n}\r\nwith\u00a0more", call(f"c{n}"))
        log.user(f"r{n}", result(f"c{n}", log_lines(40, f"job{n}")))
    return open_file(log.assistant("end").saved(tmp_path))


def part_with(page, words):
    return next(part for part in page.workspace.session.live if words in part.text)


def press(page, words, key, modifier=Qt.KeyboardModifier.NoModifier):
    part = part_with(page, words)
    page.workspace.select([part.index])
    page.setFocus()
    QTest.keyClick(page.focusWidget(), key, modifier)
    page.workspace.settle()
    return part


def trigger(page, text):
    next(action for action in actions_of(page) if action.iconText().startswith(text)).trigger()


def said(page):
    toast = page.findChild(Toast)
    return toast.text.text() if toast.isVisible() else None


def test_keys_edit_and_restore_and_the_cascade_shows_the_saving(page):
    workspace = page.workspace
    workspace.choose(workspace.choices.but(budget=Budget(share=1)), "budget")
    assert page.cascade.edits.isHidden()
    dropped, stubbed, trimmed = (
        press(page, f"job{n} ", key) for n, key in enumerate((Key.Key_Delete, Key.Key_X, Key.Key_T))
    )
    assert workspace.plan.text_of(dropped) is None
    assert workspace.plan.text_of(stubbed).startswith("[pruned: 40 lines")
    assert "[pruned lines" in workspace.plan.text_of(trimmed)
    assert not page.cascade.edits.isHidden()
    assert page.cascade.edits.text(SAVING).startswith("−")
    press(page, "job0 ", Key.Key_Backspace)
    assert workspace.plan.text_of(dropped) == dropped.text
    workspace.undo()
    workspace.settle()
    assert workspace.plan.text_of(dropped) is None


def test_a_locked_edit_offers_the_way_through_and_undoes_as_one(page):
    workspace = page.workspace
    workspace.pin([part_with(page, "job12 ")])
    before = workspace.choices
    part = press(page, "job12 ", Key.Key_Delete)
    assert workspace.choices == before
    assert said(page) == f"#{part.number} is among the protected recent responses."
    page.findChild(Toast).offer.click()
    workspace.settle()
    assert workspace.plan.text_of(part) is None
    workspace.undo()
    assert workspace.choices == before
    press(page, "Deploy it", Key.Key_X)
    assert "always protected" in said(page)


def test_a_veto_shows_what_goes_in_its_place(page):
    workspace = page.workspace
    workspace.choose(workspace.choices.but(budget=Budget(share=0.8)), "budget")
    before = workspace.plan
    part = press(page, "job0 ", Key.Key_K)
    assert before.text_of(part) != workspace.plan.text_of(part) == part.text
    page.findChild(Toast).offer.click()
    assert workspace.selection
    assert all(workspace.plan.part_tokens[i] < before.part_tokens[i] for i in workspace.selection)


def test_a_cut_off_keeps_the_result_of_the_chosen_response(page):
    press(page, "Reply 3", Key.Key_Delete, Qt.KeyboardModifier.ShiftModifier)
    assert said(page).startswith(f"The copy ends after #{part_with(page, 'job3 ').number},")
    assert page.workspace.plan.text_of(part_with(page, "Reply 4")) is None


def test_a_rewrite_keeps_line_ends_and_a_call_must_stay_json(page):
    part = press(page, "Reply 1", Key.Key_R)
    dialog = page.findChild(RewriteDialog)
    QTest.keyClicks(dialog.text, "New ")
    dialog.apply.click()
    page.workspace.settle()
    assert page.workspace.plan.text_of(part) == f"New {part.text}"
    page.workspace.select([part_with(page, "run c2").index])
    trigger(page, "Rewrite")
    dialog = page.findChildren(RewriteDialog)[-1]
    QTest.keyClicks(dialog.text, "x")
    assert not dialog.apply.isEnabled()
    assert "valid JSON" in dialog.status.text()
    dialog.reject()


def test_a_suggested_secret_is_redacted_and_never_saved_even_in_a_later_note(page, qtbot):
    workspace = page.workspace
    trigger(page, "Redact")
    dialog = page.findChild(RedactDialog)
    dialog.is_pattern.setChecked(True)
    dialog.query.setText(r"job1\d")
    qtbot.waitUntil(lambda: dialog.count.text().startswith("Found 240 times, in 6 messages"))
    dialog.query.setText("(")
    qtbot.waitUntil(lambda: "not a regular expression" in dialog.count.text())
    assert not dialog.apply.isEnabled()
    dialog.query.clear()
    qtbot.waitUntil(lambda: dialog.list.topLevelItemCount() == 1)
    assert SECRET[8:-4] not in dialog.list.topLevelItem(0).text(VALUE)
    dialog.list.topLevelItem(0).setCheckState(WHAT, Qt.CheckState.Checked)
    with qtbot.waitSignal(dialog.accepted):
        dialog.apply.click()
    assert workspace.session.live[0].text == f"Deploy it with {MARK}"
    workspace.choose(workspace.choices.but(pins=(Pin(note=f"Use {SECRET}"),)), "pin")
    workspace.save_now()
    assert f"Use {MARK}" in choices_path(workspace.path).read_text()


def test_a_passage_is_redacted_everywhere_and_undo_brings_it_back(page, qtbot):
    workspace = page.workspace
    workspace.go_to_passage(Passage(part_with(page, "job2 "), 8, 23))
    trigger(page, "Redact everywhere")
    qtbot.waitUntil(lambda: said(page) is not None)
    assert said(page).startswith("1 value redacted, in 16 messages.")
    workspace.undo()
    workspace.settle()
    assert "compiled module" in part_with(page, "job2 ").text


def test_stages_move_by_key_and_by_drag_but_stay_in_their_pass(page):
    def names():
        page.workspace.settle()
        titles = [round_.stage.title for round_ in page.workspace.cascade.rounds]
        assert [item.text(NAME) for item in page.cascade.items] == titles
        return titles

    tree, (first, second, *rest) = page.cascade.tree, names()
    page.cascade.unfold(["whole", "older"])
    tree.setFocus()
    tree.setCurrentItem(page.cascade.items[0])
    QTest.keyClick(tree, Key.Key_Down, ALT)
    assert names() == [second, first, *rest]
    assert tree.currentItem().text(NAME) == first
    start, end = (tree.visualItemRect(page.cascade.items[n]).center() for n in (0, 6))
    drag(tree.viewport(), start, end)
    assert names() == [first, rest[0], second, *rest[1:]]


def test_another_strategy_is_named_with_a_way_back(page):
    workspace, stages = page.workspace, len(page.cascade.items)
    workspace.choose(workspace.choices.but(strategy=Strategy.TRIM_OLDEST), "strategy")
    workspace.settle()
    assert page.cascade.strategy.isVisible()
    assert len(page.cascade.items) == len(workspace.cascade.rounds) < stages
    page.cascade.to_cascade.click()
    workspace.settle()
    assert (page.cascade.strategy.isVisible(), len(page.cascade.items)) == (False, stages)


def test_a_saved_preset_appears_in_the_box(page):
    workspace, box = page.workspace, page.budget.preset
    mine = workspace.choices.with_setting("trim", "enabled", False)
    workspace.choose(mine, "settings")
    dialog = box.ask_name()
    dialog.name.setText("Gentle")
    dialog.save.click()
    assert box.currentText() == "Gentle"
    workspace.undo()
    assert box.currentText() == "Moderate"
    box.setCurrentText("Gentle")
    box.activated.emit(box.currentIndex())
    assert workspace.choices == mine


@pytest.mark.parametrize("changes", [{}, {"strategy": Strategy.CASCADE, "archive": True}])
def test_prune_writes_from_a_choices_file_what_the_window_exports(
    window, open_file, qtbot, tmp_path, changes
):
    source = FIXTURES / "version-1/session.json"
    page = open_file(source)
    workspace, toast = page.workspace, page.findChild(Toast)
    load_from(FIXTURES / "version-1/choices.json", workspace, toast)
    assert said(page) == "Loaded choices.json."
    workspace.choose(workspace.choices.but(budget=Budget(tokens=1), **changes), "budget")
    save_to(tmp_path / "mine.json", workspace, toast)
    dialog = window.export()
    dialog.export_button.click()
    qtbot.waitUntil(lambda: dialog.exported is not None, timeout=30_000)
    report = api.prune(source, choices=tmp_path / "mine.json", output=tmp_path / "cli.json")
    assert Path(report.output).read_bytes() == dialog.exported.path.read_bytes()
    assert MARK in weigh_file(dialog.exported.path).session.live[0].text
    dialog.close()


CRASHING = """
import sys
from pathlib import Path
from PySide6.QtCore import QCoreApplication, QTimer
from inspector.gui.state.place import Place
from inspector.gui.state.loaded import load
from inspector.gui.state.workspace import Workspace
from inspector.model.progress import no_progress
from tests.store.support import choices_path

app = QCoreApplication()
workspace = Workspace(load(Place(Path(sys.argv[1])), no_progress))
workspace.pin([workspace.session.live[1]])
watch = QTimer(interval=20)
watch.timeout.connect(lambda: choices_path(workspace.path).exists() and print(flush=True))
watch.start()
QTimer.singleShot(30_000, app.quit)
app.exec()
"""


def test_choices_survive_a_killed_process():
    source = FIXTURES / "version-1/session.json"
    command = [sys.executable, "-c", CRASHING, source]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.kill()
    [pin] = saved_choices(source).pins
    assert pin.anchors[0].digest == weigh_file(source).session.live[1].digest
