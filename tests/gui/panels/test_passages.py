import json
import random

import pytest
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication, QMenu

from inspector.gui.detail.blocks import text_of
from inspector.gui.detail.layout import PAGE_CHARS
from inspector.gui.detail.markdown import markdown_blocks
from inspector.gui.detail.traced_text import traced
from inspector.gui.detail.versions import Version
from inspector.gui.widgets.actions import ActionSpec, Menu, make_action
from inspector.pruning.choices.anchors import Passage
from tests.builders import assistant, exchange, log_lines, user

AWKWARD = (
    "\ufeff😀 one\r\n\x1b[31mtwo\x00\u2029 \ud83d 𝒳\r\nneedle\u00a0here\r\n" + "x" * 4500 + " last"
)
MARKDOWN = """# Title 😀

See [docs](http://example.invalid/then) then **bold** and `a*b` or 2 \\* 3.

- first
  1. nested *item*

| name | value |
|---|---|
| value | cell |

```python
def f(): return "fenced"
```
"""
EDIT = {"file_path": "a.py", "old_string": "same\nold = 1", "new_string": 'same\nnew = "é😀"\nmore'}


@pytest.fixture
def page(open_table, tmp_path):
    messages = [
        user("task"),
        *exchange("a", AWKWARD),
        assistant(MARKDOWN),
        user("next"),
        *exchange("b", '{"a":[1,{"key":"deep"}],"b":2}', "Edit", **EDIT),
        *exchange("c", log_lines(4000)),
    ]
    path = tmp_path / "session.json"
    path.write_text(json.dumps({"messages": messages}))
    return open_table(path)


def select(page, index, first, last=None):
    """Selects from one piece of the shown text to another, by Qt's own positions."""
    page.workspace.go_to(index)
    document = page.detail.text.document()
    start = document.find(first)
    end = document.find(last, start) if last else start
    assert not end.isNull()
    cursor = QTextCursor(document)
    cursor.setPosition(start.selectionStart())
    cursor.setPosition(end.selectionEnd(), QTextCursor.MoveMode.KeepAnchor)
    page.detail.text.setTextCursor(cursor)
    return page.workspace.passage.text if page.workspace.passage else None


@pytest.mark.parametrize("plain", [False, True])
def test_offsets_are_exact_past_wide_characters_controls_and_long_lines(page, plain):
    page.detail.body.plain.setChecked(plain)
    assert select(page, 2, "needle", "here") == "needle\u00a0here"
    assert select(page, 2, "one", "two") == "one\r\n\x1b[31mtwo"
    assert select(page, 2, "here", "last") == "here\r\n" + "x" * 4500 + " last"
    page.detail.text.copy()
    assert QApplication.clipboard().text() == "here\n" + "x" * 4500 + " last"


def test_rendered_markdown_maps_back_to_its_source(page):
    assert select(page, 3, "then", "a*b") == "then **bold** and `a*b"
    assert select(page, 3, "2 * 3") == "2 \\* 3"
    assert select(page, 3, "first", "item") == "first\n  1. nested *item"
    for word in ("cell", "fenced"):
        select(page, 3, word)
        assert page.workspace.passage.start == MARKDOWN.index(word)


def test_every_rendered_character_of_random_markdown_is_traced_to_itself():
    pieces = [
        "*",
        "**",
        "`",
        "``",
        "\n",
        "\n\n",
        "- ",
        "> ",
        "1. ",
        "[a](a)",
        "a",
        "b ",
        "\t",
        "~~",
    ]
    pieces += [
        "\\*",
        "```\n",
        "| a |\n|-|\n",
        "# ",
        "    ",
        "&amp;",
        "<b>",
        "_",
        "\\\n",
        "\\a",
        "!",
    ]
    chance = random.Random(5)
    for _ in range(400):
        source = "".join(chance.choices(pieces, k=14))
        shown = text_of(markdown_blocks(traced(source)))
        own = [(c, a, b) for c, (a, b) in zip(shown.text, shown.origins, strict=True) if a >= 0]
        assert all(c in source[a:b].replace("\n", "\n ") for c, a, b in own), source
        assert [a for _, a, _ in own] == sorted(a for _, a, _ in own), source


def test_a_calls_fields_and_indented_json_map_back_to_the_json(page):
    escaped = select(page, 5, "new =", "more")
    assert json.loads(f'"{escaped}"') == 'new = "é😀"\nmore'
    assert select(page, 6, '"key"', '"b"') == '"key":"deep"}],"b"'
    assert '\n      "key": "deep"' in page.detail.text.toPlainText()


def test_a_selection_that_is_no_single_stretch_gives_no_passage_and_says_so(page):
    assert select(page, 5, "old =", "new =") is None
    assert page.detail.body.complaint.isVisible()
    assert select(page, 5, "old = 1") == "old = 1"
    assert not page.detail.body.complaint.isVisible()
    page.detail.tabs.setCurrentIndex(Version.RAW)
    assert select(page, 5, "old = 1") is None


def test_going_to_a_passage_turns_to_its_view_and_page_and_selects_it(page):
    part, text = page.workspace.session.parts[8], page.detail.text
    start = part.text.index("step 3500:")
    page.detail.tabs.setCurrentIndex(Version.RAW)
    page.workspace.go_to_passage(passage := Passage(part, start, start + 10))
    assert text.textCursor().selectedText() == "step 3500:"
    assert text.viewport().rect().contains(text.cursorRect())
    assert page.detail.body.page.value() == start // PAGE_CHARS + 1 > 1
    assert page.workspace.passage == passage


def test_a_passage_that_formatting_hides_is_shown_as_plain_text(page):
    start = MARKDOWN.index("example")
    page.workspace.go_to_passage(Passage(page.workspace.session.parts[3], start, start + 7))
    assert page.detail.text.textCursor().selectedText() == "example"
    page.workspace.go_to(2)
    page.workspace.go_to(3)
    assert "example" not in page.detail.text.toPlainText()


def test_the_context_menu_offers_the_passage_actions(page):
    action = make_action(page, ActionSpec("Quote", print, menu=Menu.PASSAGE))
    select(page, 3, "bold")
    page.detail.text.customContextMenuRequested.emit(page.detail.text.rect().center())
    menu = page.detail.findChild(QMenu)
    assert action in menu.actions()
    menu.close()
