"""What Claude Code itself writes: its stream, and the names of its folders."""

from pathlib import Path

import pytest

from inspector import api
from inspector.engine.opened_file import weigh_file
from inspector.model.part import Kind
from tests.agents.harness.resume import resume

pytestmark = pytest.mark.agent


@pytest.mark.parametrize(
    "flags", [["stream-json"], ["stream-json", "--include-partial-messages"], ["json"]]
)
def test_its_stream_holds_what_it_went_on_to_send(flags, tmp_path):
    flags, calls = ["--verbose", "--output-format", *flags], [("Read", {"file_path": "none.txt"})]
    requests = resume("claude", tmp_path, model="claude-opus-4-6", flags=flags, calls=calls)
    session = weigh_file(printed := tmp_path / "home/printed").session
    assert (session.format, session.warnings) == ("claude-stream", ())
    assert [part.kind for part in session.live] == [Kind.TOOL_CALL, Kind.ERROR, Kind.ASSISTANT]
    assert session.live[1].text in str(requests[-1]["messages"])
    assert (len(session.usage), api.check(printed).faults) == (len(requests), [])


@pytest.mark.parametrize("name", ["née 😀", "😀é" + "long" * 50], ids=["emoji", "long"])
def test_a_copy_is_installed_in_the_folder_that_it_made(name, tmp_path, monkeypatch):
    resume("claude", tmp_path / name, model="claude-opus-4-6")
    monkeypatch.setenv("HOME", str(home := tmp_path / name / "home"))
    [log] = home.glob(".claude/projects/*/*.jsonl")
    assert Path(api.prune(log, install=True).output).parent == log.parent
