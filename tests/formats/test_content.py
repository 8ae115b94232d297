"""Blank text blocks, and the usage objects that several formats share."""

import json

import pytest

from inspector.formats.kit.usage import read_usage
from inspector.model.faults import FaultKind
from inspector.tokens.weights import weigh
from tests.support import session_of, unpruned

BLANK = {"type": "text", "text": ""}
CALL = {"type": "tool_use", "id": "x", "name": "ls", "input": {}}
IMAGE = {"type": "image", "source": {"type": "url", "url": "cat.png"}}


def result(content):
    return {"type": "tool_result", "tool_use_id": "x", "content": content}


def conversation(*contents):
    return [{"role": ("user", "assistant")[n % 2], "content": c} for n, c in enumerate(contents)]


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        (("go", [BLANK, CALL], [result("")]), ("go", [CALL], [result("")])),
        (([IMAGE, BLANK], "A cat."), ([IMAGE], "A cat.")),
        (([IMAGE], [{"type": "text", "text": "\n"}]), ([IMAGE],)),
        (([IMAGE], " "), ([IMAGE],)),
        (("go", [CALL], [result([BLANK])]), ("go", [CALL], [result([])])),
    ],
)
def test_a_blank_block_is_reported_and_left_out_with_any_message_it_empties(broken, mended):
    session = session_of(conversation(*broken))
    assert [fault.kind for fault in session.file_faults] == [FaultKind.EMPTY_BLOCK]
    data = session.source.write(unpruned(weigh(session)).rewrite("id")).data
    assert json.loads(data) == conversation(*mended)
    assert session_of(data).file_faults == ()


@pytest.mark.parametrize(
    "usage",
    [
        {"input_tokens": 10, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20},
        {"prompt_tokens": 100, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20},
        {"prompt_tokens": 80, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20},
        {
            "prompt_tokens": 100,
            "prompt_tokens_details": {"cached_tokens": 70, "cache_write_tokens": 20},
        },
        {
            "input_tokens": 100,
            "input_tokens_details": {"cached_tokens": 70, "cache_write_tokens": 20},
        },
    ],
)
def test_each_dialect_counts_the_cache_inside_the_prompt_once(usage):
    read = read_usage(usage, 0, "m")
    assert (read.prompt_tokens, read.cached_tokens, read.cache_write_tokens) == (100, 70, 20)
    assert read.model == "m"
