"""The real agents resume a copy that was edited, cut off and redacted."""

import json
import random

import pytest

from inspector.analysis.turns import turn_outline
from inspector.model.part import Kind
from inspector.pruning.choices.edits import EditKind
from inspector.pruning.summary_span import replaceable, with_summary
from tests.agents.harness.anthropic_request import assert_request_holds_preview
from tests.agents.harness.resume import resume
from tests.agents.test_codex import SAMPLE, Codex
from tests.engine.decisions.support import Desk, opened_once
from tests.engine.decisions.test_any_edit import edit_at_random
from tests.support import LONG_RUN

pytestmark = pytest.mark.agent


def edited(path, share):
    """With a value from the task redacted, and only the opening kept when `share` is 0."""
    desk = Desk(opened_once(path))
    live, task = desk.session.live, desk.cascade.outline.task
    desk.end_after(live[int(len(live) * share)])
    edit_at_random(desk, random.Random(path.name), rounds=20)
    for kind in (Kind.TOOL_CALL, Kind.ASSISTANT):
        parts = [part for part in live if part.kind is kind][2:5]
        desk.edit(EditKind.REWRITE, *parts, text='{\n"command": "echo rewritten"}')
    value = task.text[10:34]
    return desk.redact(value), value


@pytest.mark.parametrize("share", [0, 0.6])
def test_claude_code_sends_the_preview(share, tmp_path):
    desk, value = edited(LONG_RUN, share)
    [request] = resume("claude", tmp_path, session=desk.export(tmp_path), model=desk.session.model)
    assert_request_holds_preview(request, desk.plan)
    assert value not in json.dumps(request)
    assert ("echo rewritten" in json.dumps(request)) == bool(share)


@pytest.mark.parametrize("share", [0, 0.6])
def test_codex_sends_the_preview(share, tmp_path):
    (desk, value), codex = edited(SAMPLE, share), Codex(tmp_path)
    request = codex.assert_resumes_as(desk.plan, codex.install(desk.plan))
    assert value not in json.dumps(request)
    assert ("echo rewritten" in json.dumps(request)) == bool(share)


def with_turns_edited(path):
    """The second turn is summarised, the third dropped, and all others are reduced."""
    desk = Desk(opened_once(path))
    turns = [turn for turn in turn_outline(desk.session).turns if turn.number]
    desk.edit_turns(EditKind.REDUCE, *(turn.number for turn in turns))
    desk.edit_turns(EditKind.DROP_TURN, 3)
    span = replaceable(desk.cascade, desk.choices, turns[1].parts)
    desk.choose(with_summary(desk.session, desk.choices, span, "It went well.", None))
    assert [desk.plan.text_of(turn.head) for turn in turns[1:3]] == [None, None]
    return desk


def test_claude_code_resumes_with_reduced_summarised_and_dropped_turns(tmp_path):
    desk = with_turns_edited(LONG_RUN)
    [request] = resume("claude", tmp_path, session=desk.export(tmp_path), model=desk.session.model)
    assert_request_holds_preview(request, desk.plan)
    assert "It went well." in json.dumps(request)


def test_codex_resumes_with_reduced_summarised_and_dropped_turns(tmp_path):
    desk, codex = with_turns_edited(SAMPLE), Codex(tmp_path)
    request = codex.assert_resumes_as(desk.plan, codex.install(desk.plan))
    assert "It went well." in json.dumps(request)
