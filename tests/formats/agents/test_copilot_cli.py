"""Copilot CLI's events: what is replayed, what a copy holds, and where sessions lie."""

import json

import pytest

from inspector.formats.agents import copilot_cli
from inspector.model.faults import FaultKind
from inspector.model.overlay import DROP, Correction, Field, Replace
from inspector.model.part import Kind, Presence
from tests.formats.agents.copilot_events import STORIES, event, log, prompt, reply, result
from tests.formats.rewrites import index_of, live_texts, presence_of, rewritten, written
from tests.support import SAMPLES, session_of


def test_a_summary_stands_where_its_compaction_started():
    session = session_of(log(*STORIES["compaction"]))
    summary, *rest = session.live
    assert (summary.kind, "<summary>\nSo far\n" in summary.text) == (Kind.SUMMARY, True)
    assert [part.text for part in rest] == ["Meanwhile", "Kept", "Next", "End"]
    assert presence_of(session, "Older") is Presence.COMPACTED
    assert b"Older" not in written(session)


def test_a_failed_compaction_removes_nothing():
    failed = event("session.compaction_complete", success=False)
    assert live_texts(session_of(log(prompt("A"), reply("B"), failed))) == ["A", "B"]


def test_results_follow_their_reply_and_a_subagent_is_apart():
    session = session_of(log(*STORIES["late results"]))
    assert live_texts(session)[4:] == ["A", "B", "Steer", "End"]
    assert presence_of(session, "Inner") is Presence.SUBAGENT


@pytest.mark.parametrize("story", STORIES)
def test_a_copy_holds_the_same_messages(story):
    session = session_of(log(*STORIES[story]))
    assert [(p.kind, p.text) for p in rewritten(session).live] == [
        (p.kind, p.text) for p in session.live
    ]


def test_a_changed_prompt_changes_in_what_is_sent_too():
    time = "<current_datetime>2026</current_datetime>\n\n"
    session = session_of(log(prompt("2026", transformedContent=f"{time}2026"), reply("B")))
    changed = json.loads(written(session, {0: Replace("Year")}).splitlines()[1])["data"]
    assert changed == {"content": "Year", "transformedContent": f"{time}Year"}


def test_a_cut_input_survives_in_no_other_event():
    arguments = {"toolCallId": "secret", "arguments": {"path": "secret.py"}}
    echoes = [event(kind, **arguments) for kind in ("tool.execution_start", "permission.requested")]
    shown = result("secret", "ok", detailedContent="diff secret.py")
    session = session_of(log(prompt("A"), reply("B", "secret"), *echoes, shown))
    assert b"secret.py" not in written(session, {2: Replace("{}")})


def test_an_image_goes_with_its_last_use():
    asset = event("session.binary_asset", assetId="i", mimeType="image/png", data="QUJDRA==")
    shown = result("c", "Viewed", binaryResultsForLlm=[{"type": "image", "assetId": "i"}])
    session = session_of(log(prompt("A"), reply("B", "c"), asset, shown))
    assert session.live[-1].kind is Kind.MEDIA
    assert b"QUJDRA==" in written(session)
    assert b"QUJDRA==" not in written(session, {session.live[-1].index: DROP})


def test_the_pieces_of_a_reply_are_one_response_and_stay_numbered():
    pieces = [reply(t, apiCallId="r", chunkIndex=n, chunkCount=2) for n, t in enumerate("BC")]
    session = session_of(log(prompt("A"), *pieces))
    assert len(session.responses) == 1
    data = written(session, {index_of(session, "C"): DROP})
    assert (live_texts(session_of(data)), data.count(b"chunkIndex")) == (["A", "B"], 2)


def test_a_missing_start_is_a_fault_that_a_copy_mends():
    session = session_of(log(prompt("A"), reply("B")).split(b"\n", 1)[1])
    assert [fault.kind for fault in session.file_faults] == [FaultKind.BAD_RECORD]
    assert rewritten(session).file_faults == ()


def test_an_installed_copy_is_listed_by_its_title(run, throw_away_home):
    status, _, _ = run("prune", SAMPLES / "copilot-cli-incident.jsonl", "--install")
    [stored] = copilot_cli.stored_sessions({"HOME": str(throw_away_home)})
    assert (status, stored.title[:9], stored.project) == (0, "[pruned] ", "/home/dev/oncall")
    assert session_of(stored.path.read_bytes()).id == stored.id


def test_a_corrected_id_changes_in_every_event_of_its_call():
    start = event("tool.execution_start", toolCallId="a:1")
    session = session_of(log(prompt("A"), reply("B", "a:1"), start, result("a:1", "ok")))
    correction = Correction(Field.CALL_ID, "a:1", "a_1")
    assert written(session, corrections=[(2, correction), (3, correction)]).count(b'"a_1"') == 3
