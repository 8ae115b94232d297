"""The Pins tab says where each pin comes from, and follows changes made outside the window."""

import subprocess
import sys

import pytest
from PySide6.QtCore import Qt

from inspector import api
from inspector.gui.pins.dialogs import NoteDialog
from inspector.pruning.choices.pins import Pin
from tests.cli.test_pin import listed, session_in
from tests.cli.test_session_names import in_database
from tests.store.archive.sessions import chat, pruned
from tests.support import ROOT

COMMAND = (sys.executable, "-m", "inspector")


@pytest.fixture
def source(tmp_path):
    return session_in(tmp_path, "/home/dev/app", "first")


def origins(page):
    return {row.title: row.aside for row in page.keep.pins.rows}


def test_each_row_names_its_origin_and_another_process_shows_up(open_file, source, qtbot):
    copy = pruned(source, pins=[api.Keep(note="Earlier.")])
    page = open_file(copy)
    page.workspace.change_pins([Pin(note="Here.")], [], "pin")
    for flags in (("--note", "Typed."), ("--project", "--note", "Always.")):
        subprocess.run([*COMMAND, "pin", copy, *flags], cwd=ROOT, check=True, capture_output=True)
    qtbot.waitUntil(lambda: page.keep.count == 4 and page.workspace.is_settled, timeout=30_000)
    assert origins(page) == {
        "Always.": "the project",
        "Earlier.": "earlier export",
        "Here.": "this session",
        "Typed.": "command line",
    }
    assert all(note in page.workspace.plan.note.text for note in origins(page))
    page.workspace.undo()
    page.workspace.save_now()
    assert sorted(text for _, text in listed(copy)) == ["Always.", "Earlier.", "Typed."]


def test_a_standing_pin_is_added_moved_and_removed(open_file, source, qtbot, tmp_path):
    page, sibling = open_file(source), session_in(tmp_path, "/home/dev/app", "second")
    page.arrangement.bring_forward(page.keep)
    qtbot.keyClick(page.focusWidget(), Qt.Key.Key_N)
    dialog = page.findChild(NoteDialog)
    qtbot.keyClicks(dialog.text, "Ask Ops")
    dialog.standing.click()
    dialog.confirm.click()

    def choose(words):
        [row] = page.keep.pins.rows
        next(command for command in row.commands if words in command.text).run()

    assert listed(sibling) == [("project", "Ask Ops")]
    choose("this session only")
    assert (listed(sibling), origins(page)) == ([], {"Ask Ops": "this session"})
    choose("whole project")
    assert (len(listed(sibling)), origins(page)) == (1, {"Ask Ops": "the project"})
    choose("Remove")
    assert (listed(sibling), origins(page)) == ([], {})


def test_without_a_working_folder_no_pin_can_stand(open_file, tmp_path):
    page = open_file(chat(tmp_path / "a.json", "apple"))
    assert not NoteDialog(page, page.workspace).standing.isEnabled()


def test_the_window_opens_the_latest_session(throw_away_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    in_database(throw_away_home, monkeypatch)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    subprocess.run([*COMMAND, "latest", "--screenshot", "a.png"], check=True, capture_output=True)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
