import base64
import json
import re

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inspector.engine import opened_file
from inspector.gui.conversation.content import strips
from inspector.gui.detail.blocks import Look
from inspector.gui.widgets.theme import DARK, LIGHT, apply_theme, theme
from inspector.pruning import NOTE
from inspector.pruning.choices import Passage
from tests.builders import ClaudeLog, assistant, exchange, log_lines, user
from tests.gui.conversation.screen import click, find, on_screen, press, screen_text, shaded
from tests.gui.gestures import LEFT, heavy_parts, wheel
from tests.gui.panels.test_detail import red_png

EDIT = {"file_path": "a.py", "old_string": "same\nold = 1", "new_string": "same\nnew = 2\nmore"}


def test_replies_are_rendered_and_a_call_is_one_line_that_opens_as_a_diff(open_messages):
    reply = "## Done\n\nIt is **fixed** in `a.py`."
    page = open_messages(*exchange("a", "The file was changed.", "Edit", **EDIT), assistant(reply))
    heading, task, call, *rest = screen_text(page).split("\n")
    assert (heading[:6], task, rest) == ("Turn 1", "task", ["Done", "It is fixed in a.py."])
    assert call.startswith("Edit a.py, +2, −1, ")

    click(page, "Edit a.py")
    blocks = find(page, "old = 1").strip.piece.blocks
    changes = [(b.look, b.text.text) for b in blocks if b.look in (Look.ADDED, Look.REMOVED)]
    assert changes == [(Look.REMOVED, "-old = 1"), (Look.ADDED, "+new = 2\n+more")]
    assert "The file was changed." in screen_text(page)
    assert page.workspace.selection == {1, 2}
    click(page, "Edit a.py")
    assert "old = 1" not in screen_text(page)


def test_an_open_row_keeps_its_line_at_the_top_where_a_click_folds_it(open_messages):
    page = open_messages(*exchange("a", log_lines(400), command="make"), assistant("Done."))
    click(page, "Bash make")
    press("PgDown", "PgDown")
    assert "Bash make" not in screen_text(page)
    QTest.mouseClick(page.conversation.viewport(), LEFT, pos=QPoint(200, 10))
    assert screen_text(page).startswith("Bash make")
    assert screen_text(page).endswith("folded\nDone.")


def test_the_agents_own_texts_fold_so_that_the_prompt_leads(open_file, tmp_path):
    setup = [{"role": "system", "content": f"Rule {n}"} for n in range(3)]
    (path := tmp_path / "a.json").write_text(json.dumps([*setup, user("task"), assistant("Done.")]))
    page = open_file(path)
    first, heading, task, _ = screen_text(page).split("\n")
    assert (first[:14], heading[:6], task) == ("Fixed overhead", "Turn 1", "task")
    click(page, "Fixed overhead")
    assert "System Rule 2" in screen_text(page)


def test_a_slash_command_reads_as_it_was_typed(open_messages):
    stored = (
        "<command-message>review</command-message>\n<command-name>/review</command-name>\n"
        "<command-args>the parser</command-args>"
    )
    page = open_messages(assistant("Go on."), user(stored))
    assert screen_text(page).endswith("/review the parser")
    press("V")
    assert stored in screen_text(page)


def test_an_attached_image_shows_and_none_is_loaded_from_a_path(open_messages, tmp_path):
    (path := tmp_path / "red.png").write_bytes(red_png(200, 100))
    written = f'![a]({path}) <img src="{path}">'
    data = base64.b64encode(red_png(40, 30)).decode()
    source = {"type": "base64", "media_type": "image/png", "data": data}
    page = open_messages(assistant(written), user({"type": "image", "source": source}))
    assert f'<img src="{path}">' in screen_text(page)
    assert shaded(page, "red") == 40 * 30


def test_a_long_prompt_shows_its_start_until_it_is_opened(open_messages):
    page = open_messages(assistant("Go on."), user(log_lines(200)))
    page.enlarge.setChecked(True)
    QApplication.processEvents()
    folded = screen_text(page)
    click(page, "Show all")
    assert "Show all" not in screen_text(page)
    assert screen_text(page).count("step") > folded.count("step")


def test_only_what_is_on_screen_of_a_huge_text_is_laid_out(open_messages, monkeypatch):
    text = log_lines(30_000) + "\n" + "x" * 300_000 + " the very end"
    page = open_messages(*exchange("a", text), assistant("Done."))
    laid_out, real = [], strips.Sheet
    monkeypatch.setattr(
        strips, "Sheet", lambda d, blocks: laid_out.extend(blocks) or real(d, blocks)
    )
    part = page.workspace.session.parts[2]
    page.workspace.go_to_passage(Passage(part, len(text) - 8, len(text)))
    assert "the very end" in screen_text(page)
    assert shaded(page, theme().accent) > 300
    bar = page.conversation.verticalScrollBar()
    bar.setSliderDown(True)
    bar.setSliderPosition(bar.maximum() // 2)
    assert "step" in screen_text(page)
    assert log_lines(3) not in screen_text(page)
    assert 0 < sum(len(block.text) for block in laid_out) < len(text) / 50


def test_the_wheel_and_the_bar_reach_both_ends_and_tell_the_timeline(page):
    view, workspace = page.conversation, page.workspace
    bar, first = view.verticalScrollBar(), screen_text(page)
    assert (workspace.in_view.start, bar.value()) == (0, 0)
    top = on_screen(page)[-1]
    wheel(view.viewport(), QPointF(100, 100), -1)
    assert top.box.top() - view.transcript.scroller.find(top.spot).box.top() == 72
    bar.setSliderPosition(bar.maximum())
    last = on_screen(page)[-1]
    assert (workspace.in_view.stop, bar.value()) == (len(workspace.session.parts), bar.maximum())
    assert 0 <= view.viewport().height() - last.box.bottom() < 20
    wheel(view.viewport(), QPointF(100, 100), -3)
    assert on_screen(page)[-1].box == last.box
    bar.setSliderPosition(0)
    assert screen_text(page) == first
    turn = view.transcript.rows.skeleton.outline.turns[5]
    workspace.scroll_requested.emit(turn.head.index)
    assert screen_text(page).startswith(f"Turn {turn.number},")
    assert (workspace.in_view.start, workspace.selection) == (turn.span.start, set())
    page.go_to(page.table)
    assert not workspace.in_view


def test_what_is_selected_elsewhere_is_unfolded_until_the_next_is(page):
    workspace, view = page.workspace, page.conversation
    dropped = [part for part in heavy_parts(page) if workspace.plan.text_of(part) is None]
    on_screen(page)
    rows = len(view.transcript.rows)
    for part in dropped[:4]:
        workspace.select([part.index])
        assert any(placed.card.is_open and part in placed.card.parts for placed in on_screen(page))
        assert part.index in workspace.in_view
    page.go_to(page.table)
    workspace.select((), NOTE)
    assert workspace.plan.note.text[:200] in screen_text(page)
    assert (view.isVisible(), len(view.transcript.rows)) == (True, rows)


def test_a_passage_that_formatting_hides_is_shown_as_plain_text(open_messages):
    page = open_messages(assistant(reply := "See [the docs](http://example.invalid/hidden)."))
    assert "hidden" not in screen_text(page)
    at = reply.index("hidden")
    page.workspace.go_to_passage(Passage(page.workspace.session.parts[1], at, at + 6))
    assert reply in screen_text(page)


def test_history_shows_in_place_and_the_theme_restyles_what_is_laid_out(open_file, tmp_path):
    log = ClaudeLog().user("old", "The old `task`").assistant("a", "Old reply").boundary("cut")
    page = open_file(log.user("new", "The new task").assistant("b", "New reply").saved(tmp_path))
    assert "Old reply" not in screen_text(page)
    page.workspace.show_history(True)
    assert re.search("not sent.*\nOld reply\n(.*\n)*The new task", screen_text(page))
    try:
        apply_theme("light")
        assert shaded(page, LIGHT.text) > 0 == shaded(page, DARK.text)
    finally:
        apply_theme("dark")


def turns(count):
    log = ClaudeLog()
    for n in range(count):
        log.user(f"u{n}", f"Prompt {n}").assistant(f"a{n}", f"Reply {n}")
    return log


@pytest.mark.parametrize("is_at_end", [False, True])
def test_a_growing_file_is_followed_only_from_its_end(open_file, tmp_path, qtbot, is_at_end):
    page = open_file(turns(30).saved(tmp_path))
    page.go_to(page.conversation)
    page.workspace.go_to(3)
    on_screen(page)
    press("End") if is_at_end else press("PgDown", "PgDown")
    before = screen_text(page)
    with qtbot.waitSignal(page.workspace.session_changed, timeout=30_000):
        page.workspace.take_file(opened_file.open_file(turns(40).saved(tmp_path)))
    assert screen_text(page).endswith("Reply 39") if is_at_end else screen_text(page) == before


def test_a_prompt_shows_its_inline_code_and_all_else_as_it_was_typed(open_messages):
    typed = "Why do `a.py` and `b` fail?\n# in __init__.py\n    it`s odd, ` is` it not"
    page = open_messages(assistant("Yes?"), user(typed), assistant("They do not."))
    [block] = find(page, "Why do").strip.piece.blocks
    assert block.text.text == typed.replace("`a.py`", "a.py").replace("`b`", "b")
    assert [block.text.text[span.start : span.end] for span in block.spans] == ["a.py", "b"]
    assert "".join(typed[at] for at, _ in block.text.origins) == block.text.text


def test_reasoning_with_nothing_to_read_has_a_row_only_while_it_is_gone_to(open_messages):
    sealed = {"type": "thinking", "thinking": "", "signature": "c2VhbGVk" * 60}
    readable = {**sealed, "thinking": "It may be the cache"}
    page = open_messages(assistant(sealed, "One."), user("go on"), assistant(readable, "Two."))
    assert "Hidden reasoning" not in screen_text(page)
    assert "It may be the cache" in screen_text(page)
    click(page, "task")
    click(page, "One.", Qt.KeyboardModifier.ShiftModifier)
    assert page.workspace.selection == {0, 1, 2}
    page.workspace.go_to(1)
    assert "Hidden reasoning" in screen_text(page)
    page.workspace.go_to(2)
    assert "Hidden reasoning" not in screen_text(page)
