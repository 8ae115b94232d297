"""Gemini CLI resumes our copies, and sends what the preview showed."""

import json
from dataclasses import replace

import pytest

from inspector.engine.export import new_session_id
from inspector.engine.opened_file import weigh_file
from inspector.formats.agents import gemini_cli
from inspector.model.overlay import Replace
from inspector.model.part import OUTPUT_KINDS, Kind
from inspector.pruning.presets import AGGRESSIVE, PRESETS
from tests.agents.harness.resume import resume
from tests.agents.harness.sandbox import PROMPT
from tests.formats.test_shortened_output import gemini_chat
from tests.support import SAMPLES, corpus_files, exported, planned, unpruned, weighed

pytestmark = pytest.mark.agent
SAMPLE = SAMPLES / "gemini-cli-incident.jsonl"


def sent(request):
    """Each part between the agent's own opening context and the new prompt."""
    found = []
    for part in (part for content in request["contents"] for part in content["parts"]):
        if "functionCall" in part:
            found.append(part["functionCall"]["args"])
        elif "functionResponse" in part:
            found += part["functionResponse"]["response"].values()
        else:
            found.append(part["text"])
    assert found[0].startswith("<session_context>")
    assert found[-1] == PROMPT
    return [item for item in found[1:-1] if not _is_filler(item)]


def _is_filler(item):
    """Blank text, or the turn that the agent puts between a result and a prompt."""
    return isinstance(item, str) and (
        not item.strip() or item.startswith("[The previous response was interrupted")
    )


def live_content(path):
    """An export has already proved that this is the preview."""
    live = weigh_file(path).session.live
    content = [json.loads(p.text) if p.kind is Kind.TOOL_CALL else p.text for p in live]
    return [item for item in content if not _is_filler(item)]


def from_file(path, folder, **job):
    return resume("gemini", folder, arguments=["--session-file", path], **job)


@pytest.mark.parametrize("path", [SAMPLE, *corpus_files("gemini-cli")])
def test_what_we_call_live_is_what_the_agent_sends(path, tmp_path):
    if weighed(path).session.format != gemini_cli.NAME:
        pytest.skip("not a chat")
    [request] = from_file(path, tmp_path)
    assert sent(request) == live_content(path)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_pruned_copy_is_sent_as_previewed(preset, tmp_path):
    copy = exported(planned(weighed(SAMPLE), PRESETS[preset].choices), SAMPLE, tmp_path)
    [request] = from_file(copy, tmp_path)
    assert sent(request) == live_content(copy)


def test_a_full_session_is_compressed_and_its_copy_is_not(tmp_path):
    """The agent goes by the size of the text, so a low threshold stands in for a full window."""
    full = {"model": {"compressionThreshold": 0.015}}
    assert len(from_file(SAMPLE, tmp_path / "control", settings=full)) > 1
    [compressed] = gemini_cli.stored_sessions({"HOME": str(tmp_path / "control/home")})
    assert weigh_file(compressed.path).session.live[0].kind is Kind.SUMMARY

    copy = exported(planned(weighed(SAMPLE), AGGRESSIVE.choices), SAMPLE, tmp_path)
    [request] = from_file(copy, tmp_path, settings=full)
    assert sent(request) == live_content(copy)


def test_an_installed_copy_is_listed_edits_a_file_whose_read_was_cut_and_resumes_again(tmp_path):
    environment, target = {"HOME": str(tmp_path / "home")}, tmp_path / "project/pool.yaml"
    target.parent.mkdir()
    target.write_text("pool_size: 20\nreplicas: twelve\n")
    resume("gemini", tmp_path, arguments=[], calls=[["read_file", {"file_path": str(target)}]])
    [original] = gemini_cli.stored_sessions(environment)
    weights = weigh_file(original.path)
    assert original.project == weights.session.working_folder == str(target.parent)

    [read] = [part for part in weights.session.live if part.kind in OUTPUT_KINDS]
    new_id, cut = new_session_id(), {read.index: Replace("[pruned]")}
    rewrite = replace(unpruned(weights).rewrite(new_id), overlay=cut, title="Pruned: pool")
    installation = weights.session.source.installation(new_id, environment)
    installation.path.write_bytes(weights.session.source.write(rewrite).data)
    arguments = installation.resume_arguments[1:]
    assert arguments == ("--resume", new_id)

    change = {"old_string": "pool_size: 20", "new_string": "pool_size: 25", "instruction": "Raise"}
    edit = ["replace", {"file_path": str(target), **change}]
    before_edit, _ = resume("gemini", tmp_path, arguments=arguments, calls=[edit])
    assert "[pruned]" in sent(before_edit)
    assert "twelve" not in json.dumps(before_edit)
    assert target.read_text() == "pool_size: 25\nreplicas: twelve\n"

    expected = live_content(installation.path)
    [request] = resume("gemini", tmp_path, arguments=arguments)
    assert sent(request) == expected
    assert "[pruned]" in expected
    titles = {stored.id: stored.title for stored in gemini_cli.stored_sessions(environment)}
    assert titles == {original.id: PROMPT, new_id: "Pruned: pool"}


@pytest.mark.parametrize(
    ("count", "tool"),
    [(12, "run_shell_command"), (12, "web_fetch"), (9, "run_shell_command"), (9, "read_file")],
)
def test_we_shorten_old_output_as_the_agent_does(count, tool, tmp_path):
    (path := tmp_path / "chat.jsonl").write_bytes(gemini_chat(count, 30_000, tool))
    [request] = from_file(path, tmp_path)
    live = [part for part in weigh_file(path).session.live if not _is_filler(part.text)]
    assert any(part.shortened for part in live)
    for part, text in zip(live, sent(request), strict=True):
        if part.shortened:
            assert part.shortened.text in text
            assert len(text) - len(part.shortened.text) < 400
        elif part.kind in OUTPUT_KINDS:
            assert text == part.text
