"""A large session shows at once with estimated sizes, which are refined in place."""

import threading

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel

from inspector.engine import open_session as engine
from inspector.engine.opened_file import weigh_file
from inspector.errors import InspectorError
from inspector.gui.cascade.stage_tree import NAME, SAVING
from inspector.gui.state import loaded
from inspector.gui.state.place import Place
from inspector.model.progress import no_progress
from inspector.pruning.choices.protection import Lock
from inspector.pruning.presets import MODERATE
from tests.store.support import save_choices
from tests.support import LONG_RUN


@pytest.fixture
def may_count(monkeypatch):
    """Makes any session large, and holds its count back until this is set."""
    gate, weigh = threading.Event(), engine.weigh_for_pruning

    def held(session, progress):
        while not gate.wait(0.01):
            progress("Counting tokens", 0.5)
        return weigh(session, progress)

    monkeypatch.setattr(engine, "LEAST_ESTIMATED_TOKENS", 0)
    monkeypatch.setattr(engine, "weigh_for_pruning", held)
    return gate


@pytest.fixture
def estimated(window, qtbot, may_count):
    window.open_path(LONG_RUN)
    qtbot.waitUntil(lambda: window.page is not None, timeout=30_000)
    qtbot.waitUntil(lambda: "Counting tokens, 50%" in window.page.notices.line.text())
    return window.page


def test_an_estimate_is_refined_under_the_users_view_selection_and_pins(
    window, estimated, may_count, qtbot, settle
):
    workspace, view, exact = estimated.workspace, estimated.timeline.view, weigh_file(LONG_RUN)
    assert workspace.weights.tokens != exact.tokens
    assert workspace.weights.total == pytest.approx(exact.total, rel=0.1)
    assert not workspace.is_settled
    assert not estimated.budget.isEnabled()
    live = workspace.session.live
    part = max(live[len(live) // 3 : len(live) // 2], key=lambda part: len(part.text))
    workspace.select([part.index])
    workspace.pin([part])
    view.show_range(view.content.now.left[part.index], view.content.now.right[part.index])
    with qtbot.waitSignal(window.tab_settled, timeout=30_000):
        may_count.set()
    assert workspace.pinned >= {part.index}
    settle()
    assert window.page is estimated
    assert workspace.weights.tokens == exact.tokens
    assert workspace.selection == {part.index}
    assert workspace.cascade.locks[part.index] is Lock.PINNED
    now = view.content.now
    shown = view.frame.left, view.frame.right
    assert shown == pytest.approx((now.left[part.index], now.right[part.index]))
    assert estimated.budget.isEnabled()
    qtbot.waitUntil(lambda: estimated.suggested.suggestions is not None)
    assert estimated.follower.updated_at is None


def test_the_panels_that_saw_an_estimate_take_up_the_exact_sizes(
    estimated, may_count, qtbot, settle
):
    for tabs in reversed(estimated.arrangement.tabs.values()):
        for position in range(tabs.count()):
            tabs.setCurrentIndex(position)
    assert estimated.problems.summary.text() == "Looking…"
    estimated.go_to(estimated.strategies)
    qtbot.waitUntil(lambda: estimated.strategies.is_settled, timeout=30_000)
    outdated = []
    estimated.workspace.counted.connect(
        lambda: outdated.append(not estimated.strategies.is_settled)
    )
    may_count.set()
    settle()
    assert outdated == [True]
    assert estimated.problems.summary.text() == "No problems found in this session."


def test_the_stages_are_listed_and_can_be_switched_while_counting(estimated, may_count, settle):
    panel = estimated.cascade
    noise, *_, last = panel.groups.values()
    assert (noise.text(SAVING), last.text(SAVING)) == ("counting…", "off")
    panel.tree.setCurrentItem(panel.items[1])
    panel.items[0].setCheckState(NAME, Qt.CheckState.Unchecked)
    may_count.set()
    settle()
    assert [item.text(SAVING)[0] for item in (noise, *panel.items[:2])] == ["−", "o", "−"]


def test_an_export_waits_for_the_exact_plan_behind_a_notice(window, estimated, may_count):
    seen = []

    def release():
        shown = (label.text() for label in window.findChildren(QLabel) if label.isVisible())
        seen.append("Bringing the plan up to date" in shown)
        may_count.set()

    QTimer.singleShot(0, release)
    dialog = window.export()
    assert seen == [True]
    assert dialog.figure.text().startswith(f"{weigh_file(LONG_RUN).total:,} →")
    assert estimated.workspace.plan.cuts
    dialog.reject()


def test_a_count_that_fails_shows_its_reason(window, estimated, may_count, monkeypatch, qtbot):
    def fail(*arguments):
        raise InspectorError("The vocabulary is damaged.")

    monkeypatch.setattr(engine, "derive", fail)
    with qtbot.waitSignal(window.tab_settled, timeout=30_000):
        may_count.set()
    assert window.page is None
    assert str(window.tab.error) == "The vocabulary is damaged."
    assert not window.export_action.isEnabled()


def test_closing_the_tab_ends_the_count(window, estimated):
    window.close_tab()
    assert not window.session_tabs
    assert estimated.workspace.is_estimate


def test_no_estimate_shows_what_the_saved_choices_change(monkeypatch):
    monkeypatch.setattr(engine, "LEAST_ESTIMATED_TOKENS", 0)
    assert loaded.load(Place(LONG_RUN), no_progress).engine.is_estimate
    save_choices(LONG_RUN, MODERATE.choices.but(repairs=("any",)), 0)
    assert not loaded.load(Place(LONG_RUN), no_progress).engine.is_estimate
