"""A file that only resembles a format is refused, and one that is merely unusual opens."""

import pytest

from inspector import api
from inspector.errors import InspectorError
from inspector.model.faults import FaultKind
from tests.builders import SESSION_ID, ClaudeLog, assistant, call, log_lines, result, user
from tests.formats.rewrites import NOTE
from tests.support import session_of


def foreign_step(n, output="done"):
    return [
        assistant("Looking.", {"type": "toolRequest", "id": f"c{n}", "name": "shell"}),
        user({"type": "toolResponse", "id": f"c{n}", "output": output}),
    ]


FOREIGN = [user("Go"), *(message for n in range(4) for message in foreign_step(n))]


def test_mostly_unknown_blocks_are_refused_by_name():
    with pytest.raises(InspectorError) as refusal:
        session_of(FOREIGN)
    assert str(refusal.value) == (
        "it looks like Anthropic Messages, but most of it is blocks that are not known "
        "(8 of 13: 'toolRequest', 'toolResponse'); "
        "--format anthropic-messages opens it all the same"
    )


def test_a_named_format_opens_it_with_a_warning():
    [warning] = session_of(FOREIGN, format="anthropic-messages").warnings
    assert warning.startswith("The file may be misread: it looks like Anthropic Messages")


def test_unknown_blocks_that_hold_most_of_the_text_are_refused():
    turns = ([user("Go"), *foreign_step(n, log_lines(30)), assistant("Done")] for n in range(3))
    with pytest.raises(InspectorError, match="6 of 15"):
        session_of([message for turn in turns for message in turn])


def test_blocks_without_a_type_are_named_by_their_key():
    with pytest.raises(InspectorError, match="2 of 2: 'utterance'"):
        session_of([user({"utterance": "Go"}), assistant({"utterance": "Done"})])


@pytest.mark.parametrize(
    "messages",
    [
        [user("Go"), assistant({"type": "novel", "data": log_lines(99)}, "Done")],
        [user(*[{"type": "search_result", "content": []}] * 9, "Which?"), assistant("This.")],
        [user(*[{"type": "document", "source": {"type": "text", "data": "a"}}] * 9, "Which?")],
        [user("Go"), assistant(call("a")), user(result("a", [{"type": "novel"}] * 9))],
        [user(NOTE), *FOREIGN],
    ],
    ids=["one new block", "search results", "documents", "a tool's own", "a pruned copy"],
)
def test_blocks_that_are_only_kept_whole_open(messages):
    assert session_of(messages).warnings == ()


def run_of(log, name, steps, parent=...):
    """Each reply has the given parent, or else follows the result before it."""
    for n in range(steps):
        log.assistant(f"{name}{n}", call(f"{name}{n}"), parent=parent)
        log.user(f"{name}{n}-result", result(f"{name}{n}"))
    return log


def test_replies_that_all_hang_off_the_prompt_are_refused():
    log = run_of(ClaudeLog().user("task"), "a", 10, "task").assistant("end", parent="task")
    with pytest.raises(InspectorError, match=r"only 2 of its 22 messages .* iFlow CLI"):
        log.session()


def test_prompts_that_pass_over_each_reply_are_refused():
    log = ClaudeLog().user("p0")
    for n in range(5):
        run_of(log, f"a{n}-", 2).user(f"p{n + 1}", parent=f"p{n}")
    with pytest.raises(InspectorError, match="only 6 of its 26 messages"):
        log.session()


def test_a_log_without_links_is_refused():
    log = ClaudeLog()
    for n in range(4):
        log.user(f"p{n}", parent=None).assistant(f"a{n}", parent=None)
    with pytest.raises(InspectorError, match="most have no parent"):
        log.session()


def test_iflow_is_known_by_its_id():
    with pytest.raises(InspectorError, match="a log of iFlow CLI"):
        ClaudeLog().user("task", sessionId=f"session-{SESSION_ID}").session()


def test_a_log_of_mostly_unknown_records_is_refused():
    log = ClaudeLog().user("task")
    for n in range(3):
        log.add(f"a{n}", "model", message=assistant("Hello"))
    with pytest.raises(InspectorError, match="3 of its messages have an unknown type"):
        log.session()


def test_rewinds_may_leave_most_of_a_log_dead():
    log = ClaudeLog().user("task").assistant("ready")
    for n in range(4):
        run_of(log.user(f"try{n}", parent="ready"), f"a{n}-", 5)
    assert log.user("last", parent="ready").live() == ["task", "ready", "last"]


def test_a_session_that_was_resumed_while_it_ran_opens():
    log = run_of(ClaudeLog().user("task"), "a", 20).assistant("retried", parent="task")
    assert log.user("again", parent="task").live() == ["task", "again"]


@pytest.mark.parametrize("parent", ["gone", None])
def test_a_broken_link_opens_and_is_repaired(parent, tmp_path):
    log = run_of(ClaudeLog().user("task"), "a", 10).assistant("end", parent=parent).user("next")
    assert [fault.kind for fault in log.session().file_faults] == [FaultKind.BROKEN_LINK]
    api.repair(log.saved(tmp_path), output=tmp_path / "mended.jsonl")
    assert len(session_of((tmp_path / "mended.jsonl").read_bytes()).live) == 23
