import json
import random

import pytest

from inspector.gui.conversation.content.pieces import PlainPieces, number_showing, pieces_of
from inspector.gui.detail.blocks import Look, code, text_of
from inspector.gui.detail.layout import line_changes
from inspector.gui.detail.markdown import markdown_blocks
from inspector.gui.detail.syntax import coloured_ranges
from inspector.gui.detail.traced_text import traced
from tests.builders import exchange, messages_weighed, user


def read_back(pieces):
    each = (pieces[number] for number in range(len(pieces)))
    return "".join(piece.joint + piece.text.unwrapped() for piece in each)[1:]


@pytest.mark.parametrize("seed", range(20))
def test_pieces_are_small_and_add_up_to_the_text(seed):
    chance = random.Random(seed)
    bits = ["\n", "\n\n", " ", "word", "😀", "x" * 900, "y" * 5000]
    text = "".join(chance.choices(bits, [9, 2, 9, 30, 1, 1, seed % 2], k=chance.randrange(1, 300)))
    for pieces in (PlainPieces(text, Look.CODE), pieces_of([code(traced(text))])):
        assert read_back(pieces) == text
        assert max(len(pieces[number].text) for number in range(len(pieces))) < 4000
        for at in chance.sample([n for n, char in enumerate(text) if char != "\n"], 5):
            piece = pieces[number_showing(pieces, (at, at + 1))]
            [[(start, end)]] = piece.text.showing([(at, at + 1)])
            assert piece.text.text[start:end] == text[at]


def test_a_style_that_spans_pieces_is_in_each():
    pieces = pieces_of(markdown_blocks(traced("a **" + "bold\n" * 50 + "end** z")))
    styled = [b.text.text[s.start : s.end] for p in pieces for b in p.blocks for s in b.spans]
    assert (len(pieces), "\n".join(styled)) == (3, "bold\n" * 50 + "end")


def test_a_table_is_never_divided():
    table = "| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 40
    blocks = markdown_blocks(traced(f"Before.\n\n{table}\nAfter."))
    pieces = pieces_of(blocks)
    assert read_back(pieces) == text_of(blocks).text
    assert sum(any(block.cell for block in piece.blocks) for piece in pieces) == 1


def test_a_string_that_spans_two_pieces_is_coloured_in_both():
    source = '"""' + "prose\n" * 25 + '"""\nimport os'
    [block] = pieces_of([code(traced(source), "python")])[1].blocks
    roles = {block.text.text[start:end]: role for start, end, role in coloured_ranges(block)}
    assert roles["import"] == "keyword"
    assert {role for text, role in roles.items() if "prose" in text} == {"string"}


@pytest.mark.parametrize(
    ("name", "arguments", "counts"),
    [
        ("Edit", {"old_string": "a\nb\nc", "new_string": "a\nB\nB2\nc"}, (2, 1)),
        ("MultiEdit", {"edits": [{"old_string": "a", "new_string": ""}] * 2}, (0, 2)),
        ("apply_patch", {"input": "*** Begin Patch\n*** Update File: a\n@@\n-x\n+y\n+z"}, (2, 1)),
        ("Bash", {"command": json.dumps("@@ -1 +1 @@\n-x\n+y")}, (0, 0)),
    ],
)
def test_an_edit_counts_its_lines(name, arguments, counts):
    messages = user("task"), *exchange("a", "done", name, file_path="a", **arguments)
    assert line_changes(messages_weighed(*messages).session.parts[1]) == counts
