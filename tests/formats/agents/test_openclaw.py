"""OpenClaw: how its transcripts are told from pi's, and where they lie."""

import json

from inspector.engine.opened_file import weigh_file
from inspector.formats.agents import openclaw
from inspector.model.part import Presence
from tests.formats.rewrites import NEW_ID, presence_of
from tests.support import SAMPLES, session_of

SAMPLE = SAMPLES / "openclaw-incident.jsonl"


def test_a_pi_log_in_an_agents_folder_is_listed_and_installed_there(tmp_path):
    folder, environment = tmp_path / ".openclaw/agents/ops/sessions", {"HOME": str(tmp_path)}
    folder.mkdir(parents=True)
    for name in ("a.jsonl", "a.checkpoint.1.jsonl"):
        (folder / name).write_bytes((SAMPLES / "pi-incident.jsonl").read_bytes())
    [stored] = openclaw.stored_sessions(environment)
    session = weigh_file(stored.path).session
    installation = session.source.installation(NEW_ID, environment)
    assert (session.format, installation.path) == ("openclaw", folder / f"{NEW_ID}.jsonl")
    assert installation.resume_arguments[0] == "openclaw"
    assert session.source.resume_arguments(str(stored.path)) is None


def test_nothing_is_installed_for_a_version_that_reads_only_its_database(tmp_path):
    (tmp_path / "agents/main/agent").mkdir(parents=True)
    (tmp_path / "agents/main/agent/openclaw-agent.sqlite").touch()
    source = session_of(SAMPLE.read_bytes()).source
    assert source.installation(NEW_ID, {"OPENCLAW_STATE_DIR": str(tmp_path)}) is None


def test_a_mirror_of_a_delivery_is_not_sent_and_names_no_model():
    message = {"role": "assistant", "provider": "openclaw", "model": "delivery-mirror"}
    message["content"] = [{"type": "text", "text": "Mirrored"}]
    entry = {"type": "message", "id": "m", "parentId": "5a0c17e3", "message": message}
    session = session_of(SAMPLE.read_bytes() + json.dumps(entry).encode())
    assert presence_of(session, "Mirrored") is Presence.NOT_SENT
    assert session.model == "claude-sonnet-4-6"
