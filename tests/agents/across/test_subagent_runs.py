"""The run that a real agent starts is found from the call that started it."""

import pytest

from inspector import api
from inspector.engine.opened_file import weigh_file
from tests.agents.harness.resume import resume
from tests.builders import ClaudeLog

pytestmark = pytest.mark.agent


def test_claude_codes_subagent_is_found(tmp_path):
    log, prompt = ClaudeLog().user("Look around").assistant("Ready"), "List the modules"
    task = {"description": "Survey", "prompt": prompt, "subagent_type": "general-purpose"}
    job = {"model": log.model, "tools": "Agent", "calls": [("Agent", task)]}
    source = log.saved(tmp_path)
    resume("claude", tmp_path, session=source, **job)
    sessions = (weigh_file(path).session for path in tmp_path.rglob(source.name))
    [(session, run)] = [(session, run) for session in sessions for run in session.subagent_runs]
    file = next(file for name in run.files for file in run.folder.glob(name))
    assert prompt in session.parts[run.started_by].text
    assert prompt in [part.text for part in weigh_file(file).session.live]


def test_claude_codes_fork_inherits_its_parents_requests(tmp_path):
    log = ClaudeLog().user("Look around").assistant("Ready", usage=9000)
    job = {"model": log.model, "arguments": ["--fork-session"]}
    resume("claude", tmp_path, session=log.saved(tmp_path), **job)
    [fork] = (tmp_path / "home").rglob("projects/*/*.jsonl")
    assert [request.inherited for request in api.stats(fork).requests] == [True, False]
