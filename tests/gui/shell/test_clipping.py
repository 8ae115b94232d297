"""In a small window, no text is cut short without a way to read it."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QLabel,
    QToolTip,
    QWidget,
)

from inspector.gui.widgets.sentence import Sentence
from inspector.pruning import Budget
from tests.gui.gestures import heavy_parts, panels_of


def is_clipped(widget):
    if isinstance(widget, Sentence):
        box = widget.fontMetrics().boundingRect(
            widget.rect(), Qt.TextFlag.TextWordWrap, widget.text()
        )
        return box.height() > widget.height()
    if isinstance(widget, QLabel) and widget.wordWrap():
        return widget.heightForWidth(widget.width()) > widget.height()
    return widget.sizeHint().width() > widget.width() + 1


def clipped_labels(window):
    for widget in window.findChildren(QWidget):
        has_text = isinstance(widget, QLabel | QAbstractButton) and widget.text().strip()
        if has_text and widget.isVisible() and is_clipped(widget) and not widget.toolTip():
            yield widget.text()


def has_hint(view, box):
    QToolTip.showText(box.center(), "none", view)
    point = box.center()
    event = QHelpEvent(QEvent.Type.ToolTip, point, view.viewport().mapToGlobal(point))
    QApplication.sendEvent(view.viewport(), event)
    return QToolTip.text() not in ("", "none")


def clipped_cells(window):
    for view in window.findChildren(QAbstractItemView):
        if (
            not view.isVisible()
            or isinstance(view, QHeaderView)
            or (view.property("wordWrap") and view.inherits("QListView"))
        ):
            continue
        model = view.model()
        columns = 1 if view.inherits("QListView") else model.columnCount(view.rootIndex())
        for row in range(min(model.rowCount(view.rootIndex()), 8)):
            for index in (model.index(row, column) for column in range(columns)):
                box, text = view.visualRect(index), str(index.data() or "")
                is_short = 0 < box.width() < view.fontMetrics().horizontalAdvance(text) + 6
                if is_short and view.viewport().rect().contains(box) and not has_hint(view, box):
                    yield f"{view.accessibleName()}: {text}"


@pytest.mark.parametrize("budget", [Budget(share=0.5), Budget(tokens=100)])
def test_every_panel_can_be_read(window, page, qtbot, settle, budget):
    window.resize(1280, 720)
    workspace = page.workspace
    workspace.pin(heavy_parts(page)[:1])
    workspace.choose(workspace.choices.but(budget=budget), "budget")
    settle()
    assert page.notices.line.text().startswith("Over budget") == (budget.tokens == 100)
    clipped = set()
    for panel in panels_of(page):
        page.go_to(panel)
        qtbot.wait(10)
        clipped |= {*clipped_labels(window), *clipped_cells(window)}
    QToolTip.hideText()
    assert clipped == set()
    assert window.size().toTuple() == (1280, 720)
