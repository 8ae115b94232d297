"""The Replay and Strategies tabs."""

import pytest
from PySide6.QtCore import Qt

from inspector.engine.opened_file import open_file
from inspector.gui.strategies.model import NAMES, SIZE
from inspector.pruning.session_choices import Budget, Strategy
from tests.support import SAMPLES


@pytest.fixture
def show(page, qtbot):
    def run(panel):
        page.tabs.setCurrentWidget(panel)
        qtbot.waitUntil(lambda: panel.is_settled, timeout=60_000)
        return panel

    return run


def test_replay_starts_on_a_window_that_shows_something_and_says_so(page, show, qtbot):
    page.workspace.choose(page.workspace.choices.but(window=1_000_000), "window")
    assert not page.replay.is_settled
    panel = show(page.replay)
    report = panel.plot.report
    assert "never passed 80% of its 1M window, so this is a smaller one" in panel.status.text()
    assert panel.window_tokens.value() == report.window < report.recorded.peak_tokens
    assert len(panel.plot.batches.data) == report.pruned.compactions > 0
    assert list(panel.plot.pruned.yData) == [request.pruned_tokens for request in report.requests]

    panel.aggressiveness.setValue(20)
    assert show(panel).plot.report.pruned.compactions > report.pruned.compactions
    panel.own_window.click()
    assert show(panel).plot.report.pruned.compactions == 0
    assert not panel.own_window.isVisible()


def test_replay_follows_a_file_that_changes(page, show, settle):
    before = len(show(page.replay).plot.report.requests)
    page.workspace.take_file(open_file(SAMPLES / "pi-incident.jsonl"))
    settle()
    assert len(show(page.replay).plot.report.requests) == len(page.workspace.session.responses)
    assert len(page.workspace.session.responses) != before


def test_the_keys_walk_the_requests_and_select_one(page, show, qtbot):
    panel = show(page.replay)
    qtbot.keyClick(panel.plot, Qt.Key.Key_Right)
    qtbot.keyClick(panel.plot, Qt.Key.Key_Right)
    assert panel.status.text().startswith("Request 2,")
    qtbot.keyClick(panel.plot, Qt.Key.Key_Return)
    assert page.workspace.current == panel.plot.report.requests[1].message - 1


def test_a_strategy_is_applied_at_the_size_shown_and_can_be_undone(
    page, show, settle, qtmodeltester
):
    panel, workspace = show(page.strategies), page.workspace
    qtmodeltester.check(panel.rows)
    assert not panel.apply_button.isEnabled()
    for row, outcome in list(enumerate(panel.rows.outcomes))[1:5]:
        panel.table.selectRow(row)
        panel.apply_button.click()
        settle()
        assert workspace.choices.strategy is outcome.strategy
        assert workspace.plan.tokens_after == outcome.tokens
        assert panel.is_settled
    while workspace.engine.undo_history.undo_name:
        workspace.undo()
    assert panel.rows.applied is workspace.choices.strategy is Strategy.CASCADE


def test_the_comparison_follows_the_budget_and_points_at_what_is_lost(page, show):
    panel, workspace = show(page.strategies), page.workspace
    size = panel.rows.index(1, SIZE).data()
    workspace.choose(workspace.choices.but(budget=Budget(share=0.3)), "budget")
    assert show(panel).rows.index(1, SIZE).data() != size
    cell = panel.rows.index(4, NAMES)
    panel.table.clicked.emit(cell)
    name, needed_by = next(iter(panel.rows.loss_at(cell).lost.items()))
    assert needed_by in workspace.selection
    assert name in cell.data(Qt.ItemDataRole.ToolTipRole)
