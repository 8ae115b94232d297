"""Connecting from the window, with a stand-in for the agent's program."""

import pytest
from PySide6.QtWidgets import QPlainTextEdit, QPushButton, QScrollArea

from inspector.gui.connections.dialog import ConnectionsDialog
from inspector.live.agents import AGENTS
from inspector.live.connections import connection_of, plugin_for
from inspector.live.monitor import PolicySettings, saved_policies
from inspector.store.connected.settings import policy_path
from tests.live.connected.claude_stand_in import StandIn


@pytest.fixture
def opened_by(window, qtbot):
    def run(press):
        press()
        dialog = window.findChild(ConnectionsDialog)
        qtbot.waitUntil(lambda: bool(dialog.rows), timeout=30_000)
        assert dialog.isVisible()
        return dialog

    return run


@pytest.fixture
def press(qtbot):
    def run(row, button=None):
        with qtbot.waitSignal(row.changed, timeout=60_000):
            (button or row.button).click()

    return run


def test_it_lists_each_agent_and_connects_and_disconnects(window, opened_by, press):
    dialog = opened_by(window.welcome.connect_button.click)
    claude, pi = dialog.rows["claude-code"], dialog.rows["pi"]
    assert tuple(dialog.rows) == AGENTS
    assert (pi.state.text(), pi.button.isEnabled()) == ("○ Not installed", False)
    assert claude.state.text() == "○ Not connected"

    press(claude)
    assert connection_of("claude-code").connected
    assert claude.state.text() == "● Connected"
    assert claude.activity.text().startswith("It has not run yet.")
    assert "/reload-plugins" in claude.activity.text()
    press(claude)
    assert not connection_of("claude-code").connected
    log = dialog.show_log().findChild(QPlainTextEdit).toPlainText().splitlines()
    assert [line.split()[-1] for line in log] == ["installed.", "removed."]


def test_the_window_answers_while_it_connects_and_closing_loses_nothing(
    window, opened_by, programs, qtbot
):
    dialog = opened_by(window.commands.connect.trigger)
    row = dialog.rows["claude-code"]
    (programs / "hold").touch()
    (programs / "refusal").write_text("<b>No</b> marketplaces here")
    row.button.click()
    dialog.close()
    waiting = opened_by(window.commands.connect.trigger).rows["claude-code"].button.text()
    with qtbot.waitSignal(row.changed, timeout=60_000):
        (programs / "hold").unlink()

    assert (waiting, row.button.text()) == ("Connecting…", "Connect")
    assert "failed: <b>No</b> marketplaces here" in row.problem.text()


def test_an_unconnected_session_offers_it(tmp_path, open_file, opened_by, press):
    agent = StandIn(tmp_path)
    agent.turn("Hello")
    page = open_file(agent.file)
    row = opened_by(page.head.offer.click).rows["claude-code"]
    assert row.window().focusWidget() is row.button
    press(row)

    assert (page.head.chip.isVisible(), page.head.offer.isVisible()) == (True, False)


def test_a_button_shows_before_it_gets_the_focus(tmp_path, open_file, opened_by, monkeypatch):
    # Else Qt gives the focus to the first control, if the dialog becomes active in between.
    agent, shown = StandIn(tmp_path), []
    agent.turn("Hello")
    page = open_file(agent.file)
    monkeypatch.setattr(QPushButton, "setFocus", lambda button: shown.append(button.isVisible()))
    opened_by(page.head.offer.click)
    assert shown == [True]


def test_it_tells_the_last_batch_and_mends_a_plug_in(agent, open_file, opened_by, press):
    agent.compact()
    next(plugin_for("claude-code").folder.rglob("register.js")).unlink()
    page = open_file(agent.file)
    row = opened_by(page.head.chip.click).rows["claude-code"]
    assert "Pruned " in row.activity.text()
    assert "1 session running." in row.activity.text()
    assert "Connect it again." in row.problem.text()
    assert "Connect it again." in page.notices.warnings.text()

    press(row, row.again)
    assert (row.problem.isVisible(), row.again.isVisible()) == (False, False)
    assert not page.notices.warnings.text()


def test_five_agents_fit_a_small_screen(window, opened_by, qtbot):
    dialog = opened_by(window.commands.connect.trigger)
    dialog.resize(1060, 620)
    qtbot.wait(1)

    assert len(dialog.rows) == 5
    assert dialog.findChild(QScrollArea).verticalScrollBar().maximum() == 0


def test_the_policy_is_set_for_all_or_for_the_project(agent, open_file, opened_by, settle):
    page = open_file(agent.file)
    form = opened_by(page.head.chip.click).policy
    form.boxes["threshold"].setValue(80)
    form.scope.setCurrentIndex(1)
    form.scope.activated.emit(1)
    form.boxes["aggressiveness"].setValue(75)
    settle()

    assert saved_policies().user == PolicySettings(threshold=0.8)
    assert saved_policies().of_project(str(agent.folder)).aggressiveness == 0.75
    assert "at 50k tokens, a batch runs past 40k and prunes to about 10k." in form.sizes.text()
    assert (page.workspace.plan.budget, page.head.compaction.text()) == (10_000, "Prunes past 40k")
    form.reset.click()
    settle()
    assert (saved_policies().projects, page.workspace.plan.budget) == ({}, 20_000)


def test_a_policy_that_cannot_be_read_is_not_overwritten(agent, window, opened_by):
    policy_path().write_text("{")
    form = opened_by(window.commands.connect.trigger).policy
    form.boxes["threshold"].setValue(50)

    assert "The policy was not changed." in form.error.text()
    assert (policy_path().read_text(), form.boxes["threshold"].value()) == ("{", 90)
