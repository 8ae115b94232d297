"""Export tells of likely secrets, and redacts them on request."""

import pytest

from inspector.gui.export import dialog as export_dialog
from tests.builders import ClaudeLog

SECRET = "ghp_" + "Zk3vQ9xW7bT2mN5cR8yL1dF4hJ6sA0pE2uGi"
WAIT = {"timeout": 60_000}


@pytest.fixture
def export_of(window, open_file, tmp_path):
    def run(prompt):
        open_file(ClaudeLog().user("a", prompt).assistant("b").saved(tmp_path))
        return window.export()

    return run


def copy_from(dialog, qtbot):
    dialog.export_button.click()
    qtbot.waitUntil(lambda: dialog.exported is not None, **WAIT)
    return dialog.exported.path.read_text()


def test_a_likely_secret_is_told_of_and_redacted_in_one_click(window, export_of, qtbot):
    dialog = export_of(f"Push it with {SECRET} please")
    assert "1 likely secret" in dialog.secrets.text.text()
    assert SECRET not in dialog.secrets.text.text()
    dialog.secrets.redact.click()
    assert not dialog.export_button.isEnabled()
    qtbot.waitUntil(dialog.export_button.isEnabled, **WAIT)
    assert "1 value redacted" in dialog.facts.text()
    copy = copy_from(dialog, qtbot)
    assert ("Push it with" in copy, SECRET in copy) == (True, False)
    dialog.accept()
    assert not window.export().secrets.isVisible()


def test_a_session_without_one_gets_no_offer(export_of):
    assert not export_of("Push it please").secrets.isVisible()


def test_a_slow_search_is_not_outrun_by_the_export(export_of, qtbot, monkeypatch):
    monkeypatch.setattr(export_dialog, "_QUICKLY_SEARCHED_PARTS", 0)
    dialog = export_of(f"Push it with {SECRET} please")
    dialog.export_button.click()
    assert (dialog.secrets.isVisible(), dialog.progress.isVisible()) == (True, False)
    assert SECRET in copy_from(dialog, qtbot)
