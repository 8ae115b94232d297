"""Qwen Code's log: what is replayed, what a copy holds, and where sessions lie."""

import json

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.formats.agents import qwen_code
from inspector.model.agent_limits import Setup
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

CALL = {"functionCall": {"id": "c", "name": "edit", "args": {"new_string": "the new code"}}}
RESULT = {"functionResponse": {"id": "c", "name": "edit", "response": {"output": "Edited"}}}


def content(role, *parts):
    return {"role": role, "parts": [{"text": p} if isinstance(p, str) else p for p in parts]}


def user(*parts, **fields):
    return {"type": "user", "message": content("user", *parts), **fields}


def reply(*parts, **fields):
    return {"type": "assistant", "message": content("model", *parts), **fields}


def system(subtype, **payload):
    return {"type": "system", "subtype": subtype, "systemPayload": payload}


def log(*records, cwd="/work"):
    return as_lines(
        {"uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None, "sessionId": "s", "cwd": cwd}
        | r
        for n, r in enumerate(records)
    )


def compressed(*history):
    compression = system(
        "chat_compression", info={"newTokenCount": 90_000}, compressedHistory=history
    )
    return session_of(log(user("Old"), reply("Older"), compression, user("Next")))


def test_a_rewound_branch_is_history_and_stays_out_of_a_copy():
    rewind = system("rewind") | {"parentUuid": "u1"}
    session = session_of(log(user("A"), reply("B"), user("Wrong"), rewind, user("C")))
    assert (session.format, live_texts(session)) == ("qwen-code", ["A", "B", "C"])
    assert presence_of(session, "Wrong") is Presence.ABANDONED
    assert b"Wrong" not in written(session)


def test_records_with_one_id_are_one_reply():
    piece = reply("Two", uuid="u1", parentUuid="u0")
    session = session_of(log(user("A"), reply("One"), piece, user("C", parentUuid="u1")))
    assert [[part.text for part in each] for each in session.responses] == [["One", "Two"]]
    assert live_texts(rewritten(session, {1: DROP})) == ["A", "Two", "C"]


def test_a_compression_replaces_what_came_before_and_can_be_cut():
    summary = "So far.\n\nResume the prior task using the summary above."
    session = compressed(content("user", summary), content("model", "Got it"), content("user", "B"))
    assert live_texts(session) == [summary, "Got it", "B", "Next"]
    assert (session.live[0].kind, presence_of(session, "Old")) == (Kind.SUMMARY, Presence.COMPACTED)
    place = index_of(session, "Got it")
    data = written(session, {place: DROP}, note=Insertion(NOTE, place))
    assert live_texts(session_of(data)) == [summary, NOTE, "B", "Next"]
    assert json.loads(data.splitlines()[0])["systemPayload"]["info"]["newTokenCount"] < 90_000


def test_an_open_call_within_a_compression_can_be_answered():
    session = compressed(content("user", "A"), content("model", CALL))
    [fault] = find_faults(session)
    assert find_faults(rewritten(session, answers={fault.near: "Interrupted"})) == []


def test_a_command_that_the_agent_answered_itself_is_not_sent():
    shown = [{"type": "assistant", "text": "1.0"}]
    answer = system("slash_command", phase="result", rawCommand="/about", outputHistoryItems=shown)
    assert live_texts(session_of(log(user("A"), reply("B"), user("/about"), answer))) == ["A", "B"]


@pytest.mark.parametrize("parent", ["lost", "u3"])
def test_a_broken_link_is_a_fault_that_relinking_mends(parent):
    data = log(user("A"), reply("B"), user("C", parentUuid=parent), reply("D"))
    session = session_of(data)
    assert live_texts(session) == ["C", "D"]
    assert [(f.kind, f.line) for f in session.file_faults] == [(FaultKind.BROKEN_LINK, 3)]
    assert live_texts(rewritten(session_of(data, relink=True))) == ["A", "B", "C", "D"]


def test_a_cut_input_survives_in_neither_telemetry_nor_a_diff():
    telemetry = system("ui_telemetry", uiEvent={"function_args": CALL["functionCall"]["args"]})
    shown = {"resultDisplay": {"fileDiff": "+the new code"}}
    result = user(RESULT, type="tool_result", toolCallResult=shown)
    session = session_of(log(user("A"), reply(CALL), telemetry, result))
    assert b"the new code" not in written(session, {1: Replace("{}")})


def test_an_installed_copy_is_listed_by_its_title(tmp_path):
    environment = {"QWEN_HOME": str(tmp_path)}
    session = session_of(log(user("A"), reply("B"), cwd="/my app/\U0001f600"))
    installation = session.source.installation(NEW_ID, environment)
    assert installation.path == tmp_path / f"projects/-my-app---/chats/{NEW_ID}.jsonl"
    installation.path.parent.mkdir(parents=True)
    installation.path.write_bytes(written(session, title="[pruned] A"))
    installation.path.with_suffix(".ledger.jsonl").write_bytes(log(user("A")))
    [stored] = qwen_code.stored_sessions(environment)
    assert (stored.id, stored.title, stored.project) == (NEW_ID, "[pruned] A", "/my app/\U0001f600")


def test_the_compression_point_leaves_room_for_a_summary_and_follows_the_settings(tmp_path):
    environment = {"QWEN_HOME": str(tmp_path)}
    point = qwen_code.limits_for(Setup(), environment).point
    assert (point(1_000_000, 0), point(100_000, 0)) == (850_000, 67_000)
    (tmp_path / "settings.json").write_text('{"context": {"autoCompactThreshold": 0.5}}')
    assert qwen_code.limits_for(Setup(), environment).point(100_000, 0) == 50_000


def test_checkpoints_go_to_the_copy_only_while_every_prompt_does():
    checkpoint = system("file_history_snapshot", snapshots=[{"promptId": "s########1"}])
    session = session_of(log(user("A"), reply("B"), user("C"), checkpoint, reply("D")))
    assert f"{NEW_ID}########1".encode() in written(session, {index_of(session, "B"): DROP})
    assert b"########" not in written(session, {index_of(session, "A"): DROP})
