import json
from dataclasses import replace

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.formats.agents.claude_code import stored_sessions
from inspector.model.overlay import DROP
from inspector.model.part import Kind, Presence
from inspector.pruning.presets import AGGRESSIVE
from inspector.tokens.weights import weigh
from tests.builders import SESSION_ID, ClaudeLog, call, log_lines, result, think
from tests.formats import rewrites
from tests.providers.scenes import FALLBACK
from tests.support import LONG_RUN, planned, unpruned, weighed

NEW_ID = "99999999-8888-4777-8666-555555555555"


def presences(log):
    return {part.text: part.presence for part in log.session().parts}


def written(plan, **changes):
    data = plan.session.source.write(replace(plan.rewrite(NEW_ID), **changes)).data
    return [json.loads(line) for line in data.splitlines()]


def test_the_lines_of_one_response_are_one_request():
    log = ClaudeLog().user("u")
    for name, output in (("a", 1), ("b", 1), ("c", 50)):
        cached = {"cache_read_input_tokens": 900, "cache_creation_input_tokens": 98}
        log.assistant(
            name, response="one", usage={"input_tokens": 2, **cached, "output_tokens": output}
        )
    session = log.session()
    [usage] = session.usage
    assert (usage.prompt_tokens, usage.cached_tokens, usage.output_tokens) == (1000, 900, 50)
    assert len(session.responses) == 1


def test_a_parallel_result_off_the_path_is_recovered():
    log = (
        ClaudeLog()
        .user("u")
        .assistant("a1", call("x"), response="a")
        .assistant("a2", call("y"), response="a")
    )
    log.user("rx", result("x", "from x"), parent="a1").user(
        "ry", result("y", "from y"), parent="a2"
    )
    assert log.assistant("end").live()[-3:] == ["from x", "from y", "end"]


def test_a_result_beside_a_progress_record_stays_with_its_call():
    log = ClaudeLog().user("a").assistant("b", call("x")).add("p", "progress")
    log.user("r", result("x", "output"), parent="b").assistant("next", parent="p")
    assert log.live()[-2:] == ["output", "next"]


def test_a_child_written_before_its_parent_follows_it():
    log = ClaudeLog().user("a").user("c", parent="b").assistant("b", parent="a")
    assert log.live() == ["a", "b", "c"]


def rewound():
    log = ClaudeLog().user("u").assistant("a").user("old").assistant("old reply", usage=700)
    return log.user("new", parent="a").assistant("new reply")


def test_a_rewind_abandons_the_old_branch_but_it_was_paid_for():
    assert rewound().live() == ["u", "a", "new", "new reply"]
    assert presences(rewound())["old"] is Presence.ABANDONED
    assert [usage.prompt_tokens for usage in rewound().session().history_usage] == [700]


@pytest.mark.parametrize(
    ("marker", "last"),
    [
        ({"leafUuid": "old"}, "old reply"),
        ({"leafUuid": "old", "explicit": True}, "old"),
        ({"leafUuid": "gone"}, "new reply"),
    ],
)
def test_the_last_prompt_marker_chooses_the_branch(marker, last):
    assert rewound().state("last-prompt", **marker).live()[-1] == last


def test_a_sidechain_is_shown_and_not_counted():
    log = (
        ClaudeLog()
        .user("u")
        .assistant("a")
        .user("sub", log_lines(99), parent=None, isSidechain=True)
    )
    assert presences(log)[log_lines(99)] is Presence.SUBAGENT
    assert weigh(log.session()).total < 10


def compacted(**metadata):
    log = (
        ClaudeLog()
        .user("a")
        .assistant("b", usage=150_000)
        .user("c")
        .boundary("cut", preTokens=150_000, **metadata)
    )
    return log.user("s", isCompactSummary=True).user("after")


@pytest.mark.parametrize(
    ("metadata", "live"),
    [
        ({}, ["s", "after"]),
        ({"preservedMessages": {"anchorUuid": "s", "uuids": ["b", "c"]}}, ["s", "b", "c", "after"]),
        (
            {"preservedSegment": {"anchorUuid": "s", "headUuid": "b", "tailUuid": "c"}},
            ["s", "b", "c", "after"],
        ),
        ({"preservedMessages": {"anchorUuid": "s", "uuids": ["b", "lost"]}}, ["s", "after"]),
    ],
)
def test_a_compaction_keeps_only_what_it_preserves(metadata, live):
    log = compacted(**metadata)
    weights = weigh(log.session())
    assert log.live() == live
    assert presences(log)["a"] is Presence.COMPACTED
    assert weights.total < 20
    assert [c.tokens_before for c in weights.session.compactions] == [150_000]
    copy = written(unpruned(weights))
    assert [record["uuid"] for record in copy] == ["cut", *live]
    assert copy[0]["compactMetadata"] == {"preTokens": 150_000}


@pytest.mark.parametrize("parent", ["a", "c"])
def test_what_follows_a_preserving_compaction_follows_the_preserved_messages(parent):
    log = compacted(preservedMessages={"anchorUuid": "s", "uuids": ["b", "c"]})
    assert log.user("next", parent=parent).live() == ["s", "b", "c", "next"]


def test_only_the_first_call_and_result_with_an_id_are_sent():
    log = (
        ClaudeLog()
        .user("u")
        .assistant("a", call("x"))
        .user("r1", result("x", "one"))
        .user("r2", result("x", "two"))
    )
    log.assistant("b", call("x")).user("r3", result("x", "three")).assistant("end")
    assert log.live()[2:] == ["one", "end"]


@pytest.mark.parametrize(("seconds", "live"), [(3, ["a", "b", "c"]), (6, ["c"])])
def test_a_missing_parent_is_bridged_only_when_close_in_time(seconds, live):
    log = ClaudeLog().user("a").assistant("b").user("c", parent="missing", seconds=seconds)
    assert log.live() == live
    assert log.session().warnings[0].startswith("Line 3 follows a record that is not in the file")


def test_what_the_agent_leaves_out_is_not_live():
    log = (
        ClaudeLog()
        .user("u")
        .assistant("lost", call("never"))
        .user("orphan", result("unknown", "stray"))
    )
    log.assistant("other", think("theirs"), "said", model="claude-haiku-4-5").assistant(
        "mute", think("alone")
    )
    log.assistant("failed", "API Error", isApiErrorMessage=True).assistant("end")
    assert log.live() == ["u", "said", "end"]


def test_thinking_that_the_agent_stripped_stays_stripped():
    log = ClaudeLog().user("u").assistant("a", think("old"), "a")
    log.add("strip", "attachment", attachment={"type": "thinking_stripped", "scope": "all"})
    assert log.user("v").assistant("b", think("new"), "b").live() == ["u", "a", "v", "new", "b"]


def test_kinds_follow_the_author_and_not_the_role():
    log = ClaudeLog().user("u", "<system-reminder>Be brief.</system-reminder>", "Fix it")
    log.user("skill", "Skill text", isMeta=True)
    for name, attachment in (
        ("q", {"type": "queued_command", "prompt": "Also the docs", "commandMode": "prompt"}),
        ("h", {"type": "hook_system_message", "content": "Shown to the user only"}),
        ("p1", {"type": "prompt_snapshot", "systemPrompt": ["You are an agent."]}),
        ("p2", {"type": "prompt_snapshot", "systemPrompt": ["You are an agent."]}),
    ):
        log.add(name, "attachment", attachment=attachment)
    log.add(
        "d",
        "attachment",
        attachment={"type": "date", "date": "x"},
        rendered=[{"content": "It is May."}],
    )
    assert [(part.kind, part.fixed) for part in log.session().live] == [
        (Kind.SYSTEM, True),
        (Kind.INJECTED, False),
        (Kind.USER, False),
        (Kind.INJECTED, False),
        (Kind.USER, False),
        (Kind.INJECTED, True),
    ]


def test_a_copy_is_one_chain_under_a_new_id_with_only_our_estimate():
    plan = planned(weighed(LONG_RUN), AGGRESSIVE.choices)
    records = written(plan)
    linked = [record for record in records if "uuid" in record]
    assert [record["parentUuid"] for record in linked] == [None, *(r["uuid"] for r in linked[:-1])]
    assert {record["sessionId"] for record in records} == {NEW_ID}
    replies = [record["message"] for record in linked if record["type"] == "assistant"]
    sizes = {m["id"]: sum(v for v in m["usage"].values() if isinstance(v, int)) for m in replies}
    assert list(sizes.values()) == [0] * (len(sizes) - 1) + [plan.tokens_after]


def test_untouched_records_keep_their_bytes_and_state_passes_through():
    log = (
        ClaudeLog()
        .state("permission-mode", permissionMode="plan")
        .state("from-the-future", value=1.5)
    )
    log.state("last-prompt", lastPrompt="u").state("api-request-blob", message="u")
    log.user("u", novel={"big": 2**70, "half": "\ud83d"}).assistant("a")
    plan = unpruned(weigh(log.session()))
    kept = [json.dumps(log.records[n]).replace(SESSION_ID, NEW_ID) for n in (0, 1, 4, 5)]
    assert plan.session.source.write(plan.rewrite(NEW_ID)).data.decode().splitlines() == kept


def test_state_from_before_the_last_boundary_survives():
    log = compacted()
    log.records[:0] = (
        ClaudeLog().state("permission-mode").state("ai-title", aiTitle="Billing").records
    )
    types = [record["type"] for record in written(unpruned(weigh(log.session())))]
    assert types == ["permission-mode", "ai-title", "system", "user", "user"]


def test_an_open_goal_is_kept_and_the_user_is_told():
    log = (
        ClaudeLog()
        .user("u")
        .add("g", "attachment", attachment={"type": "goal_status", "met": False})
        .assistant("a")
    )
    plan = unpruned(weigh(log.session()))
    assert [record["uuid"] for record in written(plan)] == ["u", "g", "a"]
    assert "/goal" in plan.session.source.write(plan.rewrite(NEW_ID)).remarks[0]


def test_the_agents_copy_of_a_request_draws_no_warning():
    log = ClaudeLog().user("u").assistant("a")
    message = {"role": "user", "content": "u"}
    assert log.state("api-request-blob", message=message).session().warnings == ()
    assert len(log.state("unheard-of", message=message).session().warnings) == 1


def test_an_installed_copy_is_titled_and_visible_in_the_picker():
    log = ClaudeLog().user("u", entrypoint="sdk-cli").assistant("a", entrypoint="sdk-cli")
    *messages, title = written(unpruned(weigh(log.session())), title="[pruned] u")
    assert {record["entrypoint"] for record in messages} == {"cli"}
    assert title == {"type": "custom-title", "customTitle": "[pruned] u", "sessionId": NEW_ID}


def test_a_hostile_folder_cannot_steer_the_installation(tmp_path):
    session = ClaudeLog().user("u", cwd="../../etc; rm").session()
    place = session.source.installation(NEW_ID, {"CLAUDE_CONFIG_DIR": str(tmp_path)})
    assert place.path == tmp_path / "projects" / "------etc--rm" / f"{NEW_ID}.jsonl"
    assert place.resume_arguments == ("claude", "--resume", NEW_ID)


def test_stored_sessions_have_a_title_and_a_project(tmp_path):
    folder = tmp_path / ".claude/projects/-home-dev-app"
    folder.mkdir(parents=True)
    ClaudeLog().user("u", "Fix the login").saved(folder)
    (folder / "agent-1.jsonl").write_text("{}")
    [stored] = stored_sessions({"HOME": str(tmp_path)})
    assert (stored.id, stored.title, stored.project) == (
        SESSION_ID,
        "Fix the login",
        "/home/dev/app",
    )


@pytest.mark.parametrize("first_result_is_on_path", [True, False])
def test_a_running_calls_later_results_are_kept_where_they_arrived(first_result_is_on_path):
    def of_build(text, status):
        return {"type": "tool_result", "tool_use_id": "x", "content": text, "status": status}

    log = ClaudeLog().user("u").assistant("a1", call("x"), response="a")
    log.assistant("a2", call("y"), response="a")
    log.user("rx", of_build("started", "running"), parent="a2" if first_result_is_on_path else "a1")
    log.user("ry", result("y"), parent="rx" if first_result_is_on_path else "a2")
    log.assistant("waiting").user("late", of_build("built", "completed")).assistant("end")
    assert log.live()[3:] == ["started", "done", "waiting", "built", "end"]
    assert find_faults(log.session()) == []
    assert b'"built"' in rewrites.written(log.session())
    log.user("again", of_build("once more", "completed"))
    assert [fault.kind for fault in find_faults(log.session())] == ["orphan_result"]


def test_the_line_that_marks_a_fallback_goes_only_with_its_response():
    log = ClaudeLog().user("u").assistant("mark", FALLBACK, response="a")
    session = log.assistant("reply", response="a").user("more").assistant("end").session()
    assert log.live() == ["u", "reply", "more", "end"]
    assert b'"fallback"' in rewrites.written(session)
    assert b'"fallback"' not in rewrites.written(session, {1: DROP})
