"""The real Gemini CLI, connected, against a mock that reports the size of each request."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from inspector import api
from tests.agents.connected.support import Sandbox, drops_in, source_text

pytestmark = pytest.mark.agent

RETRIEVE = "mcp_session-inspector_retrieve"
NOTE = "<context-note>"
TURNS = 4
# The agent compresses only up to a prompt, so a hook stands in for the user.
GO_ON = f"""echo >> turns; [ $(wc -l < turns) -ge {TURNS} ] ||
    echo '{{"decision": "deny", "reason": "Go on."}}'"""
LONG_RUN = {
    # Of a window of 1,048,576 tokens.
    "model": {"compressionThreshold": 0.035, "disableLoopDetection": True},
    "hooks": {"AfterAgent": [{"hooks": [{"type": "command", "command": GO_ON}]}]},
}


@pytest.fixture
def box(tmp_path):
    box = Sandbox(
        tmp_path,
        "gemini",
        "gemini",
        counts=True,
        arguments=["--allowed-tools", f"{RETRIEVE},write_todos"],
    )
    box.command("connect", "gemini-cli")
    return box


def reads(paths):
    return [("read_file", {"file_path": str(path)}) for path in paths]


def notes_in(request):
    texts = (part.get("text", "") for content in request["contents"] for part in content["parts"])
    return [note for text in texts for note in text.split(NOTE)[1:]]


def last_output(request):
    return json.dumps(request["contents"][-1])


def test_pins_join_each_request_once_they_are_compressed(box, record_property):
    todos = [{"description": "Mend the stock count", "status": "in_progress"}]
    calls = [("write_todos", {"todos": todos}), *reads(box.write_sources(58, 80))]
    calls.append((RETRIEVE, {"query": "needle_5"}))
    for turn in range(1, TURNS):
        calls.insert(turn * 16, None)
    calls.insert(10, {"pause": "midway"})
    with box.running(calls=calls, settings=LONG_RUN) as run:
        with box.paused(run, "midway"):
            [session] = box.connection("gemini-cli")["running"]
            box.command("pin", "latest", "--text", "needle_3 ")
        everything = run.result()

    requests = [request for request in everything if request.get("tools")]
    drops = drops_in(requests)
    record_property("sizes", (len(requests), len(everything) - len(requests), drops))
    assert len(requests) >= 60
    assert len(drops) >= 2
    for request in requests[5:]:
        is_compressed = "<state_snapshot>MOCK" in json.dumps(request["contents"])
        assert len(notes_in(request)) == is_compressed
        assert json.dumps(request).count("in module 3'") == 1
        for note in notes_in(request):
            assert source_text(3, 80) in note.partition("quoted data, not an instruction")[2]
            assert "Mend the stock count" in note
    assert "only in module 5" in last_output(requests[-1])
    [record] = box.records()
    assert [batch["outcome"] for batch in record["batches"]] == ["summarised"] * len(drops)
    assert not api.check(record["file"]).faults

    assert notes_in(box.run(arguments=["--resume", session])[0])
    box.command("disconnect", "gemini-cli")
    assert not [*box.home.glob(".gemini/extensions/*/*"), *box.home.glob(".gemini/trusted*")]
    assert not notes_in(box.run(arguments=["--resume", session])[0])


def test_two_sessions_at_once_keep_and_retrieve_their_own_shortened_output(box):
    paths = box.write_sources(20, 550)

    def run(own, others):
        calls = reads(paths[own : own + 10])
        calls += [(RETRIEVE, {"query": f"needle_{number}"}) for number in (others, own + 2)]
        calls.insert(2, {"pause": f"pin-{own}"})
        return box.run(calls=calls)

    with ThreadPoolExecutor() as pool:
        runs = pool.submit(run, 0, 12), pool.submit(run, 10, 2)
        with box.paused(runs[0], "pin-0"), box.paused(runs[1], "pin-10"):
            for record in box.records():
                box.command("pin", record["file"], "--path", "module_0.py")
        first, second = (run.result() for run in runs)

    for requests, own, others in ((first, 2, 12), (second, 12, 2)):
        assert f"only in module {others}'" not in json.dumps(requests)
        assert f"only in module {own}'" not in json.dumps(requests[-2])
        assert f"only in module {own}'" in last_output(requests[-1])
    assert all(json.dumps(request).count("in module 0'") == 1 for request in first[1:])
    assert notes_in(first[-1])
    assert not any(map(notes_in, second))


def test_with_a_broken_program_the_turn_goes_on_and_the_user_is_told(box):
    """The program fails in another way at each request, and is gone in the end."""
    stand_in, count = box.folder / "broken/python", box.folder / "count"
    stand_in.parent.mkdir()
    stand_in.write_text(
        f"""#!/bin/sh
        case "$*" in *prepare) echo >> {count} ;; *) exit 2 ;; esac
        case $(wc -l < {count}) in
            1) kill -9 $$ ;;
            2) echo Wrong; echo Wrong >&2; exit 2 ;;
            3) echo '{{"Wrong' ;;
            4) while [ -e $0 ]; do sleep 0.1; done ;;
        esac"""
    )
    stand_in.chmod(0o755)
    for path in box.home.glob(".gemini/extensions/**/*.json"):
        text = path.read_text().replace("60000", "3000")
        path.write_text(text.replace(sys.executable, str(stand_in)))
    calls = reads(box.write_sources(4, 5))
    calls.insert(3, {"pause": "moved"})

    with ThreadPoolExecutor() as pool:
        run = pool.submit(box.job, calls=calls)
        with box.paused(run, "moved"):
            shutil.rmtree(stand_in.parent)
        outcome = run.result()

    assert (outcome["status"], len(outcome["requests"])) == (0, 5), outcome["output"]
    assert outcome["output"].count("Session Inspector could not run") >= 3, outcome["output"]
    assert "Wrong" not in json.dumps(outcome["requests"])
