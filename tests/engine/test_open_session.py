"""The open session that every front end drives."""

import json
from pathlib import Path

import pytest

from inspector import api
from inspector.engine import OpenSession, undo
from inspector.errors import InspectorError
from inspector.pruning.choices.pins import pin_on
from inspector.pruning.choices.redactions import MARK
from inspector.pruning.presets import MODERATE
from inspector.pruning.session_choices import Budget
from inspector.store.archive import Archive
from inspector.tokens.weights import weigh
from tests.builders import ClaudeLog, call, exchange, log_lines, result, user
from tests.engine.decisions.support import SECRET
from tests.support import session_of


@pytest.fixture
def source(tmp_path):
    log = ClaudeLog().user("task", "Fix the build.")
    for n in range(16):
        log.assistant(f"a{n}", call(f"c{n}"))
        log.user(f"r{n}", result(f"c{n}", log_lines(30, f"job{n}")))
    return log.assistant("end", "Done.").saved(tmp_path)


@pytest.fixture
def session(source):
    return OpenSession.of_file(source)


def budget(session, tokens, name="budget", **how):
    session.choose(session.choices.but(budget=Budget(tokens=tokens)), name, **how)


def undone(session):
    """The budget after each undo, to the end of the history."""
    budgets = []
    while session.undo_history.undo_name:
        session.undo()
        budgets.append(session.choices.budget.tokens)
    return budgets


def test_undo_and_redo_walk_the_steps_and_a_new_one_ends_the_redoing(session):
    for tokens in (1, 2, 2, 3):
        budget(session, tokens, f"to {tokens}")
    assert undone(session) == [2, 1, None]
    session.redo()
    history = session.undo_history
    assert (history.undo_name, history.redo_name) == ("to 1", "to 2")
    budget(session, 9)
    session.redo()
    assert (session.choices.budget.tokens, history.redo_name) == (9, None)


def test_a_drag_and_a_run_of_keys_each_undo_as_one(session, monkeypatch):
    for second, tokens, dragging in ((0, 1, False), (5, 2, True), (10, 3, False), (10.1, 4, False)):
        monkeypatch.setattr(undo.time, "monotonic", lambda second=second: second)
        budget(session, tokens, dragging=dragging)
    assert undone(session) == [2, None]


def test_steps_can_be_joined(session):
    budget(session, 1)
    with session.undo_history.as_one_step("both"):
        budget(session, 2)
        budget(session, 3)
    assert (session.undo_history.undo_name, undone(session)) == ("both", [1, None])


def test_a_derivation_changes_nothing_until_it_is_taken_and_may_then_be_behind(session):
    derived = session.derivation()(lambda *_: None)
    assert (session.is_settled, session.plan.cuts) == (False, ())
    session.take(derived)
    budget(session, 4000)
    assert session.is_settled
    assert session.plan.budget == 4000
    session.choose(session.choices.but(ledger=False), "ledger")
    session.take(derived)
    assert not session.is_settled


def test_a_cascade_that_stopped_at_one_budget_runs_on_for_a_smaller_one(session):
    total = session.weights.total
    budget(session, total - 500)
    assert session.settle().met
    budget(session, total // 2)
    assert not session.is_settled
    assert session.settle().met


def test_a_plan_from_before_a_change_is_not_written(session, tmp_path):
    plan = session.settle()
    session.redact_matches(["job3"])
    with pytest.raises(InspectorError, match="choices have changed"):
        session.export(plan, tmp_path / "copy.jsonl")
    assert not (tmp_path / "copy.jsonl").exists()


def pinned_texts(path):
    session = OpenSession.of_file(Path(path))
    plan = session.settle()
    return [plan.session.parts[index].text for index in sorted(plan.cascade.pinned)]


@pytest.mark.parametrize(
    "copy_of",
    [
        lambda source, target: api.prune(source, budget="100%", output=target),
        lambda source, target: api.repair(source, target),
    ],
    ids=["prune", "repair"],
)
def test_a_copy_with_nothing_cut_keeps_the_pins(session, source, tmp_path, copy_of):
    held = next(part for part in session.session.live if "job2" in part.text)
    session.choose(session.choices.but(pins=(pin_on([held]),)), "pin")
    session.save()
    copy = copy_of(source, tmp_path / "copy.jsonl").output
    assert "<context-note>" not in Path(copy).read_text()
    assert held.text in pinned_texts(copy)
    again = api.prune(copy, budget=1, output=tmp_path / "again.jsonl").output
    assert held.text in pinned_texts(again)


def test_messages_in_memory_are_redacted_checked_and_archived():
    messages = [user(f"Deploy with {SECRET}.")]
    for n in range(16):
        messages += exchange(f"c{n}", f"{SECRET}\n{log_lines(30, f'job{n}')}")
    session = OpenSession.of_messages(weigh(session_of(messages)), MODERATE.choices)
    session.redact_matches([SECRET])
    archive = Archive(None)
    copy = session.hand_over(session.settle(), lambda data: (data, session_of(data)), archive)
    assert len(copy) < len(json.dumps(messages))
    for text in (copy.decode(), "\n".join(archive.texts())):
        assert (SECRET in text, MARK in text) == (False, True)
