import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from inspector.gui.past.moment_dialog import MomentDialog
from inspector.gui.pins.drag import PinData
from inspector.gui.state.fates import fate_of
from inspector.gui.timeline.geometry import Holds
from inspector.pruning.choices.anchors import Passage
from inspector.pruning.choices.edits import Edit, EditKind, place_of
from inspector.pruning.choices.pin_rules import Rule
from inspector.pruning.choices.pins import Pin, pin_on_passage
from tests.builders import ClaudeLog, call, log_lines, result
from tests.gui.gestures import LEFT, drag, drop

Key, Modifier, Phase = Qt.Key, Qt.KeyboardModifier, Qt.ScrollPhase


@pytest.fixture
def page(open_file, tmp_path):
    """Parts 0 and 1 are history; then each turn is a prompt, a call and its result."""
    log = ClaudeLog().user("old", log_lines(80)).assistant("done").boundary("cut")
    for n in range(12):
        log.user(f"p{n}").assistant(f"a{n}", call(f"c{n}"), usage=100 + 1500 * n)
        log.user(f"r{n}", result(f"c{n}", log_lines(100, f"run{n}")))
    page = open_file(log.assistant("end").saved(tmp_path))
    page.timeline.view.setFocus()
    return page


def choose(page, **changes):
    page.workspace.choose(page.workspace.choices.but(**changes), "change")
    page.workspace.settle()
    assert not page.grab().isNull()


def test_keys_walk_messages_and_prompts_and_extend_the_selection(page, qtbot):
    def after(key, modifier=Modifier.NoModifier):
        qtbot.keyClick(page.timeline.view, key, modifier)
        return sorted(page.workspace.selection)

    shift = Modifier.ShiftModifier
    assert [after(key) for key in (Key.Key_End, Key.Key_Home, Key.Key_Down)] == [[38], [2], [5]]
    assert [after(Key.Key_Right, shift) for _ in range(2)] == [[5, 6], [5, 6, 7]]
    assert after(Key.Key_Left, shift) == [5, 6]
    assert after(Key.Key_Up) == [5]


def test_wasd_go_by_their_place_on_the_keyboard(page, monkeypatch):
    monkeypatch.setattr(QGuiApplication, "platformName", lambda: "xcb")
    monkeypatch.setattr("sys.platform", "linux")
    view = page.timeline.view
    whole = view.frame.tokens
    french_z = QKeyEvent(QEvent.Type.KeyPress, Key.Key_Z, Modifier.NoModifier, 25, 0, 0, "z")
    QApplication.sendEvent(view, french_z)
    assert view.frame.tokens == pytest.approx(whole / 1.5)


def test_a_touchpad_gesture_stays_a_pan_when_ctrl_comes_down(page):
    view, point = page.timeline.view, QPointF(400, 60)
    view.zoom(3)
    before = view.frame
    for phase, keys in (
        (Phase.ScrollBegin, Modifier.NoModifier),
        (Phase.ScrollMomentum, Modifier.ControlModifier),
    ):
        moved, none = QPoint(-20, 0), Qt.MouseButton.NoButton
        view.wheelEvent(QWheelEvent(point, point, moved, moved, none, keys, phase, False))
    assert view.frame.tokens == pytest.approx(before.tokens)
    assert before.x_px(view.frame.left) - before.area.left() == pytest.approx(40)


def test_ctrl_drag_adds_a_range(page):
    view = page.timeline.view
    drag(view.viewport(), view.point_of(4), view.point_of(7))
    drag(view.viewport(), view.point_of(13), view.point_of(16), Modifier.ControlModifier)
    assert page.workspace.selection == {4, 5, 6, 7, 13, 14, 15, 16}


def test_passages_and_rules_have_marks_and_reasons_of_their_own(page, qtbot):
    workspace, view, parts = page.workspace, page.timeline.view, page.workspace.session.parts
    passage = Passage(parts[7], 2000, 2040)
    choose(page, pins=(pin_on_passage(passage), Pin(rule=Rule(by="pattern", value="run[24] "))))
    marks = view.content.pin_marks
    assert [mark.holds for mark in marks] == [Holds.PASSAGE, Holds.MATCHES, Holds.MATCHES]
    assert "pinned passage of it is quoted" in fate_of(workspace, parts[7]).reason
    assert "by your rule for the pattern" in fate_of(workspace, parts[10]).reason
    head = QPointF(view.frame.x_px(marks[0].middle), view.frame.now.top() - 10)
    qtbot.mouseClick(view.viewport(), LEFT, pos=head.toPoint())
    assert workspace.passage == passage


def test_history_takes_a_pin_which_is_marked_only_while_it_is_shown(page, settle):
    workspace, view = page.workspace, page.timeline.view
    workspace.show_history(True)
    drop(view.viewport(), view.point_of(0), PinData(workspace))
    settle()
    assert fate_of(workspace, workspace.session.parts[0]).word == "quoted"
    assert view.content.pin_marks[0].left < 0
    workspace.show_history(False)
    assert view.content.pin_marks == []


def test_edits_and_the_cut_off_are_told_apart(page):
    workspace, session = page.workspace, page.workspace.session
    edits = (
        Edit(kind=EditKind.REWRITE, anchor=place_of(session, session.parts[4]), text="short"),
        Edit(kind=EditKind.KEEP, anchor=place_of(session, session.parts[7])),
        Edit(kind=EditKind.DROP, anchor=place_of(session, session.parts[31])),
    )
    choose(page, budget={"share": 1}, edits=edits, ends_after=place_of(session, session.parts[34]))
    fates = [fate_of(workspace, session.parts[index]) for index in (4, 7, 31, 37)]
    assert [fate.word for fate in fates] == ["rewritten", "you keep", "protected", "cut off"]
    assert "Your edit is not applied" in fates[2].reason
    assert page.timeline.scene.end_offset == page.timeline.scene.now.left[35]


def test_a_click_on_a_request_opens_the_context_as_it_was(window, page, qtbot):
    view = page.timeline.view
    assert view.frame.requests.isEmpty()
    page.arrangement.splitters["timeline"].setSizes([300, 400])
    point = QPointF(view.point_of(13).x(), view.frame.requests.center().y())
    assert view.hover_text(point)[0] == "A request of 4,600 tokens."
    qtbot.mouseClick(view.viewport(), LEFT, pos=point.toPoint())
    dialog = window.findChild(MomentDialog)
    assert dialog.curve.requests[dialog.curve.current].usage.prompt_tokens == 4600
