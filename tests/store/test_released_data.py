"""What the first release stored opens whole. It wrote the fixtures, from synthetic sessions.

Each choices file has a pinned message, a note, a redaction and a window of 123,456 tokens.
"""

import hashlib
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from inspector import api
from inspector.engine import OpenSession
from inspector.store.versioned import data_folder
from tests.store.archive.sessions import archive_of, output, pruned, whole
from tests.support import SAMPLES

FIXTURES = Path(__file__).with_name("fixtures") / "release"
ARCHIVE = "423fb214a084"
SECRET = "zq8xkv27wmj4hd9t"
NOTE = "Staging is read-only."


def installed(name, folder, under=None):
    folder.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(FIXTURES / name, folder / (under or name)))


def filed_by_path(name, session, conversation=0):
    """Puts a choices file where the release put it for that path."""
    hashed = hashlib.sha256(bytes(session.resolve())).hexdigest()[:32]
    return installed(name, data_folder() / "choices", f"{hashed}-{conversation}.json")


@pytest.fixture
def log(tmp_path):
    return installed("log.jsonl", tmp_path)


@pytest.fixture
def archive():
    return installed(f"{ARCHIVE}.db", data_folder() / "archives")


def test_choices_move_over_whole_and_then_follow_the_file(log, tmp_path):
    old = filed_by_path("log-choices.json", log)
    first = OpenSession.of_file(log).choices
    assert not old.exists()
    moved = log.rename(tmp_path / "moved.jsonl")
    assert OpenSession.of_file(moved).choices == first
    assert (first.window, first.budget.share) == (123_456, 0.5)
    text = pruned(moved, preset="fresh").read_text()
    assert (SECRET in text, NOTE in text, "found apple0" in text) == (False, True, True)


def test_choices_filed_under_a_second_path_join_the_sessions(log, tmp_path):
    twin = installed("log.jsonl", tmp_path / "twin")
    filed_by_path("log-choices.json", twin)
    api.pin(log, pins=[api.Keep(note="Newer.")])
    assert len(api.pin(twin).pins) == 3
    report = api.prune(log, dry_run=True)
    assert (report.saved_pins, report.saved_redactions) == (3, 1)


def test_a_conversation_keeps_its_own_and_lends_its_redaction(tmp_path):
    path = installed("two.jsonl", tmp_path)
    filed_by_path("two-choices.json", path, conversation=1)
    for _ in ("before the migration", "after it"):
        first = api.prune(path, dry_run=True)
        assert (first.saved_pins, first.saved_redactions) == (0, 1)
        assert api.prune(path, dry_run=True, conversation=2).saved_pins == 2


def test_choices_for_a_session_from_opencodes_database_reach_any_export(throw_away_home):
    sample = SAMPLES / "opencode-incident.json"
    name = f"opencode-{OpenSession.of_file(sample).session.id}.json"
    filed_by_path("log-choices.json", throw_away_home / "session-inspector/exports" / name)
    assert OpenSession.of_file(sample).choices.window == 123_456


def test_choices_are_read_and_kept_where_they_cannot_move(log):
    old = filed_by_path("log-choices.json", log)
    (data_folder() / "lock").mkdir()
    assert OpenSession.of_file(log).choices.window == 123_456
    assert old.exists()


def test_a_copy_keeps_its_archive_which_is_brought_up_to_date(archive, tmp_path):
    copy = installed("log-copy.jsonl", tmp_path)
    assert archive_of(pruned(copy, "again", preset="fresh", budget=None)) == ARCHIVE
    [match] = (
        m for m in api.retrieve("apple0", archive=ARCHIVE).matches if m.kind == "tool_result"
    )
    assert whole(match.ref, ARCHIVE) == output("apple", 0)
    with closing(sqlite3.connect(archive)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_the_source_takes_its_archive_up_and_keeps_it_as_it_grows(archive, log):
    assert archive_of(pruned(log)) == ARCHIVE
    last = log.read_text().splitlines()[-1]
    more = last.replace('"end"', '"more"').replace('"r9"', '"end"').replace("msg_end", "msg_more")
    log.write_text(f"{log.read_text()}{more}\n")
    assert api.stats(log).responses == 12
    assert archive_of(pruned(log, "second")) == ARCHIVE


def test_a_redaction_reaches_the_archive_wherever_the_source_now_lies(archive, log):
    assert b"found apple0" in archive.read_bytes()
    pruned(log, redact=["found apple0"])
    assert b"found apple0" not in archive.read_bytes()
