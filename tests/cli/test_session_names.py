"""A command's SESSION is a file, a listed session's id or its start, or `latest`."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from inspector import api
from tests.builders import ClaudeLog
from tests.store.test_agent_sessions import HOMES, put
from tests.support import SAMPLES, as_lines

OPENCODE = "opencode-incident.json"


def in_database(home, monkeypatch):
    """Lists the sample in opencode's database, beside a stand-in for its export command."""
    with closing(sqlite3.connect(put(home / "opencode/opencode.db", b""))) as db, db:
        db.execute("CREATE TABLE session (id, parent_id, title, directory, time_updated)")
        db.execute(
            "INSERT INTO session VALUES ('ses_abc', NULL, 'Cart', ?, 5000)", [str(Path.cwd())]
        )
    script = (
        f"#!{sys.executable}\nimport sys\nassert sys.argv[1:] == ['export', 'ses_abc']\n"
        f"sys.stdout.buffer.write(open({str(SAMPLES / OPENCODE)!r}, 'rb').read())"
    )
    put(home / "opencode/opencode", script.encode()).chmod(0o700)
    monkeypatch.setenv("PATH", str(home / "opencode"))


def listed_log(home, name, project, time):
    records = [r | {"cwd": str(project)} for r in ClaudeLog().user("a").assistant("b").records]
    path = put(home / f".claude/projects/app/{name}.jsonl", as_lines(records))
    os.utime(path, (time, time))
    return str(path)


@pytest.mark.parametrize("sample", [*HOMES, OPENCODE])
def test_each_command_takes_the_start_of_an_id(sample, run, throw_away_home, monkeypatch):
    if sample == OPENCODE:
        in_database(throw_away_home, monkeypatch)
    else:
        put(throw_away_home / HOMES[sample], (SAMPLES / sample).read_bytes())
    [listed] = api.list_sessions()
    name = listed.id[:5]
    assert api.find_session(name) == listed
    commands = (
        ("pin", "--note", "Ask first."),
        ("stats",),
        ("check",),
        ("replay", "--window", "2000000"),
        ("repair", "-o", "mended.json"),
        ("prune", "--redact", "timeout"),
    )
    for command, *flags in commands:
        _, [report], _ = run(command, name, *flags, "--json")
        assert (report["file"], report["format"]) == (listed.file or listed.id, listed.agent)
    copy = Path(report["output"])
    assert ("Ask first." in copy.read_text(), copy.suffix) == (True, Path(sample).suffix)
    assert [pin.text for pin in api.pin(SAMPLES / sample).pins] == ["Ask first."]


def test_latest_is_the_newest_of_the_innermost_project(run, throw_away_home, tmp_path, monkeypatch):
    project = tmp_path / "app"
    (project / "src").mkdir(parents=True)
    listed_log(throw_away_home, "old", project, 100)
    newest = listed_log(throw_away_home, "new", project, 200)
    listed_log(throw_away_home, "outer", tmp_path, 300)
    listed_log(throw_away_home, "other", tmp_path / "application", 400)
    for folder in (project, project / "src"):
        monkeypatch.chdir(folder)
        assert run("stats", "latest", "--json")[1][0]["file"] == newest


def test_latest_may_lie_in_a_database(run, throw_away_home, tmp_path, monkeypatch):
    in_database(throw_away_home, monkeypatch)
    listed_log(throw_away_home, "older", tmp_path, 1)
    assert run("stats", "latest", "--json")[1][0]["file"] == "ses_abc"


def test_none_and_several_are_refused_and_a_whole_id_or_a_file_wins(run, throw_away_home):
    paths = [listed_log(throw_away_home, name, "/elsewhere", 1) for name in ("ab1", "ab12", "ab2")]
    for name, said in (("latest", "No agent lists"), ("zz", "no such file"), ("ab", "names 3")):
        status, _, err = run("stats", name)
        assert (status, said in err) == (1, True)
    assert "ab12 (claude-code" in err
    assert api.stats("ab1").file == paths[0]
    Path("ab1").write_bytes((SAMPLES / OPENCODE).read_bytes())
    assert api.stats("ab1").format == "opencode"
