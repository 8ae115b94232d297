import json
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from inspector.cli.main import main

_HOME_VARIABLES = (
    "HOME",
    "USERPROFILE",
    "LOCALAPPDATA",
    "XDG_DATA_HOME",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
)
_AGENT_VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "PI_CODING_AGENT_DIR",
    "PI_CODING_AGENT_SESSION_DIR",
    "OPENCODE_DB",
    "ANTHROPIC_MODEL",
    "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE",
    "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
    "CLAUDE_CODE_DISABLE_1M_CONTEXT",
    "CLAUDE_CODE_MAX_CONTEXT_TOKENS",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
    "DISABLE_AUTO_COMPACT",
    "DISABLE_COMPACT",
    "OPENCODE_CONFIG",
    "OPENCODE_CONFIG_CONTENT",
    "OPENCODE_CONFIG_DIR",
    "OPENCODE_DISABLE_AUTOCOMPACT",
    "OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX",
    "COPILOT_HOME",
    "OPENCLAW_HOME",
    "OPENCLAW_STATE_DIR",
    "QWEN_HOME",
    "QWEN_RUNTIME_DIR",
)

os.environ["QT_QPA_PLATFORM"] = "offscreen"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def throw_away_home(monkeypatch):
    """No test reads or writes the real user's agents, choices or preferences."""
    with tempfile.TemporaryDirectory() as folder:
        for name in _HOME_VARIABLES:
            monkeypatch.setenv(name, folder)
        for name in _AGENT_VARIABLES:
            monkeypatch.delenv(name, raising=False)
        yield Path(folder)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """The command line, in an empty folder: its status, its output or reports, its messages."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        reports = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else out
        return stop.value.code, reports, err

    return invoke
