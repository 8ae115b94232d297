"""Mouse gestures for the offscreen platform, which runs no real drag loop."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.support import MIDWAY_RULE

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def drop(widget, point, data):
    point = QPointF(point)
    for event_type in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
        QApplication.sendEvent(
            widget, event_type(point, Qt.DropAction.MoveAction, data, LEFT, PLAIN)
        )


def drag(widget, start, end, modifier=PLAIN):
    start, end = QPointF(start), QPointF(end)
    QTest.mousePress(widget, LEFT, modifier, start.toPoint())
    for step in (1, 2, 3):
        QTest.mouseMove(widget, (start + (end - start) * step / 3).toPoint())
    QTest.mouseRelease(widget, LEFT, modifier, end.toPoint())


def wheel(widget, point, notches, modifier=PLAIN):
    none, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        widget,
        QWheelEvent(point, point, QPoint(), QPoint(0, 120 * notches), none, modifier, phase, False),
    )


def heavy_parts(page):
    """Wide enough on the timeline to aim at, and cut by the default budget; oldest first."""
    workspace = page.workspace
    heavy = (part for part in workspace.session.live if workspace.weights.tokens[part.index] > 2500)
    return [part for part in heavy if workspace.plan.text_of(part) != part.text]


def rule_of(page):
    return next(part for part in page.workspace.session.live if MIDWAY_RULE in part.text)


def panels_of(page):
    return [tabs.widget(n) for tabs in page.arrangement.tabs.values() for n in range(tabs.count())]
