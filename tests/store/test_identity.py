"""Choices follow their session, and reach no other."""

import io
import json
import shutil
import sys
from pathlib import Path

import pytest

from inspector import api
from inspector.engine import OpenSession
from inspector.jsonfile.document import ReadOptions
from tests.builders import SESSION_ID, assistant, exchange, user
from tests.store.archive.sessions import agent_session, chat, pruned, saved, turns
from tests.store.test_agent_sessions import with_sidechains
from tests.support import SAMPLES, as_lines, sample_files

NOTE = "Staging is read-only."
SECRET = "zq8xkv27wmj4hd9t"


def pin(path, note=NOTE, **arguments):
    api.pin(path, pins=[api.Keep(note=note)], **arguments)
    return path


def notes(path, **arguments):
    return [each.text for each in api.pin(path, **arguments).pins]


def redact(path, value, conversation=0):
    session = OpenSession.of_file(path, ReadOptions(conversation=conversation))
    session.redact_matches([value])
    session.save()


def conversation(path, *words):
    return saved(path, [user("Mend the build."), *(m for word in words for m in turns(word, 3))])


@pytest.mark.parametrize("sample", sample_files(), ids=lambda path: path.name)
def test_choices_follow_a_file_that_moves_and_stay_out_of_its_copy(sample, tmp_path, monkeypatch):
    moved = pin(Path(shutil.copy(sample, tmp_path))).rename(tmp_path / "renamed.txt")
    assert notes(moved) == [NOTE]
    copy = api.prune(moved, budget="50%", ignore_saved=True, out_dir=tmp_path / "out").output
    assert notes(copy) == []
    pin(copy, "For the copy.")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sample.read_bytes())))
    assert notes("-") == [NOTE]


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.jsonl")), ids=lambda path: path.name)
def test_choices_follow_a_log_that_grows_and_moves(sample, tmp_path):
    lines = sample.read_bytes().splitlines(keepends=True)
    (early := tmp_path / "early.jsonl").write_bytes(b"".join(lines[: len(lines) // 3]))
    pin(early)
    assert notes(sample) == [NOTE]


def test_choices_follow_a_list_that_grows_in_place_or_elsewhere(tmp_path):
    path = pin(conversation(tmp_path / "a.json", "apple"))
    pin(conversation(path, "apple", "pear"), "Second.")
    assert notes(conversation(tmp_path / "b.json", "apple", "pear", "plum")) == [NOTE, "Second."]


def test_a_list_keeps_its_choices_under_a_new_system_prompt_or_an_edit(tmp_path):
    path, rest = tmp_path / "a.json", turns("apple", 3)
    pin(saved(path, [{"role": "system", "content": "It is Monday."}, user("Mend it."), *rest]))
    later = [{"role": "system", "content": "It is Friday."}, user("Mend it."), *rest]
    assert notes(saved(tmp_path / "b.json", later)) == [NOTE]
    assert notes(saved(path, [user("Mend it, please."), *rest])) == [NOTE]


def test_another_conversation_with_the_same_opening_has_none(tmp_path):
    path = pin(conversation(tmp_path / "a.json", "apple", "pear"))
    assert notes(conversation(tmp_path / "b.json", "plum")) == []
    assert notes(conversation(tmp_path / "c.json", "apple", "plum")) == []
    assert notes(conversation(tmp_path / "d.json")) == []
    assert notes(conversation(path, "plum")) == []


def test_a_prompt_alone_claims_no_conversation_elsewhere(tmp_path):
    pin(conversation(tmp_path / "a.json"))
    assert notes(conversation(tmp_path / "b.json", "plum")) == []


def test_two_branches_of_a_list_start_alike_and_then_part(tmp_path):
    first = pin(conversation(tmp_path / "a.json", "apple"))
    second = pin(conversation(tmp_path / "b.json", "apple", "plum"), "Plum.")
    pin(conversation(first, "apple", "pear"), "Pear.")
    assert (notes(first), notes(second)) == ([NOTE, "Pear."], [NOTE, "Plum."])


def test_a_fork_has_its_own_though_its_early_records_name_the_parent(tmp_path):
    parent = pin(agent_session(tmp_path, "/home/dev/app", "apple"))
    start, _, end = parent.read_text().rpartition(SESSION_ID)
    (fork := tmp_path / "fork.jsonl").write_text(f"{start}the-fork{end}")
    assert notes(fork) == []


def test_subagents_that_carry_their_parents_id_have_their_own(tmp_path):
    log = with_sidechains()
    path = pin(log.saved(tmp_path), "Parent.")
    pin(path, "First run.", conversation=2)
    assert [notes(path, conversation=n) for n in (1, 2, 3)] == [["Parent."], ["First run."], []]
    alone = tmp_path / "agent-a1.jsonl"
    alone.write_bytes(as_lines(r for r in log.records if r["uuid"] in ("a1", "found")))
    assert notes(alone) == []


def test_a_gemini_subagents_chat_has_its_own(tmp_path):
    sample = pin(SAMPLES / "gemini-cli-incident.jsonl")
    header, *rest = sample.read_bytes().splitlines(keepends=True)
    run = tmp_path / "run.jsonl"
    run.write_bytes(as_lines([json.loads(header) | {"kind": "subagent"}]) + b"".join(rest))
    assert notes(run) == []


def test_equal_conversations_in_one_file_are_told_apart_after_a_move(tmp_path):
    same = {"messages": [user("Task"), *exchange("env", f"KEY={SECRET}"), assistant("Done.")]}
    (path := tmp_path / "trials.jsonl").write_bytes(as_lines([same] * 3))
    redact(pin(path, conversation=2), SECRET, conversation=1)
    moved = path.rename(tmp_path / "moved.jsonl")
    assert [notes(moved, conversation=n) for n in (1, 2, 3)] == [[], [NOTE], []]
    assert SECRET not in pruned(moved).read_text()


def test_pins_kept_for_an_uncut_copy_of_a_list_stay_out_of_its_source(tmp_path):
    source = saved(tmp_path / "a.json", [user("Task"), assistant("Done.")])
    copy = pruned(source, budget=None, pin_text=["Task"])
    assert json.loads(copy.read_text()) == json.loads(source.read_text())
    assert (notes(copy), notes(source)) == (["Task"], [])


def test_a_copy_that_is_only_redacted_does_not_look_for_the_value_again(tmp_path):
    source = pin(chat(tmp_path / "a.json", "apple"))
    api.pin(source, remove=[api.pin(source).pins[0].id])
    messages = json.loads(source.read_text())["messages"]
    redact(saved(source, [*messages, user(f"Use {SECRET}."), assistant("Yes.")]), SECRET)
    assert api.repair(source, tmp_path / "clean.json").saved_redactions == 1
    assert api.repair(tmp_path / "clean.json", tmp_path / "again.json").saved_redactions == 0
