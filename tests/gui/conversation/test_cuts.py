from functools import partial
from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QApplication

from inspector.engine.opened_file import weigh_file
from inspector.gui.conversation.content.rows import Slot, slot_of
from inspector.gui.conversation.content.strips import Line, Text
from inspector.gui.detail.blocks import Look
from inspector.gui.edits.toast import Toast
from inspector.gui.turns.selection import Verb, act_on_turns
from inspector.model import Kind, Layer
from inspector.pruning.choices import Passage, pin_on_passage
from tests.builders import assistant, exchange, log_lines, user
from tests.gui.conversation.screen import (
    click,
    click_button,
    find,
    line_of,
    on_screen,
    press,
    screen_text,
    words_of,
)
from tests.gui.gestures import heavy_parts
from tests.gui.panels.test_panels import exported_by
from tests.support import LONG_RUN


def all_cards(page):
    transcript = page.conversation.transcript
    return [(key, transcript.cards[key]) for key in transcript.rows.keys.tolist()]


def strips_of(card, kind):
    return [card[n] for n in range(len(card)) if isinstance(card[n], kind)]


def budgets(page, count):
    floor, total = page.workspace.cascade.floor, page.workspace.weights.total
    return [total - (total - floor) * step // count for step in range(count + 1)]


def test_every_part_has_one_place_and_every_cut_a_reason_and_a_way_back(page):
    workspace, transcript = page.workspace, page.conversation.transcript
    for budget in budgets(page, 4):
        page.budget.slider.setValue(budget)
        plan, shown, trail = workspace.plan, [], []
        for key, card in all_cards(page):
            if slot_of(key) in (Slot.RUN, Slot.TRAIL):
                trail += [strip.piece.text.text for strip in strips_of(card, Text)]
            if slot_of(key) in (Slot.RUN, Slot.PART):
                parts = [workspace.session.parts[i] for i in transcript.rows.indices_in(key)]
                shown += parts
                if any(plan.text_of(part) != part.text for part in parts):
                    line = strips_of(card, Line)[0]
                    assert line.reason.text
                    assert line.buttons[-1].text == "Keep"
        assert sorted(part.index for part in shown) == [p.index for p in workspace.session.live]
        assert trail == [line.text for line in plan.lines]
    assert len(trail) > 5


def test_no_budget_pin_or_edit_leaves_anything_stale_on_screen(page, settle, monkeypatch):
    view, window, workspace = page.conversation, page.window(), page.workspace

    def picture():
        for toast in page.findChildren(Toast):
            toast.hide()
        for _ in range(4):
            QApplication.processEvents()
        box = QRect(view.mapTo(window, QPoint()), view.viewport().size())
        return window.screen().grabWindow(window.winId()).toImage().copy(box)

    def check():
        pictures.append(picture())
        view.transcript.refresh()
        assert picture() == pictures[-1]

    view._colourer.timeout.disconnect()
    pictures = []
    for place in (0, len(page.workspace.session.parts) // 2):
        view.transcript.scroll_to(place)
        for budget in (*budgets(page, 12), *budgets(page, 5)[::-1]):
            page.budget.slider.setValue(budget)
            check()
        page.budget.slider.setValue(workspace.weights.total // 2)
        shown = [placed.card.parts[0] for placed in on_screen(page) if placed.card.parts]
        turn = view.transcript.rows.skeleton.turn_at(shown[-1].index)
        quoted = (pin_on_passage(Passage(next(part for part in shown if part.text), 0, 5)),)
        for change in (
            partial(workspace.choose, workspace.choices.but(pins=quoted), "pin"),
            partial(workspace.pin, shown[-2:]),
            partial(workspace.unpin, shown),
            partial(act_on_turns, workspace, [turn], Verb.REDUCE),
            workspace.undo,
        ):
            with monkeypatch.context() as held_back:
                held_back.setattr(workspace, "_start_cascade", lambda: None)
                change()
                check()
            workspace.derive_again()
            settle()
            check()
    assert sum(a != b for a, b in pairwise(pictures)) > 10


def test_the_place_being_read_holds_still_as_the_budget_moves(page):
    workspace = page.workspace
    answers = [
        p for p in workspace.session.live if workspace.session.layers[p.index] is Layer.ANSWER
    ]
    workspace.scroll_requested.emit((answer := answers[len(answers) // 2]).index)
    page.conversation.transcript.scroll(-90)
    sizes = set()

    def height_of_answer():
        texts = (placed for placed in on_screen(page) if isinstance(placed.strip, Text))
        return next(placed.box.top() for placed in texts if placed.strip.part is answer)

    before, first = height_of_answer(), (page.budget.slider.value(), screen_text(page))
    for budget in budgets(page, 10)[:-1]:
        page.budget.slider.setValue(budget)
        assert height_of_answer() == before
        sizes.add(len(page.conversation.transcript.rows))
    assert len(sizes) > 5
    page.budget.slider.setValue(first[0])
    assert screen_text(page) == first[1]


@pytest.mark.parametrize("is_sent", [False, True])
def test_a_move_of_the_budget_shows_what_a_fresh_look_would(page, is_sent):
    page.conversation.as_sent.setChecked(is_sent)
    page.workspace.scroll_requested.emit(heavy_parts(page)[3].index)
    screens = set()
    for budget in budgets(page, 25):
        page.budget.slider.setValue(budget)
        screens.add(moved := screen_text(page))
        page.conversation.transcript.refresh()
        assert screen_text(page) == moved
    assert len(screens) > 2


def test_a_run_opens_to_its_calls_and_keep_brings_them_back(page, settle):
    workspace, transcript = page.workspace, page.conversation.transcript
    line = max(workspace.plan.lines[:3], key=lambda line: len(line.span))
    parts = workspace.plan.trail_spans[line.digest]
    workspace.scroll_requested.emit(parts[0].index)
    run = find(page, line.text)
    heading = words_of(next(p for p in on_screen(page) if p.card is run.card and words_of(p)))
    assert not any(parts[0] in placed.card.parts for placed in on_screen(page))
    click(page, heading)
    assert "dropped" in words_of(line_of(page, parts[0]))
    click_button(page, find(page, heading.removesuffix("folded")), "Keep")
    settle()
    assert [workspace.plan.text_of(part) for part in parts] == [part.text for part in parts]
    assert line.text not in screen_text(page)
    assert transcript.rows.run_around(parts[0].index) is None


def test_a_shortened_text_shows_whole_with_what_goes_shaded(open_messages, settle):

    later = (m for n in range(8) for m in (user(f"Prompt {n}"), assistant(f"Reply {n}")))
    page = open_messages(*exchange("a", log_lines(60)), assistant("Done."), *later)
    page.enlarge.setChecked(True)
    page.workspace.go_to(2)
    press("T")
    settle()
    page.conversation.viewport().grab()
    part, gone = page.workspace.session.parts[2], []
    for placed in on_screen(page):
        if isinstance(placed.strip, Text) and placed.strip.part is part:
            gone += [words_of(placed)[slice(*shown)] for shown, _ in placed.strip.marks[1]]
    gone, left = "\n".join(gone).split("\n"), page.workspace.plan.text_of(part).split("\n")
    assert gone[0] == next(line for line in part.text.split("\n") if line not in left)
    assert not set(gone) & set(left)
    click_button(page, line_of(page, part), "Restore")
    settle()
    assert page.workspace.plan.text_of(part) == part.text


def test_a_reason_leads_to_the_message_that_it_names(page):
    page.budget.tokens.setValue(150_000)
    workspace = page.workspace
    cut = next(cut for cut in workspace.plan.cuts if cut.reason.words == "read again")
    workspace.go_to(cut.part)
    line = line_of(page, workspace.session.parts[cut.part])
    assert f"read again at #{cut.reason.points_at + 1}" in words_of(line)
    click_button(page, line, "Go there")
    assert workspace.current == cut.reason.points_at
    assert line_of(page, workspace.session.parts[workspace.current]).card.is_open


def test_a_heading_reduces_its_turn_and_agrees_with_the_outline(page, settle):
    workspace = page.workspace
    outline = page.conversation.transcript.rows.skeleton.outline
    turn = outline.turns[3]
    workspace.scroll_requested.emit(turn.head.index)
    click_button(page, find(page, f"Turn {turn.number},"), "Reduce")
    settle()
    assert {p.kind for p in turn.parts if workspace.plan.text_of(p)} == {Kind.USER, Kind.ASSISTANT}
    assert screen_text(page).startswith(f"Turn {turn.number}, reduced, ")
    click_button(page, find(page, f"Turn {turn.number},"), "Restore")
    settle()
    assert not workspace.choices.edits


@pytest.mark.parametrize("is_pruned_again", [False, True])
def test_the_switch_shows_what_an_export_holds(window, open_file, qtbot, is_pruned_again):
    page = open_file(LONG_RUN)
    if is_pruned_again:
        page = open_file(exported_by(window, qtbot).exported.path)
        QApplication.activeModalWidget().close()
        page.budget.slider.setValue(budgets(page, 2)[1])
    page.conversation.as_sent.trigger()
    shown = []
    for key, card in all_cards(page):
        for strip in strips_of(card, (Line, Text)) if slot_of(key) is not Slot.OVERHEAD else ():
            if isinstance(strip, Line):
                shown.append([strip.name, None])
            elif strip.piece.blocks[0].look is not Look.REMARK:
                text, so_far = strip.piece.text.unwrapped(), shown[-1][1]
                shown[-1][1] = text if so_far is None else so_far + strip.piece.joint + text
    copy = weigh_file(exported_by(window, qtbot).exported.path).session
    assert [(role, text or "") for role, text in shown] == [
        (part.role, "" if part.media else part.text.replace("\x1b", "␛")) for part in copy.live
    ]
    assert copy.note
    assert sum(part.text.startswith("[pruned: ") and not part.tool for part in copy.live) > 2
