import json

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.formats.registry import read_session
from inspector.model.part import Kind
from tests.builders import assistant, user


@pytest.mark.parametrize(
    ("heading", "body", "kind"),
    [
        ("[execute_command for 'make'] Result:", "Exit code: 0", Kind.INJECTED),
        ("[execute_command for 'make'] Result:", "<feedback>Use just</feedback>", Kind.USER),
        ("[ask_followup_question for 'Which?'] Result:", "The second", Kind.USER),
    ],
)
def test_a_result_after_condensing_is_the_users_only_if_they_spoke(heading, body, kind):
    messages = [
        user("<task>Build it</task>"),
        assistant("So far, nothing.") | {"isSummary": True},
        user(heading, body),
        assistant("Done."),
    ]
    session = read_session(json.dumps(messages).encode())
    assert [part.kind for part in session.live if part.text == body] == [kind]


@pytest.mark.parametrize(
    ("last", "kind"),
    [
        ("Now:\n<execute_command><command>make</command></execute_command>", Kind.TOOL_CALL),
        ("<write_to_file><path>a.py</path></write_to_file>", Kind.TOOL_CALL),
        ("<attempt_completion><result>Built</result></attempt_completion>", Kind.ASSISTANT),
        ("Use <b>this</b>", Kind.ASSISTANT),
    ],
)
def test_a_last_call_that_waits_for_its_result_is_no_answer(last, kind):
    messages = [
        user("<task>Build it</task>"),
        assistant("<read_file><path>a.py</path></read_file>"),
        user("[read_file for 'a.py'] Result:", "pass"),
        assistant(last),
    ]
    session = read_session(json.dumps(messages).encode())
    assert session.live[-1].kind is kind
    assert find_faults(session) == []
