"""ATIF trajectories."""

import json

import pytest

from inspector.analysis.faults.structure import find_faults
from inspector.model.overlay import INTERRUPTED
from tests.formats.lists.copies import CUTTING_PRESETS, edited, kinds, long_output, pruned_copy
from tests.support import session_of

TASK = {"source": "user", "message": "Free some space."}


def trajectory(*steps):
    numbered = [{"step_id": number, **step} for number, step in enumerate(steps, 1)]
    return {"schema_version": "ATIF-v1.7", "session_id": "s", "agent": {}, "steps": numbered}


def agent(commands, outputs, **fields):
    calls = [{"tool_call_id": c, "function_name": "sh", "arguments": {"cmd": c}} for c in commands]
    observation = {"observation": {"results": [{"content": o} for o in outputs]}} if outputs else {}
    return {"source": "agent", "message": "Next.", "tool_calls": calls, **observation, **fields}


@pytest.mark.parametrize(
    ("commands", "outputs", "calls"),
    [
        (["ls", "df"], ["files", "disks"], [None, 2, 3, 2, 3]),
        (["ls", "df"], ["one screen"], [None, 2, 2, 2]),
        ([], ["That was not JSON."], [1, 1]),
    ],
    ids=["in order", "one for all", "written in text"],
)
def test_results_that_name_no_call_are_paired(commands, outputs, calls):
    session = session_of(trajectory(TASK, agent(commands, outputs), agent([], [])))
    assert [part.call for part in session.parts[1:-1]] == calls
    assert find_faults(session) == []


@pytest.mark.parametrize("preset", CUTTING_PRESETS)
def test_a_copy_counts_its_steps_from_one_and_has_no_token_ids(preset, tmp_path):
    steps = [
        agent(
            [f"ls{n}", f"df{n}"],
            [long_output(n)],
            metrics={"prompt_tokens": 90 + 1100 * n, "prompt_token_ids": [1, 2], "cost_usd": 0.1},
        )
        for n in range(14)
    ]
    _, path = pruned_copy(trajectory(TASK, *steps), preset, tmp_path)
    copy = json.loads(path.read_text())["steps"]
    assert [step["step_id"] for step in copy] == list(range(1, len(copy) + 1))
    assert all(isinstance(step["message"], str) for step in copy)
    assert "prompt_token_ids" not in path.read_text()


def test_only_the_task_is_sent_from_ahead_of_a_summarisation():
    boundary = {
        "source": "system",
        "message": "Compacted.",
        "observation": {"results": [{"content": "So far, nothing."}]},
        "extra": {"context_management": {"type": "compaction", "boundary": "replace"}},
    }
    old = agent(["ls"], ["files"], metrics={"prompt_tokens": 900})
    session = session_of(trajectory(TASK, old, boundary, agent([], [])))
    assert kinds(session) == "user injected summary assistant"
    assert (len(session.compactions), len(session.usage), len(session.history_usage)) == (1, 0, 1)


def test_a_step_from_an_unknown_source_passes_through_renumbered():
    stranger = {"source": "judge", "verdict": "fine"}
    session = session_of(trajectory(TASK, agent(["ls"], ["files"]), stranger, agent([], [])))
    copy = edited(session, drop=["Next.", "cmd", "files"])
    assert copy["steps"][1] == {"step_id": 2, **stranger}
    assert session_of(copy).parts[1].text == session.parts[4].text


def test_a_step_without_an_observation_is_given_one():
    session = session_of(trajectory(TASK, agent(["ls"], []), agent([], [])))
    observation = edited(session, answer=["cmd"])["steps"][1]["observation"]
    assert observation == {"results": [{"source_call_id": "ls", "content": INTERRUPTED}]}
