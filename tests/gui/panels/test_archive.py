"""The Archive tab, and what the export dialog says about the archive and the source."""

import shlex

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from inspector.api import archive as archives
from inspector.engine.opened_file import weigh_file
from inspector.store.archive.folder import archive_path
from tests.store.archive.sessions import agent_session, archive_of, output, pruned


@pytest.fixture
def source(tmp_path):
    (project := tmp_path / "my project").mkdir()
    return agent_session(tmp_path / "logs", project, "apple")


@pytest.fixture
def shown(open_file, qtbot):
    def show(path):
        page = open_file(path)
        page.tabs.setCurrentWidget(page.archive)
        settled(qtbot, page.archive)
        return page.archive

    return show


def settled(qtbot, panel):
    panel.refresh()
    qtbot.waitUntil(lambda: panel.browser.is_settled, timeout=30_000)


def finish(dialog, qtbot):
    dialog.export_button.click()
    qtbot.waitUntil(lambda: dialog.exported is not None, timeout=60_000)
    return dialog.exported.path


def said(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def test_an_export_fills_the_tab_which_is_searched_and_follows_the_log(
    window, shown, source, qtbot
):
    panel = shown(source)
    assert "Nothing is archived yet" in said(panel)
    copy = finish(dialog := window.export(), qtbot)
    dialog.accept()
    settled(qtbot, panel)
    browser = panel.browser
    panel.query.setText("apple1")
    qtbot.waitUntil(lambda: browser.lists.tabText(0) == "Matches (1)", timeout=30_000)
    assert [s.cursor.selectedText() for s in browser.reader.text.extraSelections()] == ["apple1"]
    browser.reader.copy.click()
    assert QApplication.clipboard().text() == output("apple", 1)
    archives.retrieve("<b>apple0", archive=archive_of(copy))
    settled(qtbot, panel)
    browser.lists.setCurrentWidget(browser.log)
    assert (browser.log.topLevelItemCount(), browser.log.topLevelItem(0).text(1)) == (
        1,
        "<b>apple0",
    )
    assert len(archives.archive_log(archive_of(copy))) == 1


def test_a_copy_shows_its_archive_which_is_purged_only_when_confirmed(shown, source, qtbot):
    panel = shown(pruned(source))
    assert panel.browser.matches.topLevelItemCount() > 0
    for answer, left in (("Cancel", 1), ("Purge", 0)):
        panel.purge.click()
        box = next(box for box in panel.findChildren(QMessageBox) if box.isVisible())
        next(button for button in box.buttons() if answer in button.text()).click()
        assert len(archives.list_archives()) == left
    assert "Nothing is archived yet" in said(panel)


def test_a_damaged_archive_says_so(shown, source):
    archive_path(archive_of(pruned(source))).write_bytes(b"not a database" * 99)
    assert "not a database" in shown(source).browser.reader.text.toPlainText()


def test_the_switch_changes_the_preview(window, shown, source, settle):
    panel = shown(source)
    panel.switch.click()
    settle()
    assert not archives.is_archiving()
    assert "--archive" not in window.page.workspace.plan.note.text
    assert "switched off" in said(panel)


@pytest.mark.parametrize("where", ["in the dialog", "in another program"])
def test_an_export_without_archive_is_as_previewed(where, window, open_file, source, qtbot):
    open_file(source)
    archives.set_archiving(where == "in the dialog")
    dialog = window.export()
    if where == "in the dialog":
        dialog.archive.click()
    figure = dialog.figure.text()
    copy = finish(dialog, qtbot)
    assert f"→ {weigh_file(copy).total:,} tokens" in figure
    assert ("--archive" in copy.read_text(), archives.list_archives()) == (False, [])


def test_a_source_that_has_grown_is_pointed_out(window, open_file, source):
    open_file(source)
    dialog = window.export()
    assert "has changed" not in said(dialog)
    dialog.reject()
    source.write_bytes(source.read_bytes() + b"\n")
    assert "has changed" in said(window.export())


def test_two_presses_of_enter_give_the_command_that_resumes(
    window, open_file, source, qtbot, tmp_path
):
    open_file(source)
    dialog = window.export()
    qtbot.waitUntil(lambda: QApplication.activeWindow() is dialog)
    qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: dialog.exported is not None, timeout=60_000)
    copy = dialog.exported.path
    qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    words = shlex.split(QApplication.clipboard().text())
    assert words == ["cd", str(tmp_path / "my project"), "&&", "claude", "--resume", str(copy)]
