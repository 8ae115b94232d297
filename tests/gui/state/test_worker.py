"""Background work: what is delivered, what is cancelled, and when it runs at all."""

import threading

import pytest
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from inspector.errors import InspectorError
from inspector.gui.state.worker import (
    Worker,
    close_workers,
    is_any_at_work,
    is_any_awaited,
    stop_workers,
)


class Walk:
    """Work of three steps, which has taken the first and goes on once it may."""

    def __init__(self):
        self.owner, self.steps, self.outcomes = QObject(), [], []
        self.worker = Worker(QObject(self.owner))
        self.begun, self.may_go_on, self.ended = (threading.Event() for _ in range(3))
        self.worker.start(self.work, self.outcomes.append, self.outcomes.append)
        self.begun.wait()

    def work(self, progress):
        try:
            for step in range(3):
                progress("Walking", step / 3)
                self.steps.append(step)
                self.begun.set()
                self.may_go_on.wait()
            return "walked"
        finally:
            self.ended.set()


@pytest.fixture
def walk(qapp):
    yield (walk := Walk())
    walk.may_go_on.set()
    stop_workers(walk.owner)


@pytest.fixture
def rest(qtbot):
    return lambda: qtbot.waitUntil(lambda: not is_any_at_work())


def test_cancelled_work_ends_at_its_next_step_and_delivers_nothing(walk, rest):
    walk.worker.cancel()
    walk.may_go_on.set()
    rest()
    assert (walk.steps, walk.outcomes, walk.worker.is_busy) == ([0], [], False)


def test_a_new_request_replaces_one_that_has_ended_unheard(walk, rest):
    walk.may_go_on.set()
    walk.ended.wait()
    walk.worker.start(lambda _: "later", walk.outcomes.append, walk.outcomes.append)
    rest()
    assert walk.outcomes == ["later"]


def test_deleting_the_owner_cancels_its_work(walk, rest, qapp):
    (dialog := walk.worker.parent()).deleteLater()
    qapp.sendPostedEvents(dialog, QEvent.Type.DeferredDelete)
    walk.may_go_on.set()
    rest()
    assert (walk.steps, walk.outcomes) == ([0], [])


def test_waiting_returns_once_the_outcome_is_delivered(walk):
    threading.Timer(0.2, walk.may_go_on.set).start()
    walk.worker.wait("Walking")
    assert (walk.steps, walk.outcomes) == ([0, 1, 2], ["walked"])


def test_a_long_wait_shows_a_notice_that_leaves_the_keyboard_where_it_is(window, walk):
    focus, seen = QApplication.focusWidget(), []

    def look():
        texts = [label.text() for label in window.findChildren(QLabel) if label.isVisible()]
        seen.extend(("Walking far" in texts, is_any_awaited(), QApplication.focusWidget()))
        walk.may_go_on.set()

    QTimer.singleShot(0, look)
    walk.worker.wait("Walking far")
    assert seen == [True, True, focus]
    assert (QApplication.activeWindow(), is_any_awaited()) == (window, False)


def test_of_a_stream_of_requests_only_the_last_runs(qapp):
    worker, ran, outcomes = Worker(_owner := QObject()), [], []
    for text in ("a", "ab", "abc"):
        worker.start(
            lambda _, text=text: ran.append(text), outcomes.append, pytest.fail, after_ms=60_000
        )
    worker.wait("Searching")
    assert (ran, outcomes) == (["abc"], [None])


def test_a_bug_in_the_work_is_delivered_as_our_error(qapp):
    worker, errors = Worker(_owner := QObject()), []
    worker.start(lambda _: 1 / 0, pytest.fail, errors.append)
    worker.wait("Dividing")
    assert [type(error) for error in errors] == [InspectorError]


def test_work_for_a_hidden_panel_waits_until_it_shows(qtbot):
    qtbot.addWidget(panel := QWidget())
    worker, outcomes = Worker(panel, while_shown=True), []
    worker.start(lambda _: "shown", outcomes.append, pytest.fail)
    worker.wait("Working")
    assert (outcomes, worker.is_busy) == ([], True)
    panel.show()
    panel.hide()
    qtbot.waitUntil(lambda: not is_any_at_work())
    assert outcomes == []
    panel.show()
    worker.wait("Working")
    assert outcomes == ["shown"]


def test_work_that_is_asked_for_after_its_window_closed_never_runs(qapp):
    window, ran = QObject(), []
    worker = Worker(QObject(window))
    close_workers(window)
    worker.start(ran.append, ran.append, ran.append)
    worker.wait("Working")
    assert ran == []
