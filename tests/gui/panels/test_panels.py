import json
import re
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLabel, QLineEdit

from inspector import api
from inspector.engine.export import previewed_content
from inspector.engine.opened_file import weigh_file
from inspector.gui.cascade.panel import NAME, SAVING
from inspector.gui.detail.versions import Version
from inspector.gui.widgets.theme import apply_theme, theme
from tests.analysis.test_cost import with_a_subagent
from tests.builders import ClaudeLog, assistant, call, user
from tests.gui.gestures import LEFT, drag, rule_of
from tests.support import LONG_RUN, sample_files


def statuses(page):
    return [item.text(SAVING) for item in page.cascade.items]


def exported_by(window, qtbot, prepare=lambda dialog: None):
    dialog = window.export()
    prepare(dialog)
    qtbot.mouseClick(dialog.export_button, LEFT)
    qtbot.waitUntil(lambda: dialog.exported is not None or dialog.error.isVisible(), timeout=60_000)
    return dialog


def test_the_preview_follows_the_slider_and_a_drag_undoes_as_one(window, page):
    workspace, slider = page.workspace, page.budget.slider
    before, stop = workspace.plan.tokens_after, statuses(page)
    drag(slider, slider.rect().center(), QPoint(slider.width() * 3 // 10, slider.height() // 2))
    lowered = workspace.plan.tokens_after
    assert lowered <= slider.value() == page.budget.tokens.value() < before
    assert statuses(page) != stop
    assert page.cascade.stop.text() == f"stops at “{workspace.plan.cuts[-1].stage.title}”"
    window.undo_action.trigger()
    assert (workspace.plan.tokens_after, window.undo_action.isEnabled()) == (before, False)
    window.redo_action.trigger()
    assert workspace.plan.tokens_after == lowered


def test_an_unreachable_budget_says_what_holds_the_floor_up(page):
    page.budget.tokens.setValue(2000)
    assert "Over budget. The floor is" in page.notices.line.text()
    assert "the fixed overhead (17.5k)" in page.notices.line.text()


def test_a_stage_past_the_stop_can_be_previewed(page, qtbot):
    page.budget.tokens.setValue(160_000)
    workspace, tree, item = page.workspace, page.cascade.tree, page.cascade.items[6]
    at_budget = workspace.plan.tokens_after
    assert item.text(SAVING) == "not needed"
    page.cascade.unfold(["older"])
    qtbot.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(item).center())
    assert workspace.plan.tokens_after < at_budget
    assert workspace.plan.cuts[-1].stage.name == "scaffolding"
    assert set(page.timeline.scene.stage_numbers) == {0, 7}
    qtbot.keyClick(tree, Qt.Key.Key_Escape)
    assert (workspace.plan.tokens_after, tree.selectedItems()) == (at_budget, [])


def test_a_stage_is_switched_off_and_tuned(page, qtbot, settle):
    workspace, tree, tidy = page.workspace, page.cascade.tree, page.cascade.items[0]
    page.cascade.unfold(["whole"])
    qtbot.mouseClick(tree.viewport(), LEFT, pos=QPoint(9, tree.visualItemRect(tidy).center().y()))
    settle()
    assert (tidy.checkState(NAME), tidy.text(SAVING), workspace.previewed) == (
        Qt.CheckState.Unchecked,
        "off",
        None,
    )
    assert page.budget.preset.currentIndex() == -1
    form = page.cascade.open_settings(page.cascade.items[3])
    form.fields["over_tokens"].setValue(1_000_000)
    form.fields["images"].setChecked(False)
    form.close()
    settle()
    assert not {"tidy", "trim"} & {cut.stage.name for cut in workspace.plan.cuts}


def test_a_preset_keeps_the_pins(page, qtbot, settle):
    page.workspace.pin([rule := rule_of(page)])
    page.budget.preset.setFocus()
    for _ in ("Aggressive", "Fresh start"):
        qtbot.keyClick(page.budget.preset, Qt.Key.Key_Down)
    settle()
    assert page.budget.preset.currentText() == "Fresh start"
    assert page.workspace.plan.stopped_in.stage.name == "summary"
    assert page.workspace.plan.text_of(rule) == rule.text


def test_the_detail_pane_has_four_views_and_the_reason(page):
    page.go_to(page.table)
    page.budget.tokens.setValue(150_000)
    cut = next(cut for cut in page.workspace.plan.cuts if cut.reason.words == "read again")
    part = page.workspace.session.parts[cut.part]
    page.workspace.go_to(part.index)
    shown = {}
    for view in Version:
        page.detail.tabs.setCurrentIndex(view)
        shown[view] = page.detail.text.toPlainText()
    assert shown[Version.ORIGINAL] == part.text
    assert re.fullmatch(r"\[pruned: read again later; ref \w{8}\]", shown[Version.PRUNED])
    assert shown[Version.DIFF].endswith(f"\n+{shown[Version.PRUNED]}")
    assert json.loads(shown[Version.RAW])["type"] == "user"
    assert re.match(r"Read again at <a [^>]+>#\d+</a>", page.detail.reason.text())


def test_export_writes_the_preview_and_ends_with_checks_and_the_command(window, page, qtbot):
    page.workspace.pin([rule := rule_of(page)])
    dialog = exported_by(window, qtbot)
    copy = weigh_file(dialog.exported.path)
    assert [(p.role, p.text) for p in copy.session.live] == previewed_content(page.workspace.plan)
    assert rule.text in [part.text for part in copy.session.live]
    assert any("✓  1 pinned" in label.text() for label in dialog.findChildren(QLabel))
    assert f"claude --resume {dialog.exported.path}" in [
        field.text() for field in dialog.findChildren(QLineEdit)
    ]


def test_the_window_and_the_api_write_the_same_bytes(window, page, qtbot, tmp_path):
    from_window = exported_by(window, qtbot).exported.path
    from_api = api.prune(LONG_RUN, output=tmp_path / "api" / from_window.name).output
    assert Path(from_api).read_bytes() == from_window.read_bytes()


def test_export_can_install_or_convert_and_survives_a_refusal(window, page, qtbot, throw_away_home):
    refused = exported_by(window, qtbot, lambda dialog: dialog.path.setText(str(LONG_RUN)))
    assert ("it is the source" in refused.error.text(), refused.export_button.isEnabled()) == (
        True,
        True,
    )
    installed = exported_by(window, qtbot, lambda dialog: dialog.install.click()).exported
    assert installed.path.is_relative_to(throw_away_home / ".claude/projects")
    converted = exported_by(
        window, qtbot, lambda dialog: dialog.format.setCurrentText("Markdown")
    ).exported
    assert converted.path.read_text(encoding="utf-8").startswith("# ")


def test_a_fix_is_previewed_undone_and_exported(window, open_file, qtbot, settle, tmp_path):
    log = (
        ClaudeLog()
        .user("a")
        .assistant("b")
        .user("c")
        .assistant("d")
        .user("e", parent="missing")
        .assistant("f")
    )
    page = open_file(log.saved(tmp_path))
    page.tabs.setCurrentWidget(page.problems)
    problems = page.problems.list
    assert page.tabs.bar.tabText(page.tabs.bar.currentIndex()) == "Problems (1)"
    qtbot.mouseClick(
        problems.viewport(), LEFT, pos=problems.visualItemRect(problems.item(0)).center()
    )
    assert page.detail.text.toPlainText() == "e"

    problems.item(0).setCheckState(Qt.CheckState.Checked)
    qtbot.waitUntil(lambda: page.table.rows.rowCount() == 6, timeout=30_000)
    assert (page.notices.warnings.isVisible(), "3 responses" in window.status.facts.text()) == (
        False,
        True,
    )
    assert (
        page.tabs.title_of(page.problems),
        page.detail.text.toPlainText(),
    ) == ("Problems", "e")
    window.undo_action.trigger()
    settle()
    assert page.table.rows.rowCount() == 2
    page.problems.fix_all.click()
    page.budget.slider.setValue(page.budget.slider.maximum())
    copy = exported_by(window, qtbot).exported.path
    assert api.check(copy).faults == []
    assert weigh_file(copy).session.live[0].text == "a"


def test_a_fix_can_be_taken_back_by_its_tick(open_file, qtbot, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([user("Go"), assistant(call("x")), user("go on")]))
    page = open_file(tmp_path / "a.json")
    for state, rows in ((Qt.CheckState.Checked, 4), (Qt.CheckState.Unchecked, 3)):
        page.problems.list.item(0).setCheckState(state)
        qtbot.waitUntil(lambda rows=rows: page.table.rows.rowCount() == rows, timeout=30_000)


def test_each_response_shows_its_usage_and_leads_to_its_message(page, qtbot, qtmodeltester):
    page.tabs.setCurrentWidget(page.usage)
    rows = page.usage.rows
    qtbot.waitUntil(lambda: rows.rowCount() == 105, timeout=60_000)
    assert page.usage.totals.text().endswith("at list prices.")
    page.usage.table.clicked.emit(rows.index(7, 0))
    assert page.workspace.current == page.workspace.session.responses[7][0].index
    qtmodeltester.check(rows)
    qtmodeltester.check(page.table.rows)


def test_a_subagent_s_requests_are_listed_but_have_no_context_here(open_file, qtbot, tmp_path):
    page = open_file(with_a_subagent(tmp_path))
    page.tabs.setCurrentWidget(page.usage)
    qtbot.waitUntil(lambda: page.usage.rows.rowCount() == 3, timeout=60_000)
    ending = "$0.500 at list prices. Subagents account for 1 request ($0.450)."
    assert page.usage.totals.text().endswith(ending)
    for row, has_context in ((2, False), (1, True)):
        page.usage.table.selectRow(row)
        assert page.usage.then.isEnabled() is has_context


def test_the_window_can_be_set_and_says_so(page):
    page.workspace.choose(page.workspace.choices.but(window=500_000), "window")
    page.head.show_details()
    assert page.head.gauge.about_window.text() == "500k window, set by you"


def test_a_change_of_theme_reaches_the_timeline(page):
    try:
        apply_theme("light")
        assert (
            page.timeline.view.grab().toImage().pixelColor(2, 2).name() == theme().card == "#ffffff"
        )
    finally:
        apply_theme("dark")


def test_the_window_fits_a_small_screen(window, page):
    assert window.minimumSizeHint().width() <= 1280
    assert window.minimumSizeHint().height() <= 720


@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
def test_every_sample_is_shown(window, open_file, path):
    page = open_file(path)
    assert page.table.rows.rowCount() == len(page.workspace.session.live)
    assert page.workspace.session.format_title in window.status.facts.text()


def test_qt_survives_many_calls(styled_app):
    """PySide6 6.12.0 drops a reference to None in each, and Python 3.11 dies of it."""
    label = QLabel()
    for number in range(50_000):
        label.setText(str(number))
    assert label.text() == "49999"
