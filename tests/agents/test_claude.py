import json
import shutil
from pathlib import Path

import pytest

from inspector import api
from inspector.engine.opened_file import weigh_file
from inspector.model.part import Kind
from inspector.pruning.choices.pins import pin_on
from inspector.pruning.presets import AGGRESSIVE, PRESETS
from inspector.pruning.session_choices import Budget
from tests.agents.harness.anthropic_request import assert_request_holds_preview, sent_blocks
from tests.agents.harness.resume import resume
from tests.builders import ClaudeLog, call, listing, log_lines, result, think
from tests.support import LONG_RUN, MIDWAY_RULE, corpus_files, exported, planned, unpruned, weighed

pytestmark = pytest.mark.agent


def only_request(folder, session, model):
    [request] = resume("claude", folder, session=session, model=model)
    return request


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_resumes_as_previewed_and_again_after_that(preset, tmp_path):
    weights = weighed(LONG_RUN)
    rule = [part for part in weights.session.live if MIDWAY_RULE in part.text]
    plan = planned(weights, PRESETS[preset].choices.but(pins=(pin_on(rule),)))
    copy = exported(plan, LONG_RUN, tmp_path)
    assert_request_holds_preview(only_request(tmp_path, copy, weights.session.model), plan)
    grown = unpruned(weigh_file(copy))
    assert "MOCK_OK" in [part.text for part in grown.session.live]
    second = only_request(tmp_path, copy, weights.session.model)
    assert_request_holds_preview(second, plan)
    assert_request_holds_preview(second, grown)


def test_a_nearly_full_session_compacts_and_its_copy_does_not(tmp_path):
    model, source = "claude-opus-4-6", tmp_path / "11111111-2222-4333-8444-555555555555.jsonl"
    source.write_bytes(LONG_RUN.read_bytes().replace(b"claude-opus-4-5-20251101", model.encode()))
    plan = planned(weigh_file(source), PRESETS["moderate"].choices)
    copy = exported(plan, source, tmp_path)
    assert len(resume("claude", tmp_path, session=source, model=model)) > 1
    assert_request_holds_preview(only_request(tmp_path, copy, model), plan)


def test_an_installed_copy_resumes_by_the_printed_command(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    report = api.prune(LONG_RUN, install=True)
    plan = unpruned(weigh_file(Path(report.output)))
    request = only_request(tmp_path, report.resume_command.split()[-1], plan.session.model)
    assert_request_holds_preview(request, plan)


def test_the_agent_edits_a_file_whose_read_was_cut(tmp_path):
    file = tmp_path / "project" / "db.py"
    file.parent.mkdir()
    file.write_text("\n".join(line.partition("→")[2] for line in listing(1, 200).split("\n")))
    log = (
        ClaudeLog("claude-opus-5-6")
        .user("Tidy db.py")
        .assistant("a", think("first"), call("r", "Read", file_path=str(file)))
    )
    log.user("read", result("r", listing(1, 200)))
    for n in range(4):
        log.assistant(f"b{n}", think(f"thought {n}"), f"Reply {n}").user(f"Prompt {n}")
    source = log.assistant("end").saved(tmp_path)
    plan = planned(weigh_file(source), AGGRESSIVE.choices.but(budget=Budget(share=0.1)))
    assert "db.py" in plan.note.text
    edit = {"file_path": str(file), "old_string": "db_100", "new_string": "renamed"}
    calls = [("Read", {"file_path": str(file)}), ("Edit", edit)]
    first, reread, edited = resume(
        "claude", tmp_path, session=exported(plan, source, tmp_path), model=log.model, calls=calls
    )
    assert_request_holds_preview(first, plan)
    assert "db_100 = " not in json.dumps(first)
    assert "db_100 = " in json.dumps(reread)
    assert "renamed = lookup(3100" in file.read_text(), sent_blocks(edited)[-3:]


def test_a_repair_brings_back_what_the_agent_was_silently_losing(tmp_path):
    log = (
        ClaudeLog()
        .user("First rule")
        .assistant("a", call("x"))
        .user("Second rule")
        .assistant("b", log_lines(2))
    )
    source = log.user("Late prompt", parent="missing").assistant("c").saved(tmp_path)
    repaired = Path(
        api.repair(source, tmp_path / "99999999-8888-4777-8666-555555555555.jsonl").output
    )
    assert "First rule" not in json.dumps(only_request(tmp_path, source, log.model))
    plan = unpruned(weigh_file(repaired))
    request = only_request(tmp_path, repaired, log.model)
    assert_request_holds_preview(request, plan)
    assert "First rule" in json.dumps(request)
    assert [
        block["is_error"] for block in sent_blocks(request) if block["type"] == "tool_result"
    ] == [True]


@pytest.mark.parametrize("path", corpus_files("claude-code"))
def test_what_we_call_live_is_what_the_agent_sends(path, tmp_path):
    plan = unpruned(weighed(path))
    source = shutil.copyfile(path, tmp_path / "11111111-2222-4333-8444-555555555555.jsonl")
    # The large window keeps the agent from compacting a full session first.
    model = plan.session.model + ("[1m]" if plan.tokens_before > 160_000 else "")
    request = resume("claude", tmp_path, session=source, model=model)[0]
    assert_request_holds_preview(request, plan)
    sent = {block.get("text", "").strip() for block in sent_blocks(request)}
    live = {part.text.strip() for part in plan.session.live}
    history = {p.text.strip() for p in plan.session.parts if p.kind in (Kind.USER, Kind.ASSISTANT)}
    assert sent & history <= live | {"No response requested."}


@pytest.mark.parametrize("path", corpus_files("claude-code"))
def test_a_real_session_resumes_at_half_with_its_pins(path, tmp_path):
    weights = weighed(path)
    results = [part for part in weights.session.live if part.kind is Kind.TOOL_RESULT]
    pinned = results[len(results) // 3 :: len(results) // 2 + 1]
    choices = AGGRESSIVE.choices.but(
        budget=Budget(share=0.5), pins=tuple(pin_on([p]) for p in pinned)
    )
    plan = planned(weights, choices)
    assert all(plan.text_of(part) == part.text for part in pinned)
    copy = exported(plan, path, tmp_path)
    # With an open goal, the agent goes on to ask whether that is met.
    request, *_ = resume("claude", tmp_path, session=copy, model=weights.session.model)
    assert_request_holds_preview(request, plan)
