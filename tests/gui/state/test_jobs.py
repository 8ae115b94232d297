"""A job heeds the window between its steps."""

import threading

import pytest
from PySide6.QtCore import QObject

from inspector.gui.state import job as jobs
from inspector.gui.state.job import Job, close_jobs, jobs_giving_way, stop_jobs

STEPS = ["Reading", "Replaying", "Counting"]


@pytest.fixture
def walk(qtbot):
    """A job that has begun its first step, and goes on once it may."""
    owner, begun, may_go_on, seen = QObject(), threading.Event(), threading.Event(), []

    def work(progress):
        for step in STEPS:
            progress(step, 0)
            seen.append(step)
            begun.set()
            may_go_on.wait()

    (job := Job(owner, work)).start()
    begun.wait()
    yield job, may_go_on, seen
    may_go_on.set()
    stop_jobs(owner)


def test_it_can_be_cancelled(walk):
    job, may_go_on, seen = walk
    job.cancel()
    may_go_on.set()
    job.wait()
    assert len(seen) == 1


def test_it_waits_for_the_end_of_a_repaint(walk, monkeypatch):
    job, may_go_on, seen = walk
    monkeypatch.setattr(jobs, "_LONGEST_WAIT_SECONDS", 60)
    with jobs_giving_way():
        may_go_on.set()
        assert not job.wait(50)
        assert len(seen) == 1
    job.wait()
    assert seen == STEPS


def test_a_job_that_is_asked_for_after_its_window_closed_never_runs(qtbot):
    window, ran = QObject(), []
    panel = QObject(window)
    close_jobs(window)
    (job := Job(panel, ran.append)).start()
    job.wait()
    assert ran == []
