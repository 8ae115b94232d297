import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor

from inspector.engine import opened_file
from inspector.errors import UsageError
from inspector.gui.messages.model import Column
from inspector.gui.search import hits
from inspector.gui.search.filters import FateFilter, Filters
from inspector.gui.search.hits import Query, find_hits
from inspector.gui.timeline.bands import rgb
from inspector.gui.widgets.theme import theme
from inspector.model.part import Kind
from inspector.pruning.session_choices import Budget
from tests.builders import ClaudeLog, call, log_lines, result

Key, Modifier = Qt.Key, Qt.KeyboardModifier


def make_log():
    log = ClaudeLog().user("old", "a Needle in history").assistant("done").boundary("cut")
    log.user("task", "the task", isCompactSummary=True)
    for n in range(10):
        output = log_lines(100, f"run{n}") + "\nneedle and NEEDLE" * (n in (1, 4))
        log.assistant(f"a{n}", call(f"c{n}", "Grep" if n % 2 else "Bash", command=f'say "{n}"'))
        log.user(f"r{n}", result(f"c{n}", output))
    return log.assistant("end")


@pytest.fixture
def page(open_table, tmp_path):
    return open_table(make_log().saved(tmp_path))


@pytest.fixture
def search(page, qtbot):
    def run(text):
        page.search.field.setText(text)
        qtbot.waitUntil(lambda: not page.search.finder.is_searching, timeout=30_000)
        return page.search.count.text()

    return run


def found(query):
    parts = make_log().session().parts
    return [parts[index].text[start:end] for index, start, end in find_hits(parts, query)]


def listed(page):
    return [page.table.rows.part(row) for row in range(page.table.rows.rowCount())]


def test_text_case_and_patterns():
    assert found(Query("needle")) == ["Needle", *["needle", "NEEDLE"] * 2]
    assert found(Query("Needle", matches_case=True)) == ["Needle"]
    assert found(Query("a.N")) == []
    assert found(Query("a.Ne|q*", is_pattern=True)) == ["a Ne"]
    assert found(Query('say "3"')) == ['say \\"3\\"']


def test_past_the_cap_each_message_keeps_one_hit(monkeypatch):
    monkeypatch.setattr(hits, "MOST_HITS", 150)
    assert len(found(Query("compiled"))) == 150 + 8


def test_a_pattern_that_backtracks_is_stopped(monkeypatch):
    monkeypatch.setattr(hits, "_SECONDS_FOR_ONE", 0.05)
    parts = ClaudeLog().user("a", "a" * 80 + "!").session().parts
    with pytest.raises(UsageError, match="takes too long"):
        find_hits(parts, Query("(a|aa)+$", is_pattern=True))


def test_keys_open_the_search_step_through_hits_and_leave(page, search, qtbot):
    field, workspace = page.search.field, page.workspace
    page.setFocus()
    qtbot.keyClick(page.timeline.view, Key.Key_Slash)
    assert field.hasFocus()
    qtbot.keyClicks(field, "needle")
    qtbot.keyClick(field, Key.Key_Return)
    assert search("needle") == "1/4"
    qtbot.keyClick(field, Key.Key_F3)
    assert (page.search.count.text(), workspace.passage.text) == ("2/4", "NEEDLE")
    assert page.detail.text.textCursor().selectedText() == "NEEDLE"
    marked = [mark.cursor.selectedText() for mark in page.detail.text.extraSelections()]
    assert marked[-2:] == ["needle", "NEEDLE"]
    for _ in range(2):
        qtbot.keyClick(field, Key.Key_Return, Modifier.ShiftModifier)
    assert page.search.count.text() == "4/4"
    qtbot.keyClick(field, Key.Key_Escape)
    assert (field.text(), len(page.search.finder.hits)) == ("", 0)
    assert workspace.selection
    assert page.table.hasFocus()


def test_the_table_sorts_by_a_click_and_keeps_the_selection(page, qtbot):
    workspace, header = page.workspace, page.table.horizontalHeader()

    def click(column):
        point = QPoint(header.sectionViewportPosition(column) + 12, 8)
        qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=point)

    live, tokens = list(workspace.session.live), workspace.weights.tokens
    workspace.go_to(live[4].index)
    click(Column.TOKENS)
    assert listed(page) == sorted(live, key=lambda part: -tokens[part.index])
    [selected] = page.table.selectionModel().selectedRows()
    assert page.table.rows.part(selected.row()) is live[4]
    click(Column.TOKENS)
    assert listed(page) == sorted(live, key=lambda part: tokens[part.index])
    page.table.rows.sort_by(Column.AFTER)
    workspace.choose(workspace.choices.but(budget=Budget(share=0.8)), "budget")
    assert listed(page) == sorted(live, key=lambda part: -workspace.plan.part_tokens[part.index])
    click(Column.NUMBER)
    assert listed(page) == live


def test_hits_in_history_are_counted_apart_until_it_is_shown(page, search):
    assert search("in history") == "1 in history"
    page.timeline.history.trigger()
    assert page.search.count.text() == "1"


def test_a_bad_pattern_says_why_and_leaves_no_hits(page, search):
    page.search.as_pattern.trigger()
    assert search("needle") == "4"
    assert search("needle(") == "Bad pattern"
    assert "not a regular expression" in page.search.count.toolTip()
    assert len(page.search.finder.hits) == 0


def test_hits_are_marked_on_timeline_and_minimap_however_narrow(page, search):
    view, minimap = page.timeline.view, page.timeline.minimap
    assert search('say "2"') == "1"
    index = int(page.search.finder.hits[0, 0])
    foot = QPointF(view.point_of(index).x(), view.frame.now.bottom() - 3)
    assert QColor(view.grab().toImage().pixel(foot.toPoint())) == QColor(theme().warning)
    x = round(minimap.frame.x_px(view.content.now.left[index])) + 1
    assert QColor(minimap.grab().toImage().pixel(x, 9)) == QColor(theme().warning)


def test_the_filter_menu_narrows_the_table_and_dims_the_timeline(page, qtbot):
    menu, view, workspace = page.search.menu, page.timeline.view, page.workspace
    menu.fill()
    for section, text in (("Tool", "Grep\t10"), ("Size", "500 tokens or more")):
        next(a for a in menu.sections[section].actions() if a.text() == text).trigger()
    assert [(p.kind, p.tool.name) for p in listed(page)] == [(Kind.TOOL_RESULT, "Grep")] * 5
    assert page.table.rows.headerData(Column.WHAT, Qt.Orientation.Horizontal).startswith("5 of 22")
    lit = listed(page)[-1].index
    picture = view.grab().toImage()
    bright, dim = (rgb(QColor(picture.pixel(view.point_of(i).toPoint()))) for i in (lit, lit - 2))
    assert bright[2] > 2 * dim[2]
    view.setFocus()
    qtbot.keyClick(view, Key.Key_A, Modifier.ControlModifier)
    assert workspace.selected_parts == listed(page)
    page.search.clear_filters.trigger()
    assert len(listed(page)) == 22
    assert len(page.table.selectionModel().selectedRows()) == 5


def test_a_fate_filter_follows_the_budget(page, qtmodeltester):
    workspace = page.workspace
    page.search.finder.set_filters(
        Filters(fates=frozenset({FateFilter.SHORTENED, FateFilter.DROPPED}))
    )
    cut = [p for p in workspace.session.live if workspace.plan.text_of(p) != p.text]
    assert listed(page) == cut != []
    qtmodeltester.check(page.table.rows)
    workspace.choose(workspace.choices.but(budget=Budget(share=1)), "budget")
    assert listed(page) == []
    assert not page.table.grab().isNull()


def test_zoom_scroll_selection_and_hit_stay_when_the_file_grows(page, search, qtbot, tmp_path):
    workspace, view, table = page.workspace, page.timeline.view, page.table
    search("needle")
    page.search.next.trigger()
    view.fit_selection()
    for widget, value in ((table, 9), (page.detail.text, 300)):
        widget.verticalScrollBar().setValue(value)

    def state():
        bars = (widget.verticalScrollBar().value() for widget in (table, page.detail.text))
        selected = page.detail.text.textCursor().selectedText()
        return round(view.frame.left), round(view.frame.right), workspace.current, selected, *bars

    before = state()
    longer = make_log().user("more", "one more needle").assistant("ok").saved(tmp_path)
    with qtbot.waitSignal(workspace.session_changed, timeout=30_000):
        workspace.take_file(opened_file.open_file(longer))
    assert search("needle") == "1/5"
    assert state() == before
    assert table.rows.rowCount() == 24
