"""`retrieve` and `archive`, for an agent and for a person."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from inspector.cli.main import main
from inspector.store import retrieval
from inspector.store.archive.folder import archive_path
from tests.store.archive.sessions import (
    agent_session,
    archive_of,
    chat,
    command_in,
    cut_parts,
    holding,
    pruned,
)
from tests.support import ROOT


@pytest.fixture
def run(capsys):
    def command(*arguments):
        with pytest.raises(SystemExit) as exit_:
            main(arguments)
        return exit_.value.code, "".join(capsys.readouterr())

    return command


@pytest.fixture
def projects(tmp_path, monkeypatch):
    """Two projects' sessions, both exported from the first project's folder."""
    for word in ("apple", "pear"):
        (tmp_path / word / "src").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "apple")
    sources = [agent_session(tmp_path / "logs" / w, tmp_path / w, w) for w in ("apple", "pear")]
    return [(source, pruned(source)) for source in sources]


def test_the_notes_command_works_in_a_shell_with_another_home_and_path(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "it's my data"))
    command = command_in(pruned(chat(tmp_path / "source.json", "apple")))
    environment = {"HOME": str(tmp_path / "other"), "PATH": "", "PYTHONPATH": str(ROOT)}
    answer = subprocess.check_output(
        f"{command} 'apple0'", shell=True, cwd=tmp_path, env=environment, text=True
    )
    assert "found apple0" in answer


def test_the_command_is_short_where_any_shell_finds_it(tmp_path, monkeypatch):
    own, link = tmp_path / "venv/bin/session-inspector", tmp_path / "bin/session-inspector"
    for path in (own, link):
        path.parent.mkdir(parents=True)
    monkeypatch.setattr(retrieval, "is_usual_data_folder", lambda: True)
    monkeypatch.setattr(retrieval.sysconfig, "get_path", lambda name: str(own.parent))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "venv"))
    monkeypatch.setenv("PATH", f"{own.parent}{os.pathsep}{link.parent}")
    rest = "retrieve --archive 0123456789ab"
    assert retrieval.retrieve_command("0123456789ab").endswith(f" -P -m inspector {rest}")
    own.touch(0o700)
    assert retrieval.retrieve_command("0123456789ab") == f"{own} {rest}"
    link.symlink_to(own)
    assert retrieval.retrieve_command("0123456789ab") == f"session-inspector {rest}"


def test_a_named_archive_gives_nothing_of_another(projects, run):
    (_, apple), pear = projects
    assert "found" not in run("retrieve", "--archive", archive_of(apple), "pear0")[1]
    assert run("retrieve", "--archive", archive_of(apple), cut_parts(*pear)[-1].ref)[0] == 1


def test_without_an_archive_words_reach_only_the_project_at_hand(
    projects, run, tmp_path, monkeypatch
):
    for folder, status, seen in (("apple", 0, "apple"), ("pear/src", 0, "pear"), (".", 1, None)):
        monkeypatch.chdir(tmp_path / folder)
        code, said = run("retrieve", "apple0", "pear0")
        assert code == status
        assert [w for w in ("apple", "pear") if f"found {w}0" in said] == ([seen] if seen else [])


def test_without_an_archive_a_ref_is_found_from_anywhere(projects, run):
    part = cut_parts(*projects[1])[-1]
    assert json.loads(run("retrieve", part.ref, "--json")[1])["text"] == part.text


def test_sessions_of_no_project_are_searched_only_while_one_is_here(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pruned(chat(tmp_path / "a.json", "apple"), "a-copy")
    assert "found apple0" in run("retrieve", "apple0")[1]
    pruned(chat(tmp_path / "b.json", "pear"), "b-copy")
    status, said = run("retrieve", "apple0", "pear0")
    assert (status, "Several projects" in said) == (2, True)


def test_control_characters_stay_out_of_the_terminal_and_in_the_json(run, tmp_path):
    text = "rm -rf\t\x1b]0;title\x07\x1b[2J\x9b\x08\0\ud83d\u202e\r\nend"
    _, [part] = holding(text, path=tmp_path / "a.db")
    ask = ("retrieve", "--archive", str(tmp_path / "a.db"))
    said = [run(*ask, query)[1] for query in (part.ref, "-rf", "\x1b[2J")]
    assert all("rm -rf\t" in answer for answer in said)
    said.append(run("archive", "log", ask[-1])[1])
    assert all(char.isprintable() or char in "\n\t" for char in "".join(said))
    assert json.loads(run(*ask, part.ref, "--json")[1])["text"] == text


def test_an_archive_that_cannot_be_written_still_answers(run, tmp_path):
    holding("alpha beta", path=(path := tmp_path / "a.db"))
    # This header field makes SQLite refuse writes even to root, whom permissions do not bind.
    path.write_bytes(path.read_bytes()[:18] + b"\3" + path.read_bytes()[19:])
    status, said = run("retrieve", "--archive", str(path), "alpha")
    assert (status, "alpha beta" in said, "not logged" in said) == (0, True, True)


def test_archives_are_listed_purged_and_switched(projects, run):
    def listed():
        return [json.loads(line)["id"] for line in run("archive", "list", "--json")[1].splitlines()]

    apple, pear = (archive_of(copy) for _, copy in projects)
    assert listed() == [pear, apple]
    assert run("archive", "purge")[0] == run("archive", "purge", "../preferences")[0] == 2
    assert run("archive", "purge", pear)[0] == 0
    assert listed() == [apple]
    assert "it was purged" in run("retrieve", "--archive", pear, "pear0")[1]
    run("archive", "off")
    assert "switched off" in run("archive", "list")[1]
    run("archive", "on")
    run("archive", "purge", "--all")
    assert run("archive", "list")[1] == "There are no archives.\n"
    assert list(Path(archive_path(apple)).parent.iterdir()) == []
