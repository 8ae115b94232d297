"""OpenClaw: how its transcripts are told from pi's, and where they lie."""

import json
import sqlite3
from contextlib import closing

import pytest

from inspector import api
from inspector.engine.opened_file import weigh_file
from inspector.errors import InspectorError
from inspector.formats.agents import openclaw
from inspector.jsonfile.packed import zstd
from inspector.model.part import Presence
from tests.formats.rewrites import NEW_ID, presence_of, written
from tests.support import SAMPLES, as_lines, session_of

SAMPLE = SAMPLES / "openclaw-incident.jsonl"


def test_a_pi_log_in_an_agents_folder_is_listed_and_installed_there(tmp_path):
    folder, environment = tmp_path / ".openclaw/agents/ops/sessions", {"HOME": str(tmp_path)}
    folder.mkdir(parents=True)
    for name in ("a.jsonl", "a.checkpoint.1.jsonl"):
        (folder / name).write_bytes((SAMPLES / "pi-incident.jsonl").read_bytes())
    [stored] = openclaw.stored_sessions(environment)
    session = weigh_file(stored.path).session
    installation = session.source.installation(NEW_ID, environment)
    assert (session.format, installation.path) == ("openclaw", folder / f"{NEW_ID}.jsonl")
    assert installation.resume_arguments[0] == "openclaw"
    assert session.source.resume_arguments(str(stored.path)) is None


def test_nothing_is_installed_for_a_version_that_reads_only_its_database(tmp_path):
    (tmp_path / "agents/main/agent").mkdir(parents=True)
    (tmp_path / "agents/main/agent/openclaw-agent.sqlite").touch()
    source = session_of(SAMPLE.read_bytes()).source
    assert source.installation(NEW_ID, {"OPENCLAW_STATE_DIR": str(tmp_path)}) is None


def test_a_mirror_of_a_delivery_is_not_sent_and_names_no_model():
    message = {"role": "assistant", "provider": "openclaw", "model": "delivery-mirror"}
    message["content"] = [{"type": "text", "text": "Mirrored"}]
    entry = {"type": "message", "id": "m", "parentId": "5a0c17e3", "message": message}
    session = session_of(SAMPLE.read_bytes() + json.dumps(entry).encode())
    assert presence_of(session, "Mirrored") is Presence.NOT_SENT
    assert session.model == "claude-sonnet-4-6"


def database_of(home, lines):
    """The columns that we read. The agent packs long entries."""
    path = home / ".openclaw/agents/main/agent/openclaw-agent.sqlite"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            CREATE TABLE session_nodes
                (current_session_id, updated_at, label, display_name, spawned_by, session_key);
            CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);
            INSERT INTO session_nodes VALUES
                ('own', 1798692014034, NULL, NULL, NULL, 'agent:main:main'),
                ('child', 1, NULL, NULL, 'own', ''),
                ('empty', 1, NULL, NULL, NULL, ''), ('damaged', 1, NULL, NULL, NULL, '');
            INSERT INTO transcript_events VALUES
                ('child', 0, '{}', NULL), ('damaged', 0, NULL, x'00');
        """)
        for number, line in reversed(list(enumerate(lines))):
            stored = (None, zstd.compress(line)) if len(line) > 1000 else (line.decode(), None)
            database.execute(
                "INSERT INTO transcript_events VALUES ('own', ?, ?, ?)", (number, *stored)
            )
    return path


def test_a_session_in_the_database_is_listed_and_pruned_like_its_file(throw_away_home, tmp_path):
    path = database_of(throw_away_home, SAMPLE.read_bytes().splitlines())
    before, from_file = path.read_bytes(), api.stats(SAMPLE)
    [listed] = api.list_sessions()
    assert (listed.agent, listed.id, listed.modified[:10]) == ("openclaw", "own", "2026-12-31")
    assert listed.title
    assert listed.context_tokens == pytest.approx(from_file.tokens, rel=0.02)
    report = api.prune("own", out_dir=tmp_path)
    assert (report.format, report.tokens_before) == ("openclaw", from_file.tokens)
    assert report.output.endswith("own.jsonl")
    with pytest.raises(InspectorError, match="takes no session from outside"):
        api.prune("own", install=True)
    assert path.read_bytes() == before


def said(name, parent, role="user", **fields):
    message = {"role": role, "content": [{"type": "text", "text": name}]}
    return {"type": "message", "id": name, "parentId": parent, "message": message} | fields


def control(kind, parent, **fields):
    return {"type": kind, "id": kind, "parentId": parent} | fields


OPENING = [
    {"type": "session", "version": 4, "id": "s", "cwd": "/home/dev/.openclaw/workspace"},
    *(said("a", None), said("b", "a", "assistant"), said("c", "b"), said("d", "c", "assistant")),
]
BRANCHES = {
    "reset": ([control("reset", "d"), said("e", "reset")], "e"),
    "reset that keeps": ([control("reset", "d", firstKeptEntryId="c"), said("e", "reset")], "cde"),
    "rewind": ([control("leaf", "d", targetId="b")], "ab"),
    "rewind and more": ([control("leaf", "d", targetId="b"), said("e", "leaf")], "abe"),
    "aside": ([said("x", "d", appendMode="side"), said("e", "x")], "abcde"),
}


@pytest.mark.parametrize(("entries", "sent"), BRANCHES.values(), ids=BRANCHES)
def test_resets_rewinds_and_asides_decide_what_is_sent(entries, sent):
    session = session_of(as_lines([*OPENING, *entries]))
    for each in (session, session_of(written(session))):
        assert ("".join(part.text for part in each.live), each.warnings) == (sent, ())


def test_a_listed_session_is_resumed_under_its_own_key(tmp_path):
    def names():
        [stored] = openclaw.stored_sessions({"HOME": str(tmp_path)})
        return stored.resume_arguments[2:6]

    name = session_of(SAMPLE.read_bytes()).id
    (folder := tmp_path / ".openclaw/agents/ops/sessions").mkdir(parents=True)
    (log := folder / f"{name}.jsonl").write_bytes(SAMPLE.read_bytes())
    assert names() == ("--session-key", f"agent:ops:explicit:{name}", "--session-id", name)
    (folder / "sessions.json").write_text(json.dumps({"agent:ops:main": {"sessionId": name}}))
    assert names() == ("--session-key", "agent:ops:main", "--session-id", name)
    log.unlink()
    database_of(tmp_path, SAMPLE.read_bytes().splitlines())
    assert names() == ("--session-key", "agent:main:main", "--session-id", "own")
