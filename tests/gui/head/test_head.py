"""The first screen says what fills the context, what will go, and how to carry on."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit

from inspector.analysis.turns import turn_outline
from inspector.gui.turns.selection import Verb, act_on_turns
from inspector.gui.widgets.theme import theme
from inspector.pruning import PRESETS, Budget
from tests.support import MIDWAY_RULE


def shown_text(window):
    return " ".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())


def test_the_head_answers_the_three_questions(page):
    workspace, by_kind = page.workspace, Counter()
    for part in workspace.session.live:
        by_kind[part.kind] += workspace.weights.tokens[part.index]
    share = by_kind["tool_result"] / workspace.weights.total
    assert page.head.filling.text().startswith(f"Filled by tool results ({share:.0%}), ")
    cut = sum(workspace.plan.text_of(part) != part.text for part in workspace.session.live)
    assert page.notices.line.text() == (
        f"{cut} messages will be cut, mostly tool results. All your words stay. "
        "Export a copy to carry on."
    )
    workspace.choose(workspace.choices.but(budget=Budget(share=1)), "budget")
    assert page.notices.line.text().startswith("It fits as it is")


def test_words_that_a_summary_quotes_are_not_said_to_go(page):
    workspace = page.workspace
    workspace.choose(PRESETS["fresh"].applied_to(workspace.choices), "preset")
    workspace.settle()
    assert MIDWAY_RULE in workspace.plan.note.text
    assert "Your words are quoted in the summary." in page.notices.line.text()
    workspace.undo()
    act_on_turns(workspace, turn_outline(workspace.session).turns[2:3], Verb.DROP)
    workspace.settle()
    assert "Some of your words go." in page.notices.line.text()


def test_the_list_of_presets_marks_the_one_that_the_keys_are_on(page, qtbot):
    (box := page.budget.preset).showPopup()
    view = box.view()
    qtbot.keyClick(view, Qt.Key.Key_Down)
    picture = view.viewport().grab().toImage()
    rows = (view.visualRect(box.model().index(at, 0)) for at in range(box.count()))
    marked = [picture.pixelColor(4, row.center().y()) == QColor(theme().selection) for row in rows]
    box.hidePopup()
    assert marked == [False, False, True, False, False]


def test_prices_and_the_scale_factor_are_one_click_away(window, page, qtbot):
    assert not {"$", "×"} & set(shown_text(window))
    qtbot.mouseClick(page.head.details, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: {"$", "×"} <= set(shown_text(window)), timeout=60_000)
    qtbot.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)
    assert not page.head.gauge.isVisible()


def test_many_warnings_take_one_line_and_can_be_read_in_full(page, qtbot):
    warnings = [f"<b>Warning {number} " + "of some length " * 20 for number in range(5)]
    for warning in warnings:
        page.notices.add(warning)
    qtbot.wait(0)
    assert page.notices.height() < 2 * page.fontMetrics().height()
    page.notices.more.click()
    text = page.notices.findChild(QPlainTextEdit).toPlainText()
    assert all(warning in text for warning in warnings)
