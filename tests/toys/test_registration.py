"""Adds the toys to a copy of the package, as an author would, and runs `checks.py` on that."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT

HERE = Path(__file__).parent


def add_line(path, line, after):
    ahead, found, rest = path.read_text().partition(f"{after}\n")
    assert found
    path.write_text(f"{ahead}{found}{line}\n{rest}")


def test_a_stage_and_a_format_each_need_one_module_and_one_registration(tmp_path):
    shutil.copytree(ROOT / "inspector", tmp_path / "inspector")
    for name in ("tests", "resources", "sample_sessions", "pyproject.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    stages, formats = tmp_path / "inspector/pruning/stages", tmp_path / "inspector/formats"
    shutil.copy(HERE / "frames.py", stages / "noise")
    add_line(stages / "registry.py", "    frames,", after="    tidy,")
    imported = "from inspector.pruning.stages.noise import frames"
    add_line(stages / "registry.py", imported, after='"""')
    shutil.copy(HERE / "parrot.py", formats / "lists")
    add_line(formats / "registry.py", '    "lists.parrot",', after='    "markdown",')
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", "tests/toys/checks.py"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
