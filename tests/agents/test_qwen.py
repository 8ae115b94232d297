"""Qwen Code resumes our copies, and sends what the preview showed."""

import json
import random

import pytest

from inspector.engine.export import new_session_id, previewed_content
from inspector.engine.opened_file import weigh_file
from inspector.formats.agents import qwen_code
from inspector.model.part import Kind
from inspector.pruning.presets import AGGRESSIVE, PRESETS
from inspector.tokens.weights import weigh
from tests.agents.chat_requests import assert_request_holds
from tests.agents.harness.resume import packages, resume
from tests.formats.rewrites import NEW_ID
from tests.formats.trails import cut_by_hand
from tests.support import SAMPLES, planned, session_of, unpruned

pytestmark = pytest.mark.agent
SAMPLE = SAMPLES / "qwen-code-incident.jsonl"


@pytest.fixture(autouse=True)
def installed():
    if not (packages() / "qwen").exists():
        pytest.skip("Qwen Code is not installed in SESSION_AGENTS")


@pytest.fixture
def weights(tmp_path):
    """The agent resumes only the sessions of the folder that it runs in."""
    project = json.dumps(str(tmp_path / "project")).encode()
    return weigh(session_of(SAMPLE.read_bytes().replace(b'"/home/dev/oncall"', project)))


def install(session, rewrite, folder):
    installation = session.source.installation(rewrite.new_id, {"HOME": str(folder / "home")})
    installation.path.parent.mkdir(parents=True, exist_ok=True)
    installation.path.write_bytes(session.source.write(rewrite).data)
    return installation


def assert_resumes(installation, folder, **job):
    session = weigh_file(installation.path).session
    [request] = resume("qwen", folder, arguments=installation.resume_arguments[1:], **job)
    assert_request_holds(request, session)
    return [(part.role, part.text) for part in session.live]


@pytest.mark.parametrize("preset", PRESETS)
def test_an_installed_copy_is_listed_and_resumes_twice(preset, weights, tmp_path):
    plan, new_id = planned(weights, PRESETS[preset].choices), new_session_id()
    installation = install(plan.session, plan.rewrite(new_id), tmp_path)
    assert assert_resumes(installation, tmp_path) == previewed_content(plan)
    assert assert_resumes(installation, tmp_path)[-1] == ("assistant", "MOCK_OK")
    [stored] = qwen_code.stored_sessions({"HOME": str(tmp_path / "home")})
    assert (stored.id, stored.path) == (new_id, installation.path)


def test_trail_lines_are_sent_where_they_stand(weights, tmp_path):
    cut = cut_by_hand(weights, random.Random(1), share=1)
    assert cut.rewrite.trail[-1].before == len(cut.session.parts)
    assert assert_resumes(install(cut.session, cut.rewrite, tmp_path), tmp_path) == cut.content


def test_a_full_session_is_compressed_and_its_copy_is_not(weights, tmp_path):
    plan = planned(weights, AGGRESSIVE.choices)
    # The agent compresses when 33,000 tokens are left.
    window = plan.tokens_before + 30_000
    copy = install(plan.session, plan.rewrite(new_session_id()), tmp_path)
    assert_resumes(copy, tmp_path, window=window)

    full = install(plan.session, unpruned(weights).rewrite(NEW_ID), tmp_path)
    assert len(resume("qwen", tmp_path, arguments=full.resume_arguments[1:], window=window)) > 1
    compressed = weigh_file(full.path)
    assert compressed.session.live[0].kind is Kind.SUMMARY
    assert_resumes(full, tmp_path)
    cut = cut_by_hand(compressed, random.Random(1), share=1, new_id=new_session_id())
    assert assert_resumes(install(cut.session, cut.rewrite, tmp_path), tmp_path) == cut.content


def test_a_session_that_the_agent_wrote_is_read_as_it_is_sent(tmp_path):
    calls = [("read_file", {"file_path": str(tmp_path / "project/missing.txt")})]
    resume("qwen", tmp_path, arguments=[], calls=calls)
    [stored] = qwen_code.stored_sessions({"HOME": str(tmp_path / "home")})
    session = weigh_file(stored.path).session
    assert [p.kind for p in session.live] == [Kind.USER, Kind.TOOL_CALL, Kind.ERROR, Kind.ASSISTANT]
    [request] = resume("qwen", tmp_path, arguments=["--resume", stored.id])
    assert_request_holds(request, session)
