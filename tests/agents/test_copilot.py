"""Copilot CLI resumes our copies, and sends what the preview showed."""

import json
import random

import pytest

from inspector.engine.export import new_session_id, previewed_content
from inspector.engine.opened_file import weigh_file
from inspector.formats.agents import copilot_cli
from inspector.model.part import Kind
from inspector.pruning.presets import AGGRESSIVE, PRESETS
from inspector.tokens.weights import weigh
from tests.agents.chat_requests import assert_request_holds
from tests.agents.harness.resume import packages, resume
from tests.formats.agents.copilot_events import SESSION_ID, STORIES, log
from tests.formats.rewrites import NEW_ID, written
from tests.formats.trails import cut_by_hand
from tests.support import SAMPLES, planned, session_of

pytestmark = pytest.mark.agent
SAMPLE = SAMPLES / "copilot-cli-incident.jsonl"


@pytest.fixture(autouse=True)
def installed():
    if not (packages() / "copilot").exists():
        pytest.skip("Copilot CLI is not installed in SESSION_AGENTS")


@pytest.fixture
def weights(tmp_path):
    project = json.dumps(str(tmp_path / "project")).encode()
    return weigh(session_of(SAMPLE.read_bytes().replace(b'"/home/dev/oncall"', project)))


def install(data, new_id, folder):
    installation = session_of(data).source.installation(new_id, {"HOME": str(folder / "home")})
    installation.path.parent.mkdir(parents=True)
    installation.path.write_bytes(data)
    return installation


def assert_resumes(installation, folder, **job):
    session = weigh_file(installation.path).session
    [request] = resume("copilot", folder, **{"arguments": installation.resume_arguments[1:]} | job)
    assert_request_holds(request, session)
    return [(part.role, part.text) for part in session.live]


@pytest.mark.parametrize("preset", PRESETS)
def test_an_installed_copy_resumes_by_its_title_and_then_its_id(preset, weights, tmp_path):
    plan, new_id = planned(weights, PRESETS[preset].choices), new_session_id()
    source, title = plan.session.source, "[pruned] Why: 'slow'?"
    installation = install(source.write(plan.rewrite(new_id)).data, new_id, tmp_path)
    for name, data in source.listing_files(new_id, '[pruned] Why: "slow"?').items():
        installation.path.with_name(name).write_bytes(data)
    sent = assert_resumes(installation, tmp_path, arguments=[f"--resume={title}"])
    assert sent == previewed_content(plan)
    assert assert_resumes(installation, tmp_path)[-1] == ("assistant", "MOCK_OK")
    [stored] = copilot_cli.stored_sessions({"HOME": str(tmp_path / "home")})
    assert (stored.id, stored.title) == (new_id, title)


def test_trail_lines_are_sent_where_they_stand(weights, tmp_path):
    cut = cut_by_hand(weights, random.Random(1), share=1)
    assert assert_resumes(install(cut.data, NEW_ID, tmp_path), tmp_path) == cut.content


@pytest.mark.parametrize("story", STORIES)
def test_a_session_and_its_copy_are_sent_as_read(story, tmp_path):
    data = log(*STORIES[story], cwd=str(tmp_path / "project"))
    sent = assert_resumes(install(data, SESSION_ID, tmp_path), tmp_path)
    assert assert_resumes(install(written(session_of(data)), NEW_ID, tmp_path), tmp_path) == sent


def test_a_full_session_is_compacted_and_its_copy_is_not(weights, tmp_path):
    plan = planned(weights, AGGRESSIVE.choices)
    job, new_id = {"window": plan.tokens_before, "model": "mock"}, new_session_id()
    copy = install(plan.session.source.write(plan.rewrite(new_id)).data, new_id, tmp_path)
    assert_resumes(copy, tmp_path, **job)

    full = install(written(plan.session), NEW_ID, tmp_path)
    assert len(resume("copilot", tmp_path, arguments=full.resume_arguments[1:], **job)) > 1
    # Leaving cancels the compaction that has begun in the background.
    resume("copilot", tmp_path, arguments=full.resume_arguments[1:], prompt="/compact")
    assert weigh_file(full.path).session.live[0].kind is Kind.SUMMARY
    assert_resumes(full, tmp_path)


def test_a_session_that_the_agent_wrote_is_read_as_it_is_sent(tmp_path):
    calls = [("view", {"path": str(tmp_path / "project/missing.txt")})]
    resume("copilot", tmp_path, arguments=[], calls=calls, thought="Not sent again")
    [stored] = copilot_cli.stored_sessions({"HOME": str(tmp_path / "home")})
    session = weigh_file(stored.path).session
    assert [p.kind for p in session.live] == [Kind.USER, Kind.TOOL_CALL, Kind.ERROR, Kind.ASSISTANT]
    assert (len(session.usage), session.warnings) == (2, ())
    [request] = resume("copilot", tmp_path, arguments=["--resume", stored.id])
    assert_request_holds(request, session)
