"""pi resumes our copies, and sends what the preview showed."""

import json

import pytest

from inspector.engine.export import new_session_id
from inspector.engine.opened_file import weigh_file
from inspector.formats.agents import pi
from inspector.pruning.presets import AGGRESSIVE, PRESETS
from tests.agents.harness.anthropic_request import assert_request_holds_preview
from tests.agents.harness.resume import packages, resume
from tests.support import SAMPLES, corpus_files, exported, planned, unpruned, weighed

pytestmark = pytest.mark.agent
SAMPLE = SAMPLES / "pi-incident.jsonl"


@pytest.fixture(autouse=True)
def installed():
    if not (packages() / "pi").exists():
        pytest.skip("pi is not installed in SESSION_AGENTS")


def moved(path, folder):
    """The agent refuses a session whose working folder is not there, and writes to the file."""
    header, rest = path.read_bytes().split(b"\n", 1)
    folder.mkdir(exist_ok=True)
    header = json.dumps(json.loads(header) | {"cwd": str(folder / "project")})
    (folder / "moved.jsonl").write_bytes(header.encode() + b"\n" + rest)
    return folder / "moved.jsonl"


def resumed(path, folder, **job):
    return resume("pi", folder, arguments=["--session", moved(path, folder)], **job)


@pytest.mark.parametrize("path", [SAMPLE, *corpus_files("pi")])
def test_a_session_and_its_copy_are_sent_as_previewed(path, tmp_path):
    weights = weighed(path)
    model, plan = weights.session.model, planned(weights, AGGRESSIVE.choices)
    [request] = resumed(path, tmp_path, model=model)
    assert_request_holds_preview(request, unpruned(weights))
    [request] = resumed(exported(plan, path, tmp_path), tmp_path, model=model)
    assert_request_holds_preview(request, plan)


def test_a_full_session_is_compacted_and_its_copy_is_not(tmp_path):
    plan = planned(weighed(SAMPLE), AGGRESSIVE.choices)
    window, control = plan.tokens_before, tmp_path / "control"
    [request] = resumed(exported(plan, SAMPLE, tmp_path), tmp_path, window=window)
    assert_request_holds_preview(request, plan)

    assert len(resumed(SAMPLE, control, window=window)) > 1
    compacted = weigh_file(control / "moved.jsonl")
    assert compacted.session.compactions
    plan = planned(compacted, AGGRESSIVE.choices)
    [request] = resumed(exported(plan, control / "moved.jsonl", tmp_path), tmp_path)
    assert_request_holds_preview(request, plan)


@pytest.mark.parametrize("preset", PRESETS)
def test_an_installed_copy_is_found_by_its_id_and_resumes_twice(preset, tmp_path):
    environment, new_id = {"HOME": str(tmp_path / "home")}, new_session_id()
    plan = planned(weigh_file(moved(SAMPLE, tmp_path)), PRESETS[preset].choices)
    installation = plan.session.source.installation(new_id, environment)
    installation.path.parent.mkdir(parents=True)
    installation.path.write_bytes(plan.session.source.write(plan.rewrite(new_id)).data)
    [request] = resume("pi", tmp_path, arguments=["--session", new_id])
    assert_request_holds_preview(request, plan)

    [stored] = pi.stored_sessions(environment)
    grown = unpruned(weigh_file(stored.path))
    [request] = resume("pi", tmp_path, arguments=installation.resume_arguments[1:])
    assert_request_holds_preview(request, grown)
