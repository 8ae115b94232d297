"""The project as people get it."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from inspector.store.versioned import data_folder
from tests.support import ROOT, sample_files


def test_the_samples_are_what_their_script_makes(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "scripts.make_samples", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    made = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert [path.name for path in sample_files() if made.pop(path.name) != path.read_bytes()] == []
    assert made == {}


# Stands in for Python, but for the lock. Its pip stays busy until all have come that far.
PYTHON_WITHOUT_PIP = """#!/bin/sh
case "$*" in
*flock*) echo >> arrived; exec "$REAL_PYTHON" "$@" ;;
*"-m venv"*) echo venv >> done; mkdir -p .venv/bin; cp "$0" .venv/bin/python ;;
*"pip install"*)
    for _ in $(seq 300); do [ "$(wc -l < arrived)" -ge 3 ] || sleep 0.1; done
    echo install >> done ;;
esac
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
def test_setups_that_start_at_once_install_once(tmp_path):
    (tmp_path / "scripts").mkdir()
    setup = shutil.copy(ROOT / "scripts/setup", tmp_path / "scripts")
    (tmp_path / "pyproject.toml").write_text("[project]")
    (python := tmp_path / "python").write_text(PYTHON_WITHOUT_PIP)
    python.chmod(0o755)
    environment = {**os.environ, "PYTHON": str(python), "REAL_PYTHON": sys.executable}
    setups = [subprocess.Popen([setup], cwd=tmp_path, env=environment) for _ in range(3)]
    assert [each.wait(60) for each in setups] == [0, 0, 0]
    assert (tmp_path / "done").read_text().split() == ["venv", "install"]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


@pytest.mark.packaging
@pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("git") or not (ROOT / ".git").exists(),
    reason="needs POSIX and a git checkout",
)
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_does_the_whole_job_outside_the_checkout(route, tmp_path, monkeypatch):
    """The dependencies are borrowed from this environment, and the build needs no network."""
    venv.create(tmp_path / "env")
    target = next((tmp_path / "env").glob("lib/python*/site-packages"))
    offline = ("--no-deps", "--no-build-isolation", "--no-index")
    origin = ROOT if route == "wheel" else f"git+{ROOT.as_uri()}"
    pip("wheel", *offline, "--wheel-dir", tmp_path / "dist", origin)
    pip(
        "--python", tmp_path / "env/bin/python", "install", *offline, *(tmp_path / "dist").iterdir()
    )
    (target / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def run(program, *arguments):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = [tmp_path / "env/bin" / program, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    listed = run(
        "python", "-c", "from inspector.bundled import *; print(*sample_files(), sep='\\n')"
    )
    samples = list(map(Path, listed.splitlines()))
    assert all(path.is_relative_to(target) for path in samples)
    long_run = next(path for path in samples if path.name.startswith("claude-code"))
    report = json.loads(run("session-inspector", "prune", long_run, "--json"))
    assert report["met"]
    run("session-inspector", report["output"], "--screenshot", "window.png")
    assert (tmp_path / "window.png").stat().st_size > 50_000
    fonts = {path.name for path in (target / "inspector/resources/fonts").iterdir()}
    assert {"Inter-Regular.otf", "JetBrainsMono-Regular.ttf", "LICENSE"} <= fonts

    # The stand-in takes any plug-in command. The real agents load these files in tests/agents.
    (agent := tmp_path / "agents/claude").parent.mkdir()
    agent.write_text("#!/bin/sh\n")
    agent.chmod(0o755)
    monkeypatch.setenv("PATH", str(agent.parent))
    run("session-inspector", "connect", "claude-code")
    plugin = data_folder() / "plugins/claude-code"
    assert json.loads((plugin / ".claude-plugin/plugin.json").read_text())["version"][0].isdigit()
    program = re.search(r"PROGRAM = (.*);", (plugin / "hooks/register.js").read_text())[1]
    assert json.loads(program)[0] == str(tmp_path / "env/bin/python")
    job = json.dumps({"session": "a", "point": 100, "tokens": 99}).encode()
    assert json.loads(subprocess.check_output([*json.loads(program), "check"], input=job))["is_due"]
    if route == "wheel":
        shipped = (target / "inspector/resources/plugins", ROOT / "resources/plugins")
        installed, own = ({p.relative_to(root) for p in root.rglob("*")} for root in shipped)
        assert installed == own
