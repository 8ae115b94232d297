"""Starts the sandbox from a test."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

_ROOT = Path(__file__).parents[3]


def packages():
    """The folder that `python -m tests.agents.install` filled."""
    if not os.environ.get("SESSION_AGENTS"):
        pytest.skip("SESSION_AGENTS is not set; run scripts/test --agents")
    return Path(os.environ["SESSION_AGENTS"]).resolve()


def resume(agent, folder, **job):
    """The model requests that the agent makes, with its home and project inside `folder`."""
    outcome = run_job(agent, folder, **job)
    assert outcome["status"] == 0 or "refusal" in job, outcome["output"]
    return outcome["requests"]


def run_job(agent, folder, **job):
    """The `status`, `output` and `requests` of one run in the sandbox."""
    job |= {"agent": agent, "packages": packages(), "folder": folder}
    for name in ("home", "project"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    namespace = "-n" if os.geteuid() == 0 else "-rn"
    done = subprocess.run(
        ["unshare", namespace, sys.executable, "-m", "tests.agents.harness.sandbox"],
        input=json.dumps(job, default=str),
        cwd=_ROOT,
        env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
