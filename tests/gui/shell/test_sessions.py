"""The first screen, tabs, subagents' runs and following a file."""

import json
import os
import sqlite3
import sys
from contextlib import closing

import pytest
from PySide6.QtCore import Qt, QThread

from inspector.gui.sessions.session_model import Column
from inspector.gui.state import follower
from inspector.store.window_settings import Preferences, load_settings
from tests.builders import ClaudeLog, assistant, call, result, user
from tests.formats.agents.full_sessions import claude_log
from tests.store.test_agent_sessions import put, with_sidechains
from tests.support import LONG_RUN, SAMPLES, as_lines

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def look(window, qtbot):
    def run():
        sessions = window.welcome.sessions
        qtbot.waitUntil(lambda: not sessions.rows.is_looking)
        sessions.rows.look()
        qtbot.waitUntil(lambda: not sessions.rows.is_looking)
        return sessions

    return run


@pytest.fixture
def three_sessions(throw_away_home):
    for number, (title, tokens) in enumerate(
        (("Fix <b>税金", 170_000), ("Add cart", 20_000), ("Fix cart", 90_000))
    ):
        log = ClaudeLog().user("a", title).user("long", "word " * tokens)
        log.assistant("b", usage=tokens)
        path = put(throw_away_home / f".claude/projects/app/{number}.jsonl", as_lines(log.records))
        os.utime(path, (1e9 + number, 1e9 + number))


@pytest.fixture
def catch_up(qtbot, monkeypatch):
    monkeypatch.setattr(follower, "_REST_PER_SECOND_OF_WORK", 0)

    def run(page):
        qtbot.waitUntil(lambda: page.workspace.is_settled, timeout=30_000)
        with qtbot.waitSignal(page.follower.changed, timeout=30_000):
            page.follower.poll()

    return run


def titles(sessions):
    return [row.title for row in sessions.rows.shown]


@pytest.mark.usefixtures("three_sessions")
def test_sessions_are_listed_sorted_searched_and_opened_by_keyboard(
    window, look, qtbot, qtmodeltester
):
    sessions = look()
    qtmodeltester.check(sessions.rows)
    assert titles(sessions) == ["Fix cart", "Add cart", "Fix <b>税金"]
    assert [sessions.rows.index(2, c).data() for c in (Column.PROJECT, Column.CONTEXT)] == [
        "app",
        "170k · 102%",
    ]
    assert "<b>" not in sessions.rows.index(2, 0).data(Qt.ItemDataRole.ToolTipRole)
    sessions.table.sortByColumn(Column.CONTEXT, Qt.SortOrder.DescendingOrder)
    qtbot.keyClicks(window.focusWidget(), "claude FIX")
    assert titles(sessions) == ["Fix <b>税金", "Fix cart"]
    qtbot.keyClick(sessions.search, Qt.Key.Key_Down)
    with qtbot.waitSignal(window.tab_settled, timeout=30_000):
        qtbot.keyClick(sessions.search, Qt.Key.Key_Return)
    assert (window.page.workspace.path.name, window.tabs.tabText(1)) == ("2.jsonl", "Fix cart")
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_T, CONTROL)
    assert (sessions.search.hasFocus(), len(window.session_tabs)) == (True, 1)


def test_asking_again_during_a_look_finds_what_that_look_missed(look, qtbot, qapp, request):
    rows = look().rows
    rows.look()
    # Its thread has ended, and the window has not yet heard.
    qapp.findChildren(QThread)[-1].wait()
    request.getfixturevalue("three_sessions")
    with qtbot.waitSignal(rows.finished):
        rows.look()
    assert len(rows.shown) == 3


def test_an_empty_list_says_why(look, request, qtbot):
    assert look().headline.text() == "No agent has left a session here yet"
    request.getfixturevalue("three_sessions")
    sessions = look()
    sessions.search.setText("nothing like it")
    qtbot.waitUntil(lambda: not sessions.rows.hits.is_searching, timeout=30_000)
    assert (sessions.headline.text(), sessions.headline.isVisible()) == ("No session matches", True)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for the agent is a script")
def test_a_session_in_a_database_opens_through_its_agent(
    window, look, qtbot, throw_away_home, monkeypatch
):
    with closing(sqlite3.connect(put(throw_away_home / "opencode/opencode.db", b""))) as db, db:
        db.execute("CREATE TABLE session (id, parent_id, title, directory, time_updated)")
        db.execute("INSERT INTO session VALUES ('ses_a', NULL, 'Cart', '/shop', 5000)")
    monkeypatch.setenv("PATH", str(throw_away_home))
    sessions = look()
    with qtbot.waitSignal(window.tab_settled, timeout=30_000):
        sessions.search.returnPressed.emit()
    assert "opencode is not on the PATH" in str(window.tab.error)
    script = (
        f"#!{sys.executable}\nimport sys\nassert sys.argv[1:] == ['export', 'ses_a']\n"
        f"sys.stdout.buffer.write(open({str(SAMPLES / 'opencode-incident.json')!r}, 'rb').read())"
    )
    put(throw_away_home / "opencode/opencode", script.encode()).chmod(0o700)
    monkeypatch.setenv("PATH", str(throw_away_home / "opencode"))
    with qtbot.waitSignal(window.tab_settled, timeout=30_000):
        window.reload()
    copy = window.page.workspace.path
    assert window.page.workspace.session.format == "opencode"
    window.close_action.trigger()
    assert (copy.exists(), load_settings(Preferences).recent_files) == (False, ())


def test_a_subagents_run_opens_from_the_result_of_its_call(window, open_file, qtbot, tmp_path):
    page = open_file(with_sidechains().saved(tmp_path))
    assert (page.subagents.text(), page.subagents.open_action.isEnabled()) == ("2 subagents", False)
    page.workspace.go_to(
        next(part.index for part in page.workspace.session.live if part.text == "B")
    )
    with qtbot.waitSignal(window.tab_settled, timeout=30_000):
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Return, CONTROL)
    assert [part.text for part in window.page.workspace.session.live] == ["Test it", "tested"]
    window.close_action.trigger()
    assert window.page is page


def test_lost_history_is_left_out_of_the_size_with_a_warning(open_file, tmp_path):
    log = ClaudeLog().user("carry on", parent="gone").assistant("done", usage=190_000)
    page = open_file(log.saved(tmp_path))
    assert page.workspace.plan.tokens_before == pytest.approx(20_000, abs=50)
    assert "history that is no longer there" in page.notices.warnings.text()


def test_the_gauge_and_the_notice_say_when_the_agent_compacts(open_file, tmp_path):
    page = open_file(claude_log(380_000, "claude-opus-5-6").saved(tmp_path))
    assert page.head.compaction.text() == "Claude Code compacts at 367k"
    page.head.show_details()
    assert page.head.gauge.bars.captions()[0].startswith(
        "Claude Code compacts at 367k: 104% of the way"
    )
    assert "Claude Code will compact this copy at once" in page.notices.line.text()


def test_a_run_whose_file_is_missing_says_where_it_was_sought(open_file, tmp_path):
    log = ClaudeLog().user("task").assistant("ask", call("a", "Agent"))
    page = open_file(
        log.user("b", result("a", "A"), toolUseResult={"agentId": "a1"}).saved(tmp_path)
    )
    page.workspace.go_to(1)
    page.subagents.open_action.trigger()
    assert "subagents/agent-a1.jsonl" in page.notices.warnings.text()
    page.notices.dismiss.click()
    assert not page.notices.warnings.isVisible()


def test_a_growing_file_keeps_the_users_work_and_announces_the_threshold(
    window, open_file, catch_up, qtbot, tmp_path
):
    data = LONG_RUN.read_bytes()
    path = put(tmp_path / "live.jsonl", data[: data.index(b"\n", 300_000) + 1])
    page = open_file(path)
    workspace, view = page.workspace, page.timeline.view
    parts = workspace.session.live
    workspace.pin([parts[20]])
    workspace.select([parts[30].index, parts[31].index])
    view.show_range(30_000, 40_000)
    pinned, selection = workspace.pinned, workspace.selection

    put(path, data[:500_000])
    with qtbot.assertNotEmitted(page.follower.threshold_passed):
        catch_up(page)
    assert len(workspace.session.live) == page.table.rows.rowCount() > len(parts)
    assert (workspace.pinned, workspace.selection) == (pinned, selection)
    assert (view.frame.left, view.frame.right) == pytest.approx((30_000, 40_000))
    assert (page.notices.warnings.text(), workspace.opened.has_changed()) == ("", False)

    window.tabs.show_tab(window.welcome)
    put(path, data)
    with qtbot.waitSignal(page.follower.threshold_passed, timeout=30_000):
        catch_up(page)
    assert (
        "Claude Code compacts at 200k, and the context has grown past 90%"
        in page.notices.warnings.text()
    )
    assert not window.tabs.tabIcon(1).isNull()
    workspace.undo()
    assert not workspace.pinned


def test_the_preview_holds_still_behind_a_dialog_or_when_following_is_off(
    window, open_file, qtbot, tmp_path
):
    log = ClaudeLog().user("a").assistant("b")
    page = open_file(log.saved(tmp_path))
    dialog = window.export()
    log.user("c").saved(tmp_path)
    with qtbot.assertNotEmitted(page.workspace.session_changed, wait=300):
        page.follower.poll()
    page.follow.trigger()
    dialog.reject()
    with qtbot.assertNotEmitted(page.workspace.session_changed, wait=1300):
        assert page.workspace.opened.has_changed()
    with qtbot.waitSignal(page.workspace.session_changed, timeout=30_000):
        window.reload()
    assert len(page.workspace.session.live) == 3


def test_the_agents_own_compaction_is_announced(open_file, catch_up, tmp_path):
    log = ClaudeLog().user("a").assistant("b")
    page = open_file(log.saved(tmp_path))
    log.boundary("c").user("So far", isCompactSummary=True).saved(tmp_path)
    catch_up(page)
    assert "has compacted its context" in page.notices.warnings.text()


def test_a_file_that_stays_unreadable_is_reported_until_it_mends(open_file, catch_up, tmp_path):
    path = put(tmp_path / "a.json", json.dumps([user("a"), assistant("b")], indent=1).encode())
    page = open_file(path)
    longer = json.dumps([user("a"), assistant("b"), user("c")], indent=1).encode()
    put(path, longer[:-9])
    catch_up(page)
    assert "cut off" in page.notices.warnings.text()
    assert len(page.workspace.session.live) == 2
    put(path, longer)
    catch_up(page)
    assert (page.notices.warnings.text(), len(page.workspace.session.live)) == ("", 3)
