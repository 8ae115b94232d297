"""What JSON libraries and tokenizers mishandle comes out of a copy as it went in."""

import json

import pytest

from inspector import api
from inspector.jsonfile.document import load_document
from inspector.model.part import Kind
from tests.builders import assistant, exchange, log_lines, user
from tests.inputs.mutation import places_in
from tests.support import as_lines, sample_files, session_of

ODD_TEXT = "<|endoftext|> <|im_start|> half \ud83d pair \0 \u2028"
NUMBERS = f"[NaN,-Infinity,1e999,18446744073709551617,-{'9' * 5000}]"


def spelt(records):
    return as_lines(records).replace(b'"NUMBERS"', NUMBERS.encode())


@pytest.mark.parametrize("path", sample_files(), ids=lambda path: path.name)
def test_a_pruned_copy_keeps_odd_text_and_numbers(path, tmp_path):
    records = load_document(path.read_bytes()).values
    task = next(part.text for part in session_of(path.read_bytes()).live if part.kind is Kind.USER)
    for holder, key in list(places_in(records)):
        if isinstance(holder[key], str) and holder[key].endswith(task):
            holder[key] += ODD_TEXT
            holder["odd"] = "NUMBERS"
    (file := tmp_path / "odd").write_bytes(spelt(records))
    report = api.prune(file, preset="aggressive", output=tmp_path / "copy", archive=False)
    copy = (tmp_path / "copy").read_bytes()
    assert report.tokens_after < report.tokens_before
    assert task + ODD_TEXT in [part.text for part in session_of(copy).live]
    assert NUMBERS.encode() in copy


@pytest.mark.parametrize("to", [None, "openai-chat"])
def test_an_input_that_is_written_anew_keeps_its_numbers(to, tmp_path):
    messages = [
        user("Go"),
        *exchange("c", "done", values="NUMBERS", key="hunter2-x"),
        assistant("ok"),
    ]
    (file := tmp_path / "odd").write_bytes(spelt(messages))
    api.prune(file, redact=["hunter2-x"], to=to, output=tmp_path / "copy")
    [call] = [
        p for p in session_of((tmp_path / "copy").read_bytes()).live if p.kind is Kind.TOOL_CALL
    ]
    assert NUMBERS in call.text
    assert "hunter2" not in call.text


def test_the_archive_gives_odd_text_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output = f"{log_lines(80)}\nzebra {ODD_TEXT}\n{log_lines(80)}"
    later = [m for n in range(12) for m in exchange(f"c{n}", log_lines(80, f"run{n}"))]
    (file := tmp_path / "odd.json").write_text(
        json.dumps([user("Go"), *exchange("c", output), *later, assistant("Done")]), "ascii"
    )
    api.prune(file, preset="aggressive")
    assert api.retrieve(api.retrieve("zebra").matches[0].ref).text == output
