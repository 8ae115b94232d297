"""Export tells of likely secrets, and redacts them on request."""

import threading
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from inspector.gui.export import secrets
from inspector.gui.state.worker import is_any_at_work
from tests.builders import ClaudeLog

SECRET = "ghp_" + "Zk3vQ9xW7bT2mN5cR8yL1dF4hJ6sA0pE2uGi"
WAIT = {"timeout": 60_000}


@pytest.fixture
def export_of(window, open_file, tmp_path):
    def run(prompt):
        open_file(ClaudeLog().user("a", prompt).assistant("b").saved(tmp_path))
        return window.export()

    return run


@pytest.fixture
def search_may_end(monkeypatch):
    """Holds the search back until it is set."""
    may_end, search = threading.Event(), secrets.likely_secrets
    may_end.has_begun = threading.Event()

    def held(*arguments):
        may_end.has_begun.set()
        may_end.wait(60)
        return search(*arguments)

    monkeypatch.setattr(secrets, "likely_secrets", held)
    yield may_end
    may_end.set()


def searched(dialog, qtbot):
    qtbot.waitUntil(lambda: not dialog.secrets.is_searching, **WAIT)
    return dialog


def copy_from(dialog, qtbot):
    dialog.export_button.click()
    qtbot.waitUntil(lambda: dialog.exported is not None, **WAIT)
    return dialog.exported.path.read_text()


def test_a_likely_secret_is_told_of_and_redacted_in_one_click(window, export_of, qtbot):
    dialog = searched(export_of(f"Push it with {SECRET} please"), qtbot)
    assert "1 likely secret" in dialog.secrets.text.text()
    assert SECRET not in dialog.secrets.text.text()
    dialog.secrets.redact.click()
    assert not dialog.export_button.isEnabled()
    qtbot.waitUntil(dialog.export_button.isEnabled, **WAIT)
    assert "1 value redacted" in dialog.facts.text()
    copy = copy_from(dialog, qtbot)
    assert ("Push it with" in copy, SECRET in copy) == (True, False)
    dialog.accept()
    assert not searched(window.export(), qtbot).secrets.isVisible()


def test_a_session_without_one_gets_no_offer(export_of, qtbot):
    assert not searched(export_of("Push it please"), qtbot).secrets.isVisible()


def test_a_slow_search_is_not_outrun_by_the_export(export_of, qtbot, search_may_end):
    dialog = export_of(f"Push it with {SECRET} please")
    dialog.export_button.click()
    assert (dialog.secrets.isVisible(), dialog.progress.isVisible()) == (False, True)
    search_may_end.set()
    searched(dialog, qtbot)
    assert (dialog.secrets.isVisible(), dialog.progress.isVisible()) == (True, False)
    assert dialog.exported is None
    assert SECRET in copy_from(dialog, qtbot)


def test_an_export_goes_on_by_itself_once_nothing_is_found(export_of, qtbot, search_may_end):
    dialog = export_of("Push it please")
    dialog.export_button.click()
    search_may_end.set()
    qtbot.waitUntil(lambda: dialog.exported is not None, **WAIT)


def test_a_cancelled_export_shows_no_outcome(window, export_of, qtbot, monkeypatch):
    dialog = searched(export_of("Push it please"), qtbot)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)

    def endless(*arguments, progress, **options):
        while True:
            progress("Writing", 0)

    monkeypatch.setattr(window.page.workspace.engine, "export", endless)
    dialog.export_button.click()
    dialog.reject()
    qtbot.waitUntil(lambda: not is_any_at_work(), **WAIT)
    assert (dialog.exported, dialog.error.text()) == (None, "")


def test_cancelling_neither_waits_for_the_search_nor_exports(export_of, qtbot, search_may_end):
    dialog = export_of("Push it please")
    target = Path(dialog.path.text())
    dialog.export_button.click()
    qtbot.waitUntil(search_may_end.has_begun.is_set, **WAIT)
    dialog.reject()
    assert is_any_at_work()
    search_may_end.set()
    qtbot.waitUntil(lambda: not is_any_at_work(), **WAIT)
    assert not target.exists()
