import json
import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from inspector import api
from inspector.engine import Phrase, entries
from inspector.model.progress import no_progress
from inspector.store.versioned import data_folder
from tests.builders import ClaudeLog, call, result
from tests.store.test_agent_sessions import put
from tests.support import LONG_RUN, SAMPLES


def stored(home, log, *, escaped=False):
    lines = "".join(json.dumps(record, ensure_ascii=escaped) + "\n" for record in log.records)
    return put(home / ".claude/projects/app/one.jsonl", lines.encode())


def found(typed):
    [entry] = entries(os.environ)
    return Phrase(typed).excerpt_from(entry, os.environ, no_progress)


@pytest.mark.parametrize("escaped", [False, True])
def test_any_stretch_of_a_text_is_found_however_json_spells_it(throw_away_home, escaped):
    text = 'Open C:\\new\\table and "say"\n\tÜber 税金の計算 🙂 a/b <tag> u00e9 --> done\r\nNow'
    stored(throw_away_home, ClaudeLog().user("a", text).assistant("b"), escaped=escaped)
    chance = random.Random(7)
    for _ in range(150):
        start = chance.randrange(len(text))
        if typed := " ".join(text[start : start + chance.randint(1, 14)].split()):
            assert found(typed.swapcase()).phrase.lower() == typed.lower(), typed


def test_only_what_was_said_or_done_is_a_hit_and_a_prompt_comes_first(throw_away_home):
    log = ClaudeLog().user("a", "Start").assistant("b", call("c"))
    log.user("r", result("c", "a blue heron in a log")).user("d", "Draw the Blue\nheron now")
    stored(throw_away_home, log)
    assert found("blue heron") == ("Draw the ", "Blue heron", " now")
    assert found("heron blue") is found("parentUuid") is None


def test_a_session_in_a_database_is_searched_without_its_agent(throw_away_home):
    with closing(sqlite3.connect(put(throw_away_home / "opencode/opencode.db", b""))) as db, db:
        db.execute("CREATE TABLE session (id, parent_id, title, directory, time_updated)")
        db.execute("INSERT INTO session VALUES ('ses_a', NULL, 'Cart', '/shop', 5000)")
        db.execute("CREATE TABLE part (id, session_id, data)")
        for owner, words in (("ses_a", "no stock left"), ("ses_b", "another's words")):
            data = json.dumps({"type": "tool", "state": {"output": words}})
            db.execute("INSERT INTO part VALUES (1, ?, ?)", (owner, data))
    assert (found("stock left").before, found("another's")) == ("no ", None)


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini-cli", "pi", "qwen", "copilot"])
def test_an_installed_copy_is_ours_and_resumes_as_its_export_said(agent):
    report = api.prune(next(SAMPLES.glob(f"{agent}-*")), install=True)
    [entry] = entries(os.environ)
    assert entry.is_as_written
    assert entry.resume_command.endswith(report.resume_command)
    assert entry.own_files[0] in (Path(report.output), Path(report.output).parent)
    assert entry.stored.id[:8] in entry.own_files[0].name


def test_a_copy_that_only_the_archive_knows_is_ours_but_a_lookalike_is_not():
    copy = Path(api.prune(LONG_RUN, install=True).output)
    shutil.rmtree(data_folder() / "copies")
    fork = shutil.copy(copy, copy.with_name("fork.jsonl"))
    listed = {entry.stored.path: entry for entry in entries(os.environ)}
    assert (listed[copy].own_files[0], listed[copy].is_as_written) == (copy, False)
    assert listed[fork].stored.title.startswith("[pruned]")
    assert listed[fork].own_files == []


def test_an_id_that_could_pass_for_an_option_gets_no_resume_command(throw_away_home):
    path = stored(throw_away_home, ClaudeLog().user("a", cwd="/no/such/folder"))
    assert next(entries(os.environ)).resume_command == "claude --resume one"
    path.rename(path.with_name("--help.jsonl"))
    assert next(entries(os.environ)).resume_command is None
