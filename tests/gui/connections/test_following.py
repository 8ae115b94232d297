"""The window on a connected session, with a stand-in for the agent."""

import json
import shutil
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from inspector.analysis.turns import turn_outline
from inspector.engine import OpenSession
from inspector.gui.connections.batch_window import BatchWindow
from inspector.gui.pins.keep_panel import pin_row
from inspector.gui.sessions.session_model import IS_RUNNING
from inspector.gui.state.fates import fate_of
from inspector.gui.state.place import Place
from inspector.gui.timeline.batch_marks import batch_marks
from inspector.gui.turns.selection import Verb, act_on_turns
from inspector.live.agents.codex import plugin as codex
from inspector.live.agents.gemini_cli import plugin as gemini_cli
from inspector.live.connected.plugin import Standing
from inspector.live.connections import connect, disconnect
from inspector.live.monitor import PolicySettings, save_policy
from inspector.model import Kind
from inspector.model.labels import compact_number
from inspector.pruning import PRESETS
from inspector.pruning.choices.edits import Edit, EditKind, place_of
from inspector.store.connected.records import record_of
from tests.gui.connections.conftest import work
from tests.gui.conversation.screen import screen_text
from tests.live.connected import opencode_stand_in
from tests.live.connected.claude_stand_in import StandIn
from tests.live.connected.test_batches import IMAGE, SECRET
from tests.live.connected.test_codex import Rollout
from tests.live.connected.test_gemini_cli import chat

__all__ = ["chat"]


def holding(page, words):
    return next(part for part in page.workspace.session.live if words in part.text)


def previewed(page):
    plan = page.workspace.plan
    texts = map(plan.text_of, plan.session.live)
    return sorted(filter(None, (*texts, *(added.text for added in plan.insertions))))


def in_agent(agent):
    return sorted(part.text for part in OpenSession.of_file(agent.file).session.live if part.text)


def marks_of(page):
    return batch_marks(page.timeline.scene, page.timeline.view.frame)[::-1]


def choose_preset(page, title):
    box = page.budget.preset
    box.setCurrentIndex(box.findText(title))
    box.activated.emit(box.currentIndex())


def test_the_preview_is_what_the_batch_does_whatever_the_preset(agent, open_file, settle, qtbot):
    agent.say(f"The key is {SECRET}.")
    work(agent, 1)
    page = open_file(agent.file)
    workspace = page.workspace
    choose_preset(page, "Light")
    settle()
    as_export = previewed(page)
    assert "only shapes an export" in page.notices.line.text()
    page.head.offer.click()
    keep = Edit(kind=EditKind.KEEP, anchor=place_of(workspace.session, holding(page, "needle_2 ")))
    workspace.choose(workspace.choices.but(edits=(keep,)), "keep")
    workspace.pin([holding(page, "needle_1 ")])
    settle()
    workspace.choose(workspace.engine.redacting(lambda _: [SECRET])(lambda *_: None), "redaction")
    settle()
    qtbot.wait(1)

    agent.compact()

    assert page.budget.preset.currentText() == "Next batch"
    assert page.notices.line.text().startswith("Next batch: ")
    assert previewed(page) == in_agent(agent) != as_export
    assert [f"needle_{n} =" in agent.context for n in (1, 2, 3)] == [True, True, False]
    assert SECRET not in agent.context


def test_edits_of_turns_bind_the_batch(agent, open_file, settle, qtbot):
    page = open_file(agent.file)
    workspace = page.workspace
    for position, verb in ((0, Verb.KEEP), (1, Verb.DROP), (4, Verb.REDUCE)):
        act_on_turns(workspace, [turn_outline(workspace.session).turns[position]], verb)
        settle()
    qtbot.wait(1)

    agent.compact()

    assert workspace.engine.shows_batch
    assert previewed(page) == in_agent(agent)
    assert [f"needle_{n} =" in agent.context for n in (0, 4, 16, 20)] == [True, False, False, True]
    assert "Look into part 4." not in in_agent(agent)


def test_what_the_agent_cannot_cut_stays_in_the_preview_and_says_why(agent, open_file):
    agent.reply({"type": "text", "text": "I will look."})
    agent.call("Read", {"file_path": "a.png"}, [{"type": "text", "text": "Fine."}])
    agent.say([{"type": "text", "text": "See this."}, IMAGE])
    agent.attach("todo_reminder", "Think of the list. " * 200)
    work(agent, 4)
    page = open_file(agent.file)
    reason = fate_of(page.workspace, holding(page, "Think of the list.")).reason

    agent.compact()

    assert previewed(page) == in_agent(agent)
    assert "cannot take a cut here" in reason
    assert page.workspace.choices.edits == ()


def test_a_pin_is_saved_at_once_and_the_policy_never_is(agent, open_file, qtbot):
    save_policy(PolicySettings(preserve_recent=7))
    page = open_file(agent.file)
    assert page.keep.recent.value() == 7

    page.workspace.pin([holding(page, "needle_1 ")])
    qtbot.wait(1)

    saved = OpenSession.of_file(agent.file).saved.own
    assert len(saved.pins) == 1
    assert saved.but(pins=()) == PRESETS["moderate"].choices


def test_the_budget_and_an_export_leave_the_batch_alone(agent, window, open_file, settle):
    page = open_file(agent.file)
    batch = previewed(page)
    dialog = window.export()
    assert "mcp__" in "".join(batch)
    assert "mcp__" not in "".join(previewed(page))
    dialog.reject()
    settle()
    assert previewed(page) == batch

    page.budget.slider.setValue(40_000)
    settle()
    assert page.workspace.plan.budget == 40_000
    page.workspace.save_now()
    agent.compact()
    assert in_agent(agent) == batch


def test_pinning_all_that_is_suggested_stays_with_the_batch(agent, open_file, settle):
    agent.reply({"type": "text", "text": "Looking."})
    agent.call("Bash", {"command": "pytest"}, "FAILED test_a.py::test_total - KeyError: 'vat'")
    work(agent, 5)
    page = open_file(agent.file)
    page.workspace.pin_suggested()
    settle()
    page.workspace.save_now()

    agent.compact()

    assert page.workspace.choices.pins
    assert previewed(page) == in_agent(agent)
    assert page.workspace.choices.budget == PRESETS["moderate"].choices.budget


def test_pins_and_the_place_outlast_a_batch_which_shows_once(agent, open_file, catch_up, qtbot):
    page = open_file(agent.file)
    workspace = page.workspace
    workspace.pin([holding(page, "needle_1 ")])
    workspace.go_to(holding(page, "part 12.").index)
    qtbot.wait(1)
    for _ in range(2):
        agent.compact()
        agent.turn(f"After batch {agent.reads}.")
        work(agent, 3)
        catch_up()

    assert holding(page, "needle_1 ").index in workspace.pinned
    [pin] = workspace.choices.pins
    sent = sum(workspace.weights.tokens[index] for index in workspace.pinned)
    assert any(
        f"{compact_number(sent)} tokens" in line for line in pin_row(page, workspace, pin).hint
    )
    assert workspace.selected_parts == [holding(page, "part 12.")]
    assert "Look into part 12." in screen_text(page)
    following = [workspace.session.parts[past.before].text for past in workspace.link.past]
    assert following == ["After batch 24.", "After batch 40."]
    assert len(marks_of(page)) == len(workspace.session.compactions) == 2
    assert workspace.link.summaries == []
    assert not page.notices.warnings.text()
    assert "Connected · pruned" in page.head.chip.text()


def test_a_batch_that_cuts_what_is_being_read_keeps_the_place(agent, open_file, catch_up, qtbot):
    page = open_file(agent.file)
    page.workspace.go_to(holding(page, "needle_9 ").index)
    page.workspace.scroll_requested.emit(holding(page, "needle_9 ").index)
    qtbot.wait(1)
    agent.compact()
    catch_up()

    assert "needle_9 =" not in agent.context
    assert "Look into part 12." in screen_text(page)
    assert "Look into part 0." not in screen_text(page)


def test_a_batch_shows_what_it_cut_and_what_was_retrieved_since(agent, open_file, qtbot):
    agent.compact()
    agent.ask("retrieve", query="needle_2")
    work(agent, 4)
    agent.compact()
    work(agent, 1)
    page = open_file(agent.file)
    batches, shown = record_of("claude-code", agent.session).batches, []
    for mark in marks_of(page):
        point = mark.flag.center()
        assert page.timeline.view.hover_text(point)[0] == mark.batch.describe()
        QTest.mouseClick(
            page.timeline.view.viewport(), Qt.MouseButton.LeftButton, pos=point.toPoint()
        )
        [window] = page.findChildren(BatchWindow)
        browser = window.browser
        qtbot.waitUntil(lambda browser=browser: browser.is_settled, timeout=30_000)
        shown.append((browser.matches.topLevelItemCount(), browser.log.topLevelItemCount()))

    assert shown == [(len(batches[0].cut), 1), (len(batches[1].cut), 0)]
    agent.ask("retrieve", query="needle_25")
    qtbot.waitUntil(lambda: browser.log.topLevelItemCount() == 1, timeout=30_000)
    assert browser.log.topLevelItem(0).text(1) == "needle_25"


def test_a_session_in_a_database_is_fetched_when_its_agent_calls(
    window, programs, tmp_path, monkeypatch, qtbot
):
    agent, printed = opencode_stand_in.StandIn(tmp_path), tmp_path / "printed.json"
    (programs / "opencode").write_text(f"#!{sys.executable}\nprint(open({str(printed)!r}).read())")
    (programs / "opencode").chmod(0o755)
    monkeypatch.setenv("PATH", str(programs))
    connect("opencode")

    def work_and_call(turns):
        agent.work(turns)
        printed.write_text(json.dumps(agent.export))
        agent.plan()

    work_and_call(3)
    with qtbot.waitSignal(window.tab_settled, timeout=60_000):
        window.open_place(Place.in_database(("opencode", "export", agent.session), "Shop"))
    page = window.page
    assert page.workspace.engine.shows_batch
    work_and_call(5)
    qtbot.waitUntil(lambda: bool(page.workspace.session.compactions), timeout=60_000)

    assert [mark.batch.outcome for mark in marks_of(page)] == ["pruned"]
    assert (page.workspace.link.summaries, page.notices.warnings.text()) == ([], "")


def test_a_failure_is_told_and_the_summary_shows_once(agent, open_file, catch_up):
    page = open_file(agent.file)
    agent.compact(problem="Session Inspector <b>failed</b>.")
    catch_up()

    assert "Batch failed" in page.head.chip.text()
    assert "Session Inspector <b>failed</b>." in page.notices.warnings.text()
    assert "<b>" not in page.head.chip.toolTip()
    [past] = page.workspace.link.past
    assert [past.compaction] == page.workspace.link.summaries
    assert marks_of(page)[0].text.startswith("Summarised")
    assert past.batch.cut


def test_an_agent_that_keeps_its_summary_says_so_once_it_is_approved(
    open_file, tmp_path, monkeypatch, catch_up
):
    standings = [Standing(is_connected=True, awaits_approval=True)]
    monkeypatch.setattr(codex, "PLUGIN", replace(codex.PLUGIN, standing=lambda: standings[-1]))
    codex.PLUGIN.write_files()
    rollout = Rollout(tmp_path)
    rollout.call("The first output")
    page = open_file(rollout.file)
    assert "Awaiting approval" in page.head.chip.text()
    standings.append(Standing(is_connected=True))
    rollout.compact()
    rollout.start()
    catch_up()

    assert "Codex keeps its own summary" in page.notices.line.text()
    assert page.budget.preset.findText("Next batch") == -1
    assert [mark.batch.outcome for mark in marks_of(page)] == ["summarised"]


def test_a_pin_made_in_the_window_outlasts_gemini_clis_summary(
    chat, open_file, monkeypatch, catch_up, settle, qtbot
):
    plugin = replace(gemini_cli.PLUGIN, standing=lambda: Standing(is_connected=True))
    monkeypatch.setattr(gemini_cli, "PLUGIN", plugin)
    plugin.write_files()
    chat.call("a", "The first output")
    chat.call("b", "The second output")
    assert chat.note() == ""
    page = open_file(chat.file)
    assert "Gemini CLI keeps its own summary" in page.notices.line.text()
    assert (page.budget.preset.findText("Next batch"), marks_of(page)) == (-1, [])
    page.workspace.pin([holding(page, "first output")])
    settle()
    qtbot.wait(1)

    chat.compress()
    note = chat.note()
    catch_up()

    assert ("The first output" in note, "The second output" in note) == (True, False)
    assert "<state_snapshot>" in holding(page, "snapshot").text
    pinned = (page.workspace.session.parts[index] for index in page.workspace.pinned)
    assert ("The first output", False) in [(part.text, part.live) for part in pinned]
    assert [(mark.batch.outcome, mark.batch.pins) for mark in marks_of(page)] == [("summarised", 1)]
    assert page.workspace.link.followed.archive().retrieve("second").total_matches == 1


def test_a_small_session_is_not_promised_a_batch(agent, open_file):
    small = StandIn(agent.folder)
    small.turn("Hello", reads=1)
    small.ask("check", tokens=1000)

    assert "would save too little" in open_file(small.file).notices.line.text()


def test_disconnecting_brings_back_the_export_and_the_offer(agent, open_file, qtbot, settle):
    page = open_file(agent.file)
    assert (page.head.chip.isVisible(), page.head.offer.isVisible()) == (True, False)
    disconnect("claude-code")
    qtbot.waitUntil(page.head.offer.isVisible, timeout=30_000)
    settle()

    assert page.head.offer.text() == "Connect Claude Code…"
    assert not page.head.chip.isVisible()
    assert page.budget.preset.currentText() == "Moderate"
    assert page.notices.line.text().endswith("Export a copy to carry on.")


def test_a_backup_of_the_file_is_not_the_running_session(agent, open_file, tmp_path):
    page = open_file(shutil.copy(agent.file, tmp_path / "backup.jsonl"))

    assert not page.workspace.engine.shows_batch
    assert "has not run this session" in page.head.chip.toolTip()


@pytest.mark.parametrize("name", ["policy.json", "connected/*.json"])
def test_a_damaged_file_of_ours_is_named_and_the_session_opens(
    agent, open_file, throw_away_home, name
):
    save_policy(PolicySettings())
    [damaged] = throw_away_home.glob(f"**/session-inspector/{name}")
    damaged.write_text("{")
    page = open_file(agent.file)

    assert damaged.name in page.notices.warnings.text()
    assert any(part.kind is Kind.USER for part in page.workspace.session.live)


def test_only_running_sessions_are_marked_in_the_list(agent, window, qtbot):
    StandIn(agent.folder).turn("An idle session")
    rows = window.welcome.sessions.rows
    rows.look()

    def marked():
        return {
            row.stored.id: rows.index(n, 0).data(IS_RUNNING) for n, row in enumerate(rows.shown)
        }

    qtbot.waitUntil(lambda: sorted(marked().values()) == [False, True], timeout=30_000)
    assert marked()[agent.session]
