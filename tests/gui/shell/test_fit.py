"""The window uses its room well, and names things as a person would."""

import pytest
from PySide6.QtCore import Qt

from inspector.gui.messages.model import Column
from inspector.model.labels import gist
from tests.builders import ClaudeLog
from tests.gui.gestures import heavy_parts


@pytest.mark.parametrize("size", [(1280, 720), (1440, 900)])
def test_every_group_of_stages_shows_without_scrolling(window, page, qtbot, settle, size):
    window.resize(*size)
    page.workspace.select([heavy_parts(page)[0].index])
    qtbot.keyClick(page.table, Qt.Key.Key_X)
    settle()
    qtbot.wait(0)
    tree, pins = page.cascade.tree, page.keep.pins
    assert not page.cascade.edits.isHidden()
    last = list(page.cascade.groups.values())[-1]
    assert 0 < tree.visualItemRect(last).bottom() <= tree.viewport().height()
    assert page.timeline.height() <= 190
    assert pins.viewport().height() >= 3 * pins.fontMetrics().lineSpacing()
    page.go_to(page.table)
    qtbot.wait(1)
    assert page.table.columnWidth(Column.WHAT) > page.table.width() / 3


def test_the_budget_is_typed_as_on_the_command_line(page, qtbot):
    box, total = page.budget.tokens, page.workspace.plan.tokens_before
    typed = {"80k": 80_000, "25%": total // 4, "soon": total // 4, "61,500": 61_500, "9m": total}
    box.setFocus()
    for text, tokens in typed.items():
        box.selectAll()
        qtbot.keyClicks(box, f"{text}\r")
        assert page.workspace.plan.budget == box.value() == tokens


def test_an_untitled_session_goes_by_its_task_and_an_unpriced_one_shows_no_cost(
    window, open_file, qtbot, tmp_path
):
    typed = "<command-name>/fix</command-name>\n<command-args>the cart</command-args>"
    log = ClaudeLog().user("a", typed).assistant("b", usage=900)
    for record in log.records:
        record["cwd"] = "/srv/shop"
    log.records[-1]["message"]["model"] = "home-made"
    page = open_file(log.saved(tmp_path))
    assert window.tab.title == "/fix the cart"
    page.head.show_details()
    qtbot.waitUntil(page.head.gauge.cost.isHidden, timeout=30_000)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("<command-message>plan</command-message>\n<command-name>/plan</command-name>", "/plan"),
        ("<command-name>/goal</command-name><command-args>Ship\nit", "/goal Ship it"),
        ("<local-command-stdout>Set \x1b[1mmodel</local-command-stdout>", "Set model"),
        ("Why <system-reminder> here?", "Why <system-reminder> here?"),
    ],
)
def test_a_message_is_named_without_its_wrapping(text, line):
    assert gist(text, 60) == line
