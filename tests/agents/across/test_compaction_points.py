"""Each real agent leaves a session alone just below the point that we state, and not just above."""

import json
import os

import pytest

from inspector import api
from inspector.pruning.cascade import PROMPT_ROOM
from inspector.tokens.weights import weigh
from tests.agents.harness.codex import is_compaction
from tests.agents.harness.resume import resume
from tests.agents.test_codex import Codex
from tests.agents.test_opencode import importing_and_resuming
from tests.formats.agents import full_sessions as full
from tests.formats.agents.full_sessions import put
from tests.support import session_of

pytestmark = pytest.mark.agent
both_sides = pytest.mark.parametrize("offset", [-1500, 1500], ids=["below", "above"])


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The home that the sandbox gives the agent, so that we read the same settings."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME")
    (tmp_path / "project").mkdir()
    return tmp_path / "home"


def point_of(path):
    return api.stats(path).compacts_at


# The agent adds its opening reminders to a log that lacks them, and counts those too.
@pytest.mark.parametrize("offset", [-PROMPT_ROOM, 100], ids=["below", "above"])
@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("claude-opus-4-6", {}),
        ("claude-opus-5-6", {}),
        ("claude-opus-4-6[1m]", {"autoCompactWindow": 250_000}),
        ("claude-opus-5-6", {"modelSettings": {"claude-opus-5-6": {"autoCompactWindow": 150_000}}}),
        ("claude-opus-5-6", {"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "300000"}}),
        ("claude-opus-5-6", {"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}),
        ("claude-opus-5-6", {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "60"}}),
    ],
)
def test_claude_code(model, settings, offset, home, tmp_path):
    put(home / ".claude/settings.json", settings)
    point = point_of(full.claude_log(50_000, model).saved(tmp_path))
    path = full.claude_log(point + offset, model).saved(tmp_path)
    assert (len(resume("claude", tmp_path, session=path, model=model)) > 1) == (offset > 0)


@pytest.mark.parametrize(
    ("model", "tokens"),
    [
        ("claude-sonnet-4-5", 190_000),
        ("claude-opus-4-6[1m]", 380_000),
        ("claude-opus-5-6", 402_000),
    ],
)
def test_claude_code_waits_longer_on_some_models_and_sizes(model, tokens, tmp_path):
    path = full.claude_log(tokens, model).saved(tmp_path)
    assert point_of(path) > tokens
    assert len(resume("claude", tmp_path, session=path, model=model)) == 1


def test_claude_code_leaves_a_presets_copy_alone_where_half_would_be_compacted(tmp_path):
    log = full.working_claude_log(73)
    log.user("more").assistant("last", usage=weigh(log.session()).total + full.OPENING_TOKENS)
    source = log.saved(tmp_path)
    by_hand = api.prune(source, budget=389_000, out_dir=tmp_path / "project")
    preset = api.prune(source, output=tmp_path / "99999999-2222-4333-8444-555555555555.jsonl")
    assert 734_000 < preset.tokens_before < 800_000
    assert (by_hand.met, by_hand.compacts_at_once, preset.compacts_at_once) == (True, True, False)
    assert len(resume("claude", tmp_path, session=by_hand.output, model=log.model)) > 1
    assert len(resume("claude", tmp_path, session=preset.output, model=log.model)) == 1


@both_sides
@pytest.mark.parametrize(
    "config", ["", "model_auto_compact_token_limit = 90000\n", "model_context_window = 150000\n"]
)
def test_codex(config, offset, home, tmp_path):
    codex = Codex(tmp_path)
    put(home / ".codex/config.toml", config)
    point = point_of(codex.write(full.codex_rollout(5000)))
    thread_id = codex.adopt(codex.write(full.codex_rollout(point + offset)))
    assert any(map(is_compaction, codex.run("resume", thread_id, config=config))) == (offset > 0)


@pytest.mark.parametrize("share", [0.97, 1.01], ids=["below", "above"])
@pytest.mark.parametrize("settings", [{}, {"model": {"compressionThreshold": 0.2}}])
def test_gemini_cli(settings, share, home, tmp_path):
    put(home / ".gemini/settings.json", settings)
    path = tmp_path / "chat.jsonl"
    path.write_bytes(full.gemini_chat(1000))
    path.write_bytes(full.gemini_chat(int(point_of(path) * share)))
    requests = resume("gemini", tmp_path, arguments=["--session-file", path], settings=settings)
    assert (len(requests) > 1) == (share > 1)


@both_sides
@pytest.mark.parametrize("settings", [{}, {"compaction": {"reserveTokens": 50_000}}])
def test_pi(settings, offset, home, tmp_path):
    put(home / ".pi/agent/settings.json", settings)
    path, project = tmp_path / "log.jsonl", tmp_path / "project"
    path.write_bytes(full.pi_log(50_000, project))
    path.write_bytes(full.pi_log(point_of(path) + offset, project))
    job = {"arguments": ["--session", path], "model": "claude-haiku-4-5", "window": None}
    assert (len(resume("pi", tmp_path, **job)) > 1) == (offset > 0)


@both_sides
@pytest.mark.parametrize("has_input_limit", [False, True])
def test_opencode(has_input_limit, offset, home, tmp_path):
    limit = {"context": 200_000, "input": 150_000, "output": 64_000}
    models = {"claude-sonnet-4-5": {"limit": limit}} if has_input_limit else {}
    settings = {"compaction": {"reserved": 40_000}, "provider": {"anthropic": {"models": models}}}
    put(home / ".config/opencode/opencode.jsonc", f"// Mine\n{json.dumps(settings)}")
    path, project = tmp_path / "export.json", tmp_path / "project"
    point = point_of(put(path, full.opencode_export(50_000, project)))
    put(path, full.opencode_export(point + offset, project))
    requests = resume("opencode", tmp_path, commands=importing_and_resuming(path))
    assert (len(requests) > 1) == (offset > 0)


def installed(data):
    """Puts a session where its agent lists it, and gives the arguments that resume it."""
    session = session_of(data)
    installation = session.source.installation(session.id, os.environ)
    put(installation.path, data.decode())
    return installation.resume_arguments[1:]


@both_sides
@pytest.mark.parametrize("settings", [{}, {"context": {"autoCompactThreshold": 0.5}}])
def test_qwen_code(settings, offset, home, tmp_path):
    put(home / ".qwen/settings.json", settings)
    project, job = tmp_path / "project", {"window": 400_000, "settings": settings}
    point = point_of(put(tmp_path / "log.jsonl", full.qwen_log(50_000, 400_000, project).decode()))
    arguments = installed(full.qwen_log(point + offset, 400_000, project))
    assert (len(resume("qwen", tmp_path, arguments=arguments, **job)) > 1) == (offset > 0)


@both_sides
@pytest.mark.parametrize("variables", [{}, {"COPILOT_BACKGROUND_COMPACTION_THRESHOLD": "0.5"}])
def test_copilot_cli(variables, offset, home, tmp_path, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    point = point_of(put(tmp_path / "log.jsonl", full.copilot_log(1000, 100_000).decode()))
    log = full.copilot_log(point + offset - full.COPILOT_PREAMBLE, 100_000, tmp_path / "project")
    job = {"window": 100_000, "model": "mock", "variables": variables}
    assert (len(resume("copilot", tmp_path, arguments=installed(log), **job)) > 1) == (offset > 0)


@both_sides
@pytest.mark.parametrize("settings", [{}, {"compaction": {"reserveTokens": 300_000}}])
def test_openclaw(settings, offset, home, tmp_path):
    def log(tokens):
        return full.pi_log(tokens, tmp_path / "project", "claude-sonnet-4-6", agent="openclaw")

    put(home / ".openclaw/openclaw.json", {"agents": {"defaults": settings}})
    point = point_of(put(tmp_path / "log.jsonl", log(50_000).decode()))
    # The harness gives its own message.
    arguments = installed(log(point + offset))[:-2]
    requests = resume("openclaw", tmp_path, arguments=arguments, settings=settings)
    assert (len(requests) > 1) == (offset > 0)
