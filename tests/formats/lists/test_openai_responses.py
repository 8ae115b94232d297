import json

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.errors import InspectorError
from inspector.model.overlay import DROP, Insertion, Replace
from inspector.model.part import Action, Kind
from inspector.pruning.plan import Plan
from inspector.pruning.presets import AGGRESSIVE
from inspector.tokens.weights import weigh
from tests.formats.agents.codex_records import call, message, output, reasoning
from tests.formats.rewrites import NOTE, live_texts, rewritten, written
from tests.support import as_lines, planned, session_of

TASK = message("user", "task")
ITEMS = [TASK, call("c", arguments="{}"), output("c"), message("assistant", "answer")]
USAGE = {"input_tokens": 900, "input_tokens_details": {"cached_tokens": 800}, "output_tokens": 9}
SEARCH = {"type": "web_search_call", "id": "ws_1", "status": "completed", "action": {"query": "q"}}


def gym_line(name, items):
    request = {"input": [{"role": "user", "content": name}]}
    return {"responses_create_params": request, "response": {"output": items, "usage": USAGE}}


@pytest.mark.parametrize(
    "holder",
    [
        ITEMS,
        as_lines(ITEMS),
        {"input": ITEMS},
        {"object": "list", "data": ITEMS},
        {"object": "list", "data": ITEMS[::-1]},
        {"request": {"input": ITEMS[:3]}, "response": {"output": ITEMS[3:]}},
        {"request": {"input": "task"}, "response": {"output": ITEMS[1:]}},
        gym_line("task", ITEMS[1:]),
    ],
)
def test_every_holder_reads_and_takes_a_note(holder):
    session = session_of(holder)
    assert session.format == "openai-responses"
    assert live_texts(session) == ["task", "{}", "done", "answer"]
    copy = rewritten(session, {2: Replace("cut")}, note=Insertion(NOTE, 1))
    assert live_texts(copy) == ["task", NOTE, "{}", "cut", "answer"]
    assert live_texts(rewritten(session, note=Insertion(NOTE, 4)))[-2:] == ["answer", NOTE]


def test_plain_messages_are_ours_only_under_input():
    plain = [{"role": "user", "content": "hello"}]
    assert session_of({"input": plain}).format == "openai-responses"
    assert session_of({"messages": plain}).format != "openai-responses"


def test_a_request_with_a_string_for_input_has_a_preamble_and_takes_a_note():
    session = session_of({"model": "m", "instructions": "rules", "tools": [{}], "input": "task"})
    assert [part.kind for part in session.live] == [Kind.SYSTEM, Kind.SYSTEM, Kind.USER]
    assert live_texts(rewritten(session, note=Insertion(NOTE, 3)))[2:] == ["task", NOTE]


def test_one_of_many_conversations_changes_and_its_usage_is_no_request():
    tokens = [*ITEMS[1:3], ITEMS[3] | {"prompt_token_ids": [1, 2]}]
    data = as_lines([gym_line("first", tokens), gym_line("second", tokens)])
    session = session_of(data, conversation=1)
    assert (session.conversations, session.conversation) == (("first", "second"), 1)
    assert (session.usage, len(session.history_usage)) == ((), 1)
    first, second = written(session, {2: Replace("cut")}).splitlines()
    assert first == data.splitlines()[0]
    changed = json.loads(second)["response"]["output"]
    assert (changed[1]["output"], changed[2]["prompt_token_ids"]) == ("cut", [])
    with pytest.raises(InspectorError, match="no conversation 3"):
        session_of(data, conversation=2)


def test_usage_describes_the_input_and_gives_way_to_an_estimate():
    session = session_of({"input": ITEMS[:3], "output": ITEMS[3:], "usage": USAGE, "model": "m"})
    [usage] = session.usage
    assert (usage.before, usage.prompt_tokens, usage.cached_tokens) == (3, 900, 800)
    [estimate] = rewritten(session, {1: DROP, 2: DROP}, context_before=[0, 40, 40, 40, 45]).usage
    assert (estimate.before, estimate.prompt_tokens, estimate.output_tokens) == (1, 40, 5)
    assert estimate.estimated_at_scale


def test_results_pair_by_call_id_however_they_interleave():
    steps = [call("a", id="b"), call("b", id="a"), output("b"), call("c"), output("a"), output("c")]
    session = session_of([TASK, *steps])
    assert [part.call for part in session.live[1:]] == [1, 2, 2, 4, 1, 4]
    assert (len(session.responses), find_faults(session)) == (1, [])


def test_no_plan_parts_reasoning_from_what_it_led_to():
    items = [TASK]
    for n in range(8):
        follower = SEARCH | {"id": f"ws_{n}"} if n % 2 else call(f"c{n}", id=f"fc_{n}")
        items += [reasoning(f"rs_{n}"), follower, message("assistant", f"said {n}", id=f"msg_{n}")]
        items.append(message("user", f"next {n}") if n % 2 else output(f"c{n}", f"{n} word " * 200))
    session = session_of({"model": "gpt-5.5", "input": items})
    cascade = planned(weigh(session), AGGRESSIVE.choices).cascade
    assert len(cascade.steps) > 5
    for steps in range(len(cascade.steps)):
        plan = Plan(cascade, steps)
        copy = json.loads(written(session, plan.overlay))["input"]
        ids = [item.get("id", "") for item in copy]
        for position, item_id in enumerate(ids):
            if item_id.startswith("rs_"):
                assert ids[position + 1][3:] == item_id[3:]
            elif item_id:
                assert f"rs_{item_id[-1]}" in ids
        assert all("id" in item for item in copy if item["type"] == "web_search_call")


def test_a_hosted_call_needs_no_output_item():
    session = session_of([TASK, SEARCH, message("assistant", "found"), TASK, ITEMS[3]])
    assert find_faults(session) == []
    assert live_texts(rewritten(session, {1: DROP, 2: DROP}))[:2] == ["task", "found"]


@pytest.mark.parametrize(
    "open_call",
    [
        {"type": "custom_tool_call", "name": "exec", "input": "1 + 1"},
        {"type": "local_shell_call", "action": {"command": ["ls"]}},
        {"type": "shell_call", "action": {"commands": ["ls"]}},
        {"type": "apply_patch_call", "operation": {"type": "delete_file", "path": "a"}},
    ],
)
def test_each_kind_of_call_can_be_answered(open_call):
    session = session_of([TASK, open_call | {"call_id": "x"}, TASK, ITEMS[3]])
    assert len(find_faults(session)) == 1
    mended = rewritten(session, answers={1: "Interrupted: no result."})
    assert (mended.live[2].kind, mended.live[2].call, find_faults(mended)) == (Kind.ERROR, 1, [])


def test_a_replaced_text_or_image_is_a_block_that_the_api_knows():
    image = {"type": "input_image", "image_url": "https://example.com/a.png"}
    cited = {"type": "output_text", "text": "long", "annotations": [{"end_index": 4}]}
    answer = message("assistant", phase="final_answer") | {"content": [cited]}
    session = session_of([TASK | {"content": [image]}, answer])
    assert json.loads(written(session, {0: Replace("[image]"), 1: Replace("l")})) == [
        message("user", "[image]"),
        answer | {"content": [cited | {"text": "l", "annotations": []}]},
    ]


def test_a_script_reveals_its_command_and_the_files_that_it_patches():
    scripts = [
        'await tools.exec_command({cmd: "ls \\"a b\\""})',
        'await tools.apply_patch("*** Begin Patch\\n*** Update File: a.py\\n*** End Patch")',
    ]
    calls = [
        {"type": "custom_tool_call", "call_id": s, "name": "exec", "input": s} for s in scripts
    ]
    tools = [(part.tool.action, part.tool.target) for part in session_of(calls).live]
    assert tools == [(Action.RUN, 'ls "a b"'), (Action.WRITE, "a.py")]


def test_failures_and_the_users_answers_are_recognised():
    failure = output("c", '{"output":"no","metadata":{"exit_code":2}}')
    session = session_of([call("c"), failure, call("d", "request_user_input"), output("d")])
    assert session.live[1].kind is Kind.ERROR
    assert [part.quotes_user for part in session.live] == [False, False, False, True]


def test_history_on_the_server_is_a_warning():
    [warning] = session_of({"input": ITEMS, "previous_response_id": "resp_1"}).warnings
    assert "stored on the server" in warning


def test_output_that_arrives_as_user_text_is_a_result():
    reply, result = message("assistant", "```bash\nls\n```"), "<returncode>0</returncode>\na.py"
    session = session_of([TASK, reply, message("user", result)])
    assert [part.kind for part in session.live] == [Kind.USER, Kind.TOOL_CALL, Kind.TOOL_RESULT]
