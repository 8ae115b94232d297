import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu

from inspector.gui.pins.drag import PinData
from inspector.gui.timeline.bands import rgb
from inspector.gui.timeline.painting.canvas import Canvas
from inspector.gui.widgets.theme import theme
from inspector.pruning.session_choices import Budget
from tests.builders import ClaudeLog, log_lines
from tests.gui.gestures import LEFT, drag, drop, heavy_parts, rule_of, wheel

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def click(qtbot, page, part, modifier=Modifier.NoModifier):
    view = page.timeline.view
    qtbot.mouseClick(view.viewport(), LEFT, modifier, view.point_of(part.index).toPoint())


def span(view):
    return view.frame.right - view.frame.left


def test_timeline_table_and_detail_share_one_selection(page, qtbot):
    first, second, third = heavy_parts(page)[:3]
    click(qtbot, page, first)
    assert [index.row() for index in page.table.selectionModel().selectedRows()] == [first.index]
    assert page.detail.facts.text().startswith(f"#{first.number} ")
    click(qtbot, page, third, Modifier.ControlModifier)
    assert page.workspace.selection == {first.index, third.index}
    click(qtbot, page, second, Modifier.ShiftModifier)
    assert page.workspace.selection == set(range(second.index, third.index + 1))
    page.table.scrollToTop()
    qtbot.mouseClick(
        page.table.viewport(), LEFT, pos=page.table.visualRect(page.table.rows.index(2, 3)).center()
    )
    assert page.workspace.selection == {2}
    qtbot.keyClick(page.timeline.view, Key.Key_Escape)
    assert not page.table.selectionModel().hasSelection()


def test_a_part_is_painted_in_its_kinds_colour_and_a_cut_is_not(page):
    workspace, view = page.workspace, page.timeline.view
    picture = view.grab().toImage()
    whole = (part for part in workspace.session.live if workspace.plan.text_of(part) == part.text)
    kept = max(whole, key=lambda part: workspace.weights.tokens[part.index])
    stubbed = next(
        part for part in heavy_parts(page) if workspace.plan.part_tokens[part.index] < 50
    )

    def distance(part):
        painted = QColor(picture.pixel(view.point_of(part.index).toPoint()))
        return abs(rgb(painted) - rgb(theme().categories[part.kind])).max()

    assert distance(kept) < 20 < 60 < distance(stubbed)


def test_zoom_is_anchored_at_the_pointer_and_panning_is_clamped(page, qtbot):
    view, part = page.timeline.view, heavy_parts(page)[3]
    point, whole = view.point_of(part.index), span(view)
    wheel(view.viewport(), point, 5, Modifier.ControlModifier)
    assert span(view) < whole / 3
    assert view.point_of(part.index).x() == pytest.approx(point.x(), abs=1)
    drag(view.viewport(), point, point + QPointF(90, 0), Modifier.ShiftModifier)
    assert view.point_of(part.index).x() == pytest.approx(point.x() + 90, abs=2)
    wheel(view.viewport(), point, 500)
    assert view.frame.left == view.content.now.start
    qtbot.keyClick(view, Key.Key_0)
    assert span(view) == pytest.approx(whole)


def test_keys_step_zoom_and_jump_between_call_and_result(page, qtbot):
    view, part = page.timeline.view, heavy_parts(page)[0]
    click(qtbot, page, part)
    qtbot.keyClick(view, Key.Key_F)
    assert span(view) == pytest.approx(page.workspace.weights.tokens[part.index] * 1.5)
    qtbot.keyClick(view, Key.Key_BracketLeft)
    assert page.workspace.current == part.call
    qtbot.keyClick(view, Key.Key_Right)
    assert page.workspace.current == part.call + 1


def test_the_minimap_draws_and_moves_the_view(page):
    minimap, view = page.timeline.minimap, page.timeline.view
    drag(minimap, QPoint(40, 9), QPoint(80, 9))
    expected = [minimap.frame.token_offset(x) for x in (40, 80)]
    assert [view.frame.left, view.frame.right] == pytest.approx(expected)
    drag(minimap, QPoint(60, 9), QPoint(100, 9))
    assert view.frame.left == pytest.approx(expected[1])


def test_hovering_says_what_a_part_is_and_why_it_is_cut(page):
    view, part = page.timeline.view, heavy_parts(page)[0]
    heading, _, reason = view.hover_text(view.point_of(part.index))
    assert heading.startswith(f"#{part.number} ")
    assert page.workspace.plan.cuts_of(part)[-1].stage.title in reason


@pytest.mark.parametrize("edge", [0, 1], ids=["opening", "recent"])
def test_dragging_an_edge_protects_what_it_passes_and_undoes_as_one(window, page, settle, edge):
    view, workspace = page.timeline.view, page.workspace
    before, y = workspace.choices, view.frame.now.top() - 12
    part = heavy_parts(page)[-1 if edge else 0]
    start = view.frame.x_px(view.content.protected_edges()[edge])
    drag(
        view.viewport(),
        QPointF(start, y),
        QPointF(view.point_of(part.index).x() + (-60 if edge else 60), y),
    )
    settle()
    assert workspace.plan.text_of(part) == part.text
    assert (page.keep.opening.value(), page.keep.recent.value()) == tuple(
        dict(workspace.choices.protection).values()
    )
    window.undo_action.trigger()
    assert workspace.choices == before


def test_a_pin_is_dropped_moved_and_thrown_off(page, settle):
    workspace, view = page.workspace, page.timeline.view
    first, second = heavy_parts(page)[:2]
    drop(view.viewport(), view.point_of(first.index), PinData(workspace))
    settle()
    assert workspace.pinned == {first.call, first.index}
    assert workspace.plan.text_of(first) == first.text

    workspace.go_to(second.index)
    row = page.table.visualRect(page.table.rows.index(second.index, 3)).center()
    drop(page.table.viewport(), row, PinData(workspace, [first]))
    assert workspace.pinned == {second.call, second.index}

    drop(page, page.head.geometry().center(), PinData(workspace, [second]))
    assert workspace.choices.pins == ()


def test_a_range_is_pinned_by_drop_and_unpinned_by_key(page, qtbot):
    workspace, view = page.workspace, page.timeline.view
    first, _, last = heavy_parts(page)[:3]
    drag(view.viewport(), view.point_of(first.index), view.point_of(last.index))
    drop(view.viewport(), view.point_of(last.index), PinData(workspace))
    assert workspace.pinned >= set(range(first.index, last.index + 1))
    assert page.keep.pins.count() == 1
    qtbot.keyClick(view, Key.Key_P)
    assert workspace.pinned == set()


def test_a_prompts_marker_is_pinned_from_the_context_menu(page):
    view, rule = page.timeline.view, rule_of(page)
    marker = QPointF(view.point_of(rule.index).x() - 3, view.frame.now.top() - 4).toPoint()
    QApplication.sendEvent(
        view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, marker, marker)
    )
    menu = view.findChild(QMenu)
    menu.actions()[0].trigger()
    menu.close()
    assert page.workspace.pinned == {rule.index}


def test_history_is_shown_on_request_and_moves_nothing_that_counts(open_file, tmp_path):
    log = ClaudeLog().user("a", log_lines(200)).assistant("b").boundary("cut", preTokens=9000)
    page = open_file(
        log.user("s", log_lines(50), isCompactSummary=True).assistant("c").saved(tmp_path)
    )
    total = page.timeline.view.frame.right
    assert page.table.rows.rowCount() == 2
    page.timeline.history.trigger()
    assert (page.table.rows.rowCount(), page.timeline.view.frame.right) == (4, pytest.approx(total))
    assert page.timeline.view.frame.left < 0
    assert "behind a compaction" in page.timeline.view.hover_text(page.timeline.view.point_of(0))[2]
    assert not page.grab().isNull()


def test_the_budgets_label_never_shows_part_of_a_figure(page, monkeypatch):
    workspace, view, labels = page.workspace, page.timeline.view, []

    def note_label(canvas, box, text):
        if text.startswith("Budget"):
            labels.append(text)
            assert canvas.width_px(text) <= box.width()

    monkeypatch.setattr(Canvas, "text", note_label)
    for percent in range(86, 100):
        workspace.choose(workspace.choices.but(budget=Budget(share=percent / 100)), "budget")
        view.grab()
    assert labels[0].endswith("k")
    assert "Budget" in labels
