import hashlib

import pytest
from msgspec import structs

from inspector.model.part import Kind, Part, Presence, ToolUse

RESULT = Part(0, "a", Kind.TOOL_RESULT, "tool", "größe \ud83d", tool=ToolUse("Bash", "c1"))


def test_a_part_cannot_be_changed():
    with pytest.raises(AttributeError):
        RESULT.text = "other"
    with pytest.raises(AttributeError):
        RESULT.tool.name = "other"


def test_the_digest_is_the_one_that_saved_choices_and_archives_hold():
    content = b"tool\x00c1\x000\x00gr\xc3\xb6\xc3\x9fe \xed\xa0\xbd"
    assert RESULT.digest == hashlib.blake2b(content, digest_size=8).hexdigest()


def test_a_changed_copy_has_its_own_digest_and_presence():
    digest = RESULT.digest
    copy = structs.replace(RESULT, text="other", presence=Presence.COMPACTED)
    assert (copy.digest != digest, copy.live, RESULT.live) == (True, False, True)
