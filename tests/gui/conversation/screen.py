"""Reads the conversation as it is laid out on screen, and points at what it shows."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inspector.gui.conversation.content.strips import Line, Text
from tests.gui.gestures import LEFT, PLAIN


def on_screen(page):
    page.conversation.sync()
    return page.conversation.transcript.scroller.placed


def words_of(placed):
    strip = placed.strip
    if isinstance(strip, Text):
        return strip.piece.text.text
    return strip.spoken if isinstance(strip, Line) else ""


def screen_text(page):
    return "\n".join(filter(None, map(words_of, on_screen(page))))


def find(page, words):
    return next(placed for placed in on_screen(page) if words in words_of(placed))


def point_at(page, words, *, end=False):
    """Where some words start or end; for a line, a place near its start."""
    placed = find(page, words)
    if not isinstance(placed.strip, Text):
        return placed.box.topLeft() + QPointF(30, 10)
    offset = words_of(placed).index(words) + len(words) * end
    return placed.box.topLeft() + placed.strip.box_of(offset).center()


def click(page, words, modifier=PLAIN):
    QTest.mouseClick(page.conversation.viewport(), LEFT, modifier, point_at(page, words).toPoint())


def click_button(page, placed, text):
    [box] = (box for b, box in placed.strip.button_boxes(placed.box, True) if b.text == text)
    QTest.mouseClick(page.conversation.viewport(), LEFT, PLAIN, box.center().toPoint())


def line_of(page, part):
    """The first line of the row that shows a part."""
    lines = (placed for placed in on_screen(page) if isinstance(placed.strip, Line))
    return next(placed for placed in lines if part in placed.card.parts)


def press(*keys):
    for key in keys:
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))
        QApplication.processEvents()


def shaded(page, colour):
    """How many pixels of the conversation have a colour."""
    picture = page.conversation.viewport().grab().toImage()
    return memoryview(picture.constBits()).cast("I").tolist().count(QColor(colour).rgb())
