"""The Breakdown tab, the windows on the past, and sharing, driven as a user would."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QMessageBox

from inspector import api
from inspector.analysis.usage.breakdown import Grouping
from inspector.gui.edits.redactor import Redactor
from inspector.gui.past.compaction_dialog import CompactionDialog
from inspector.gui.past.export_review_dialog import ExportReviewDialog
from inspector.gui.past.moment_dialog import MomentDialog
from inspector.gui.widgets.actions import actions_of
from inspector.pruning.session_choices import Budget
from tests.analysis.test_usage import compacted_log
from tests.support import LONG_RUN

LEFT = Qt.MouseButton.LeftButton
WAIT = {"timeout": 30_000}


@pytest.fixture
def compacted(open_file, tmp_path):
    return open_file(compacted_log().saved(tmp_path))


@pytest.fixture
def run(monkeypatch):
    def trigger(page, text, path=None):
        for name in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *arguments: (str(path), ""))
        next(action for action in actions_of(page) if action.text().startswith(text)).trigger()

    return trigger


def test_the_breakdown_selects_sorts_and_leads_to_its_messages(page, qtbot, qtmodeltester):
    page.tabs.setCurrentWidget(page.breakdown)
    view, workspace = page.breakdown.view, page.workspace
    biggest = view.table.rows[0]
    assert view.headline.text().startswith(f"Biggest: {biggest.name} ")
    qtbot.mouseClick(view.treemap, LEFT, pos=view.treemap.tiles[0].box.center().toPoint())
    assert (workspace.selection, view.table.selected) == (set(biggest.indices), [biggest])
    qtmodeltester.check(view.table.model())
    qtbot.mouseClick(view.buttons[Grouping.FILE], LEFT)
    view.table.horizontalHeader().sectionClicked.emit(0)
    names = [group.name for group in view.table.rows]
    assert names == sorted(names)
    view.table.selectRow(0)
    qtbot.keyClick(view.table, Qt.Key.Key_Return)
    assert page.tabs.currentWidget() is not page.breakdown
    assert {
        path
        for part in workspace.selected_parts
        for path in part.tool.paths
        if path.endswith(names[0])
    }


def test_the_cache_cost_follows_the_budget(page, qtbot):
    page.head.show_details()
    cost, workspace = page.head.gauge.cost, page.workspace
    qtbot.waitUntil(lambda: "repaid in" in cost.warm.text(), **WAIT)
    workspace.choose(workspace.choices.but(budget=Budget(share=1)), "budget")
    qtbot.waitUntil(lambda: cost.saving.text() == "No saving", **WAIT)


def test_a_request_from_before_the_compaction_shows_its_context(compacted, qtbot):
    compacted.tabs.setCurrentWidget(compacted.usage)
    curve = compacted.usage.curve
    qtbot.waitUntil(lambda: len(curve.requests) == 4, **WAIT)
    qtbot.mouseDClick(curve, LEFT, pos=QPoint(int(curve.x_of(1.5)), 20))
    dialog = compacted.findChild(MomentDialog)
    qtbot.waitUntil(lambda: "12,000 tokens" in dialog.recorded.text(), **WAIT)
    qtbot.keyClick(dialog.curve, Qt.Key.Key_Right)
    qtbot.waitUntil(lambda: "12,050 tokens" in dialog.recorded.text(), **WAIT)
    dialog.view.table.selectRow([group.name for group in dialog.view.table.rows].index("Read"))
    qtbot.keyClick(dialog.view.table, Qt.Key.Key_Return)
    assert (compacted.workspace.selection, compacted.workspace.shows_history) == ({1, 2}, True)


def test_a_message_that_the_compaction_dropped_is_pinned_back(compacted, qtbot, run, settle):
    run(compacted, "What the compaction kept")
    dialog = compacted.findChild(CompactionDialog)
    qtbot.waitUntil(lambda: len(dialog.table.rows) == 2, **WAIT)
    dialog.table.selectRow(1)
    qtbot.mouseClick(dialog.pin_button, LEFT)
    settle()
    assert "Keep the tone dry, please." in compacted.workspace.plan.note.text
    qtbot.mouseClick(dialog.pin_button, LEFT)
    assert not compacted.workspace.choices.pins


def test_an_export_opens_beside_its_original(page, qtbot, run, tmp_path):
    api.prune(LONG_RUN, preset="light", output=tmp_path / "copy.jsonl")
    run(page, "Compare with an export", tmp_path / "copy.jsonl")
    dialog = page.findChild(ExportReviewDialog)
    qtbot.waitUntil(lambda: dialog.review is not None, **WAIT)
    row, stub = next(
        (n, d) for n, d in enumerate(dialog.table.rows) if d.outcome == "output dropped"
    )
    dialog.table.selectRow(row)
    assert dialog.texts.right.text.toPlainText() == stub.copy.text
    assert dialog.reason.text().startswith(stub.cause)
    qtbot.mouseClick(dialog.go_button, LEFT)
    assert page.workspace.current == stub.original.index


def test_nothing_shared_holds_a_redacted_value(compacted, qtbot, run, settle, tmp_path):
    def shared(folder):
        names = {
            "Save a report": "r.html",
            "Save the timeline as SVG": "t.svg",
            "Save usage": "u.csv",
        }
        for action, name in names.items():
            run(compacted, action, tmp_path / folder / name)
            qtbot.waitUntil((tmp_path / folder / name).exists, **WAIT)
        return [(tmp_path / folder / name).read_text("utf-8") for name in names.values()]

    assert all("Carrying on" in text for text in shared("before"))
    Redactor(compacted, compacted.workspace).start(
        lambda found: found.values_of_text("Carrying on")
    )
    qtbot.waitUntil(lambda: bool(compacted.workspace.choices.redactions), **WAIT)
    assert all("Carrying" not in text and "REDACTED" in text for text in shared("after"))


def test_the_png_is_the_timeline_at_twice_its_size(compacted, qtbot, run, tmp_path):
    run(compacted, "Save the timeline as PNG", tmp_path / "t.png")
    qtbot.waitUntil((tmp_path / "t.png").exists, **WAIT)
    picture, view = QImage(str(tmp_path / "t.png")), compacted.timeline.view
    point = QPoint(int(view.frame.now.center().x()), int(view.frame.now.bottom()) - 4)
    assert picture.pixel(2 * (point + QPoint(12, 12))) == view.grab().toImage().pixel(point)
    assert picture.pixel(2 * (point + QPoint(12, 12))) != picture.pixel(0, 0)


def test_saving_over_the_source_is_refused_in_words(compacted, qtbot, run):
    source = compacted.workspace.path
    before = source.read_bytes()
    run(compacted, "Save a report", source)
    qtbot.waitUntil(lambda: compacted.findChild(QMessageBox) is not None, **WAIT)
    assert "it is the source" in compacted.findChild(QMessageBox).text()
    assert source.read_bytes() == before
    compacted.findChild(QMessageBox).close()
