"""Keeps a script apart from the user's own choices, archives and agents."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_AGENT_PREFIXES = (
    "CLAUDE_CONFIG_",
    "CODEX_",
    "GEMINI_CLI_",
    "PI_CODING_",
    "OPENCODE_",
    "QWEN_",
    "COPILOT_",
    "OPENCLAW_",
)


@contextmanager
def throw_away_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith(_AGENT_PREFIXES)]:
            del os.environ[name]
        os.environ.update(HOME=home, XDG_DATA_HOME=home, XDG_CACHE_HOME=home)
        yield Path(home)
