import hashlib
import json

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.formats.agents import gemini_cli
from inspector.model.faults import FaultKind
from inspector.model.overlay import DROP, Replace
from inspector.model.part import Kind, Presence
from tests.formats.rewrites import NEW_ID, index_of, live_texts, presence_of, rewritten, written
from tests.support import as_lines, session_of

PROJECT_HASH = hashlib.sha256(b"/srv/shop").hexdigest()
HEADER = {"sessionId": "old", "projectHash": PROJECT_HASH, "lastUpdated": "2020-01-01T00:00:00Z"}
CALL = {"id": "c", "name": "run", "args": {"command": "secret input"}}
INPUT = '{"command":"secret input"}'


def user(name, content=None):
    return {"id": name, "type": "user", "content": content or [{"text": name}]}


def reply(name, prompt_tokens=0, **fields):
    tokens = {"input": prompt_tokens, "output": 5, "thoughts": 2, "cached": prompt_tokens // 2}
    return {"id": name, "type": "gemini", "content": name, "tokens": tokens, **fields}


def result(output):
    return [{"functionResponse": {"id": "c", "name": "run", "response": {"output": output}}}]


def log(*records):
    return session_of(as_lines([HEADER, *records]))


def resumed_exchange():
    """A call and its result, each stored as often as the agent stores it."""
    record = CALL | {"result": result("secret output"), "resultDisplay": "secret output"}
    record["description"] = "secret input"
    content = [{"text": "Think", "thought": True}, {"functionCall": CALL}]
    return log(
        user("Go"),
        reply("a", toolCalls=[record], thoughts=[{"description": "Think"}]),
        user("r", result("secret output")),
        user("again", result("secret output")),
        {"$patch": {"updates": [{"id": "a", "content": content}]}},
        reply("Done"),
    )


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (reply("a") | {"content": "A"}, ["u", "A", "v", "b"]),
        ({"$rewindTo": "v"}, ["u", "a"]),
        ({"$patch": {"id": "a", "content": "A"}}, ["u", "A", "v", "b"]),
        ({"$patch": {"removeIds": ["a", "v"]}}, ["u", "b"]),
        ({"$patch": {"orderIds": ["u", "a"]}}, ["v", "b", "u", "a"]),
        ({"$set": {"messages": [user("w"), reply("b")]}}, ["w", "b"]),
    ],
)
def test_the_log_is_replayed_and_its_copy_is_flat(edit, expected):
    session = log(user("u"), reply("a"), user("v"), reply("b"), edit)
    assert live_texts(session) == live_texts(rewritten(session)) == expected
    assert len(written(session).splitlines()) == 1 + len(expected)


def test_a_rewind_to_an_unknown_message_abandons_everything():
    session = log(user("u"), reply("a", 50), {"$rewindTo": "?"}, user("v"))
    assert (live_texts(session), presence_of(session, "a")) == (["v"], Presence.ABANDONED)
    assert (session.usage, len(session.history_usage)) == ((), 1)


def test_a_compression_makes_history_and_voids_the_usage_of_what_it_kept():
    summary = user("<state_snapshot>So far</state_snapshot>")
    edits = {"removeIds": ["u", "a"], "orderIds": [summary["id"], "v", "b"]}
    before = [user("u"), reply("a", 100), user("v"), reply("b", 900)]
    session = log(*before, summary, {"$patch": edits}, user("w"), reply("c", 40))
    assert (presence_of(session, "a"), session.live[0].kind) == (Presence.COMPACTED, Kind.SUMMARY)
    [usage] = session.usage
    assert (usage.prompt_tokens, usage.cached_tokens, usage.output_tokens) == (40, 20, 7)
    assert [usage.prompt_tokens for usage in session.history_usage] == [100, 900]


def test_thoughts_notices_and_commands_are_shown_but_not_sent():
    notice = {"id": "i", "type": "info", "content": "Update"}
    thinking = reply("a", thoughts=[{"subject": "Plan", "description": "Look"}])
    session = log(user("<session_context>"), user(" /help"), user("?"), notice, user("u"), thinking)
    assert live_texts(session) == ["u", "a"]
    assert presence_of(session, "**Plan** Look") is Presence.NOT_SENT


def test_the_user_messages_result_wins_and_the_calls_own_is_the_fallback():
    asked = reply("a", toolCalls=[CALL | {"result": result("own")}])
    assert live_texts(log(user("u"), asked))[-1] == "own"
    assert live_texts(log(user("u"), asked, user("r", result("later"))))[2:] == [INPUT, "later"]


@pytest.mark.parametrize(
    ("text", "new"), [(INPUT, '{"command":"cut"}'), ("secret output", "cut")], ids=["in", "out"]
)
def test_a_cut_reaches_every_copy_of_a_text(text, new):
    session = resumed_exchange()
    data = written(session, {index_of(session, text): Replace(new)})
    assert (b"secret input" if text == INPUT else b"secret output") not in data
    assert live_texts(session_of(data)) == [new if t == text else t for t in live_texts(session)]


def test_a_dropped_pair_takes_its_thoughts_and_leaves_no_orphan():
    session = resumed_exchange()
    data = written(session, {part.index: DROP for part in session.live if part.tool})
    assert (b"secret" in data, b"Think" in data) == (False, False)
    assert live_texts(session_of(data)) == ["Go", "Done"]


def test_a_reply_whose_text_is_dropped_keeps_its_content_key():
    session = log(user("u"), reply("a", toolCalls=[CALL | {"result": result("ok")}]))
    assert json.loads(written(session, {1: DROP}).splitlines()[2])["content"] == ""


def test_a_call_that_only_content_holds_can_be_answered():
    session = log(user("u"), reply("a", content=[{"functionCall": CALL}]), user("v"), reply("b"))
    assert [fault.kind for fault in find_faults(session)] == [FaultKind.UNANSWERED_CALL]
    assert find_faults(rewritten(session, answers={1: "Interrupted: none"})) == []


def test_attached_files_are_not_the_users_words():
    texts = ["Read @a", "\n--- Content from referenced files ---", "print()"]
    session = log(user("u", [{"text": text} for text in texts]))
    assert [part.kind for part in session.live] == [Kind.USER, Kind.INJECTED, Kind.INJECTED]


def test_a_lost_header_is_a_fault_that_a_copy_mends():
    session = session_of(as_lines([user("u"), {"$future": 1}, reply("a")]))
    assert [fault.kind for fault in session.file_faults] == [FaultKind.BAD_RECORD]
    assert rewritten(session).file_faults == ()
    assert b'{"$future": 1}' in written(session)


def test_a_titled_copy_is_too_new_for_the_agents_clean_up():
    header = json.loads(written(log(user("u"), reply("a")), title="Pruned").splitlines()[0])
    assert (header["sessionId"], header["summary"]) == (NEW_ID, "Pruned")
    assert header["lastUpdated"] > "2026"


def test_a_copy_is_installed_in_the_folder_that_the_projects_hash_names(tmp_path):
    folder = tmp_path / ".gemini/tmp/shop"
    folder.mkdir(parents=True)
    (tmp_path / ".gemini/projects.json").write_text('{"projects": {"/srv/shop": "shop"}}')
    chat = session_of(HEADER | {"messages": [user("u"), reply("a")]})
    installation = chat.source.installation(NEW_ID, {"GEMINI_CLI_HOME": str(tmp_path)})
    assert (installation.path.parent, installation.path.suffix) == (folder / "chats", ".json")
    assert installation.resume_arguments == ("gemini", "--resume", NEW_ID)


def test_a_project_hash_cannot_steer_the_copy_elsewhere(tmp_path):
    chat = session_of(HEADER | {"projectHash": "../../x", "messages": [user("u"), reply("a")]})
    installation = chat.source.installation(NEW_ID, {"HOME": str(tmp_path)})
    assert installation.path.resolve().parents[2] == tmp_path / ".gemini/tmp"
    assert installation.resume_arguments == ("gemini", "--session-file", str(installation.path))


def test_chats_of_both_layouts_are_listed_once_and_bad_files_skipped(tmp_path):
    chats = tmp_path / ".gemini/tmp/shop/chats"
    chats.mkdir(parents=True)
    (chats.parent / ".project_root").write_text("/srv/shop")
    older = HEADER | {"messages": [user("u", "Fix the cart")]}
    (chats / "session-1.json").write_text(json.dumps(older | {"sessionId": "other"}, indent=2))
    (chats / "session-2.json").write_text(json.dumps(older, indent=2))
    (chats / "session-2.jsonl").write_bytes(as_lines([HEADER]) + b'{"$set":{"summary":"Cart"}}')
    (chats / "session-3.jsonl").write_bytes(b"\xff{")
    listed = sorted(gemini_cli.stored_sessions({"HOME": str(tmp_path)}), key=lambda s: s.path)
    assert [(s.id, s.path.name, s.title, s.project) for s in listed] == [
        ("other", "session-1.json", "Fix the cart", "/srv/shop"),
        ("old", "session-2.jsonl", "Cart", "/srv/shop"),
    ]


def test_output_that_the_agent_overwrote_stays_as_history_and_out_of_a_copy():
    edits = [{"$patch": {"id": "r", "content": result(text)}} for text in ("the whole", "masked")]
    session = log(
        user("Go"), reply("a", toolCalls=[CALL]), user("r", result("the whole output")), *edits
    )

    assert live_texts(session)[-1] == "masked"
    assert [(part.text, part.presence) for part in session.parts if not part.live] == [
        ("the whole output", Presence.COMPACTED),
        ("the whole", Presence.ABANDONED),
    ]
    assert len(session.pair_of(session.live[-1])) == 2
    assert find_faults(session) == []
    assert "the whole" not in str(written(session, {}))
