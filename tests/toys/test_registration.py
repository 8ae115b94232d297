"""Adds the toys to a copy of the package, as an author would, and runs `checks.py` on that."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT

HERE = Path(__file__).parent


def register(tree, toy, package, registry, listed_after):
    """One module, and its import and entry in one list."""
    shutil.copy(HERE / f"{toy}.py", tree.joinpath(*package.split(".")))
    path, entry = tree / registry, f"    {listed_after},\n"
    ahead, found, rest = path.read_text().rpartition(entry)
    assert found
    imported = ahead.replace(
        "\nfrom inspector", f"\nfrom {package} import {toy}\nfrom inspector", 1
    )
    path.write_text(f"{imported}{entry}    {toy},\n{rest}")


def test_a_stage_and_a_format_each_need_one_module_and_one_registration(tmp_path):
    shutil.copytree(ROOT / "inspector", tmp_path / "inspector")
    for name in ("tests", "resources", "sample_sessions", "pyproject.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    stages, formats = "inspector/pruning/stages/registry.py", "inspector/formats/registry.py"
    register(tmp_path, "frames", "inspector.pruning.stages.noise", stages, listed_after="tidy")
    register(tmp_path, "parrot", "inspector.formats.lists", formats, listed_after="markdown")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", "tests/toys/checks.py"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
