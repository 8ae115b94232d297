"""The project as people get it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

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


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


@pytest.mark.packaging
@pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("git") or not (ROOT / ".git").exists(),
    reason="needs POSIX and a git checkout",
)
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_does_the_whole_job_outside_the_checkout(route, tmp_path):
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
