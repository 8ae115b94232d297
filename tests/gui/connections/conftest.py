import os
import sys

import pytest

from inspector.live.connections import connect
from tests.live.connected.claude_stand_in import StandIn

# It keeps Claude Code's settings as the plug-in commands do. The file `hold` makes it wait.
_PROGRAM = """#!{python}
import json, pathlib, sys, time
here, home = pathlib.Path(__file__).parent, pathlib.Path.home() / ".claude"
while (here / "hold").exists():
    time.sleep(0.02)
if (here / "refusal").exists():
    sys.exit((here / "refusal").read_text())
if sys.argv[2] in ("install", "uninstall"):
    plugins = {{sys.argv[3]: True}} if sys.argv[2] == "install" else {{}}
    (home / "plugins").mkdir(parents=True, exist_ok=True)
    (home / "settings.json").write_text(json.dumps({{"enabledPlugins": plugins}}))
    (home / "plugins/installed_plugins.json").write_text(json.dumps({{"plugins": plugins}}))
"""


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The only folder in which agents are looked for. It holds a stand-in for `claude`."""
    if os.name == "nt":
        pytest.skip("the stand-in program is a script")
    folder = tmp_path / "programs"
    folder.mkdir()
    (folder / "claude").write_text(_PROGRAM.format(python=sys.executable))
    (folder / "claude").chmod(0o755)
    monkeypatch.setattr("inspector.store.programs.search_path", lambda: str(folder))
    return folder


@pytest.fixture
def agent(programs, throw_away_home):
    """A connected Claude Code, whose session is past the policy's threshold."""
    connect("claude-code")
    folder = throw_away_home / ".claude/projects/shop"
    folder.mkdir(parents=True)
    agent = StandIn(folder, point=50_000)
    work(agent)
    agent.ask("check", tokens=1000)
    return agent


@pytest.fixture
def catch_up(window, qtbot):
    """Waits until the window shows the file as it is now."""

    def wait():
        workspace = window.page.workspace
        window.page.follower.read_now()
        earlier = workspace.opened
        qtbot.waitUntil(
            lambda: workspace.opened is not earlier and workspace.is_settled, timeout=60_000
        )

    return wait


def work(agent, turns=6):
    for _ in range(turns):
        agent.turn(f"Look into part {agent.reads}.")
