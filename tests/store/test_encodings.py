"""Our own files still open after an editor has saved them."""

import pytest
from pydantic import BaseModel

from inspector.errors import InspectorError
from inspector.store.versioned import read_versioned


class Note(BaseModel):
    version: int = 1
    text: str


SAVED = '{"version": 1,\r\n"text": "Zoë 😀"}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_any_unicode_encoding_reads_alike(encoding, tmp_path):
    (path := tmp_path / "note.json").write_bytes(SAVED.encode(encoding))
    assert read_versioned(path, Note, "note").text == "Zoë 😀"


def test_a_byte_of_another_encoding_is_named(tmp_path):
    (path := tmp_path / "note.json").write_bytes(SAVED.encode("cp1252", "replace"))
    with pytest.raises(InspectorError, match="its UTF-8 is broken at byte 27"):
        read_versioned(path, Note, "note")
