"""A real agent runs the command in the context note, from a shell with another home folder."""

import json

import pytest

from inspector.api.archive import archive_log
from tests.agents.harness.resume import resume
from tests.store.archive.sessions import agent_session, archive_of, command_in, cut_parts, pruned

pytestmark = pytest.mark.agent


def test_claude_code_gets_cut_text_back_by_ref_and_by_words(tmp_path):
    source = agent_session(tmp_path / "logs", tmp_path / "project", "apple")
    copy = pruned(source, budget=1000)
    ref = next(part.ref for part in cut_parts(source, copy) if "found apple1" in part.text)
    calls = [("Bash", {"command": f"{command_in(copy)} '{query}'"}) for query in (ref, "apple3")]
    requests = resume(
        "claude", tmp_path, session=copy, model="claude-opus-4-6", calls=calls, tools="Bash"
    )
    before, by_ref, by_words = (json.dumps(request["messages"]) for request in requests)
    assert "found apple3" not in before
    assert "found apple1" not in before
    assert "found apple1" in by_ref
    assert "found apple3" in by_words
    assert [query.query for query in archive_log(archive_of(copy))] == ["apple3", ref]
