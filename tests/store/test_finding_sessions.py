"""Sessions are found wherever their agent keeps them, and go by the title that it shows."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from inspector import api
from inspector.model.progress import no_progress
from inspector.store.agent_sessions import found_sessions, list_sessions
from inspector.store.database_exports import printed_session
from tests.builders import ClaudeLog, log_lines
from tests.store.test_agent_sessions import HOMES, put
from tests.support import SAMPLES, as_lines

CLAUDE, PI = "claude-code-long-run.jsonl", "pi-incident.jsonl"
GEMINI, CODEX = "gemini-cli-incident.jsonl", "codex-incident.jsonl"
OPENED = "<ide_opened_file>The user opened a.py</ide_opened_file>"


def titles():
    return [listed.title for listed in list_sessions(os.environ)]


@pytest.mark.parametrize(
    ("sample", "naming"),
    [
        (CLAUDE, lambda name: {"type": "custom-title", "customTitle": name}),
        (PI, lambda name: {"type": "session_info", "name": name}),
        (GEMINI, lambda name: {"$set": {"summary": name}}),
    ],
)
def test_the_last_title_counts_however_far_from_the_ends(sample, naming, throw_away_home):
    header = (SAMPLES / sample).read_bytes().splitlines(keepends=True)[0]
    bulk = as_lines([{"type": "filler", "text": log_lines(100)}] * 80)
    old, new = (json.dumps(naming(name), separators=(",", ":")).encode() for name in ("Old", "New"))
    put(throw_away_home / HOMES[sample], header + old + b"\n" + bulk + new + b"\n" + bulk)
    assert titles() == ["New"]


@pytest.mark.parametrize("blocks", [[f"{OPENED}\nFix a.py"], [OPENED, "Fix a.py"]])
def test_a_title_starts_past_the_editors_context(blocks, throw_away_home):
    put(throw_away_home / HOMES[CLAUDE], as_lines(ClaudeLog().user("task", *blocks).records))
    assert titles() == ["Fix a.py"]


def test_so_does_that_of_codex(throw_away_home):
    prompt = (
        "# Context from my IDE setup:\n\n## Active file: a.py\n\n## My request for Codex:\nFix it"
    )
    event = {"type": "event_msg", "payload": {"type": "user_message", "message": prompt}}
    header = {"type": "session_meta", "payload": {"id": "a"}}
    put(throw_away_home / HOMES[CODEX], as_lines([header, event]))
    assert titles() == ["Fix it"]


def test_an_emoji_is_two_dashes_in_claude_codes_folder(tmp_path):
    log = ClaudeLog().user("task", cwd="/home/dev/é😀").assistant("done")
    assert Path(api.prune(log.saved(tmp_path), install=True).output).parent.name == "-home-dev----"


@pytest.mark.parametrize(
    ("settings", "named", "folder"),
    [(".pi/agent", "~/kept", "kept"), ("app/.pi", "logs", "app/logs")],
    ids=["the user's", "the project's"],
)
def test_pis_session_dir_is_listed_and_takes_copies(
    settings, named, folder, throw_away_home, monkeypatch
):
    home = throw_away_home
    (home / "app").mkdir()
    monkeypatch.chdir(home / "app")
    put(home / settings / "settings.json", json.dumps({"sessionDir": named}).encode())
    header, *rest = (SAMPLES / PI).read_bytes().splitlines(keepends=True)
    moved = as_lines([json.loads(header) | {"cwd": str(home / "app")}])
    source = put(home / folder / "a.jsonl", moved + b"".join(rest))
    assert [listed.file for listed in list_sessions(os.environ)] == [str(source)]
    assert Path(api.prune(source, install=True).output).parent == source.parent


def test_a_chat_of_geminis_sandbox_is_listed_and_its_copy_stays_there(throw_away_home):
    source = put(throw_away_home / ".cache" / HOMES[GEMINI], (SAMPLES / GEMINI).read_bytes())
    assert [listed.file for listed in list_sessions(os.environ)] == [str(source)]
    report = api.prune(source, install=True)
    assert Path(report.output).parent == source.parent
    assert report.resume_command.startswith("gemini --sandbox --resume ")


def database(data, name, session_id, updated):
    (folder := data / "opencode").mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / name)) as connection, connection:
        connection.execute("CREATE TABLE session (id, title, directory, time_updated, parent_id)")
        connection.execute("INSERT INTO session VALUES (?, '', '', ?, NULL)", (session_id, updated))


def test_each_channel_of_opencode_is_listed_and_exported(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    def commands():
        return [listed.export_command for listed in list_sessions(os.environ)]

    database(tmp_path, "opencode-dev.db", "ses_dev", 2000)
    assert commands() == ["opencode export ses_dev"]
    database(tmp_path, "opencode.db", "ses_usual", 1000)
    assert commands() == [
        "OPENCODE_DB=opencode-dev.db opencode export ses_dev",
        "opencode export ses_usual",
    ]
    script = f"#!{sys.executable}\nimport os\nprint(os.environ['OPENCODE_DB'])"
    put(tmp_path / "bin/opencode", script.encode()).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    _, newest = next(found_sessions(os.environ))
    assert printed_session(newest.export_arguments, no_progress) == b"opencode-dev.db\n"
