"""The band of turns, the folded overhead, the shared position, and where a pin lands."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QDragEnterEvent, QDragMoveEvent
from PySide6.QtWidgets import QApplication, QMenu

from inspector.gui.pins.drag import PinData
from inspector.gui.timeline.painting.canvas import Canvas
from inspector.gui.widgets.theme import theme
from inspector.model.labels import compact_number
from tests.builders import ClaudeLog, call, log_lines, result
from tests.gui.gestures import LEFT, PLAIN, drag, drop

Modifier = Qt.KeyboardModifier


@pytest.fixture
def page(open_file, tmp_path):
    """Part 0 lists the skills. Turn n has 6 parts from 6n - 5: a prompt, two pairs and a reply."""
    listing = {"type": "skill_listing", "content": log_lines(300, "skill")}
    log = ClaudeLog().add("skills", "attachment", attachment=listing)
    for n in range(1, 6):
        log.user(f"p{n}", f"Task {n}")
        log.assistant(f"a{n}", call(f"c{n}"), usage=60_000 if n == 1 else None)
        log.user(f"r{n}", result(f"c{n}")).assistant(f"b{n}", call(f"d{n}"))
        log.user(f"s{n}", result(f"d{n}", log_lines(600, f"run{n}"))).assistant(f"e{n}")
    return open_file(log.saved(tmp_path))


@pytest.fixture
def written(page, monkeypatch):
    def run():
        texts = []
        monkeypatch.setattr(Canvas, "text", lambda canvas, box, text: texts.append(text))
        page.timeline.view.redraw()
        page.timeline.view.grab()
        return texts

    return run


def parts_of(*numbers):
    return {index for n in numbers for index in range(6 * n - 5, 6 * n + 1)}


def on_turn(view, number):
    return QPointF(view.point_of(6 * number - 1).x(), view.frame.turns.center().y())


def test_a_turn_is_labelled_with_its_prompt_and_its_tokens_before_and_after(page, written):
    workspace, texts = page.workspace, written()
    before = sum(workspace.weights.tokens[index] for index in parts_of(1))
    after = sum(workspace.plan.tokens_in_place[index] for index in parts_of(1))
    assert after < before
    assert {"Task 1", f"{compact_number(before)} → {compact_number(after)}"} <= set(texts)


def test_turns_are_selected_by_click_and_by_drag(page, qtbot):
    view = page.timeline.view

    def after_click(number, modifier=PLAIN):
        qtbot.mouseClick(view.viewport(), LEFT, modifier, on_turn(view, number).toPoint())
        return page.workspace.selection

    assert after_click(2) == parts_of(2)
    assert page.workspace.current == 7
    assert after_click(4, Modifier.ShiftModifier) == parts_of(2, 3, 4)
    assert after_click(3, Modifier.ControlModifier) == parts_of(2, 4)
    drag(view.viewport(), on_turn(view, 3), on_turn(view, 1))
    assert page.workspace.selection == parts_of(1, 2, 3)


def test_a_run_of_turns_is_reduced_from_the_bands_menu(page, settle, written):
    view, workspace = page.timeline.view, page.workspace
    workspace.choose(workspace.choices.but(budget={"share": 1}), "budget")
    drag(view.viewport(), on_turn(view, 2), on_turn(view, 3))
    at = on_turn(view, 3).toPoint()
    QApplication.sendEvent(
        view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at)
    )
    menu = view.findChild(QMenu)
    next(action for action in menu.actions() if action.objectName() == "Reduce").trigger()
    menu.close()
    settle()
    gone = {part.index for part in workspace.session.live if workspace.plan.text_of(part) is None}
    assert gone == {8, 9, 10, 11, 14, 15, 16, 17}
    assert sum(text.startswith("reduced · ") for text in written()) == 2


def test_the_overhead_is_folded_until_it_is_clicked(page, qtbot, written):
    view, weights = page.timeline.view, page.workspace.weights
    fixed = weights.overhead + weights.tokens[0]

    def share():
        return (view.point_of(1).x() - view.frame.area.left()) / view.frame.area.width()

    assert share() < 0.1 < 0.5 < fixed / weights.total
    assert view.frame.token_offset(view.point_of(1).x()) == pytest.approx(fixed, abs=10)
    assert {"Fixed overhead", compact_number(fixed)} <= set(written())
    point = view.point_of(1) - QPointF(40, 0)
    assert f"Skills: {weights.tokens[0]:,}" in view.hover_text(point)
    qtbot.mouseClick(view.viewport(), LEFT, pos=point.toPoint())
    assert share() == pytest.approx(fixed / weights.total, abs=0.01)
    assert "Not itemised" in written()
    page.timeline.unfold.trigger()
    assert share() < 0.1


def test_the_conversations_range_is_marked_followed_and_dragged(page, qtbot):
    view, workspace = page.timeline.view, page.workspace

    def is_marked(number):
        x, y = on_turn(view, number).x(), view.frame.track.bottom() - 2
        return view.grab().toImage().pixelColor(int(x), int(y)) == QColor(theme().accent)

    workspace.set_in_view(range(7, 13))
    assert [is_marked(number) for number in (1, 2, 3)] == [False, True, False]
    y = view.frame.track.center().y()
    with qtbot.waitSignal(workspace.scroll_requested, check_params_cb=lambda index: index == 23):
        drag(view.viewport(), QPointF(on_turn(view, 2).x(), y), QPointF(on_turn(view, 4).x(), y))
    assert not workspace.selection
    view.show_range(view.content.now.left[1], view.content.now.right[6])
    view.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    workspace.set_in_view(range(25, 31))
    assert view.frame.area.contains(view.point_of(29))


@pytest.mark.parametrize(
    ("beside_px", "lands_on"), [(-3, 13), (0, 13), (2, 13), (5, 13), (-30, 11), (30, 17)]
)
def test_a_pin_dropped_under_a_prompts_marker_takes_the_prompt(page, beside_px, lands_on):
    view, workspace = page.timeline.view, page.workspace
    drop(view.viewport(), view.point_of(13) + QPointF(beside_px, 0), PinData(workspace))
    assert max(workspace.pinned) == lands_on


def test_a_dragged_pin_says_what_it_will_land_on(page, written):
    view, workspace, data = page.timeline.view, page.workspace, PinData(page.workspace)

    def words_at(point):
        for kind in (QDragEnterEvent, QDragMoveEvent):
            event = kind(point, Qt.DropAction.MoveAction, data, LEFT, PLAIN)
            QApplication.sendEvent(view.viewport(), event)
        return written()[-1]

    assert words_at(view.point_of(13) + QPointF(2, 0)).startswith("Pin your prompt: Task 3 ·")
    assert words_at(on_turn(view, 2)).startswith("Pin your prompt: Task 2 ·")
    workspace.select(parts_of(3))
    assert words_at(view.point_of(17)).startswith("Pin the 6 selected messages ·")


def test_reading_on_moves_the_mark_and_draws_no_lane_anew(page, monkeypatch):
    workspace, view, texts = page.workspace, page.timeline.view, []
    workspace.set_in_view(range(1, 3))
    earlier = view.grab().toImage()
    monkeypatch.setattr(Canvas, "text", lambda canvas, box, text: texts.append(text))
    workspace.set_in_view(range(13, 15))
    moved = view.grab().toImage()
    assert moved != earlier
    assert not texts
    monkeypatch.undo()
    view.redraw()
    assert view.grab().toImage() == moved


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page.budget.slider.setValue(page.workspace.weights.total),
        lambda page: page.workspace.select([8]),
        lambda page: page.workspace.pin([page.workspace.session.parts[8]]),
        lambda page: page.timeline.view.zoom(2),
        lambda page: page.timeline.heat.toggle(),
    ],
    ids=["budget", "selection", "pin", "zoom", "heat"],
)
def test_the_lanes_picture_is_never_out_of_date(page, change):
    view = page.timeline.view
    earlier = view.grab().toImage()
    change(page)
    shown = view.grab().toImage()
    view.redraw()
    assert earlier != shown == view.grab().toImage()
