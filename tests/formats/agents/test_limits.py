"""Each agent's window and compaction point, under the user's settings.

The figures are the agents' own; tests/agents/across/test_compaction_points.py holds them to that.
"""

import json
import os

import pytest

from inspector import api
from inspector.formats import registry
from inspector.formats.kit.agent_settings import project_folder
from tests.builders import ClaudeLog
from tests.formats.agents import full_sessions as full
from tests.formats.agents.full_sessions import put
from tests.support import SAMPLES, as_lines


def limits(path):
    stats = api.stats(path)
    return stats.window, stats.compacts_at


def saved(folder, data):
    (folder / "session.jsonl").write_bytes(data)
    return folder / "session.jsonl"


def claude(folder, model, **fields):
    log = ClaudeLog(model.removesuffix("[1m]")).user("task", **fields)
    return log.assistant("done", usage=20_000, requestedModel=model).saved(folder)


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ("claude-opus-4-6", {}, (200_000, 167_000)),
        ("claude-opus-4-6[1m]", {}, (1_000_000, 1_000_000)),
        ("claude-sonnet-4-5-20250929", {}, (200_000, 200_000)),
        ("claude-sonnet-4-5", {"autoCompactWindow": 200_000}, (200_000, 167_000)),
        ("claude-opus-5", {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}}, (1_000_000, 490_000)),
        ("claude-opus-4-6", {"model": "opus[1m]"}, (1_000_000, 1_000_000)),
        ("claude-sonnet-4-6", {"model": "opus[1m]"}, (200_000, 167_000)),
        ("claude-opus-5-6", {}, (1_000_000, 367_000)),
        ("us.anthropic.claude-opus-4-8-v1:0", {}, (1_000_000, 367_000)),
        ("claude-opus-5-6", {"autoCompactWindow": 600_000}, (1_000_000, 567_000)),
        ("claude-opus-4-6", {"autoCompactWindow": 600_000}, (200_000, 167_000)),
        ("claude-opus-5-6", {"autoCompactEnabled": False}, (1_000_000, None)),
        ("claude-opus-5-6", {"env": {"DISABLE_AUTO_COMPACT": "1"}}, (1_000_000, None)),
        ("claude-opus-5-6", {"env": {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}}, (200_000, 167_000)),
        ("claude-opus-4-6", {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}}, (200_000, 90_000)),
        ("claude-opus-4-6", {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "99"}}, (200_000, 167_000)),
        ("glm-5", {"env": {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}}, (128_000, 95_000)),
    ],
)
def test_claude_code(model, settings, expected, throw_away_home, tmp_path):
    put(throw_away_home / ".claude/settings.json", settings)
    assert limits(claude(tmp_path, model)) == expected


def test_claude_code_takes_the_variable_then_the_project_then_the_user(
    throw_away_home, tmp_path, monkeypatch
):
    path = claude(tmp_path, "claude-opus-5-6", cwd=str(tmp_path))
    by_model = {"claude-opus-5-6": {"autoCompactWindow": 250_000}}
    user = {"autoCompactWindow": 500_000, "modelSettings": by_model}
    put(throw_away_home / ".claude/settings.json", user)
    assert limits(path)[1] == 217_000
    put(tmp_path / ".claude/settings.local.json", {"autoCompactWindow": 300_000})
    assert limits(path)[1] == 267_000
    monkeypatch.setenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "150000")
    assert limits(path)[1] == 117_000
    assert api.stats(path).compacts_at_source == "settings"


def test_claude_code_leaves_a_session_past_its_automatic_window_alone(tmp_path):
    path = full.claude_log(514_000, "claude-opus-5-6").saved(tmp_path)
    assert limits(path) == (1_000_000, 967_000)


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "[]",
        "[" * 5000,
        '{"env": 3, "modelSettings": [], "autoCompactWindow": true, "model": {}}',
        '{"autoCompactWindow": -5, "env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "nan"}}',
        '{"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "1e999"}}',
    ],
    ids=range(6),
)
def test_broken_settings_count_as_not_set(text, throw_away_home, tmp_path):
    put(throw_away_home / ".claude/settings.json", text)
    assert limits(claude(tmp_path, "claude-opus-5-6")) == (1_000_000, 367_000)


@pytest.mark.parametrize("folder", ["//host/share", r"\\host\share", "relative", ""])
def test_settings_are_not_sought_on_a_share_or_in_a_relative_folder(folder):
    assert project_folder(folder) is None


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_working_folder_cannot_hang_or_break_the_read(tmp_path):
    (tmp_path / ".claude").mkdir()
    os.mkfifo(tmp_path / ".claude/settings.json")
    for folder in (str(tmp_path), "/a\0b", "/" + "x" * 5000):
        assert limits(claude(tmp_path, "claude-opus-4-6", cwd=folder))[1] == 167_000
        assert limits(put(tmp_path / "o.json", full.opencode_export(9000, folder)))[1] == 168_000


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("", (258_400, 244_800)),
        ("model_auto_compact_token_limit = 90000", (258_400, 90_000)),
        ("model_auto_compact_token_limit = 900000", (258_400, 244_800)),
        ("model_context_window = 100000", (95_000, 90_000)),
        ("not = toml = at all", (258_400, 244_800)),
    ],
)
def test_codex(config, expected, throw_away_home, tmp_path):
    put(throw_away_home / ".codex/config.toml", config)
    assert limits(saved(tmp_path, as_lines(full.codex_rollout(265_000)))) == expected


def test_codex_heeds_only_a_trusted_project(throw_away_home, tmp_path):
    path = saved(tmp_path, as_lines(full.codex_rollout(5000, tmp_path)))
    put(tmp_path / ".codex/config.toml", "model_auto_compact_token_limit = 90000")
    assert limits(path)[1] == 244_800
    trust = f"[projects.{json.dumps(str(tmp_path))}]\ntrust_level = 'trusted'"
    put(throw_away_home / ".codex/config.toml", trust)
    assert limits(path)[1] == 90_000


def test_gemini_cli(throw_away_home):
    path = SAMPLES / "gemini-cli-incident.jsonl"
    assert limits(path) == (1_048_576, 524_288)
    commented = '{"model": {"compressionThreshold": 0.25 /* early */}} // mine'
    put(throw_away_home / ".gemini/settings.json", commented)
    assert limits(path) == (1_048_576, 262_144)


def test_pi(throw_away_home, tmp_path):
    agent = throw_away_home / ".pi/agent"
    gpt = saved(tmp_path, full.pi_log(280_000, tmp_path, "gpt-5.5", "openai"))
    assert limits(gpt) == (272_000, 255_616)
    path = saved(tmp_path, full.pi_log(9000, tmp_path, "claude-opus-4-6"))
    assert limits(path) == (1_000_000, 983_616)
    overrides = {"modelOverrides": {"claude-opus-4-6": {"contextWindow": 300_000}}}
    put(agent / "models.json", {"providers": {"anthropic": overrides}})
    by_model = {"anthropic/claude-opus-4-6": {"reserveTokens": 100_000}}
    put(agent / "settings.json", {"compaction": {"reserveTokens": 5, "modelOverrides": by_model}})
    assert limits(path) == (300_000, 200_000)
    put(tmp_path / ".pi/settings.json", {"compaction": {"enabled": False}})
    assert limits(path) == (300_000, None)


def test_opencode(throw_away_home, tmp_path, monkeypatch):
    sonnet = put(tmp_path / "sonnet.json", full.opencode_export(9000, tmp_path))
    gpt = put(tmp_path / "gpt.json", full.opencode_export(9000, tmp_path, "gpt-5.2", "openai"))
    assert (limits(sonnet), limits(gpt)) == ((200_000, 168_000), (272_000, 252_000))
    put(tmp_path / "opencode.json", {"compaction": {"reserved": 50_000}})
    assert (limits(sonnet)[1], limits(gpt)[1]) == (168_000, 222_000)
    models = {"claude-sonnet-4-5": {"limit": {"context": 144_000, "output": 16_000}}}
    put(throw_away_home / "opencode/models.json", {"anthropic": {"models": models}})
    assert limits(sonnet) == (144_000, 128_000)
    monkeypatch.setenv("OPENCODE_DISABLE_AUTOCOMPACT", "true")
    assert limits(sonnet) == (144_000, None)


def test_a_format_that_states_no_point_gets_an_assumed_one(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_COMPACTING", {})
    stats = api.stats(claude(tmp_path, "claude-haiku-4-5"))
    assert (stats.compacts_at, stats.compacts_at_source) == (160_000, "assumed")


def test_the_list_and_stats_say_how_near_compaction_is(throw_away_home, run):
    folder = throw_away_home / ".claude/projects/app"
    folder.mkdir(parents=True)
    path = full.claude_log(170_000, "claude-opus-4-6[1m]").saved(folder)
    put(throw_away_home / ".claude/settings.json", {"autoCompactWindow": 373_000})
    [listed] = api.list_sessions()
    assert (listed.window, listed.compacts_at) == limits(path) == (1_000_000, 340_000)
    assert "17% full, 50% of the way to compaction" in run("list")[1]
    assert "The agent is set to compact at 340,000: 50% of the way" in run("stats", path)[1]


def test_the_list_leaves_out_history_that_the_file_has_lost(throw_away_home):
    folder = throw_away_home / ".claude/projects/app"
    folder.mkdir(parents=True)
    ClaudeLog().user("carry on", parent="gone").assistant("done", usage=196_000).saved(folder)
    assert 20_000 <= api.list_sessions()[0].context_tokens < 21_000


@pytest.mark.parametrize(
    ("model", "defaults", "window", "is_newer", "expected"),
    [
        ("openai/gpt-5.5", {}, None, False, (272_000, 252_000)),
        ("own/mock", {}, 200_000, False, (200_000, 180_000)),
        ("own/mock", {"contextTokens": 100_000}, 200_000, False, (200_000, 80_000)),
        ("own/mock", {"compaction": {"reserveTokensFloor": 0}}, 200_000, False, (200_000, 183_616)),
        ("own/mock", {}, 32_768, False, (32_768, 12_768)),
        ("own/mock", {}, 32_768, True, (32_768, 24_576)),
    ],
)
def test_openclaw(model, defaults, window, is_newer, expected, throw_away_home, tmp_path):
    models = {"providers": {"own": {"models": [{"id": "mock", "contextWindow": window}]}}}
    state = throw_away_home / ".openclaw"
    put(state / "openclaw.json", {"agents": {"defaults": defaults}, "models": models})
    if is_newer:
        put(state / "agents/main/agent/openclaw-agent.sqlite", "")
    provider, name = model.split("/")
    log = full.pi_log(5000, tmp_path, name, provider, "openclaw")
    assert limits(saved(tmp_path, log)) == expected


def test_the_list_gives_each_agents_own_point(throw_away_home, tmp_path):
    logs = {
        ".claude/projects/a/a.jsonl": as_lines(full.claude_log(50_000, "claude-opus-5-6").records),
        ".codex/sessions/2026/03/01/rollout-a.jsonl": as_lines(full.codex_rollout(5000)),
        ".gemini/tmp/a/chats/session-a.jsonl": (SAMPLES / "gemini-cli-incident.jsonl").read_bytes(),
        ".pi/agent/sessions/a/a.jsonl": full.pi_log(50_000, tmp_path),
        ".openclaw/agents/main/sessions/a.jsonl": full.pi_log(50_000, tmp_path, agent="openclaw"),
        ".qwen/projects/a/chats/a.jsonl": full.qwen_log(50_000, 400_000, tmp_path),
        ".copilot/session-state/a/events.jsonl": full.copilot_log(1000, 100_000),
    }
    for name, data in logs.items():
        put(throw_away_home / name, data.decode())
    listed = api.list_sessions()
    assert {each.agent: each.compacts_at for each in listed} == {
        "claude-code": 367_000,
        "codex": 244_800,
        "gemini-cli": 524_288,
        "pi": 183_616,
        "openclaw": 180_000,
        "qwen-code": 340_000,
        "copilot-cli": 80_000,
    }
    assert all((each.window, each.compacts_at) == limits(each.file) for each in listed)
