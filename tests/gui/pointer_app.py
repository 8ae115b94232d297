"""Runs the real window for a test that drives it from outside, and tells it where things are."""

import json
import sys
from pathlib import Path

from PySide6.QtCore import QPointF, QTimer

from inspector.gui.shell.launch import start_application
from inspector.gui.shell.main_window import MainWindow
from inspector.gui.timeline.batch_marks import batch_marks
from tests.gui.gestures import heavy_parts


def main(session, report, *aims):
    app = start_application("dark")
    window = MainWindow()
    window.setGeometry(0, 0, 1440, 900)
    window.open_path(Path(session))
    window.show()
    targets = []

    def on_screen(widget, point=None):
        where = widget.mapToGlobal(
            widget.rect().center() if point is None else QPointF(point).toPoint()
        )
        return where.x(), where.y()

    def describe():
        if not (page := window.page) or page.workspace.is_estimate:
            return
        workspace = page.workspace
        aimed_at = [part for part in workspace.session.live if any(a in part.text for a in aims)]
        targets[:] = aimed_at if aims else targets or heavy_parts(page)[2:5]
        view, dialog = page.timeline.view, app.activeModalWidget()
        conversation = page.conversation
        rows = (
            p for p in conversation.transcript.scroller.placed if p.card.parts and not p.spot.strip
        )
        marks = [
            QPointF(view.frame.x_px(m.middle), view.frame.now.top() - 13)
            for m in view.content.pin_marks
        ]
        state = {
            "tray": on_screen(page.timeline.tray),
            "gauge": on_screen(page.head),
            "export": on_screen(dialog.export_button if dialog else page.export_button),
            "dialog": dialog is not None,
            "exported": str(dialog.exported.path) if dialog and dialog.exported else None,
            "targets": [
                (p.index, on_screen(view.viewport(), view.point_of(p.index))) for p in targets
            ],
            "gutters": {
                row.card.parts[0].index: on_screen(
                    conversation.viewport(), row.box.topLeft() + QPointF(-19, 12)
                )
                for row in rows
                if 40 < row.box.top() < 300
            },
            "settled": page.workspace.is_settled,
            "marks": [on_screen(view.viewport(), mark) for mark in marks],
            "pinned": sorted(workspace.pinned),
            "cut": [p.index for p in targets if workspace.plan.text_of(p) != p.text],
            "preset": page.budget.preset.currentText(),
            "chip": page.head.chip.text(),
            "batches": [mark.batch.outcome for mark in batch_marks(view.content, view.frame)],
            "batches_at": [view.content.now.offset_before(b.before) for b in workspace.link.past],
            "compactions": len(workspace.link.summaries),
        }
        Path(f"{report}.new").write_text(json.dumps(state))
        Path(f"{report}.new").replace(report)

    timer = QTimer(interval=50)
    timer.timeout.connect(describe)
    timer.start()
    app.exec()


if __name__ == "__main__":
    main(*sys.argv[1:])
