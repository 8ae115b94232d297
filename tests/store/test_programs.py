"""A window that was started from the desktop lacks the PATH of the user's shell."""

import os
import sys

import pytest

from inspector.model.progress import no_progress
from inspector.store.agent_sessions import run_import
from inspector.store.database_exports import printed_session

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in for the agent is a script")


@pytest.fixture(autouse=True)
def agent_off_the_path(throw_away_home, monkeypatch):
    """A stand-in that writes down its arguments, and whose runtime is off the PATH too."""
    scripts = {
        ".opencode/bin/opencode": '#!/bin/sh\nexec runtime "$@"\n',
        ".bun/bin/runtime": f"#!{sys.executable}\nimport pathlib, sys\n"
        "print(sys.argv[1]); pathlib.Path.home().joinpath('ran').write_text(sys.argv[1])\n",
    }
    for name, text in scripts.items():
        (script := throw_away_home / name).parent.mkdir(parents=True)
        script.write_text(text)
        script.chmod(0o755)
    monkeypatch.setenv("PATH", str(throw_away_home / "nothing"))


def test_a_session_is_read_from_its_database():
    assert printed_session(["opencode", "export", "ses_a"], no_progress) == b"export\n"


def test_a_copy_is_installed(throw_away_home, tmp_path):
    run_import(["opencode", "import"], tmp_path / "copy.json", None)
    assert (throw_away_home / "ran").read_text() == "import"
