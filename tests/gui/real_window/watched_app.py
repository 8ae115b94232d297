"""Runs the app as a user would, and answers each line of input with what the screen shows."""

import json
import sys
from pathlib import Path

from PySide6.QtCore import QPointF, QSocketNotifier
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel

from inspector.engine import ReadOptions
from inspector.gui.conversation.content.strips import Text
from inspector.gui.detail.blocks import Look
from inspector.gui.shell.launch import launch, start_application
from inspector.gui.shell.main_window import MainWindow
from inspector.gui.timeline.batch_marks import batch_marks
from tests.gui.conversation.screen import on_screen, screen_text
from tests.gui.gestures import heavy_parts


def place_of(widget, point=None):
    where = widget.mapToGlobal(QPointF(widget.rect().center() if point is None else point))
    return round(where.x()), round(where.y())


def shown(window, kind):
    return [widget for widget in window.findChildren(kind) if not widget.visibleRegion().isEmpty()]


def describe_window(window):
    front, popup = QApplication.activeModalWidget() or window, QApplication.activePopupWidget()
    exported, focus = getattr(front, "exported", None), QApplication.focusWidget()
    return {
        "id": window.winId(),
        "size": (window.width(), window.height()),
        "is_active": front.isActiveWindow(),
        "has_dialog": front is not window,
        "has_popup": popup is not None,
        "focus": focus and focus.accessibleName(),
        "labels": "\n".join(label.text() for label in shown(front, QLabel)),
        "buttons": {
            button.accessibleName() or button.text(): place_of(button)
            for button in shown(front, QAbstractButton)
        },
        "exported": exported and str(exported.path),
        "clipboard": QApplication.clipboard().text(),
    }


def describe_list(rows):
    return {
        "listed": [str(row.stored.path) for row in rows.shown],
        "excerpts": ["".join(excerpt) for excerpt in rows.excerpts.values()],
        "is_looking": rows.is_looking or rows.hits.is_searching,
    }


def describe_page(page):
    workspace, turns = page.workspace, page.turns.list
    texts = (placed.strip for placed in on_screen(page) if isinstance(placed.strip, Text))
    blocks = (block for text in texts for block in text.piece.blocks)
    rows = (turns.rows.index(at) for at in range(turns.rows.rowCount()))
    return {
        "is_settled": workspace.is_settled,
        "preset": page.budget.preset.currentText(),
        "budget": workspace.plan.budget,
        "tokens_after": workspace.plan.tokens_after,
        "selection": sorted(workspace.selection),
        "pinned": sorted(workspace.pinned),
        "in_view": list(workspace.in_view),
        "outline": [
            row.data() for row in rows if turns.viewport().rect().contains(turns.visualRect(row))
        ],
        "reduced": [at for at, state in enumerate(turns.rows.states) if state == "reduced"],
        "is_as_sent": page.conversation.as_sent.isChecked(),
        "is_at_top": page.conversation.verticalScrollBar().value() == 0,
        "place": [(*placed.spot, placed.box.top()) for placed in on_screen(page)[:1]],
        "screen": screen_text(page),
        "texts": [block.text.text for block in blocks if block.look is not Look.REMARK],
    }


def describe_connection(page):
    view, link = page.timeline.view, page.workspace.link
    return {
        "chip": page.head.chip.text(),
        "batches": [mark.batch.outcome for mark in batch_marks(view.content, view.frame)],
        "batches_at": [view.content.now.offset_before(batch.before) for batch in link.past],
        "compactions": len(link.summaries),
    }


def describe_pin_places(page, aims):
    plan = page.workspace.plan
    aimed_at = [part for part in plan.session.live if any(aim in part.text for aim in aims)]
    view, conversation = page.timeline.view, page.conversation
    rows = (p for p in on_screen(page) if p.card.parts and not p.spot.strip)
    marks = (view.frame.x_px(mark.middle) for mark in view.content.pin_marks)
    return {
        "tray": place_of(page.timeline.tray),
        "head": place_of(page.head),
        "blocks": [
            (part.index, place_of(view.viewport(), view.point_of(part.index)))
            for part in aimed_at or heavy_parts(page)
        ],
        "cut": [part.index for part in aimed_at if plan.text_of(part) != part.text],
        "margins": [
            (
                row.card.parts[0].index,
                place_of(conversation.viewport(), row.box.topLeft() + QPointF(-19, 12)),
            )
            for row in rows
            if 40 < row.box.top() < 300
        ],
        "marks": [place_of(view.viewport(), QPointF(x, view.frame.now.top() - 13)) for x in marks],
    }


def answer(aims):
    if not sys.stdin.readline():
        QApplication.quit()
        return
    [window] = (each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))
    state = describe_window(window)
    if page := window.page:
        state |= describe_page(page) | describe_connection(page) | describe_pin_places(page, aims)
    elif window.welcome.isVisible():
        state |= describe_list(window.welcome.sessions.rows)
    print(json.dumps(state), flush=True)


if __name__ == "__main__":
    theme, session, *aims = sys.argv[1:]
    asking = QSocketNotifier(0, QSocketNotifier.Type.Read, start_application(theme))
    asking.activated.connect(lambda: answer(aims))
    launch([Path(session)] if session else [], ReadOptions(), None, theme)
