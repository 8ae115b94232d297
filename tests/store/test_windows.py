"""What differs on Windows, by the functions that decide it. Nothing here has run on Windows."""

import os
from pathlib import Path

import pytest

from inspector import api, limits
from inspector.engine.opened_file import open_file
from inspector.errors import InspectorError
from inspector.formats.kit.agent_folders import home_of
from inspector.store.commands import Shell, agents_shell, command_line, users_shell
from tests.support import LONG_RUN, SAMPLES, weighed


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        (["claude", "--resume", r"C:\logs\a.jsonl"], r"claude --resume C:\logs\a.jsonl"),
        (["cd", r"C:\R&D (old)\it's;x"], r'''cd "C:\R&D (old)\it's;x"'''),
        (["cd", r"C:\$(calc)\it's"], r"cd 'C:\$(calc)\it''s'"),
        (["cd", "a`b\u2019c"], "cd 'a`b\u2019\u2019c'"),
        (["DB=a b.db", "opencode", "x=y"], "$env:DB='a b.db'; opencode x=y"),
        (["C:/Program Files/si.exe", "retrieve"], '& "C:/Program Files/si.exe" retrieve'),
    ],
)
def test_powershell_takes_each_word_as_it_is(arguments, line):
    assert command_line(arguments, Shell.POWERSHELL) == line


def test_each_command_is_for_the_shell_that_runs_it():
    assert users_shell("win32", {}) is Shell.POWERSHELL
    assert users_shell("win32", {"MSYSTEM": "MINGW64"}) is users_shell("linux", {}) is Shell.POSIX
    claude, codex = (weighed(path).session for path in (LONG_RUN, SAMPLES / "codex-incident.jsonl"))
    assert agents_shell(claude.runs_bash_on_windows, "win32") is Shell.POSIX
    assert agents_shell(codex.runs_bash_on_windows, "win32") is Shell.POWERSHELL
    assert agents_shell(codex.runs_bash_on_windows, "darwin") is Shell.POSIX


def test_the_agents_home_is_the_profile_even_under_git_bash():
    environment = {"HOME": "/h/git", "USERPROFILE": "C:/Users/dev"}
    assert home_of(environment, "win32") == Path("C:/Users/dev")
    assert home_of(environment, "linux") == Path("/h/git")


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="lists open files through /proc")
def test_a_large_log_is_not_held_open_where_that_would_lock_it(monkeypatch, tmp_path):
    monkeypatch.setattr("inspector.jsonfile.input._OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(limits, "ON_DISK_BYTES", 1000)
    (log := tmp_path / "log.jsonl").write_bytes(LONG_RUN.read_bytes())
    session = open_file(log).weights.session
    assert str(log) not in map(os.path.realpath, Path("/proc/self/fd").iterdir())
    longest = max(session.live, key=lambda part: len(part.text))
    assert session.source.raw(longest.index) == weighed(LONG_RUN).session.source.raw(longest.index)
    assert api.prune(log, output=tmp_path / "copy.jsonl").met
    log.unlink()
    with pytest.raises(InspectorError, match="moved or removed"):
        session.source.raw(next(p for p in session.live if len(p.text) > 2000).index)
