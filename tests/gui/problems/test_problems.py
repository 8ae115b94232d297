"""The alarm is for what will stop a copy, and the list is short and current."""

import json

from PySide6.QtCore import Qt

from inspector import api
from tests.builders import ClaudeLog, assistant, call, result, text, user

WAIT = {"timeout": 60_000}


def entries(page):
    return [page.problems.list.item(n).text() for n in range(page.problems.list.count())]


def saved(folder, *messages):
    (folder / "a.json").write_text(json.dumps(messages))
    return folder / "a.json"


def test_blank_blocks_raise_no_alarm_and_share_one_entry(window, open_file, tmp_path, qtbot):
    log = ClaudeLog()
    for n in range(9):
        log.user(f"u{n}", "Go on").assistant(f"a{n}", text(" "), text("Done"))
    source = log.saved(tmp_path)
    page = open_file(source)
    assert len(api.check(source).faults) == 9
    assert (page.notices.isVisible(), page.problems.count) == (False, 0)
    [entry] = entries(page)
    assert "8 more like it: #3, #5," in entry
    dialog = window.export()
    assert dialog.cautions.text().count("problem") == 0
    dialog.export_button.click()
    qtbot.waitUntil(lambda: dialog.exported is not None, **WAIT)
    assert api.check(dialog.exported.path).faults == []


def test_a_broken_link_is_offered_for_repair_without_an_alarm(open_file, tmp_path):
    log = ClaudeLog().user("a").assistant("b").user("c", parent="missing").assistant("d")
    repair = open_file(log.saved(tmp_path)).notices.repair
    assert (repair.isVisible(), repair.text(), repair.property("look")) == (True, "Repair…", "link")


def test_one_tick_fixes_all_of_an_entry_and_the_numbers_follow(open_file, tmp_path, qtbot):
    page = open_file(
        saved(
            tmp_path,
            *(user("Go"), assistant("Yes"), user(result("lost"), "On")),
            *(assistant(call("x")), user("On again"), assistant(call("y")), user("And on")),
        )
    )
    assert page.notices.repair.text().startswith("3 problems may stop")
    assert [entry.split()[0] for entry in entries(page)] == ["#3", "#5"]
    for left in (2, 0):
        page.problems.list.item(0).setCheckState(Qt.CheckState.Checked)
        qtbot.waitUntil(lambda left=left: page.problems.count == left, **WAIT)
    first, second = (
        part.number for part in page.workspace.session.live if part.kind == "tool_call"
    )
    removed, answered = entries(page)
    assert (first, second) == (4, 7)
    assert removed.startswith("A message, now removed, is a tool result")
    assert answered.startswith("#4 is a tool call without a result.\n1 more like it: #7.")
    assert not page.notices.isVisible()
