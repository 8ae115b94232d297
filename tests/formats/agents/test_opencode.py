import json
import sqlite3
from contextlib import closing

import pytest

from inspector.formats.agents import opencode
from inspector.model.faults import FaultKind
from inspector.model.overlay import DROP, Insertion, Replace
from inspector.model.part import Kind, Presence
from inspector.tokens.weights import weigh
from tests.formats.rewrites import (
    NEW_ID,
    NOTE,
    index_of,
    live_texts,
    presence_of,
    rewritten,
    written,
)
from tests.support import session_of

QUESTION = "What did we do so far?"


def message(role, name, parts, **info):
    parts = parts or [{"type": "text", "text": name}]
    return {
        "info": {"id": f"msg_{name}", "role": role, "time": {"created": 1000}, **info},
        "parts": [{"id": f"prt_{name}{n}", **part} for n, part in enumerate(parts)],
    }


def user(name, *parts):
    return message("user", name, parts)


def reply(name, *parts, prompt=0, **info):
    tokens = {"input": prompt, "output": 5, "reasoning": 0, "cache": {"read": 0, "write": 0}}
    fields = {"modelID": "gpt-5", "tokens": tokens, "finish": "stop", "parentID": "msg_u"}
    return message("assistant", name, parts, **fields | info)


def tool(**state):
    state = {"status": "completed", "input": {}, "output": "out", "time": {}} | state
    return {"type": "tool", "tool": "bash", "callID": "c", "state": state}


def export(*messages, **info):
    return session_of({"info": {"id": "ses_old", **info}, "messages": list(messages)})


def compacted(**marker):
    older = [user("u"), reply("a", prompt=100), user("v"), reply("b", prompt=9000)]
    summary = reply("summary", summary=True, parentID="msg_c", prompt=9100)
    return [*older, user("c", {"type": "compaction", **marker}), summary]


def test_a_compaction_leaves_its_summary_and_what_follows():
    session = export(*compacted(), user("w"), reply("d", prompt=300))
    assert live_texts(session) == [QUESTION, "summary", "w", "d"]
    assert (session.live[1].kind, presence_of(session, "b")) == (Kind.SUMMARY, Presence.COMPACTED)
    assert ([u.prompt_tokens for u in session.usage], len(session.history_usage)) == ([300], 3)


def test_a_summary_that_failed_compacts_nothing():
    messages = compacted()
    messages[-1]["info"]["error"] = {"name": "APIError"}
    assert live_texts(export(*messages)) == ["u", "a", "v", "b", QUESTION]


def test_a_kept_tail_follows_the_summary_even_when_its_first_message_is_cut():
    session = export(*compacted(tail_start_id="msg_v"))
    assert (live_texts(session), session.usage) == ([QUESTION, "summary", "v", "b"], ())
    copy = rewritten(
        session, {index_of(session, "v"): DROP}, note=Insertion(NOTE, index_of(session, "b"))
    )
    assert live_texts(copy) == [QUESTION, "summary", NOTE, "b"]
    assert copy.usage[0].estimated_at_scale


@pytest.mark.parametrize(
    ("revert", "expected"),
    [
        ({"messageID": "msg_v"}, ["u", "a", "{}", "out"]),
        ({"messageID": "msg_a", "partID": "prt_a1"}, ["u", "a"]),
    ],
)
def test_what_was_undone_is_not_sent(revert, expected):
    first = reply("a", {"type": "text", "text": "a"}, tool())
    session = export(user("u"), first, user("v"), reply("b"), revert=revert)
    assert live_texts(session) == live_texts(rewritten(session)) == expected


def test_a_failed_reply_is_not_sent_but_a_stopped_one_is():
    failed = reply("a", error={"name": "APIError"})
    stopped = reply("b", error={"name": "MessageAbortedError"})
    assert live_texts(export(user("u"), failed, stopped)) == ["u", "b"]


def test_a_cleared_output_counts_as_its_stub():
    session = export(user("u"), reply("a", tool(output="x " * 5000, time={"compacted": 1})))
    assert live_texts(session)[-1] == "[Old tool result content cleared]"
    assert weigh(session).total < 50


def test_an_interrupted_commands_partial_output_is_what_is_sent_and_cut():
    state = {
        "status": "error",
        "error": "Aborted",
        "metadata": {"interrupted": True, "output": "half"},
    }
    session = export(user("u"), reply("a", tool(**state)))
    assert live_texts(session)[-1] == "half"
    assert live_texts(rewritten(session, {2: Replace("cut")}))[-1] == "cut"


def test_a_cut_reaches_the_metadata_and_the_turns_diffs():
    prompt = user("u")
    prompt["info"]["summary"] = {"diffs": [{"after": "secret"}]}
    shown = {"output": "secret", "diff": "secret", "exit": 0, "sessionId": "ses_child"}
    session = export(prompt, reply("a", tool(output="secret", metadata=shown)))
    data = written(session, {2: Replace("cut")})
    assert b"secret" not in data
    state = json.loads(data)["messages"][1]["parts"][0]["state"]
    assert state["metadata"] == {"output": "cut", "exit": 0, "sessionId": "ses_child"}


def test_every_id_is_new_and_ascending_even_when_the_sources_repeat():
    session = export(user("u"), reply("a"), reply("a"), parentID="ses_parent", share={"url": "x"})
    assert [fault.kind for fault in session.file_faults] == [FaultKind.BAD_RECORD]
    data = written(session, note=Insertion(NOTE, 1), title="Pruned")
    copy = json.loads(data)
    ids = [m["info"]["id"] for m in copy["messages"]]
    assert (ids, session_of(data).file_faults) == (sorted(set(ids)), ())
    assert [m["info"].get("parentID") for m in copy["messages"]] == [None, None, ids[0], ids[0]]
    assert not any(old in data for old in (b'msg_a"', b"prt_u0", b"ses_old", b"ses_parent", b"url"))
    resume = session.source.installation(NEW_ID, {}).resume_arguments
    assert (resume[-1], copy["info"]["title"]) == (copy["info"]["id"], "Pruned")


def test_one_openai_reasoning_item_is_one_part_and_takes_its_followers_id_along():
    sealed = {"openai": {"itemId": "rs_1", "reasoningEncryptedContent": "E" * 900}}
    pieces = [{"type": "reasoning", "text": text, "metadata": sealed} for text in ("One", "Two")]
    follower = tool() | {"metadata": {"openai": {"itemId": "fc_1"}}}
    session = export(user("u"), reply("a", *pieces, follower))
    assert [(p.text, p.sealed_chars) for p in session.live[1:3]] == [("One\n\nTwo", 900), ("{}", 0)]
    assert b"itemId" not in written(session, {1: DROP})


def test_an_attached_image_can_become_a_placeholder_and_a_text_file_is_not_counted_twice():
    inlined = {"type": "file", "mime": "text/plain", "url": "file:///a"}
    content = {"type": "text", "text": "print()", "synthetic": True}
    image = {"type": "file", "mime": "image/png", "url": "data:image/png;base64,AAAA"}
    session = export(user("u", content, inlined, image), reply("a"))
    assert [part.kind for part in session.live] == [Kind.INJECTED, Kind.MEDIA, Kind.ASSISTANT]
    data = written(session, {1: Replace("[image]")})
    assert (live_texts(session_of(data))[1], b"base64" in data) == ("[image]", False)


def test_each_step_of_an_early_versions_message_is_a_response_with_its_own_usage():
    def step(text, prompt):
        finish = {"type": "step-finish", "tokens": {"input": prompt, "cache": {"read": 10}}}
        return [{"type": "step-start"}, {"type": "text", "text": text}, finish]

    session = export(user("u"), reply("a", *step("one", 50), *step("two", 70)))
    assert [usage.prompt_tokens for usage in session.usage] == [60, 80]
    assert live_texts(rewritten(session, note=Insertion(NOTE, 2))) == ["u", "one", NOTE, "two"]


def test_the_database_is_listed_without_being_changed(tmp_path):
    database = tmp_path / "opencode/odd?name.db"
    environment = {"XDG_DATA_HOME": str(tmp_path), "OPENCODE_DB": database.name}
    database.parent.mkdir()
    assert (list(opencode.stored_sessions(environment)), database.exists()) == ([], False)
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("CREATE TABLE session (id, parent_id, title, directory, time_updated)")
        rows = [("ses_a", None), ("ses_child", "ses_a"), ("--help", None)]
        connection.executemany("INSERT INTO session VALUES (?, ?, 'Cart', '/shop', 5000)", rows)
    before = database.read_bytes()
    [stored] = opencode.stored_sessions(environment)
    assert (stored.title, stored.project, stored.modified) == ("Cart", "/shop", 5)
    assert (stored.export_arguments, database.read_bytes()) == (
        ("opencode", "export", "ses_a"),
        before,
    )
    database.write_bytes(b"not a database" * 100)
    assert list(opencode.stored_sessions(environment)) == []
