"""Anthropic Messages, and the histories of Cline and Roo."""

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.model.overlay import INTERRUPTED
from inspector.model.part import Action, Presence
from inspector.tokens.weights import weigh
from tests.formats.lists.copies import (
    CUTTING_PRESETS,
    edited,
    kinds,
    long_output,
    part_with,
    pruned_copy,
)
from tests.support import session_of


def text(value):
    return {"type": "text", "text": value}


def call(name):
    return {"type": "tool_use", "id": name, "name": "read_file", "input": {"path": f"{name}.py"}}


def result(name, content="ok"):
    return {"type": "tool_result", "tool_use_id": name, "content": content}


def user(*blocks, **fields):
    return {"role": "user", "content": list(blocks), **fields}


def assistant(*blocks, **fields):
    return {"role": "assistant", "content": list(blocks), **fields}


def test_a_server_tool_of_an_unknown_type_is_paired_inside_its_message():
    ask = {"type": "server_tool_use", "id": "s", "name": "advisor", "input": {}}
    advice = {"type": "advisor_tool_result", "tool_use_id": "s", "content": {"text": "Be brief"}}
    session = session_of([user(text("go")), assistant(ask, advice, text("Done."))])
    assert [p.index for p in session.pair_of(part_with(session, "Be brief"))] == [1, 2]
    assert find_faults(session) == []


def test_a_server_call_is_never_given_a_clients_result():
    ask = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "q"}}
    messages = [user(text("go")), assistant(ask), user(text("well?")), assistant(text("No."))]
    assert edited(session_of(messages), answer=["query"]) == messages


def test_signed_thinking_without_text_is_kept_and_is_not_free():
    thinking = {"type": "thinking", "thinking": "", "signature": "S" * 2000}
    messages = [user(text("go")), assistant(thinking, call("x")), user(result("x"))]
    session = session_of({"model": "claude-opus-4-5", "messages": messages})
    assert weigh(session).tokens[1] > 100
    assert session.file_faults == ()
    assert edited(session, texts={"ok": "fine"})["messages"][1] == messages[1]


def test_a_failed_result_joins_the_other_results_ahead_of_any_text():
    messages = [user(text("go")), assistant(call("x"), call("y")), user(result("x"), text("Hm."))]
    copy = edited(session_of(messages), answer=["y.py"])
    failure = {**result("y", INTERRUPTED), "is_error": True}
    assert copy[2] == user(result("x"), failure, text("Hm."))


def cline_history():
    yield user(text("<task>\nFree some space.\n</task>"))
    for n in range(12):
        tokens = {"prompt": 100, "completion": 30, "cached": 5000 + 1100 * n}
        yield assistant(
            call(f"f{n}"),
            modelInfo={"modelId": "gpt-5"},
            metrics={"tokens": tokens, "cost": 0.01},
        )
        yield user(
            text(f"[read_file for 'f{n}.py'] Result:\n{long_output(n)}"),
            text("<environment_details>\nNo open tabs.\n</environment_details>"),
        )


def test_clines_calls_are_answered_in_text_and_its_cached_tokens_are_added():
    session = session_of(list(cline_history()))
    assert kinds(session).startswith("user tool_call tool_result injected tool_call")
    assert (session.usage[0].prompt_tokens, session.usage[0].cached_tokens) == (5100, 5000)
    assert (session.model, find_faults(session)) == ("gpt-5", [])


@pytest.mark.parametrize("preset", CUTTING_PRESETS)
def test_a_cline_history_prunes(preset, tmp_path):
    pruned_copy(list(cline_history()), preset, tmp_path)


def test_clines_result_stays_one_when_an_edit_takes_its_heading():
    copy = session_of(edited(session_of(list(cline_history())), texts={"Result:": "Fine."}))
    assert part_with(copy, "Fine.").call == 1


def test_roos_xml_call_takes_its_results_but_not_the_users_new_instructions():
    session = session_of(
        [
            user(text("<task>go</task>"), ts=1),
            assistant(text("<read_file>\n<path>a.py</path>\n</read_file>")),
            user(
                text("[read_file for 'a.py'] Result:"),
                text("print(1)"),
                text("\n\nNew instructions for task continuation:"),
                text("Stop now."),
            ),
            user(text("[new_task completed] Result: all done")),
        ]
    )
    assert kinds(session) == "user tool_call tool_result tool_result user user tool_result"
    assert (session.parts[1].tool.action, session.parts[1].tool.paths) == (Action.READ, ("a.py",))


def test_a_pruned_image_does_not_turn_a_prompt_into_output():
    messages = [user(text("go")), assistant(text("Show me.")), user(text("[pruned: Image, 9x9]"))]
    assert kinds(session_of(messages)) == "user assistant user"


@pytest.mark.parametrize(
    ("summary", "live"), [(assistant, "task summary next"), (user, "summary next")]
)
def test_roo_sends_the_task_only_ahead_of_an_assistants_summary(summary, live):
    old = [user(text("task")), assistant(text("old"))]
    session = session_of([*old, summary(text("summary"), isSummary=True), user(text("next"))])
    assert " ".join(part.text for part in session.live) == live
    assert part_with(session, "summary").fixed
    assert len(session.compactions) == 1


def test_roo_hides_a_message_only_while_its_marker_is_there():
    session = session_of(
        [
            user(text("task")),
            assistant(text("hidden"), truncationParent="t"),
            user(text("marker"), isTruncationMarker=True, truncationId="t"),
            assistant(text("back again"), condenseParent="gone"),
        ]
    )
    assert [part.text for part in session.parts if part.presence is not Presence.LIVE] == ["hidden"]
    assert part_with(session, "marker").fixed
