"""Making, editing and removing summaries in the window."""

import re

import pytest
from PySide6.QtCore import Qt, QThread

from inspector.engine.derived import with_redactions
from inspector.gui.summaries.dialog import SummaryDialog
from inspector.pruning.presets import FRESH
from tests.builders import ClaudeLog, call, log_lines, result
from tests.summariser_stand_in import SILENCE, completion, refusal, stand_in

PROMPT = "Keep\r\nthe no-break\xa0space."


@pytest.fixture
def page(open_file, tmp_path):
    log = ClaudeLog().user("Task")
    for n in range(12):
        log.assistant(f"a{n}", call(f"c{n}"))
        log.user(f"r{n}", result(f"c{n}", f"{log_lines(30)}\nbuilt target_{n}"))
        if n == 1:
            log.user("prompt", PROMPT)
    return open_file(log.assistant("End").saved(tmp_path))


@pytest.fixture
def summarise(page, window, qtbot):
    def run(indices):
        page.workspace.select(indices)
        with qtbot.waitActive(window):
            window.activateWindow()
        shift = Qt.KeyboardModifier.NoModifier if indices else Qt.KeyboardModifier.ShiftModifier
        qtbot.keyClick(page.timeline.view, Qt.Key.Key_U, shift)
        return next(d for d in page.findChildren(SummaryDialog) if d.isVisible())

    return run


@pytest.fixture
def server():
    with stand_in() as server:
        yield server


def ask(dialog, server):
    dialog.by_model.setChecked(True)
    dialog.form.writer.setCurrentText("A server that you name")
    dialog.form.url.setText(server.url)
    dialog.form.model.setText("small")
    dialog.form.write_button.click()


def test_a_range_becomes_one_undoable_summary_and_its_pins_stay(page, summarise, settle):
    workspace, parts = page.workspace, page.workspace.session.parts
    workspace.pin([parts[4]])
    dialog = summarise(range(7))
    assert dialog.scope.currentText() == "The selection, #1 to #8"
    assert "replaces 5 messages" in dialog.facts.text()
    assert "leaves 3 messages in place: 1 protected, 2 pinned." in dialog.facts.text()
    dialog.use_button.click()
    settle()
    assert PROMPT in workspace.plan.note.text
    gone = [cut.part for cut in workspace.plan.cuts if cut.stage.name == "manual"]
    assert gone == [1, 2, 5, 6, 7]
    workspace.undo()
    assert (workspace.choices.summaries, len(workspace.choices.pins)) == ((), 1)


def test_dropped_identifiers_follow_the_text_and_can_be_put_back(summarise, qtbot):
    dialog = summarise(range(1, 5))
    assert dialog.dropped.names == ["target_0", "target_1"]
    qtbot.keyClicks(dialog.editor, "Built target_0 ")
    qtbot.waitUntil(lambda: dialog.dropped.names == ["target_1"])
    dialog.dropped.table.selectRow(0)
    assert dialog.span.text.textCursor().selectedText() == "target_1"
    dialog.dropped.add_button.click()
    qtbot.waitUntil(lambda: dialog.dropped.heading.text() == "Drops no identifier")
    dialog.reject()
    assert dialog.isVisible()
    assert dialog.cancel_button.text() == "Discard it"
    dialog.reject()
    assert not dialog.isVisible()


def test_a_summary_is_reopened_edited_and_removed(page, summarise, qtbot):
    workspace = page.workspace
    summarise([6, 7]).use_button.click()
    summarise([1, 2]).use_button.click()
    first, second = workspace.choices.summaries
    assert ("c0" in first.text, "c2" in second.text) == (True, True)
    dialog = summarise([7])
    assert dialog.editor.text() == second.text
    qtbot.keyClicks(dialog.editor, "Mine. ")
    dialog.use_button.click()
    assert [s.text for s in workspace.choices.summaries] == [first.text, f"Mine. {second.text}"]
    dialog = summarise(range(1, 5))
    assert "2 in another summary" in dialog.facts.text()
    dialog.scope.setCurrentText("Your summary of #7 to #8")
    dialog.remove_button.click()
    assert workspace.choices.summaries == (first,)


def test_the_cascades_summary_can_be_taken_over(page, summarise, settle):
    workspace = page.workspace
    workspace.choose(FRESH.choices, "preset")
    dialog = summarise([])
    assert dialog.scope.currentText().startswith("What the cascade summarises")
    assert PROMPT in dialog.editor.text()
    assert PROMPT in workspace.plan.note.text
    dropped = {cut.part for cut in workspace.plan.cuts}
    dialog.use_button.click()
    settle()
    assert {cut.part for cut in workspace.plan.cuts if cut.stage.name == "manual"} == dropped


def test_protected_messages_cannot_be_summarised(page, summarise):
    dialog = summarise([page.workspace.session.live[-1].index])
    assert "nothing here that a summary may replace" in dialog.facts.text()
    assert not dialog.use_button.isEnabled()


def test_a_model_writes_on_request_and_its_endpoint_is_remembered(
    page, summarise, server, qtbot, monkeypatch
):
    monkeypatch.setenv("SUMMARY_KEY", "synthetic-key")
    server.answer = lambda body: completion("Built <b>both</b>.")
    dialog = summarise(range(1, 5))
    quoted = dialog.editor.text()
    dialog.form.key_variable.setText("SUMMARY_KEY")
    ask(dialog, server)
    qtbot.waitUntil(dialog.use_button.isEnabled, timeout=30_000)
    dialog.quoted.setChecked(True)
    assert dialog.editor.text() == quoted
    dialog.by_model.setChecked(True)
    dialog.use_button.click()
    [summary] = page.workspace.choices.summaries
    assert (summary.text, summary.written_by) == ("Built <b>both</b>.", "small")
    dialog = summarise([1])
    assert dialog.by_model.isChecked()
    assert (dialog.form.url.text(), dialog.form.key_variable.text()) == (server.url, "SUMMARY_KEY")
    assert len(server.bodies) == 1
    qtbot.keyClicks(dialog.form.url, "2")
    assert dialog.form.key_variable.text() == ""


def test_the_sessions_own_agent_is_offered_and_is_asked_only_on_request(
    page, summarise, qtbot, tmp_path, monkeypatch
):
    program, heard = tmp_path / "claude", tmp_path / "heard"
    program.write_text(f"""#!/bin/sh\n/bin/cat >{heard}\necho '{{"result": "Built both."}}'\n""")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    dialog = summarise(range(1, 5))
    dialog.by_model.setChecked(True)
    assert "through Claude Code to its provider" in dialog.form.status.text()
    assert not dialog.form.url.isVisible()
    assert not heard.exists()

    dialog.form.write_button.click()
    qtbot.waitUntil(dialog.use_button.isEnabled, timeout=30_000)
    dialog.use_button.click()

    [summary] = page.workspace.choices.summaries
    assert (summary.text, summary.written_by) == ("Built both.", "Claude Code")
    assert "built target_0" in heard.read_text()


def test_a_redacted_value_is_not_sent(page, summarise, server, qtbot):
    workspace = page.workspace
    redacted = with_redactions(workspace.derived.cleaner, workspace.choices, ["target_0"])
    workspace.choose(redacted, "redact")
    dialog = summarise(range(1, 5))
    ask(dialog, server)
    qtbot.waitUntil(dialog.use_button.isEnabled, timeout=30_000)
    assert re.findall(r"target_\d", server.sent[0]) == ["target_1"]


def test_a_failure_or_a_stop_leaves_everything_as_it_was(page, summarise, server, qtbot):
    before = page.workspace.choices
    dialog = summarise(range(1, 5))
    dialog.by_model.setChecked(True)
    qtbot.keyClicks(dialog.editor, "Draft")
    server.answer = lambda body: refusal(404, "no such model")
    ask(dialog, server)
    qtbot.waitUntil(lambda: "no such model" in dialog.form.status.text(), timeout=30_000)
    server.answer = lambda body: SILENCE
    ask(dialog, server)
    qtbot.waitUntil(lambda: len(server.bodies) == 2, timeout=30_000)
    dialog.form.write_button.click()
    qtbot.waitUntil(server.hung_up.is_set, timeout=20_000)
    assert (dialog.editor.text(), page.workspace.choices) == ("Draft", before)


def test_closing_the_window_ends_a_request(page, window, summarise, server, qtbot, qapp):
    server.answer = lambda body: SILENCE
    ask(summarise(range(1, 5)), server)
    qtbot.waitUntil(lambda: bool(server.bodies), timeout=30_000)
    threads = qapp.findChildren(QThread)
    assert any(thread.isRunning() for thread in threads)
    window.close()
    assert not any(thread.isRunning() for thread in threads)
    assert server.hung_up.wait(20)
