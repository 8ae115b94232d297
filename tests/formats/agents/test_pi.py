import json

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.formats.agents import pi
from inspector.model.faults import FaultKind
from inspector.model.overlay import DROP, Insertion, Replace
from inspector.model.part import Kind, Presence
from tests.formats.rewrites import (
    NEW_ID,
    NOTE,
    index_of,
    live_texts,
    presence_of,
    rewritten,
    written,
)
from tests.support import as_lines, session_of

FIRST_HEADER = {"type": "session", "id": "old", "cwd": "/srv/shop"}
HEADER = FIRST_HEADER | {"version": 3}
CALL = {"type": "toolCall", "id": "c", "name": "bash", "arguments": {}}


def entry(role, **fields):
    return {"type": "message", "message": {"role": role, **fields}}


def user(text):
    return entry("user", content=text)


def reply(*blocks, prompt=0, **fields):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    usage = {"input": prompt, "output": 5, "cacheRead": prompt, "cacheWrite": prompt}
    return entry(
        "assistant",
        content=content,
        usage=usage,
        **{"model": "gpt-5", "stopReason": "stop"} | fields,
    )


def result(text, call_id="c", **fields):
    return entry(
        "toolResult", toolCallId=call_id, content=[{"type": "text", "text": text}], **fields
    )


def linked(*entries, header=HEADER):
    """Ids are positions from 1, and each parent is the entry before unless it is given."""
    links = ({"id": str(n), "parentId": str(n - 1) if n > 1 else None} for n in range(1, 99))
    return as_lines([header, *(link | e for e, link in zip(entries, links, strict=False))])


def tree(*entries, **options):
    return session_of(linked(*entries), **options)


def compacted(layout):
    pointer = {"firstKeptEntryId": "3"} if layout == "tree" else {"firstKeptEntryIndex": 3}
    compaction = {"type": "compaction", "summary": "So far", "tokensBefore": 900, **pointer}
    entries = [user("u"), reply("a", prompt=100), user("v"), reply("b", prompt=300), compaction]
    entries += [user("w"), reply("c", prompt=20)]
    return tree(*entries) if layout == "tree" else session_of(as_lines([FIRST_HEADER, *entries]))


def test_the_last_entry_chooses_the_branch():
    summary = {"type": "branch_summary", "summary": "Tried v", "parentId": "2"}
    session = tree(user("u"), reply("a"), user("v"), reply("b"), summary, user("w"))
    assert live_texts(session) == live_texts(rewritten(session)) == ["u", "a", "Tried v", "w"]
    assert presence_of(session, "b") is Presence.ABANDONED


@pytest.mark.parametrize("layout", ["tree", "first"])
def test_a_summary_precedes_the_kept_entries_whose_usage_is_history(layout):
    session = compacted(layout)
    assert live_texts(session) == ["So far", "v", "b", "w", "c"]
    assert presence_of(session, "a") is Presence.COMPACTED
    assert [(u.prompt_tokens, u.cached_tokens) for u in session.usage] == [(60, 20)]
    assert [u.prompt_tokens for u in session.history_usage] == [300, 900]


@pytest.mark.parametrize("layout", ["tree", "first"])
def test_the_pointer_survives_the_loss_of_the_entry_that_it_names(layout):
    session = compacted(layout)
    note = Insertion(NOTE, index_of(session, "b"))
    data = written(session, {index_of(session, "v"): DROP}, note=note, title="Pruned")
    copy = session_of(data)
    assert (live_texts(copy), copy.title) == (["So far", NOTE, "b", "w", "c"], "Pruned")
    assert (b"parentId" in data) == (layout == "tree")


@pytest.mark.parametrize("reason", ["aborted", "error"])
def test_a_reply_that_did_not_finish_is_not_sent_and_its_open_call_is_no_fault(reason):
    session = tree(user("u"), reply("half", CALL, stopReason=reason), user("v"), reply("b"))
    assert (live_texts(session), find_faults(session)) == (["u", "v", "b"], [])


def test_the_result_of_an_aborted_reply_is_an_orphan():
    session = tree(user("u"), reply(CALL, stopReason="aborted"), result("out"))
    assert [fault.kind for fault in find_faults(session)] == [FaultKind.ORPHAN_RESULT]


@pytest.mark.parametrize("parent", ["missing", "4"], ids=["missing", "circle"])
def test_a_broken_link_strands_history_until_it_is_bridged(parent):
    entries = [user("u"), reply("a"), user("v") | {"parentId": parent}, reply("b")]
    session = tree(*entries)
    assert [(fault.kind, fault.line) for fault in session.file_faults] == [
        (FaultKind.BROKEN_LINK, 4)
    ]
    assert presence_of(session, "u") is Presence.STRANDED
    mended = rewritten(tree(*entries, relink=True))
    assert (live_texts(mended), mended.file_faults) == (["u", "a", "v", "b"], ())


def test_context_edits_are_applied_and_cannot_undo_a_cut():
    edits = [
        {"type": "context_edit", "targetId": "3", "replacement": {"content": "shorter"}},
        {"type": "context_edit", "targetId": "4", "replacement": None},
    ]
    session = tree(user("u"), reply(CALL), result("long"), user("hidden"), *edits)
    assert live_texts(session) == ["u", "{}", "shorter"]
    assert live_texts(rewritten(session, {2: Replace("cut")})) == ["u", "{}", "cut"]


def test_extensions_state_passes_through_and_their_messages_are_injected():
    state = {"type": "custom", "data": {"count": 1e-05}}
    shell = entry("bashExecution", command="ls", output="a.txt")
    private = entry("bashExecution", command="env", output="", excludeFromContext=True)
    session = tree(user("u"), state, {"type": "custom_message", "content": "Hint"}, shell, private)
    assert [p.text for p in session.live if p.kind is Kind.INJECTED] == ["Hint", "ls", "a.txt"]
    data = written(session, {index_of(session, "ls"): DROP})
    assert b'"data": {"count": 1e-05}' in data
    assert b'"command": ""' in data


def test_a_message_in_an_unknown_role_is_shown_and_kept_but_not_sent():
    copy = rewritten(tree(user("u"), entry("artifact", content="Plan")))
    assert (copy.parts[1].kind, copy.parts[1].presence) == (Kind.UNKNOWN, Presence.NOT_SENT)


def test_a_compactions_system_prompt_replaces_the_one_that_it_kept():
    prompt = {"role": "system", "content": "", "sections": {"rules": "New"}}
    compaction = {"type": "compaction", "summary": "So far", "firstKeptEntryId": "1"}
    session = tree(
        entry("system", content="Old"), user("u"), compaction | {"systemMessage": prompt}
    )
    assert live_texts(session) == live_texts(rewritten(session)) == ["New", "So far", "u"]


def test_dropping_openais_reasoning_takes_the_item_ids_of_what_follows():
    item = json.dumps({"id": "rs_1", "encrypted_content": "E" * 900})
    thinking = {"type": "thinking", "thinking": "", "thinkingSignature": item}
    text = {"type": "text", "text": "a", "textSignature": "msg_1"}
    session = tree(
        user("u"), reply(thinking, text, CALL | {"id": "c|fc_1"}), result("out", "c|fc_1")
    )
    assert session.parts[1].sealed_chars == 900
    data = written(session, {1: DROP})
    assert (b"fc_1" in data, b"msg_1" in data) == (False, False)
    assert [p.digest for p in session_of(data).live[1:]] == [p.digest for p in session.live[2:]]


def test_another_models_thinking_counts_only_as_its_text():
    thinking = {"type": "thinking", "thinking": "Hm", "thinkingSignature": "S" * 900}
    session = tree(user("u"), reply(thinking, "a", model="other"), reply(thinking, "b"))
    assert [p.sealed_chars for p in session.live if p.kind is Kind.REASONING] == [0, 900]


def test_a_cut_input_takes_the_diff_that_its_result_shows():
    session = tree(user("u"), reply(CALL), result("ok", details={"diff": "secret"}))
    assert b"secret" not in written(session, {1: Replace('{"a":1}')})


@pytest.mark.parametrize(
    "data",
    [linked(user("u"), reply("a"), header={}), linked(user("u"), reply("a")) + b'{"type":"x"}\n'],
    ids=["no header", "last entry without an id"],
)
def test_a_file_that_pi_would_take_for_empty_is_mended(data):
    session = session_of(data)
    assert [fault.kind for fault in session.file_faults] == [FaultKind.BAD_RECORD]
    copy = rewritten(session)
    assert (live_texts(copy), copy.file_faults) == (["u", "a"], ())


@pytest.mark.parametrize(
    ("cwd", "folder"), [("/srv/shop", "--srv-shop--"), ("C:\\..\\../x", "--C--..-..-x--")]
)
def test_an_installed_copy_lies_in_its_projects_folder_and_is_listed(cwd, folder, tmp_path):
    environment = {"HOME": str(tmp_path), "PI_CODING_AGENT_DIR": "~/agent"}
    session = session_of(linked(user("u"), reply("a"), header=HEADER | {"cwd": cwd}))
    path = session.source.installation(NEW_ID, environment).path
    assert path.parent == tmp_path / "agent/sessions" / folder
    path.parent.mkdir(parents=True)
    path.write_bytes(written(session, title="Pruned"))
    path.with_name("bad.jsonl").write_bytes(b"\xff{")
    [stored] = pi.stored_sessions(environment)
    assert (stored.id, stored.path, stored.title, stored.project) == (NEW_ID, path, "Pruned", cwd)
