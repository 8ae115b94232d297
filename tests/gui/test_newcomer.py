"""Things that a newcomer comes to do, from the first screen on, by mouse and keys alone."""

import json
import shlex
from collections import Counter

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from inspector import api
from inspector.engine.opened_file import weigh_file
from inspector.gui.edits.redact_dialog import RedactDialog
from inspector.gui.export.dialog import ExportDialog
from inspector.pruning.choices.redactions import MARK
from tests.gui.conversation.screen import click_button, line_of, screen_text
from tests.gui.gestures import LEFT, heavy_parts, rule_of
from tests.store.test_agent_sessions import put
from tests.support import LONG_RUN, as_lines

SECRET = "ghp_" + "Zk3vQ9xW7bT2mN5cR8yL1dF4hJ6sA0pE2uGi"
STORED = ".claude/projects/-home-dev-ledgerline/run.jsonl"
PRUNE = "Prune it to the budget as well"
LONG_WAIT_MS = 60_000


class Newcomer:
    """Presses only what is visible, and types into whatever has the focus."""

    def __init__(self, window, qtbot):
        self.window, self._qtbot = window, qtbot

    def wait(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=LONG_WAIT_MS)

    def settle(self):
        self._qtbot.wait(0)
        self.wait(lambda: self.window.page and self.window.page.workspace.is_settled)
        return self.window.page

    def press(self, keys):
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(keys))

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.press("Return")

    def click(self, text, inside=None):
        buttons = (inside or self.window).findChildren(QAbstractButton)
        [button] = (each for each in buttons if each.isVisible() and each.text() == text)
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))

    def click_tab(self, tabs, title):
        [position] = (n for n in range(tabs.count()) if tabs.tabText(n).startswith(title))
        QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(position).center())

    def click_row(self, view, row, column=0):
        index = view.model().index(row, column)
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())

    def try_the_sample(self):
        self.click("Try a sample")
        return self.settle()

    def open_from_the_list(self, words):
        self.press("F5")
        self.wait(lambda: self.window.welcome.sessions.rows.shown)
        self.type(words)
        return self.settle()

    def dialog(self, kind):
        self.wait(lambda: isinstance(QApplication.activeWindow(), kind))
        return QApplication.activeWindow()

    def export(self, *ticks):
        """Returns the copy, and the command that is left on the clipboard."""
        self.settle()
        self.click("Export…")
        dialog = self.dialog(ExportDialog)
        for text in ticks:
            self.click(text, dialog)
        self.press("Return")
        self.wait(lambda: dialog.exported or dialog.error.isVisible())
        assert dialog.error.text() == ""
        copy = dialog.exported.path
        self.click("Copy command and close", dialog)
        return copy, shlex.split(QApplication.clipboard().text())


@pytest.fixture
def user(window, qtbot):
    return Newcomer(window, qtbot)


def live_texts(path):
    return [part.text for part in weigh_file(path).session.live]


def test_find_the_three_biggest_consumers_of_context(user):
    page = user.try_the_sample()
    user.click_tab(page.tabs.bar, "Breakdown")
    view, workspace = page.breakdown.view, page.workspace
    by_tool = Counter()
    for part in workspace.session.live:
        by_tool[part.tool and part.tool.name] += workspace.weights.tokens[part.index]
    biggest = [(group.name, group.tokens) for group in view.table.rows[:3]]
    assert biggest == [
        ("Bash", by_tool["Bash"]),
        ("Read", by_tool["Read"]),
        ("Fixed overhead", workspace.weights.overhead),
    ]
    assert all(name in view.headline.text() for name, _ in biggest)

    user.click_row(view.table, 0)
    assert {part.tool.name for part in workspace.selected_parts} == {"Bash"}
    user.click("Message", view)
    user.click_row(view.table, 1)
    user.press("Return")
    heaviest = max(workspace.session.live, key=lambda part: workspace.weights.tokens[part.index])
    assert (workspace.current, page.conversation.isVisible()) == (heaviest.index, True)
    user.wait(lambda: heaviest.index in workspace.in_view)


def test_learn_why_a_message_was_cut_and_get_it_back(user):
    page = user.try_the_sample()
    workspace = page.workspace
    part = next(part for part in heavy_parts(page) if "docker compose logs" in part.tool.target)
    timeline = page.timeline.view
    QTest.mouseClick(timeline.viewport(), LEFT, pos=timeline.point_of(part.index).toPoint())
    why = "Dropped: a command from 9 prompts ago (stage: Drop old calls)."
    assert why in screen_text(page)

    click_button(page, line_of(page, part), "Keep")
    user.settle()
    assert workspace.plan.met
    assert page.isAncestorOf(QApplication.focusWidget())
    assert why not in screen_text(page)
    copy, _ = user.export()
    assert part.text in live_texts(copy)


@pytest.mark.parametrize("unticked", [(), (PRUNE,)])
def test_remove_a_pasted_secret(user, throw_away_home, tmp_path, unticked):
    data = LONG_RUN.read_bytes().replace(
        b"Never edit the", f"Use {SECRET}. Never edit the".encode()
    )
    source = put(throw_away_home / STORED, data)
    page = user.open_from_the_list("webhooks")
    user.press("Ctrl+Shift+R")
    dialog = user.dialog(RedactDialog)
    user.wait(dialog.list.topLevelItemCount)
    box = dialog.list.visualItemRect(dialog.list.topLevelItem(0))
    QTest.mouseClick(dialog.list.viewport(), LEFT, pos=QPoint(10, box.center().y()))
    user.click("Redact", dialog)
    user.wait(lambda: MARK in rule_of(page).text)

    copy, _ = user.export(*unticked)
    assert (weigh_file(copy).total > 180_000) == bool(unticked)
    assert any(f"Use {MARK}. Never edit" in text for text in live_texts(copy))
    written = {p for root in (throw_away_home, tmp_path) for p in root.rglob("*") if p.is_file()}
    assert [path for path in written if SECRET.encode() in path.read_bytes()] == [source]


def test_repair_a_session_that_will_not_resume(user, throw_away_home):
    records = list(map(json.loads, LONG_RUN.read_bytes().splitlines()))
    results = [n for n, record in enumerate(records) if "toolUseResult" in record]
    lost_call = records.pop(results[len(results) // 2])["message"]["content"][0]["tool_use_id"]
    source = put(throw_away_home / STORED, as_lines(records))
    assert api.check(source).faults
    page = user.open_from_the_list("webhooks")

    user.click(page.notices.repair.text())
    user.click("Fix all")
    user.settle()
    assert page.problems.summary.text() == "Nothing is left to fix."
    assert not page.notices.repair.isVisible()
    copy, command = user.export(PRUNE)
    assert (api.check(copy).faults, command[-2:]) == ([], ["--resume", copy.stem])
    whole = weigh_file(LONG_RUN).session.live
    spared = [part.text for part in whole if not part.tool or part.tool.call_id != lost_call]
    assert len(live_texts(source)) < len(spared)
    assert live_texts(copy) == spared
