import base64
import json

import pytest
from PySide6.QtCore import QBuffer, QIODevice, Qt
from PySide6.QtGui import QColor, QImage, QTextCursor

from inspector.errors import InspectorError
from inspector.gui.detail.blocks import Look
from inspector.gui.detail.layout import PAGE_CHARS
from inspector.gui.detail.pictures import decoded
from inspector.gui.detail.versions import Showing, Version, cut_stretches
from inspector.gui.widgets.theme import theme
from inspector.model.part import Kind, Media, Part
from inspector.pruning.text.lines import head_and_tail, without_gutters
from tests.builders import assistant, exchange, image, listing, messages_weighed, user
from tests.support import LONG_RUN


@pytest.fixture
def page(open_table):
    return open_table(LONG_RUN)


@pytest.fixture
def open_messages(open_table, tmp_path):
    def run(*messages):
        path = tmp_path / "session.json"
        path.write_text(json.dumps({"messages": [user("task"), *messages]}))
        return open_table(path)

    return run


def red_png(width, height):
    picture, buffer = QImage(width, height, QImage.Format.Format_RGB32), QBuffer()
    picture.fill(QColor("red"))
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    picture.save(buffer, "png")
    return buffer.data().data()


def format_of(page, text):
    return page.detail.text.document().find(text).charFormat()


def changes(blocks):
    return [b.text.text for b in blocks if b.look in (Look.ADDED, Look.REMOVED)]


def test_markdown_is_rendered_and_code_is_coloured_by_fence_and_by_path(open_messages, qtbot):
    page = open_messages(
        assistant("## Plan\n\nUse **care**.\n\n```js\nlet s = 'fenced'\n```"),
        user("go"),
        *exchange("a", '1\tx = "😀"\n2\ty = "read"', "Read", file_path="src/a.py"),
    )
    page.workspace.go_to(1)
    assert page.detail.text.toPlainText() == "Plan\nUse care.\nlet s = 'fenced'"
    assert format_of(page, "care").fontWeight() > format_of(page, "Use").fontWeight()
    for index, word in ((1, "fenced"), (4, "read")):
        page.workspace.go_to(index)
        qtbot.waitUntil(lambda: page.detail.text.is_coloured, timeout=30_000)
        assert format_of(page, word).foreground().color() == QColor(theme().good)
    page.workspace.go_to(1)
    qtbot.keyClick(page.timeline.view, Qt.Key.Key_M)
    assert page.detail.text.toPlainText() == page.workspace.session.parts[1].text


def test_nothing_is_loaded_from_a_path_or_a_url(open_messages, tmp_path, qtbot):
    path = tmp_path / "red.png"
    path.write_bytes(red_png(200, 200))
    url = path.as_uri()
    written = f'![a]({path}) ![b]({url}) <img src="{path}"> <a href="{url}">c</a> [link]({path})'
    pointer = {"type": "image", "source": {"type": "url", "url": url}}
    page = open_messages(assistant(written), user(pointer), *exchange("a", written, written))
    for part in page.workspace.session.parts[1:]:
        page.workspace.go_to(part.index)
        for view in Version:
            page.detail.tabs.setCurrentIndex(view)
            cursor = QTextCursor(page.detail.text.document())
            while cursor.movePosition(QTextCursor.MoveOperation.NextCharacter):
                assert not cursor.charFormat().isImageFormat()
                assert not cursor.charFormat().isAnchor()
            shot = page.detail.grab().toImage()
            assert QColor("red").rgb() not in memoryview(shot.constBits()).cast("I")
    page.detail.tabs.setCurrentIndex(Version.ORIGINAL)
    page.workspace.go_to(1)
    assert f'<img src="{path}">' in page.detail.text.toPlainText()
    page.workspace.go_to(2)
    assert "never opened" in page.detail.text.toPlainText()


def test_an_embedded_image_is_shown_and_a_huge_one_is_refused(open_messages):
    source = {"type": "base64", "media_type": "image/png"}
    source["data"] = base64.b64encode(red_png(2000, 500)).decode()
    page = open_messages(user({"type": "image", "source": source}, image(30_000, 30_000)))
    page.workspace.go_to(1)
    assert page.detail.body.picture.isVisible()
    assert QColor(page.detail.body.picture.grab().toImage().pixel(5, 5)) == QColor("red")
    page.workspace.go_to(2)
    assert not page.detail.body.picture.isVisible()
    assert "too large to show" in page.detail.text.toPlainText()


@pytest.mark.parametrize(
    ("data", "mime_type", "why"),
    [
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml", "Only PNG"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "image/png", "not be decoded"),
        (None, "image/png", "too large"),
    ],
)
def test_an_images_own_data_decides_and_not_what_is_claimed(styled_app, data, mime_type, why):
    encoded = base64.b64encode(data or red_png(9000, 1)).decode()
    with pytest.raises(InspectorError, match=why):
        decoded(Media(1, 1, mime_type=mime_type, content=encoded))


@pytest.mark.parametrize(
    "arguments",
    [
        {"old_string": "a\nb\nc", "new_string": "a\nB\nc"},
        {"edits": [{"oldText": "a\nb", "newText": "a\nB"}]},
        {"input": "*** Begin Patch\n*** Update File: x.py\n@@\n a\n-b\n+B\n*** End Patch"},
    ],
)
def test_edits_and_patches_are_diffs(arguments):
    part = messages_weighed(user("t"), *exchange("a", "ok", "Edit", **arguments)).session.parts[1]
    assert changes(Showing(part, Version.ORIGINAL, part.text).blocks()) == ["-b", "+B"]


def test_a_cut_shows_only_the_lines_that_go_and_not_their_lost_numbers():
    part = Part(0, "a", Kind.TOOL_RESULT, "user", listing(1, 60))
    pruned = head_and_tail(without_gutters(part.text), 600)
    gone = [line for line in part.text.split("\n") if line.partition("→")[2] not in pruned]
    assert [part.text[a:b] for a, b in cut_stretches(part, pruned)] == ["\n".join(gone)]
    removed = [t for t in changes(Showing(part, Version.DIFF, pruned).blocks()) if t[0] == "-"]
    assert removed == ["\n".join(f"-{line}" for line in gone)]
    shown = Showing(part, Version.PRUNED, pruned).blocks()[0].text
    at = shown.text.index("db_60")
    assert shown.origin_of(at, at + 5)[0] == part.text.index("db_60")
    assert shown.origin_of(shown.text.index("db_1 "), at) is None


def test_a_huge_message_is_shown_a_page_at_a_time():
    part = Part(0, "a", Kind.ASSISTANT, "assistant", "a" * 20_000_000 + "end")
    showing = Showing(part, Version.ORIGINAL, part.text)
    (block,) = showing._replace(page=showing.pages - 1).blocks()
    assert block.text.unwrapped() == part.text[(showing.pages - 1) * PAGE_CHARS :]
    assert max(map(len, block.text.text.split("\n"))) <= 2000


def test_links_lead_to_the_reason_and_the_call_and_a_button_gets_it_back(page, settle, qtbot):
    workspace, detail = page.workspace, page.detail
    parts, plan = workspace.session.parts, workspace.plan
    cut = next(
        c
        for c in plan.cuts
        if c.reason.points_at and plan.cuts_of(parts[c.part])[-1] is c and parts[c.part].tool
    )
    part = parts[cut.part]
    for label, target in (
        (detail.reason, cut.reason.points_at),
        (detail.partner, part.call),
    ):
        workspace.go_to(part.index)
        label.setFocus()
        qtbot.keyClick(label, Qt.Key.Key_Tab)
        qtbot.keyClick(label, Qt.Key.Key_Return)
        assert workspace.current == target
    workspace.go_to(part.index)
    buttons = {button.text(): button for button in detail.remedies.values() if button.isVisible()}
    assert set(buttons) == {"Pin", "Keep"}
    buttons["Keep"].click()
    settle()
    assert workspace.plan.text_of(part) == part.text
    assert not buttons["Pin"].isVisible()
