import json
import threading

from PySide6.QtCore import QMimeData, QPoint, QUrl
from PySide6.QtWidgets import QFileDialog, QLabel, QPushButton

from inspector.engine import open_session
from inspector.formats.lists import anthropic_messages, openai_chat
from inspector.store.window_settings import Preferences, load_settings
from tests.builders import assistant, call, result, user
from tests.gui.conversation.screen import screen_text
from tests.gui.gestures import LEFT, drop, rule_of
from tests.store.support import choices_path
from tests.support import LONG_RUN, SAMPLES, as_lines, sample_files

CHAT = SAMPLES / "openai-chat-data-analysis.json"


def test_the_first_screen_offers_every_sample(window, qtbot):
    assert len(window.welcome.samples.actions()) == len(sample_files())
    with qtbot.waitSignal(window.tab_settled, timeout=60_000):
        qtbot.mouseClick(window.welcome.try_button, LEFT)
    assert window.page.workspace.path == LONG_RUN
    assert window.page.head.figure.text().startswith("183k → ")


def test_a_file_opens_by_dialog_by_drop_and_from_the_recent_list(window, qtbot, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *arguments: ([str(CHAT)], ""))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(CHAT)])
    ways = (
        window.open_action.trigger,
        lambda: drop(window, QPoint(9, 99), data),
        lambda: window.recent_menu.actions()[0].trigger(),
    )
    for way in ways:
        with qtbot.waitSignal(window.tab_settled, timeout=60_000):
            way()
        assert window.page.workspace.path == CHAT
        window.close_action.trigger()
        assert window.welcome.isVisible()
    assert load_settings(Preferences).recent_files == (str(CHAT),)


def test_loading_can_be_cancelled(window, qtbot, monkeypatch):
    started, steps = threading.Event(), []

    def endless(path, options, progress, weigh):
        started.set()
        while len(steps) < 100_000:
            steps.append(progress("Reading", 0.5))
            threading.Event().wait(0.001)

    monkeypatch.setattr(open_session, "open_file", endless)
    window.open_path(CHAT)
    qtbot.waitUntil(started.is_set)
    qtbot.mouseClick(window.session_tabs[0].cancel, LEFT)
    assert (window.session_tabs, window.welcome.isVisible()) == ([], True)
    assert len(steps) < 100_000


def test_a_file_that_is_no_session_gets_one_sentence(window, open_file, tmp_path):
    (tmp_path / "a.txt").write_text("hello")
    assert open_file(tmp_path / "a.txt") is None
    sentence = f"Cannot open {tmp_path / 'a.txt'}: it is not JSON, so it is not a session."
    assert sentence in [label.text() for label in window.findChildren(QLabel)]
    assert not window.export_action.isEnabled()


def test_an_ambiguous_file_offers_its_candidates(window, open_file, qtbot, monkeypatch):
    monkeypatch.setattr(anthropic_messages, "score", openai_chat.score)
    assert open_file(CHAT) is None
    [choice] = [
        b for b in window.findChildren(QPushButton) if b.text().startswith("Open as OpenAI")
    ]
    with qtbot.waitSignal(window.tab_settled, timeout=60_000):
        choice.click()
    assert window.page.workspace.session.format == "openai-chat"


def test_a_file_of_many_conversations_offers_a_choice(window, open_file, qtbot, tmp_path):
    (tmp_path / "runs.jsonl").write_bytes(
        as_lines({"messages": [user(f"Task {n}"), assistant("Done")]} for n in range(3))
    )
    chooser = open_file(tmp_path / "runs.jsonl").conversations
    assert (chooser.isVisible(), chooser.count()) == (True, 3)
    chooser.activated.emit(2)
    qtbot.waitUntil(lambda: window.page is not None, timeout=60_000)
    assert window.page.workspace.session.live[0].text == "Task 2"


def test_a_torn_line_is_announced(open_file, tmp_path):
    (tmp_path / "torn.jsonl").write_bytes(LONG_RUN.read_bytes()[:300_000])
    assert "is cut off" in open_file(tmp_path / "torn.jsonl").notices.warnings.text()


def test_pins_are_still_there_when_the_file_is_reopened(window, page, open_file):
    page.workspace.pin([rule := rule_of(page)])
    window.close_action.trigger()
    assert open_file(LONG_RUN).workspace.pinned == {rule.index}


def test_damaged_saved_choices_are_reported_and_kept(window, open_file):
    path = choices_path(CHAT)
    path.parent.mkdir(parents=True)
    path.write_text("{oops")
    page = open_file(CHAT)
    page.budget.slider.setValue(5000)
    assert "Cannot read the saved choices" in page.notices.warnings.text()
    window.close_action.trigger()
    assert path.read_text() == "{oops"


def test_session_text_is_never_markup(window, open_file, tmp_path):
    markup = '<img src="/etc/hostname"><b>List<int> \ud83d'
    messages = [
        user(markup),
        assistant(call("a", markup, command=markup)),
        user(result("a", markup)),
    ]
    (tmp_path / "a.json").write_text(json.dumps({"model": markup, "messages": messages}))
    page = open_file(tmp_path / "a.json")
    page.workspace.go_to(0)
    assert '<img src="/etc/hostname"><b>List<int>' in screen_text(page)
    page.go_to(page.table)
    assert page.detail.text.toPlainText().startswith('<img src="/etc/hostname"><b>List<int>')
    labels = [label for label in window.findChildren(QLabel) if "<img" in label.text()]
    assert {label.textFormat().name for label in labels} == {"PlainText"}
    tips = [label.toolTip() for label in labels] + [page.table.rows.index(1, 3).data(3)]
    assert all("&lt;img" in tip and "<img" not in tip for tip in tips)
    assert not window.grab().isNull()
