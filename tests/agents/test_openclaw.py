"""OpenClaw resumes an installed copy with the command that we give."""

import random

import pytest

from inspector.engine.opened_file import weigh_file
from inspector.formats.agents import openclaw
from tests.agents.across.test_trail import anthropic_outline, outline
from tests.agents.harness.resume import packages, resume
from tests.formats.rewrites import NEW_ID
from tests.formats.trails import cut_by_hand
from tests.support import SAMPLES, weighed

pytestmark = pytest.mark.agent


def test_an_installed_copy_is_sent_with_its_note_and_trail_and_grows(tmp_path):
    if not (packages() / "openclaw").exists():
        pytest.skip("OpenClaw is not installed in SESSION_AGENTS")
    cut = cut_by_hand(weighed(SAMPLES / "openclaw-incident.jsonl"), random.Random(1))
    environment = {"HOME": str(tmp_path / "home")}
    installation = cut.session.source.installation(NEW_ID, environment)
    installation.path.parent.mkdir(parents=True)
    installation.path.write_bytes(cut.data)
    expected = outline(weigh_file(installation.path).session)
    # The harness gives its own message.
    [request] = resume("openclaw", tmp_path, arguments=installation.resume_arguments[1:-2])
    assert anthropic_outline(request) == expected
    [stored] = openclaw.stored_sessions(environment)
    assert outline(weigh_file(stored.path).session) == [*expected, "MOCK_OK"]
