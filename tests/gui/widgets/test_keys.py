"""Every key and every hint suits the platform, whichever module adds it."""

import ast
import re
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

import inspector.gui
from inspector.gui.widgets import keys
from inspector.gui.widgets.actions import Action
from tests.gui.gestures import heavy_parts, panels_of
from tests.support import ROOT

# From Apple's list of the Mac's keyboard shortcuts.
SYSTEM_KEYS = {"⌘⇥", "⇧⌘⇥", "⌘Space", "⌘M", "⌥⌘M", "⌘H", "⌥⌘H", "⌥⌘D", "⇧⌘Q", "⇧⌘3", "⇧⌘4", "⌃⌘Q"}
PC_KEY = re.compile(r"\b(Ctrl|Alt|Shift\+|Del\b|Backspace|F[35]\b)")


@pytest.fixture(params=["linux", "darwin"])
def platform(request, monkeypatch):
    monkeypatch.setattr(keys, "PLATFORM", request.param)
    return request.param


@pytest.mark.parametrize(
    ("key", "on_a_mac"),
    [
        ("Del", "⌫"),
        ("Shift+Del", "⇧⌫"),
        ("Backspace", "⌘⌫"),
        ("Ctrl+M", "⌃M"),
        ("Ctrl+Tab", "⌃⇥"),
        ("Shift+Ctrl+Tab", "⌃⇧⇥"),
        ("Alt+R", "⌥⌘R"),
        ("Alt+H", "⌃⌥H"),
        ("Ctrl+Shift+F", "⇧⌘F"),
        ("Ctrl++", "⌘+"),
        ("Ctrl", "⌘"),
        ("P", "P"),
    ],
)
def test_a_key_is_written_as_its_platform_has_it(key, on_a_mac):
    assert (keys.key_text(key, "darwin"), keys.key_text(key, "win32")) == (on_a_mac, key)


def reach_of(action, window):
    is_local = action.shortcutContext() != Qt.ShortcutContext.WindowShortcut
    return action.parent() if is_local else window


def test_no_two_actions_answer_to_one_key_in_one_place(platform, window, page):
    for panel in panels_of(page):
        page.go_to(panel)
    by_key = defaultdict(list)
    for action in window.commands.all:
        for key in action.keys:
            by_key[key].append(action)
    clashes = [
        (key, one.title, other.title)
        for key, actions in by_key.items()
        for one, other in combinations(actions, 2)
        if reach_of(one, window).isAncestorOf(reach_of(other, window))
        or reach_of(other, window).isAncestorOf(reach_of(one, window))
    ]
    assert {"P", "W", "⌘K" if platform == "darwin" else "Ctrl+K"} <= by_key.keys()
    assert clashes == []
    assert SYSTEM_KEYS.isdisjoint(by_key)


@pytest.mark.parametrize("platform", ["darwin"], indirect=True)
def test_on_a_mac_backspace_drops_and_no_hint_names_a_pc_s_key(
    platform, window, page, qtbot, settle
):
    page.workspace.select([heavy_parts(page)[0].index])
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Backspace)
    assert [edit.kind for edit in page.workspace.choices.edits][:1] == ["drop"]
    settle()
    for panel in panels_of(page):
        page.go_to(panel)
    hints = {
        str(owner.property(name))
        for owner in (*window.findChildren(QWidget), *window.findChildren(QAction))
        for name in ("text", "toolTip", "placeholderText")
    }
    assert any("⌘F" in hint for hint in hints)
    assert [hint for hint in hints if PC_KEY.search(hint)] == []


def test_no_sentence_in_the_window_spells_out_a_key():
    spelt = []
    for path in Path(inspector.gui.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
        spelt += (t for t in texts if isinstance(t, str) and " " in t and PC_KEY.search(t))
    assert spelt == []


def test_each_key_that_the_guide_names_exists(window, page):
    table = (ROOT / "docs/window.md").read_text().partition("| Where | Keys |")[2]
    named = set(re.findall(r"`([^`]+)`", table.partition("\n\n")[0]))
    known = {key for action in window.findChildren(Action) for key in action.keys}
    assert len(named) > 50
    assert named - known == set()
