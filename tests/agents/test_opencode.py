"""opencode imports our copies, and sends what the preview showed."""

import json
from dataclasses import replace

import pytest

from inspector import api
from inspector.engine.export import new_session_id
from inspector.engine.opened_file import weigh_file
from inspector.formats.agents import opencode
from inspector.model.overlay import Replace
from inspector.model.part import OUTPUT_KINDS, Kind
from inspector.pruning.presets import AGGRESSIVE, PRESETS
from tests.agents.harness.anthropic_request import assert_request_holds_preview, sent_blocks
from tests.agents.harness.resume import resume
from tests.agents.harness.sandbox import PROMPT
from tests.support import SAMPLES, corpus_files, exported, planned, unpruned, weighed

pytestmark = pytest.mark.agent
SAMPLE = SAMPLES / "opencode-incident.json"
TURN = ("run", "--pure", "--model", "anthropic/claude-sonnet-4-5", PROMPT)


def importing_and_resuming(path):
    return [["import", path], [*TURN, "--session", json.loads(path.read_bytes())["info"]["id"]]]


def latest_export(folder):
    """As the agent's database has it now."""
    stored = opencode.stored_sessions({"HOME": str(folder / "home")})
    latest = max(stored, key=lambda session: session.modified)
    resume("opencode", folder, commands=[latest.export_arguments[1:]])
    return weigh_file(folder / "exported.json")


@pytest.mark.parametrize("preset", PRESETS)
def test_a_pruned_copy_is_sent_as_previewed_beside_its_original(preset, tmp_path):
    plan = planned(weighed(SAMPLE), PRESETS[preset].choices)
    commands = [["import", SAMPLE], *importing_and_resuming(exported(plan, SAMPLE, tmp_path))]
    [request] = resume("opencode", tmp_path, commands=commands)
    assert_request_holds_preview(request, plan)


@pytest.mark.parametrize("path", corpus_files("opencode"))
def test_a_copy_of_a_real_export_is_sent_as_previewed(path, tmp_path):
    plan = planned(weighed(path), AGGRESSIVE.choices)
    commands = importing_and_resuming(exported(plan, path, tmp_path))
    [request] = resume("opencode", tmp_path, commands=commands)
    # Real files repeat call ids, and are from other models, whose reasoning is sent as text.
    blocks = sent_blocks(request)
    kept = [(part.kind, text) for part in plan.session.live if (text := plan.text_of(part))]
    inputs = [json.loads(text) for kind, text in kept if kind is Kind.TOOL_CALL]
    assert [block["input"] for block in blocks if block["type"] == "tool_use"] == inputs
    outputs = [text for kind, text in kept if kind in OUTPUT_KINDS]
    assert [block["content"] for block in blocks if block.get("content")] == outputs
    said = [text for kind, text in kept if kind not in (Kind.TOOL_CALL, *OUTPUT_KINDS)]
    texts = [block["text"] for block in blocks if block["type"] == "text"]
    for added in plan.rewrite("").insertions:
        texts.remove(added.text)
    assert texts == [*said, PROMPT]


def test_pins_and_the_archive_follow_the_agents_next_export(tmp_path):
    api.pin(SAMPLE, pins=[api.Keep(note="Staging is read-only.")])
    first = api.prune(SAMPLE, budget="50%", output=tmp_path / "first.json")
    resume("opencode", tmp_path, commands=importing_and_resuming(SAMPLE))
    assert PROMPT in [part.text for part in latest_export(tmp_path).session.live]
    later = api.prune(tmp_path / "exported.json", budget="50%", output=tmp_path / "later.json")
    assert (later.saved_pins, later.archive) == (1, first.archive)


def test_a_full_session_is_compacted_and_its_copy_is_not(tmp_path):
    plan, control = planned(weighed(SAMPLE), AGGRESSIVE.choices), tmp_path / "control"
    window = plan.tokens_before
    commands = importing_and_resuming(exported(plan, SAMPLE, tmp_path))
    [request] = resume("opencode", tmp_path, commands=commands, window=window)
    assert_request_holds_preview(request, plan)

    commands = importing_and_resuming(SAMPLE)
    assert len(resume("opencode", control, commands=commands, window=window)) > 1
    # What the agent compacted itself, with a kept tail, is read and copied as it sends it.
    compacted = unpruned(latest_export(control))
    assert b"tail_start_id" in (control / "exported.json").read_bytes()
    copy = exported(compacted, control / "exported.json", control)
    commands = [commands[-1], *importing_and_resuming(copy)]
    of_original, of_copy = resume("opencode", control, commands=commands)
    assert_request_holds_preview(of_original, compacted)
    assert of_copy["messages"] == of_original["messages"]


def test_an_installed_copy_is_listed_edits_a_file_whose_read_was_cut_and_resumes_again(tmp_path):
    environment, target = {"HOME": str(tmp_path / "home")}, tmp_path / "project/pool.yaml"
    target.parent.mkdir()
    target.write_text("pool_size: 20\nreplicas: twelve\n")
    first_turn = [[*TURN, "--title", "Pool"]]
    resume("opencode", tmp_path, commands=first_turn, calls=[["read", {"filePath": str(target)}]])
    weights = latest_export(tmp_path)

    [read] = [part for part in weights.session.live if part.kind in OUTPUT_KINDS]
    new_id, cut = new_session_id(), {read.index: Replace("[pruned]")}
    rewrite = replace(unpruned(weights).rewrite(new_id), overlay=cut, title="Pruned: pool")
    copy = tmp_path / "copy.json"
    copy.write_bytes(weights.session.source.write(rewrite).data)
    installation = weights.session.source.installation(new_id, environment)
    turn = [*TURN, *installation.resume_arguments[1:]]

    change = {"filePath": str(target), "oldString": "pool_size: 20", "newString": "pool_size: 25"}
    commands = [[*installation.import_arguments[1:], copy], turn]
    before_edit, _ = resume("opencode", tmp_path, commands=commands, calls=[["edit", change]])
    assert "[pruned]" in json.dumps(before_edit)
    assert "twelve" not in json.dumps(before_edit)
    assert target.read_text() == "pool_size: 25\nreplicas: twelve\n"

    grown = latest_export(tmp_path)
    assert grown.session.usage[0].estimated_at_scale == rewrite.scale
    [request] = resume("opencode", tmp_path, commands=[turn])
    assert_request_holds_preview(request, unpruned(grown))
    newest = max(opencode.stored_sessions(environment), key=lambda stored: stored.modified)
    last = latest_export(tmp_path).session.usage[-1]
    assert newest.last_request.tokens == last.prompt_tokens + last.output_tokens
    listed = {(s.title, s.project) for s in opencode.stored_sessions(environment)}
    assert listed == {("Pool", str(target.parent)), ("Pruned: pool", str(target.parent))}
