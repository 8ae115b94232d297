import json
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from inspector import api
from inspector.engine import Phrase
from inspector.gui.sessions.session_list import SessionList
from inspector.gui.sessions.session_model import IS_UNDER_SOURCE, Column
from inspector.gui.state.worker import close_workers, is_any_at_work
from tests.builders import ClaudeLog
from tests.formats.lists.test_pydantic_ai import rovo_context
from tests.gui.gestures import LEFT, PLAIN
from tests.store.test_agent_sessions import put
from tests.support import LONG_RUN, as_lines


@pytest.fixture
def folder(throw_away_home):
    folder = throw_away_home / ".claude/projects/app"
    replies = {"Tax": ("The <b>rounding\nrule</b> was off", 9000), "Cart": ("Done", None)}
    for number, (title, (reply, usage)) in enumerate({**replies, "Login": ("Ok", 900)}.items()):
        log = (
            ClaudeLog().user("a", title).assistant("b", reply, **{"usage": usage} if usage else {})
        )
        os.utime(put(folder / f"{title}.jsonl", as_lines(log.records)), (1e9, 1e9 + number))
    return folder


@pytest.fixture
def listed(window, qtbot):
    def run(sessions=window.welcome.sessions):
        with qtbot.waitSignal(sessions.rows.finished, timeout=30_000):
            sessions.rows.look()
        return sessions

    return run


def titles(sessions):
    return [row.title for row in sessions.rows.shown]


def menu_of(sessions, path):
    """The entries of a row's context menu, by their texts."""
    table = sessions.table
    at = next(at for at, row in enumerate(sessions.rows.shown) if row.stored.path == path)
    point = table.visualRect(sessions.rows.index(at, 0)).center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, table.mapToGlobal(point))
    QApplication.sendEvent(table.viewport(), event)
    menu = QApplication.activePopupWidget()
    actions = {action.iconText(): action for action in menu.actions() if action.text()}
    menu.close()
    return actions


@pytest.mark.usefixtures("folder")
def test_a_phrase_finds_its_session_by_keyboard_and_opens_at_it(window, listed, qtbot):
    sessions = listed()
    qtbot.keyClicks(window.focusWidget(), "Rounding rule")
    qtbot.waitUntil(lambda: not sessions.rows.hits.is_searching, timeout=30_000)
    assert titles(sessions) == ["Tax"]
    assert list(sessions.rows.excerpts.values()) == [("The <b>", "rounding rule", "</b> was off")]
    with qtbot.waitSignal(window.tab_settled, timeout=30_000):
        qtbot.keyClick(sessions.search, Qt.Key.Key_Return)
    assert window.page.workspace.passage.text == "rounding\nrule"
    window.tabs.show_tab(window.welcome)
    sessions.search.setText("was off")
    qtbot.waitUntil(lambda: not sessions.rows.hits.is_searching, timeout=30_000)
    qtbot.keyClick(sessions.search, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: window.page is not None)
    assert (window.page.workspace.passage.text, len(window.session_tabs)) == ("was off", 1)


@pytest.mark.usefixtures("folder")
def test_stop_ends_the_search_and_no_further_session_is_read(listed, qtbot, monkeypatch):
    read, gate = [], threading.Event()
    monkeypatch.setattr(Phrase, "excerpt_from", lambda *args: read.append(gate.wait(30)))
    sessions = listed()
    sessions.search.setText("rounding")
    qtbot.waitUntil(is_any_at_work)
    sessions.stop_button.click()
    gate.set()
    qtbot.waitUntil(lambda: not is_any_at_work())
    assert not listed().rows.hits.is_searching
    assert len(read) <= 1
    assert "stopped" in sessions.count.text()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the trash is the user's own")
def test_copies_lie_under_their_source_and_only_they_can_be_trashed(
    folder, listed, throw_away_home
):
    os.utime(source := Path(shutil.copy(LONG_RUN, folder)), (1e8, 1e8))
    copy = Path(api.prune(source, install=True).output)
    second = Path(api.prune(copy, install=True).output)
    os.utime(copy, (1e7, 1e7))
    sessions = listed()
    assert [row.stored.path for row in sessions.rows.shown[:3]] == [source, second, copy]
    nested = [sessions.rows.index(at, 0).data(IS_UNDER_SOURCE) for at in range(4)]
    assert nested == [False, True, True, False]
    trash = menu_of(sessions, second)["Move this copy to the trash"]
    assert trash not in menu_of(sessions, source).values()
    trash.setEnabled(True)
    trash.trigger()
    assert source.exists()
    menu_of(sessions, second)["Move this copy to the trash"].trigger()
    assert [path.parts[-3] for path in throw_away_home.rglob(second.name)] == ["Trash"]

    copy.write_bytes(copy.read_bytes() + b"{}\n")
    menu_of(listed(), copy)["Move this copy to the trash"].trigger()
    box = sessions.findChild(QMessageBox)
    assert ("may hold work" in box.text(), copy.exists()) == (True, True)
    next(button for button in box.buttons() if "trash" in button.text()).click()
    assert [row.stored.path for row in listed().rows.shown if row.entry.own_copy] == []


@pytest.mark.skipif(sys.platform == "win32", reason="the command is spelled for a POSIX shell")
def test_the_menu_copies_the_command_and_shows_the_folder(
    throw_away_home, listed, tmp_path, monkeypatch
):
    (project := tmp_path / "my shop").mkdir()
    context = rovo_context() | {"workspace_path": str(project), "initial_prompt": "Mend the cart"}
    path = throw_away_home / ".rovodev/sessions/abc/session_context.json"
    put(path, json.dumps(context).encode())
    sessions, opened = listed(), []
    row = [sessions.rows.index(0, column).data() for column in range(3)]
    assert row == ["Mend the cart", "my shop", "Rovo Dev"]
    menu_of(sessions, path)["Copy the resume command"].trigger()
    assert QApplication.clipboard().text() == f"cd '{project}' && acli rovodev run --restore abc"
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    menu_of(sessions, path)["Show in its folder"].trigger()
    assert [url.toLocalFile() for url in opened] == [str(path.parent)]


@pytest.mark.usefixtures("folder")
def test_context_sorts_the_fullest_first_and_the_order_is_remembered(listed, qtbot):
    sessions = listed()
    header = sessions.table.horizontalHeader()
    point = QPoint(header.sectionViewportPosition(Column.CONTEXT) + 30, 8)
    QTest.mouseClick(header.viewport(), LEFT, PLAIN, point)
    assert titles(sessions) == ["Tax", "Login", "Cart"]
    QTest.mouseClick(header.viewport(), LEFT, PLAIN, point + QPoint(20, 0))
    assert titles(sessions) == ["Login", "Tax", "Cart"]
    qtbot.addWidget(again := SessionList(QWidget()))
    assert titles(listed(again)) == ["Login", "Tax", "Cart"]
    close_workers(again)
